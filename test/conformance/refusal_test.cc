// Every bad argument gets its own code, moves no byte and leaves the job usable.
#include "test/conformance/suite.h"

namespace gasket::test {
namespace {

constexpr std::size_t kLocalSize = 4096;
constexpr std::size_t kRemoteSize = 2048;
constexpr gaspi_segment_id_t kLocal = 0;
constexpr gaspi_segment_id_t kRemote = 1;
constexpr gaspi_segment_id_t kNoSegment = 77;
constexpr gaspi_group_t kNoGroup = 9;
constexpr gaspi_queue_id_t kNoQueue = 12;

// The arguments of any post.
struct Post {
  gaspi_queue_id_t queue = 0;
  gaspi_rank_t rank = next_rank();
  gaspi_size_t size = 8;
  gaspi_segment_id_t local = kLocal;
  gaspi_offset_t local_offset = 0;
  gaspi_segment_id_t remote = kRemote;
  gaspi_offset_t remote_offset = 0;
  gaspi_notification_id_t id = 0;
  gaspi_notification_t value = 1;
};

// Which posts have the faulty argument.
enum class Having { any, data, id, value };

void all_refuse(gaspi_return_t code, Having having, const Post& post, Place place = {}) {
  const auto refused = [&](const std::string& call, gaspi_return_t result) {
    if (result != code) fail(call + " returned " + std::to_string(result), place);
  };
  const auto& [queue, rank, size, local, here, remote, there, id, value] = post;
  // The good item in front must not move either.
  TransferList list;
  list.add(kLocal, 100, kRemote, 100, 8);
  list.add(local, here, remote, there, size);
  if (having == Having::any || having == Having::data) {
    refused("write", gaspi_write(local, here, rank, remote, there, size, queue, 0));
    refused("read", gaspi_read(local, here, rank, remote, there, size, queue, 0));
    refused("write_list", list.write(rank, queue));
    refused("read_list", list.read(rank, queue));
  }
  if (having != Having::value) {
    refused("read_notify", gaspi_read_notify(local, here, rank, remote, there, size, id, queue, 0));
    refused("read_list_notify", list.read_notify(rank, kLocal, id, queue));
  }
  if (having != Having::data) refused("notify", gaspi_notify(remote, rank, id, value, queue, 0));
  refused("write_notify",
          gaspi_write_notify(local, here, rank, remote, there, size, id, value, queue, 0));
  refused("write_list_notify", list.write_notify(rank, kRemote, id, value, queue));
  refused("operation_submit", gaspi_operation_submit(GASPI_OP_WRITE_NOTIFY, 1, local, here, rank,
                                                     remote, there, size, id, value, queue, 0));
}

gaspi_return_t never_run(void* /*one*/, void* /*other*/, void* /*result*/, void* /*state*/,
                         gaspi_number_t /*count*/, gaspi_size_t /*size*/, gaspi_timeout_t) {
  fail("a refused reduction ran its operation");
}

class Refusal : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_EQ(entries_in(0), 0U);
    barrier();
    EXPECT_FALSE(any_notification_set(local) || any_notification_set(remote));
    local.verify();
    remote.verify();
    EXPECT_EQ(sum_over(GASPI_GROUP_ALL, corrupt_ranks().size()), 0U);
    ok(gaspi_write_notify(local, 0, next, remote, 0, kRemoteSize, 0, 1, 0, GASPI_BLOCK));
    take(remote, 0);
    remote.expect(0, kRemoteSize, local.pattern_of(previous_rank()));
    remote.verify();
  }

  const Segment local{kLocal, kLocalSize};
  Segment remote{kRemote, kRemoteSize, {Memory::bound}};
  const gaspi_rank_t next = next_rank();
  const gaspi_rank_t no_rank = rank_count();

  // Places for results that never come.
  gaspi_number_t number = 0;
  gaspi_rank_t rank = 0;
  unsigned long word = 0;
  void* pointer = nullptr;
};

