#pragma once

#include <optional>

#include "test/conformance/harness/job.h"
#include "test/conformance/harness/pattern.h"

namespace gasket::test {

enum class Memory { allocated, bound };
inline constexpr Memory kMemories[] = {Memory::allocated, Memory::bound};

struct SegmentOptions {
  Memory memory = Memory::allocated;
  gaspi_group_t group = GASPI_GROUP_ALL;
  std::uint64_t round = 0;  // tells apart the contents of segments that had the same id
};

// A segment on every member of a group, which all construct and destroy it together. It starts out
// holding `pattern_of` its rank, so `verify` also checks the bytes that nothing should have
// touched.
class Segment : public ModelledMemory {
 public:
  Segment(gaspi_segment_id_t id, std::size_t size, SegmentOptions options = {}, Place place = {});
  ~Segment();

  operator gaspi_segment_id_t() const { return id_; }

  Pattern pattern_of(gaspi_rank_t owner) const { return {mix({owner, id_, options_.round})}; }

 private:
  gaspi_segment_id_t id_;
  SegmentOptions options_;
  std::optional<Buffer> bound_;
};

std::byte* address_of(gaspi_segment_id_t segment, Place place = {});

// Posts a notification on queue 0.
void notify(gaspi_segment_id_t segment, gaspi_rank_t rank, gaspi_notification_id_t id,
            gaspi_notification_t value = 1, Place place = {});

// Waits for a notification, clears it and returns its value.
gaspi_notification_t take(gaspi_segment_id_t segment, gaspi_notification_id_t id, Place place = {});

bool any_notification_set(gaspi_segment_id_t segment, Place place = {});

// Every rank makes the collective `call`, but `latecomer` only after all others have seen it time
// out. Uses the first notifications of `signals`.
void with_latecomer(gaspi_segment_id_t signals, gaspi_rank_t latecomer, const TimedCall& call,
                    Place place = {});

// The arguments of a list operation.
struct TransferList {
  void add(gaspi_segment_id_t local_segment, gaspi_offset_t local_offset,
           gaspi_segment_id_t remote_segment, gaspi_offset_t remote_offset, gaspi_size_t size);

  gaspi_return_t write(gaspi_rank_t rank, gaspi_queue_id_t queue);
  gaspi_return_t read(gaspi_rank_t rank, gaspi_queue_id_t queue);
  gaspi_return_t write_notify(gaspi_rank_t rank, gaspi_segment_id_t segment,
                              gaspi_notification_id_t id, gaspi_notification_t value,
                              gaspi_queue_id_t queue);
  gaspi_return_t read_notify(gaspi_rank_t rank, gaspi_segment_id_t segment,
                             gaspi_notification_id_t id, gaspi_queue_id_t queue);

  std::vector<gaspi_segment_id_t> local_segments;
  std::vector<gaspi_offset_t> local_offsets;
  std::vector<gaspi_segment_id_t> remote_segments;
  std::vector<gaspi_offset_t> remote_offsets;
  std::vector<gaspi_size_t> sizes;
};

}  // namespace gasket::test
