#pragma once

#include <GASPI_Lowlevel.h>

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

#include "layers/tagaspi/failures.h"
#include "layers/tagaspi/task.h"
#include "runtime/base/spin_lock.h"

namespace gasket::tagaspi {

// The operations under way on one GASPI queue, each with a hold on its task.
class alignas(kCacheSeparation) RequestQueue {
 public:
  RequestQueue(gaspi_queue_id_t id, Failures& failures) : id_(id), failures_(failures) {}

  // Calls `submit(tag)` until the queue has room. Many operations are complete at once, so it looks
  // for completions itself and spares them the way through the poller.
  template <typename Submit>
  gaspi_return_t post(TaskHold hold, Submit submit) {
    for (;;) {
      Finished finished;
      const std::lock_guard lock(mutex_);
      const gaspi_return_t result = submit(next_tag());
      if (result == GASPI_QUEUE_FULL) {
        make_room(finished);
        continue;
      }
      if (result == GASPI_SUCCESS) {
        keep(std::move(hold));
        collect(finished, GASPI_TEST);
      }
      return result;
    }
  }

  bool is_idle() const { return under_way_.load(std::memory_order_relaxed) == 0; }

  // Releases the tasks of complete operations, and says whether there were any.
  bool poll();

  // Fails the operations that the library has forgotten, with a purged or deleted queue.
  void fail_lost();

 private:
  static constexpr gaspi_number_t kBatch = 16;
  // Declared before the lock, so that tasks are released after it.
  using Finished = std::array<TaskHold, kBatch>;

  gaspi_tag_t next_tag();
  void keep(TaskHold hold);
  bool collect(Finished& finished, gaspi_timeout_t timeout_ms);
  void make_room(Finished& finished);

  const gaspi_queue_id_t id_;
  Failures& failures_;
  std::mutex mutex_;
  std::vector<TaskHold> slots_;  // a tag is an index, counted from `first_tag_`
  std::vector<std::size_t> free_slots_;
  gaspi_tag_t first_tag_ = 1;
  std::atomic<std::size_t> under_way_{0};
};

}  // namespace gasket::tagaspi
