// Programs whose calls are known, for the tracer's tests. usage: workload SCENARIO [COUNT]
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string_view>
#include <thread>
#include <vector>

#include "GASPIX.h"
#include "GASPIX_Cart.h"
#include "GASPI_Ext.h"
#include "GASPI_Lowlevel.h"

#define EXPECT(result, call) expect((call) == (result), #call)
#define OK(call) EXPECT(GASPI_SUCCESS, call)

// Stands in for a host whose wall clock is wrong, by WORKLOAD_SKEW seconds.
extern "C" [[gnu::visibility("default")]] int clock_gettime(clockid_t clock, timespec* time) {
  static const char* const skew = std::getenv("WORKLOAD_SKEW");
  const auto result = int(::syscall(SYS_clock_gettime, clock, time));
  if (skew != nullptr && clock == CLOCK_REALTIME) time->tv_sec += std::stoi(skew);
  return result;
}

namespace {

constexpr gaspi_number_t kQueueSize = 64;
gaspi_rank_t self;
gaspi_rank_t peer;

void expect(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "workload: unexpected result of %s\n", what);
  std::exit(1);
}

void control(const char* command) { OK(gaspi_pcontrol(const_cast<char*>(command))); }
void barrier() { OK(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK)); }
void drain() { OK(gaspi_wait(0, GASPI_BLOCK)); }

void take(gaspi_notification_id_t id) {
  gaspi_notification_id_t first = 0;
  OK(gaspi_notify_waitsome(0, id, 1, &first, GASPI_BLOCK));
  OK(gaspi_notify_reset(0, first, nullptr));
}

void write_often(long count) {
  for (long index = 0; index < count; ++index) {
    OK(gaspi_write(0, 0, peer, 0, 4096, 8, 0, GASPI_BLOCK));
    drain();
  }
}

// Two items, of 100 and 200 bytes.
struct List {
  std::array<gaspi_segment_id_t, 2> segments{0, 0};
  std::array<gaspi_offset_t, 2> local{0, 1024};
  std::array<gaspi_offset_t, 2> remote{4096, 5120};
  std::array<gaspi_size_t, 2> sizes{100, 200};
};
#define LIST(list)                                                              \
  2, (list).segments.data(), (list).local.data(), peer, (list).segments.data(), \
      (list).remote.data(), (list).sizes.data()

void transfers() {
  List list;
  OK(gaspi_write(0, 0, peer, 0, 4096, 1000, 0, GASPI_BLOCK));
  OK(gaspi_read(0, 2048, peer, 0, 0, 500, 0, GASPI_BLOCK));
  OK(gaspi_write_list(LIST(list), 0, GASPI_BLOCK));
  OK(gaspi_read_list(LIST(list), 0, GASPI_BLOCK));
  OK(gaspi_notify(0, peer, 1, 11, 0, GASPI_BLOCK));
  OK(gaspi_write_notify(0, 0, peer, 0, 4096, 64, 2, 12, 0, GASPI_BLOCK));
  OK(gaspi_read_notify(0, 2048, peer, 0, 0, 32, 3, 0, GASPI_BLOCK));
  OK(gaspi_write_list_notify(LIST(list), 0, 4, 14, 0, GASPI_BLOCK));
  OK(gaspi_read_list_notify(LIST(list), 0, 5, 0, GASPI_BLOCK));
  for (gaspi_notification_id_t id = 1; id <= 5; ++id) take(id);
  drain();

  gaspi_atomic_value_t old = 0;
  OK(gaspi_atomic_fetch_add(0, 8192, peer, 1, &old, GASPI_BLOCK));
  OK(gaspi_atomic_compare_swap(0, 8192, peer, 1, 2, &old, GASPI_BLOCK));
  for (gaspi_rank_t sender = 0; sender < 2; ++sender) {
    gaspi_rank_t from = 0;
    OK(self == sender ? gaspi_passive_send(0, 0, peer, 24, GASPI_BLOCK)
                      : gaspi_passive_receive(0, 2048, &from, 24, GASPI_BLOCK));
  }
}

void collectives() {
  std::array<double, 8> in{};
  std::array<double, 8> out{};
  OK(gaspi_allreduce(in.data(), out.data(), 3, GASPI_OP_SUM, GASPI_TYPE_INT, 0, GASPI_BLOCK));
  const auto keep = [](void*, void*, void*, void*, gaspi_number_t, gaspi_size_t, gaspi_timeout_t) {
    return GASPI_SUCCESS;
  };
  OK(gaspi_allreduce_user(in.data(), out.data(), 2, 16, keep, nullptr, 0, GASPI_BLOCK));

  // The group has another id on each rank.
  gaspi_group_t group = 0;
  for (int count = 0; count <= self; ++count) OK(gaspi_group_create(&group));
  OK(gaspi_group_add(group, 0));
  OK(gaspi_group_add(group, 1));
  OK(gaspi_group_commit(group, GASPI_BLOCK));
  OK(gaspi_barrier(group, GASPI_BLOCK));
  OK(gaspi_group_delete(group));
}

