#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/memory/revocation.h"
#include "runtime/memory/segment.h"

namespace gasket {

// The memory of deleted segments that a transfer may still be using. Over TCP one that has begun
// cannot be stopped, and its peer may be stopped or cut off for any time before it goes on. So the
// addresses must not be used for anything else meanwhile.
class DeletedSegments {
 public:
  struct Remains {
    std::unique_ptr<Segment> segment;  // withdrawn, unless it is a window
    Revocation revocation;
    bool keeps_addresses = false;  // to the end, since a lost peer never confirms
  };

  explicit DeletedSegments(EventLoop& events) : events_(events) {}

  // Frees the pages once no peer is silent, which may be now.
  void add(Remains remains);

  // Keeps a withdrawn segment as it is for as long as this object lives.
  void keep(std::unique_ptr<Segment> segment);

  // Before the transports close.
  void withdraw_all();

 private:
  void release_answered();

  EventLoop& events_;
  std::mutex mutex_;
  std::list<Remains> waiting_;
  bool looks_again_ = false;
  std::vector<std::unique_ptr<Segment>> kept_;
};

}  // namespace gasket
