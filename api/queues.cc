#include "api/config.h"
#include "api/entry.h"
#include "api/statistics.h"
#include "runtime/runtime.h"

using namespace gasket;

namespace {

[[gnu::noinline]] gaspi_return_t wait_for_queue(gaspi_queue_id_t queue, gaspi_timeout_t timeout) {
  return with_runtime(
      [&] [[gnu::always_inline]] (Runtime& runtime) {
        return counted(Counter::waits, runtime.queues.wait(queue, Deadline(timeout)));
      },
      "pgaspi_wait");
}

template <bool kPolls>
gaspi_return_t wait_directly_or(gaspi_return_t (&otherwise)(gaspi_queue_id_t, gaspi_timeout_t),
                                gaspi_queue_id_t queue, gaspi_timeout_t timeout) {
  return directly_or_generally(
      [&] [[gnu::always_inline]] (Runtime& runtime, ThreadSlot& thread) {
        Queue* found = runtime.queues.find(queue);
        return found != nullptr && found->try_complete_directly<kPolls>(thread);
      },
      [&] [[gnu::always_inline]] () { return otherwise(queue, timeout); }, "pgaspi_wait");
}

// Apart, so that the wait for an idle queue calls nothing and saves no registers.
[[gnu::noinline, gnu::flatten]] gaspi_return_t wait_for_device(gaspi_queue_id_t queue,
                                                               gaspi_timeout_t timeout) {
  return wait_directly_or<true>(wait_for_queue, queue, timeout);
}

}  // namespace

[[gnu::flatten]] gaspi_return_t pgaspi_wait(gaspi_queue_id_t queue, gaspi_timeout_t timeout_ms) {
  return wait_directly_or<false>(wait_for_device, queue, timeout_ms);
}
GASKET_EXPORT(gaspi_wait);

gaspi_return_t pgaspi_queue_create(gaspi_queue_id_t* queue, gaspi_timeout_t /*timeout_ms*/) {
  return with_runtime([&](Runtime& runtime) {
    return queue != nullptr ? runtime.queues.create(*queue) : Status::null_pointer;
  });
}
GASKET_EXPORT(gaspi_queue_create);

gaspi_return_t pgaspi_queue_delete(gaspi_queue_id_t queue) {
  return with_runtime(
      [&](Runtime& runtime) { return runtime.queues.remove(queue, runtime.failure_timeout); });
}
GASKET_EXPORT(gaspi_queue_delete);

gaspi_return_t pgaspi_queue_purge(gaspi_queue_id_t queue, gaspi_timeout_t timeout_ms) {
  return with_runtime(
      [&](Runtime& runtime) { return runtime.queues.purge(queue, Deadline(timeout_ms)); });
}
GASKET_EXPORT(gaspi_queue_purge);

gaspi_return_t pgaspi_queue_size(gaspi_queue_id_t queue, gaspi_number_t* queue_size) {
  return with_runtime([&](Runtime& runtime) {
    const Queue* found = runtime.queues.find(queue);
    return found != nullptr ? give(queue_size, found->entries()) : Status::bad_queue;
  });
}
GASKET_EXPORT(gaspi_queue_size);

gaspi_return_t pgaspi_queue_num(gaspi_number_t* queue_num) {
  return guarded([&] {
    const CallScope scope;
    const Runtime* runtime = current_runtime;
    return give(queue_num,
                runtime != nullptr ? runtime->queues.count() : current_config().queue_num);
  });
}
GASKET_EXPORT(gaspi_queue_num);

gaspi_return_t pgaspix_flush(gaspi_queue_id_t queue, gaspi_rank_t rank,
                             gaspi_timeout_t timeout_ms) {
  return with_runtime([&](Runtime& runtime) {
    Queue* found = runtime.queues.find(queue);
    if (found == nullptr) return Status::bad_queue;
    const bool all = rank == GASPIX_ALL_RANKS;
    if (!all && rank >= runtime.job.size()) return Status::bad_rank;
    const Status status = runtime.queues.flush(
        1U << queue, [&](Rank peer) { return all || peer == rank; }, Deadline(timeout_ms));
    const bool failed =
        all ? found->has_failed()
            : runtime.membership.state(rank).has(PeerState::kDead | PeerState::kBroken);
    return status == Status::success && failed ? Status::error : status;
  });
}
GASKET_EXPORT(gaspix_flush);

gaspi_return_t pgaspi_request_wait(gaspi_queue_id_t queue, gaspi_number_t max_requests,
                                   gaspi_number_t* num_done, gaspi_tag_t* tags,
                                   gaspi_status_t* statuses, gaspi_timeout_t timeout_ms) {
  return with_runtime([&](Runtime& runtime) {
    if (num_done == nullptr || tags == nullptr || statuses == nullptr) return Status::null_pointer;
    *num_done = 0;
    Queue* found = runtime.queues.find(queue);
    if (found == nullptr) return Status::bad_queue;
    if (max_requests == 0) return Status::bad_count;
    std::array<Queue::TaggedCompletion, 256> completions;
    const auto room =
        std::span(completions).first(std::min<std::size_t>(max_requests, completions.size()));
    return runtime.progress.wait_until(Deadline(timeout_ms), [&] {
      for (const Queue::TaggedCompletion& completion : room.first(found->take_tagged(room))) {
        tags[*num_done] = completion.tag;
        statuses[(*num_done)++].error = completion.succeeded ? GASPI_SUCCESS : GASPI_ERROR;
      }
      return *num_done != 0;
    });
  });
}
GASKET_EXPORT(gaspi_request_wait);
