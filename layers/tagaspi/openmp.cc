// The binding to OpenMP. A detach event is fulfilled only once, so the holds are counted here.
#include <atomic>
#include <utility>

#include "layers/tagaspi/symbol.h"
#include "layers/tagaspi/task.h"
#include "runtime/base/error.h"

namespace gasket::tagaspi {
namespace {

using Fulfil = void(std::uintptr_t);

// Owned by its holds.
struct DetachedTask {
  Fulfil* fulfil;
  std::uintptr_t event;
  DetachedTask* suspended;  // the task inside which the runtime has started this one
  std::atomic<std::size_t> holds{1};
};

thread_local DetachedTask* running_task = nullptr;

class OpenMp final : public Binding {
 public:
  void* current() override { return running_task; }

  bool hold(void* task) override {
    static_cast<DetachedTask*>(task)->holds.fetch_add(1, std::memory_order_relaxed);
    return true;
  }

  void release(void* task) override {
    auto* detached = static_cast<DetachedTask*>(task);
    if (detached->holds.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
    const std::unique_ptr<DetachedTask> last(detached);
    last->fulfil(last->event);
  }
};

}  // namespace

Binding& openmp() {
  static OpenMp binding;
  return binding;
}

void begin_detached_task(std::uintptr_t event) {
  static Fulfil* const fulfil = find_function<Fulfil>("omp_fulfill_event");
  if (fulfil == nullptr) {
    throw Error(Status::bad_environment, "the program has no OpenMP runtime with detached tasks");
  }
  running_task = new DetachedTask{fulfil, event, running_task};
}

void end_detached_task() {
  if (running_task == nullptr) throw Error(Status::error, "no task has begun on this thread");
  openmp().release(std::exchange(running_task, running_task->suspended));
}

}  // namespace gasket::tagaspi
