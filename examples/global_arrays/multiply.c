/* Squares a distributed matrix the way that chemistry codes work: every rank draws tasks from a
 * shared counter, gets two tiles, multiplies them and accumulates the product. No rank is set aside
 * for progress, and none is asked for its data. */
#include <ga.h>
#include <macdecls.h>
#include <mpi.h>
#include <stdio.h>

enum { TILE = 32, TILES = 6, SIZE = TILE * TILES };

static double element(int row, int column) { return (row * 3 + column * 7) % 11 - 5; }

static int create_matrix(char* name) {
  const int matrix = NGA_Create(C_DBL, 2, (int[]){SIZE, SIZE}, name, nullptr);
  GA_Zero(matrix);
  return matrix;
}

struct corners {
  int low[2], high[2];
};

static struct corners tile_at(long row, long column) {
  return (struct corners){{row * TILE, column * TILE},
                          {row * TILE + TILE - 1, column * TILE + TILE - 1}};
}

static void run_task(long task, int matrix, int square) {
  const long i = task / TILES / TILES, j = task / TILES % TILES, k = task % TILES;
  struct corners left = tile_at(i, k), right = tile_at(k, j), result = tile_at(i, j);
  double a[TILE][TILE], b[TILE][TILE], product[TILE][TILE] = {{0}}, one = 1;
  int width = TILE;
  NGA_Get(matrix, left.low, left.high, a, &width);
  NGA_Get(matrix, right.low, right.high, b, &width);
  for (int row = 0; row < TILE; row++) {
    for (int inner = 0; inner < TILE; inner++) {
      for (int column = 0; column < TILE; column++) {
        product[row][column] += a[row][inner] * b[inner][column];
      }
    }
  }
  NGA_Acc(square, result.low, result.high, product, &width, &one);
}

static int count_wrong_elements(int square) {
  int wrong = 0;
  for (int row = GA_Nodeid(); row < SIZE; row += GA_Nnodes()) {
    double values[SIZE];
    NGA_Get(square, (int[]){row, 0}, (int[]){row, SIZE - 1}, values, (int[]){SIZE});
    for (int column = 0; column < SIZE; column++) {
      double expected = 0;
      for (int k = 0; k < SIZE; k++) expected += element(row, k) * element(k, column);
      wrong += values[column] != expected;
    }
  }
  GA_Igop(&wrong, 1, "+");
  return wrong;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  GA_Initialize();
  const int matrix = create_matrix("matrix"), square = create_matrix("square");
  const int counter = NGA_Create(C_LONG, 1, (int[]){1}, "counter", nullptr);
  GA_Zero(counter);
  for (int row = GA_Nodeid(); row < SIZE; row += GA_Nnodes()) {
    double values[SIZE];
    for (int column = 0; column < SIZE; column++) values[column] = element(row, column);
    NGA_Put(matrix, (int[]){row, 0}, (int[]){row, SIZE - 1}, values, (int[]){SIZE});
  }
  GA_Sync();

  for (long task; (task = NGA_Read_inc(counter, (int[]){0}, 1)) < TILES * TILES * TILES;) {
    run_task(task, matrix, square);
  }
  GA_Sync();

  const int wrong = count_wrong_elements(square);
  if (GA_Nodeid() == 0) {
    printf("squared a %d x %d matrix on %d ranks: %d wrong\n", SIZE, SIZE, GA_Nnodes(), wrong);
  }
  GA_Terminate();
  MPI_Finalize();
  return wrong != 0;
}
