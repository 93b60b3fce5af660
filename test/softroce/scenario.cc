// The ranks of jobs_test's jobs. The first argument names the scenario.
#include <GASPIX.h>
#include <sched.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <map>
#include <thread>

#include "runtime/base/text.h"
#include "test/conformance/harness/segment.h"
#include "test/softroce/connection_manager.h"
#include "test/softroce/counters.h"
#include "test/softroce/verbs_watch.h"
#include "test/support/files.h"
#include "test/support/process.h"

namespace gasket::test {
namespace {

constexpr std::size_t kBlock = 4 * kKiB;

void create_segment(std::size_t size = 2 * kBlock) {
  ok(gaspi_segment_create(0, size, GASPI_GROUP_ALL, GASPI_BLOCK, GASPI_MEM_INITIALIZED));
}

void send_block(gaspi_rank_t to, int content) {
  std::memset(address_of(0), content, kBlock);
  ok(gaspi_write_notify(0, 0, to, 0, kBlock, kBlock, 0, 1, 0, GASPI_BLOCK));
  wait_for_queue();
}

void receive_block(int content) {
  take(0, 0);
  require(address_of(0)[2 * kBlock - 1] == std::byte(content), "the block has arrived");
}

void there_and_back(int content) {
  if (my_rank() == 0) send_block(1, content);
  receive_block(content);
  if (my_rank() == 1) send_block(0, content);
}

void talk() {
  barrier();
  create_segment();
  there_and_back(1);
  const char* transport = nullptr;
  ok(gaspix_transport_name(&transport));
  std::printf("talked over %s\n", transport);
}

void print_path() {
  talk();
  const ibv_qp_attr path = newest_path();
  std::printf("MTU %u, service level %u, traffic class %u\n", 128U << path.path_mtu,
              path.ah_attr.sl, path.ah_attr.grh.traffic_class);
}

void configure_second_adapter() {
  gaspi_config_t config;
  ok(gaspi_config_get(&config));
  config.dev_config.params.ib.netdev_id = 1;
  config.dev_config.params.ib.mtu = 512;
  ok(gaspi_config_set(config));
}

void write_little() {
  talk();
  if (my_rank() == 0) ok(gaspi_write_notify(0, 0, 1, 0, kBlock, 200, 0, 1, 0, GASPI_BLOCK));
  my_rank() == 0 ? wait_for_queue() : void(take(0, 0));
  barrier();
}

// Soft-RoCE would take a request that is too long, so the posts are watched.
void exceed_largest_message() {
  talk();
  ibv_port_attr port{};
  require(::ibv_query_port(newest_queue_pair()->context, 1, &port) == 0, "the port answers");
  const std::size_t size = std::size_t(port.max_msg_sz) + 4099;
  Segment segment(1, 2 * size);
  if (my_rank() == 0) {
    ok(gaspi_write_notify(segment, 1, 1, segment, 0, size, 0, 1, 0, GASPI_BLOCK));
    ok(gaspi_read(segment, size + 1, 1, segment, size, size - 1, 0, GASPI_BLOCK));
    wait_for_queue();
    require(longest_request() == port.max_msg_sz, "the longest request fills a message");
    segment.expect(size + 1, size - 1, segment.pattern_of(1) + size);
  } else {
    take(segment, 0);
    segment.expect(0, size, segment.pattern_of(0) + 1);
  }
  segment.verify();
}

long service_thread_wake_ups() {
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    const std::string status = read_file(task.path() / "status");
    constexpr std::string_view kField = "\nvoluntary_ctxt_switches:";
    if (status.starts_with("Name:\tgasket-service")) {
      return std::stol(status.substr(status.find(kField) + kField.size()));
    }
  }
  require(false, "there is a service thread");
  return 0;
}

// A service thread that followed the program's polls would wake once a millisecond or more.
void stay_undisturbed() {
  create_segment();
  const auto exchange = [] {
    for (int round = 0; round < 150; ++round) {
      there_and_back(round);
      notify(0, next_rank(), 1, 1000);
      take(0, 1);
      sum_over(GASPI_GROUP_ALL, 1);
    }
  };
  exchange();
  const auto start = std::chrono::steady_clock::now();
  const long before = service_thread_wake_ups();
  exchange();
  const long wake_ups = service_thread_wake_ups() - before;
  const long allowed =
      10 + (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(20);
  require(wake_ups <= allowed, text("{} wake-ups are no more than {}", wake_ups, allowed).c_str());
}

// Rank 0 never has to wait, since it keeps notifying itself.
void take_turns_with_own_notifications() {
  constexpr int kMostTurns = 200;
  create_segment();
  for (int round = 1; round <= 5; ++round) {
    there_and_back(0);
    barrier();
    if (my_rank() == 1) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));  // rank 0 stops polling
      notify(0, 0, 1);
      address_of(0)[0] = std::byte(round);
      ok(gaspi_write(0, 0, 0, 0, kBlock, 1, 0, GASPI_BLOCK));
      continue;
    }
    sleep_until([&] { return std::atomic_ref(address_of(0)[kBlock]).load() == std::byte(round); });
    gaspi_notification_id_t found = 0;
    for (int turn = 0; turn < kMostTurns && found != 1; ++turn) {
      notify(0, 0, 2);
      ok(gaspi_notify_waitsome(0, 1, 2, &found, GASPI_BLOCK));
      take(0, found);
    }
    require(found == 1, "the other rank's notification has had its turn");
  }
}

