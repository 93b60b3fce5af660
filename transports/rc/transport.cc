#include <ctime>

#include "transports/rc/connector.h"
#include "transports/rc/memory.h"
#include "transports/rc/survey.h"
#include "transports/rc/switchboard.h"

namespace gasket::rc {
namespace {

class ReliableTransport final : public Transport {
 public:
  ReliableTransport(TransportContext& context, Port port, const Wishes& wishes,
                    const MakeConnector& make_connector)
      : device_(std::move(port), wishes),
        receiver_(device_, context),
        switchboard_(device_, context, receiver_, make_connector) {
    sleep_set_.add(device_.channel().fd);
    sleep_set_.add(switchboard_.descriptor());
    context.services().log(LogLevel::info, "using " + device_.name());
  }

  Capabilities capabilities() const override {
    return {.max_transfer = device_.max_transfer(),
            .max_message = kMaxMessage,
            .immediate_bits = 32,
            .atomics = device_.has_atomics(),
            .max_inline_write = switchboard_.inline_limit(),
            .acknowledges = true,
            .announces_only_urgent = receiver_.announces_only_urgent()};
  }

  std::unique_ptr<LocalMemory> register_memory(const MemoryRange& range) override {
    return std::make_unique<LocalRegion>(device_, range);
  }

  std::unique_ptr<RemoteMemory> attach(Rank, ByteView key, FileDescriptor) override {
    return std::make_unique<RemoteRegion>(key);
  }

  std::size_t post(Lane lane, Rank peer, std::span<const Operation> operations,
                   const Message& trailer) override {
    if (SendLane* sender = switchboard_.lane(lane)) [[likely]] {
      return sender->post(peer, operations, trailer);
    }
    switchboard_.request(lane, peer);
    return 0;
  }

  void request_completion(Lane lane, Rank peer) override {
    if (SendLane* sender = switchboard_.lane(lane)) sender->request_completion(peer);
  }

  bool progress() override {
    const std::unique_lock guard(polling_, std::try_to_lock);
    if (!guard) return false;
    const bool burial_is_due = switchboard_.burial_is_due();
    const std::size_t arrivals = receiver_.deliver();
    bool worked = arrivals != 0;
    switchboard_.for_each_lane([&](SendLane& lane) { worked |= lane.progress(); });
    if (burial_is_due && arrivals == 0) {
      switchboard_.bury();
      worked = true;
    }

    // Events cost a system call to look for, and nobody sleeps on them while a thread polls.
    if (switchboard_.is_wiring() || (++polls_ % kPollsPerClockReading == 0 && tick_has_passed())) {
      switchboard_.for_each_lane([&](SendLane& lane) { worked |= lane.try_reap(); });
      worked |= switchboard_.handle_events();
    }
    return worked;
  }

  void drain() override {
    const std::lock_guard guard(polling_);
    receiver_.drain();
  }

  // Only this takes announcements off the channel: a polling thread that did would disarm a queue
  // behind the sleeping service thread's back.
  bool arm() override {
    const std::unique_lock guard(polling_, std::try_to_lock);
    if (!guard) return false;
    CompletionQueue::take_announcements(device_.channel());
    bool idle = !switchboard_.handle_events() && receiver_.arm();
    switchboard_.for_each_lane([&](SendLane& lane) { idle = idle && lane.arm(); });
    return idle;
  }

  int descriptor() const override { return sleep_set_.get(); }

  void handle_control(ControlMessage message) override {
    switchboard_.handle_control(message.sender, message.bytes);
  }

  void reset(Rank peer) override { switchboard_.reset(peer); }

  // The core passes on no `hello` from a dead peer, so no queue pair is wired to it again.
  void revoke_access(Rank peer) override { switchboard_.reset(peer); }

  Counters counters() const override {
    Counters total{.connections = switchboard_.queue_pairs()};
    switchboard_.for_each_lane([&](SendLane& lane) { lane.add_counts(total); });
    return total;
  }

 private:
  static constexpr unsigned kPollsPerClockReading = 32;

  // Once in a few milliseconds.
  bool tick_has_passed() {
    timespec now{};
    ::clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return std::exchange(last_tick_, now.tv_nsec) != now.tv_nsec;
  }

  Device device_;
  Receiver receiver_;
  Switchboard switchboard_;
  DescriptorSet sleep_set_;
  alignas(kCacheSeparation) SpinLock polling_;
  unsigned polls_ = 0;
  long last_tick_ = 0;
};

}  // namespace

std::unique_ptr<Transport> open_transport(TransportContext& context, const Wishes& wishes,
                                          const MakeConnector& make_connector) {
  std::vector<Port> ports = find_ports(wishes);
  Port& port = ports[context.local_rank() % ports.size()];
  return std::make_unique<ReliableTransport>(context, std::move(port), wishes, make_connector);
}

}  // namespace gasket::rc
