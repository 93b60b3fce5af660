#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "runtime/base/rank.h"
#include "runtime/bootstrap/frame.h"

namespace gasket::launch {

// The all-gathers of gaspi_proc_init. An incarnation has one under way at a time.
class Exchanges {
 public:
  Exchanges(Rank size, std::function<void(const Frame&)> broadcast)
      : size_(size), broadcast_(std::move(broadcast)) {}

  void contribute(Incarnation incarnation, Rank rank, ByteView bytes);

  // Makes the exchanges of one incarnation, or of all from `first` on, fail with `cause`.
  void refuse(Incarnation incarnation, const std::string& cause);
  void refuse_from(Incarnation first, const std::string& cause);

 private:
  Rank size_;
  std::function<void(const Frame&)> broadcast_;
  std::map<Incarnation, std::map<Rank, Bytes>> open_;
  std::set<Incarnation> refused_;
  Incarnation refused_from_ = kLastIncarnation;
};

}  // namespace gasket::launch
