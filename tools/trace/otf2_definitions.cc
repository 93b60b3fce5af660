#include "tools/trace/otf2_definitions.h"

#include <numeric>

#include "runtime/base/text.h"

namespace gasket::trace {
namespace {

constexpr OTF2_SystemTreeNodeRef kMachineNode = 0;
constexpr OTF2_CommRef kAllRanks = 0;
constexpr OTF2_IoParadigmRef kMpiIo = 0;

OTF2_RegionRole region_role(Role role) {
  switch (role) {
    case Role::put:
    case Role::get:
    case Role::atomic:
    case Role::await:
    case Role::reset:
    case Role::complete:
      return OTF2_REGION_ROLE_RMA;
    case Role::send:
    case Role::receive:
      return OTF2_REGION_ROLE_POINT2POINT;
    case Role::barrier:
    case Role::collective:
      return OTF2_REGION_ROLE_COLL_OTHER;
    case Role::file_read:
    case Role::file_write:
      return OTF2_REGION_ROLE_FILE_IO;
    case Role::file:
    case Role::file_open:
    case Role::file_close:
      return OTF2_REGION_ROLE_FILE_IO_METADATA;
    case Role::region_end:
      return OTF2_REGION_ROLE_CODE;
    default:
      return OTF2_REGION_ROLE_FUNCTION;
  }
}

class DefinitionWriter {
 public:
  DefinitionWriter(OTF2_GlobalDefWriter* writer, const Trace& trace, Otf2Definitions& definitions)
      : writer_(writer), trace_(trace), definitions_(definitions) {}

