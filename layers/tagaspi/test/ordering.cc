// Successors destroy every source and inspect every destination, so one that runs early is seen.
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <numeric>
#include <span>

#include "layers/tagaspi/test/scenario.h"
#include "layers/tagaspi/test/tasks.h"

namespace gasket::tagaspi::scenario {
namespace {

using Word = std::uint64_t;

constexpr unsigned kChannels = MOST_PAIRS / 3;
constexpr std::size_t kMostWords = 32768;

// A peer is at most one round ahead, so two inboxes suffice.
struct Channel {
  Word outbox[kMostWords];
  Word inbox[2][kMostWords];
  Word readable[kMostWords];
  Word read_back[kMostWords];
};

Channel* channels;
std::atomic<long> successors_run;

gaspi_offset_t offset_of(const Word* word) {
  return reinterpret_cast<const char*>(word) - reinterpret_cast<const char*>(channels);
}

bool counts_up(std::span<const Word> words, Word first) {
  return std::all_of(words.begin(), words.end(), [&](Word word) { return word == first++; });
}

Word first_word(long round, unsigned index, gaspi_rank_t rank) {
  return Word(round + 1) << 40 | Word(index) << 32 | Word(rank) << 24;
}

// A transfer as a list of its two halves.
struct Halves {
  Halves(const Word* here, const Word* there, std::size_t words)
      : local{offset_of(here), offset_of(here + words / 2)},
        remote{offset_of(there), offset_of(there + words / 2)},
        sizes{words / 2 * sizeof(Word), (words - words / 2) * sizeof(Word)} {}

  gaspi_segment_id_t segments[2] = {0, 0};
  gaspi_offset_t local[2];
  gaspi_offset_t remote[2];
  gaspi_size_t sizes[2];
};

// What one channel does in one round.
struct Step {
  long round;
  unsigned index;

  gaspi_rank_t peer = my_rank() ^ 1;
  Channel* channel = channels + index;
  long serial = round * kChannels + index;
  long form = (round + index) % 4;
  std::size_t words = serial % 97 == 0 ? kMostWords : 1 + serial % 61;
  gaspi_notification_id_t id = 2 * (round % 2 * kChannels + index);  // and the next one
  gaspi_notification_t value = round + 1;

  Word* inbox() const { return channel->inbox[round % 2]; }
  bool notifies_twice() const { return form == 3; }

  void send() const {
    std::iota(channel->outbox, channel->outbox + words, first_word(round, index, my_rank()));
    gaspi_queue_id_t queue = 0;
    MUST(tagaspi_queue_group_get_queue(0, &queue));
    Halves h(channel->outbox, inbox(), words);
    const gaspi_size_t size = words * sizeof(Word);
    if (form == 0) {
      MUST(tagaspi_write_notify(0, h.local[0], peer, 0, h.remote[0], size, id, value, queue));
    } else if (form == 1) {
      MUST(tagaspi_write(0, h.local[0], peer, 0, h.remote[0], size, queue));
      MUST(tagaspi_notify(0, peer, id, value, queue));
    } else if (form == 2) {
      MUST(tagaspi_write_list_notify(2, h.segments, h.local, peer, h.segments, h.remote, h.sizes, 0,
                                     id, value, queue));
    } else {
      MUST(tagaspi_notify(0, peer, id + 1, value, queue));
      MUST(tagaspi_write_list(2, h.segments, h.local, peer, h.segments, h.remote, h.sizes, queue));
      MUST(tagaspi_notify(0, peer, id, value, queue));
    }
  }

  void read() const {
    std::fill_n(channel->read_back, words, 0);
    gaspi_queue_id_t queue = 0;
    MUST(tagaspi_queue_group_get_queue(1, &queue));
    Halves h(channel->read_back, channel->readable, words);
    if (form % 2 == 0) {
      MUST(tagaspi_read(0, h.local[0], peer, 0, h.remote[0], words * sizeof(Word), queue));
    } else {
      MUST(tagaspi_read_list(2, h.segments, h.local, peer, h.segments, h.remote, h.sizes, queue));
    }
  }
};

void start_step(const Step& step) {
  static gaspi_notification_t seen[kChannels][2];
  gaspi_notification_t* const values = seen[step.index];
  chain(
      [=] {
        MUST(step.notifies_twice() ? tagaspi_notify_async_waitall(0, step.id, 2, values)
                                   : tagaspi_notify_async_wait(0, step.id, values));
      },
      [=] {
        REQUIRE(values[0] == step.value);
        REQUIRE(!step.notifies_twice() || values[1] == step.value);
        REQUIRE(
            counts_up({step.inbox(), step.words}, first_word(step.round, step.index, step.peer)));
        ++successors_run;
      });
  chain([=] { step.send(); },
        [=] {
          std::fill_n(step.channel->outbox, step.words, 0);
          ++successors_run;
        });
  chain([=] { step.read(); },
        [=] {
          REQUIRE(counts_up({step.channel->read_back, step.words},
                            first_word(0, step.index, step.peer)));
          ++successors_run;
        });
}

}  // namespace

void exchange_in_order(long tasks) {
  channels = static_cast<Channel*>(create_segment(0, kChannels * sizeof(Channel)));
  for (unsigned index = 0; index < kChannels; ++index) {
    Word* const words = channels[index].readable;
    std::iota(words, words + kMostWords, first_word(0, index, my_rank()));
  }
  MUST(tagaspi_queue_group_create(0, 0, 2, GASPI_QUEUE_GROUP_POLICY_DEFAULT));
  MUST(tagaspi_queue_group_create(1, 1, 2, GASPI_QUEUE_GROUP_POLICY_CPU_RR));
  MUST(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));

  for (long round = 0; 2 * successors_run < tasks; ++round) {
    for (unsigned index = 0; index < kChannels; ++index) start_step({round, index});
    wait_for_tasks();
    REQUIRE(successors_run == (round + 1) * MOST_PAIRS);
  }
  MUST(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
}

}  // namespace gasket::tagaspi::scenario
