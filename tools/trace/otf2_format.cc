// OTF2, through its library. Every call is a region with its arguments as attributes, and holds the
// RMA or I/O records that fit it.
#include <sys/stat.h>

#include <memory>

#include "runtime/base/text.h"
#include "tools/trace/formats.h"
#include "tools/trace/otf2_definitions.h"

namespace gasket::trace {
namespace {

constexpr const char* kArchiveName = "traces";

// A thread that posts may leave the waiting to another, so its transfers cannot stay open for ever.
constexpr std::size_t kMaxOpenTransfers = 65536;

// The same in Open MPI and MPICH.
constexpr std::uint64_t kMpiReadOnly = 2;
constexpr std::uint64_t kMpiWriteOnly = 4;

template <typename Object>
Object* made_by_otf2(Object* object) {
  check_otf2(object == nullptr ? OTF2_ERROR_PROCESSED_WITH_FAULTS : OTF2_SUCCESS);
  return object;
}

OTF2_IoAccessMode access_mode(std::uint64_t mpi_mode) {
  if ((mpi_mode & kMpiReadOnly) != 0) return OTF2_IO_ACCESS_MODE_READ_ONLY;
  if ((mpi_mode & kMpiWriteOnly) != 0) return OTF2_IO_ACCESS_MODE_WRITE_ONLY;
  return OTF2_IO_ACCESS_MODE_READ_WRITE;
}

std::optional<OTF2_CollectiveOp> collective_operation(const Event& event) {
  static const std::map<std::string_view, OTF2_CollectiveOp> operations = {
      {"gaspi_barrier", OTF2_COLLECTIVE_OP_BARRIER},
      {"gaspi_allreduce", OTF2_COLLECTIVE_OP_ALLREDUCE},
      {"gaspi_allreduce_user", OTF2_COLLECTIVE_OP_ALLREDUCE},
      {"gaspix_allreduce", OTF2_COLLECTIVE_OP_ALLREDUCE},
      {"gaspix_allgather", OTF2_COLLECTIVE_OP_ALLGATHER},
      {"gaspix_allgatherv", OTF2_COLLECTIVE_OP_ALLGATHERV},
      {"gaspix_alltoall", OTF2_COLLECTIVE_OP_ALLTOALL},
      {"gaspix_alltoallv", OTF2_COLLECTIVE_OP_ALLTOALLV}};
  const auto found = operations.find(event.kind->name);
  if (found == operations.end() || event[Field::team] != 0) return std::nullopt;
  return found->second;
}

class LocationWriter {
 public:
  LocationWriter(OTF2_EvtWriter* writer, const Trace& trace, Otf2Definitions& definitions)
      : writer_(writer), trace_(trace), definitions_(definitions) {}

  void add(const Event& event) {
    start_ = OTF2_TimeStamp(event.start);
    end_ = OTF2_TimeStamp(event.end);
    definitions_.length = std::max(definitions_.length, end_);
    if (event.role() == Role::region_begin || event.role() == Role::region_end) {
      const auto write =
          event.role() == Role::region_end ? OTF2_EvtWriter_Leave : OTF2_EvtWriter_Enter;
      emit(write, end_, definitions_.regions({name_in(event), Role::region_end}));
      return;
    }
    const OTF2_RegionRef region = definitions_.regions({event.kind->name, event.role()});
    check_otf2(OTF2_EvtWriter_Enter(writer_, attributes_of(event), start_, region));
    if (event.succeeded()) add_meaning(event);
    emit(OTF2_EvtWriter_Leave, end_, region);
  }

 private:
  struct OpenTransfer {
    OTF2_RmaWinRef window;
    std::uint64_t id;
  };

  template <typename Function, typename... Arguments>
  void emit(Function write, OTF2_TimeStamp time, Arguments... arguments) {
    check_otf2(write(writer_, nullptr, time, arguments...));
  }

  const std::string& name_in(const Event& event) const {
    return trace_.catalogue.names()[event[Field::name]];
  }

  // The writer empties the list.
  OTF2_AttributeList* attributes_of(const Event& event) {
    OTF2_AttributeList* const list = attributes_.get();
    for (OTF2_AttributeRef number = 0; number < std::size(kShownFields); ++number) {
      const Field field = kShownFields[number];
      if (!event.kind->has(field)) continue;
      check_otf2(
          field == Field::name
              ? OTF2_AttributeList_AddStringRef(list, number, definitions_.strings(name_in(event)))
              : OTF2_AttributeList_AddInt64(list, number, std::int64_t(event[field])));
    }
    if (event.calls > 1) {
      check_otf2(OTF2_AttributeList_AddUint64(list, Otf2Definitions::kCallsAttribute, event.calls));
    }
    return list;
  }