void management() {
  static std::array<char, 64> memory;
  gaspi_queue_id_t queue = 0;
  gaspi_pointer_t mapped = nullptr;
  OK(gaspi_connect(peer, GASPI_BLOCK));
  OK(gaspi_proc_ping(peer, GASPI_BLOCK));
  OK(gaspi_segment_use(1, memory.data(), memory.size(), 0, GASPI_BLOCK, 0));
  OK(gaspi_segment_register(0, peer, GASPI_BLOCK));
  OK(gaspix_segment_map(0, peer, &mapped, GASPI_BLOCK));
  OK(gaspi_segment_delete(1));
  OK(gaspi_queue_create(&queue, GASPI_BLOCK));
  OK(gaspi_queue_purge(queue, GASPI_BLOCK));
  OK(gaspi_queue_delete(queue));
  OK(gaspi_passive_queue_purge(GASPI_BLOCK));
  OK(gaspi_disconnect(peer, GASPI_BLOCK));
  EXPECT(GASPI_ERR_INV_RANK, gaspi_proc_kill(self, GASPI_BLOCK));
  EXPECT(GASPI_ERR_NULLPTR,
         gaspi_write_list(2, nullptr, nullptr, peer, nullptr, nullptr, nullptr, 0, GASPI_BLOCK));
}

void tagged_operations() {
  List list;
  const auto finish = [] {
    gaspi_number_t done = 0;
    gaspi_tag_t tag = 0;
    gaspi_status_t status{};
    OK(gaspi_request_wait(1, 1, &done, &tag, &status, GASPI_BLOCK));
  };
  OK(gaspi_operation_submit(GASPI_OP_WRITE, 1, 0, 0, peer, 0, 4096, 40, 0, 0, 1, GASPI_BLOCK));
  finish();
  OK(gaspi_operation_submit(GASPI_OP_READ, 1, 0, 2048, peer, 0, 0, 50, 0, 0, 1, GASPI_BLOCK));
  finish();
  for (const gaspi_operation_type_t operation : {GASPI_OP_WRITE_LIST, GASPI_OP_READ_LIST}) {
    OK(gaspi_operation_list_submit(operation, 1, LIST(list), 0, 0, 0, 1, GASPI_BLOCK));
    finish();
  }
}

void extensions() {
  static std::atomic<bool> answered;
  OK(gaspix_handler_set(
      0,
      [](gaspi_rank_t sender, const void* data, gaspi_size_t, void*) {
        OK(gaspix_reply(sender, 1, data, 5));
      },
      nullptr));
  OK(gaspix_handler_set(
      1, [](gaspi_rank_t, const void*, gaspi_size_t, void*) { answered = true; }, nullptr));
  barrier();
  std::array<double, 8> in{};
  std::array<double, 8> out{};
  OK(gaspix_send(peer, 0, in.data(), 17, 0));
  OK(gaspix_flush(0, peer, GASPI_BLOCK));
  while (!answered) ::usleep(1000);

  const std::array<gaspi_size_t, 2> uneven{8, 16};
  const std::array<gaspi_size_t, 2> even{4, 4};
  const std::array<gaspi_offset_t, 2> offsets{0, 16};
  OK(gaspix_broadcast(in.data(), 48, 0, 0, GASPI_BLOCK));
  OK(gaspix_allgather(in.data(), out.data(), 9, 0, GASPI_BLOCK));
  OK(gaspix_allgatherv(in.data(), out.data(), uneven.data(), offsets.data(), 0, GASPI_BLOCK));
  OK(gaspix_alltoall(in.data(), out.data(), 10, 0, GASPI_BLOCK));
  OK(gaspix_alltoallv(in.data(), even.data(), offsets.data(), out.data(), even.data(),
                      offsets.data(), 0, GASPI_BLOCK));
  OK(gaspix_allreduce(in.data(), out.data(), 7, GASPI_OP_MAX, GASPI_TYPE_DOUBLE, 0, GASPI_BLOCK));
  const int cells = 2;
  gaspix_cart_t cart = 0;
  OK(gaspix_cart_create(0, 1, &cells, nullptr, nullptr, &cart, GASPI_BLOCK));
}

