// apart campaign [COUNT [FIRST_SEED]] [--gtest_filter=Campaign.KIND]
//
// For each kind of fault and each seed, runs one job to which that fault is done. No job may hang,
// see wrong data, end with the wrong status or leave anything behind.
#include <gmock/gmock.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <csignal>
#include <filesystem>

#include "runtime/base/text.h"
#include "test/conformance/harness/job.h"
#include "test/failure/adapter.h"
#include "test/failure/inventory.h"
#include "test/failure/trial.h"

namespace gasket::test {
namespace {

std::uint64_t seed_count = 50;
std::uint64_t first_seed = 1;

bool is_in_guest() { return std::filesystem::exists("/run/softroce/command"); }

void shell(const std::string& script) {
  const Outcome outcome = run({{"sh", "-ec", script}});
  EXPECT_EQ(outcome.status, 0) << script << outcome.describe();
}

// Without starting a program, which takes minutes in a guest whose ranks are busy.
void set_guest_port(bool up) {
  const FileDescriptor socket(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  ifreq request{{"eth0"}, {}};
  checked(::ioctl(socket.get(), SIOCGIFFLAGS, &request), "cannot find eth0");
  request.ifr_flags = short(up ? request.ifr_flags | IFF_UP : request.ifr_flags & ~IFF_UP);
  checked(::ioctl(socket.get(), SIOCSIFFLAGS, &request), "cannot switch eth0");
  if (!up) return;
  // It is of use once it has its address, 192.0.2.1, again.
  EXPECT_TRUE(eventually([] {
    const std::string port = "/sys/class/infiniband/rxe0/ports/1/";
    const std::string gids = read_file(port + "gids/1") + read_file(port + "gids/2");
    return gids.contains("c000:0201") && read_file(port + "state").starts_with("4");
  }));
}

// `play` runs the job and returns what went wrong.
void for_each_seed(const std::function<std::string(Trial&)>& play,
                   const Cluster* cluster = nullptr) {
  std::uint64_t hurt = 0;
  for (std::uint64_t seed = first_seed; seed < first_seed + seed_count; ++seed) {
    const Inventory before(cluster);
    Trial trial(seed);
    const std::string fault = play(trial);
    EXPECT_TRUE(fault.empty()) << "seed " << seed << ": " << fault;
    EXPECT_EQ(before.leftovers(), "") << "seed " << seed;
    hurt += trial.has_hurt ? 1 : 0;
  }
  std::printf("%lu jobs on %s, with failed calls in %lu\n", seed_count,
              transport_under_test().c_str(), hurt);
}

// A limit of the victim's. The library raises a soft one that it finds too low, if it can.
class Limit {
 public:
  explicit Limit(decltype(RLIMIT_AS) resource) : resource_(resource) {}

  void lower(pid_t process, rlim_t value, bool hard) {
    ::prlimit(process, resource_, nullptr, &former_);
    const rlimit lower{std::min(value, former_.rlim_max),
                       hard ? std::min(value, former_.rlim_max) : former_.rlim_max};
    EXPECT_EQ(::prlimit(process, resource_, &lower, nullptr), 0);
  }
  // The process may have ended for want of it.
  void restore(pid_t process) const {
    EXPECT_TRUE(::prlimit(process, resource_, &former_, nullptr) == 0 || errno == ESRCH);
  }

 private:
  decltype(RLIMIT_AS) resource_;
  rlimit former_{};
};

// From a line of /proc/PID/status.
rlim_t bytes_held(pid_t process, const std::string& field) {
  const std::string status = read_file(text("/proc/{}/status", process));
  return std::stoul(status.substr(status.find(field) + field.size())) * kKiB;
}

// The victim kills itself, which hits shorter moments than a signal from here could.
TEST(Campaign, Kills) {
  for_each_seed([](Trial& trial) {
    Random& random = trial.random;
    JobPlan& plan = trial.plan;
    plan.ranks = 2 + int(random.below(4));
    plan.victim = int(random.below(plan.ranks));
    const std::string who = std::to_string(*plan.victim);
    if (trial.early && trial.lasts) {
      plan.scenario = {"death_in_init", who, std::to_string(trial.delay.count()), "busy"};
    } else {
      const std::string when = std::to_string(random.below(trial.early ? 2'000 : 100'000));
      plan.scenario = {"death", who, "kill", when, "busy"};
    }
    trial.has_hurt = true;
    return run_job(plan).fault;
  });
}

// The victim is stopped, and then continued or killed.
TEST(Campaign, Stops) {
  for_each_seed([](Trial& trial) {
    trial.harm = trial.lasts ? Harm::fatal : Harm::none;
    trial.strike = [](pid_t victim) { ::kill(victim, SIGSTOP); };
    trial.relieve = [&](pid_t victim) { ::kill(victim, trial.lasts ? SIGKILL : SIGCONT); };
    return trial.run();
  });
}

// The victim is alone on a host that loses all packets, for a moment or for good.
TEST(Campaign, CutLinks) {
  if (transport_under_test() != "ofi") GTEST_SKIP() << "only ofi runs between namespace hosts";
  if (const std::string obstacle = Cluster::obstacle(); !obstacle.empty()) GTEST_SKIP() << obstacle;
  const Cluster cluster(3);
  const auto play = [&](Trial& trial) {
    std::string machines;
    for (int rank = 0; rank < trial.plan.ranks; ++rank) {
      machines += Cluster::name(rank == trial.victim ? 2 : int(trial.random.below(2))) + "\n";
    }
    trial.plan.cluster = &cluster;
    trial.plan.launcher_options = {"-m", cluster.folder().write("machines", machines),
                                   "--transport", trial.random.below(2) == 0 ? "ofi" : "shm,ofi"};
    trial.harm = trial.lasts ? Harm::fatal : Harm::none;
    trial.strike = [&](pid_t) { cluster.cut_off(2); };
    if (!trial.lasts) trial.relieve = [&](pid_t) { cluster.reconnect(2); };
    std::string fault = trial.run();
    cluster.reconnect(2);
    return fault;
  };
  for_each_seed(play, &cluster);
}

// The port of all ranks goes down. Soft-RoCE's connection manager answers nobody after that, so
// only verbs gets it back, and each job has a new adapter.
TEST(Campaign, PortsGoingDown) {
  if (!is_in_guest() || !runs_on_adapter()) GTEST_SKIP() << "only the guest's port may go down";
  for_each_seed([](Trial& trial) {
    const bool returns = !trial.lasts && transport_under_test() == "verbs";
    trial.harm = returns ? Harm::passing : Harm::general;
    trial.strike = [](pid_t) { set_guest_port(false); };
    if (returns) {
      trial.relieve = [](pid_t) { set_guest_port(true); };
    }
    std::string fault = trial.run();
    shell("ip link set eth0 up; rdma link delete rxe0; rdma link add rxe0 type rxe netdev eth0");
    set_guest_port(true);
    return fault;
  });
}

// The victim starts with few descriptors, or can suddenly open none or hardly any.
TEST(Campaign, Descriptors) {
  for_each_seed([](Trial& trial) {
    Limit limit(RLIMIT_NOFILE);
    const bool from_the_start = trial.early && trial.lasts;
    if (from_the_start) trial.moment = Moment::before_init;
    trial.harm = trial.lasts ? Harm::lasting : Harm::passing;
    trial.strike = [&](pid_t victim) {
      const std::filesystem::directory_iterator open(text("/proc/{}/fd", victim));
      const rlim_t spare = trial.random.below(from_the_start ? 64 : 4);
      const bool none = !from_the_start && trial.random.below(2) == 0;
      limit.lower(victim, none ? 0 : std::distance(open, {}) + spare, trial.lasts);
    };
    if (!trial.lasts) trial.relieve = [&](pid_t victim) { limit.restore(victim); };
    return trial.run();
  });
}

// The victim's address space can hardly grow.
TEST(Campaign, Memory) {
  if (!kCanLimitMemory) GTEST_SKIP() << "a sanitizer needs address space of its own";
  for_each_seed([](Trial& trial) {
    Limit limit(RLIMIT_AS);
    // The test's own threads must be able to start.
    trial.lasts_until_prepared = trial.early;
    if (trial.early) trial.moment = Moment::before_init;
    const bool lasts = trial.lasts && !trial.early;
    trial.harm = lasts ? Harm::lasting : Harm::costly;
    trial.strike = [&](pid_t victim) {
      const rlim_t spare = trial.early
                               ? kMiB + trial.random.below(trial.lasts ? 32 * kMiB : 256 * kMiB)
                               : trial.random.size_up_to(kMiB);
      limit.lower(victim, bytes_held(victim, "VmSize:") + spare, false);
    };
    if (!lasts) trial.relieve = [&](pid_t victim) { limit.restore(victim); };
    return trial.run();
  });
}

// The victim may pin little more memory, which matters to adapters alone.
TEST(Campaign, LockedMemory) {
  for_each_seed([](Trial& trial) {
    Limit limit(RLIMIT_MEMLOCK);
    if (trial.early) trial.moment = Moment::before_init;
    const bool lasts = trial.lasts || !is_in_guest();  // few may raise a hard limit
    trial.harm = !runs_on_adapter() ? Harm::none : lasts ? Harm::lasting : Harm::passing;
    if (::geteuid() == 0) trial.plan.wrapper = {"setpriv", "--bounding-set=-ipc_lock"};
    trial.strike = [&](pid_t victim) {
      const rlim_t spare =
          trial.early ? trial.random.below(12 * kMiB) : trial.random.size_up_to(kKiB * 16);
      limit.lower(victim, bytes_held(victim, "VmPin:") + spare, true);
    };
    if (!lasts) trial.relieve = [&](pid_t victim) { limit.restore(victim); };
    return trial.run();
  });
}

TEST(Inventory, ShowsEachKindOfLeftover) {
  const Inventory before;
  {
    const Process process({{"sleep", "1000"}});
    const FileDescriptor socket(::socket(AF_UNIX, SOCK_STREAM, 0));
    shell("touch /tmp/forgotten /dev/shm/forgotten");
    EXPECT_THAT(before.leftovers({}),
                testing::AllOf(testing::HasSubstr(text("/proc/{}", process.id())),
                               testing::HasSubstr("socket"), testing::HasSubstr("/tmp/forgotten"),
                               testing::HasSubstr("/dev/shm/forgotten")));
    shell("rm /tmp/forgotten /dev/shm/forgotten");
  }
  EXPECT_EQ(before.leftovers(), "");
}

}  // namespace
}  // namespace gasket::test

int main(int argc, char** argv) {
  using namespace gasket::test;
  testing::InitGoogleTest(&argc, argv);
  if (argc > 1) seed_count = number_argument(argv[1]);
  if (argc > 2) first_seed = number_argument(argv[2]);
  return RUN_ALL_TESTS();
}
