/* The little that the scenarios ask of a tasking runtime, so that they run on each. */
#ifndef TAGASPI_TEST_TASKS_H
#define TAGASPI_TEST_TASKS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*task_body)(void* argument);

/* The most pairs between two waits: GCC's runtime takes 64 tasks for each of the two threads. */
enum { MOST_PAIRS = 60 };

/* Calls `program`, which may use the other two functions. */
void run_with_tasks(void (*program)(void));

/* Starts a task that may call TAGASPI, and a successor that depends on it. */
void start_pair(task_body first, task_body successor, void* argument);

void wait_for_tasks(void);

#ifdef __cplusplus
}
#endif

#endif
