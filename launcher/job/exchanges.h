#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "runtime/base/rank.h"
#include "runtime/bootstrap/frame.h"

namespace gasket::launch {

// The all-gathers of gaspi_proc_init. A session has one under way at a time.
class Exchanges {
 public:
  Exchanges(Rank size, std::function<void(const Frame&)> broadcast)
      : size_(size), broadcast_(std::move(broadcast)) {}

  void contribute(Session session, Rank rank, ByteView bytes);

  // Makes the exchanges of one session, or of all from `first` on, fail with `cause`.
  void refuse(Session session, const std::string& cause);
  void refuse_from(Session first, const std::string& cause);

 private:
  Rank size_;
  std::function<void(const Frame&)> broadcast_;
  std::map<Session, std::map<Rank, Bytes>> open_;
  std::set<Session> refused_;
  Session refused_from_ = kLastSession;
};

}  // namespace gasket::launch
