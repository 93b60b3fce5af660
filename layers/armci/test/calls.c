/* What Global Arrays does not reach, through ARMCI-MPI's own header, whose layouts we must match.
 * With an argument, it makes that mistake instead. */
#include <GASPI.h>
#include <armci.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "layers/armci/test/check.h"

enum { MOST_RANKS = 8, BYTES = 3 << 20 };

static int me, ranks, next;
static void* blocks[MOST_RANKS];

static void clear_blocks(void) {
  ARMCI_Barrier();
  memset(blocks[me], 0, BYTES);
  ARMCI_Barrier();
}

static void eight_levels(void) {
  enum { ROW = 3, SIZE = ROW << 8 };
  int count[9] = {ROW}, dense[8], sparse[8];
  char data[SIZE], copy[SIZE];
  for (int level = 0; level < 8; level++) {
    count[level + 1] = 2;
    dense[level] = ROW << level;
    sparse[level] = level == 0 ? 5 : 2 * sparse[level - 1] + 1;
  }
  for (int i = 0; i < SIZE; i++) data[i] = (char)(i % 127 + 1);
  clear_blocks();
  ARMCI_PutS(data, dense, blocks[next], sparse, count, 8, next);
  ARMCI_GetS(blocks[next], sparse, copy, dense, count, 8, next);
  CHECK(memcmp(copy, data, SIZE) == 0);
  ARMCI_Barrier();
  for (int i = 0; i < SIZE; i++) {
    int offset = i % ROW;
    for (int level = 0; level < 8; level++) offset += (i / ROW >> level & 1) * sparse[level];
    CHECK(((char*)blocks[me])[offset] == data[i]);
  }
  memset(copy, 0, SIZE);
  armci_write_strided(blocks[me], 8, sparse, count, copy);
  CHECK(memcmp(copy, data, SIZE) == 0);
  memset(blocks[me], 0, BYTES);
  armci_read_strided(blocks[me], 8, sparse, count, data);
  CHECK(memcmp((char*)blocks[me] + sparse[7], data + dense[7], ROW) == 0);
}

/* Short and long transfers take different paths, and must still keep their order. */
static void order_across_sizes(void) {
  static int data[BYTES / sizeof(int)], copy[BYTES / sizeof(int)];
  int one = 1;
  clear_blocks();
  for (int turn = 1; turn <= 3; turn++) {
    data[0] = data[1] = data[BYTES / sizeof(int) - 1] = 10 * turn;
    ARMCI_Put(&one, blocks[next], sizeof one, next);
    ARMCI_Put(data, blocks[next], BYTES, next);
    ARMCI_Acc(ARMCI_ACC_INT, &turn, &one, (int*)blocks[next] + 1, sizeof one, next);
    ARMCI_Get(blocks[next], copy, BYTES, next);
    data[1] += turn;
    CHECK(memcmp(copy, data, BYTES) == 0);
  }
}

static void many_gets_under_way(void) {
  enum { GETS = 300 };
  long values[GETS] = {0};
  armci_hdl_t own_handles[GETS], shared_handle;
  ARMCI_Barrier();
  for (int i = 0; i < GETS; i++) ((long*)blocks[me])[i] = 1000 * me + i;
  ARMCI_Barrier();
  ARMCI_INIT_HANDLE(&shared_handle);
  for (int i = 0; i < GETS; i++) {
    ARMCI_INIT_HANDLE(&own_handles[i]);
    ARMCI_NbGet((long*)blocks[i % ranks] + i, &values[i], sizeof(long), i % ranks,
                i < GETS / 2 ? &own_handles[i] : &shared_handle);
  }
  for (int i = 0; i < GETS; i++) {
    while (ARMCI_Test(&own_handles[i]) != 0) usleep(100);
    if (i == GETS / 2) ARMCI_Wait(&shared_handle);
    CHECK(values[i] == 1000 * (i % ranks) + i);
  }
}

/* The target makes no call until the flag is set. */
static void the_target_need_not_help(void) {
  double one = 1, seen = 0;
  volatile double* sum = blocks[me];
  clear_blocks();
  if (me == 0) {
    for (int rank = 0; rank < ranks; rank++) {
      ARMCI_Acc(ARMCI_ACC_DBL, &one, &one, blocks[rank], sizeof one, rank);
      ARMCI_Fence(rank);
      ARMCI_Get(blocks[rank], &seen, sizeof seen, rank);
      CHECK(seen == 1);
      ARMCI_Put_flag(&one, (double*)blocks[rank] + 1, sizeof one, (int*)blocks[rank] + 4, 7, rank);
    }
  }
  while (__atomic_load_n((int*)blocks[me] + 4, __ATOMIC_ACQUIRE) != 7) usleep(100);
  CHECK(sum[0] == 1 && sum[1] == 1);
}

static void swaps_and_mutexes(void) {
  enum { TURNS = 15 };
  clear_blocks();
  long wide = LONG_MAX - me, old = 0;
  int narrow = -5;
  ARMCI_Rmw(ARMCI_SWAP_LONG, &wide, (long*)blocks[next] + 1, 0, next);
  ARMCI_Rmw(ARMCI_FETCH_AND_ADD_LONG, &old, (long*)blocks[next] + 1, -1, next);
  CHECK(wide == 0 && old == LONG_MAX - me);
  ARMCI_Rmw(ARMCI_SWAP, &narrow, (int*)blocks[next] + 4, 0, next);
  ARMCI_Rmw(ARMCI_FETCH_AND_ADD, &narrow, (int*)blocks[next] + 4, 6, next);
  CHECK(narrow == -5);
  ARMCI_Get((long*)blocks[next] + 2, &old, sizeof old, next);
  CHECK(old == 1); /* nothing carried into the neighbour */

  ARMCI_Create_mutexes(me == ranks - 1 ? 2 : 0);
  for (int turn = 0; turn < TURNS; turn++) {
    ARMCI_Lock(1, ranks - 1);
    ARMCI_Get(blocks[0], &narrow, sizeof narrow, 0);
    usleep(50);
    narrow++;
    ARMCI_Put(&narrow, blocks[0], sizeof narrow, 0);
    ARMCI_Unlock(1, ranks - 1);
  }
  ARMCI_Destroy_mutexes();
  CHECK(me != 0 || *(int*)blocks[0] == TURNS * ranks);
}

