#include "runtime/collective/reduction.h"

namespace gasket {

[[gnu::flatten]] Status Reduction::run(const CollectiveCall& call, const std::byte* input,
                                       std::byte* output, Operation operation,
                                       const Deadline& deadline) {
  const bool resumes = walk_.under_way();
  if (!resumes) [[likely]] {
    if (buffers_.data() == nullptr) [[unlikely]]
      buffers_ = Mapping::anonymous((kWorkBuffers + 1) * stride_);
    if (!walk_.begin(call)) return Status::error;
    checksum_ = walk_.call().checksum();
    value_ = input;
    partial_ = nullptr;
    operands_taken_ = 0;
    outcome_ = Status::success;
    // The program's operation may scribble on its operands.
    if (operation.user != nullptr)
      value_ = static_cast<std::byte*>(std::memcpy(spare_buffer(), input, size()));
  } else if (!is_repeated(call, {input, output, operation.user_function()})) {
    return Status::collective_active;
  }

  const auto send = [&](const Mailboxes::Link& link) {
    mailboxes_.send(link, bank(), checksum_, {value_, size()},
                    stamp() | (outcome_ == Status::success ? 0 : 1));
    return true;
  };
  const auto take_source = [&](const Mailboxes::Step& step, std::size_t index) {
    return take(step, index, operation);
  };
  const Status status = walk_.end(
      progress_.wait(deadline, [&] { return walk_.advance(send, take_source, deadline); }));
  if (status == Status::timeout) {
    if (!resumes) capture_input(input);
    timed_out_ = {input, output, operation.user_function()};
  }
  if (status != Status::success) return status;
  if (outcome_ == Status::success && value_ != output) copy_bytes(output, value_, size());
  return outcome_;
}

// Combines one source's value, and this member's own where it belongs before or after that.
bool Reduction::take(const Mailboxes::Step& step, std::size_t index, Operation operation) {
  const Mailboxes::Mail mail = mailboxes_.look(step.sources[index], bank(), size());
  const std::uint32_t arrived = mail.stamp;
  std::byte* const payload = mail.payload;
  // The value of another call stalls this one, and the stall report finds the difference.
  if ((arrived & ~1U) != stamp() || mail.checksum() != checksum_) return false;
  if (arrived != stamp() && outcome_ == Status::success) outcome_ = Status::error;

  if (step.replaces) {
    value_ = payload;
    return true;
  }
  const bool is_last = index + 1 == step.sources.size();
  const std::size_t end = is_last ? index + 2 : index + 1 + (step.own_position <= index ? 1 : 0);
  for (; operands_taken_ < end; ++operands_taken_) {
    const bool is_own = operands_taken_ == step.own_position;
    if (!accumulate(is_own ? value_ : payload, operation)) {
      return false;
    }
  }
  if (is_last) {
    value_ = std::exchange(partial_, nullptr);
    operands_taken_ = 0;
  }
  return true;
}

bool Reduction::accumulate(const std::byte* operand, Operation operation) {
  if (partial_ == nullptr || outcome_ != Status::success) {
    partial_ = operand;
    return true;
  }
  std::byte* result = spare_buffer();
  if (operation.kernel != nullptr) {
    operation.kernel->apply(partial_, operand, result, size());
  } else {
    const Status status = operation.user->combine(const_cast<std::byte*>(partial_),
                                                  const_cast<std::byte*>(operand), result);
    if (status == Status::timeout) return false;
    outcome_ = status;
  }
  partial_ = result;
  return true;
}

std::byte* Reduction::spare_buffer() const {
  std::byte* buffer = buffers_.data();
  while (buffer == value_ || buffer == partial_) buffer += stride_;
  return buffer;
}

void Reduction::capture_input(const std::byte* input) {
  std::memcpy(captured_input(), input, size());
  if (partial_ == input) partial_ = captured_input();
  if (value_ == input) value_ = captured_input();
}

// The program may have overwritten its input since the first call, or moved it, but not both.
bool Reduction::is_repeated(const CollectiveCall& call, const Addresses& addresses) const {
  if (call != walk_.call().call || addresses.user_function != timed_out_.user_function)
    return false;
  return (addresses.input == timed_out_.input && addresses.output == timed_out_.output) ||
         std::memcmp(addresses.input, captured_input(), size()) == 0;
}

}  // namespace gasket
