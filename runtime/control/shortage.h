#pragma once

#include <cerrno>
#include <optional>

#include "runtime/base/deadline.h"

namespace gasket {

// Whether an errno value means that this process lacks descriptors or memory.
inline bool is_shortage(int error) {
  return error == EMFILE || error == ENFILE || error == ENOMEM || error == ENOBUFS;
}

// A run of failed attempts.
class LosingStreak {
 public:
  void begin() {
    if (!since_) since_ = Clock::now();
  }
  void end() { since_.reset(); }
  bool has_lasted(Clock::duration limit) const { return since_ && Clock::now() - *since_ >= limit; }

 private:
  std::optional<Clock::time_point> since_;
};

}  // namespace gasket
