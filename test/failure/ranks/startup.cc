// Joining a job, configuring it, and what a rank does when nothing goes wrong.
#include <GASPI_Lowlevel.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <deque>
#include <filesystem>
#include <fstream>

#include "runtime/base/text.h"
#include "test/conformance/harness/reduction.h"
#include "test/failure/ranks/scenario.h"

namespace gasket::test {
namespace {

void require_no_job() {
  gaspi_number_t number = 0;
  gaspi_rank_t rank = 0;
  gaspi_group_t group = 0;
  unsigned long word = 0;
  gaspi_state_t state{};
  const char* name = nullptr;
  require(value_of(gaspi_initialized) == 0, "the rank is in no job");
  const gaspi_return_t results[] = {
      gaspi_proc_term(0),
      gaspi_proc_rank(&rank),
      gaspi_proc_num(&rank),
      gaspi_proc_local_rank(&rank),
      gaspi_proc_kill(1, 0),
      gaspi_proc_ping(0, 0),
      gaspi_connect(0, 0),
      gaspi_state_vec_get(&state),
      gaspi_group_create(&group),
      gaspi_group_size(0, &number),
      gaspi_segment_alloc(0, 8, GASPI_ALLOC_DEFAULT),
      gaspi_segment_create(0, 8, 0, 0, GASPI_ALLOC_DEFAULT),
      gaspi_segment_delete(0),
      gaspi_write(0, 0, 0, 0, 0, 8, 0, 0),
      gaspi_read(0, 0, 0, 0, 0, 8, 0, 0),
      gaspi_notify(0, 0, 0, 1, 0, 0),
      gaspi_write_notify(0, 0, 0, 0, 0, 8, 0, 1, 0, 0),
      gaspi_notify_waitsome(0, 0, 1, &number, 0),
      gaspi_notify_reset(0, 0, &number),
      gaspi_wait(0, 0),
      gaspi_queue_size(0, &number),
      gaspi_passive_send(0, 0, 0, 8, 0),
      gaspi_passive_receive(0, 0, &rank, 8, 0),
      gaspi_atomic_fetch_add(0, 0, 0, 1, &word, 0),
      gaspi_barrier(0, 0),
      gaspi_allreduce(&word, &word, 1, GASPI_OP_SUM, GASPI_TYPE_ULONG, 0, 0),
      gaspi_operation_submit(GASPI_OP_WRITE, 1, 0, 0, 0, 0, 0, 8, 0, 0, 0, 0),
      gaspix_transport_name(&name),
      gaspix_flush(0, 0, 0),
      gaspix_send(0, 0, &word, 8, 0),
      gaspix_broadcast(&word, 8, 0, 0, 0),
  };
  for (const gaspi_return_t& result : results) {
    if (result != GASPI_ERR_NOINIT)
      fail(text("call {} returned {}", &result - results, int(result)));
  }
}

// RANKS, the size that the job should have.
const Scenario whole_life("whole_life", [](const Arguments& arguments) {
  require_no_job();
  join_job();
  require(rank_count() == number_argument(arguments.at(0)), "the job has its size");
  require(my_rank() == launched_rank(), "the rank is the launcher's");
  work_a_little();
  leave_job();
  require_no_job();
});

// [RANK NAME VALUE], a variable that one rank alone has.
const Scenario failing_init("failing_init", [](const Arguments& arguments) {
  if (!arguments.empty() && launched_rank() == number_argument(arguments.at(0))) {
    ::setenv(arguments.at(1).c_str(), arguments.at(2).c_str(), 1);
  }
  const gaspi_return_t result = gaspi_proc_init(GASPI_BLOCK);
  require(result != GASPI_SUCCESS && result != GASPI_TIMEOUT, "gaspi_proc_init fails");
  require_no_job();
});

// LATECOMER RANKS FOLDER. The others leave a file in the folder once they have timed out.
const Scenario late_init("late_init", [](const Arguments& arguments) {
  const std::filesystem::path folder = arguments.at(2);
  if (launched_rank() == number_argument(arguments.at(0))) {
    const std::ptrdiff_t others = number_argument(arguments.at(1)) - 1;
    sleep_until(
        [&] { return std::distance(std::filesystem::directory_iterator(folder), {}) == others; });
  } else {
    times_out(gaspi_proc_init);
    require(value_of(gaspi_initialized) == 0, "the rank has not joined yet");
    std::ofstream(folder / std::to_string(launched_rank())) << "timed out\n";
  }
  test_until_done(gaspi_proc_init);
  work_a_little();
  leave_job();
});

const Scenario bad_configurations("bad_configurations", [](const Arguments&) {
  const gaspi_config_t defaults = value_of(gaspi_config_get);
  const auto refused = [&](auto field, std::initializer_list<std::size_t> values,
                           Place place = {}) {
    for (const std::size_t value : values) {
      gaspi_config_t config = defaults;
      config.logger = 0;
      config.*field = std::remove_reference_t<decltype(config.*field)>(value);
      returns(GASPI_ERR_CONFIG, gaspi_config_set(config), place);
      require(value_of(gaspi_config_get).logger == 1, "a refusal changes nothing", place);
    }
  };
  refused(&gaspi_config_t::sn_port, {1023, 65537});
  refused(&gaspi_config_t::queue_size_max, {0, 4097});
  refused(&gaspi_config_t::queue_num, {0, 17});
  refused(&gaspi_config_t::group_max, {0, 256});
  refused(&gaspi_config_t::segment_max, {0, 256, 348});
  refused(&gaspi_config_t::transfer_size_max, {(1 << 30) + 1});
  refused(&gaspi_config_t::notification_num, {(1 << 24) + 1});
  refused(&gaspi_config_t::passive_queue_size_max, {0, 4097});
  refused(&gaspi_config_t::passive_transfer_size_max, {0, 65536});
  refused(&gaspi_config_t::allreduce_buf_size, {(1 << 27) + 1});
  refused(&gaspi_config_t::allreduce_elem_max, {0, (1 << 24) + 1});
  refused(&gaspi_config_t::rw_list_elem_max, {0, 256, 348});
  refused(&gaspi_config_t::build_infrastructure, {3});
  refused(&gaspi_config_t::network, {6});
});

const Scenario small_limits("small_limits", [](const Arguments&) {
  gaspi_config_t config = value_of(gaspi_config_get);
  config.queue_size_max = 2;
  config.queue_num = 1;
  config.group_max = 1;
  config.segment_max = 1;
  config.transfer_size_max = 16;
  config.notification_num = 1;
  config.passive_queue_size_max = 1;
  config.passive_transfer_size_max = 4;
  config.allreduce_elem_max = 1;
  config.rw_list_elem_max = 3;
  config.build_infrastructure = GASPI_TOPOLOGY_NONE;
  config.user_defined = &config;
  ok(gaspi_config_set(config));
  join_job();
  require(value_of(gaspi_config_get).user_defined == &config, "the configuration is kept");
  {
    Segment segment(0, 64);
    gaspi_group_t group = 0;
    int values[2] = {};
    returns(GASPI_ERR_MANY_GRP, gaspi_group_create(&group));
    returns(GASPI_ERR_MANY_SEG, gaspi_segment_alloc(1, 8, GASPI_ALLOC_DEFAULT));
    returns(GASPI_ERR_INV_QUEUE, gaspi_wait(1, 0));
    returns(GASPI_ERR_INV_COMMSIZE, gaspi_write(0, 0, next_rank(), 0, 32, 17, 0, 0));
    returns(GASPI_ERR_INV_COMMSIZE, gaspi_passive_send(0, 0, next_rank(), 5, 0));
    returns(GASPI_TIMEOUT, gaspi_passive_send(0, 0, next_rank(), 4, 0));
    returns(GASPI_QUEUE_FULL, gaspi_passive_send(0, 4, next_rank(), 4, 0));
    returns(GASPI_ERR_INV_NOTIF_ID, gaspi_notify(0, next_rank(), 1, 1, 0, 0));
    returns(GASPI_ERR_INV_NUM,
            gaspi_allreduce(values, values, 2, GASPI_OP_SUM, GASPI_TYPE_INT, 0, 0));
    TransferList list;
    list.add(0, 0, 0, 32, 16);
    list.add(0, 16, 0, 48, 16);
    TransferList longer_than_the_queue = list;
    longer_than_the_queue.add(0, 0, 0, 32, 1);
    returns(GASPI_ERR_INV_NUM, longer_than_the_queue.write(next_rank(), 0));
    ok(list.write_notify(next_rank(), 0, 0, 1, 0));
    returns(GASPI_QUEUE_FULL, gaspi_notify(0, next_rank(), 0, 1, 0, 0));
    take(segment, 0);
    segment.expect(32, 32, segment.pattern_of(previous_rank()));
    segment.verify();
    require(sum_over(GASPI_GROUP_ALL, 1) == rank_count(), "the sum is right");
  }
  leave_job();
});

const Scenario large_limits("large_limits", [](const Arguments&) {
  gaspi_config_t config = value_of(gaspi_config_get);
  config.queue_size_max = 4096;
  config.queue_num = 16;
  config.group_max = 255;
  config.notification_num = 1 << 20;
  config.allreduce_elem_max = scaled(1'000'000, 1000);
  config.build_infrastructure = GASPI_TOPOLOGY_DYNAMIC;
  ok(gaspi_config_set(config));
  join_job();
  {
    std::deque<Group> groups;
    while (groups.size() < 253) groups.emplace_back(Ranks(), Group::uncommitted);
    const Group last(all_ranks());
    const Reduction data(GASPI_OP_SUM, GASPI_TYPE_DOUBLE, config.allreduce_elem_max, last);
    ok(gaspi_allreduce(data.input.data(), data.output.data(), config.allreduce_elem_max,
                       GASPI_OP_SUM, GASPI_TYPE_DOUBLE, last, GASPI_BLOCK));
    data.output.verify();

    Segment segment(0, 2 * config.queue_size_max);
    const gaspi_number_t half = config.queue_size_max;
    const gaspi_notification_id_t first = config.notification_num - half;
    for (gaspi_number_t at = 0; at < half; ++at) {
      ok(gaspi_write_notify(0, at, next_rank(), 0, half + at, 1, first + at, ~at, 15, 0));
    }
    returns(GASPI_QUEUE_FULL, gaspi_notify(0, next_rank(), 0, 1, 15, 0));
    for (gaspi_number_t at = 0; at < half; ++at) {
      require(take(segment, first + at) == ~at, "each notification has its value");
    }
    segment.expect(half, half, segment.pattern_of(previous_rank()));
    segment.verify();
  }
  leave_job();
});

const Scenario no_notifications("no_notifications", [](const Arguments&) {
  gaspi_config_t config = value_of(gaspi_config_get);
  config.notification_num = 0;
  ok(gaspi_config_set(config));
  join_job();
  {
    Segment segment(0, 16);
    returns(GASPI_ERR_INV_NOTIF_ID, gaspi_notify(0, next_rank(), 0, 1, 0, 0));
    ok(gaspi_write(0, 0, next_rank(), 0, 8, 8, 0, 0));
    barrier();
    segment.expect(8, 8, segment.pattern_of(previous_rank()));
    segment.verify();
  }
  leave_job();
});

const Scenario remaking("remaking", [](const Arguments&) {
  join_job();
  for (std::size_t round = 1; round <= 2; ++round) {
    const Group group(all_ranks());
    Segment segment(0, 16, {.group = group, .round = round});
    ok(gaspi_write_notify(0, 0, next_rank(), 0, 8, 8, 0, round, 0, GASPI_BLOCK));
    require(take(segment, 0) == round, "the notification is this round's");
    segment.expect(8, 8, segment.pattern_of(previous_rank()));
    segment.verify();
  }
  leave_job();
});

// Three ranks idle: outside the library, in a wait for a notification, and in a passive receive.
const Scenario idle("idle", [](const Arguments&) {
  constexpr unsigned kSettling = 300;
  constexpr unsigned kMeasured = 1500;
  join_job();
  work_a_little();
  make_lasting_segment(0, kKiB, Memory::allocated);
  const auto rest = [](unsigned milliseconds) {
    gaspi_notification_id_t id = 0;
    gaspi_rank_t sender = 0;
    if (my_rank() == 0) return sleep_milliseconds(milliseconds);
    returns(GASPI_TIMEOUT, my_rank() == 1 ? gaspi_notify_waitsome(0, 0, 100, &id, milliseconds)
                                          : gaspi_passive_receive(0, 0, &sender, 8, milliseconds));
  };
  std::clock_t used = 0;
  on_threads(2, [&](unsigned thread) {
    if (thread == 0) return rest(kSettling + kMeasured);
    sleep_milliseconds(kSettling);
    const std::clock_t start = std::clock();
    sleep_milliseconds(kMeasured);
    used = std::clock() - start;
  });
  std::printf("permille of a core: %ld\n", used * 1000 / CLOCKS_PER_SEC * 1000 / kMeasured);
  barrier();
  leave_job();
});

// loud|muted
const Scenario printing("printing", [](const Arguments& arguments) {
  gaspi_printf("before %s\n", "init");
  gaspi_config_t config = value_of(gaspi_config_get);
  config.logger = arguments.at(0) == "loud" ? 1 : 0;
  ok(gaspi_config_set(config));
  join_job();
  gaspi_printf("printf from %d\n", my_rank());
  gaspi_printf_to(next_rank(), "printf_to from %d\n", my_rank());
  gaspi_print_affinity_mask();
  if (my_rank() == 0) {
    gaspi_statistic_argument_t argument{};
    gaspi_string_t name = nullptr;
    gaspi_string_t description = nullptr;
    gaspi_number_t level = 0;
    ok(gaspi_statistic_counter_info(0, &argument, &name, &description, &level));
    std::printf("first counter: %s\n", name);
  }
  ok(gaspi_statistic_verbosity_level(100));
  work_a_little();
  gaspi_statistic_print_counters();
  leave_job();
});

}  // namespace
}  // namespace gasket::test
