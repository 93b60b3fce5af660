#include <TAGASPI.h>
#include <omp.h>
#include <stdlib.h>

#include "layers/tagaspi/test/tasks.h"

void run_with_tasks(void (*program)(void)) {
#pragma omp parallel num_threads(2)
#pragma omp single
  program();
}

/* Clang 14 crashes on a task that itself calls through a captured pointer. */
static void call(task_body body, void* argument) { body(argument); }

void start_pair(task_body first, task_body successor, void* argument) {
  static char links[MOST_PAIRS];
  static unsigned started;
  const unsigned link = started++ % MOST_PAIRS;
  omp_event_handle_t event;
  (void)links; /* GCC does not count a dependence as a use */
#pragma omp task detach(event) depend(out : links[link])
  {
    if (tagaspix_task_begin(event) != GASPI_SUCCESS) abort();
    call(first, argument);
    if (tagaspix_task_end() != GASPI_SUCCESS) abort();
  }
#pragma omp task depend(in : links[link])
  call(successor, argument);
}

void wait_for_tasks(void) {
#pragma omp taskwait
}
