#include "layers/tagaspi/task.h"

#include "runtime/base/error.h"

namespace gasket::tagaspi {

Task::Task(Binding* alpi) : binding_(&openmp()), handle_(binding_->current()) {
  if (handle_ == nullptr && alpi != nullptr) {
    binding_ = alpi;
    handle_ = alpi->current();
  }
  if (handle_ == nullptr) {
    throw Error(Status::error,
                "called outside a task; an OpenMP task must first pass the event of its detach "
                "clause to tagaspix_task_begin");
  }
}

TaskHold Task::hold() const {
  if (!binding_->hold(handle_)) throw Error(Status::error, "the runtime refuses to hold the task");
  return TaskHold(handle_, {binding_});
}

}  // namespace gasket::tagaspi
