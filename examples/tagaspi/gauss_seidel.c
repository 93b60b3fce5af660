/* The heat equation by Gauss-Seidel sweeps, with computing and communication as OpenMP tasks.
 *
 * Each rank owns a strip of rows, cut into blocks. A point needs this sweep's value from above and
 * the last sweep's from below, so in fork-join form (-f) neighbouring ranks take turns. As tasks,
 * each block's edge leaves as soon as it is computed, and the ranks work at the same time.
 */
#include <TAGASPI.h>
#include <omp.h>
#include <string.h>
#include <unistd.h>

#include "../example.h"

enum { BLOCK_ROWS = 2, BLOCK_COLUMNS = 8, TASKS_PER_SWEEP = (BLOCK_ROWS + 4) * BLOCK_COLUMNS };
enum Side { UPPER, LOWER };

static int size = 1024, sweeps = 100, fork_join = 0;
static double load = 1; /* how many times as long the last rank's computing takes */

static gaspi_rank_t rank, ranks;
static int rows;      /* of this rank; rows 0 and rows + 1 are halos, or the border */
static double* strip; /* segment 0 */

/* Stand for the blocks and the halos around them in dependences. */
char block[BLOCK_ROWS + 2][BLOCK_COLUMNS + 2];

/* Where part `index` of `parts` begins, of `count` rows or columns that are numbered from 1. */
static int cut(int count, int index, int parts) { return 1 + (int)((long)count * index / parts); }
static int rows_of(int owner) { return cut(size, owner + 1, ranks) - cut(size, owner, ranks); }
static size_t at(int y, int x) { return (size_t)y * (size + 2) + x; }

/* Fills `count` rows, of which the first is row `first` of the whole plate. */
static void heat_up(double* grid, int first, int count) {
  for (int y = 0; y < count; y++) {
    for (int x = 0; x < size + 2; x++) grid[at(y, x)] = 1 + ((first + y) * 7 + x * 13) % 100;
  }
}

static void relax(double* grid, int top, int bottom, int left, int right) {
  for (int y = top; y < bottom; y++) {
    for (int x = left; x < right; x++) {
      grid[at(y, x)] = 0.25 * (grid[at(y - 1, x)] + grid[at(y + 1, x)] + grid[at(y, x + 1)] +
                               grid[at(y, x - 1)]);
    }
  }
}

static void relax_block(int i, int j) {
  const double start = omp_get_wtime();
  relax(strip, cut(rows, i - 1, BLOCK_ROWS), cut(rows, i, BLOCK_ROWS),
        cut(size, j - 1, BLOCK_COLUMNS), cut(size, j, BLOCK_COLUMNS));
  const double end = start + (omp_get_wtime() - start) * (rank == ranks - 1 ? load : 1);
  while (omp_get_wtime() < end) continue;
}

static void start_relaxing(int j) {
  for (int i = 1; i <= BLOCK_ROWS; i++) {
#pragma omp task depend(inout : block[i][j]) depend(in : block[i - 1][j], block[i + 1][j]) \
    depend(in : block[i][j - 1], block[i][j + 1])
    relax_block(i, j);
  }
}

/* The upper neighbour has no use for the last sweep's row, and the first sweep knows the lower's.
 */
static int sends(enum Side side, int sweep) {
  return side == UPPER ? rank > 0 && sweep < sweeps - 1 : rank < ranks - 1;
}
static int receives(enum Side side, int sweep) {
  return side == UPPER ? rank > 0 : rank < ranks - 1 && sweep > 0;
}
static gaspi_notification_id_t halo_id(enum Side side, int j) { return 2 * j + side; }

struct Edge {
  gaspi_rank_t neighbour;
  gaspi_offset_t from, to;
  gaspi_size_t bytes;
  gaspi_notification_id_t id;
};

/* The outermost row of the block columns `first` to `last`, and its place in the neighbour's halo.
 * That halo is free: this row was computed from what the neighbour sent after it had read it. */
static struct Edge edge(enum Side side, int first, int last) {
  const int left = cut(size, first - 1, BLOCK_COLUMNS), right = cut(size, last, BLOCK_COLUMNS);
  const int upper = side == UPPER;
  return (struct Edge){upper ? rank - 1 : rank + 1, at(upper ? 1 : rows, left) * sizeof(double),
                       at(upper ? rows_of(rank - 1) + 1 : 0, left) * sizeof(double),
                       (right - left) * sizeof(double), halo_id(upper ? LOWER : UPPER, first)};
}

static void start_sending(enum Side side, int j) {
  omp_event_handle_t event;
#pragma omp task detach(event) depend(in : block[side == UPPER ? 1 : BLOCK_ROWS][j])
  {
    const struct Edge e = edge(side, j, j);
    MUST(tagaspix_task_begin(event));
    MUST(tagaspi_write_notify(0, e.from, e.neighbour, 0, e.to, e.bytes, e.id, 1, side));
    MUST(tagaspix_task_end());
  }
}

