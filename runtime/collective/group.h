#pragma once

#include <memory>

#include "runtime/collective/barrier.h"
#include "runtime/collective/gather.h"
#include "runtime/collective/reduction.h"
#include "runtime/collective/scheduled.h"
#include "runtime/memory/segment_table.h"

namespace gasket {

// A group from the start of its commit: its window, and the state of each kind of collective.
class Group {
 public:
  struct Context {
    const Job& job;
    const Limits& limits;
    Progress& progress;
    Channel& channel;
    Membership& membership;
    const Routes& routes;
    Directory& directory;
    SegmentTable& segments;
    QueueSet& queues;
    Messenger& messenger;
    GatherInbox& gather_inbox;
    AgreementTable& agreements;
    Pipes& pipes;
  };

  // Throws Error.
  Group(const Context& context, std::uint8_t id, Team members);
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;

  const Team& team() const { return team_; }

  Status commit(const Deadline& deadline);
  // For the group of all ranks, whose window every rank makes first.
  void commit_alone();

  // Before it is deleted: frees its window, and fails the collectives that it leaves unfinished.
  void withdraw();

  Status create_segment(SegmentId id, const Segment::Shape& shape, const Deadline& deadline);
  Status barrier(const Deadline& deadline) { return barrier_.run(deadline); }
  Reduction& reduction() { return reduction_; }

  Status broadcast(std::span<std::byte> buffer, Rank root, const Deadline& deadline);
  // `function` is the program's call, of which this may be only a part.
  Status allgather(CollectiveCall::Function function, const std::byte* input, std::byte* output,
                   const Blocks& blocks, const Deadline& deadline);
  Status alltoall(const std::byte* input, const Blocks& input_blocks, std::byte* output,
                  const Blocks& output_blocks, const Deadline& deadline);
  Status allreduce(ByteView input, std::byte* output, const Kernel& kernel,
                   const Deadline& deadline);

  // A timed-out gaspix_cart_create keeps its state here, so that it ends with the group.
  std::shared_ptr<void> pending_grid;

 private:
  struct Creation {
    bool is_for(SegmentId other_id, const Segment::Shape& other) const {
      return id == other_id && shape.kind == other.kind && shape.size == other.size &&
             shape.address == other.address;
    }

    SegmentId id;
    Segment::Shape shape;
    SegmentDescriptor descriptor;
    Status status;
  };

  SegmentId window_id() const { return window_.name.id; }
  Vigil make_vigil() const { return {context_.membership, team_, *agreement_}; }
  EntryFlush flush_all_writes() const;
  EntryFlush flush_writes_in_transit(Queue::PeerFilter is_sent_to_directly) const;
  bool is_plan_target(Rank rank) const;
  template <typename Make>
  Status run_scheduled(const ScheduledCollective::Identity& identity, Make make,
                       const Kernel& kernel, const Deadline& deadline);

  const Context context_;
  const Team team_;
  const std::shared_ptr<Agreement> agreement_;
  SegmentDescriptor window_{};
  bool committed_ = false;
  Gather gather_;
  Creation creation_{};
  Mailboxes mailboxes_;
  Barrier barrier_;
  Reduction reduction_;
  Reduction short_reduction_;  // gaspix_allreduce's own, since both may be under way
  ScheduledCollective scheduled_;
};

}  // namespace gasket
