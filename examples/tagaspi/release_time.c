/* Measures the time from a notification to the start of the successor of the task that awaits it,
 * and what the poller costs while nothing happens. One rank notifies itself, so that the figure
 * holds no transport's latency: run it with `gaspi_run -n 1`.
 */
#include <TAGASPI.h>
#include <omp.h>
#include <time.h>
#include <unistd.h>

#include "../example.h"

enum { MOST_SAMPLES = 2000 };

static gaspi_rank_t rank;
char arrived; /* stands for the notification in dependences */

static void notify(void) {
  MUST(gaspi_notify(0, rank, 0, 1, 0, GASPI_BLOCK));
  MUST(gaspi_wait(0, GASPI_BLOCK));
}

static void compute(double seconds) {
  for (const double end = omp_get_wtime() + seconds; omp_get_wtime() < end;) continue;
}

static double cpu_share;

static void idle(double seconds) {
  usleep(300000);
  const clock_t start = clock();
  usleep((useconds_t)(seconds * 1e6));
  cpu_share = (double)(clock() - start) / CLOCKS_PER_SEC / seconds;
}

enum Meanwhile { COMPUTE, IDLE };

/* Passes some time with a wait pending, then notifies. Returns the seconds until the release. */
static double release_after(enum Meanwhile meanwhile, double seconds) {
  double notified = 0, released = 0;
  omp_event_handle_t event;
#pragma omp task detach(event) depend(out : arrived) shared(notified)
  {
    MUST(tagaspix_task_begin(event));
    MUST(tagaspi_notify_async_wait(0, 0, GASPI_NOTIFICATION_IGNORE));
    MUST(tagaspix_task_end());
    if (meanwhile == COMPUTE) compute(seconds);
    if (meanwhile == IDLE) idle(seconds);
    notified = omp_get_wtime();
    notify();
  }
#pragma omp task depend(in : arrived) shared(released)
  released = omp_get_wtime();
#pragma omp taskwait
  return released - notified;
}

static int by_value(const void* a, const void* b) {
  const double x = *(const double*)a, y = *(const double*)b;
  return (x > y) - (x < y);
}

static void measure(double wait, int count) {
  static double samples[MOST_SAMPLES];
  /* Waits of unequal length, so that they do not lock step with the poller. */
  for (int i = 0; i < count; i++) samples[i] = release_after(COMPUTE, wait * (0.5 + drand48()));
  qsort(samples, count, sizeof *samples, by_value);
  printf("release after a wait of about %5.0f us: median %6.1f us, 99th percentile %6.1f us\n",
         wait * 1e6, samples[count / 2] * 1e6, samples[count * 99 / 100] * 1e6);
}

int main(void) {
  MUST(tagaspi_proc_init(GASPI_BLOCK));
  MUST(gaspi_proc_rank(&rank));
  MUST(gaspi_segment_alloc(0, 8, GASPI_MEM_INITIALIZED));
#pragma omp parallel
#pragma omp single
  {
    measure(100e-6, MOST_SAMPLES);
    measure(1e-3, 500);
    measure(10e-3, 100);
    idle(1);
    printf("idle with nothing pending: %.2f%% of a core\n", cpu_share * 100);
    release_after(IDLE, 1);
    printf("idle with a wait pending: %.2f%% of a core\n", cpu_share * 100);
  }
  MUST(tagaspi_proc_term(GASPI_BLOCK));
  return 0;
}
