/* Global Arrays' operations. Each checks its result, and rank 0 prints a digest of it, which must
 * be the same on every ARMCI. */
#include <complex.h>
#include <ga.h>
#include <macdecls.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "layers/armci/test/check.h"

static int me, ranks;

static int create(int type, int dimensions, int* sizes) {
  const int array = NGA_Create(type, dimensions, sizes, "array", nullptr);
  GA_Zero(array);
  return array;
}

static void report(const char* name, const void* data, size_t size) {
  uint64_t hash = 14695981039346656037U;
  for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t*)data)[i]) * 1099511628211U;
  if (me == 0) printf("%s %016lx\n", name, hash);
}

static void put_and_get(void) {
  enum { X = 23, Y = 31, Z = 37 };
  static double values[X][Y][Z], copy[X][Y][Z];
  const int array = create(C_DBL, 3, (int[]){X, Y, Z});
  int widths[] = {Y, Z};
  for (int i = 0; i < X * Y * Z; i++) values[i / Y / Z][i / Z % Y][i % Z] = i + 0.5;
  for (int x = me; x < X; x += ranks) {
    NGA_Put(array, (int[]){x, 0, 0}, (int[]){x, Y - 1, Z - 1}, values[x], widths);
  }
  GA_Sync();

  ga_nbhdl_t handle;
  NGA_NbGet(array, (int[]){1, 2, 3}, (int[]){X - 2, Y - 3, Z - 4}, &copy[1][2][3], widths, &handle);
  NGA_NbWait(&handle);
  for (int i = 0; i < X * Y * Z; i++) {
    const int x = i / Y / Z, y = i / Z % Y, z = i % Z;
    const int inside = x >= 1 && x <= X - 2 && y >= 2 && y <= Y - 3 && z >= 3 && z <= Z - 4;
    CHECK(copy[x][y][z] == (inside ? values[x][y][z] : 0));
  }
  report("put_and_get", copy, sizeof copy);
  GA_Destroy(array);
}

static void long_rows(void) {
  enum { COUNT = 700001 };
  static int values[COUNT], copy[COUNT];
  const int array = create(C_INT, 1, (int[]){COUNT});
  int low = 0, high = COUNT - 1, two = 2;
  for (int i = 0; i < COUNT; i++) values[i] = i;
  if (me == ranks - 1) NGA_Put(array, &low, &high, values, nullptr);
  GA_Sync();
  NGA_Acc(array, &low, &high, values, nullptr, &two);
  GA_Sync();
  NGA_Get(array, &low, &high, copy, nullptr);
  for (int i = 0; i < COUNT; i++) CHECK(copy[i] == i * (1 + 2 * ranks));
  report("long_rows", copy, sizeof copy);
  GA_Destroy(array);
}

