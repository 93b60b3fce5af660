#pragma once

#include <atomic>

#include <functional>
#include <vector>

#include "transports/rc/buffers.h"
#include "transports/rc/failures.h"
#include "transports/rc/send_queue.h"

namespace gasket::rc {

// The sending half of the data path, for one lane: its queue pairs and their completion queue.
// Lanes share only the staging pool, so threads that post to different queues do not meet.
class alignas(kCacheSeparation) SendLane {
 public:
  // `connect` is called, without the lock, for a post to a peer that has no open queue.
  SendLane(const Device& device, TransportContext& context, StagingPool& staging,
           Failures& failures, std::uint32_t inline_limit, std::function<void(Rank)> connect);

  ibv_cq* completions() const { return completions_.get(); }

  // As Transport's.
  std::size_t post(Rank peer, std::span<const Operation> operations, const Message& trailer);
  void request_completion(Rank peer);
  void add_counts(Transport::Counters& total);

  // Takes a batch of completions if any is due, and returns whether there was one.
  bool progress() {
    return (signals_due_.load(std::memory_order_relaxed) != 0 ||
            has_new_reads_.load(std::memory_order_relaxed)) &&
           try_reap();
  }

  // Likewise, even if none is due: a request that fails completes without having been signalled.
  bool try_reap();

  // Only failures are announced: whoever needs a completion polls for it, and an interrupt for each
  // would disturb a rank that streams. False while posts are held back for lack of room.
  bool arm();

  // The life of a queue. `close` takes `withdrawn` or `abandoned`, and has the device give back
  // what is under way. After `destroy`, every request has completed and the queue may be freed.
  void open(SendQueue& queue, RemoteAddress peer_scratch);
  bool is_broken(const SendQueue& queue);
  void close(SendQueue& queue, SendQueue::State state);
  void destroy(SendQueue& queue);

 private:
  using Request = SendQueue::Request;

  // Any request may fail and then completes, so no more than this are outstanding on the lane.
  static constexpr std::uint32_t kCapacity = 4096;
  static constexpr std::uint32_t kMaxChain = 256;
  static constexpr std::uint32_t kSignalInterval = 32;
  static constexpr std::uint32_t kMaxStagedPerQueue = StagingPool::kBuffers / 8;
  static constexpr std::size_t kReapBatch = 16;
  static_assert(kMaxChain + kSignalInterval <= SendQueue::kDepth);

  struct Slot {
    ibv_send_wr work{};
    std::array<ibv_sge, SendQueue::kMaxPieces> pieces{};
  };

  std::size_t post_many(Rank peer, std::span<const Operation> operations, const Message& trailer);
  std::size_t post_chain(Rank peer, std::span<const Operation> operations, const Message& trailer);
  [[gnu::noinline]] std::uint32_t make_room(const SendQueue& queue);
  std::uint32_t room(const SendQueue& queue) const;
  std::byte* take_staging(SendQueue& queue);

  // These fill a slot and its request. False: there is no staging buffer.
  bool describe(SendQueue& queue, const Operation& operation, Slot& slot, Request& request);
  bool describe(SendQueue& queue, const Message& message, Slot& slot, Request& request);

  // Posts the first `count` slots, and returns how many the device took.
  std::uint32_t submit(SendQueue& queue, std::uint32_t count, bool signal_last);
  [[gnu::cold, gnu::noinline]] std::uint32_t take_back(SendQueue& queue, std::uint32_t count,
                                                       const ibv_send_wr* refused, int code);
  [[gnu::noinline]] void post_marker(SendQueue& queue);

  [[gnu::cold, gnu::noinline]] void hold_back();
  void hasten(SendQueue& queue);
  void hasten_new_reads();

  bool reap();

  [[gnu::noinline]] void retire_unsignalled(SendQueue& queue, std::uint32_t count);
  void retire_next(SendQueue& queue, bool succeeded);
  void forget(SendQueue& queue, const Request& request);
  void add_signals_due(std::int64_t count) {
    signals_due_.store(signals_due_.load(std::memory_order_relaxed) + count,
                       std::memory_order_relaxed);
  }
  [[gnu::cold, gnu::noinline]] void note_failure(SendQueue& queue, const Request& request,
                                                 ibv_wc_status status);
  [[gnu::cold, gnu::noinline]] void break_queue(SendQueue& queue, std::string_view cause_and_cure);

  SpinLock lock_;
  std::atomic<std::uint32_t> signals_due_{0};
  std::atomic<bool> held_back_{false};  // since the last `arm`
  std::atomic<bool> has_new_reads_{false};
  SendQueue* with_new_reads_ = nullptr;  // the head of a list
  std::uint32_t outstanding_ = 0;
  std::uint32_t unsignalled_ = 0;       // the sum of the queues'
  std::byte* spare_staging_ = nullptr;  // spares most atomics and messages the pool's lock
  Transport::Counters counters_;

  TransportContext& context_;
  StagingPool& staging_;
  Failures& failures_;
  const std::function<void(Rank)> connect_;
  const std::uint32_t inline_limit_;
  const __be32 own_rank_;
  const ibv_sge scratch_;
  CompletionQueue completions_;
  std::vector<SendQueue*> open_;  // by rank
  std::array<ibv_wc, kReapBatch> entries_{};
  std::array<Slot, kMaxChain> slots_;
};

}  // namespace gasket::rc
