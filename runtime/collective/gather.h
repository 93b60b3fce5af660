#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <tuple>

#include "runtime/collective/entry_flush.h"
#include "runtime/collective/vigil.h"

namespace gasket {

// Keeps the messages of gathers until their gather asks for them.
class GatherInbox {
 public:
  explicit GatherInbox(Channel& channel);

  std::optional<Bytes> take(std::uint64_t group_key, std::uint64_t sequence, Rank sender);

 private:
  std::mutex mutex_;
  std::map<std::tuple<std::uint64_t, std::uint64_t, Rank>, Bytes> messages_;
};

// Gives every member each member's entry, over the control channel. Committing a group and creating
// a segment use it, because they come before the memory that other collectives need.
class Gather {
 public:
  Gather(Progress& progress, Channel& channel, GatherInbox& inbox, const Team& team,
         const Vigil& vigil, EntryFlush flush)
      : progress_(progress),
        channel_(channel),
        inbox_(inbox),
        team_(team),
        vigil_(vigil),
        flush_(std::move(flush)) {}

  bool under_way() const { return under_way_; }

  // `entry` counts only in the call that starts it. The result is in no particular order.
  template <Plain Entry>
  Status run(const CollectiveCall& call, const Entry& entry, std::vector<Entry>& entries,
             const Deadline& deadline) {
    const Status status = run(call, bytes_of(entry), deadline);
    if (status != Status::success) return status;
    ByteReader reader(gathered_);
    entries.resize(team_.size());
    for (Entry& one : entries) one = reader.get<Entry>();
    gathered_ = Bytes();
    return status;
  }

 private:
  Status run(const CollectiveCall& call, ByteView entry, const Deadline& deadline);
  Status advance(const Deadline& deadline);

  Progress& progress_;
  Channel& channel_;
  GatherInbox& inbox_;
  const Team& team_;
  Vigil vigil_;
  EntryFlush flush_;
  bool under_way_ = false;
  std::size_t step_ = 0;
  bool step_sent_ = false;
  std::size_t sources_taken_ = 0;
  Bytes gathered_;
};

}  // namespace gasket
