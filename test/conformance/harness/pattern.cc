#include "test/conformance/harness/pattern.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/base/text.h"

namespace gasket::test {
namespace {

constexpr std::size_t kWord = sizeof(std::uint64_t);
constexpr std::size_t kGuardSize = 33 * kWord;
constexpr Pattern kGuard{0x6a7d};

// SplitMix64.
std::uint64_t scramble(std::uint64_t value) {
  value += 0x9e3779b97f4a7c15;
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

}  // namespace

std::uint64_t mix(std::initializer_list<std::uint64_t> values) {
  std::uint64_t result = 0;
  for (const std::uint64_t value : values) result = scramble(result ^ value);
  return result;
}

std::size_t Random::size_up_to(std::size_t limit) {
  const std::size_t magnitude = std::size_t(2) << below(std::bit_width(limit | 1));
  return below(std::min(magnitude, limit) + 1);
}

void generate(std::span<std::byte> bytes, Pattern pattern) {
  const std::uint64_t start = scramble(pattern.seed);
  for (std::size_t done = 0; done < bytes.size();) {
    const std::size_t position = pattern.position + done;
    const std::uint64_t word = scramble(start + position / kWord);
    if (position % kWord == 0 && bytes.size() - done >= kWord) {
      std::memcpy(&bytes[done], &word, kWord);
      done += kWord;
    } else {
      bytes[done++] = reinterpret_cast<const std::byte*>(&word)[position % kWord];
    }
  }
}

std::uint64_t checksum(std::span<const std::byte> bytes) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

void require_equal(std::span<const std::byte> actual, std::span<const std::byte> expected,
                   std::size_t first_offset, Place place) {
  require(actual.size() == expected.size(), "the sizes agree", place);
  if (actual.empty() || std::memcmp(actual.data(), expected.data(), actual.size()) == 0) return;
  std::size_t wrong = 0;
  std::size_t first = 0;
  std::size_t last = 0;
  for (std::size_t index = 0; index < actual.size(); ++index) {
    if (actual[index] == expected[index]) continue;
    if (wrong++ == 0) first = index;
    last = index;
  }
  if (wrong == 0) fail(text("the bytes from offset {} on arrived late", first_offset), place);
  fail(text("{} of the {} bytes at offset {} are wrong, from offset {} ({:#x}, not {:#x}) to {}",
            wrong, actual.size(), first_offset, first_offset + first, int(actual[first]),
            int(expected[first]), first_offset + last),
       place);
}

void require_pattern(const std::byte* bytes, std::size_t size, Pattern pattern, Place place) {
  require_equal({bytes, size}, {Buffer(size, pattern).data(), size}, 0, place);
}

void ModelledMemory::watch(std::span<std::byte> bytes, Pattern initial) {
  bytes_ = bytes;
  model_ = std::make_unique_for_overwrite<std::byte[]>(bytes.size());
  fill(0, bytes.size(), initial);
}

void ModelledMemory::fill(std::size_t offset, std::size_t size, Pattern pattern) {
  expect(offset, size, pattern);
  std::memcpy(data() + offset, model_.get() + offset, size);
}

void ModelledMemory::expect(std::size_t offset, std::size_t size, Pattern pattern) {
  require(offset + size <= bytes_.size(), "the test stays inside its memory");
  generate({model_.get() + offset, size}, pattern);
}

void ModelledMemory::expect(std::size_t offset, std::span<const std::byte> bytes) {
  require(offset + bytes.size() <= size(), "the test stays inside its memory");
  std::ranges::copy(bytes, model_.get() + offset);
}

void ModelledMemory::verify(std::size_t offset, std::size_t size, Place place) const {
  require_equal(bytes_.subspan(offset, size), {model_.get() + offset, size}, offset, place);
}

Buffer::Buffer(std::size_t size, Pattern initial)
    : storage_(std::make_unique_for_overwrite<std::byte[]>(size + 2 * kGuardSize)) {
  watch({storage_.get() + kGuardSize, size}, initial);
  generate({storage_.get(), kGuardSize}, kGuard);
  generate({data() + size, kGuardSize}, kGuard);
}

Buffer::~Buffer() {
  std::byte guard[kGuardSize];
  generate(guard, kGuard);
  require(std::memcmp(storage_.get(), guard, kGuardSize) == 0, "the bytes before a buffer stay");
  require(std::memcmp(data() + size(), guard, kGuardSize) == 0, "the bytes after a buffer stay");
}

}  // namespace gasket::test
