// What the core says in a transport's messages: one or more records, each a header and a body that
// is padded to 8 bytes unless it is the last.
#pragma once

#include <cstdint>
#include <cstring>

#include "runtime/memory/segment.h"
#include "runtime/sync/remote_order.h"

namespace gasket {

enum class RecordType : std::uint8_t {
  write,           // WriteRecord, data
  read,            // ReadRecord; the owner writes the data back, then answers
  atomic,          // AtomicRecord; answered with the old value
  question,        // QuestionRecord; answered once all before it has taken effect
  answer,          // AnswerRecord
  passive,         // see passive/
  collective,      // see collective/
  active_message,  // the program's bytes
  count,
};

struct RecordHeader {
  RecordType type;
  std::uint8_t argument;   // the lane of a question or an answer; the id of a handler
  std::uint16_t can_wait;  // 1 if only a call that polls can see its effect
  std::uint32_t body_size;

  bool is_urgent() const { return can_wait == 0; }
};

inline constexpr std::size_t kRecordAlignment = 8;

// `record` starts with a header.
inline bool is_urgent(ByteView record) {
  RecordHeader header;
  std::memcpy(&header, record.data(), sizeof header);
  return header.is_urgent();
}

// A header with the fixed part of its body.
template <typename Body>
struct Record {
  explicit Record(const Body& fixed, std::size_t payload_size = 0, unsigned argument = 0)
      : header{Body::kType, std::uint8_t(argument), 0, std::uint32_t(sizeof(Body) + payload_size)},
        body(fixed) {
    if constexpr (Body::kType == RecordType::write) header.can_wait = fixed.can_wait(payload_size);
  }

  RecordHeader header;
  Body body;
};

// A store that follows a write. The value 0 means that there is none.
struct Notice {
  std::uint32_t id = 0;
  std::uint32_t value = 0;

  explicit operator bool() const { return value != 0; }
  void store_in(Notification* notifications) const {
    remote_order::release();
    notifications[id].store(value, std::memory_order_release);
  }
};

struct WriteRecord {
  static constexpr RecordType kType = RecordType::write;
  bool can_wait(std::size_t size) const { return size == 0 || segment.id >= kFirstWindow; }

  SegmentName segment;
  std::uint64_t offset;
  Notice notice;
};

struct QuestionRecord {
  static constexpr RecordType kType = RecordType::question;
  std::uint64_t question;
};

struct ReadRecord {
  static constexpr RecordType kType = RecordType::read;
  std::uint64_t question;
  SegmentName source;
  std::uint64_t source_offset;
  SegmentName target;
  std::uint64_t target_offset;
  std::uint64_t size;
};

struct AtomicOperation {
  SegmentName segment;
  std::uint64_t offset;
  std::uint64_t compares;  // 0 adds
  std::uint64_t operand;
  std::uint64_t expected;

  bool operator==(const AtomicOperation&) const = default;

  // Returns the old value.
  std::uint64_t apply(std::byte* segment_data) const {
    std::atomic_ref word(*reinterpret_cast<std::uint64_t*>(segment_data + offset));
    remote_order::release();
    if (compares == 0) return remote_order::acquired(word.fetch_add(operand));
    std::uint64_t old_value = expected;
    word.compare_exchange_strong(old_value, operand);
    return remote_order::acquired(old_value);
  }
};

struct AtomicRecord {
  static constexpr RecordType kType = RecordType::atomic;
  std::uint64_t question;
  AtomicOperation operation;
};

struct AnswerRecord {
  static constexpr RecordType kType = RecordType::answer;
  std::uint64_t question;
  std::uint64_t succeeded;
  std::uint64_t value;
};

// A notification in a write's immediate: from the top, the segment's id, its own id and its value.
class ImmediateFormat {
 public:
  explicit ImmediateFormat(unsigned bits)
      : id_bits_(bits == 64 ? 24 : 16),
        value_bits_(bits == 64   ? 32
                    : bits == 32 ? 8
                                 : 0) {}

  bool holds(Notice notice) const {
    return notice.id >> id_bits_ == 0 && std::uint64_t(notice.value) >> value_bits_ == 0;
  }
  std::uint64_t encode(SegmentId segment, Notice notice) const {
    return (std::uint64_t(segment) << id_bits_ | notice.id) << value_bits_ | notice.value;
  }
  SegmentId segment(std::uint64_t bits) const { return bits >> (id_bits_ + value_bits_) & 0xff; }
  Notice notice(std::uint64_t bits) const {
    return {low(bits >> value_bits_, id_bits_), low(bits, value_bits_)};
  }

 private:
  static std::uint32_t low(std::uint64_t bits, unsigned count) {
    return std::uint32_t(bits & ((std::uint64_t(1) << count) - 1));
  }

  unsigned id_bits_;
  unsigned value_bits_;
};

}  // namespace gasket
