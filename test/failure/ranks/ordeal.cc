// The ranks of the campaign's jobs, to which a fault is done from outside.
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "test/failure/ranks/activities.h"
#include "test/support/process.h"

namespace gasket::test {
namespace {

// The campaign limits the time.
void await(const std::function<bool()>& holds) { eventually(holds, std::chrono::hours(1)); }

class Ordeal {
 public:
  explicit Ordeal(Stage& stage) : stage_(stage) {}

  void play() {
    std::optional<Activities> activities(std::in_place, stage_.victim, stage_.ranks);
    join();
    if (!activities->prepare()) {
      require(stage_.harm != Harm::none, "segments and groups are made");
      stage_.preparation_failed = stage_.call_failed = true;
    }
    meet(Step::prepared);
    await([&] { return stage_.may_work.load(); });
    if (!stage_.preparation_failed && all_have_joined()) activities->run_until_told(stage_);
    if (is_victim() && stage_.harm == Harm::fatal) await([] { return false; });
    meet(Step::finished);
    await([&] { return stage_.must_finish.load(); });
    activities.reset();
    recover();
    // What was posted to a rank in trouble may be undeliverable.
    const gaspi_return_t result = gaspi_proc_term(GASPI_BLOCK);
    if (result != GASPI_ERROR || stage_.harm <= Harm::passing) ok(result);
  }

 private:
  bool is_victim() const { return launched_rank() == stage_.victim; }

  void meet(Step step) {
    stage_.steps[launched_rank()] = step;
    await([&] { return stage_.all_have_reached(step); });
  }

  void join() {
    if (is_victim()) stage_.victim_process = ::getpid();
    stage_.steps[launched_rank()] = Step::waiting;
    await([&] { return stage_.may_join.load(); });
    const gaspi_return_t result = gaspi_proc_init(GASPI_BLOCK);
    if (result == GASPI_SUCCESS) return;
    require(stage_.harm != Harm::none && result != GASPI_TIMEOUT, "the rank joins or is refused");
    if (is_victim() && stage_.harm == Harm::fatal) await([] { return false; });
    stage_.steps[launched_rank()] = Step::gone;
    std::printf("rank %d could not join\n", launched_rank());
    std::exit(2);
  }

  bool all_have_joined() const {
    return std::ranges::none_of(stage_.steps, [](Step step) { return step == Step::gone; });
  }

  bool victim_is_fit() const {
    if (stage_.harm != Harm::costly) return stage_.harm <= Harm::passing;
    const gaspi_rank_t across = is_victim() ? next_rank() : stage_.victim;
    return gaspi_proc_ping(across, GASPI_BLOCK) == GASPI_SUCCESS;
  }

  void recover() {
    if (stage_.harm == Harm::general || !all_have_joined()) return;
    const Ranks fit = victim_is_fit() ? all_ranks() : all_ranks_but(stage_.victim);
    if (!includes(fit, my_rank())) return void(stage_.steps[my_rank()] = Step::mended);
    if (stage_.harm == Harm::fatal) await([&] { return includes(corrupt_ranks(), stage_.victim); });
    if (stage_.harm != Harm::none) ok(gaspi_queue_purge(0, GASPI_BLOCK));
    meet(Step::purged);
    // The answers come behind the news of the others' repairs.
    for (const gaspi_rank_t rank : fit) ok(gaspi_proc_ping(rank, GASPI_BLOCK));
    meet(Step::mended);
    work_with(fit);
  }

  Stage& stage_;
};

// STAGE_FILE
const Scenario ordeal("ordeal", [](const Arguments& arguments) {
  const Mapping mapping = Stage::map(arguments.at(0));
  Ordeal(Stage::in(mapping)).play();
});

}  // namespace
}  // namespace gasket::test
