#pragma once

#include <cerrno>
#include <optional>

#include "runtime/progress/event_loop.h"

namespace gasket {

// Whether an errno value means that this process lacks descriptors or memory. ETOOMANYREFS is for
// the descriptors that wait in all of the user's sockets, which `ulimit -n` limits too.
inline bool is_shortage(int error) {
  return error == EMFILE || error == ENFILE || error == ENOMEM || error == ENOBUFS ||
         error == ETOOMANYREFS;
}

// A run of failed attempts. Time in which this process was suspended does not count.
class LosingStreak {
 public:
  void begin(EventLoop& events) {
    if (!since_) since_ = events.running_time();
  }
  void end() { since_.reset(); }
  bool has_begun() const { return since_.has_value(); }
  bool has_lasted(EventLoop& events, Clock::duration limit) const {
    return since_ && events.running_time() - *since_ >= limit;
  }

 private:
  std::optional<Clock::time_point> since_;
};

}  // namespace gasket
