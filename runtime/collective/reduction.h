#pragma once

#include <functional>

#include "runtime/base/mapping.h"
#include "runtime/collective/kernels.h"
#include "runtime/collective/walk.h"

namespace gasket {

// An allreduce in which members exchange whole vectors: the fewest steps, for short ones.
class Reduction {
 public:
  // The program's operation.
  struct UserOperation {
    // The result overlaps neither operand.
    std::function<Status(std::byte* one, std::byte* other, std::byte* result)> combine;
    const void* function;  // tells one from another
  };

  // One of the two is set.
  struct Operation {
    const void* user_function() const { return user != nullptr ? user->function : nullptr; }

    const Kernel* kernel;
    const UserOperation* user;
  };

  Reduction(Progress& progress, Mailboxes& mailboxes, const Vigil& vigil, EntryFlush flush,
            Mailboxes::Bank first_bank, std::size_t max_size)
      : progress_(progress),
        mailboxes_(mailboxes),
        first_bank_(first_bank),
        stride_(round_up(max_size, kCacheSeparation)),
        walk_(mailboxes, vigil, std::move(flush)) {}

  bool under_way() const { return walk_.under_way(); }

  // While one has timed out, any other is refused with Status::collective_active.
  Status run(const CollectiveCall& call, const std::byte* input, std::byte* output,
             Operation operation, const Deadline& deadline);

 private:
  static constexpr std::size_t kWorkBuffers = 3;

  struct Addresses {
    const std::byte* input;
    const std::byte* output;
    const void* user_function;
  };

  bool take(const Mailboxes::Step& step, std::size_t index, Operation operation);
  bool accumulate(const std::byte* operand, Operation operation);
  std::byte* spare_buffer() const;
  std::byte* captured_input() const { return buffers_.data() + kWorkBuffers * stride_; }
  void capture_input(const std::byte* input);
  bool is_repeated(const CollectiveCall& call, const Addresses& addresses) const;

  std::size_t size() const { return walk_.call().call.size; }
  Mailboxes::Bank bank() const { return first_bank_ + walk_.round() % 2; }
  // Never 0. The lowest bit says that the program's operation has failed on some member.
  std::uint32_t stamp() const { return walk_.round() << 2 | 2; }

  Progress& progress_;
  Mailboxes& mailboxes_;
  const Mailboxes::Bank first_bank_;
  const std::size_t stride_;
  Walk walk_;
  Mapping buffers_;  // the work buffers and the captured input, made at first use

  std::uint32_t checksum_ = 0;
  Addresses timed_out_{};               // of the last call that did
  const std::byte* value_ = nullptr;    // what this member brings to the current step
  const std::byte* partial_ = nullptr;  // the step's operands so far, combined
  std::size_t operands_taken_ = 0;
  Status outcome_ = Status::success;
};

}  // namespace gasket