// Rank 1 is stopped while rank 0 deletes the group, and enters its barrier before it knows.
void late_barrier() {
  const auto stopped = pid_t(sum_over(GASPI_GROUP_ALL, my_rank() == 1 ? ::getpid() : 0));
  for (int round = 0; round < 5; ++round) {
    std::optional<Group> group(std::in_place, all_ranks());
    barrier(*group);
    barrier();
    if (my_rank() == 1) {
      // The service thread gets the core only when this one leaves it.
      const sched_param first{.sched_priority = 1};
      require(::sched_setscheduler(0, SCHED_FIFO, &first) == 0, "this thread goes first");
      ::raise(SIGSTOP);
      returns(GASPI_TIMEOUT, gaspi_barrier(*group, GASPI_TEST));
      const sched_param usual{};
      ::sched_setscheduler(0, SCHED_OTHER, &usual);
    } else {
      sleep_until(
          [&] { return read_file(text("/proc/{}/status", stopped)).contains("(stopped)"); });
      group.reset();
      ::kill(stopped, SIGCONT);
    }
    barrier();
    require(corrupt_ranks().empty(), "the link is whole");
  }
}

// Rank 0 posts, waits and unlocks by an atomic. Rank 1 watches the lock from outside the library,
// and then looks once for what was posted.
void wait_for_held_queue_pair() {
  constexpr std::size_t kLock = kBlock + 8;
  create_segment();
  const std::function<void(gaspi_notification_t)> posts[] = {
      [](auto) { ok(gaspi_write(0, 0, 1, 0, kBlock, 8, 0, GASPI_BLOCK)); },
      [](auto value) { ok(gaspi_write_notify(0, 0, 1, 0, kBlock, 8, 0, value, 0, GASPI_BLOCK)); },
      [](auto value) { notify(0, 1, 0, value); }};
  auto* words = reinterpret_cast<std::uint64_t*>(address_of(0));
  // The first rounds make the connections.
  for (std::uint64_t round = 1; round <= 4 * std::size(posts); ++round) {
    const std::size_t kind = round % std::size(posts);
    const gaspi_notification_t value = round % 2 == 0 ? 1 : 0xffffffff;
    if (my_rank() == 0) {
      words[0] = round;
      if (round > std::size(posts)) hold_back_next_queue_pair(std::chrono::milliseconds(100));
      posts[kind](value);
      wait_for_queue();
      require(!is_holding_back(), "the wait has outlasted the delay");
      gaspi_atomic_value_t old = 0;
      ok(gaspi_atomic_fetch_add(0, kLock, 1, 1, &old, GASPI_BLOCK));
    } else {
      sleep_until([&] { return std::atomic_ref(words[kLock / 8]) == round; });
      require(kind == 2 || words[kBlock / 8] == round, "the data has landed");
      gaspi_notification_t found = 0;
      ok(gaspi_notify_reset(0, 0, &found));
      require(found == (kind == 0 ? 0 : value), "the notification is found at once");
    }
    barrier();
  }
}

