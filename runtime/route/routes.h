#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "runtime/control/channel.h"
#include "runtime/control/membership.h"
#include "runtime/job.h"
#include "runtime/plugin/loader.h"
#include "runtime/plugin/transport.h"
#include "runtime/progress/progress.h"
#include "runtime/route/loopback.h"

namespace gasket {

// An open transport; null if the job has no use for one in that place.
struct Route {
  Transport* transport = nullptr;
  Capabilities capabilities;
};

// Where the transports' events go.
class Inbound {
 public:
  virtual void completed(Cookie cookie, bool succeeded, std::uint64_t old_value) = 0;
  // Returns whether the message was urgent.
  virtual bool received(Rank sender, ByteView message) = 0;
  virtual void received_immediate(std::uint64_t immediate) = 0;

 protected:
  ~Inbound() = default;
};

// This rank's transports, and which of them leads to a peer.
class Routes final : public ProgressSource {
 public:
  Routes(const Job& job, Services& services, Progress& progress, Channel& channel,
         Membership& membership);

  // Before the service thread starts. Throws Error.
  void open(const std::optional<Candidate>& local, const std::optional<Candidate>& network,
            Inbound& inbound);
  void close();

  const Route& local() const { return local_.route; }
  const Route& network() const { return network_.route; }
  const Route& to(Rank peer) const {
    if (peer == job_.rank) return self_.route;
    return local().transport != nullptr && job_.is_local(peer) ? local() : network();
  }

  // What the whole job has agreed on.
  struct Agreement {
    bool device_atomics = false;
    std::size_t max_message = Capabilities::kMinMessage;
  };
  Agreement proposal() const;
  const Agreement& agreement() const { return agreement_; }
  void agree(const Agreement& agreement) { agreement_ = agreement; }

  const Route& for_atomics(Rank peer) const {
    return agreement_.device_atomics ? network() : to(peer);
  }

  // As Transport's, on all of them. A handler drains nothing, since it would wait for itself.
  void drain() const;
  void revoke_access(Rank peer);
  void reset(Rank peer);

  std::vector<int> descriptors() const;
  Transport::Counters counters() const;

  Found progress() override;
  bool arm() override;

 private:
  // One transport, and the core as that transport sees it.
  class Port final : public TransportContext {
   public:
    Port(Routes& routes, Topic topic) : routes_(routes), topic_(topic) {}

    void adopt(std::unique_ptr<Transport> transport);
    Found progress();

    Services& services() override { return routes_.services_; }
    Rank rank() const override { return routes_.job_.rank; }
    Rank size() const override { return routes_.job_.size(); }
    Rank local_rank() const override { return routes_.job_.local_rank; }
    bool spans_hosts() const override { return routes_.job_.spans_hosts(); }
    std::string_view host_name(Rank rank) const override { return routes_.job_.host_of(rank).name; }
    std::array<std::uint64_t, 2> job_token() const override;
    void send_control(Rank peer, ByteView bytes, FileDescriptor file) override;
    void wake() override;
    void completed(Cookie cookie, bool succeeded, std::uint64_t old_value) override;
    void received(Rank sender, ByteView message) override;
    void received_immediate(std::uint64_t immediate) override;
    void link_failed(Rank peer, std::string_view reason) override;

    Route route;

   private:
    Routes& routes_;
    Topic topic_;
    std::unique_ptr<Transport> transport_;
    std::atomic<bool> took_urgent_{false};
  };

  const Job& job_;
  Services& services_;
  Progress& progress_;
  Channel& channel_;
  Membership& membership_;
  Inbound* inbound_ = nullptr;
  Agreement agreement_;
  Port self_;
  Port local_;
  Port network_;
  std::vector<Transport*> plugins_;
};

}  // namespace gasket