// Rank 0 misses a barrier in a pause, and then polls for one that rank 1 enters later.
void resumed_barrier() {
  if (self == 0) OK(gaspi_pcontrol(nullptr));
  barrier();
  OK(gaspi_pcontrol(reinterpret_cast<void*>(1)));
  if (self == 0) {
    for (int poll = 0; poll < 5; ++poll)
      EXPECT(GASPI_TIMEOUT, gaspi_barrier(GASPI_GROUP_ALL, GASPI_TEST));
    OK(gaspi_notify(0, peer, 0, 1, 0, GASPI_BLOCK));
    drain();
  } else {
    take(0);
  }
}

void polls(long count) {
  gaspi_notification_id_t first = 0;
  for (long index = 0; index < count; ++index) {
    EXPECT(GASPI_TIMEOUT, gaspi_notify_waitsome(0, 100, 4, &first, GASPI_TEST));
    OK(gaspi_notify_reset(0, index % 1000, nullptr));
  }
  for (gaspi_number_t index = 0; index < kQueueSize + 3; ++index) {
    EXPECT(index < kQueueSize ? GASPI_SUCCESS : GASPI_QUEUE_FULL,
           gaspi_write(0, 0, peer, 0, 4096, 8, 2, GASPI_BLOCK));
  }
  OK(gaspi_wait(2, GASPI_BLOCK));
}

void marks() {
  control("begin outer");
  for (int visit = 0; visit < 3; ++visit) {
    control("begin inner");
    write_often(1);
    control("end");
  }
  OK(gaspi_pcontrol(nullptr));
  control("begin unseen");
  write_often(100);
  control("end");
  OK(gaspi_pcontrol(reinterpret_cast<void*>(1)));
  control("end outer");
  control("end");
  for (int depth = 0; depth < 100; ++depth) control("begin never ended");
}

void threads(long count) {
  for (int generation = 0; generation < 10; ++generation) {
    std::vector<std::jthread> workers;
    workers.reserve(3);
    for (gaspi_queue_id_t queue = 0; queue < 3; ++queue) {
      workers.emplace_back([queue, count] {
        for (long index = 0; index < count; ++index) OK(gaspi_wait(queue, GASPI_BLOCK));
      });
    }
  }
}

void forks() {
  write_often(5);
  const pid_t child = ::fork();
  if (child == 0) {
    control("begin child");
    for (int index = 0; index < 1000; ++index) gaspi_notify_reset(9, 0, nullptr);
    std::exit(0);
  }
  int status = -1;
  expect(::waitpid(child, &status, 0) == child && status == 0, "the child");
  expect(std::system("true") == 0, "system");
  write_often(5);
}

void ping_pong(long count) {
  for (long round = 0; round < count; ++round) {
    if (self == 1) take(0);
    OK(gaspi_notify(0, peer, 0, 1, 0, GASPI_BLOCK));
    if (self == 0) take(0);
    drain();
    barrier();
  }
}

void run_scenario(std::string_view scenario, long count) {
  if (scenario == "every-call") {
    transfers();
    collectives();
    management();
    tagged_operations();
    extensions();
  } else if (scenario == "standard") {
    transfers();
    collectives();
  } else if (scenario == "writes") {
    write_often(count);
  } else if (scenario == "hangs") {
    write_often(count);
    polls(count);
    gaspi_notification_id_t first = 0;
    for (int poll = 0; poll < 7; ++poll) gaspi_notify_waitsome(0, 0, 1, &first, GASPI_TEST);
    gaspi_rank_t sender = 0;
    gaspi_passive_receive(0, 0, &sender, 8, GASPI_BLOCK);
  } else if (scenario == "polls") {
    polls(count);
  } else if (scenario == "resumed") {
    resumed_barrier();
  } else if (scenario == "marks") {
    marks();
  } else if (scenario == "threads") {
    threads(count);
  } else if (scenario == "forks") {
    forks();
  } else {
    expect(scenario == "ping-pong", "the scenario's name");
    ping_pong(count);
  }
}

}  // namespace

int main(int count, char** arguments) {
  expect(count > 1, "the arguments");
  gaspi_config_t config{};
  OK(gaspi_config_get(&config));
  config.queue_size_max = kQueueSize;
  OK(gaspi_config_set(config));
  OK(gaspi_proc_init(GASPI_BLOCK));
  gaspi_rank_t ranks = 0;
  OK(gaspi_proc_rank(&self));
  OK(gaspi_proc_num(&ranks));
  peer = (self + 1) % ranks;
  OK(gaspi_segment_create(0, 1 << 16, GASPI_GROUP_ALL, GASPI_BLOCK, GASPI_MEM_INITIALIZED));
  expect(::chdir("/") == 0, "chdir");
  run_scenario(arguments[1], count > 2 ? std::stol(arguments[2]) : 0);
  barrier();
  OK(gaspi_proc_term(GASPI_BLOCK));
}
