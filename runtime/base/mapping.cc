#include "runtime/base/mapping.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include "runtime/base/bytes.h"
#include "runtime/base/text.h"

namespace gasket {

namespace {

constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

std::byte* map_pages(void* address, std::size_t size, int access, int flags, int file,
                     std::size_t offset) {
  void* mapped = ::mmap(address, size, access, flags, file, off_t(offset));
  if (mapped != MAP_FAILED) return static_cast<std::byte*>(mapped);
  const int code = errno;
  throw_system_error(text("cannot map {} bytes", size), code);
}

}  // namespace

Mapping::Mapping(std::size_t size, int flags, int file, std::size_t offset, std::size_t guard)
    : Mapping() {
  constexpr int kReadWrite = PROT_READ | PROT_WRITE;
  if ((size < kHugePageSize && guard == 0) || size > SIZE_MAX / 2) {
    data_ = map_pages(nullptr, size, kReadWrite, flags, file, offset);
    size_ = size;
    return;
  }
  // Huge pages need an aligned address: reserve more, and give back both ends.
  const std::size_t length = round_up(size, page_size());
  const std::size_t alignment = size < kHugePageSize ? page_size() : kHugePageSize;
  std::byte* room = map_pages(nullptr, guard + length + alignment, PROT_NONE, kAnonymous, -1, 0);
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(room + guard) % alignment;
  data_ = room + lead + guard;
  size_ = size;
  guard_ = guard;
  ::munmap(room, lead);
  ::munmap(data_ + length, alignment - lead);
  map_pages(data_, size, kReadWrite, flags | MAP_FIXED, file, offset);
}

Mapping::~Mapping() {
  if (data_ != nullptr) ::munmap(data_ - guard_, guard_ + size_);
}

Mapping Mapping::anonymous(std::size_t size) { return {size, kAnonymous, -1, 0}; }

Mapping Mapping::shared(int file, std::size_t size, std::size_t offset) {
  return {size, MAP_SHARED, file, offset};
}

Mapping Mapping::guarded(int file, std::size_t size) {
  return {size, file < 0 ? kAnonymous : MAP_SHARED, file, 0, page_size()};
}

void make_guard_page(std::byte* page) {
  checked(::mprotect(page, page_size(), PROT_NONE), "cannot make a guard page");
}

std::size_t file_size_limit() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(RLIMIT_FSIZE, &limit);
  return limit.rlim_cur;
}

FileDescriptor create_memory_file(const char* label, std::size_t size) {
  // Passing the limit raises SIGXFSZ.
  if (const std::size_t limit = file_size_limit(); size > limit) {
    throw Error(Status::out_of_memory,
                text("cannot create {} bytes of shared memory: files are limited to {} bytes; "
                     "raise the limit with ulimit -f",
                     size, limit));
  }
  FileDescriptor file = FileDescriptor::adopt(::memfd_create(label, MFD_CLOEXEC));
  checked(file.get(), "cannot create shared memory");
  checked(::ftruncate(file.get(), off_t(size)), "cannot size shared memory");
  return file;
}

std::size_t page_size() { return std::size_t(::sysconf(_SC_PAGESIZE)); }

}  // namespace gasket
