#pragma once

#include <array>
#include <functional>

#include "runtime/memory/segment_table.h"
#include "runtime/queue/messenger.h"

namespace gasket {

// The target's side of the data path: does what arriving records ask for, without the program.
class Receiver final : public Inbound {
 public:
  // Must not block. Handlers of different transports may run at the same time.
  using Handler = std::function<void(Rank sender, unsigned argument, ByteReader body)>;

  Receiver(const Routes& routes, const SegmentTable& segments, QueueSet& queues,
           Messenger& messenger)
      : routes_(routes), segments_(segments), queues_(queues), messenger_(messenger) {}

  // Before the service thread starts.
  void on(RecordType type, Handler handler) {
    handlers_.at(std::size_t(type)) = std::move(handler);
  }

  void completed(Cookie cookie, bool succeeded, std::uint64_t old_value) override;
  bool received(Rank sender, ByteView message) override;
  void received_immediate(std::uint64_t immediate) override;

 private:
  void handle(Rank sender, const RecordHeader& header, ByteReader body);
  void write(ByteReader body) const;
  AnswerRecord read(Rank sender, const ReadRecord& record);
  AnswerRecord apply(const AtomicRecord& record) const;

  const Routes& routes_;
  const SegmentTable& segments_;
  QueueSet& queues_;
  Messenger& messenger_;
  std::array<Handler, std::size_t(RecordType::count)> handlers_;
};

}  // namespace gasket