TEST_F(Refusal, OfPosts) {
  const gaspi_size_t largest = value_of(gaspi_transfer_size_max);
  for (const gaspi_queue_id_t queue : {int(kNoQueue), 16, 255}) {
    all_refuse(GASPI_ERR_INV_QUEUE, Having::any, {.queue = queue});
  }
  for (const gaspi_rank_t bad : {no_rank, GASPIX_ALL_RANKS}) {
    all_refuse(GASPI_ERR_INV_RANK, Having::any, {.rank = bad});
  }
  for (const gaspi_rank_t to : {next, my_rank()}) {
    for (const gaspi_segment_id_t segment : {int(kNoSegment), 255}) {
      all_refuse(GASPI_ERR_INV_SEG, Having::data, {.rank = to, .local = segment});
      all_refuse(GASPI_ERR_INV_SEG, Having::any, {.rank = to, .remote = segment});
    }
    for (const gaspi_size_t size : {largest + 1, ~0UL}) {
      all_refuse(GASPI_ERR_INV_COMMSIZE, Having::data, {.rank = to, .size = size});
    }
    for (const gaspi_offset_t at : {kLocalSize - 7, kLocalSize, 1UL << 32, ~0UL - 7, ~0UL}) {
      all_refuse(GASPI_ERR_INV_LOC_OFF, Having::data, {.rank = to, .local_offset = at});
    }
    for (const gaspi_offset_t at : {kRemoteSize - 7, kRemoteSize, 1UL << 32, ~0UL - 7, ~0UL}) {
      all_refuse(GASPI_ERR_INV_REM_OFF, Having::data, {.rank = to, .remote_offset = at});
    }
    all_refuse(GASPI_ERR_INV_LOC_OFF, Having::data, {.rank = to, .size = largest});
    all_refuse(GASPI_ERR_INV_REM_OFF, Having::data, {.rank = to, .size = kRemoteSize + 1});
    for (const gaspi_notification_id_t id : {value_of(gaspi_notification_num), ~0U}) {
      all_refuse(GASPI_ERR_INV_NOTIF_ID, Having::id, {.rank = to, .id = id});
    }
    all_refuse(GASPI_ERR_INV_NOTIF_VAL, Having::value, {.rank = to, .value = 0});
  }
}

TEST_F(Refusal, OfLists) {
  TransferList list;
  list.add(kLocal, 0, kRemote, 0, 8);
  returns(GASPI_ERR_INV_SEG, list.write_notify(next, kNoSegment, 0, 1, 0));
  returns(GASPI_ERR_INV_SEG, list.read_notify(next, kNoSegment, 0, 0));
  const auto all_return = [&](gaspi_return_t code, TransferList faulty) {
    returns(code, faulty.write(next, 0));
    returns(code, faulty.read(next, 0));
    returns(code, faulty.write_notify(next, kRemote, 0, 1, 0));
    returns(code, faulty.read_notify(next, kLocal, 0, 0));
  };
  all_return(GASPI_ERR_NULLPTR, {{}, {0}, {kRemote}, {0}, {8}});
  all_return(GASPI_ERR_NULLPTR, {{kLocal}, {}, {kRemote}, {0}, {8}});
  all_return(GASPI_ERR_NULLPTR, {{kLocal}, {0}, {}, {0}, {8}});
  all_return(GASPI_ERR_NULLPTR, {{kLocal}, {0}, {kRemote}, {}, {8}});
  gaspi_segment_id_t segment = kLocal;
  returns(GASPI_ERR_NULLPTR,
          gaspi_write_list(1, &segment, &word, 0, &segment, &word, nullptr, 0, 0));
  for (const gaspi_number_t count : {0U, ~0U}) {
    returns(GASPI_ERR_INV_NUM,
            gaspi_write_list(count, &segment, &word, 0, &segment, &word, &word, 0, 0));
  }
  while (list.sizes.size() <= value_of(gaspi_rw_list_elem_max)) list.add(kLocal, 0, kRemote, 0, 8);
  all_return(GASPI_ERR_INV_NUM, list);
}

