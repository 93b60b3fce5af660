#pragma once

#include <list>
#include <map>
#include <optional>

#include "launcher/io/link.h"
#include "runtime/base/rank.h"

namespace gasket::launch {

// Where the ranks of a host join the job, from gaspi_proc_init. They connect by name instead of
// inheriting a descriptor, which a wrapper script might close.
class RankDoor {
 public:
  RankDoor(EventLoop& loop, const std::vector<Rank>& ranks,
           std::function<void(const Frame&)> upward);
  RankDoor(const RankDoor&) = delete;
  RankDoor& operator=(const RankDoor&) = delete;

  // The value of kAgentVariable.
  std::string address() const { return name_ + ':' + token_; }

  // Passes a frame from gaspi_run to the ranks in the incarnations that it concerns.
  void deliver(const Frame& frame);

  // The rank's process has ended: hears it out, and lets nobody join in its name.
  void close_seat(Rank rank);

 private:
  struct Visitor {
    std::optional<Link> link;
    std::optional<Rank> rank;
  };
  struct Seat {
    Visitor* visitor = nullptr;
    Incarnation joins = 0;
    bool closed = false;

    Incarnation incarnation() const { return joins - 1; }
  };
  struct Notice {
    Incarnation first;
    Incarnation last;
    SharedBytes encoded;

    void send_if_concerned(const Seat& seat) const;
  };

  void accept();
  void admit(Visitor& visitor, const Frame& frame);
  void refuse(Visitor& visitor, const std::string& cause);
  void receive(Visitor& visitor, const Frame& frame);
  void dismiss(Visitor& visitor, Parting parting);

  EventLoop& loop_;
  std::function<void(const Frame&)> upward_;
  std::string name_;
  std::string token_;
  FileDescriptor listener_;
  std::list<Visitor> visitors_;
  std::map<Rank, Seat> seats_;
  std::vector<Notice> notices_;  // for ranks that join later
  Subscription acceptable_;
};

}  // namespace gasket::launch
