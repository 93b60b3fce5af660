// GASPI's traffic over one libfabric provider, on reliable unconnected endpoints.
// links.cc finds peers, send.cc and progress.cc are the data path, and memory.cc registers.
//
// A link is all that concerns one peer, and each reset starts a new epoch of it. A header leads
// every message, and over TCP a stamp rides on every write: both carry the epoch, by which old
// traffic is told from new, and the proof, a value that only this job knows. stream.h keeps their
// accounts.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "runtime/base/network_interfaces.h"
#include "runtime/base/running_clock.h"
#include "runtime/base/spin_lock.h"
#include "transports/ofi/link.h"
#include "transports/ofi/provider.h"
#include "transports/ofi/request_pool.h"

namespace gasket::ofi {

// A spin lock that a thread which polls in a tight loop does not keep from the others.
class DeviceLock {
 public:
  void lock() {
    if (lock_.try_lock()) return;
    waiters_.fetch_add(1, std::memory_order_relaxed);
    lock_.lock();
    waiters_.fetch_sub(1, std::memory_order_relaxed);
  }
  void unlock() { lock_.unlock(); }

  void let_waiters_in() const {
    if (waiters_.load(std::memory_order_relaxed) != 0) ::sched_yield();
  }

 private:
  SpinLock lock_;
  std::atomic<unsigned> waiters_{0};
};

class OfiTransport;

struct OfiLocalMemory final : LocalMemory {
  OfiLocalMemory(OfiTransport& transport, const MemoryRange& memory, Registration registered);
  ~OfiLocalMemory() override;

  Bytes key_for(Rank peer) const override;

  OfiTransport& owner;
  MemoryRange range;
  Registration registration;
};

struct OfiRemoteMemory final : RemoteMemory {
  RemoteKey remote{};
};

class OfiTransport final : public Transport {
 public:
  explicit OfiTransport(TransportContext& context);

  Capabilities capabilities() const override { return traits_.capabilities; }
  std::unique_ptr<LocalMemory> register_memory(const MemoryRange& range) override;
  std::unique_ptr<RemoteMemory> attach(Rank owner, ByteView key, FileDescriptor file) override;
  std::size_t post(Lane lane, Rank peer, std::span<const Operation> operations,
                   const Message& trailer) override;
  void request_completion(Lane lane, Rank peer) override;
  bool progress() override;
  void drain() override;
  bool arm() override;
  int descriptor() const override { return domain_.descriptor(); }
  void handle_control(ControlMessage message) override;
  void reset(Rank peer) override;
  void revoke_access(Rank peer) override;
  Counters counters() const override;

  // Returns once no peer that answers touches the memory any more.
  void deregister(OfiLocalMemory& memory);
  RemoteKey key_for(const OfiLocalMemory& memory, Rank peer);

 private:
  // Messages up to this size may be put together on the stack, and then need no completion.
  static constexpr std::size_t kLongestInject = 256;

  struct Failure {
    Rank peer;
    std::string reason;
  };

  // With `delivery_lock_` held.
  bool poll_and_deliver();

  // The other private functions need `lock_` held.

  // links.cc
  Link& link_to(Rank peer);
  Link* find_link(Rank peer) const { return peer < links_.size() ? links_[peer].get() : nullptr; }
  bool is_open(const Link& link) const;
  bool is_usable(Link& link);
  Endpoint& endpoint_at(const std::string& address);
  Endpoint& endpoint_towards(const ControlMessage& message);
  void send_address(const Link& link);
  void send_calling_address(const Link& link);
  void take_address(Link& link, ByteReader& reader);
  void fail(Link& link, std::string_view cause);
  void fail_all(long error);
  void fail_both_ends(Link& link, std::uint16_t peer_epoch, std::string_view cause);
  void abandon_flushes(Link& link);

  // send.cc
  std::size_t start(Link& link, Lane lane, std::span<const Operation> operations);
  bool start_transfer(Link& link, Lane lane, std::span<const Operation> parts);
  void keep_target_polling(Link& link);
  bool start_flush(Link& link, Lane lane, Cookie cookie);
  bool send_message(Link& link, const Message& message);
  // Without asking for credit. With no message, only the header goes.
  bool transmit(Link& link, const Message& message);
  bool send_probe(Link& link);
  Clock::duration time_waited(Link& link);
  void probe_if_overdue(Link& link);
  void probe_quiet_links();
  Request* take_request(Link& link, Request::Kind kind);
  bool accepted(Link& link, ssize_t result, Request* request);
  void count_post(const Request* request);
  void poll_soon();

  // progress.cc
  bool poll();
  void post_receives(Endpoint& endpoint);
  void take_completion(const fi_cq_data_entry& entry);
  void take_error();
  void admit(Request& request, std::size_t size);
  void admit_those_in_turn(Link& link);
  void let_in(Request& request);
  void finish(Request& request, int error);
  void count_delivery(Request& request);
  void list_as_owed(Link& link);
  void send_answers();

  // memory.cc
  bool start_fence(Link& link);

  TransportContext& context_;
  const Provider provider_;
  const Traits traits_;
  const bool greets_;  // see `is_open`; on `sockets`, a write can overtake the greeting
  const std::size_t inject_size_;
  const std::uint16_t rank_;
  const std::uint64_t proof_;
  const InterfaceFilter interfaces_;
  const std::chrono::seconds connect_limit_;

  mutable DeviceLock lock_;
  Domain domain_;
  RequestPool requests_;
  std::uint64_t fence_word_ = 0;  // peers read it to learn that their connection has drained
  Registration fence_registration_;
  // Over TCP, where a registration pins nothing, each peer has its own, which can be revoked.
  std::map<std::pair<const OfiLocalMemory*, Rank>, Registration> peer_registrations_;
  std::map<std::string, Endpoint> endpoints_;  // by local address; closed before their buffers
  std::vector<std::unique_ptr<Link>> links_;   // by rank; null until the first contact
  std::vector<Link*> owed_;                    // an answer
  std::vector<Request*> inbox_;
  std::vector<Failure> failures_;  // not reported yet
  bool needs_polling_ = false;
  bool armed_ = false;
  unsigned polls_ = 0;
  Clock::time_point last_look_;  // for quiet links
  RunningClock clock_;
  Counters counters_;

  // Held through `progress`, so that messages reach the core in order without `lock_`.
  SpinLock delivery_lock_;
  std::vector<Request*> in_delivery_;
};

}  // namespace gasket::ofi