  OTF2_RmaWinRef window_of(const Event& event, Field field) {
    return definitions_.windows(event.kind->has(field) ? event[field]
                                                       : Otf2Definitions::kNoSegment);
  }

  void add_meaning(const Event& event) {
    switch (event.role()) {
      case Role::put:
      case Role::get:
      case Role::send:
      case Role::atomic:
        if (event[Field::peer] < trace_.ranks) add_transfer(event);
        break;
      case Role::await:
        emit(OTF2_EvtWriter_RmaWaitChange, end_, window_of(event, Field::segment));
        break;
      case Role::complete:
        complete(open_transfers_[event[Field::queue]]);
        break;
      case Role::barrier:
      case Role::collective:
        add_collective(event);
        break;
      case Role::file_open:
        emit(OTF2_EvtWriter_IoCreateHandle, end_, definitions_.files(event[Field::name]),
             access_mode(event[Field::mode]), OTF2_IO_CREATION_FLAG_NONE, OTF2_IO_STATUS_FLAG_NONE);
        break;
      case Role::file_close:
        emit(OTF2_EvtWriter_IoDestroyHandle, end_, definitions_.files(event[Field::name]));
        break;
      case Role::file_read:
      case Role::file_write:
        if (event.kind->has(Field::bytes)) add_file_access(event);
        break;
      default:
        break;
    }
  }

  void add_transfer(const Event& event) {
    const auto peer = std::uint32_t(event[Field::peer]);
    const std::uint64_t bytes = event[Field::bytes];
    const OpenTransfer transfer{window_of(event, Field::segment), next_id_++};
    if (event.role() == Role::atomic) {
      emit(OTF2_EvtWriter_RmaAtomic, start_, transfer.window, peer,
           event.kind->name.ends_with("swap") ? OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP
                                              : OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ADD,
           bytes, bytes, transfer.id);
    } else if (event.kind->has(Field::bytes)) {
      emit(event.role() == Role::get ? OTF2_EvtWriter_RmaGet : OTF2_EvtWriter_RmaPut, start_,
           transfer.window, peer, bytes, transfer.id);
    }
    if (event.notifies() && event.role() == Role::put) {
      emit(OTF2_EvtWriter_RmaSync, start_, window_of(event, Field::notified_segment), peer,
           OTF2_RMA_SYNC_TYPE_NOTIFY_OUT);
    }
    if (!event.kind->has(Field::bytes)) return;
    if (!event.kind->has(Field::queue)) {
      emit(OTF2_EvtWriter_RmaOpCompleteBlocking, end_, transfer.window, transfer.id);
      return;
    }
    std::vector<OpenTransfer>& open = open_transfers_[event[Field::queue]];
    open.push_back(transfer);
    if (open.size() == kMaxOpenTransfers) complete(open);
  }

  void complete(std::vector<OpenTransfer>& open) {
    for (const OpenTransfer& transfer : open) {
      emit(OTF2_EvtWriter_RmaOpCompleteNonBlocking, end_, transfer.window, transfer.id);
    }
    open.clear();
  }

  void add_collective(const Event& event) {
    const std::optional<OTF2_CollectiveOp> operation = collective_operation(event);
    if (!operation) return;
    emit(OTF2_EvtWriter_RmaCollectiveBegin, start_);
    emit(OTF2_EvtWriter_RmaCollectiveEnd, end_, *operation, OTF2_RMA_SYNC_LEVEL_PROCESS,
         window_of(event, Field::segment), OTF2_COLLECTIVE_ROOT_NONE, event[Field::bytes],
         event[Field::bytes]);
  }

  void add_file_access(const Event& event) {
    const std::string& call = event.kind->name;
    const bool is_collective = call.contains("_all") || call.contains("_ordered");
    const OTF2_IoHandleRef handle = definitions_.files(event[Field::name]);
    emit(OTF2_EvtWriter_IoOperationBegin, start_, handle,
         event.role() == Role::file_read ? OTF2_IO_OPERATION_MODE_READ
                                         : OTF2_IO_OPERATION_MODE_WRITE,
         is_collective ? OTF2_IO_OPERATION_FLAG_COLLECTIVE : OTF2_IO_OPERATION_FLAG_NONE,
         event[Field::bytes], next_id_);
    emit(OTF2_EvtWriter_IoOperationComplete, end_, handle, event[Field::bytes], next_id_++);
  }

