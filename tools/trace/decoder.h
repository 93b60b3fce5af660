#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "layers/trace/format.h"
#include "runtime/base/error.h"
#include "runtime/base/file_descriptor.h"

namespace gasket::trace {

[[noreturn]] void throw_damage(const std::string& what);

// A regular file. A run may have more of them than a process can keep open, so keep it briefly.
class InputFile {
 public:
  explicit InputFile(const std::string& path);

  std::uint64_t size() const { return size_; }

  // Fills all of `bytes`, or throws Error.
  void read(std::uint64_t offset, void* bytes, std::size_t size) const;

 private:
  FileDescriptor file_;
  std::uint64_t size_ = 0;
};

// Takes records apart. Throws Error where the bytes end early or break a limit.
class Decoder {
 public:
  Decoder() = default;
  explicit Decoder(std::span<const std::uint8_t> bytes)
      : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  std::size_t left() const { return std::size_t(end_ - next_); }

  std::uint8_t byte() { return *take(1); }

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint8_t part = byte();
      value |= std::uint64_t(part & 0x7f) << shift;
      if (part < 0x80) return value;
    }
    throw_damage("a number is too long");
  }

  std::string_view string() {
    const std::uint64_t size = number();
    if (size > kMaxTextBytes) throw_damage("a text is too long");
    return {reinterpret_cast<const char*>(take(size)), size};
  }

  // Any encoding but text. A signed value comes in two's complement.
  std::uint64_t value(Encoding encoding) {
    if (encoding == Encoding::number) return number();
    if (encoding != Encoding::word) return unzigzag(number());
    std::uint64_t word = 0;
    std::memcpy(&word, take(sizeof word), sizeof word);
    return word;
  }

 private:
  const std::uint8_t* take(std::size_t size) {
    if (size > left()) throw_damage("a record is cut off");
    return std::exchange(next_, next_ + size);
  }

  const std::uint8_t* next_ = nullptr;
  const std::uint8_t* end_ = nullptr;
};

}  // namespace gasket::trace
