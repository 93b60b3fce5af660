// Survives the loss of a rank. Every few steps each rank saves its share of the cells, in its own
// memory and in its neighbour's. When a rank dies, the others form a new group, share the cells out
// again, fetch them from the last checkpoint and go on. The answer is that of an undisturbed run.
//
//   gaspi_run -n 4 --tolerate-failures checkpoint [VICTIM...]
//
// The VICTIM ranks (by default rank 1) kill themselves on the way, one after the other.
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "example.h"

enum { SEGMENT = 0, QUEUE = 0, MOST_RANKS = 1024 };
enum { CELLS = 10000, STEPS = 200, STEPS_PER_CHECKPOINT = 10, STEPS_PER_CRASH = 47 };

// A rank uses only its own share of each array, and in `saved` also its neighbour's. Checkpoints
// take turns, so a death in the middle of one leaves the one before it whole.
struct segment {
  unsigned long cells[CELLS];
  unsigned long saved[2][CELLS];
};

// The ranks that are at work.
struct team {
  gaspi_group_t group;
  int size;
  int me;
  gaspi_rank_t ranks[MOST_RANKS];
};

// The checkpoints that are known to be complete, and the step that the last one was taken before.
struct history {
  int count;
  int step;
};

struct share {
  size_t begin, end;
};

static struct share share_of(const struct team* team, int member) {
  return (struct share){(size_t)CELLS * member / team->size,
                        (size_t)CELLS * (member + 1) / team->size};
}

static gaspi_rank_t keeper_of(const struct team* team, int member) {
  return team->ranks[(member + 1) % team->size];
}

static gaspi_offset_t saved_offset(int checkpoint, size_t cell) {
  return offsetof(struct segment, saved) + (checkpoint % 2 * CELLS + cell) * sizeof(long);
}

static void start(unsigned long* cells, struct share share) {
  for (size_t cell = share.begin; cell < share.end; ++cell) cells[cell] = cell;
}

static unsigned long sum_of(const unsigned long* cells, struct share share) {
  unsigned long sum = 0;
  for (size_t cell = share.begin; cell < share.end; ++cell) sum += cells[cell];
  return sum;
}

// The computation: every cell depends on the sum of all, so that every step needs every rank.
static void stir(unsigned long* cells, struct share share, unsigned long sum) {
  for (size_t cell = share.begin; cell < share.end; ++cell) {
    cells[cell] = (cells[cell] ^ cells[cell] >> 29) * 6364136223846793005UL + sum;
  }
}

static bool add_up(const struct team* team, const unsigned long* cells, unsigned long* sum) {
  *sum = sum_of(cells, share_of(team, team->me));
  return gaspi_allreduce(sum, sum, 1, GASPI_OP_SUM, GASPI_TYPE_ULONG, team->group, GASPI_BLOCK) ==
         GASPI_SUCCESS;
}

static bool save(const struct team* team, struct segment* memory, int checkpoint) {
  const struct share mine = share_of(team, team->me);
  const size_t size = (mine.end - mine.begin) * sizeof(long);
  const gaspi_offset_t offset = saved_offset(checkpoint, mine.begin);
  memcpy((char*)memory + offset, &memory->cells[mine.begin], size);
  MUST(gaspi_write(SEGMENT, offset, keeper_of(team, team->me), SEGMENT, offset, size, QUEUE,
                   GASPI_BLOCK));
  // The barrier delivers the writes.
  return gaspi_wait(QUEUE, GASPI_BLOCK) == GASPI_SUCCESS &&
         gaspi_barrier(team->group, GASPI_BLOCK) == GASPI_SUCCESS;
}

static struct team gather_survivors(const struct team* old, gaspi_state_t* states) {
  // A ping finds a death that this rank has not yet heard of.
  for (int member = 0; member < old->size; ++member)
    gaspi_proc_ping(old->ranks[member], GASPI_BLOCK);
  MUST(gaspi_state_vec_get(states));

  struct team team = {0};
  MUST(gaspi_group_create(&team.group));
  for (int member = 0; member < old->size; ++member) {
    if (states[old->ranks[member]] != GASPI_STATE_HEALTHY) continue;
    if (member == old->me) team.me = team.size;
    team.ranks[team.size++] = old->ranks[member];
    MUST(gaspi_group_add(team.group, old->ranks[member]));
  }
  MUST(gaspi_group_commit(team.group, GASPI_BLOCK));
  if (old->group != GASPI_GROUP_ALL) MUST(gaspi_group_delete(old->group));
  return team;
}

