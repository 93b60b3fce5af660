#pragma once

#include <otf2/otf2.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tools/trace/events.h"

namespace gasket::trace {

// Throws Error unless the library's call has succeeded.
void check_otf2(OTF2_ErrorCode code);

// Numbers things from 0 as they first come up, which is how OTF2 wants its definitions.
template <typename Key>
class Numbering {
 public:
  std::uint32_t operator()(const Key& key) {
    const auto [known, is_new] = numbers_.try_emplace(key, keys_.size());
    if (is_new) keys_.push_back(key);
    return known->second;
  }

  const std::vector<Key>& keys() const { return keys_; }

 private:
  std::map<Key, std::uint32_t> numbers_;
  std::vector<Key> keys_;
};

// What an archive's events refer to. An attribute's number is its field's place in kShownFields.
struct Otf2Definitions {
  struct Location {
    Rank rank;
    std::uint32_t thread;
    std::uint64_t events;
  };

  static constexpr OTF2_AttributeRef kCallsAttribute = std::size(kShownFields);
  static constexpr std::uint64_t kNoSegment = UINT64_MAX;  // the window of messages and collectives

  void write(OTF2_GlobalDefWriter* writer, const Trace& trace);

  Numbering<std::string> strings;
  Numbering<std::pair<std::string_view, Role>> regions;  // calls, and the program's own
  Numbering<std::uint64_t> windows;                      // by segment
  Numbering<std::uint64_t> files;                        // by name; each has one handle
  std::vector<Location> locations;                       // by rank, and at least one for each
  OTF2_TimeStamp length = 0;
};

}  // namespace gasket::trace