TEST_F(Refusal, OfWaitsAndResets) {
  const gaspi_number_t count = value_of(gaspi_notification_num);
  returns(GASPI_ERR_INV_SEG, gaspi_notify_waitsome(kNoSegment, 0, 1, &number, GASPI_BLOCK));
  returns(GASPI_ERR_NULLPTR, gaspi_notify_waitsome(kLocal, 0, 1, nullptr, GASPI_BLOCK));
  for (const auto& [first, length] : {std::pair(count, 1U), {~0U, 2U}}) {
    returns(GASPI_ERR_INV_NOTIF_ID, gaspi_notify_waitsome(kLocal, first, length, &number, 0));
  }
  for (const auto& [first, length] : {std::pair(1U, count), {2U, ~0U}}) {
    const gaspi_return_t result = gaspi_notify_waitsome(kLocal, first, length, &number, 0);
    EXPECT_TRUE(result == GASPI_ERR_INV_NOTIF_ID || result == GASPI_ERR_INV_NUM) << result;
  }
  returns(GASPI_ERR_INV_SEG, gaspi_notify_reset(kNoSegment, 0, &number));
  returns(GASPI_ERR_INV_NOTIF_ID, gaspi_notify_reset(kLocal, count, &number));
}

TEST_F(Refusal, OfQueues) {
  gaspi_status_t status{};
  for (const gaspi_queue_id_t queue : {int(kNoQueue), 16, 255}) {
    returns(GASPI_ERR_INV_QUEUE, gaspi_wait(queue, GASPI_BLOCK));
    returns(GASPI_ERR_INV_QUEUE, gaspi_queue_delete(queue));
    returns(GASPI_ERR_INV_QUEUE, gaspi_queue_purge(queue, GASPI_BLOCK));
    returns(GASPI_ERR_INV_QUEUE, gaspi_queue_size(queue, &number));
    returns(GASPI_ERR_INV_QUEUE, gaspix_flush(queue, next, GASPI_BLOCK));
    returns(GASPI_ERR_INV_QUEUE, gaspix_send(next, 0, &word, 8, queue));
    returns(GASPI_ERR_INV_QUEUE, gaspi_request_wait(queue, 1, &number, &word, &status, 0));
  }
  returns(GASPI_ERR_NULLPTR, gaspi_queue_create(nullptr, GASPI_BLOCK));
  returns(GASPI_ERR_NULLPTR, gaspi_queue_size(0, nullptr));
  returns(GASPI_ERR_NULLPTR, gaspi_request_wait(0, 1, nullptr, &word, &status, 0));
  returns(GASPI_ERR_NULLPTR, gaspi_request_wait(0, 1, &number, nullptr, &status, 0));
  returns(GASPI_ERR_NULLPTR, gaspi_request_wait(0, 1, &number, &word, nullptr, 0));
  returns(GASPI_ERR_NULLPTR, gaspi_operation_get_num_requests(GASPI_OP_READ, 1, nullptr));
  returns(GASPI_ERR_INV_NUM,
          gaspi_operation_get_num_requests(gaspi_operation_type_t(10), 1, &number));
  returns(GASPI_ERR_INV_NUM,
          gaspi_operation_submit(GASPI_OP_WRITE_LIST, 1, 0, 0, next, 1, 0, 8, 0, 1, 0, 0));
  gaspi_segment_id_t segment = kLocal;
  returns(GASPI_ERR_INV_NUM,
          gaspi_operation_list_submit(GASPI_OP_WRITE, 1, 1, &segment, &word, next, &segment, &word,
                                      &word, 0, 0, 1, 0, 0));
}

TEST_F(Refusal, OfRanks) {
  returns(GASPI_ERR_INV_RANK, gaspi_proc_kill(no_rank, GASPI_BLOCK));
  returns(GASPI_ERR_INV_RANK, gaspi_proc_kill(my_rank(), GASPI_BLOCK));
  returns(GASPI_ERR_INV_RANK, gaspi_proc_ping(no_rank, GASPI_BLOCK));
  returns(GASPI_ERR_INV_RANK, gaspi_connect(no_rank, GASPI_BLOCK));
  returns(GASPI_ERR_INV_RANK, gaspi_disconnect(no_rank, GASPI_BLOCK));
  returns(GASPI_ERR_INV_RANK, gaspi_segment_register(kLocal, no_rank, GASPI_BLOCK));
  returns(GASPI_ERR_INV_RANK, gaspi_segment_size(kLocal, no_rank, &word));
  returns(GASPI_ERR_INV_RANK, gaspix_flush(0, no_rank, GASPI_BLOCK));
  returns(GASPI_ERR_INV_RANK, gaspix_proc_host(no_rank, &number, nullptr));
  returns(GASPI_ERR_INV_RANK, gaspix_segment_map(kLocal, no_rank, &pointer, GASPI_BLOCK));
}

