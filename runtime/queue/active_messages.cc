#include "runtime/queue/active_messages.h"

#include "runtime/config/log.h"

namespace gasket {
namespace {

RecordHeader header_for(unsigned handler, ByteView data) {
  return {RecordType::active_message, std::uint8_t(handler), 0, std::uint32_t(data.size())};
}

}  // namespace

ActiveMessages::ActiveMessages(const Job& job, const Routes& routes, QueueSet& queues,
                               Messenger& messenger, Receiver& receiver)
    : job_(job), routes_(routes), queues_(queues), messenger_(messenger) {
  receiver.on(RecordType::active_message, [this](Rank sender, unsigned id, ByteReader body) {
    handle(sender, id, body.rest());
  });
}

Status ActiveMessages::set_handler(unsigned id, Function function, void* state) {
  if (id >= kHandlerCount) return Status::bad_count;
  const std::lock_guard lock(running_);
  handlers_[id] = {function, state};
  return Status::success;
}

Status ActiveMessages::check(Rank peer, unsigned handler, ByteView data) const {
  if (peer >= job_.size()) return Status::bad_rank;
  if (handler >= kHandlerCount) return Status::bad_count;
  if (data.size() > max_size()) return Status::bad_transfer_size;
  return data.data() == nullptr && !data.empty() ? Status::null_pointer : Status::success;
}

Status ActiveMessages::send(Rank peer, unsigned handler, ByteView data, std::uint8_t queue_id) {
  Queue* queue = queues_.find(queue_id);
  if (queue == nullptr) return Status::bad_queue;
  if (const Status status = check(peer, handler, data); status != Status::success) return status;
  const BiasedLock::Guard guard(queue->lock());
  if (!queue->reserve(1)) return Status::queue_full;
  Stream& stream = queue->stream_to(peer);
  // The first message since gaspi_wait leaves at once. A series shares its system calls.
  if (queue->entries() > 1) {
    stream.send_record_in_company(bytes_of(header_for(handler, data)), data);
  } else {
    stream.send_record(bytes_of(header_for(handler, data)), data, true);
  }
  queue->submit(stream);
  return Status::success;
}

Status ActiveMessages::reply(Rank peer, unsigned handler, ByteView data) {
  if (const Status status = check(peer, handler, data); status != Status::success) return status;
  messenger_.send_record(peer, bytes_of(header_for(handler, data)), data);
  return Status::success;
}

void ActiveMessages::handle(Rank sender, unsigned id, ByteView data) {
  const CallScope scope;  // also on the service thread, in case the handler calls exit
  const std::lock_guard lock(running_);
  const auto [function, state] = handlers_.at(id);
  if (function == nullptr) {
    return log::error("dropped a message from rank {}: handler {} is not set", sender, id);
  }
  const void* bytes = data.data();
  if (reinterpret_cast<std::uintptr_t>(bytes) % kRecordAlignment != 0) {
    aligned_.resize(data.size() / sizeof(std::uint64_t) + 1);
    bytes = std::memcpy(aligned_.data(), bytes, data.size());
  }
  function(std::uint16_t(sender), bytes, data.size(), state);
}

}  // namespace gasket
