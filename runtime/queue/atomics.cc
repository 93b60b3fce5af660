#include "runtime/queue/atomics.h"

namespace gasket {

Status Atomics::perform_through_queue(const Arguments& arguments, std::uint64_t& old_value,
                                      const Deadline& deadline) {
  const auto [call, is_new] = calls_.claim(arguments);
  AtomicResult& result = call->state;
  if (is_new) {
    const AtomicOperation& operation = arguments.operation;
    result.status.store(Status::timeout, std::memory_order_relaxed);
    const BiasedLock::Guard guard(queue_.lock());
    Stream& stream = queue_.stream_to(arguments.peer);
    stream.append({.kind = Work::Kind::atomic,
                   .remote = operation.segment,
                   .remote_offset = operation.offset,
                   .compares = operation.compares != 0,
                   .operand = operation.operand,
                   .expected = operation.expected,
                   .result = &result});
    queue_.submit(stream);
  } else {
    --parked_;
  }

  const Status status = progress_.wait(deadline, [&] { return result.status.load(); });
  if (status == Status::success) old_value = result.old_value;
  const bool unfinished = status == Status::timeout || result.status == Status::timeout;
  if (unfinished) ++parked_;
  calls_.release(*call, unfinished);
  return status;
}

}  // namespace gasket
