#pragma once

#include <memory>
#include <optional>
#include <string>

#include "runtime/census.h"
#include "runtime/route/selection.h"
#include "runtime/runtime.h"

namespace gasket {

// gaspi_proc_init: three exchanges through the launcher, resumable at each. The first finds the
// hosts, the second a transport and the control addresses, and the third that every rank is ready.
// A rank's failure travels with its next contribution, so all fail together and for one reason.
class Startup {
 public:
  // `preferred_network` is a transport's name, or empty.
  Startup(Environment& environment, const Limits& limits, std::string preferred_network);

  // Null at the deadline. Throws Error.
  std::unique_ptr<Runtime> advance(const Deadline& deadline);

 private:
  using Replies = std::vector<ByteReader>;

  void introduce(ByteWriter& writer);
  void meet(Replies& replies);
  void offer(ByteWriter& writer);
  void choose(Replies& replies);
  void build(ByteWriter& writer);
  void agree(Replies& replies);

  void keep_useful_addresses();
  Replies open_replies(const std::vector<Bytes>& contributions) const;

  Environment& environment_;
  std::string preferred_network_;
  std::size_t round_ = 0;
  std::optional<Bytes> contribution_;

  std::string transport_setting_;
  std::vector<bool> on_own_network_stack_;  // by host
  TransportMenu menu_;
  Runtime::Founding founding_;
  std::unique_ptr<Runtime> runtime_;
};

}  // namespace gasket
