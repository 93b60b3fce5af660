#pragma once

#include <atomic>
#include <list>
#include <map>

#include "runtime/memory/segment_table.h"
#include "runtime/queue/receiver.h"
#include "runtime/sync/resumable_calls.h"

namespace gasket {

// Two-sided messages from any sender. They travel at once and wait at the receiver, whose receipt
// ends the send. That bounds the waiting messages by the senders' unfinished calls, and by a few
// for each sender that it has purged.
class Passive final : public ProgressSource {
 public:
  struct Buffer {
    std::uint8_t segment;
    std::uint64_t offset;
    std::uint64_t size;

    bool operator==(const Buffer&) const = default;
  };

  Passive(const Job& job, const Limits& limits, Progress& progress, Membership& membership,
          const SegmentTable& segments, Messenger& messenger, Receiver& receiver);

  Status send(const Buffer& buffer, Rank peer, const Deadline& deadline);
  Status receive(const Buffer& buffer, Rank& sender, const Deadline& deadline);
  void purge();

  Found progress() override;
  bool arm() override;

 private:
  struct Arguments {
    Buffer buffer;
    Rank peer;

    bool operator==(const Arguments&) const = default;
  };
  struct Send {
    std::atomic<std::uint32_t> awaited_number{0};  // 0 once it has been received
    std::uint8_t link_breaks = 0;                  // before it was sent
  };
  struct Letter {
    Rank sender;
    std::uint32_t number;
    std::size_t size;
    Bytes bytes;
  };

  using Sends = ResumableCalls<Arguments, Send>;
  struct Start {
    Sends::Call* call;
    std::uint32_t number;  // 0 if the call is resumed
    std::uint32_t receipt;
  };
  struct PurgedSend {
    std::uint32_t number;
    std::uint8_t link_breaks;
  };

  [[gnu::cold]] Status wait_for_purged_sends(const Buffer& buffer, Rank peer,
                                             const Deadline& deadline);
  bool has_many_purged_sends(Rank peer);
  Start start_send(const Arguments& arguments);
  Status locate(const Buffer& buffer, std::byte*& address) const;
  void transmit(Rank peer, std::uint32_t number, std::uint32_t receipt, ByteView data);
  Status take_letter(const Buffer& buffer, Rank& sender, std::uint64_t& receipt_to_send);
  void send_receipt(std::uint64_t receipt);
  void handle(Rank sender, ByteReader body);

  const Job& job_;
  const Limits& limits_;
  Progress& progress_;
  Membership& membership_;
  const SegmentTable& segments_;
  Messenger& messenger_;

  BiasedLock lock_;  // over all that follows; the atomics may be read without it
  Sends sends_;
  std::uint32_t last_number_ = 0;
  std::map<Rank, std::vector<PurgedSend>> purged_;  // and not yet received
  std::atomic<bool> has_purged_{false};

  std::atomic<std::size_t> waiting_{0};
  std::list<Letter> inbox_;
  std::list<Letter> incomplete_;
  std::list<Letter> spare_;

  // A rank that has been answering its senders lets each receipt ride on the answer. If none comes,
  // the next poll sends it alone. It is the sender's rank above the letter's number.
  std::atomic<std::uint64_t> owed_receipt_{0};
  std::optional<Rank> last_sender_;
  bool answers_senders_ = false;
};

}  // namespace gasket
