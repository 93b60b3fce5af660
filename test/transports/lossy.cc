// A transport whose link breaks, and loses the message, when one reaches a rank that may open no
// file. So a test decides which message is lost.
#include <sys/resource.h>

#include "examples/transport/relay.h"

namespace relay {
namespace {

class Lossy final : public Relay {
 public:
  using Relay::Relay;

  void handle_control(ControlMessage message) override {
    rlimit files{};
    ::getrlimit(RLIMIT_NOFILE, &files);
    if (files.rlim_cur == 0 && !message.bytes.empty())
      return context_.link_failed(message.sender, "a message is lost");
    Relay::handle_control(std::move(message));
  }
};

Offer query_lossy(Services& /*services*/) { return {1, "lost messages, for tests"}; }

std::unique_ptr<Transport> open_lossy(TransportContext& context) {
  return std::make_unique<Lossy>(context);
}

}  // namespace
}  // namespace relay

GASKET_COMPONENT(gasket::Transport, "lossy", relay::query_lossy, relay::open_lossy);