  void write_all() {
    check_otf2(OTF2_GlobalDefWriter_WriteClockProperties(
        writer_, 1'000'000'000, 0, definitions_.length + 1, OTF2_UNDEFINED_TIMESTAMP));
    check_otf2(OTF2_GlobalDefWriter_WriteParadigm(writer_, OTF2_PARADIGM_GASPI, string("GASPI"),
                                                  OTF2_PARADIGM_CLASS_PROCESS));
    write_attributes();
    write_processes();
    write_locations();
    write_regions();
    write_windows();
    write_files();
  }

 private:
  // A string is defined before whatever refers to it.
  OTF2_StringRef string(std::string_view value) {
    const OTF2_StringRef number = definitions_.strings(std::string(value));
    for (const auto& all = definitions_.strings.keys(); strings_ < all.size(); ++strings_) {
      check_otf2(OTF2_GlobalDefWriter_WriteString(writer_, strings_, all[strings_].c_str()));
    }
    return number;
  }

  void write_attributes() {
    OTF2_AttributeRef number = 0;
    const auto write = [&](std::string_view name, OTF2_Type type) {
      check_otf2(
          OTF2_GlobalDefWriter_WriteAttribute(writer_, number++, string(name), string(""), type));
    };
    for (const Field field : kShownFields) {
      write(name_of(field), field == Field::name ? OTF2_TYPE_STRING : OTF2_TYPE_INT64);
    }
    write("calls", OTF2_TYPE_UINT64);
  }

  void write_processes() {
    check_otf2(OTF2_GlobalDefWriter_WriteSystemTreeNode(
        writer_, kMachineNode, string(trace_.processes.front().program), string("machine"),
        OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    Numbering<std::string_view> hosts;
    std::vector<OTF2_SystemTreeNodeRef> nodes(trace_.ranks, kMachineNode);
    for (const Process& process : trace_.processes) nodes[process.rank] = 1 + hosts(process.host);
    for (const std::string_view host : hosts.keys()) {
      check_otf2(OTF2_GlobalDefWriter_WriteSystemTreeNode(writer_, 1 + hosts(host), string(host),
                                                          string("node"), kMachineNode));
    }
    for (Rank rank = 0; rank < trace_.ranks; ++rank) {
      check_otf2(OTF2_GlobalDefWriter_WriteLocationGroup(
          writer_, rank, string(text("rank {}", rank)), OTF2_LOCATION_GROUP_TYPE_PROCESS,
          nodes[rank], OTF2_UNDEFINED_LOCATION_GROUP));
    }
  }

  void write_locations() {
    std::vector<std::uint64_t> first_threads;
    OTF2_LocationRef number = 0;
    for (const Otf2Definitions::Location& location : definitions_.locations) {
      if (location.rank == first_threads.size()) first_threads.push_back(number);
      check_otf2(OTF2_GlobalDefWriter_WriteLocation(
          writer_, number++, string(text("thread {}", location.thread)),
          OTF2_LOCATION_TYPE_CPU_THREAD, location.events, location.rank));
    }
    std::vector<std::uint64_t> ranks(trace_.ranks);
    std::iota(ranks.begin(), ranks.end(), 0);
    const OTF2_StringRef name = string("all ranks");
    check_otf2(OTF2_GlobalDefWriter_WriteGroup(writer_, 0, name, OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                               OTF2_PARADIGM_GASPI, OTF2_GROUP_FLAG_NONE,
                                               trace_.ranks, first_threads.data()));
    check_otf2(OTF2_GlobalDefWriter_WriteGroup(writer_, 1, name, OTF2_GROUP_TYPE_COMM_GROUP,
                                               OTF2_PARADIGM_GASPI, OTF2_GROUP_FLAG_NONE,
                                               trace_.ranks, ranks.data()));
    check_otf2(OTF2_GlobalDefWriter_WriteComm(writer_, kAllRanks, name, 1, OTF2_UNDEFINED_COMM,
                                              OTF2_COMM_FLAG_NONE));
  }

  void write_regions() {
    OTF2_RegionRef number = 0;
    for (const auto& [name, role] : definitions_.regions.keys()) {
      OTF2_Paradigm paradigm = name.starts_with("MPI_") ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_GASPI;
      if (role == Role::region_end) paradigm = OTF2_PARADIGM_USER;
      check_otf2(OTF2_GlobalDefWriter_WriteRegion(writer_, number++, string(name), string(name),
                                                  string(""), region_role(role), paradigm,
                                                  OTF2_REGION_FLAG_NONE, string(""), 0, 0));
    }
  }

  void write_windows() {
    OTF2_RmaWinRef number = 0;
    for (const std::uint64_t segment : definitions_.windows.keys()) {
      const std::string name =
          segment == Otf2Definitions::kNoSegment ? "no segment" : text("segment {}", segment);
      check_otf2(OTF2_GlobalDefWriter_WriteRmaWin(writer_, number++, string(name), kAllRanks,
                                                  OTF2_RMA_WIN_FLAG_NONE));
    }
  }

  void write_files() {
    check_otf2(OTF2_GlobalDefWriter_WriteIoParadigm(
        writer_, kMpiIo, string("MPI-IO"), string("MPI I/O"), OTF2_IO_PARADIGM_CLASS_PARALLEL,
        OTF2_IO_PARADIGM_FLAG_NONE, 0, nullptr, nullptr, nullptr));
    std::uint32_t number = 0;
    for (const std::uint64_t file : definitions_.files.keys()) {
      const OTF2_StringRef name = string(trace_.catalogue.names()[file]);
      check_otf2(OTF2_GlobalDefWriter_WriteIoRegularFile(writer_, number, name, kMachineNode));
      check_otf2(OTF2_GlobalDefWriter_WriteIoHandle(writer_, number, name, number, kMpiIo,
                                                    OTF2_IO_HANDLE_FLAG_NONE, kAllRanks,
                                                    OTF2_UNDEFINED_IO_HANDLE));
      ++number;
    }
  }

  OTF2_GlobalDefWriter* writer_;
  const Trace& trace_;
  Otf2Definitions& definitions_;
  OTF2_StringRef strings_ = 0;
};

}  // namespace

void check_otf2(OTF2_ErrorCode code) {
  if (code == OTF2_SUCCESS) return;
  throw Error(Status::error, text("cannot write OTF2: {}", OTF2_Error_GetDescription(code)));
}

void Otf2Definitions::write(OTF2_GlobalDefWriter* writer, const Trace& trace) {
  DefinitionWriter(writer, trace, *this).write_all();
}

}  // namespace gasket::trace
