#pragma once

#include "runtime/collective/walk.h"

namespace gasket {

class Barrier {
 public:
  Barrier(Progress& progress, Mailboxes& mailboxes, const Vigil& vigil, EntryFlush flush)
      : progress_(progress), mailboxes_(mailboxes), walk_(mailboxes, vigil, std::move(flush)) {}

  bool under_way() const { return walk_.under_way(); }
  Status run(const Deadline& deadline);

 private:
  Progress& progress_;
  Mailboxes& mailboxes_;
  Walk walk_;
};

}  // namespace gasket
