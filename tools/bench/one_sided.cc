// The patterns between the first rank and the last. The others only keep step.
#include <algorithm>
#include <cstring>
#include <future>

#include "tools/bench/trial.h"
#include "tools/bench/workloads.h"

namespace gasket::bench {
namespace {

constexpr std::size_t kWindow = 128;
constexpr std::size_t kListItems = 16;

gaspi_notification_t take_notification(gaspi_segment_id_t segment) {
  gaspi_notification_id_t id = 0;
  gaspi_notification_t value = 0;
  GASKET_MUST(gaspi_notify_waitsome(segment, 0, 1, &id, GASPI_BLOCK));
  GASKET_MUST(gaspi_notify_reset(segment, id, &value));
  return value;
}

void empty_queue(gaspi_queue_id_t queue = 0) { GASKET_MUST(gaspi_wait(queue, GASPI_BLOCK)); }

// The two ranks, and the trial's data in each one's source.
struct Link : Buffers {
  explicit Link(Trial& trial, Member::Memory memory = Member::allocated)
      : Link(trial, trial.parameter, memory) {}
  Link(Trial& trial, std::size_t size, Member::Memory memory)
      : Buffers(trial.buffers(memory)), trial(trial), size(size), peer(trial.peer()) {
    if (trial.leads() || trial.follows()) trial.fill(source, size);
  }

  void write(std::size_t offset, gaspi_queue_id_t queue = 0) const {
    GASKET_MUST(gaspi_write(segment, source_offset, peer, segment, destination_offset + offset,
                            size, queue, GASPI_BLOCK));
  }
  void deliver(gaspi_queue_id_t queue = 0) const {
    GASKET_MUST(gaspix_flush(queue, peer, GASPI_BLOCK));
    empty_queue(queue);
  }
  void notify(gaspi_notification_t value) const {
    GASKET_MUST(gaspi_notify(segment, peer, 0, value, 0, GASPI_BLOCK));
    empty_queue();
  }

  // That the peer's data lies in the destination, that many times in a row.
  void expect_arrival(std::size_t copies = 1) const {
    for (std::size_t i = 0; i < copies; ++i) trial.expect(destination + i * size, size, peer);
  }

  Trial& trial;
  const std::size_t size;
  const gaspi_rank_t peer;
};

// A link's bytes as a list.
struct Pieces {
  explicit Pieces(const Link& link) : count(std::min(kListItems, link.size)) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t begin = link.size * i / count;
      segments[i] = link.segment;
      sources[i] = link.source_offset + begin;
      destinations[i] = link.destination_offset + begin;
      sizes[i] = link.size * (i + 1) / count - begin;
    }
  }

  gaspi_number_t count;
  gaspi_segment_id_t segments[kListItems];
  gaspi_offset_t sources[kListItems];
  gaspi_offset_t destinations[kListItems];
  gaspi_size_t sizes[kListItems];
};

template <typename Send, typename Receive>
void time_ping_pong(Trial& trial, Send send, Receive receive) {
  const bool leads = trial.leads();
  const bool follows = trial.follows();
  gaspi_notification_t round = 0;
  trial.time(2, [&] {
    round = round % 255 + 1;
    if (leads) send(round);
    if (leads || follows) receive(round);
    if (follows) send(round);
  });
}

// The last byte counts the rounds, and must be there as soon as `await` returns.
template <typename Send, typename Await>
void time_stamped_ping_pong(const Link& link, Send send, Await await) {
  const std::size_t last = link.size - 1;
  time_ping_pong(
      link.trial,
      [&](gaspi_notification_t round) {
        link.source[last] = std::byte(round);
        send();
      },
      [&](gaspi_notification_t round) {
        await();
        expect_data(link.destination[last] == std::byte(round));
      });
  if (link.trial.leads() || link.trial.follows()) {
    link.trial.expect(link.destination, last, link.peer);
  }
}

template <typename Operation>
void time_leader(Trial& trial, double operations, Operation operation) {
  const bool leads = trial.leads();
  trial.time(operations, [&] {
    if (leads) operation();
  });
}

void time_notified_writes(const Link& link) {
  time_stamped_ping_pong(
      link,
      [&] {
        GASKET_MUST(gaspi_write_notify(link.segment, link.source_offset, link.peer, link.segment,
                                       link.destination_offset, link.size, 0, 1, 0, GASPI_BLOCK));
        empty_queue();
      },
      [&] { take_notification(link.segment); });
}

void time_reads(const Link& link) {
  time_leader(link.trial, 1, [&] {
    GASKET_MUST(gaspi_read(link.segment, link.destination_offset, link.peer, link.segment,
                           link.source_offset, link.size, 0, GASPI_BLOCK));
    empty_queue();
  });
  if (link.trial.leads()) link.expect_arrival();
}

// `increment(link, expected)` raises a word of the peer by one, and returns its old value.
template <typename Increment>
void time_atomic(Trial& trial, Increment increment) {
  const Link link(trial);
  std::memset(link.destination, 0, sizeof(gaspi_atomic_value_t));
  gaspi_atomic_value_t expected = 0;
  time_leader(trial, 1, [&] {
    expect_data(increment(link, expected) == expected);
    ++expected;
  });
}

}  // namespace

void time_write(Trial& trial) {
  const Link link(trial);
  time_leader(trial, 1, [&] {
    link.write(0);
    link.deliver();
  });
  if (trial.follows()) link.expect_arrival();
}

