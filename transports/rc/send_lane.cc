#include "transports/rc/send_lane.h"

#include <algorithm>
#include <cstring>

#include "transports/rc/memory.h"

namespace gasket::rc {
namespace {

using Kind = SendQueue::Request::Kind;
using State = SendQueue::State;

ibv_sge piece(const void* start, std::size_t size, std::uint32_t key) {
  return {reinterpret_cast<std::uintptr_t>(start), std::uint32_t(size), key};
}

RemoteAddress target_of(const Operation& operation) {
  const RemoteAddress& start = static_cast<const RemoteRegion*>(operation.remote_memory)->start;
  return {start.address + operation.remote_offset, start.key};
}

void aim(ibv_send_wr& work, ibv_wr_opcode opcode, RemoteAddress target) {
  work.opcode = opcode;
  work.wr.rdma = {target.address, std::uint32_t(target.key)};
}

// For a request whose bytes are copied as it is posted.
Kind count_if_awaited(SendQueue& queue, Cookie cookie) {
  if (cookie == nullptr) return Kind::copied;
  ++queue.burst;
  return Kind::operation;
}

std::string explain(ibv_wc_status status) {
  switch (status) {
    case IBV_WC_RETRY_EXC_ERR:
      return "the peer does not answer; check that it runs and that the two ports reach each "
             "other, or choose others with GASPI_IB_DEVICE and GASPI_IB_GID_INDEX";
    case IBV_WC_REM_ACCESS_ERR:
      return "the peer refused access to its memory; delete a segment only after the transfers to "
             "it, and call gaspi_queue_purge to go on";
    case IBV_WC_WR_FLUSH_ERR:
      return "the queue pair failed or was closed with requests under way; call gaspi_queue_purge "
             "to connect again";
    default:
      return text("a request failed: {}; call gaspi_queue_purge to connect again",
                  ::ibv_wc_status_str(status));
  }
}

}  // namespace

SendLane::SendLane(const Device& device, TransportContext& context, StagingPool& staging,
                   Failures& failures, std::uint32_t inline_limit,
                   std::function<void(Rank)> connect)
    : context_(context),
      staging_(staging),
      failures_(failures),
      connect_(std::move(connect)),
      inline_limit_(inline_limit),
      own_rank_(htobe32(context.rank())),
      scratch_(piece(device.scratch().addr, sizeof(std::uint64_t), device.scratch().lkey)),
      completions_(device, kCapacity, CompletionQueue::Announce::solicited),
      open_(context.size()) {
  for (std::uint32_t index = 0; index < kMaxChain; ++index) {
    slots_[index].work.sg_list = slots_[index].pieces.data();
    slots_[index].work.next = index + 1 < kMaxChain ? &slots_[index + 1].work : nullptr;
  }
}

// A single operation gets a copy of the code that has no loops.
[[gnu::flatten]] std::size_t SendLane::post(Rank peer, std::span<const Operation> operations,
                                            const Message& trailer) {
  if (operations.size() != 1 || !trailer.empty()) return post_many(peer, operations, trailer);
  const Operation only = operations.front();
  return post_chain(peer, {&only, 1}, {});
}

[[gnu::flatten, gnu::noinline]] std::size_t SendLane::post_many(
    Rank peer, std::span<const Operation> operations, const Message& trailer) {
  return post_chain(peer, operations, trailer);
}

std::size_t SendLane::post_chain(Rank peer, std::span<const Operation> operations,
                                 const Message& trailer) {
  std::unique_lock guard(lock_);
  if (open_[peer] == nullptr) [[unlikely]] {
    guard.unlock();
    connect_(peer);
    return 0;
  }
  SendQueue& queue = *open_[peer];
  const std::size_t offered = operations.size() + (trailer.empty() ? 0 : 1);
  const bool has_room =
      offered <= kMaxChain && offered <= room(queue) && queue.staged != kMaxStagedPerQueue;
  const std::size_t limit = has_room ? offered : std::min<std::size_t>(offered, make_room(queue));
  if (queue.state != State::open) return 0;

  const std::uint32_t burst_before = queue.burst;
  bool prompt = false;
  bool reads = false;
  std::uint32_t count = 0;
  for (; count < limit; ++count) {
    Request& request = queue.at(queue.posted + count);
    const bool is_trailer = count == operations.size();
    if (is_trailer ? !describe(queue, trailer, slots_[count], request)
                   : !describe(queue, operations[count], slots_[count], request)) {
      break;
    }
    prompt |=
        request.staging != nullptr || (!is_trailer && operations[count].opcode == Opcode::flush);
    reads |= !is_trailer && operations[count].opcode == Opcode::read;
  }
  if (count < offered) [[unlikely]]
    hold_back();
  if (count == 0) return 0;

  // Programs repeat themselves: where the last wait came, the next one is likely to. A signal there
  // saves the marker that `request_completion` would have to send.
  const bool wait_is_likely = burst_before < queue.last_burst && queue.burst >= queue.last_burst;

  const std::uint32_t accepted = submit(queue, count, prompt || wait_is_likely);
  if (reads && queue.needs_signal && !std::exchange(queue.has_new_reads, true)) {
    queue.next_with_new_reads = std::exchange(with_new_reads_, &queue);
    has_new_reads_.store(true, std::memory_order_relaxed);
  }
  return accepted;
}

[[gnu::flatten]] void SendLane::request_completion(Rank peer) {
  const std::lock_guard guard(lock_);
  if (SendQueue* queue = open_[peer]) hasten(*queue);
  if (signals_due_.load(std::memory_order_relaxed) != 0) reap();
}

void SendLane::hasten(SendQueue& queue) {
  if (queue.state != State::open) return;
  if (queue.burst != 0) queue.last_burst = std::exchange(queue.burst, 0);
  if (queue.needs_signal) post_marker(queue);
}

// A program may learn of a read's end from a notification, and never wait for its queue. So any
// poll counts as a wait for the reads before it.
void SendLane::hasten_new_reads() {
  for (SendQueue** place = &with_new_reads_; *place != nullptr;) {
    SendQueue& queue = **place;
    hasten(queue);
    queue.has_new_reads = queue.state == State::open && queue.needs_signal;  // it had no room
    if (queue.has_new_reads) {
      place = &queue.next_with_new_reads;
    } else {
      *place = queue.next_with_new_reads;
    }
  }
  has_new_reads_.store(with_new_reads_ != nullptr, std::memory_order_relaxed);
}

std::uint32_t SendLane::room(const SendQueue& queue) const {
  return std::min(SendQueue::kDepth - queue.outstanding(), kCapacity - outstanding_);
}

std::uint32_t SendLane::make_room(const SendQueue& queue) {
  reap();
  return std::min(room(queue), kMaxChain);
}

// A peer that has stopped receiving must not hold all buffers.
std::byte* SendLane::take_staging(SendQueue& queue) {
  if (queue.staged == kMaxStagedPerQueue) return nullptr;
  std::byte* buffer =
      spare_staging_ != nullptr ? std::exchange(spare_staging_, nullptr) : staging_.take();
  if (buffer != nullptr) ++queue.staged;
  return buffer;
}

bool SendLane::describe(SendQueue& queue, const Operation& operation, Slot& slot,
                        Request& request) {
  ibv_send_wr& work = slot.work;
  request = {&queue, operation.cookie, nullptr, Kind::operation, false};
  work.num_sge = 1;
  work.send_flags = 0;
  switch (operation.opcode) {
    case Opcode::write:
      aim(work, operation.has_immediate ? IBV_WR_RDMA_WRITE_WITH_IMM : IBV_WR_RDMA_WRITE,
          target_of(operation));
      work.imm_data = htobe32(std::uint32_t(operation.immediate));
      if (operation.size <= inline_limit_) {
        work.send_flags = IBV_SEND_INLINE;
        request.kind = count_if_awaited(queue, operation.cookie);
        slot.pieces[0] = piece(operation.local, operation.size, 0);
        return true;
      }
      break;
    case Opcode::read:
      aim(work, IBV_WR_RDMA_READ, target_of(operation));
      break;
    case Opcode::flush:
      // An acknowledged write may still be on the peer's bus. A read cannot overtake it there.
      aim(work, IBV_WR_RDMA_READ, queue.peer_scratch);
      slot.pieces[0] = scratch_;
      return true;
    case Opcode::fetch_add:
    case Opcode::compare_swap: {
      request.kind = Kind::atomic;
      request.staging = take_staging(queue);
      const bool adds = operation.opcode == Opcode::fetch_add;
      const RemoteAddress target = target_of(operation);
      work.opcode = adds ? IBV_WR_ATOMIC_FETCH_AND_ADD : IBV_WR_ATOMIC_CMP_AND_SWP;
      work.wr.atomic = {target.address, adds ? operation.operand : operation.expected,
                        operation.operand, std::uint32_t(target.key)};
      slot.pieces[0] = piece(request.staging, sizeof(std::uint64_t), staging_.key());
      return request.staging != nullptr;
    }
  }
  slot.pieces[0] = piece(operation.local, operation.size,
                         static_cast<const LocalRegion*>(operation.local_memory)->local_key);
  ++queue.burst;
  return true;
}

// The immediate names the sender, so the receiver needs no table of queue pairs.
bool SendLane::describe(SendQueue& queue, const Message& message, Slot& slot, Request& request) {
  ibv_send_wr& work = slot.work;
  request = {&queue, message.cookie, nullptr, count_if_awaited(queue, message.cookie), false};
  work.opcode = IBV_WR_SEND_WITH_IMM;
  work.imm_data = own_rank_;
  work.send_flags = message.urgent ? IBV_SEND_SOLICITED : 0;
  if (message.size() <= inline_limit_) {
    work.send_flags |= IBV_SEND_INLINE;
    work.num_sge = message.tail.empty() ? 1 : 2;
    slot.pieces = {piece(message.head.data(), message.head.size(), 0),
                   piece(message.tail.data(), message.tail.size(), 0)};
    return true;
  }
  request.staging = take_staging(queue);
  if (request.staging == nullptr) return false;
  std::memcpy(request.staging, message.head.data(), message.head.size());
  if (!message.tail.empty()) {
    std::memcpy(request.staging + message.head.size(), message.tail.data(), message.tail.size());
  }
  work.num_sge = 1;
  slot.pieces[0] = piece(request.staging, message.size(), staging_.key());
  return true;
}

std::uint32_t SendLane::submit(SendQueue& queue, std::uint32_t count, bool signal_last) {
  // Idle queues keep their unsignalled requests outstanding, but never over half of the capacity.
  signal_last |= unsignalled_ + count > kCapacity / 2;
  unsignalled_ -= queue.unsignalled;
  std::uint32_t signalled = 0;
  for (std::uint32_t index = 0; index < count; ++index) {
    Request& request = queue.at(queue.posted + index);
    slots_[index].work.wr_id = reinterpret_cast<std::uintptr_t>(&request);
    queue.needs_signal |= request.kind == Kind::operation;
    if (++queue.unsignalled == kSignalInterval || (signal_last && index + 1 == count)) {
      slots_[index].work.send_flags |= IBV_SEND_SIGNALED;
      request.signalled = true;
      ++signalled;
      queue.unsignalled = 0;
      queue.needs_signal = false;
    }
  }
  unsignalled_ += queue.unsignalled;

  ibv_send_wr* const rest = std::exchange(slots_[count - 1].work.next, nullptr);
  ibv_send_wr* refused = nullptr;
  const int code = ::ibv_post_send(queue.pair.get(), &slots_[0].work, &refused);
  slots_[count - 1].work.next = rest;

  queue.posted += count;
  outstanding_ += count;
  add_signals_due(signalled);
  ++counters_.posts;
  counters_.work_requests += count;
  counters_.signalled += signalled;
  return code == 0 ? count : take_back(queue, count, refused, code);
}

// Forgets the last post's requests from `refused` on, and returns how many remain.
std::uint32_t SendLane::take_back(SendQueue& queue, std::uint32_t count, const ibv_send_wr* refused,
                                  int code) {
  std::uint32_t accepted = 0;
  while (accepted < count && &slots_[accepted].work != refused) ++accepted;
  for (; count > accepted; --count) forget(queue, queue.at(--queue.posted));
  break_queue(queue,
              text("the device refused a request: {}; call gaspi_queue_purge to connect again",
                   std::strerror(code)));
  return accepted;
}

void SendLane::post_marker(SendQueue& queue) {
  if (room(queue) == 0) return;
  ibv_send_wr& work = slots_[0].work;
  aim(work, IBV_WR_RDMA_WRITE, queue.peer_scratch);
  work.num_sge = 0;
  work.send_flags = 0;
  queue.at(queue.posted) = {&queue, nullptr, nullptr, Kind::marker, false};
  submit(queue, 1, true);
}

bool SendLane::try_reap() {
  const std::unique_lock guard(lock_, std::try_to_lock);
  if (!guard) return false;
  hasten_new_reads();
  return reap();
}

bool SendLane::arm() { return completions_.arm() && !held_back_.exchange(false) && !try_reap(); }

void SendLane::hold_back() {
  if (!held_back_.exchange(true)) context_.wake();
}

bool SendLane::reap() {
  const std::span<ibv_wc> batch = completions_.poll(entries_);
  for (const ibv_wc& entry : batch) {
    const auto& request = *reinterpret_cast<const Request*>(entry.wr_id);
    SendQueue& queue = *request.queue;
    const auto earlier =
        std::uint32_t(&request - queue.requests.data() - queue.retired) % SendQueue::kDepth;
    if (earlier >= queue.outstanding()) continue;  // `ibv_post_send` had called it refused
    const bool succeeded = entry.status == IBV_WC_SUCCESS;
    if (!succeeded) [[unlikely]]
      note_failure(queue, request, entry.status);
    if (earlier != 0) retire_unsignalled(queue, earlier);
    retire_next(queue, succeeded);
    // The wait that was foreseen will find nothing to do, and so will not come here.
    if (queue.outstanding() == 0 && queue.burst == queue.last_burst) queue.burst = 0;
  }
  return !batch.empty();
}

[[gnu::flatten]] void SendLane::retire_unsignalled(SendQueue& queue, std::uint32_t count) {
  for (; count > 0; --count) retire_next(queue, true);
}

void SendLane::retire_next(SendQueue& queue, bool succeeded) {
  const Request request = queue.at(queue.retired++);
  std::uint64_t old_value = 0;
  if (request.kind == Kind::atomic) std::memcpy(&old_value, request.staging, sizeof old_value);
  forget(queue, request);
  if (request.kind == Kind::operation || request.kind == Kind::atomic) {
    context_.completed(request.cookie, succeeded, old_value);
  }
}

void SendLane::forget(SendQueue& queue, const Request& request) {
  --outstanding_;
  if (request.signalled) add_signals_due(-1);
  if (request.staging == nullptr) return;
  if (spare_staging_ != nullptr) staging_.give_back(spare_staging_);
  spare_staging_ = request.staging;
  --queue.staged;
}

void SendLane::note_failure(SendQueue& queue, const Request& request, ibv_wc_status status) {
  if (queue.state == State::open) {
    break_queue(queue, explain(status));
  } else if (queue.state == State::withdrawn && request.kind != Kind::marker) {
    failures_.report(queue.peer, explain(status));
    queue.state = State::abandoned;
  }
}

void SendLane::break_queue(SendQueue& queue, std::string_view cause_and_cure) {
  if (queue.state != State::open) return;
  queue.state = State::broken;
  failures_.report(queue.peer, cause_and_cure);
  failures_.note_broken_queue();
}

void SendLane::open(SendQueue& queue, RemoteAddress peer_scratch) {
  const std::lock_guard guard(lock_);
  queue.peer_scratch = peer_scratch;
  queue.state = State::open;
  open_[queue.peer] = &queue;
}

bool SendLane::is_broken(const SendQueue& queue) {
  const std::lock_guard guard(lock_);
  return queue.state == State::broken;
}

void SendLane::close(SendQueue& queue, State state) {
  ibv_qp_attr attributes{};
  attributes.qp_state = IBV_QPS_ERR;
  const std::lock_guard guard(lock_);
  const State before = queue.state;
  queue.state = before == State::broken ? State::abandoned : state;
  if (before == State::withdrawn || before == State::abandoned) return;
  open_[queue.peer] = nullptr;
  hasten_new_reads();  // takes this queue off that list
  ::ibv_modify_qp(queue.pair.get(), &attributes, IBV_QP_STATE);
  // Unsignalled requests that succeeded say nothing until a later one completes.
  if (queue.unsignalled != 0) post_marker(queue);
}

void SendLane::destroy(SendQueue& queue) {
  const std::lock_guard guard(lock_);
  // Some drivers drop a destroyed queue pair's completions, and some keep them.
  while (reap()) continue;
  queue.pair.reset();
  while (reap()) continue;
  while (queue.outstanding() != 0) {
    note_failure(queue, queue.at(queue.retired), IBV_WC_WR_FLUSH_ERR);
    retire_next(queue, false);
  }
  unsignalled_ -= queue.unsignalled;
}

void SendLane::add_counts(Transport::Counters& total) {
  const std::lock_guard guard(lock_);
  total.posts += counters_.posts;
  total.work_requests += counters_.work_requests;
  total.signalled += counters_.signalled;
}

}  // namespace gasket::rc
