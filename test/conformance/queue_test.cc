// Queues, their accounting, and tagged operations.
#include <deque>
#include <set>

#include "test/conformance/suite.h"

namespace gasket::test {
namespace {

using Tags = std::multiset<gaspi_tag_t>;

// `count` items of `size` bytes, from the start of a segment to the same segment's second half.
TransferList list_of(const Segment& segment, std::size_t count, std::size_t size) {
  TransferList list;
  for (std::size_t item = 0; item < count; ++item) {
    list.add(segment, item * size, segment, segment.size() / 2 + item * size, size);
  }
  return list;
}

gaspi_return_t submit_list(gaspi_operation_type_t operation, gaspi_tag_t tag, TransferList list,
                           gaspi_segment_id_t notified = 0, gaspi_notification_t value = 0) {
  return gaspi_operation_list_submit(operation, tag, list.sizes.size(), list.local_segments.data(),
                                     list.local_offsets.data(), next_rank(),
                                     list.remote_segments.data(), list.remote_offsets.data(),
                                     list.sizes.data(), notified, value, value, 0, GASPI_BLOCK);
}

Tags collect_tags(std::size_t count, gaspi_timeout_t timeout = GASPI_BLOCK) {
  constexpr gaspi_number_t kAtOnce = 3;
  Tags collected;
  sleep_until([&] {
    gaspi_tag_t tags[kAtOnce];
    gaspi_status_t statuses[kAtOnce];
    gaspi_number_t done = kAtOnce + 1;
    const gaspi_return_t result = gaspi_request_wait(0, kAtOnce, &done, tags, statuses, timeout);
    returns(done == 0 ? GASPI_TIMEOUT : GASPI_SUCCESS, result);
    EXPECT_LE(done, kAtOnce);
    for (gaspi_number_t index = 0; index < done; ++index) {
      ok(statuses[index].error);
      collected.insert(tags[index]);
    }
    return collected.size() >= count;
  });
  return collected;
}

void expect_no_more_tags() {
  times_out([](gaspi_timeout_t timeout) {
    gaspi_tag_t tag = 0;
    gaspi_status_t status{};
    gaspi_number_t done = 1;
    const gaspi_return_t result = gaspi_request_wait(0, 1, &done, &tag, &status, timeout);
    EXPECT_EQ(done, 0U);
    return result;
  });
}

RUN_ON_EACH_MEMORY(QueueEntries);

TEST_P(QueueEntries, AreCountedAlikeOnEveryTransport) {
  const Segment segment(0, kKiB, {GetParam()});
  for (const gaspi_rank_t rank : {next_rank(), my_rank()}) {
    gaspi_number_t entries = 0;
    const auto takes = [&](gaspi_number_t more, gaspi_return_t result, Place place = {}) {
      ok(result, place);
      require(entries_in(1) == (entries += more), "the post takes that many entries", place);
    };
    TransferList list = list_of(segment, 5, 8);
    list.sizes[2] = 0;
    takes(1, gaspi_write(0, 0, rank, 0, 512, 8, 1, GASPI_BLOCK));
    takes(1, gaspi_read(0, 100, rank, 0, 600, 8, 1, GASPI_BLOCK));
    takes(1, gaspi_notify(0, rank, 0, 1, 1, GASPI_BLOCK));
    takes(1, gaspi_write_notify(0, 0, rank, 0, 512, 8, 0, 1, 1, GASPI_BLOCK));
    takes(1, gaspi_read_notify(0, 100, rank, 0, 600, 8, 0, 1, GASPI_BLOCK));
    takes(0, gaspi_write(0, 0, rank, 0, 512, 0, 1, GASPI_BLOCK));
    takes(0, gaspi_read(0, 0, rank, 0, 512, 0, 1, GASPI_BLOCK));
    takes(4, list.write(rank, 1));
    takes(4, list.write_notify(rank, 0, 0, 1, 1));
    takes(4, list.read(rank, 1));
    takes(4, list.read_notify(rank, 0, 0, 1));
    takes(0, list_of(segment, 3, 0).write(rank, 1));
    takes(1, list_of(segment, 3, 0).write_notify(rank, 0, 0, 1, 1));
    barrier();
    takes(0, gaspix_flush(1, rank, GASPI_BLOCK));
    EXPECT_EQ(entries_in(0), 0U);
    wait_for_queue(1);
    EXPECT_EQ(entries_in(1), 0U);
    ok(gaspi_wait(1, GASPI_TEST));
  }
}

TEST_P(QueueEntries, RunOutExactlyAtTheLimitWithoutHarm) {
  const gaspi_number_t most = value_of(gaspi_queue_size_max);
  const Segment source(0, 8 * (most + 1));
  Segment target(1, source.size(), {GetParam()});
  const gaspi_rank_t rank = next_rank();
  const gaspi_offset_t spare = 8 * most;
  TransferList pair;
  pair.add(source, 0, target, spare, 4);
  pair.add(source, 0, target, spare + 4, 4);
  for (gaspi_number_t entry = 0; entry < most; ++entry) {
    if (entry == most - 1) returns(GASPI_QUEUE_FULL, pair.write(rank, 0));
    ok(gaspi_write_notify(source, 8 * entry, rank, target, 8 * entry, 8, entry, 1, 0, GASPI_TEST));
  }
  returns(GASPI_QUEUE_FULL, gaspi_write(source, 0, rank, target, spare, 8, 0, GASPI_BLOCK));
  returns(GASPI_QUEUE_FULL, gaspi_read(target, spare, rank, source, 0, 8, 0, GASPI_BLOCK));
  returns(GASPI_QUEUE_FULL, gaspi_notify(target, rank, most, 1, 0, GASPI_BLOCK));
  returns(GASPI_QUEUE_FULL, gaspi_write_notify(source, 0, rank, target, spare, 8, most, 1, 0, 0));
  returns(GASPI_QUEUE_FULL, gaspi_read_notify(target, spare, rank, source, 0, 8, most, 0, 0));
  returns(GASPI_QUEUE_FULL, pair.write_notify(rank, target, most, 1, 0));
  returns(GASPI_QUEUE_FULL, gaspix_send(rank, 0, &most, sizeof most, 0));
  EXPECT_EQ(entries_in(0), most);
  EXPECT_TRUE(corrupt_ranks().empty());
  ok(gaspi_notify(source, rank, 0, 1, 1, GASPI_BLOCK));

  wait_for_queue();
  notify(source, rank, 1);
  for (gaspi_number_t entry = 0; entry < most; ++entry) take(target, entry);
  take(source, 0);
  take(source, 1);
  target.expect(0, spare, source.pattern_of(previous_rank()));
  target.verify();
  EXPECT_FALSE(any_notification_set(target));
}

TEST(Queues, TakeTheLowestFreeIdUpToTheLimitAndAllWork) {
  const gaspi_number_t most = value_of(gaspi_queue_max);
  Segment segment(0, 16 * most);
  std::deque<Queue> made;
  for (gaspi_number_t id = value_of(gaspi_queue_num); id < most; ++id) {
    EXPECT_EQ(gaspi_queue_id_t(made.emplace_back()), id);
  }
  gaspi_queue_id_t id = 0;
  EXPECT_NE(gaspi_queue_create(&id, GASPI_BLOCK), GASPI_SUCCESS);
  EXPECT_EQ(value_of(gaspi_queue_num), most);
  ok(gaspi_queue_delete(2));
  returns(GASPI_ERR_INV_QUEUE, gaspi_wait(2, GASPI_BLOCK));
  test_until_done([&](gaspi_timeout_t timeout) { return gaspi_queue_create(&id, timeout); });
  EXPECT_EQ(id, 2);

  for (gaspi_number_t each = 0; each < most; ++each) {
    ok(gaspi_write_notify(0, 8 * each, next_rank(), 0, 8 * (most + each), 8, each, 1, each,
                          GASPI_BLOCK));
  }
  for (gaspi_number_t each = 0; each < most; ++each) take(segment, each);
  segment.expect(8 * most, 8 * most, segment.pattern_of(previous_rank()));
  segment.verify();
}

TEST_P(QueueEntries, AreDeliveredWhenTheirQueueIsDeleted) {
  const std::size_t size = scaled(256 * kKiB, 10 * kKiB);
  Segment source(0, size);
  Segment target(1, size, {GetParam()});
  for (std::size_t round = 0; round < scaled(12, 3); ++round) {
    source.fill(0, size, {mix({round, my_rank()})});
    target.expect(0, size, {mix({round, previous_rank()})});
    {
      const Queue queue;
      EXPECT_EQ(entries_in(queue), 0U);
      ok(gaspi_write(source, 0, next_rank(), target, 0, size, queue, GASPI_BLOCK));
    }
    notify(target, next_rank(), 0);
    take(target, 0);
    target.verify();
    barrier();
  }
}

TEST(Queues, WorkAgainAfterAPurge) {
  Segment segment(0, 32);
  ok(gaspi_write(segment, 0, next_rank(), segment, 16, 8, 0, GASPI_BLOCK));
  ok(gaspi_queue_purge(0, GASPI_BLOCK));
  EXPECT_EQ(entries_in(0), 0U);
  ok(gaspi_write_notify(segment, 0, next_rank(), segment, 16, 16, 0, 1, 0, GASPI_BLOCK));
  take(segment, 0);
  segment.expect(16, 16, segment.pattern_of(previous_rank()));
  segment.verify();
}

TEST(TaggedOperations, YieldOneCompletionEach) {
  for (int operation = GASPI_OP_READ; operation <= GASPI_OP_WRITE_LIST_NOTIFY; ++operation) {
    gaspi_number_t requests = 0;
    ok(gaspi_operation_get_num_requests(gaspi_operation_type_t(operation), 9, &requests));
    EXPECT_EQ(requests, 1U);
  }
}

TEST_P(QueueEntries, OfTaggedOperationsAreFreedByRequestWait) {
  for (const std::size_t size : {0UL, 8UL, 30 * kKiB}) {
    const Segment source(0, 3 * size + 1);
    Segment target(1, 9 * size + 1, {GetParam()});
    const gaspi_rank_t rank = next_rank();
    const auto writes_to = [&](std::size_t slot) {
      TransferList list;
      list.add(source, 0, target, slot * size, size);
      list.add(source, size, target, (slot + 1) * size, size);
      target.expect(slot * size, 2 * size, source.pattern_of(previous_rank()));
      return list;
    };
    TransferList reads;
    reads.add(target, 7 * size, source, size, size);
    reads.add(target, 8 * size, source, 2 * size, size);
    ok(gaspi_operation_submit(GASPI_OP_WRITE, 1, 0, 0, rank, 1, 0, size, 0, 0, 0, 0));
    ok(gaspi_operation_submit(GASPI_OP_WRITE_NOTIFY, 2, 0, size, rank, 1, size, size, 2, 2, 0, 0));
    ok(gaspi_operation_submit(GASPI_OP_READ, 3, 1, 6 * size, rank, 0, 0, size, 0, 0, 0, 0));
    ok(gaspi_operation_submit(GASPI_OP_NOTIFY, 3, 99, 99, rank, 1, ~0UL, ~0UL, 3, 3, 0, 0));
    ok(submit_list(GASPI_OP_WRITE_LIST, ~0UL, writes_to(2)));
    ok(submit_list(GASPI_OP_READ_LIST, 6, reads));
    ok(submit_list(GASPI_OP_WRITE_LIST_NOTIFY, 7, writes_to(4), target, 7));
    EXPECT_GE(entries_in(0), 7U);

    EXPECT_EQ(collect_tags(7, size == 8 ? GASPI_TEST : GASPI_BLOCK),
              (Tags{1, 2, 3, 3, 6, 7, ~0UL}));
    EXPECT_EQ(entries_in(0), 0U);
    target.expect(6 * size, 3 * size, source.pattern_of(rank));
    target.verify(6 * size, 3 * size);
    for (const gaspi_notification_id_t id : {2, 3, 7}) EXPECT_EQ(take(target, id), id);
    target.expect(0, 2 * size, source.pattern_of(previous_rank()));
    target.verify();
  }
  expect_no_more_tags();
}

TEST(TaggedOperations, ShareAQueueWithUntaggedOnes) {
  const Segment segment(0, 16);
  const auto write = [](gaspi_tag_t tag, gaspi_size_t size) {
    return gaspi_operation_submit(GASPI_OP_WRITE, tag, 0, 0, next_rank(), 0, 8, size, 0, 0, 0, 0);
  };
  ok(write(5, 8));
  ok(write(GASPI_TAG_NULL, 8));
  notify(segment, next_rank(), 0);
  returns(GASPI_ERR_INV_REM_OFF, write(6, 9));
  ok(write(7, 8));
  wait_for_queue();
  EXPECT_EQ(collect_tags(2), (Tags{5, 7}));
  EXPECT_EQ(entries_in(0), 0U);
  expect_no_more_tags();
}

// As TAGASPI does: some threads post and never wait, while another takes the completions.
TEST(TaggedOperations, CompleteExactlyOnceBesidePostingThreads) {
  constexpr unsigned kPosters = 2;
  const std::size_t each = scaled(3000, 100);
  const Segment segment(0, 64);
  Tags collected;
  on_threads(kPosters + 1, [&](unsigned thread) {
    if (thread == kPosters) return collected.merge(collect_tags(kPosters * each, GASPI_TEST));
    for (gaspi_tag_t tag = 1 + thread * each; tag <= (thread + 1) * each; ++tag) {
      test_until_done([&](gaspi_timeout_t timeout) {
        const auto operation = tag % 5 == 0 ? GASPI_OP_READ : GASPI_OP_WRITE_NOTIFY;
        const gaspi_return_t result =
            gaspi_operation_submit(operation, tag, 0, 0, next_rank(), 0, 32, 8, 0, 1, 0, timeout);
        return result == GASPI_QUEUE_FULL ? GASPI_TIMEOUT : result;
      });
    }
  });
  gaspi_tag_t expected = 0;
  for (const gaspi_tag_t tag : collected) EXPECT_EQ(tag, ++expected);
  EXPECT_EQ(expected, kPosters * each);
  EXPECT_EQ(entries_in(0), 0U);
}

}  // namespace
}  // namespace gasket::test
