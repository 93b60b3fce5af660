#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "runtime/base/error.h"

namespace gasket {

class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int descriptor) : descriptor_(descriptor) {}
  FileDescriptor(FileDescriptor&& other) noexcept : descriptor_(other.release()) {}
  FileDescriptor& operator=(FileDescriptor other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~FileDescriptor() {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  static FileDescriptor duplicate(int descriptor) {
    return FileDescriptor(checked(::fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "cannot share a file"));
  }

  int get() const { return descriptor_; }
  int release() { return std::exchange(descriptor_, -1); }
  explicit operator bool() const { return descriptor_ >= 0; }

 private:
  int descriptor_ = -1;
};

}  // namespace gasket
