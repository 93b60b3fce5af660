// Seeded bytes and numbers. Every rank can work out what any other has sent.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>

#include "test/conformance/harness/check.h"

namespace gasket::test {

std::uint64_t mix(std::initializer_list<std::uint64_t> values);

// Gives the same numbers with every compiler, so that a seed names one run.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() { return mix({state_++}); }
  std::uint64_t below(std::uint64_t limit) { return next() % limit; }

  // 0 to `limit`, with every order of magnitude about equally likely.
  std::size_t size_up_to(std::size_t limit);

 private:
  std::uint64_t state_;
};

// An endless stream of bytes that never repeats, so that misplaced data is wrong data.
struct Pattern {
  Pattern operator+(std::size_t bytes) const { return {seed, position + bytes}; }

  std::uint64_t seed;
  std::size_t position = 0;
};

void generate(std::span<std::byte> bytes, Pattern pattern);
std::uint64_t checksum(std::span<const std::byte> bytes);

// A failure counts bytes from `first_offset`.
void require_equal(std::span<const std::byte> actual, std::span<const std::byte> expected,
                   std::size_t first_offset = 0, Place place = {});
void require_pattern(const std::byte* bytes, std::size_t size, Pattern pattern, Place place = {});

// Memory, and beside it a model of what the memory should hold.
class ModelledMemory {
 public:
  std::byte* data() const { return bytes_.data(); }
  std::size_t size() const { return bytes_.size(); }

  // `fill` changes both the memory and the model, `expect` the model alone.
  void fill(std::size_t offset, std::size_t size, Pattern pattern);
  void expect(std::size_t offset, std::size_t size, Pattern pattern);
  void expect(std::size_t offset, std::span<const std::byte> bytes);

  void verify(std::size_t offset, std::size_t size, Place place = {}) const;
  void verify(Place place = {}) const { verify(0, size(), place); }

 protected:
  void watch(std::span<std::byte> bytes, Pattern initial);

 private:
  std::span<std::byte> bytes_;
  std::unique_ptr<std::byte[]> model_;
};

// Heap memory, aligned to 8 bytes and no more, between guards that are checked on destruction.
class Buffer : public ModelledMemory {
 public:
  Buffer(std::size_t size, Pattern initial);
  ~Buffer();

 private:
  std::unique_ptr<std::byte[]> storage_;
};

}  // namespace gasket::test
