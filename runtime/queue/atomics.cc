#include "runtime/queue/atomics.h"

#include "runtime/queue/short_way.h"

namespace gasket {
namespace {

// About as long as an adapter takes.
constexpr int kPollsUnderLock = 256;

}  // namespace

inline Work Atomics::work_for(const AtomicOperation& operation) {
  return {.kind = Work::Kind::atomic,
          .remote = operation.segment,
          .remote_offset = operation.offset,
          .compares = operation.compares != 0,
          .operand = operation.operand,
          .expected = operation.expected};
}

// Only for a thread that has the queue to itself, since it keeps the lock while it polls.
[[gnu::always_inline]] inline Request* Atomics::try_on_device(const Arguments& arguments) {
  const auto& [peer, operation] = arguments;
  const Attachment* attachment = directory_.attachment(peer, operation.segment.id);
  if (!routes_.agreement().device_atomics || parked_.load(std::memory_order_relaxed) != 0 ||
      attachment == nullptr || attachment->descriptor.name != operation.segment) {
    return nullptr;
  }
  Request* request = queue_.try_atomic(peer, work_for(operation), *attachment);
  if (request == nullptr) return nullptr;
  Stream& stream = queue_.stream_to(peer);
  for (int polls = 0; polls < kPollsUnderLock && request->operations_under_way != 0; ++polls) {
    stream.request_completion();
  }
  return request;
}

Status Atomics::perform(Rank peer, AtomicOperation operation, std::uint64_t& old_value,
                        std::uint64_t timeout) {
  if (peer >= ranks_) return Status::bad_rank;
  {
    const ReadSection section;
    const Attachment* attachment = directory_.attachment(peer, operation.segment.id);
    const std::optional<SegmentDescriptor> remote =
        attachment != nullptr ? attachment->descriptor
                              : directory_.describe(peer, operation.segment.id);
    const Status status = remote ? check(*remote, operation.offset) : Status::bad_segment;
    if (status != Status::success) return status;
    operation.segment = remote->name;
  }
  return perform_through_queue({peer, operation}, old_value, timeout);
}

Status Atomics::perform_through_queue(const Arguments& arguments, std::uint64_t& old_value,
                                      std::uint64_t timeout) {
  Calls::Call* call = nullptr;
  if (const BiasedLock::OwnerGuard guard(queue_.lock(), this_thread_slot()); guard) {
    Request* posted = try_on_device(arguments);
    if (posted != nullptr && posted->operations_under_way == 0 &&
        posted->failure == Request::Failure::none) {
      old_value = posted->old_value;
      return Status::success;
    }
    call = &start_or_resume(arguments, posted);
  }
  if (call == nullptr) {
    const BiasedLock::Guard guard(queue_.lock());
    call = &start_or_resume(arguments, nullptr);
  }
  return finish(*call, old_value, Deadline(timeout));
}

Atomics::Calls::Call& Atomics::start_or_resume(const Arguments& arguments, Request* posted) {
  const auto [call, is_new] = calls_.claim(arguments);
  if (!is_new) {
    --parked_;
    return *call;
  }
  call->state.status.store(Status::timeout, std::memory_order_relaxed);
  if (posted != nullptr) {
    queue_.deliver_later(*posted, call->state);
  } else {
    Stream& stream = queue_.stream_to(arguments.peer);
    stream.append(work_for(arguments.operation)).result = &call->state;
    queue_.submit(stream);
  }
  return *call;
}

Status Atomics::finish(Calls::Call& call, std::uint64_t& old_value, const Deadline& deadline) {
  const AtomicResult& result = call.state;
  const Status status = progress_.wait(deadline, [&] {
    if (routes_.agreement().device_atomics) queue_.request_completion();
    return result.status.load();
  });
  if (status == Status::success) old_value = result.old_value;

  const BiasedLock::Guard guard(queue_.lock());
  const bool unfinished = status == Status::timeout || result.status == Status::timeout;
  if (unfinished) ++parked_;
  call.leave(unfinished);
  return status;
}

}  // namespace gasket
