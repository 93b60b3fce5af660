#include "layers/armci/network.h"

#include <bit>
#include <cstring>
#include <utility>

#include "api/layer_calls.h"
#include "layers/armci/failure.h"
#include "runtime/sync/remote_order.h"

namespace gasket::armci {

// One patch in a message. The rows of a put, an accumulate or an answer follow it, packed.
struct Record {
  enum class Action : std::uint8_t { put, accumulate, answer, get, add, swap };

  // Where the answer to a get goes, with its stride, or that to an update, with the operand.
  struct Return {
    std::byte* address;
    std::int64_t argument;
  };

  Rows rows() const { return {address, stride}; }
  std::size_t data_size() const { return round_up(std::size_t(bytes) * count, 8); }

  std::byte* address = nullptr;  // in the receiver
  std::uint32_t stride = 0;
  std::uint32_t bytes = 0;
  std::uint32_t count = 1;
  Action action = Action::put;
  std::uint8_t scale_type = 0;
  std::uint16_t padding = 0;
  std::array<std::byte, 16> extra{};  // the scale, or a Return
};

namespace {

using Action = Record::Action;

// Programs count theirs from 0.
constexpr gaspi_number_t kHandler = GASPIX_HANDLER_COUNT - 1;

// Answers are never refused for lack of room, so this is what bounds them.
constexpr unsigned kMostUnanswered = 32;

// The queue keeps a copy of each message that cannot leave at once. Long ones must not pile up.
constexpr std::size_t kLongestQueuedBatch = 1024;

constexpr std::size_t kStagingSize = 2 << 20;
constexpr std::size_t kStagedPiece = 256 << 10;

// Rows are cut only at multiples of the largest element.
constexpr std::size_t kLargestElement = 16;

// Waiting: poll, then yield between polls, then sleep.
constexpr std::size_t kPollingTurns = 64;
constexpr std::size_t kYieldingTurns = 20'000;

std::array<std::byte, 16> return_to(std::byte* address, std::int64_t argument) {
  return std::bit_cast<std::array<std::byte, 16>>(Record::Return{address, argument});
}

// Returns the place of the record's rows.
std::byte* append(Bytes& message, std::size_t& size, const Record& record) {
  std::memcpy(&message[size], &record, sizeof record);
  size += sizeof record;
  return message.data() + size;
}

// A put of one int may be a flag that the program polls. False for any other.
bool store_as_flag(const Patch& patch) {
  int value = 0;
  auto* flag = reinterpret_cast<int*>(patch.target.at(0));
  if (patch.count != 1 || patch.bytes != sizeof value ||
      reinterpret_cast<std::uintptr_t>(flag) % alignof(int) != 0) {
    return false;
  }
  std::memcpy(&value, patch.source.at(0), sizeof value);
  std::atomic_ref(*flag).store(value, std::memory_order_release);
  return true;
}

}  // namespace

Network::Network(int ranks, SpinLock& lock)
    : lock_(lock), staging_(Segment::require(kStagingSize)), peers_(ranks) {
  gaspi_size_t longest = 0;
  must(gaspix_message_size_max(&longest), "learn the size of a message");
  batch_.resize(longest / kLargestElement * kLargestElement);
  answer_.resize(batch_.size());
  must(gaspi_queue_create(&queue_, GASPI_BLOCK), "create a queue");
  must(gaspix_handler_set(kHandler, on_message, this), "set a handler");
}

Network::~Network() {
  gaspix_handler_set(kHandler, nullptr, nullptr);
  gaspi_wait(queue_, GASPI_BLOCK);
  gaspi_queue_delete(queue_);
}

void Network::on_message(gaspi_rank_t sender, const void* data, gaspi_size_t size, void* network) {
  guarded("serving another rank", [&] {
    static_cast<Network*>(network)->handle(sender, {static_cast<const std::byte*>(data), size});
  });
}

void Network::handle(gaspi_rank_t sender, ByteView message) {
  bool is_answer = false;
  std::size_t answer_size = 0;
  for (ByteReader reader(message); !reader.rest().empty();) {
    const auto record = reader.get<Record>();
    if (record.action <= Action::answer) {
      auto* data = const_cast<std::byte*>(reader.get_raw(record.data_size()).data());
      const Patch patch{{data, record.bytes}, record.rows(), record.bytes, record.count};
      if (record.action == Action::accumulate) {
        armci::accumulate(patch, {record.extra.data(), record.scale_type}, lock_);
      } else if (!store_as_flag(patch)) {
        copy(patch);
      }
      is_answer = record.action == Action::answer;
      continue;
    }
    const auto back = std::bit_cast<Record::Return>(record.extra);
    const Record answer{back.address, std::uint32_t(back.argument), record.bytes, record.count,
                        Action::answer};
    std::byte* data = append(answer_, answer_size, answer);
    answer_size += answer.data_size();
    if (record.action == Action::get) {
      copy({record.rows(), {data, record.bytes}, record.bytes, record.count});
    } else {
      const Update update{back.argument, std::uint8_t(record.bytes), record.action == Action::swap};
      armci::modify(record.address, update, data, lock_);
    }
  }
  remote_order::release();  // the program may learn of this through MPI
  if (answer_size > 0) must(gaspix_reply(sender, kHandler, answer_.data(), answer_size), "answer");
  if (is_answer) {
    peers_[sender].answered.fetch_add(1, std::memory_order_release);
    unanswered_.fetch_sub(1, std::memory_order_release);
  }
}

// Cuts a patch into those that fit the batch, with their rows, and sends each batch that fills.
template <typename Visit>
void Network::pack(int rank, const Patch& patch, Visit visit) {
  const std::size_t widest = (batch_.size() - sizeof(Record)) / kLargestElement * kLargestElement;
  for (std::size_t offset = 0; offset < patch.bytes; offset += widest) {
    const std::size_t bytes = std::min(widest, patch.bytes - offset);
    for (std::size_t row = 0; row < patch.count;) {
      if (batch_load_ + sizeof(Record) + bytes > batch_.size()) send_batch(rank);
      const std::size_t room = batch_.size() - batch_load_ - sizeof(Record);
      const std::size_t count = std::min(patch.count - row, room / bytes);
      visit(Patch{{patch.source.at(row) + offset, patch.source.stride},
                  {patch.target.at(row) + offset, patch.target.stride},
                  bytes,
                  count});
      batch_load_ += sizeof(Record) + round_up(bytes * count, 8);
      row += count;
    }
  }
}

void Network::pack_data(int rank, const Block& block, const Patch& patch, Record record) {
  pack(rank, patch, [&](const Patch& piece) {
    record.address = block.in_owner(piece.target.first);
    record.stride = piece.target.stride;
    record.bytes = piece.bytes;
    record.count = piece.count;
    std::byte* data = append(batch_, batch_size_, record);
    copy({piece.source, {data, piece.bytes}, piece.bytes, piece.count});
    batch_size_ += record.data_size();
  });
}

// Gives each piece of each row a place in the staging area.
template <typename Visit>
void Network::stage(int rank, const Patch& patch, Visit visit) {
  // A one-sided transfer may overtake a message that waits for its handler.
  send_batch(rank);
  if (peers_[rank].has_messages) fence(rank);
  for (std::size_t row = 0; row < patch.count; ++row) {
    for (std::size_t offset = 0; offset < patch.bytes; offset += kStagedPiece) {
      const std::size_t bytes = std::min(kStagedPiece, patch.bytes - offset);
      if (staged_ + bytes > kStagingSize) drain(GASPI_BLOCK);
      visit(patch.source.at(row) + offset, patch.target.at(row) + offset, bytes);
      staged_ += round_up(bytes, 64);
    }
  }
}

template <typename Post>
void Network::post(const char* action, Post attempt) {
  gaspi_return_t result = attempt();
  for (; result == GASPI_QUEUE_FULL; result = attempt()) {
    must(gaspi_wait(queue_, GASPI_BLOCK), action);
  }
  must(result, action);
}

void Network::put(int rank, const Block& block, const Patch& patch) {
  if (!is_long(patch)) return pack_data(rank, block, patch, {});
  stage(rank, patch, [&](const std::byte* source, const std::byte* target, std::size_t bytes) {
    std::memcpy(staging_.base() + staged_, source, bytes);
    post("write", [&] {
      return gaspi_write(staging_.id(), staged_, rank, block.segment, block.in_segment(target),
                         bytes, queue_, GASPI_BLOCK);
    });
  });
  peers_[rank].has_writes = needs_fence_ = true;
}

void Network::get(int rank, const Block& block, const Patch& patch) {
  if (is_long(patch)) {
    return stage(rank, patch, [&](const std::byte* source, std::byte* target, std::size_t bytes) {
      post("read", [&] {
        return gaspi_read(staging_.id(), staged_, rank, block.segment, block.in_segment(source),
                          bytes, queue_, GASPI_BLOCK);
      });
      staged_reads_.push_back({staging_.base() + staged_, target, bytes});
    });
  }
  pack(rank, patch, [&](const Patch& piece) {
    Record record{block.in_owner(piece.source.first), std::uint32_t(piece.source.stride),
                  std::uint32_t(piece.bytes), std::uint32_t(piece.count), Action::get};
    record.extra = return_to(piece.target.first, piece.target.stride);
    append(batch_, batch_size_, record);
    batch_asks_ = true;
  });
}

void Network::accumulate(int rank, const Block& block, const Patch& patch, const Scale& scale) {
  Record record{.action = Action::accumulate, .scale_type = std::uint8_t(scale.type)};
  std::memcpy(record.extra.data(), scale.value, scale.element_size());
  pack_data(rank, block, patch, record);
}

void Network::modify(int rank, std::byte* word_in_owner, const Update& update,
                     std::byte* old_value) {
  append(batch_, batch_size_,
         {.address = word_in_owner,
          .bytes = update.bytes,
          .action = update.swaps ? Action::swap : Action::add,
          .extra = return_to(old_value, update.operand)});
  batch_asks_ = true;
  send_batch(rank);
  wait(rank, ticket(rank));
}

void Network::send_batch(int rank) {
  if (batch_size_ == 0) return;
  Peer& peer = peers_[rank];
  const bool asks = std::exchange(batch_asks_, false);
  if (asks) {
    await([this] { return unanswered_.load(std::memory_order_acquire) < kMostUnanswered; });
    unanswered_.fetch_add(1, std::memory_order_relaxed);
    ++peer.asked;
  } else {
    peer.has_messages = needs_fence_ = true;
  }
  post("send", [&] { return gaspix_send(rank, kHandler, batch_.data(), batch_size_, queue_); });
  if (batch_size_ > kLongestQueuedBatch) must(gaspi_wait(queue_, GASPI_BLOCK), "send");
  if (asks) hasten();
  batch_size_ = batch_load_ = 0;
}

void Network::hasten() { finished(gaspi_wait(queue_, GASPI_TEST), "send"); }

// Completes the queue, and so frees the staging area.
bool Network::drain(gaspi_timeout_t timeout) {
  if (!finished(gaspi_wait(queue_, timeout), "complete a transfer")) return false;
  for (const StagedRead& read : staged_reads_) std::memcpy(read.target, read.staged, read.bytes);
  staged_reads_.clear();
  staged_ = 0;
  return true;
}

bool Network::is_answered(int rank, std::uint32_t ticket) const {
  return std::int32_t(peers_[rank].answered.load(std::memory_order_acquire) - ticket) >= 0;
}

void Network::idle(std::size_t turn) {
  if (turn >= kPollingTurns) ::sched_yield();
  // Nobody sets this notification. Waiting for it runs the handlers on this thread.
  gaspi_notification_id_t id = 0;
  const bool sleeps = turn >= kYieldingTurns;
  finished(gaspi_notify_waitsome(staging_.id(), 0, 1, &id, sleeps ? 1 : GASPI_TEST), "wait");
  if (!sleeps) return;

  std::vector<gaspi_state_t> states(peers_.size());
  must(pgaspix_layer_states(states.data()), "check on the other ranks");
  const auto dead = std::ranges::find(states, GASPI_STATE_CORRUPT);
  if (dead != states.end()) refuse("rank {} has failed", dead - states.begin());
}

template <typename Condition>
void Network::await(Condition holds) {
  for (std::size_t turn = 0; !holds(); ++turn) idle(turn);
}

bool Network::test(int rank, std::uint32_t ticket) {
  idle(0);
  return drain(GASPI_TEST) && is_answered(rank, ticket);
}

bool Network::test() {
  idle(0);
  return drain(GASPI_TEST) && unanswered_.load(std::memory_order_acquire) == 0;
}

void Network::wait(int rank, std::uint32_t ticket) {
  if (!staged_reads_.empty()) drain(GASPI_BLOCK);
  await([&] { return is_answered(rank, ticket); });
}

void Network::wait() {
  if (!staged_reads_.empty()) drain(GASPI_BLOCK);
  await([this] { return unanswered_.load(std::memory_order_acquire) == 0; });
}

void Network::fence(int rank) {
  Peer& peer = peers_[rank];
  if (peer.has_messages || peer.has_writes) must(gaspix_flush(queue_, rank, GASPI_BLOCK), "flush");
  peer.has_messages = peer.has_writes = false;
  wait(rank, peer.asked);
}

void Network::fence() {
  if (std::exchange(needs_fence_, false)) {
    must(gaspix_flush(queue_, GASPIX_ALL_RANKS, GASPI_BLOCK), "flush");
    for (Peer& peer : peers_) peer.has_messages = peer.has_writes = false;
  }
  wait();
}

}  // namespace gasket::armci
