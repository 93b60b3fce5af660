#include "tools/bench/worker.h"

#include <algorithm>
#include <cstdio>

#include "runtime/base/text.h"
#include "tools/bench/patterns.h"
#include "tools/bench/trial.h"

namespace gasket::bench {
namespace {

gaspi_number_t count_hosts(gaspi_rank_t ranks) {
  gaspi_number_t hosts = 0;
  for (gaspi_rank_t rank = 0; rank < ranks; ++rank) {
    gaspi_number_t index = 0;
    GASKET_MUST(gaspix_proc_host(rank, &index, nullptr));
    hosts = std::max(hosts, index + 1);
  }
  return hosts;
}

void tell_driver(std::string_view key, const std::vector<double>& values) {
  std::string line(key);
  for (const double value : values) line += text(" {:.6g}", value);
  std::puts(line.c_str());
  std::fflush(stdout);
}

}  // namespace

void work_as_rank(const std::vector<std::string>& arguments) {
  const std::chrono::milliseconds budget(std::stol(arguments.at(0)));
  std::vector<Case> cases;
  std::size_t largest_size = 0;
  for (const std::string& key : std::span(arguments).subspan(1)) {
    cases.push_back(Case::from_key(key));
    largest_size = std::max(largest_size, cases.back().parameter);
  }

  GASKET_MUST(gaspi_proc_init(GASPI_BLOCK));
  Member member(largest_size);
  if (member.ranks() < 2) throw std::runtime_error("a benchmark needs at least 2 ranks");
  meet();
  if (member.rank() == 0)
    tell_driver(kReady, {double(count_hosts(member.ranks())), double(member.ranks())});

  std::uint64_t serial = 0;
  for (const Case& next : cases) {
    if (next.pattern->run == nullptr) continue;
    Trial trial(member, next.parameter, ++serial, budget);
    try {
      next.pattern->run(trial);
      meet();  // a figure counts only when every rank has checked its data
    } catch (const std::exception& error) {
      throw std::runtime_error(text("rank {}, {}: {}", member.rank(), next.key(), error.what()));
    }
    if (member.rank() == 0) tell_driver(next.key(), trial.samples());
  }
  GASKET_MUST(gaspi_proc_term(GASPI_BLOCK));
}

}  // namespace gasket::bench
