// All that this layer asks of a tasking runtime.
#pragma once

#include <cstdint>
#include <memory>

namespace gasket::tagaspi {

class Binding {
 public:
  // The calling thread's task, or null.
  virtual void* current() = 0;
  // Keeps the current task's dependences from being released. False if the runtime refuses.
  virtual bool hold(void* task) = 0;
  // Undoes one `hold`, from any thread. It may run the runtime's callbacks: hold no lock.
  virtual void release(void* task) = 0;

 protected:
  ~Binding() = default;
};

// Null if the process has no runtime that offers ALPI 1.0.
Binding* find_alpi();

// Its current task is the one between `begin_detached_task` and `end_detached_task`.
Binding& openmp();
void begin_detached_task(std::uintptr_t event);
void end_detached_task();

struct ReleaseTask {
  Binding* binding;
  void operator()(void* task) const { binding->release(task); }
};

// A task's successors cannot run while one of these exists.
using TaskHold = std::unique_ptr<void, ReleaseTask>;

class Task {
 public:
  // The calling thread's. Throws outside a task.
  explicit Task(Binding* alpi);

  TaskHold hold() const;

 private:
  Binding* binding_;
  void* handle_;
};

}  // namespace gasket::tagaspi
