#include "runtime/base/mapping.h"

#include <sys/mman.h>

#include "runtime/base/bytes.h"
#include "runtime/base/text.h"

namespace gasket {

namespace {

std::byte* map_pages(void* address, std::size_t size, int access, int flags, int file,
                     std::size_t offset) {
  void* mapped = ::mmap(address, size, access, flags, file, off_t(offset));
  if (mapped != MAP_FAILED) return static_cast<std::byte*>(mapped);
  const int code = errno;
  throw_system_error(text("cannot map {} bytes", size), code);
}

}  // namespace

Mapping::Mapping(std::size_t size, int flags, int file, std::size_t offset) : Mapping() {
  constexpr int kReadWrite = PROT_READ | PROT_WRITE;
  if (size < kHugePageSize || size > SIZE_MAX / 2) {
    data_ = map_pages(nullptr, size, kReadWrite, flags, file, offset);
    size_ = size;
    return;
  }
  // Huge pages need an aligned address: reserve more, and give back both ends.
  const std::size_t length = round_up(size, page_size());
  std::byte* room =
      map_pages(nullptr, length + kHugePageSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(room) % kHugePageSize;
  ::munmap(room, lead);
  ::munmap(room + lead + length, kHugePageSize - lead);
  data_ = room + lead;
  size_ = size;
  map_pages(data_, size, kReadWrite, flags | MAP_FIXED, file, offset);
}

Mapping::~Mapping() {
  if (data_ != nullptr) ::munmap(data_, size_);
}

Mapping Mapping::anonymous(std::size_t size) {
  return {size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0};
}

Mapping Mapping::shared(int file, std::size_t size, std::size_t offset) {
  return {size, MAP_SHARED, file, offset};
}

FileDescriptor create_memory_file(const char* label, std::size_t size) {
  FileDescriptor file(checked(::memfd_create(label, MFD_CLOEXEC), "cannot create shared memory"));
  checked(::ftruncate(file.get(), off_t(size)), "cannot size shared memory");
  return file;
}

std::size_t page_size() { return std::size_t(::sysconf(_SC_PAGESIZE)); }

}  // namespace gasket
