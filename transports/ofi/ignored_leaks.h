#pragma once

// LeakSanitizer's interface, which is null in a program that was built without it.
extern "C" [[gnu::weak]] void __lsan_disable();
extern "C" [[gnu::weak]] void __lsan_enable();

namespace gasket::ofi {

// While this exists, and if `wanted`, what the thread allocates is never reported as a leak.
class IgnoredLeaks {
 public:
  explicit IgnoredLeaks(bool wanted) : active_(&__lsan_disable != nullptr && wanted) {
    if (active_) __lsan_disable();
  }
  IgnoredLeaks(const IgnoredLeaks&) = delete;
  IgnoredLeaks& operator=(const IgnoredLeaks&) = delete;
  ~IgnoredLeaks() {
    if (active_) __lsan_enable();
  }

 private:
  bool active_;
};

}  // namespace gasket::ofi
