// Heat spreading through a square plate, which is cut into one tile for each rank. In every step a
// rank sends its tile's edges to its neighbours, and computes the tile's inside while they travel.
// At the end rank 0 solves the whole plate alone, and the two results must agree bit for bit.
//
//   gaspi_run -n 4 heat [SIZE [STEPS]]
#include <GASPIX_Cart.h>
#include <stdbool.h>
#include <string.h>

#include "example.h"

enum { SEGMENT = 0, QUEUE = 0 };

// In pairs, so that `side ^ 1` is the opposite side.
enum side { NORTH, SOUTH, WEST, EAST, SIDES };

// A rectangle of the plate. Its cells are framed by a halo, which holds copies of the neighbours'
// edges, or 0 at the plate's cold border.
struct tile {
  int top, left, rows, columns;
  double *now, *next;
};

static size_t cell(const struct tile* tile, int row, int column) {
  return (size_t)(row + 1) * (tile->columns + 2) + (column + 1);
}

static int first_of_share(int size, int shares, int share) {
  return (int)((long)size * share / shares);
}

static struct tile make_tile(int size, const int shape[2], const int place[2]) {
  struct tile tile = {.top = first_of_share(size, shape[0], place[0]),
                      .left = first_of_share(size, shape[1], place[1])};
  tile.rows = first_of_share(size, shape[0], place[0] + 1) - tile.top;
  tile.columns = first_of_share(size, shape[1], place[1] + 1) - tile.left;
  const size_t cells = cell(&tile, tile.rows, tile.columns) + 1;
  tile.now = calloc(cells, sizeof(double));
  tile.next = calloc(cells, sizeof(double));
  if (tile.now == nullptr || tile.next == nullptr) MUST(GASPI_ERR_MEMALLOC);
  for (int row = 0; row < tile.rows; ++row) {
    for (int column = 0; column < tile.columns; ++column) {
      tile.now[cell(&tile, row, column)] = (7 * (tile.top + row) + 3 * (tile.left + column)) % 101;
    }
  }
  return tile;
}

// Computes the next temperatures of the rows [top, bottom) and columns [left, right).
static void diffuse(const struct tile* tile, int top, int bottom, int left, int right) {
  const size_t down = tile->columns + 2;
  const double* restrict now = tile->now;
  double* restrict next = tile->next;
  for (int row = top; row < bottom; ++row) {
    for (size_t at = cell(tile, row, left); at < cell(tile, row, right); ++at) {
      next[at] = 0.2 * (now[at] + now[at - down] + now[at + down] + now[at - 1] + now[at + 1]);
    }
  }
}

static void advance(struct tile* tile) {
  double* const old = tile->now;
  tile->now = tile->next;
  tile->next = old;
}

// Frees a tile, and gives a sum of its cells' bits and places that does not depend on the tiling.
static unsigned long finish(struct tile* tile, int size) {
  unsigned long checksum = 0;
  for (int row = 0; row < tile->rows; ++row) {
    for (int column = 0; column < tile->columns; ++column) {
      unsigned long bits;
      memcpy(&bits, &tile->now[cell(tile, row, column)], sizeof bits);
      const unsigned long place = (unsigned long)(tile->top + row) * size + tile->left + column;
      checksum += (bits ^ bits >> 32) * (2 * place + 1);
    }
  }
  free(tile->now);
  free(tile->next);
  return checksum;
}

// The cells along one side of a tile: its own edge at depth 0, the halo at depth -1.
struct line {
  double* first;
  size_t stride;
  int length;
};

static struct line line_along(const struct tile* tile, enum side side, int depth) {
  const int row = side == NORTH ? depth : side == SOUTH ? tile->rows - 1 - depth : 0;
  const int column = side == WEST ? depth : side == EAST ? tile->columns - 1 - depth : 0;
  double* const first = &tile->now[cell(tile, row, column)];
  return side == NORTH || side == SOUTH ? (struct line){first, 1, tile->columns}
                                        : (struct line){first, tile->columns + 2, tile->rows};
}

// The segment is a row of slots that each hold one edge. A neighbour can be one step ahead, so each
// side has an inbox for even steps and one for odd steps. An inbox's index is its notification too.
struct exchange {
  gaspi_rank_t neighbours[SIDES];
  double* slots;
  size_t slot_length;
};

enum { SLOTS = 3 * SIDES };
static int inbox(int step, enum side side) { return step % 2 * SIDES + side; }
static int outbox(enum side side) { return 2 * SIDES + side; }