static void start_receiving(enum Side side, int j) {
  omp_event_handle_t event;
#pragma omp task detach(event) depend(out : block[side == UPPER ? 0 : BLOCK_ROWS + 1][j])
  {
    MUST(tagaspix_task_begin(event));
    MUST(tagaspi_notify_async_wait(0, halo_id(side, j), GASPI_NOTIFICATION_IGNORE));
    MUST(tagaspix_task_end());
  }
}

static void solve_with_tasks(void) {
  /* GCC's runtime ignores `detach` once it holds more than 64 tasks for each thread. */
  const int sweeps_at_once = 64 * omp_get_num_threads() / TASKS_PER_SWEEP;
  for (int sweep = 0; sweep < sweeps; sweep++) {
    for (int j = 1; j <= BLOCK_COLUMNS; j++) {
      if (receives(UPPER, sweep)) start_receiving(UPPER, j);
      if (receives(LOWER, sweep)) start_receiving(LOWER, j);
      start_relaxing(j);
      if (sends(UPPER, sweep)) start_sending(UPPER, j);
      if (sends(LOWER, sweep)) start_sending(LOWER, j);
    }
    if ((sweep + 1) % sweeps_at_once == 0 || sweep + 1 == sweeps) {
#pragma omp taskwait
    }
  }
}

static void solve_by_fork_and_join(void) {
  for (int sweep = 0; sweep < sweeps; sweep++) {
    for (enum Side side = UPPER; side <= LOWER; side++) {
      gaspi_notification_id_t id;
      if (!receives(side, sweep)) continue;
      MUST(gaspi_notify_waitsome(0, halo_id(side, 1), 1, &id, GASPI_BLOCK));
      MUST(gaspi_notify_reset(0, id, nullptr));
    }
    for (int j = 1; j <= BLOCK_COLUMNS; j++) start_relaxing(j);
#pragma omp taskwait
    for (enum Side side = UPPER; side <= LOWER; side++) {
      if (!sends(side, sweep)) continue;
      const struct Edge e = edge(side, 1, BLOCK_COLUMNS);
      MUST(gaspi_write_notify(0, e.from, e.neighbour, 0, e.to, e.bytes, e.id, 1, 0, GASPI_BLOCK));
    }
    MUST(gaspi_wait(0, GASPI_BLOCK));
  }
}

static int matches_serial_run(void) {
  double* plate = malloc(at(size + 2, 0) * sizeof(double));
  if (!plate) MUST(GASPI_ERR_MEMALLOC);
  heat_up(plate, 0, size + 2);
  for (int sweep = 0; sweep < sweeps; sweep++) relax(plate, 1, size + 1, 1, size + 1);
  const double* mine = plate + at(cut(size, rank, ranks), 0);
  int same = memcmp(mine, strip + at(1, 0), at(rows, 0) * sizeof(double)) == 0;
  free(plate);
  MUST(
      gaspi_allreduce(&same, &same, 1, GASPI_OP_MIN, GASPI_TYPE_INT, GASPI_GROUP_ALL, GASPI_BLOCK));
  return same;
}

static int parse_options(int argc, char** argv) {
  for (int option; (option = getopt(argc, argv, "n:s:l:f")) != -1;) {
    char* end = "";
    if (option == 'n') size = (int)strtol(optarg, &end, 10);
    if (option == 's') sweeps = (int)strtol(optarg, &end, 10);
    if (option == 'l') load = strtod(optarg, &end);
    if (option == 'f') fork_join = 1;
    if (option == '?' || *end != '\0') return 0;
  }
  return optind == argc && size >= BLOCK_COLUMNS && size >= BLOCK_ROWS * ranks && size <= 100000 &&
         sweeps > 0 && load >= 1 && load <= 100;
}

int main(int argc, char** argv) {
  MUST(tagaspi_proc_init(GASPI_BLOCK));
  MUST(gaspi_proc_rank(&rank));
  MUST(gaspi_proc_num(&ranks));
  if (!parse_options(argc, argv)) {
    fputs(
        "usage: gauss_seidel [-n SIZE] [-s SWEEPS] [-l LOAD] [-f]\n"
        "SIZE is at least 8 and 2 for each rank, at most 100000; LOAD is 1 to 100.\n",
        stderr);
    return 2;
  }
  rows = rows_of(rank);
  MUST(gaspi_segment_create(0, at(rows + 2, 0) * sizeof(double), GASPI_GROUP_ALL, GASPI_BLOCK,
                            GASPI_MEM_UNINITIALIZED));
  MUST(gaspi_segment_ptr(0, (void**)&strip));
  heat_up(strip, cut(size, rank, ranks) - 1, rows + 2);

  MUST(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
  const double start = omp_get_wtime();
#pragma omp parallel
#pragma omp single
  (fork_join ? solve_by_fork_and_join : solve_with_tasks)();
  MUST(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
  const double seconds = omp_get_wtime() - start;

  const int same = matches_serial_run();
  if (rank == 0) {
    printf("%s on %d ranks: %.3f ms a sweep; %s the serial run\n",
           fork_join ? "fork-join" : "tasks", ranks, seconds * 1e3 / sweeps,
           same ? "matches" : "DIFFERS from");
  }
  MUST(tagaspi_proc_term(GASPI_BLOCK));
  return same ? EXIT_SUCCESS : EXIT_FAILURE;
}
