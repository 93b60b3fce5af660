#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "transports/rc/buffers.h"
#include "transports/rc/failures.h"
#include "transports/rc/send_queue.h"

namespace gasket::rc {

// The sending half of the data path, for one lane: its queue pairs and their completion queue.
// Lanes share only the staging pool, so threads that post to different queues do not meet.
class alignas(kCacheSeparation) SendLane {
 public:
  SendLane(const Device& device, TransportContext& context, StagingPool& staging,
           Failures& failures);

  ibv_cq* completions() const { return completions_.get(); }

  // As Transport's. `post` gives nothing if no queue to `peer` is open.
  std::optional<std::size_t> post(Rank peer, std::span<const Operation> operations,
                                  const Message& trailer);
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

  std::uint32_t room(const SendQueue& queue) const;
  std::byte* take_staging(SendQueue& queue);

  // These fill a slot and its request. False: there is no staging buffer.
  bool describe(SendQueue& queue, const Operation& operation, Slot& slot, Request& request);
  bool describe(SendQueue& queue, const Message& message, Slot& slot, Request& request);

  // Posts the first `count` slots, and returns how many the device took.
  std::uint32_t submit(SendQueue& queue, std::uint32_t count, bool signal_last);
  void post_marker(SendQueue& queue);

  void hold_back();
  void hasten(SendQueue& queue);
  void hasten_new_reads();

  bool reap();
  void retire_next(SendQueue& queue, bool succeeded);
  void release_staging(SendQueue& queue, const Request& request);
  void note_failure(SendQueue& queue, const Request& request, ibv_wc_status status);
  void break_queue(SendQueue& queue, std::string_view cause_and_cure);

  SpinLock lock_;
  std::atomic<std::uint32_t> signals_due_{0};
  std::atomic<bool> held_back_{false};  // since the last `arm`
  std::atomic<bool> has_new_reads_{false};
  SendQueue* with_new_reads_ = nullptr;  // the head of a list
  std::uint32_t outstanding_ = 0;
  std::uint32_t unsignalled_ = 0;  // the sum of the queues'
  Transport::Counters counters_;

  TransportContext& context_;
  StagingPool& staging_;
  Failures& failures_;
  const __be32 own_rank_;
  const ibv_sge scratch_;
  CompletionQueue completions_;
  std::vector<SendQueue*> open_;  // by rank
  std::array<Slot, kMaxChain> slots_;
};

}  // namespace gasket::rc
