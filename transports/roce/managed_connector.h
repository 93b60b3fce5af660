#pragma once

#include <rdma/rdma_cma.h>

#include <map>
#include <set>

#include "runtime/base/alarm.h"
#include "runtime/base/running_clock.h"
#include "transports/rc/connector.h"
#include "transports/rc/events.h"

namespace gasket::rc {

struct ManagerRelease {
  void operator()(rdma_event_channel* channel) const { ::rdma_destroy_event_channel(channel); }
  void operator()(rdma_cm_id* id) const { ::rdma_destroy_id(id); }
};

template <typename Object>
using Managed = std::unique_ptr<Object, ManagerRelease>;

// Throws Error.
Managed<rdma_event_channel> open_event_channel();

// Wires queue pairs through librdmacm. Whichever rank wanted a link, the lower one calls the
// higher, so two calls never cross.
//
// The queue pairs are not librdmacm's: it would put them on an adapter context that it shares with
// the rest of the process, asynchronous events included, and choose their retry timers. So a
// connection can be ended as soon as both are wired, which frees its port: a host has only as many
// as for TCP.
class ManagedConnector final : public Connector {
 public:
  ManagedConnector(Device& device, TransportContext& context);

  void prepare(Wiring& wiring) override;
  bool connect(Wiring& wiring) override;
  void forget(const Wiring& wiring) override;
  int descriptor() const override { return events_.get(); }
  std::vector<Outcome> handle_events() override;

 private:
  // The private data of a connection request. Strangers do not know the token.
  struct Introduction {
    std::array<std::uint64_t, 2> job_token;
    std::uint64_t callee_id;
    Rank caller;
    std::uint16_t mtu;
    std::uint16_t reads;
  };
  static_assert(sizeof(Introduction) <= 56, "see rdma_connect(3)");

  struct Call {
    Wiring* wiring = nullptr;
    Managed<rdma_cm_id> id;

    // The caller's alone.
    unsigned attempts = 0;
    Clock::time_point next_attempt = Alarm::kNever;
    Clock::time_point give_up = Alarm::kNever;  // by `running_clock_`
    std::string last_failure = "it does not answer";
  };

  // What is left of an event after its acknowledgement.
  struct Event {
    rdma_cm_event_type type;
    int status;
    rdma_cm_id* id;
    Introduction introduction;
  };

  Managed<rdma_cm_id> make_id(void* owner) const;
  sockaddr_storage socket_address(const Gid& gid, std::uint16_t port) const;
  void listen();
  bool next_event(Event& event) const;
  void wire(rdma_cm_id& id, const Wiring& wiring, const Endpoint& remote);
  void warn_of_another_gid(unsigned taken);

  void answer(Managed<rdma_cm_id> id, const Introduction& introduction);
  void hang_up(Call& call, const Event& event);

  void run_calls();
  void dial(Call& call);
  void advance(Call& call, const Event& event);
  void retry(Call& call, std::string failure);
  void finish(Call& call, std::string failure);

  Device& device_;
  TransportContext& context_;
  Managed<rdma_event_channel> channel_;
  Managed<rdma_cm_id> listener_;
  GidEntry listening_on_;
  std::map<std::uint64_t, Call> calls_;  // by Wiring::id, as are the next two
  std::set<std::uint64_t> waiting_;      // for their turn
  std::set<std::uint64_t> dialling_;
  std::vector<Outcome> outcomes_;
  bool has_warned_ = false;
  RunningClock running_clock_;
  Alarm alarm_;
  DescriptorSet events_;
};

}  // namespace gasket::rc
