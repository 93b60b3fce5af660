/* Times Global Arrays' calls from rank 0 on the part of an array that rank 1 holds, and prints
 * "name<TAB>microseconds". Each round ends with GA_Sync, so all that it counts has landed.
 * With a row's name as its argument, it runs only that one, and long enough for a profile. */
#include <ga.h>
#include <macdecls.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { SIDE = 512 };

static int array, counter, width = SIDE, low[2] = {SIDE, 0}, high[2];
static double buffer[SIDE * SIDE], one = 1;
static const char* only_row;

static void put(void) { NGA_Put(array, low, high, buffer, &width); }
static void get(void) { NGA_Get(array, low, high, buffer, &width); }
static void accumulate(void) { NGA_Acc(array, low, high, buffer, &width, &one); }
static void read_inc(void) { NGA_Read_inc(counter, (int[]){1}, 1); }

static void put_and_fence(void) {
  GA_Init_fence();
  put();
  GA_Fence();
}

/* Doubles the count until a round takes long enough. */
static void measure(const char* name, void (*operation)(void), int side, int is_collective) {
  if (only_row != nullptr && strcmp(only_row, name) != 0) return;
  high[0] = low[0] + side - 1;
  high[1] = side - 1;
  operation();
  for (long count = 1;; count *= 2) {
    GA_Sync();
    const double start = MPI_Wtime();
    for (long i = 0; (is_collective || GA_Nodeid() == 0) && i < count; i++) operation();
    GA_Sync();
    double seconds = MPI_Wtime() - start;
    GA_Brdcst(&seconds, sizeof seconds, 0);
    if (seconds < (only_row != nullptr ? 1 : 0.02) || count < 4) continue;
    if (GA_Nodeid() == 0) printf("%s\t%.3f\n", name, seconds * 1e6 / (double)count);
    return;
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  GA_Initialize();
  only_row = argv[1];
  if (GA_Nnodes() != 2) GA_Error("this needs 2 ranks, not", GA_Nnodes());
  array = NGA_Create(C_DBL, 2, (int[]){2 * SIDE, SIDE}, "array", (int[]){SIDE, SIDE});
  counter = NGA_Create(C_LONG, 1, (int[]){2}, "counter", (int[]){1});
  if (NGA_Locate(array, low) != 1 || NGA_Locate(counter, (int[]){1}) != 1) {
    GA_Error("the data is not on rank", 1);
  }
  GA_Zero(array);
  GA_Zero(counter);

  measure("put_8B", put, 1, 0);
  measure("put_8B_fenced", put_and_fence, 1, 0);
  measure("get_8B", get, 1, 0);
  measure("acc_8B", accumulate, 1, 0);
  measure("read_inc", read_inc, 1, 0);
  measure("put_64x64", put, 64, 0);
  measure("get_64x64", get, 64, 0);
  measure("acc_64x64", accumulate, 64, 0);
  measure("put_2MiB", put, SIDE, 0);
  measure("get_2MiB", get, SIDE, 0);
  measure("acc_2MiB", accumulate, SIDE, 0);
  measure("sync", GA_Sync, 1, 1);

  GA_Terminate();
  MPI_Finalize();
  return 0;
}
