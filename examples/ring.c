// Passes a token around a ring of ranks with notified writes, the heart of GASPI: the sender puts
// data straight into the receiver's segment, and a notification tells the receiver that it is
// there.
//
//   gaspi_run -n 4 ring
#include <stddef.h>

#include "example.h"

enum { SEGMENT = 0, QUEUE = 0, TOKEN_ARRIVED = 0, LAPS = 100 };

struct mailbox {
  long incoming;
  long outgoing;
};

static void send_token(struct mailbox* mailbox, long token, gaspi_rank_t to) {
  mailbox->outgoing = token;
  MUST(gaspi_write_notify(SEGMENT, offsetof(struct mailbox, outgoing), to, SEGMENT,
                          offsetof(struct mailbox, incoming), sizeof token, TOKEN_ARRIVED, 1, QUEUE,
                          GASPI_BLOCK));
  // Frees the queue's entry, and `outgoing` for the next token.
  MUST(gaspi_wait(QUEUE, GASPI_BLOCK));
}

static long receive_token(const struct mailbox* mailbox) {
  gaspi_notification_id_t id;
  MUST(gaspi_notify_waitsome(SEGMENT, TOKEN_ARRIVED, 1, &id, GASPI_BLOCK));
  MUST(gaspi_notify_reset(SEGMENT, id, nullptr));
  return mailbox->incoming;
}

int main(void) {
  gaspi_rank_t rank, ranks;
  gaspi_pointer_t mailbox;
  MUST(gaspi_proc_init(GASPI_BLOCK));
  MUST(gaspi_proc_rank(&rank));
  MUST(gaspi_proc_num(&ranks));
  MUST(gaspi_segment_create(SEGMENT, sizeof(struct mailbox), GASPI_GROUP_ALL, GASPI_BLOCK,
                            GASPI_ALLOC_DEFAULT));
  MUST(gaspi_segment_ptr(SEGMENT, &mailbox));

  // The token counts its hops. Rank 0 starts each lap and ends it.
  long token = 0;
  for (int lap = 0; lap < LAPS; ++lap) {
    if (rank != 0) token = receive_token(mailbox);
    send_token(mailbox, token + 1, (rank + 1) % ranks);
    if (rank == 0) token = receive_token(mailbox);
  }
  if (rank == 0) printf("The token made %ld hops in %d laps of %d ranks\n", token, LAPS, ranks);

  MUST(gaspi_proc_term(GASPI_BLOCK));
  return rank != 0 || token == (long)LAPS * ranks ? EXIT_SUCCESS : EXIT_FAILURE;
}
