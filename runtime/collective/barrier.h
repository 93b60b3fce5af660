#pragma once

#include "runtime/collective/walk.h"

namespace gasket {

class Barrier {
 public:
  Barrier(Progress& progress, QueueSet& queues, const Team& team, Mailboxes& mailboxes,
          const Vigil& vigil)
      : progress_(progress),
        queues_(queues),
        team_(team),
        mailboxes_(mailboxes),
        walk_(mailboxes, vigil) {}

  bool under_way() const { return walk_.under_way() || flush_; }
  Status run(const Deadline& deadline);

 private:
  Status deliver_earlier_writes(const Deadline& deadline);

  Progress& progress_;
  QueueSet& queues_;
  const Team& team_;
  Mailboxes& mailboxes_;
  Walk walk_;
  std::optional<FlushMarks> flush_;
};

}  // namespace gasket