static void send_edges(const struct exchange* exchange, const struct tile* tile, int step) {
  const size_t slot_size = exchange->slot_length * sizeof(double);
  MUST(gaspi_wait(QUEUE, GASPI_BLOCK));  // the last step's edges have left the outboxes
  for (enum side side = 0; side < SIDES; ++side) {
    if (exchange->neighbours[side] == GASPIX_NO_RANK) continue;
    const struct line edge = line_along(tile, side, 0);
    double* const packed = exchange->slots + outbox(side) * exchange->slot_length;
    for (int index = 0; index < edge.length; ++index)
      packed[index] = edge.first[index * edge.stride];
    const int theirs = inbox(step, side ^ 1);
    MUST(gaspi_write_notify(SEGMENT, outbox(side) * slot_size, exchange->neighbours[side], SEGMENT,
                            theirs * slot_size, edge.length * sizeof(double), theirs, 1, QUEUE,
                            GASPI_BLOCK));
  }
}

// Takes the neighbours' edges in the order of their arrival.
static void receive_halo(const struct exchange* exchange, const struct tile* tile, int step) {
  for (enum side expected = 0; expected < SIDES; ++expected) {
    if (exchange->neighbours[expected] == GASPIX_NO_RANK) continue;
    gaspi_notification_id_t slot;
    MUST(gaspi_notify_waitsome(SEGMENT, inbox(step, 0), SIDES, &slot, GASPI_BLOCK));
    MUST(gaspi_notify_reset(SEGMENT, slot, nullptr));
    const struct line halo = line_along(tile, slot % SIDES, -1);
    const double* const packed = exchange->slots + slot * exchange->slot_length;
    for (int index = 0; index < halo.length; ++index)
      halo.first[index * halo.stride] = packed[index];
  }
}

static unsigned long solve_together(int size, int steps, const int shape[2], gaspi_rank_t rank) {
  // The library seats the ranks so that neighbours on the plate are close in the machine.
  struct exchange exchange = {.slot_length = size};
  gaspix_cart_t grid;
  int place[2];
  MUST(gaspix_cart_create(GASPI_GROUP_ALL, 2, shape, nullptr, nullptr, &grid, GASPI_BLOCK));
  MUST(gaspix_cart_coords(grid, rank, place));
  MUST(gaspix_cart_shift(grid, 0, 1, &exchange.neighbours[NORTH], &exchange.neighbours[SOUTH]));
  MUST(gaspix_cart_shift(grid, 1, 1, &exchange.neighbours[WEST], &exchange.neighbours[EAST]));
  MUST(gaspix_cart_free(grid));

  gaspi_pointer_t slots;
  MUST(gaspi_segment_create(SEGMENT, SLOTS * exchange.slot_length * sizeof(double), GASPI_GROUP_ALL,
                            GASPI_BLOCK, GASPI_ALLOC_DEFAULT));
  MUST(gaspi_segment_ptr(SEGMENT, &slots));
  exchange.slots = slots;

  struct tile tile = make_tile(size, shape, place);
  const int rows = tile.rows, columns = tile.columns;
  for (int step = 0; step < steps; ++step) {
    send_edges(&exchange, &tile, step);
    diffuse(&tile, 1, rows - 1, 1, columns - 1);  // needs no halo
    receive_halo(&exchange, &tile, step);
    diffuse(&tile, 0, 1, 0, columns);
    diffuse(&tile, rows - 1, rows, 0, columns);
    diffuse(&tile, 0, rows, 0, 1);
    diffuse(&tile, 0, rows, columns - 1, columns);
    advance(&tile);
  }

  unsigned long checksum = finish(&tile, size);
  MUST(gaspi_allreduce(&checksum, &checksum, 1, GASPI_OP_SUM, GASPI_TYPE_ULONG, GASPI_GROUP_ALL,
                       GASPI_BLOCK));
  return checksum;
}

static unsigned long solve_alone(int size, int steps) {
  struct tile plate = make_tile(size, (int[]){1, 1}, (int[]){0, 0});
  for (int step = 0; step < steps; ++step) {
    diffuse(&plate, 0, size, 0, size);
    advance(&plate);
  }
  return finish(&plate, size);
}

int main(int argc, char** argv) {
  gaspi_rank_t rank, ranks;
  MUST(gaspi_proc_init(GASPI_BLOCK));
  MUST(gaspi_proc_rank(&rank));
  MUST(gaspi_proc_num(&ranks));

  int shape[2] = {0, 0};
  MUST(gaspix_cart_dims(ranks, 2, shape));
  const int size = number_argument("SIZE", argc > 1 ? argv[1] : "512", shape[0], 1000000);
  const int steps = number_argument("STEPS", argc > 2 ? argv[2] : "200", 0, 1000000000);

  const unsigned long checksum = solve_together(size, steps, shape, rank);
  MUST(gaspi_proc_term(GASPI_BLOCK));
  if (rank != 0) return EXIT_SUCCESS;

  const bool right = checksum == solve_alone(size, steps);
  printf("%d x %d cells on %d x %d ranks, %d steps: checksum %016lx %s the serial run\n", size,
         size, shape[0], shape[1], steps, checksum, right ? "matches" : "DIFFERS from");
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
