#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "tools/trace/waits.h"

namespace gasket::trace {

// Only successful calls add bytes.
struct Tally {
  void add(const Event& event);

  std::uint64_t calls = 0;
  std::uint64_t unsuccessful = 0;
  std::uint64_t bytes = 0;
  Nanoseconds time = 0;
};

struct Traffic {
  std::uint64_t transfers = 0;
  std::uint64_t bytes = 0;
};

struct FileUse {
  Tally opens;
  Tally reads;
  Tally writes;
  Tally others;
};

struct SizeClass {
  std::uint64_t transfers = 0;
  std::uint64_t file_reads = 0;
  std::uint64_t file_writes = 0;
};

struct Summary {
  Nanoseconds length = 0;
  std::vector<std::uint64_t> records;             // by thread index
  std::map<std::size_t, Tally> calls;             // by kind index
  std::map<std::uint64_t, Tally> regions;         // by name
  std::map<std::uint64_t, FileUse> files;         // by name
  std::vector<Tally> ranks;                       // by rank
  std::unordered_map<RankPair, Traffic> traffic;  // by the data's source and destination
  std::unordered_map<RankPair, Waiting> waits;    // by the waiting and the awaited rank
  std::array<SizeClass, 65> sizes{};              // by size_class()
  std::map<std::pair<Rank, std::uint64_t>, Tally> full_queues;  // by rank and queue
};

// One pass over all events.
Summary summarise(Trace& trace, const ArrowListener& listener = {});

}  // namespace gasket::trace