void time_write_stream(Trial& trial) {
  constexpr std::size_t kWindowBytes = 16 << 20;
  const Link link(trial);
  const std::size_t window = std::clamp<std::size_t>(kWindowBytes / link.size, 1, kWindow);
  const std::size_t places = std::min(window, trial.capacity() / link.size);
  trial.time(double(window), [&] {
    if (trial.leads()) {
      for (std::size_t i = 0, place = 0; i < window; ++i) {
        link.write(place * link.size);
        if (++place == places) place = 0;
      }
      link.notify(1);
      take_notification(link.segment);
    } else if (trial.follows()) {
      take_notification(link.segment);
      link.notify(1);
    }
  });
  if (trial.follows()) link.expect_arrival(places);
}

void time_read(Trial& trial) { time_reads(Link(trial)); }
void time_bound_read(Trial& trial) { time_reads(Link(trial, Member::bound)); }
void time_write_notify(Trial& trial) { time_notified_writes(Link(trial)); }
void time_bound_write(Trial& trial) { time_notified_writes(Link(trial, Member::bound)); }

void time_read_notify(Trial& trial) {
  const Link link(trial);
  time_leader(trial, 1, [&] {
    GASKET_MUST(gaspi_read_notify(link.segment, link.destination_offset, link.peer, link.segment,
                                  link.source_offset, link.size, 0, 0, GASPI_BLOCK));
    take_notification(link.segment);
    empty_queue();
  });
  if (trial.leads()) link.expect_arrival();
}

void time_notify(Trial& trial) {
  const Link link(trial);
  time_ping_pong(
      trial, [&](gaspi_notification_t round) { link.notify(round); },
      [&](gaspi_notification_t round) { expect_data(take_notification(link.segment) == round); });
}

void time_write_list(Trial& trial) {
  const Link link(trial);
  Pieces list(link);
  time_stamped_ping_pong(
      link,
      [&] {
        GASKET_MUST(gaspi_write_list_notify(list.count, list.segments, list.sources, link.peer,
                                            list.segments, list.destinations, list.sizes,
                                            link.segment, 0, 1, 0, GASPI_BLOCK));
        empty_queue();
      },
      [&] { take_notification(link.segment); });
}

void time_read_list(Trial& trial) {
  const Link link(trial);
  Pieces list(link);
  time_leader(trial, 1, [&] {
    GASKET_MUST(gaspi_read_list(list.count, list.segments, list.destinations, link.peer,
                                list.segments, list.sources, list.sizes, 0, GASPI_BLOCK));
    empty_queue();
  });
  if (trial.leads()) link.expect_arrival();
}

void time_fetch_add(Trial& trial) {
  time_atomic(trial, [](const Link& link, gaspi_atomic_value_t) {
    gaspi_atomic_value_t old = 0;
    GASKET_MUST(gaspi_atomic_fetch_add(link.segment, link.destination_offset, link.peer, 1, &old,
                                       GASPI_BLOCK));
    return old;
  });
}

void time_compare_swap(Trial& trial) {
  time_atomic(trial, [](const Link& link, gaspi_atomic_value_t expected) {
    gaspi_atomic_value_t old = 0;
    GASKET_MUST(gaspi_atomic_compare_swap(link.segment, link.destination_offset, link.peer,
                                          expected, expected + 1, &old, GASPI_BLOCK));
    return old;
  });
}

void time_passive(Trial& trial) {
  const Link link(trial);
  time_stamped_ping_pong(
      link,
      [&] {
        GASKET_MUST(gaspi_passive_send(link.segment, link.source_offset, link.peer, link.size,
                                       GASPI_BLOCK));
      },
      [&] {
        gaspi_rank_t sender = 0;
        GASKET_MUST(gaspi_passive_receive(link.segment, link.destination_offset, &sender, link.size,
                                          GASPI_BLOCK));
        expect_data(sender == link.peer);
      });
}

void time_waitsome(Trial& trial) {
  const gaspi_segment_id_t segment = trial.buffers().segment;
  const gaspi_notification_id_t last = trial.parameter - 1;
  if (trial.follows()) {
    GASKET_MUST(gaspi_notify(segment, trial.peer(), last, 1, 0, GASPI_BLOCK));
    empty_queue();
  }
  time_leader(trial, 1, [&] {
    gaspi_notification_id_t found = 0;
    GASKET_MUST(gaspi_notify_waitsome(segment, 0, last + 1, &found, GASPI_BLOCK));
    expect_data(found == last);
  });
  GASKET_MUST(gaspi_notify_reset(segment, last, nullptr));
}

void time_message_rate(Trial& trial) {
  const std::size_t threads = trial.parameter;
  const Link link(trial, 8, Member::allocated);
  const auto write_windows = [&](gaspi_queue_id_t queue, long count) {
    for (long window = 0; window < count; ++window) {
      for (std::size_t i = 0; i < kWindow; ++i)
        link.write((queue * kWindow + i) * link.size, queue);
      empty_queue(queue);
    }
    link.deliver(queue);
  };
  trial.time_long_batches(double(threads * kWindow), [&](long count) {
    if (!trial.leads()) return;
    std::vector<std::future<void>> others;
    for (std::size_t queue = 1; queue < threads; ++queue) {
      others.push_back(std::async(std::launch::async, write_windows, queue, count));
    }
    write_windows(0, count);
    for (std::future<void>& other : others) other.get();
  });
  if (trial.follows()) link.expect_arrival(threads * kWindow);
}

void measure_overlap(Trial& trial) {
  const Link link(trial);
  const auto time_in_library = [&](double computing) {
    const auto start = Clock::now();
    link.write(0);
    const auto posted = Clock::now();
    double computed = 0;
    while (computed < computing) computed = microseconds_since(posted);
    link.deliver();
    return microseconds_since(start) - computed;
  };
  trial.collect([&] {
    if (!trial.leads()) return 0.0;
    const double alone = time_in_library(0);
    return 100 * time_in_library(alone) / alone;
  });
  if (trial.follows()) link.expect_arrival();
}

}  // namespace gasket::bench
