// What the ranks' scenarios share.
#pragma once

#include <TAGASPI.h>

#include <cstdio>
#include <cstdlib>
#include <functional>

#define REQUIRE(condition)                                                         \
  do {                                                                             \
    if (!(condition)) {                                                            \
      std::fprintf(stderr, "%s:%d: untrue: %s\n", __FILE__, __LINE__, #condition); \
      std::_Exit(1);                                                               \
    }                                                                              \
  } while (false)

#define MUST(call) REQUIRE((call) == GASPI_SUCCESS)

namespace gasket::tagaspi::scenario {

gaspi_rank_t my_rank();

// Creates a zeroed segment on all ranks.
void* create_segment(gaspi_segment_id_t id, gaspi_size_t size);

// Starts `first` as a task that may call TAGASPI, and `successor` as one that depends on it.
void chain(std::function<void()> first, std::function<void()> successor = [] {});

// Ranks in pairs exchange data by every operation, until each has run at least `tasks` tasks.
void exchange_in_order(long tasks);

}  // namespace gasket::tagaspi::scenario
