#pragma once

#include <array>
#include <mutex>

#include "runtime/queue/receiver.h"

namespace gasket {

// The program's own messages and their handlers.
class ActiveMessages {
 public:
  static constexpr unsigned kHandlerCount = 32;
  using Function = void (*)(std::uint16_t sender, const void* data, std::uint64_t size,
                            void* state);

  ActiveMessages(const Job& job, const Routes& routes, QueueSet& queues, Messenger& messenger,
                 Receiver& receiver);

  Status set_handler(unsigned id, Function function, void* state);
  std::size_t max_size() const { return routes_.agreement().max_message - sizeof(RecordHeader); }

  Status send(Rank peer, unsigned handler, ByteView data, std::uint8_t queue_id);
  Status reply(Rank peer, unsigned handler, ByteView data);

 private:
  Status check(Rank peer, unsigned handler, ByteView data) const;
  void handle(Rank sender, unsigned id, ByteView data);

  const Job& job_;
  const Routes& routes_;
  QueueSet& queues_;
  Messenger& messenger_;
  std::recursive_mutex running_;  // a handler may replace itself
  std::array<std::pair<Function, void*>, kHandlerCount> handlers_{};
  std::vector<std::uint64_t> aligned_;
};

}  // namespace gasket