TEST_F(Refusal, OfSegments) {
  constexpr gaspi_alloc_t kPolicy = GASPI_ALLOC_DEFAULT;
  const auto all_return = [&](gaspi_return_t code, gaspi_segment_id_t id, gaspi_size_t size) {
    returns(code, gaspi_segment_alloc(id, size, kPolicy));
    returns(code, gaspi_segment_bind(id, &word, size, 0));
    returns(code, gaspi_segment_create(id, size, GASPI_GROUP_ALL, GASPI_BLOCK, kPolicy));
    returns(code, gaspi_segment_use(id, &word, size, GASPI_GROUP_ALL, GASPI_BLOCK, 0));
  };
  all_return(GASPI_ERR_INV_SEG, kLocal, 8);
  all_return(GASPI_ERR_INV_SEG, kRemote, 8);
  all_return(GASPI_ERR_INV_SEGSIZE, 2, 0);
  returns(GASPI_ERR_NULLPTR, gaspi_segment_bind(2, nullptr, 8, 0));
  returns(GASPI_ERR_NULLPTR, gaspi_segment_use(2, nullptr, 8, GASPI_GROUP_ALL, GASPI_BLOCK, 0));
  returns(GASPI_ERR_INV_GROUP, gaspi_segment_create(2, 8, kNoGroup, GASPI_BLOCK, kPolicy));
  returns(GASPI_ERR_INV_GROUP, gaspi_segment_use(2, &word, 8, kNoGroup, GASPI_BLOCK, 0));
  EXPECT_EQ(value_of(gaspi_segment_num), 2U);

  returns(GASPI_ERR_INV_SEG, gaspi_segment_delete(kNoSegment));
  returns(GASPI_ERR_INV_SEG, gaspi_segment_register(kNoSegment, next, GASPI_BLOCK));
  returns(GASPI_ERR_INV_SEG, gaspi_segment_ptr(kNoSegment, &pointer));
  returns(GASPI_ERR_INV_SEG, gaspi_segment_size(kNoSegment, next, &word));
  returns(GASPI_ERR_INV_SEG, gaspix_segment_map(kNoSegment, next, &pointer, GASPI_BLOCK));
  returns(GASPI_ERR_NULLPTR, gaspi_segment_ptr(kLocal, nullptr));
  returns(GASPI_ERR_NULLPTR, gaspi_segment_size(kLocal, next, nullptr));
  returns(GASPI_ERR_NULLPTR, gaspix_segment_map(kLocal, next, nullptr, GASPI_BLOCK));
  returns(GASPI_ERR_NULLPTR, gaspi_segment_list(2, nullptr));
  const Buffer too_short(1, {0});
  returns(GASPI_ERR_INV_NUM,
          gaspi_segment_list(1, reinterpret_cast<gaspi_segment_id_t*>(too_short.data())));
}