/* Arrays come and go in mixed order. Some are empty on a rank, and some outgrow their segment. */
static void many_arrays(int count) {
  enum { LIVE = 300 };
  static void* arrays[LIVE][MOST_RANKS];
  static int marks[LIVE];
  for (int turn = 1; turn <= count; turn++) {
    const int slot = turn * 7 % LIVE;
    if (marks[slot] != 0) {
      CHECK(!arrays[slot][me] || *(int*)arrays[slot][me] == marks[slot]);
      ARMCI_Free(arrays[slot][me]);
    }
    const long size = (turn + me) % 9 == 0 ? 0 : turn % 400 == 0 ? 40000L * turn : 4 + turn % 5000;
    CHECK(ARMCI_Malloc(arrays[slot], size) == 0 && (arrays[slot][me] != nullptr) == (size != 0));
    marks[slot] = turn;
    if (arrays[slot][next]) ARMCI_Put(&turn, arrays[slot][next], sizeof turn, next);
    if (turn % 100 == 0) ARMCI_Barrier();
  }
  gaspi_number_t segments = 0;
  CHECK(gaspi_segment_num(&segments) == GASPI_SUCCESS && segments < 10);
}

/* Each array needs a new segment, which gets the id of the last. */
static void growing_arrays(void) {
  void* array[MOST_RANKS];
  for (int megabytes = 17; megabytes <= 19; megabytes++) {
    CHECK(ARMCI_Malloc(array, megabytes << 20) == 0);
    ARMCI_Put(&megabytes, (char*)array[next] + (megabytes << 20) - 4, 4, next);
    ARMCI_Barrier();
    CHECK(*(int*)((char*)array[me] + (megabytes << 20) - 4) == megabytes);
    ARMCI_Free(array[me]);
  }
}

static void locality_and_messages(void) {
  const int domain = armci_domain_my_id(ARMCI_DOMAIN_SMP);
  int neighbours = 1;
  armci_msg_gop_scope(SCOPE_NODE, &neighbours, 1, "+", ARMCI_INT);
  CHECK(neighbours == armci_domain_nprocs(ARMCI_DOMAIN_SMP, domain));
  ARMCI_Barrier();
  *(int*)blocks[me] = me;
  ARMCI_Barrier();
  for (int i = 0; i < neighbours; i++) {
    const int rank = armci_domain_glob_proc_id(ARMCI_DOMAIN_SMP, domain, i);
    CHECK(ARMCI_Same_node(rank) && *(int*)blocks[rank] == rank);
  }

  int root, up, left, right, below = 1, part = 0, length = 0;
  armci_msg_bintree(SCOPE_ALL, &root, &up, &left, &right);
  for (int child = 0; child < 2; child++) {
    if ((child ? right : left) < 0) continue;
    armci_msg_rcv(5, &part, sizeof part, &length, child ? right : left);
    CHECK(length == sizeof part);
    below += part;
  }
  if (me != root) armci_msg_snd(5, &below, sizeof below, up);
  CHECK(me != root || below == ranks);

  double value = -1.0 - me;
  armci_msg_dgop(&value, 1, "absmax");
  CHECK(value == ranks);
  if (me == 0) printf("%d domains\n", armci_domain_count(ARMCI_DOMAIN_SMP));
}

static void make_mistake(const char* mistake) {
  double data[8] = {0};
  int count[] = {16, 2}, stride = 16, short_stride = 8;
  char* end = (char*)blocks[next] + BYTES;
  if (!strcmp(mistake, "address")) ARMCI_Put(data, data, 8, next);
  if (!strcmp(mistake, "overrun")) ARMCI_GetS(end - 31, &stride, data, &stride, count, 1, next);
  if (!strcmp(mistake, "stride"))
    ARMCI_PutS(data, &stride, end - 64, &short_stride, count, 1, next);
  if (!strcmp(mistake, "type"))
    ARMCI_AccS(6, data, data, nullptr, end - 64, nullptr, count, 0, next);
  if (!strcmp(mistake, "rank")) ARMCI_Rmw(ARMCI_SWAP, data, end - 64, 0, ranks);
  if (!strcmp(mistake, "mutex")) ARMCI_Lock(0, next);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  ARMCI_Init();
  me = armci_msg_me();
  ranks = armci_msg_nproc();
  next = (me + 1) % ranks;
  CHECK(ranks <= MOST_RANKS);
  if (argc == 1) {
    growing_arrays();
    CHECK(ARMCI_Malloc(blocks, me == 0 ? 1L << 50 : 8) != 0);
  }
  CHECK(ARMCI_Malloc(blocks, BYTES) == 0);
  if (argc > 1) {
    make_mistake(argv[1]);
  } else {
    eight_levels();
    order_across_sizes();
    many_gets_under_way();
    the_target_need_not_help();
    swaps_and_mutexes();
    many_arrays(2000);
    locality_and_messages();
  }
  ARMCI_Finalize();
  MPI_Finalize();
  return 0;
}
