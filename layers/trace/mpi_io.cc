// Replacements for MPI's file calls. One binary serves every MPI, so it includes no mpi.h and knows
// no handle's value. A handle is an int or a pointer, and either passes through in one word.
#include <array>
#include <mutex>
#include <unordered_map>

#include "layers/trace/call.h"

using gasket::trace::Field;
using gasket::trace::Twin;

namespace {

using MpiCall = gasket::trace::Forwarded<int>;
using Handle = std::uintptr_t;
using File = void*;
using Offset = std::int64_t;
using LargeCount = std::int64_t;

constinit Twin<int(Handle, int*)> comm_rank("PMPI_Comm_rank");
constinit Twin<int(Handle, int*)> comm_size("PMPI_Comm_size");
constinit Twin<int(Handle, LargeCount*)> type_size("PMPI_Type_size_x");
constinit Twin<int(const void*, Handle, LargeCount*)> get_elements("PMPI_Get_elements_x");
constinit Twin<int(File, Offset*, Handle*, Handle*, char*)> get_view("PMPI_File_get_view");

class OpenFiles {
 public:
  void add(File file, std::uint64_t name) {
    const std::lock_guard lock(mutex_);
    names_[file] = name;
  }
  void remove(File file) {
    const std::lock_guard lock(mutex_);
    names_.erase(file);
  }
  std::uint64_t name_of(File file) {
    const std::lock_guard lock(mutex_);
    const auto found = names_.find(file);
    return found == names_.end() ? 0 : found->second;
  }

 private:
  std::mutex mutex_;
  std::unordered_map<File, std::uint64_t> names_;
};

// Never destroyed, since exit handlers close files too.
OpenFiles& open_files() {
  static OpenFiles& files = *new OpenFiles();
  return files;
}

// This MPI's MPI_BYTE, which the standard makes the element type of a newly opened file.
constinit std::atomic<Handle> byte_type{0};

void learn_byte_type(File new_file) {
  Offset displacement = 0;
  Handle element_type = 0;
  Handle file_type = 0;
  std::array<char, 1024> representation{};
  if (get_view(new_file, &displacement, &element_type, &file_type, representation.data()) == 0) {
    byte_type = element_type;
  }
}

LargeCount bytes_requested(const MpiCall& call, LargeCount count, Handle type) {
  LargeCount size = 0;
  if (call.succeeded() && count > 0) type_size(type, &size);
  return count * size;
}

// The caller's status, or one in place of MPI_STATUS_IGNORE: a read may end early, at the file's
// end.
class ReadStatus {
 public:
  explicit ReadStatus(void* given)
      : status_(reinterpret_cast<std::uintptr_t>(given) < kFirstAddress ? own_.data() : given) {}

  void* get() const { return status_; }

  LargeCount bytes_read(const MpiCall& call, LargeCount count, Handle type) const {
    const LargeCount requested = bytes_requested(call, count, type);
    LargeCount read = requested;
    if (requested > 0 && byte_type != 0) get_elements(status_, byte_type.load(), &read);
    return read >= 0 && read < requested ? read : requested;
  }

 private:
  static constexpr std::uintptr_t kFirstAddress = 4096;

  std::array<std::uint64_t, 16> own_{};
  void* status_;
};

int record_file(MpiCall& call, File file) {
  return call.record({{Field::name, open_files().name_of(file)}});
}

int record_position(MpiCall& call, File file, Offset offset) {
  return call.record({{Field::name, open_files().name_of(file)}, {Field::offset, offset}});
}

int record_seek(MpiCall& call, File file, Offset offset, int whence) {
  return call.record(
      {{Field::name, open_files().name_of(file)}, {Field::offset, offset}, {Field::mode, whence}});
}

// `offset` is there for the calls that take one.
template <typename... Offsets>
int record_access(MpiCall& call, LargeCount bytes, File file, Offsets... offset) {
  return call.record({{Field::name, open_files().name_of(file)},
                      {Field::bytes, bytes},
                      {Field::offset, offset}...});
}

}  // namespace

#define GASKET_MPI extern "C" GASKET_TRACE_SHARED int

