#include "runtime/route/loopback.h"

namespace gasket {

std::size_t Loopback::post(Lane /*lane*/, Rank /*peer*/, std::span<const Operation> /*operations*/,
                           const Message& trailer) {
  constexpr std::size_t kMaxWaiting = 256;
  const std::lock_guard lock(mutex_);
  if (messages_.size() == kMaxWaiting) return 0;
  messages_.push_back(ByteWriter().put_raw(trailer.head).put_raw(trailer.tail).take());
  if (!has_messages_.exchange(true)) context_.wake();
  return 1;
}

bool Loopback::deliver() {
  const std::unique_lock delivering(delivering_, std::try_to_lock);
  if (!delivering) return false;
  std::deque<Bytes> messages;
  {
    const std::lock_guard lock(mutex_);
    messages.swap(messages_);
    has_messages_ = false;
  }
  for (const Bytes& message : messages) context_.received(context_.rank(), message);
  return true;
}

}  // namespace gasket
