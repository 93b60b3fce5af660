#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "runtime/base/error.h"

namespace gasket {

using Bytes = std::vector<std::byte>;
using ByteView = std::span<const std::byte>;

// Travels as its bytes: the ranks of a job share one byte order. No padding, so nothing leaks.
template <typename T>
concept Plain = std::has_unique_object_representations_v<T>;

template <Plain T>
ByteView bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

inline std::string_view as_text(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// Whether [offset, offset + size) lies inside [0, limit), whatever the operands.
constexpr bool fits(std::uint64_t offset, std::uint64_t size, std::uint64_t limit) {
  return size <= limit && offset <= limit - size;
}

// Builds a message that ByteReader takes apart.
class ByteWriter {
 public:
  template <Plain T>
  ByteWriter& put(const T& value) {
    return put_raw(bytes_of(value));
  }
  ByteWriter& put_raw(ByteView bytes) {
    const std::size_t end = bytes_.size();
    bytes_.resize(end + bytes.size());
    if (!bytes.empty()) std::memcpy(&bytes_[end], bytes.data(), bytes.size());
    return *this;
  }
  ByteWriter& put_bytes(ByteView bytes) { return put(std::uint32_t(bytes.size())).put_raw(bytes); }
  ByteWriter& put_text(std::string_view value) { return put_bytes(as_bytes(std::span(value))); }

  ByteView view() const { return bytes_; }
  Bytes take() { return std::move(bytes_); }

 private:
  Bytes bytes_;
};

// Throws Error where the message ends early.
class ByteReader {
 public:
  explicit ByteReader(ByteView bytes) : rest_(bytes) {}

  template <Plain T>
  T get() {
    T value;
    std::memcpy(&value, get_raw(sizeof value).data(), sizeof value);
    return value;
  }
  ByteView get_raw(std::size_t size) {
    if (size > rest_.size()) fail();
    const ByteView bytes = rest_.first(size);
    rest_ = rest_.subspan(size);
    return bytes;
  }
  ByteView get_bytes() { return get_raw(get<std::uint32_t>()); }
  std::string get_text() { return std::string(as_text(get_bytes())); }

  ByteView rest() const { return rest_; }

 private:
  // Out of line, so that the reads themselves are inlined.
  [[noreturn, gnu::cold, gnu::noinline]] static void fail() {
    throw Error(Status::control_failed, "a message ends early");
  }

  ByteView rest_;
};

}  // namespace gasket
