// What a rank can ask about itself, the job and the library.
#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <set>

#include "test/conformance/suite.h"

namespace gasket::test {
namespace {

gaspi_number_t host_of(gaspi_rank_t rank) {
  gaspi_number_t host = 0;
  ok(gaspix_proc_host(rank, &host, nullptr));
  return host;
}

struct CounterInfo {
  explicit CounterInfo(gaspi_statistic_counter_t counter) {
    ok(gaspi_statistic_counter_info(counter, &argument, &name, &description, &level));
  }

  gaspi_statistic_argument_t argument{};
  gaspi_string_t name = nullptr;
  gaspi_string_t description = nullptr;
  gaspi_number_t level = 0;
};

// The counters that have to be switched on, towards the next rank where they take a rank.
std::vector<unsigned long> read_counters() {
  std::vector<unsigned long> values;
  for (gaspi_number_t counter = 0; counter < value_of(gaspi_statistic_counter_max); ++counter) {
    if (CounterInfo(counter).level == 0) continue;
    ok(gaspi_statistic_counter_get(counter, next_rank(), &values.emplace_back()));
  }
  return values;
}

void reset_counters() {
  for (gaspi_number_t counter = 0; counter < value_of(gaspi_statistic_counter_max); ++counter) {
    ok(gaspi_statistic_counter_reset(counter));
  }
}

TEST(Limits, AreThoseOfGpi2) {
  EXPECT_FLOAT_EQ(value_of(gaspi_version), 1.6F);
  EXPECT_EQ(value_of(gaspi_group_max), 32U);
  EXPECT_EQ(value_of(gaspi_segment_max), 255U);
  EXPECT_EQ(value_of(gaspi_queue_max), 16U);
  EXPECT_EQ(value_of(gaspi_queue_num), 8U);
  EXPECT_EQ(value_of(gaspi_queue_size_max), 1024U);
  EXPECT_EQ(value_of(gaspi_transfer_size_min), 0U);
  EXPECT_EQ(value_of(gaspi_transfer_size_max), 1UL << 30);
  EXPECT_EQ(value_of(gaspi_notification_num), 65536U);
  EXPECT_EQ(value_of(gaspi_passive_transfer_size_min), 1U);
  EXPECT_EQ(value_of(gaspi_passive_transfer_size_max), 65535U);
  EXPECT_EQ(value_of(gaspi_atomic_max), UINT64_MAX);
  EXPECT_EQ(value_of(gaspi_allreduce_buf_size), 2040U);
  EXPECT_EQ(value_of(gaspi_allreduce_elem_max), 255U);
  EXPECT_EQ(value_of(gaspi_rw_list_elem_max), 255U);
  EXPECT_EQ(value_of(gaspi_build_infrastructure), gaspi_number_t(GASPI_TOPOLOGY_STATIC));
  EXPECT_GE(value_of(gaspix_message_size_max), 960U);
}

TEST(Limits, AreFixedOnceTheJobRuns) {
  gaspi_config_t config = value_of(gaspi_config_get);
  EXPECT_EQ(config.queue_size_max, value_of(gaspi_queue_size_max));
  config.queue_size_max /= 2;
  returns(GASPI_ERR_INITED, gaspi_config_set(config));
  returns(GASPI_ERR_INITED, gaspi_proc_init(GASPI_BLOCK));
  EXPECT_EQ(value_of(gaspi_queue_size_max), config.queue_size_max * 2);
  EXPECT_EQ(value_of(gaspi_initialized), 1U);
}

TEST(Job, GivesEachRankItsOwnNumber) {
  for (const gaspi_rank_t rank : all_ranks()) {
    EXPECT_EQ(sum_over(GASPI_GROUP_ALL, rank == my_rank() ? 1 : 0), 1U);
  }
}

TEST(Job, AgreesOnItsHosts) {
  gaspi_number_t hosts = 0;
  gaspi_rank_t neighbours = 0;
  for (const gaspi_rank_t rank : all_ranks()) {
    const char* name = nullptr;
    ok(gaspix_proc_host(rank, nullptr, &name));
    const std::uint32_t view = mix({host_of(rank), std::hash<std::string>()(name)});
    EXPECT_EQ(sum_over(GASPI_GROUP_ALL, view), std::size_t(view) * rank_count());

    EXPECT_LE(host_of(rank), hosts) << "hosts are counted in the order of their first ranks";
    hosts = std::max(hosts, host_of(rank) + 1);
    if (rank == my_rank()) {
      utsname system{};
      ::uname(&system);
      EXPECT_STREQ(name, system.nodename);
      EXPECT_EQ(value_of(gaspi_proc_local_rank), neighbours);
    }
    if (host_of(rank) == host_of(my_rank())) ++neighbours;
  }
  EXPECT_EQ(value_of(gaspi_proc_local_num), neighbours);
}

TEST(Job, UsesTheTransportThatWasAskedFor) {
  const std::string name = value_of(gaspix_transport_name);
  const std::uint32_t view = mix({std::hash<std::string>()(name), value_of(gaspi_network_type)});
  EXPECT_EQ(sum_over(GASPI_GROUP_ALL, view), std::size_t(view) * rank_count());

  const char* setting = std::getenv("GASPI_TRANSPORT");
  const std::string asked = setting == nullptr ? "" : setting;
  const bool one_host = value_of(gaspi_proc_local_num) == rank_count();
  if (asked.empty()) {
    EXPECT_TRUE(one_host ? name == "shm" : name.starts_with("shm,")) << name;
  } else if (!(one_host && asked.starts_with("shm,") && name == "shm")) {
    EXPECT_EQ(name, asked);
  }
  if (name.ends_with("ofi")) {
    EXPECT_EQ(value_of(gaspi_network_type), GASPI_OFI);
  }
}

TEST(Job, HasOnlyHealthyRanksThatAnswerPings) {
  for (const gaspi_rank_t rank : all_ranks()) {
    ok(gaspi_proc_ping(rank, GASPI_BLOCK));
    test_until_done([&](gaspi_timeout_t timeout) { return gaspi_proc_ping(rank, timeout); });
  }
  Buffer states(rank_count() * sizeof(gaspi_state_t), {1});
  ok(gaspi_state_vec_get(reinterpret_cast<gaspi_state_t*>(states.data())));
  states.expect(0, std::vector<std::byte>(states.size(), std::byte(GASPI_STATE_HEALTHY)));
  states.verify();
}

TEST(Job, BindsAThreadToANumaNode) {
  on_threads(1, [](unsigned) {
    unsigned node = 0;
    ASSERT_EQ(::getcpu(nullptr, &node), 0);
    ok(gaspi_set_socket_affinity(node));
    unsigned bound_node = 0;
    ASSERT_EQ(::getcpu(nullptr, &bound_node), 0);
    EXPECT_EQ(bound_node, node);
    EXPECT_NE(gaspi_set_socket_affinity(255), GASPI_SUCCESS);
  });
  gaspi_uchar socket = 0;
  const bool bound_by_launcher = std::getenv("GASPI_SET_NUMA_SOCKET") != nullptr;
  EXPECT_EQ(gaspi_numa_socket(&socket) == GASPI_SUCCESS, bound_by_launcher);
}

TEST(Time, RunsAtTheRateOfTheSystemClock) {
  constexpr unsigned kPause = 20;
  const double ticks_per_millisecond = value_of(gaspi_cpu_frequency) * 1000.0;
  const auto start = std::chrono::steady_clock::now();
  const gaspi_time_t time_before = value_of(gaspi_time_get);
  const gaspi_cycles_t ticks_before = value_of(gaspi_time_ticks);
  gaspi_delay();
  sleep_milliseconds(kPause);
  const double by_ticks = double(value_of(gaspi_time_ticks) - ticks_before) / ticks_per_millisecond;
  const double by_time = value_of(gaspi_time_get) - time_before;
  const std::chrono::duration<double, std::milli> most = std::chrono::steady_clock::now() - start;
  for (const double measured : {by_ticks, by_time}) {
    EXPECT_GE(measured, kPause * 0.9);
    EXPECT_LE(measured, most.count() * 1.1);
  }
}

TEST(ErrorText, DiffersForEveryCode) {
  std::set<std::string> texts = {""};
  for (int code = GASPI_ERROR; code <= GASPI_ERR_MEMALLOC + 1; ++code) {
    gaspi_string_t copy = nullptr;
    ok(gaspi_print_error(gaspi_return_t(code), &copy));
    EXPECT_STREQ(copy, gaspi_error_str(gaspi_return_t(code)));
    EXPECT_TRUE(texts.insert(copy).second) << code;
    std::free(copy);
  }
}

TEST(Statistics, DescribeEveryCounter) {
  std::set<std::string> names = {""};
  EXPECT_GT(value_of(gaspi_statistic_counter_max), 0U);
  for (gaspi_number_t counter = 0; counter < value_of(gaspi_statistic_counter_max); ++counter) {
    const CounterInfo info(counter);
    EXPECT_TRUE(names.insert(info.name).second) << info.name;
    EXPECT_STRNE(info.description, "");
  }
  ok(gaspi_pcontrol(nullptr));
}

TEST(Statistics, CountOnlyWhileSwitchedOn) {
  constexpr unsigned long kWrites = 37;
  constexpr unsigned long kSize = 101;
  const Segment segment(0, kKiB);
  const auto write = [&] {
    for (unsigned long done = 0; done < kWrites; ++done) {
      ok(gaspi_write(segment, 0, next_rank(), segment, kSize, kSize, 0, GASPI_BLOCK));
    }
    wait_for_queue();
  };
  const std::vector<unsigned long> before = read_counters();
  write();
  EXPECT_EQ(read_counters(), before);

  ok(gaspi_statistic_verbosity_level(100));
  reset_counters();
  write();
  const std::vector<unsigned long> counted = read_counters();
  EXPECT_GT(std::ranges::count(counted, kWrites), 0);
  EXPECT_GT(std::ranges::count(counted, kWrites * kSize), 0);

  ok(gaspi_statistic_verbosity_level(0));
  reset_counters();
  EXPECT_EQ(read_counters(), std::vector<unsigned long>(counted.size()));
}

}  // namespace
}  // namespace gasket::test