TEST_F(Refusal, OfGroups) {
  for (const gaspi_group_t group : {int(kNoGroup), 255}) {
    returns(GASPI_ERR_INV_GROUP, gaspi_group_add(group, 0));
    returns(GASPI_ERR_INV_GROUP, gaspi_group_commit(group, GASPI_BLOCK));
    returns(GASPI_ERR_INV_GROUP, gaspi_group_delete(group));
    returns(GASPI_ERR_INV_GROUP, gaspi_group_size(group, &number));
    returns(GASPI_ERR_INV_GROUP, gaspi_group_ranks(group, &rank));
    returns(GASPI_ERR_INV_GROUP, gaspi_barrier(group, GASPI_BLOCK));
  }
  returns(GASPI_ERR_INV_GROUP, gaspi_group_delete(GASPI_GROUP_ALL));
  returns(GASPI_ERR_NULLPTR, gaspi_group_size(GASPI_GROUP_ALL, nullptr));
  returns(GASPI_ERR_NULLPTR, gaspi_group_ranks(GASPI_GROUP_ALL, nullptr));

  const Group group({}, Group::uncommitted);
  returns(GASPI_ERR_INV_RANK, gaspi_group_add(group, no_rank));
  returns(GASPI_ERR_INV_GROUP, gaspi_group_commit(group, GASPI_BLOCK));
  ok(gaspi_group_add(group, my_rank()));
  returns(GASPI_ERR_INV_RANK, gaspi_group_add(group, my_rank()));
  returns(GASPI_ERR_INV_GROUP, gaspi_barrier(group, GASPI_BLOCK));
  returns(GASPI_ERR_INV_GROUP, gaspi_segment_create(2, 8, group, 0, GASPI_ALLOC_DEFAULT));
  ok(gaspi_group_commit(group, GASPI_BLOCK));
  returns(GASPI_ERR_INV_GROUP, gaspi_group_add(group, next));
  EXPECT_EQ(members_of(group), Ranks{my_rank()});
  if (next != my_rank()) {
    returns(GASPI_ERR_INV_GROUP, gaspi_group_commit(Group({next}, Group::uncommitted), 0));
    returns(GASPI_ERR_INV_RANK, gaspix_broadcast(&word, 8, next, group, GASPI_BLOCK));
  }
}

TEST_F(Refusal, OfAtomics) {
  const auto both_return = [](gaspi_return_t code, gaspi_segment_id_t segment, gaspi_offset_t at,
                              gaspi_rank_t to, gaspi_atomic_value_t* old) {
    returns(code, gaspi_atomic_fetch_add(segment, at, to, 1, old, GASPI_BLOCK));
    returns(code, gaspi_atomic_compare_swap(segment, at, to, 0, 1, old, GASPI_BLOCK));
  };
  both_return(GASPI_ERR_INV_RANK, kLocal, 0, no_rank, &word);
  for (const gaspi_rank_t to : {next, my_rank()}) {
    both_return(GASPI_ERR_INV_SEG, kNoSegment, 0, to, &word);
    both_return(GASPI_ERR_NULLPTR, kLocal, 0, to, nullptr);
    both_return(GASPI_ERR_UNALIGN_OFF, kLocal, 1, to, &word);
    both_return(GASPI_ERR_UNALIGN_OFF, kRemote, 4, to, &word);
    both_return(GASPI_ERR_INV_REM_OFF, kLocal, kLocalSize, to, &word);
    both_return(GASPI_ERR_INV_REM_OFF, kRemote, ~0UL - 7, to, &word);
  }
  ok(gaspi_segment_use(2, local.data() + 4, 16, GASPI_GROUP_ALL, GASPI_BLOCK, 0));
  both_return(GASPI_ERR_UNALIGN_OFF, 2, 0, next, &word);
  barrier();
  ok(gaspi_segment_delete(2));
}

TEST_F(Refusal, OfMessages) {
  const auto both_return = [&](gaspi_return_t code, gaspi_segment_id_t segment, gaspi_offset_t at,
                               gaspi_size_t size) {
    returns(code, gaspi_passive_send(segment, at, next, size, GASPI_BLOCK));
    returns(code, gaspi_passive_receive(segment, at, &rank, size, GASPI_BLOCK));
  };
  both_return(GASPI_ERR_INV_SEG, kNoSegment, 0, 8);
  both_return(GASPI_ERR_INV_LOC_OFF, kLocal, kLocalSize - 7, 8);
  both_return(GASPI_ERR_INV_LOC_OFF, kLocal, ~0UL - 3, 8);
  both_return(GASPI_ERR_INV_COMMSIZE, kLocal, 0, 0);
  both_return(GASPI_ERR_INV_COMMSIZE, kLocal, 0, value_of(gaspi_passive_transfer_size_max) + 1);
  returns(GASPI_ERR_INV_RANK, gaspi_passive_send(kLocal, 0, no_rank, 8, GASPI_BLOCK));
  returns(GASPI_ERR_NULLPTR, gaspi_passive_receive(kLocal, 0, nullptr, 8, GASPI_BLOCK));

  const auto sends_return = [](gaspi_return_t code, auto... arguments) {
    returns(code, gaspix_send(arguments..., 0));
    returns(code, gaspix_reply(arguments...));
  };
  sends_return(GASPI_ERR_INV_RANK, no_rank, 0, &word, 8);
  sends_return(GASPI_ERR_INV_NUM, next, GASPIX_HANDLER_COUNT, &word, 8);
  sends_return(GASPI_ERR_NULLPTR, next, 0, nullptr, 8);
  sends_return(GASPI_ERR_INV_COMMSIZE, next, 0, &word, value_of(gaspix_message_size_max) + 1);
  returns(GASPI_ERR_INV_NUM, gaspix_handler_set(GASPIX_HANDLER_COUNT, nullptr, nullptr));
}

