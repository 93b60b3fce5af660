#include "runtime/base/mapping.h"

#include <sys/mman.h>

#include "runtime/base/text.h"

namespace gasket {

Mapping::Mapping(std::size_t size, int flags, int file, std::size_t offset) : size_(size) {
  void* address = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, file, off_t(offset));
  if (address == MAP_FAILED) {
    const int code = errno;
    throw_system_error(text("cannot map {} bytes", size), code);
  }
  data_ = static_cast<std::byte*>(address);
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
