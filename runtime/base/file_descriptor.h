#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "runtime/base/error.h"

namespace gasket {

// Call this before a library may make a descriptor. One that took the number of a closed standard
// stream would get the program's output. To the program the stream stays closed: the placeholder
// fails every read and write with EBADF, and ends at exec.
inline void reserve_standard_descriptors() {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (::fcntl(stream, F_GETFD) >= 0) continue;
    const int placeholder = ::open("/", O_PATH | O_CLOEXEC);
    if (placeholder > STDERR_FILENO) ::close(placeholder);  // another thread has taken the number
  }
}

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

  // For a descriptor that has just been made, or -1. It gets another number if it has taken that of
  // a closed standard stream. Empty, with errno set, if there is none.
  static FileDescriptor adopt(int descriptor) {
    if (descriptor < 0 || descriptor > STDERR_FILENO) return FileDescriptor(descriptor);
    const FileDescriptor misplaced(descriptor);
    return try_duplicate(descriptor);
  }

  static FileDescriptor try_duplicate(int descriptor) {
    return FileDescriptor(::fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  }
  static FileDescriptor duplicate(int descriptor) {
    return FileDescriptor(checked(try_duplicate(descriptor).release(), "cannot share a file"));
  }

  int get() const { return descriptor_; }
  int release() { return std::exchange(descriptor_, -1); }
  explicit operator bool() const { return descriptor_ >= 0; }

 private:
  int descriptor_ = -1;
};

}  // namespace gasket
