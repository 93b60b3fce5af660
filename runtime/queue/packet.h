#pragma once

#include <memory>

#include "runtime/queue/record.h"

namespace gasket {

// Gathers records into one message. A long payload is not copied, and ends the message.
class Packet {
 public:
  void start(std::size_t capacity) {
    if (allocated_ < capacity) {
      buffer_ = std::make_unique_for_overwrite<std::byte[]>(allocated_ = capacity);
    }
    capacity_ = capacity;
    size_ = 0;
    tail_ = {};
    urgent_ = false;
  }

  bool empty() const { return size_ == 0; }

  // The bytes that one more record may have.
  std::size_t room() const {
    const std::size_t used = round_up(size_, kRecordAlignment);
    return tail_.empty() && used < capacity_ ? capacity_ - used : 0;
  }

  // `more_follows` has even a long payload copied, so that the message can go on.
  void add(ByteView fixed, ByteView payload, bool more_follows) {
    constexpr std::size_t kLongPayload = 512;
    size_ = round_up(size_, kRecordAlignment);
    urgent_ |= is_urgent(fixed);
    copy(fixed);
    if (payload.size() >= kLongPayload && (!more_follows || payload.size() > capacity_ / 2)) {
      tail_ = payload;
    } else if (!payload.empty()) {
      copy(payload);
    }
  }

  Message message() const { return {{buffer_.get(), size_}, tail_, urgent_}; }

 private:
  void copy(ByteView bytes) {
    std::memcpy(&buffer_[size_], bytes.data(), bytes.size());
    size_ += bytes.size();
  }

  std::unique_ptr<std::byte[]> buffer_;
  std::size_t allocated_ = 0;
  std::size_t capacity_ = 0;
  std::size_t size_ = 0;
  ByteView tail_;
  bool urgent_ = false;
};

}  // namespace gasket