// Goes back to the last checkpoint with a smaller team. A second death meanwhile ends the program.
static void recover(struct team* team, struct history* history, struct segment* memory) {
  gaspi_state_t states[MOST_RANKS];
  const struct team old = *team;
  *team = gather_survivors(&old, states);
  // The last barrier may have succeeded on some ranks and failed on others.
  MUST(
      gaspi_allreduce(history, history, 2, GASPI_OP_MIN, GASPI_TYPE_INT, team->group, GASPI_BLOCK));

  const struct share mine = share_of(team, team->me);
  for (int member = 0; member < old.size; ++member) {
    const struct share theirs = share_of(&old, member);
    const size_t begin = theirs.begin > mine.begin ? theirs.begin : mine.begin;
    const size_t end = theirs.end < mine.end ? theirs.end : mine.end;
    if (begin >= end) continue;
    const bool alive = states[old.ranks[member]] == GASPI_STATE_HEALTHY;
    MUST(gaspi_read(
        SEGMENT, begin * sizeof(long), alive ? old.ranks[member] : keeper_of(&old, member), SEGMENT,
        saved_offset(history->count - 1, begin), (end - begin) * sizeof(long), QUEUE, GASPI_BLOCK));
  }
  MUST(gaspi_wait(QUEUE, GASPI_BLOCK));
  if (!save(team, memory, history->count++)) MUST(GASPI_ERROR);
  if (team->me == 0) printf("Back to step %d, with a team of %d\n", history->step, team->size);
}

static unsigned long compute_together(struct team* team, struct segment* memory, int crash_step) {
  start(memory->cells, share_of(team, team->me));
  if (!save(team, memory, 0)) MUST(GASPI_ERROR);
  struct history history = {.count = 1, .step = 0};

  for (int step = 0;;) {
    if (step == crash_step) raise(SIGKILL);
    unsigned long sum;
    bool fine = add_up(team, memory->cells, &sum);
    if (fine && step == STEPS) return sum;
    if (fine) stir(memory->cells, share_of(team, team->me), sum);
    if (fine && ++step % STEPS_PER_CHECKPOINT == 0) {
      fine = save(team, memory, history.count);
      if (fine) history = (struct history){history.count + 1, step};
    }
    if (!fine) {
      recover(team, &history, memory);
      step = history.step;
    }
  }
}

static unsigned long compute_alone(unsigned long* cells) {
  const struct share all = {0, CELLS};
  start(cells, all);
  for (int step = 0; step < STEPS; ++step) stir(cells, all, sum_of(cells, all));
  return sum_of(cells, all);
}

int main(int argc, char** argv) {
  setvbuf(stdout, nullptr, _IOLBF, 0);  // a rank that dies flushes nothing
  gaspi_rank_t rank, ranks;
  gaspi_pointer_t memory;
  MUST(gaspi_proc_init(GASPI_BLOCK));
  MUST(gaspi_proc_rank(&rank));
  MUST(gaspi_proc_num(&ranks));
  if (ranks < 2 || ranks > MOST_RANKS) {
    fprintf(stderr, "This example needs 2 to %d ranks\n", MOST_RANKS);
    return EXIT_FAILURE;
  }
  MUST(gaspi_segment_create(SEGMENT, sizeof(struct segment), GASPI_GROUP_ALL, GASPI_BLOCK,
                            GASPI_ALLOC_DEFAULT));
  MUST(gaspi_segment_ptr(SEGMENT, &memory));

  int crash_step = argc == 1 && rank == 1 ? STEPS_PER_CRASH : -1;
  for (int turn = 1; turn < argc; ++turn) {
    if (number_argument("VICTIM", argv[turn], 0, ranks - 1) == rank)
      crash_step = turn * STEPS_PER_CRASH;
  }

  struct team team = {.group = GASPI_GROUP_ALL, .size = ranks, .me = rank};
  MUST(gaspi_group_ranks(team.group, team.ranks));
  const unsigned long sum = compute_together(&team, memory, crash_step);
  const bool right = team.me != 0 || sum == compute_alone(((struct segment*)memory)->cells);
  if (team.me == 0) {
    printf("%d of %d ranks finished: sum %016lx %s the serial run\n", team.size, ranks, sum,
           right ? "matches" : "DIFFERS from");
  }
  MUST(gaspi_proc_term(GASPI_BLOCK));
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