/* Every rank adds to all of one array, again and again. */
#define CONTEND(T, type, scale)                                                         \
  do {                                                                                  \
    enum { SIDE = 20, TURNS = 25 };                                                     \
    T values[SIDE * SIDE], sums[SIDE * SIDE], factor = scale;                           \
    int low[] = {0, 0}, high[] = {SIDE - 1, SIDE - 1}, width = SIDE;                    \
    const int array = create(type, 2, (int[]){SIDE, SIDE});                             \
    for (int i = 0; i < SIDE * SIDE; i++) values[i] = factor + i;                       \
    for (int i = 0; i < TURNS; i++) NGA_Acc(array, low, high, values, &width, &factor); \
    GA_Sync();                                                                          \
    NGA_Get(array, low, high, sums, &width);                                            \
    for (int i = 0; i < SIDE * SIDE; i++) {                                             \
      CHECK(sums[i] == factor * values[i] * (TURNS * ranks));                           \
    }                                                                                   \
    report("accumulate " #T, sums, sizeof sums);                                        \
    GA_Destroy(array);                                                                  \
  } while (0)

static void accumulate_under_contention(void) {
  CONTEND(int, C_INT, -3);
  CONTEND(long, C_LONG, 100000);
  CONTEND(float, C_FLOAT, 0.5F);
  CONTEND(double, C_DBL, -0.25);
  CONTEND(float complex, C_SCPL, 2 + I);
  CONTEND(double complex, C_DCPL, 1 - 3 * I);
}

static void gather_and_scatter(void) {
  enum { SIDE = 100, COUNT = 1800 };
  static int places[COUNT][2], *pointers[COUNT];
  static double values[COUNT], copy[COUNT];
  const int array = create(C_DBL, 2, (int[]){SIDE, SIDE});
  for (int i = 0; i < COUNT; i++) {
    const int place = i * 7919 % (SIDE * SIDE);
    places[i][0] = place / SIDE;
    places[i][1] = place % SIDE;
    pointers[i] = places[i];
    values[i] = place;
  }
  double three = 3;
  if (me == ranks - 1) NGA_Scatter(array, values, pointers, COUNT);
  GA_Sync();
  NGA_Scatter_acc(array, values, pointers, COUNT, &three);
  GA_Sync();
  NGA_Gather(array, copy, pointers, COUNT);
  for (int i = 0; i < COUNT; i++) CHECK(copy[i] == values[i] * (1 + 3 * ranks));
  report("gather_and_scatter", copy, sizeof copy);
  GA_Destroy(array);
}

static void read_and_increment(int type) {
  enum { DRAWS = 50 };
  const int array = create(type, 1, &ranks);
  int* drawn = calloc(DRAWS * ranks, sizeof(int));
  for (int i = 0; i < DRAWS; i++) {
    const long ticket = NGA_Read_inc(array, (int[]){ranks - 1}, 1);
    CHECK(ticket >= 0 && ticket < DRAWS * ranks);
    drawn[ticket]++;
  }
  GA_Igop(drawn, DRAWS * ranks, "+");
  for (int i = 0; i < DRAWS * ranks; i++) CHECK(drawn[i] == 1);
  report("read_and_increment", drawn, DRAWS * ranks * sizeof(int));
  free(drawn);
  GA_Destroy(array);
}

static void matrix_multiply(void) {
  enum { N = 70 };
  static double values[N][N], product[N][N];
  int low[] = {0, 0}, high[] = {N - 1, N - 1}, width = N;
  const int a = create(C_DBL, 2, (int[]){N, N}), c = create(C_DBL, 2, (int[]){N, N});
  for (int i = 0; i < N * N; i++) values[i / N][i % N] = i * 13 % 17 - 8;
  values[N - 2][3] = 99;
  if (me == 0) NGA_Put(a, low, high, values, &width);
  GA_Dgemm('N', 'T', N, N, N, 2, a, a, 0, c);
  NGA_Get(c, low, high, product, &width);
  for (int i = 0; i < N * N; i++) {
    double sum = 0;
    for (int k = 0; k < N; k++) sum += values[i / N][k] * values[i % N][k];
    CHECK(product[i / N][i % N] == 2 * sum);
  }
  report("matrix_multiply", product, sizeof product);

  double largest = 0;
  int place[2];
  NGA_Select_elem(a, "max", &largest, place);
  CHECK(largest == 99 && place[0] == N - 2 && place[1] == 3);
  GA_Destroy(c);
  GA_Destroy(a);
}

/* The odd and the even ranks each work on an array of their own. */
static void subgroups(void) {
  enum { COUNT = 50 };
  int members[ranks], size = 0;
  for (int rank = me % 2; rank < ranks; rank += 2) members[size++] = rank;
  const int group = GA_Pgroup_create(members, size);
  /* In turn, because Open MPI 4 confuses the windows that two groups create at the same time. */
  int array = 0;
  for (int turn = 0; turn < 2; turn++) {
    if (me % 2 == turn)
      array = NGA_Create_config(C_LONG, 1, (int[]){COUNT}, "array", nullptr, group);
    GA_Sync();
  }
  GA_Zero(array);
  long values[COUNT], sums[COUNT], factor = 1 + me % 2;
  int low = 0, high = COUNT - 1, last = me;
  for (int i = 0; i < COUNT; i++) values[i] = i;
  NGA_Acc(array, &low, &high, values, nullptr, &factor);
  GA_Pgroup_sync(group);
  NGA_Get(array, &low, &high, sums, nullptr);
  for (int i = 0; i < COUNT; i++) CHECK(sums[i] == i * factor * size);
  GA_Pgroup_brdcst(group, &last, sizeof last, size - 1);
  CHECK(last == members[size - 1]);
  report("subgroups", sums, sizeof sums);
  GA_Destroy(array);
  GA_Pgroup_destroy(group);
  GA_Sync();
}

/* Each node holds a copy. However the ARMCI counts nodes, the merged copies hold every term once.
 */
static void mirrored(void) {
  enum { COUNT = 64 };
  const int array =
      NGA_Create_config(C_DBL, 1, (int[]){COUNT}, "array", nullptr, GA_Pgroup_get_mirror());
  GA_Zero(array);
  double values[COUNT], sums[COUNT], one = 1;
  int low = 0, high = COUNT - 1;
  for (int i = 0; i < COUNT; i++) values[i] = i;
  NGA_Acc(array, &low, &high, values, nullptr, &one);
  GA_Merge_mirrored(array);
  NGA_Get(array, &low, &high, sums, nullptr);
  for (int i = 0; i < COUNT; i++) CHECK(sums[i] == i * ranks);
  report("mirrored", sums, sizeof sums);
  GA_Destroy(array);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  GA_Initialize();
  CHECK(MA_init(C_DBL, 1000000, 1000000));
  me = GA_Nodeid();
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  CHECK(GA_Nnodes() == ranks);

  put_and_get();
  long_rows();
  accumulate_under_contention();
  gather_and_scatter();
  read_and_increment(C_INT);
  read_and_increment(C_LONG);
  matrix_multiply();
  subgroups();
  mirrored();

  if (me == 0) puts("done");
  GA_Terminate();
  MPI_Finalize();
  return 0;
}
