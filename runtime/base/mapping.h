#pragma once

#include <cstddef>
#include <utility>

#include "runtime/base/file_descriptor.h"

namespace gasket {

inline constexpr std::size_t kHugePageSize = std::size_t(2) << 20;

// Readable and writable pages, zero at first and untouched until used.
class Mapping {
 public:
  Mapping() = default;
  Mapping(Mapping&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)),
        size_(std::exchange(other.size_, 0)),
        guard_(std::exchange(other.guard_, 0)) {}
  Mapping& operator=(Mapping other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(guard_, other.guard_);
    return *this;
  }
  ~Mapping();

  static Mapping anonymous(std::size_t size);
  static Mapping shared(int file, std::size_t size, std::size_t offset = 0);

  // With a guard page before it. Anonymous if `file` is -1.
  static Mapping guarded(int file, std::size_t size);

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }

 private:
  Mapping(std::size_t size, int flags, int file, std::size_t offset, std::size_t guard = 0);

  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t guard_ = 0;
};

// Makes any access to a mapped page fault.
void make_guard_page(std::byte* page);

// The most that `ulimit -f` lets a file hold, in memory too.
std::size_t file_size_limit();

// A sparse file in memory that has no name, so that nothing outlives the processes that hold it.
FileDescriptor create_memory_file(const char* label, std::size_t size);

std::size_t page_size();

}  // namespace gasket