#define GASKET_FORWARD_MPI(function, role, ...)                                    \
  static constinit gasket::trace::Site site{#function, gasket::trace::Role::role}; \
  static constinit Twin<decltype(function)> twin("P" #function);                   \
  MpiCall call(site, twin __VA_OPT__(, ) __VA_ARGS__)

// These give every rank a trace, also one that opens no file.
GASKET_MPI MPI_Init(int* count, char*** arguments) {
  GASKET_FORWARD_MPI(MPI_Init, other, count, arguments);
  return call.record({});
}

GASKET_MPI MPI_Init_thread(int* count, char*** arguments, int required, int* provided) {
  GASKET_FORWARD_MPI(MPI_Init_thread, other, count, arguments, required, provided);
  return call.record({});
}

// Like gaspi_pcontrol, it is not forwarded, since its twin does nothing.
GASKET_MPI MPI_Pcontrol(int level, ...) {
  gasket::trace::set_paused(level == 0);
  return 0;
}

GASKET_MPI MPI_File_open(Handle communicator, const char* path, int mode, Handle info, File* file) {
  const std::uint64_t name = path == nullptr ? 0 : gasket::trace::name_id(path);
  GASKET_FORWARD_MPI(MPI_File_open, file_open, communicator, path, mode, info, file);
  int members = 0;
  if (call.succeeded()) {
    open_files().add(*file, name);
    if (byte_type == 0) learn_byte_type(*file);
    comm_size(communicator, &members);
    if (std::uint64_t(members) > gasket::trace::job_size()) {  // the launcher is an unknown one
      int rank = 0;
      comm_rank(communicator, &rank);
      gasket::trace::set_rank(rank, members);
    }
  }
  // Only the opens of the whole job can be matched with each other.
  static constinit std::atomic<std::uint64_t> opens{0};
  const bool is_whole_job = members > 0 && std::uint64_t(members) == gasket::trace::job_size();
  return call.record({{Field::name, name},
                      {Field::mode, unsigned(mode)},
                      {Field::members, is_whole_job ? members : 0},
                      {Field::sequence, is_whole_job ? opens++ : 0}});
}

GASKET_MPI MPI_File_close(File* file) {
  // Beforehand, because another thread may be given the handle as soon as it is free.
  File closing = file == nullptr ? nullptr : *file;
  const std::uint64_t name = open_files().name_of(closing);
  open_files().remove(closing);
  GASKET_FORWARD_MPI(MPI_File_close, file_close, file);
  if (!call.succeeded() && name != 0) open_files().add(closing, name);
  return call.record({{Field::name, name}});
}

GASKET_MPI MPI_File_delete(const char* path, Handle info) {
  GASKET_FORWARD_MPI(MPI_File_delete, file, path, info);
  return call.record({{Field::name, path == nullptr ? 0 : gasket::trace::name_id(path)}});
}

GASKET_MPI MPI_File_sync(File file) {
  GASKET_FORWARD_MPI(MPI_File_sync, file, file);
  return record_file(call, file);
}

GASKET_MPI MPI_File_set_view(File file, Offset displacement, Handle element_type, Handle file_type,
                             const char* representation, Handle info) {
  GASKET_FORWARD_MPI(MPI_File_set_view, file, file, displacement, element_type, file_type,
                     representation, info);
  return record_position(call, file, displacement);
}

#define GASKET_RESIZE(function)                     \
  GASKET_MPI function(File file, Offset size) {     \
    GASKET_FORWARD_MPI(function, file, file, size); \
    return record_position(call, file, size);       \
  }

GASKET_RESIZE(MPI_File_set_size)
GASKET_RESIZE(MPI_File_preallocate)

#define GASKET_SEEK(function)                                 \
  GASKET_MPI function(File file, Offset offset, int whence) { \
    GASKET_FORWARD_MPI(function, file, file, offset, whence); \
    return record_seek(call, file, offset, whence);           \
  }

GASKET_SEEK(MPI_File_seek)
GASKET_SEEK(MPI_File_seek_shared)

// Data access comes in three shapes. Each exists with and without an offset, which is the last
// argument of these macros, and with MPI 4's large counts.

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GASKET_READ(function, Count, ...)                                                         \
  GASKET_MPI function(File file, __VA_OPT__(Offset __VA_ARGS__, ) void* buffer, Count count,      \
                      Handle type, void* given_status) {                                          \
    const ReadStatus status(given_status);                                                        \
    GASKET_FORWARD_MPI(function, file_read, file, __VA_ARGS__ __VA_OPT__(, ) buffer, count, type, \
                       status.get());                                                             \
    return record_access(call, status.bytes_read(call, count, type),                              \
                         file __VA_OPT__(, ) __VA_ARGS__);                                        \
  }

// `outcome` is a status or a request.
#define GASKET_ACCESS(function, Count, role, ...)                                            \
  GASKET_MPI function(File file, __VA_OPT__(Offset __VA_ARGS__, ) void* buffer, Count count, \
                      Handle type, void* outcome) {                                          \
    GASKET_FORWARD_MPI(function, role, file, __VA_ARGS__ __VA_OPT__(, ) buffer, count, type, \
                       outcome);                                                             \
    return record_access(call, bytes_requested(call, count, type),                           \
                         file __VA_OPT__(, ) __VA_ARGS__);                                   \
  }

#define GASKET_BEGIN(function, Count, role, ...)                                              \
  GASKET_MPI function(File file, __VA_OPT__(Offset __VA_ARGS__, ) void* buffer, Count count,  \
                      Handle type) {                                                          \
    GASKET_FORWARD_MPI(function, role, file, __VA_ARGS__ __VA_OPT__(, ) buffer, count, type); \
    return record_access(call, bytes_requested(call, count, type),                            \
                         file __VA_OPT__(, ) __VA_ARGS__);                                    \
  }

#define GASKET_END(function, role)                             \
  GASKET_MPI function(File file, void* buffer, void* status) { \
    GASKET_FORWARD_MPI(function, role, file, buffer, status);  \
    return record_file(call, file);                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define GASKET_BOTH_COUNTS(shape, function, ...)  \
  shape(function, int __VA_OPT__(, ) __VA_ARGS__) \
      shape(function##_c, LargeCount __VA_OPT__(, ) __VA_ARGS__)

#define GASKET_BLOCKING(suffix, ...)                                                \
  GASKET_BOTH_COUNTS(GASKET_READ, MPI_File_read##suffix __VA_OPT__(, ) __VA_ARGS__) \
  GASKET_BOTH_COUNTS(GASKET_ACCESS, MPI_File_write##suffix, file_write __VA_OPT__(, ) __VA_ARGS__)

#define GASKET_NON_BLOCKING(suffix, ...)                                                          \
  GASKET_BOTH_COUNTS(GASKET_ACCESS, MPI_File_iread##suffix, file_read __VA_OPT__(, ) __VA_ARGS__) \
  GASKET_BOTH_COUNTS(GASKET_ACCESS, MPI_File_iwrite##suffix, file_write __VA_OPT__(, ) __VA_ARGS__)

#define GASKET_SPLIT(suffix, ...)                                  \
  GASKET_BOTH_COUNTS(GASKET_BEGIN, MPI_File_read##suffix##_begin,  \
                     file_read __VA_OPT__(, ) __VA_ARGS__)         \
  GASKET_BOTH_COUNTS(GASKET_BEGIN, MPI_File_write##suffix##_begin, \
                     file_write __VA_OPT__(, ) __VA_ARGS__)        \
  GASKET_END(MPI_File_read##suffix##_end, file_read)               \
  GASKET_END(MPI_File_write##suffix##_end, file_write)

GASKET_BLOCKING()
GASKET_BLOCKING(_all)
GASKET_BLOCKING(_shared)
GASKET_BLOCKING(_ordered)
GASKET_BLOCKING(_at, offset)
GASKET_BLOCKING(_at_all, offset)

GASKET_NON_BLOCKING()
GASKET_NON_BLOCKING(_all)
GASKET_NON_BLOCKING(_shared)
GASKET_NON_BLOCKING(_at, offset)
GASKET_NON_BLOCKING(_at_all, offset)

GASKET_SPLIT(_all)
GASKET_SPLIT(_ordered)
GASKET_SPLIT(_at_all, offset)
