#include "layers/armci/patch.h"

#include <algorithm>
#include <cstring>
#include <mutex>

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
void add_scaled(std::byte* target, const std::byte* source, std::size_t bytes, T factor) {
  for (std::size_t index = 0; index < bytes / sizeof(T); ++index) {
    const std::size_t offset = index * sizeof(T);
    store<T>(target + offset, load<T>(target + offset) + factor * load<T>(source + offset));
  }
}

template <typename T>
void accumulate_as(const Patch& patch, const std::byte* scale, SpinLock& lock) {
  const T factor = load<T>(scale);
  std::unique_lock guard(lock);
  if (patch.count == 1 && patch.bytes == sizeof(T)) {  // as in every scatter
    return add_scaled(patch.target.first, patch.source.first, sizeof(T), factor);
  }
  std::size_t under_lock = 0;
  for (std::size_t row = 0; row < patch.count; ++row) {
    for (std::size_t offset = 0; offset < patch.bytes; offset += kBytesUnderLock) {
      if (under_lock >= kBytesUnderLock) {
        guard.unlock();
        under_lock = 0;
        guard.lock();
      }
      const std::size_t bytes = std::min(kBytesUnderLock, patch.bytes - offset);
      add_scaled(patch.target.at(row) + offset, patch.source.at(row) + offset, bytes, factor);
      under_lock += bytes;
    }
  }
}

// By ARMCI_ACC_*. Integers wrap.
constexpr std::array kAccumulators = {
    accumulate_as<unsigned>, accumulate_as<unsigned long>,  accumulate_as<float>,
    accumulate_as<double>,   accumulate_as<Complex<float>>, accumulate_as<Complex<double>>};

template <typename T>
void modify_as(std::byte* word, const Update& update, std::byte* old_value) {
  const T old = load<T>(word);
  store<T>(word, T(update.operand) + (update.swaps ? 0 : old));
  store<T>(old_value, old);
}

}  // namespace

void copy(const Patch& patch) {
  for (std::size_t row = 0; row < patch.count; ++row) {
    std::memmove(patch.target.at(row), patch.source.at(row), patch.bytes);
  }
}

void accumulate(const Patch& patch, const Scale& scale, SpinLock& lock) {
  kAccumulators[scale.type](patch, scale.value, lock);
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