// A thread of rank 0 is held up with a notification for longer than the deletion of its segment
// waits for peers. It must not set it in the next segment of that id.
void delete_under_stalled_immediate() {
  create_segment();
  ok(gaspi_segment_alloc(1, 8, GASPI_ALLOC_DEFAULT));
  there_and_back(1);
  if (my_rank() == 0) stall_next_immediate(std::chrono::seconds(3));
  barrier();
  if (my_rank() == 1) {
    send_block(0, 2);
  } else {
    std::atomic<bool> is_replaced = false;
    on_threads(2, [&](unsigned thread) {
      if (thread == 0) {
        while (!is_replaced) ok(gaspi_notify_reset(1, 0, nullptr));
        return;
      }
      sleep_until(is_stalling);
      ok(gaspi_segment_delete(0));
      ok(gaspi_segment_alloc(0, 8, GASPI_ALLOC_DEFAULT));
      is_replaced = true;
    });
    sleep_until([] { return !is_stalling(); });
  }
  barrier();
  require(my_rank() == 1 || !any_notification_set(0), "the new segment is not notified");
}

// No rank starts the ring before all have counted.
void ring() {
  create_segment();
  barrier();
  const unsigned long for_collectives = read_counter("transport_connections");
  barrier();
  send_block(next_rank(), 1);
  receive_block(1);
  const unsigned long in_all = read_counter("transport_connections");
  std::printf("queue pairs %lu %lu\n", for_collectives, in_all);
  barrier();
}

void wait_until_peer_is_corrupt() {
  sleep_until([] { return !corrupt_ranks().empty(); });
}

void purge() {
  ok(gaspi_queue_purge(0, GASPI_BLOCK));
  require(corrupt_ranks().empty(), "purging has mended the link");
}

void queue_pair_error() {
  create_segment();
  for (int round = 1; round <= 2; ++round) {
    there_and_back(round);
    if (my_rank() == 1) continue;
    ibv_qp_attr attributes{};
    attributes.qp_state = IBV_QPS_ERR;
    require(::ibv_modify_qp(newest_queue_pair(), &attributes, IBV_QP_STATE) == 0, "it is broken");
    ok(gaspi_read(0, 0, 1, 0, 0, kBlock, 0, GASPI_BLOCK));
    returns(GASPI_ERROR, gaspi_wait(0, GASPI_BLOCK));
    wait_until_peer_is_corrupt();
    purge();
  }
  there_and_back(3);
  barrier();
}

// Nothing is posted while the port is down, so only the asynchronous event can tell.
// Soft-RoCE's connection manager must be idle: one packet that it cannot send stops it for good.
void take_port_down() {
  sleep_until(connection_manager_is_idle);
  require(::access("/run/softroce/command", F_OK) == 0, "this is the guest");
  require(run({{"ip", "link", "set", "eth0", "down"}}).status == 0, "the port is down");
  wait_until_peer_is_corrupt();
}

void port_down() {
  create_segment();
  there_and_back(1);
  my_rank() == 0 ? take_port_down() : wait_until_peer_is_corrupt();
}

void port_flap() {
  create_segment();
  there_and_back(1);
  if (my_rank() == 0) {
    take_port_down();
    require(run({{"ip", "link", "set", "eth0", "up"}}).status == 0, "the port is up");
    sleep_until([] { return run({{"ibv_devinfo", "-v"}}).out.contains("192.0.2.1"); });
    purge();
  }
  there_and_back(2);
}

}  // namespace
}  // namespace gasket::test

int main(int count, char** arguments) {
  using namespace gasket::test;
  const std::map<std::string_view, void (*)()> scenarios = {
      {"talk", talk},
      {"path", print_path},
      {"configured_path", print_path},
      {"no_inline", write_little},
      {"long_transfers", exceed_largest_message},
      {"ring", ring},
      {"own_notifications", take_turns_with_own_notifications},
      {"undisturbed", stay_undisturbed},
      {"late_barrier", late_barrier},
      {"held_queue_pair", wait_for_held_queue_pair},
      {"stalled_immediate", delete_under_stalled_immediate},
      {"large_segment", [] { create_segment(64 * kMiB); }},
      {"queue_pair_error", queue_pair_error},
      {"port_down", port_down},
      {"port_flap", port_flap},
  };
  require(count == 2 && scenarios.contains(arguments[1]), "the argument names a scenario");
  if (std::string_view(arguments[1]) == "configured_path") configure_second_adapter();
  if (std::string_view(arguments[1]) == "no_inline") grant_no_inline_data();
  ok(gaspi_proc_init(GASPI_BLOCK));
  scenarios.find(arguments[1])->second();
  ok(gaspi_proc_term(GASPI_BLOCK));
}
