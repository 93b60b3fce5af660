#include "runtime/queue/atomics.h"

namespace gasket {

Atomics::Calls::Call& Atomics::start_or_resume(const Arguments& arguments) {
  const BiasedLock::Guard guard(queue_.lock());
  const auto [call, is_new] = calls_.claim(arguments);
  if (!is_new) {
    --parked_;
    return *call;
  }
  const AtomicOperation& operation = arguments.operation;
  call->state.status.store(Status::timeout, std::memory_order_relaxed);
  Stream& stream = queue_.stream_to(arguments.peer);
  stream.append({.kind = Work::Kind::atomic,
                 .remote = operation.segment,
                 .remote_offset = operation.offset,
                 .compares = operation.compares != 0,
                 .operand = operation.operand,
                 .expected = operation.expected,
                 .result = &call->state});
  queue_.submit(stream);
  return *call;
}

Status Atomics::perform_through_queue(const Arguments& arguments, std::uint64_t& old_value,
                                      const Deadline& deadline) {
  Calls::Call& call = start_or_resume(arguments);
  const AtomicResult& result = call.state;
  const Status status = progress_.wait(deadline, [&] { return result.status.load(); });
  if (status == Status::success) old_value = result.old_value;

  const BiasedLock::Guard guard(queue_.lock());
  const bool unfinished = status == Status::timeout || result.status == Status::timeout;
  if (unfinished) ++parked_;
  call.leave(unfinished);
  return status;
}

}  // namespace gasket