TEST_F(Refusal, OfReductions) {
  void* data = local.data();
  const auto both_return = [](gaspi_return_t code, void* send, void* receive, int operation,
                              int type, gaspi_group_t group) {
    returns(code, gaspi_allreduce(send, receive, 1, gaspi_operation_t(operation),
                                  gaspi_datatype_t(type), group, GASPI_BLOCK));
    returns(code, gaspix_allreduce(send, receive, 1, gaspi_operation_t(operation),
                                   gaspi_datatype_t(type), group, GASPI_BLOCK));
  };
  both_return(GASPI_ERR_NULLPTR, nullptr, data, GASPI_OP_SUM, GASPI_TYPE_INT, 0);
  both_return(GASPI_ERR_NULLPTR, data, nullptr, GASPI_OP_SUM, GASPI_TYPE_INT, 0);
  both_return(GASPI_ERR_INV_NUM, data, data, GASPI_OP_SUM + 1, GASPI_TYPE_INT, 0);
  both_return(GASPI_ERR_INV_NUM, data, data, GASPI_OP_SUM, GASPI_TYPE_ULONG + 1, 0);
  both_return(GASPI_ERR_INV_GROUP, data, data, GASPI_OP_SUM, GASPI_TYPE_INT, kNoGroup);
  for (const gaspi_number_t count : {0U, value_of(gaspi_allreduce_elem_max) + 1}) {
    returns(GASPI_ERR_INV_NUM,
            gaspi_allreduce(data, data, count, GASPI_OP_SUM, GASPI_TYPE_INT, 0, GASPI_BLOCK));
  }
  returns(GASPI_ERR_INV_SIZE,
          gaspix_allreduce(data, data, 1UL << 61, GASPI_OP_SUM, GASPI_TYPE_LONG, 0, GASPI_BLOCK));

  const auto reduce = [&](void* send, void* receive, gaspi_number_t count, gaspi_size_t size,
                          gaspi_reduce_operation_t operation, gaspi_group_t group) {
    return gaspi_allreduce_user(send, receive, count, size, operation, nullptr, group, GASPI_BLOCK);
  };
  returns(GASPI_ERR_NULLPTR, reduce(nullptr, data, 1, 8, never_run, 0));
  returns(GASPI_ERR_NULLPTR, reduce(data, nullptr, 1, 8, never_run, 0));
  returns(GASPI_ERR_NULLPTR, reduce(data, data, 1, 8, nullptr, 0));
  returns(GASPI_ERR_INV_GROUP, reduce(data, data, 1, 8, never_run, kNoGroup));
  returns(GASPI_ERR_INV_SIZE,
          reduce(data, data, 1, value_of(gaspi_allreduce_buf_size) + 1, never_run, 0));
  returns(GASPI_ERR_INV_SIZE, reduce(data, data, 2, 1UL << 63, never_run, 0));
}