  OTF2_EvtWriter* writer_;
  const Trace& trace_;
  Otf2Definitions& definitions_;
  std::unique_ptr<OTF2_AttributeList, decltype(&OTF2_AttributeList_Delete)> attributes_{
      made_by_otf2(OTF2_AttributeList_New()), OTF2_AttributeList_Delete};
  std::map<std::uint64_t, std::vector<OpenTransfer>> open_transfers_;  // by queue
  std::uint64_t next_id_ = 0;
  OTF2_TimeStamp start_ = 0;
  OTF2_TimeStamp end_ = 0;
};

// `thread` is null for the empty location that stands for a rank without events.
void write_location(OTF2_Archive* archive, Trace& trace, Rank rank, const Thread* thread,
                    Otf2Definitions& definitions) {
  const OTF2_LocationRef location = definitions.locations.size();
  OTF2_EvtWriter* const events = made_by_otf2(OTF2_Archive_GetEvtWriter(archive, location));
  if (thread != nullptr && !thread->process->is_summary) {
    LocationWriter writer(events, trace, definitions);
    Cursor cursor(trace, *thread);
    while (const Event* event = cursor.next()) writer.add(*event);
  }
  std::uint64_t count = 0;
  check_otf2(OTF2_EvtWriter_GetNumberOfEvents(events, &count));
  check_otf2(OTF2_Archive_CloseEvtWriter(archive, events));
  check_otf2(OTF2_Archive_CloseDefWriter(
      archive, made_by_otf2(OTF2_Archive_GetDefWriter(archive, location))));
  definitions.locations.push_back({rank, thread == nullptr ? 1 : thread->number, count});
}

void prepare_archive_folder(const std::string& folder) {
  if (folder.empty()) throw Error(Status::error, "OTF2 is a folder of files: name it with -o");
  if (::mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) {
    const int code = errno;
    throw_system_error("cannot create " + folder, code);
  }
  if (::access(text("{}/{}", folder, kArchiveName).c_str(), F_OK) == 0) {
    throw Error(Status::error, text("{} holds an OTF2 archive already; remove it first", folder));
  }
}

}  // namespace

void write_otf2(Trace& trace, const Request& request) {
  prepare_archive_folder(request.path);
  std::unique_ptr<OTF2_Archive, decltype(&OTF2_Archive_Close)> owner(
      made_by_otf2(OTF2_Archive_Open(
          request.path.c_str(), kArchiveName, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
          OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE)),
      OTF2_Archive_Close);
  OTF2_Archive* const archive = owner.get();
  static constexpr OTF2_FlushCallbacks kAlwaysFlush = {
      [](void*, OTF2_FileType, OTF2_LocationRef, void*, bool) -> OTF2_FlushType {
        return OTF2_FLUSH;
      },
      nullptr};
  check_otf2(OTF2_Archive_SetFlushCallbacks(archive, &kAlwaysFlush, nullptr));
  check_otf2(OTF2_Archive_SetSerialCollectiveCallbacks(archive));
  check_otf2(OTF2_Archive_SetCreator(archive, "gaspi_trace"));
  check_otf2(OTF2_Archive_OpenEvtFiles(archive));
  check_otf2(OTF2_Archive_OpenDefFiles(archive));

  Otf2Definitions definitions;
  auto thread = trace.threads.begin();
  for (Rank rank = 0; rank < trace.ranks; ++rank) {
    const auto first = thread;
    for (; thread != trace.threads.end() && thread->process->rank == rank; ++thread) {
      write_location(archive, trace, rank, &*thread, definitions);
    }
    if (thread == first) write_location(archive, trace, rank, nullptr, definitions);
  }

  check_otf2(OTF2_Archive_CloseEvtFiles(archive));
  check_otf2(OTF2_Archive_CloseDefFiles(archive));
  definitions.write(made_by_otf2(OTF2_Archive_GetGlobalDefWriter(archive)), trace);
  check_otf2(OTF2_Archive_Close(owner.release()));
}

}  // namespace gasket::trace
