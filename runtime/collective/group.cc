#include "runtime/collective/group.h"

#include "runtime/config/log.h"

namespace gasket {
namespace {

using Function = CollectiveCall::Function;

// Telling every member of a deletion takes a connection to each. In larger groups, one that has
// never used the segment learns of it from its first request.
constexpr Member kLargestInformedGroup = 16;

struct WindowEntry {
  Member member;
  SegmentName window;
};

struct SegmentEntry {
  Member member;
  Status status;
  SegmentDescriptor descriptor;
};

// Continues `checksum` over a list with an entry for each member, if there is one.
std::uint64_t checksum_of(const std::uint64_t* list, Member members, std::uint64_t checksum = 0) {
  for (Member member = 0; list != nullptr && member < members; ++member) {
    checksum = (checksum + list[member] + 1) * 0x9e3779b97f4a7c15;
    checksum ^= checksum >> 32;
  }
  return checksum;
}

std::uint64_t checksum_of(const Blocks& blocks, Member members, std::uint64_t checksum = 0) {
  return checksum_of(blocks.offsets, members, checksum_of(blocks.sizes, members, checksum));
}

}  // namespace

Group::Group(const Context& context, std::uint8_t id, Team members)
    : context_(context),
      team_(std::move(members)),
      agreement_(context.agreements.open(team_.key)),
      gather_(context.progress, context.channel, context.gather_inbox, team_, make_vigil(),
              flush_writes_in_transit([](Rank) { return false; })),
      mailboxes_(context.routes, context.channel, context.directory, context.messenger,
                 context.limits.job_reduction_bytes),
      barrier_(context.progress, mailboxes_, make_vigil(), flush_all_writes()),
      reduction_(context.progress, mailboxes_, make_vigil(),
                 flush_writes_in_transit([this](Rank rank) { return is_plan_target(rank); }),
                 Mailboxes::kReductionBanks, context.limits.job_reduction_bytes),
      short_reduction_(context.progress, mailboxes_, make_vigil(),
                       flush_writes_in_transit([this](Rank rank) { return is_plan_target(rank); }),
                       Mailboxes::kShortReductionBanks, Mailboxes::kMaxInlinePayload),
      scheduled_(context.progress, context.channel, context.pipes, team_, make_vigil(),
                 flush_writes_in_transit([this](Rank) { return team_.size() == 2; })) {
  const Segment::Shape shape{Segment::Shape::Kind::window,
                             Mailboxes::window_size(context.limits.job_reduction_bytes)};
  context.segments.add(kFirstWindow + id, shape, window_);
}

// The standard does not promise this of a barrier, but programs written for GPI-2 rely on it.
EntryFlush Group::flush_all_writes() const {
  return {context_.queues, [this](Rank rank) { return team_.find(rank).has_value(); }};
}

// Where gaspi_wait leaves writes in transit, a contribution trails them only if it takes the same
// connection. One that goes through other members, or over the control channel, could overtake.
EntryFlush Group::flush_writes_in_transit(Queue::PeerFilter is_sent_to_directly) const {
  const Route& network = context_.routes.network();
  if (network.transport == nullptr || network.capabilities.acknowledges)
    return {context_.queues, nullptr};
  return {context_.queues, [this, &network, directly = std::move(is_sent_to_directly)](Rank rank) {
            return &context_.routes.to(rank) == &network && team_.find(rank) && !directly(rank);
          }};
}

bool Group::is_plan_target(Rank rank) const {
  return std::ranges::any_of(team_.plan, [&](const PlanStep& step) {
    return std::ranges::any_of(
        step.targets, [&](const PlanLink& link) { return team_.ranks[link.member] == rank; });
  });
}

Status Group::commit(const Deadline& deadline) {
  if (committed_) return Status::success;
  std::vector<WindowEntry> entries;
  const Status status =
      gather_.run({Function::commit}, WindowEntry{team_.self, window_.name}, entries, deadline);
  if (status != Status::success) return status;
  std::vector<SegmentName> windows(team_.size());
  for (const WindowEntry& entry : entries) windows.at(entry.member) = entry.window;
  mailboxes_.open(team_, *context_.segments.find(window_id()), windows);
  committed_ = true;
  return status;
}

void Group::withdraw() {
  if (gather_.under_way() || barrier_.under_way() || reduction_.under_way() ||
      short_reduction_.under_way() || scheduled_.under_way()) {
    context_.membership.abandon_group(team_.key);
  }
  context_.agreements.close(team_.key);
  // A timed-out creation has nobody left to finish it.
  if (committed_ && gather_.under_way() && creation_.status == Status::success)
    context_.segments.remove(creation_.id);
  context_.segments.remove(window_id());
}

void Group::commit_alone() {
  mailboxes_.open(team_, *context_.segments.find(window_id()),
                  std::vector(team_.size(), window_.name));
  committed_ = true;
}

Status Group::create_segment(SegmentId id, const Segment::Shape& shape, const Deadline& deadline) {
  if (gather_.under_way() && !creation_.is_for(id, shape)) return Status::collective_active;
  if (!gather_.under_way()) {
    creation_ = {id, shape, {}, Status::success};
    try {
      const Status refusal = context_.segments.add(id, shape, creation_.descriptor);
      if (refusal != Status::success) return refusal;
    } catch (const Error& error) {
      // The others are waiting, and must hear of it.
      log::error("{}", error.what());
      creation_.status = error.status();
    }
  }

  std::vector<SegmentEntry> entries;
  Status status = gather_.run({Function::create_segment},
                              SegmentEntry{team_.self, creation_.status, creation_.descriptor},
                              entries, deadline);
  if (status == Status::timeout) return status;
  if (creation_.status != Status::success) return creation_.status;
  for (const SegmentEntry& entry : entries) {
    if (entry.status == Status::success || status != Status::success) continue;
    log::error("segment {} is not created: rank {} could not provide its part", id,
               team_.ranks.at(entry.member));
    status = entry.status;
  }
  if (status != Status::success) {
    context_.segments.remove(id);
    return status;
  }
  for (const SegmentEntry& entry : entries) {
    if (entry.member == team_.self) continue;
    const Rank peer = team_.ranks.at(entry.member);
    context_.directory.replace(peer, entry.descriptor);
    if (team_.size() <= kLargestInformedGroup) context_.segments.keep_informed(id, peer);
  }
  return status;
}

template <typename Make>
Status Group::run_scheduled(const ScheduledCollective::Identity& identity, Make make,
                            const Kernel& kernel, const Deadline& deadline) {
  if (short_reduction_.under_way()) return Status::collective_active;
  return scheduled_.run(identity, make, kernel, deadline);
}

Status Group::broadcast(std::span<std::byte> buffer, Rank root, const Deadline& deadline) {
  const std::optional<Member> member = team_.find(root);
  if (!member) return Status::bad_rank;
  const CollectiveCall call{.function = Function::broadcast, .detail = root, .size = buffer.size()};
  return run_scheduled(
      {call, nullptr, buffer.data()},
      [&](Schedule& schedule) { schedule.make_broadcast(*member, buffer); }, {}, deadline);
}

Status Group::allgather(Function function, const std::byte* input, std::byte* output,
                        const Blocks& blocks, const Deadline& deadline) {
  const CollectiveCall call{
      .function = function,
      .detail = std::uint32_t(checksum_of(blocks.sizes, team_.size())),
      .size = blocks.sizes != nullptr ? blocks.total(team_.size()) : blocks.size};
  return run_scheduled(
      {call, input, output, checksum_of(blocks, team_.size())},
      [&](Schedule& schedule) { schedule.make_allgather(input, output, blocks); }, {}, deadline);
}

Status Group::alltoall(const std::byte* input, const Blocks& input_blocks, std::byte* output,
                       const Blocks& output_blocks, const Deadline& deadline) {
  if (input_blocks.size_of(team_.self) != output_blocks.size_of(team_.self))
    return Status::bad_size;
  const CollectiveCall call{
      .function = input_blocks.sizes != nullptr ? Function::alltoallv : Function::alltoall,
      .size = input_blocks.size};
  const std::uint64_t lists =
      checksum_of(output_blocks, team_.size(), checksum_of(input_blocks, team_.size()));
  return run_scheduled(
      {call, input, output, lists},
      [&](Schedule& schedule) {
        schedule.make_alltoall(input, input_blocks, output, output_blocks);
      },
      {}, deadline);
}

Status Group::allreduce(ByteView input, std::byte* output, const Kernel& kernel,
                        const Deadline& deadline) {
  const auto call = CollectiveCall::reduction(Function::extended_allreduce, kernel, input.size());
  if (input.size() <= Mailboxes::kMaxInlinePayload && !input.empty() && !scheduled_.under_way()) {
    return short_reduction_.run(call, input.data(), output, {&kernel, nullptr}, deadline);
  }
  return run_scheduled(
      {call, input.data(), output},
      [&](Schedule& schedule) { schedule.make_allreduce(input, output); }, kernel, deadline);
}

}  // namespace gasket