TEST_F(Refusal, OfBlockCollectives) {
  const std::vector<gaspi_size_t> ones(rank_count(), 1);
  const gaspi_size_t* sizes = ones.data();
  const auto all_return = [&](gaspi_return_t code, void* send, void* receive, gaspi_group_t group) {
    returns(code, gaspix_allgather(send, receive, 1, group, GASPI_BLOCK));
    returns(code, gaspix_allgatherv(send, receive, sizes, sizes, group, GASPI_BLOCK));
    returns(code, gaspix_alltoall(send, receive, 1, group, GASPI_BLOCK));
    returns(code, gaspix_alltoallv(send, sizes, sizes, receive, sizes, sizes, group, GASPI_BLOCK));
  };
  void* send = local.data();
  void* receive = remote.data();
  all_return(GASPI_ERR_NULLPTR, nullptr, receive, GASPI_GROUP_ALL);
  all_return(GASPI_ERR_NULLPTR, send, nullptr, GASPI_GROUP_ALL);
  all_return(GASPI_ERR_INV_GROUP, send, receive, kNoGroup);
  returns(GASPI_ERR_NULLPTR, gaspix_allgatherv(send, receive, nullptr, sizes, 0, GASPI_BLOCK));
  returns(GASPI_ERR_NULLPTR, gaspix_allgatherv(send, receive, sizes, nullptr, 0, GASPI_BLOCK));
  returns(GASPI_ERR_NULLPTR, gaspix_alltoallv(send, nullptr, sizes, receive, sizes, sizes, 0, 0));
  returns(GASPI_ERR_NULLPTR, gaspix_alltoallv(send, sizes, sizes, receive, sizes, nullptr, 0, 0));
  returns(GASPI_ERR_NULLPTR, gaspix_broadcast(nullptr, 1, 0, GASPI_GROUP_ALL, GASPI_BLOCK));
  returns(GASPI_ERR_INV_RANK, gaspix_broadcast(send, 1, no_rank, GASPI_GROUP_ALL, GASPI_BLOCK));
  returns(GASPI_ERR_INV_GROUP, gaspix_broadcast(send, 1, 0, kNoGroup, GASPI_BLOCK));
}

TEST_F(Refusal, OfQuestions) {
  const auto refuse_null = [](auto... getters) {
    (returns(GASPI_ERR_NULLPTR, getters(nullptr)), ...);
  };
  refuse_null(
      gaspi_config_get, gaspi_version, gaspi_group_max, gaspi_segment_max, gaspi_queue_max,
      gaspi_queue_size_max, gaspi_transfer_size_min, gaspi_transfer_size_max,
      gaspi_notification_num, gaspi_passive_transfer_size_min, gaspi_passive_transfer_size_max,
      gaspi_atomic_max, gaspi_allreduce_buf_size, gaspi_allreduce_elem_max, gaspi_network_type,
      gaspi_build_infrastructure, gaspi_proc_rank, gaspi_proc_num, gaspi_state_vec_get,
      gaspi_group_create, gaspi_group_num, gaspi_segment_num, gaspi_queue_num, gaspi_time_ticks,
      gaspi_time_get, gaspi_statistic_counter_max, gaspi_initialized, gaspi_proc_local_rank,
      gaspi_proc_local_num, gaspi_cpu_frequency, gaspi_numa_socket, gaspi_segment_avail_local,
      gaspi_rw_list_elem_max, gaspix_transport_name, gaspix_message_size_max);
  returns(GASPI_ERR_NULLPTR, gaspi_print_error(GASPI_ERROR, nullptr));

  const gaspi_statistic_counter_t no_counter = value_of(gaspi_statistic_counter_max);
  gaspi_statistic_argument_t argument{};
  gaspi_string_t text = nullptr;
  returns(GASPI_ERR_INV_NUM, gaspi_statistic_counter_get(no_counter, 0, &word));
  returns(GASPI_ERR_INV_NUM, gaspi_statistic_counter_reset(no_counter));
  returns(GASPI_ERR_INV_NUM,
          gaspi_statistic_counter_info(no_counter, &argument, &text, &text, &number));
  returns(GASPI_ERR_NULLPTR, gaspi_statistic_counter_get(0, 0, nullptr));
  returns(GASPI_ERR_NULLPTR, gaspi_statistic_counter_info(0, &argument, nullptr, &text, &number));
}

}  // namespace
}  // namespace gasket::test
