// The binding to ALPI, the interface of OmpSs-2's runtimes: a hold is an external event.
#include "layers/tagaspi/symbol.h"
#include "layers/tagaspi/task.h"
#include "runtime/base/error.h"

namespace gasket::tagaspi {
namespace {

class Alpi final : public Binding {
 public:
  bool is_present() const { return check_version_ != nullptr; }
  bool is_usable() const { return self_ && increase_ && decrease_ && check_version_(1, 0) == 0; }

  void* current() override {
    void* task = nullptr;
    return self_(&task) == 0 ? task : nullptr;
  }
  bool hold(void* task) override { return increase_(task, 1) == 0; }
  void release(void* task) override { decrease_(task, 1); }

 private:
  using ChangeEvents = int(void*, std::uint64_t);

  int (*check_version_)(int, int) = find_function<int(int, int)>("alpi_version_check");
  int (*self_)(void**) = find_function<int(void**)>("alpi_task_self");
  ChangeEvents* increase_ = find_function<ChangeEvents>("alpi_task_events_increase");
  ChangeEvents* decrease_ = find_function<ChangeEvents>("alpi_task_events_decrease");
};

}  // namespace

Binding* find_alpi() {
  static Alpi alpi;
  if (!alpi.is_present()) return nullptr;
  if (!alpi.is_usable()) {
    throw Error(Status::bad_environment, "the tasking runtime's ALPI is not compatible with 1.0");
  }
  return &alpi;
}

}  // namespace gasket::tagaspi
