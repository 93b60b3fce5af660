#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "runtime/control/membership.h"
#include "runtime/memory/segment.h"

namespace gasket {

// The memory of deleted segments that a transfer may still be using. Over TCP one that has begun
// cannot be stopped, and its peer may be stopped or cut off for any time before it goes on. So the
// addresses must not be used for anything else meanwhile.
class DeletedSegments {
 public:
  struct Remains {
    std::unique_ptr<Segment> segment;  // withdrawn, unless it is a window
    std::set<Rank> silent_peers;       // asked to revoke it, and yet to confirm
    bool keeps_addresses = false;      // to the end, since a lost peer never confirms
  };

  DeletedSegments(EventLoop& events, Channel& channel, const Membership& membership)
      : events_(events), channel_(channel), membership_(membership) {}

  // Frees the pages once no peer is silent, which may be now.
  void add(Remains remains);

  // Keeps a withdrawn segment as it is for as long as this object lives.
  void keep(std::unique_ptr<Segment> segment);

  // Before the transports close.
  void withdraw_all();

 private:
  void release_answered();
  bool is_answered(Remains& remains);

  EventLoop& events_;
  Channel& channel_;
  const Membership& membership_;
  std::mutex mutex_;
  std::list<Remains> waiting_;
  bool looks_again_ = false;
  std::vector<std::unique_ptr<Segment>> kept_;
};

}  // namespace gasket
