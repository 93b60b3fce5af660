#include "layers/armci/patch.h"

#include "layers/armci/include/armci.h"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "layers/armci/failure.h"

namespace gasket::armci {
namespace {

// A long accumulate lets go of the lock this often, because a handler may be waiting for it.
constexpr std::size_t kBytesUnderLock = 64 * 1024;

template <typename T>
T load(const std::byte* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <typename T>
void store(std::byte* address, T value) {
  std::memcpy(address, &value, sizeof value);
}

// std::complex checks each product for infinities, which keeps the loop from being vectorised.
template <typename T>
struct Complex {
  Complex operator+(Complex other) const {
    return {real + other.real, imaginary + other.imaginary};
  }
  Complex operator*(Complex other) const {
    return {real * other.real - imaginary * other.imaginary,
            real * other.imaginary + imaginary * other.real};
  }

  T real;
  T imaginary;
};

template <typename T>
void add_scaled(std::byte* target, const std::byte* source, std::size_t bytes,
                const std::byte* scale) {
  const T factor = load<T>(scale);
  for (std::size_t index = 0; index < bytes / sizeof(T); ++index) {
    const std::size_t offset = index * sizeof(T);
    store<T>(target + offset, load<T>(target + offset) + factor * load<T>(source + offset));
  }
}

template <typename T>
Scale::Value widen(const void* value) {
  Scale::Value wide{};
  std::memcpy(wide.data(), value, sizeof(T));
  return wide;
}

struct ElementType {
  std::size_t size;
  Scale::Value (*widen)(const void*);
  decltype(&add_scaled<int>) add;
};

template <typename T>
constexpr ElementType kElement{sizeof(T), widen<T>, add_scaled<T>};

// By ARMCI_ACC_*. Integers wrap.
constexpr ElementType kElementTypes[] = {kElement<unsigned>,       kElement<unsigned long>,
                                         kElement<float>,          kElement<double>,
                                         kElement<Complex<float>>, kElement<Complex<double>>};

template <typename T>
void modify_as(std::byte* word, const Update& update, std::byte* old_value) {
  const T old = load<T>(word);
  store<T>(word, T(update.operand) + (update.swaps ? 0 : old));
  store<T>(old_value, old);
}

}  // namespace

Scale Scale::of(int type, const void* value) {
  if (type < ARMCI_ACC_INT || type > ARMCI_ACC_DCP) refuse("{} is not an ARMCI_ACC_ type", type);
  return {kElementTypes[type].widen(not_null(value, "the scale")), std::uint8_t(type)};
}

std::size_t Scale::element_size() const { return kElementTypes[type].size; }

void copy(const Patch& patch) {
  for (std::size_t row = 0; row < patch.count; ++row) {
    std::memmove(patch.target.at(row), patch.source.at(row), patch.bytes);
  }
}

void accumulate(const Patch& patch, const Scale& scale, SpinLock& lock) {
  const auto add = kElementTypes[scale.type].add;
  std::unique_lock guard(lock);
  std::size_t under_lock = 0;
  for (std::size_t row = 0; row < patch.count; ++row) {
    for (std::size_t offset = 0; offset < patch.bytes; offset += kBytesUnderLock) {
      if (under_lock >= kBytesUnderLock) {
        guard.unlock();
        under_lock = 0;
        guard.lock();
      }
      const std::size_t bytes = std::min(kBytesUnderLock, patch.bytes - offset);
      add(patch.target.at(row) + offset, patch.source.at(row) + offset, bytes, scale.value.data());
      under_lock += bytes;
    }
  }
}

void modify(std::byte* word, const Update& update, std::byte* old_value, SpinLock& lock) {
  const std::lock_guard guard(lock);
  if (update.bytes == sizeof(std::uint32_t)) {
    modify_as<std::uint32_t>(word, update, old_value);
  } else {
    modify_as<std::uint64_t>(word, update, old_value);
  }
}

}  // namespace gasket::armci
