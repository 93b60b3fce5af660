#include "runtime/topology/creation.h"

#include "runtime/config/log.h"
#include "runtime/topology/mapping.h"
#include "runtime/topology/topology_file.h"

namespace gasket::topology {
namespace {

// What one member was asked for.
struct Ballot {
  Status status;
  std::uint32_t padding;
  std::uint64_t digest;
};

std::uint64_t digest_of(const Grid& grid) {
  ByteWriter writer;
  writer.put(grid.axes.size());
  for (const Grid::Axis& axis : grid.axes) writer.put(axis.extent).put(axis.periodic);
  for (const Grid::Neighbour& entry : grid.stencil) {
    writer.put(entry.weight).put_raw(as_bytes(std::span(entry.offset)));
  }
  return std::hash<std::string_view>()(as_text(writer.view()));
}

// The others are waiting for this member, so its failure must reach them instead of its caller.
Status attempt(const std::function<void()>& step) try {
  step();
  return Status::success;
} catch (const std::exception& exception) {
  log::error("gaspix_cart_create: {}", exception.what());
  return status_of(exception);
}

Mapping map_group(const Grid& grid, const std::vector<Rank>& ranks, const Job& job,
                  Services& services) try {
  std::map<std::uint16_t, std::uint32_t> host_numbers;
  std::vector<std::string> hosts;
  std::vector<MappingProblem::Member> members;
  for (const Rank rank : ranks) {
    const auto [host, is_new] = host_numbers.try_emplace(job.members[rank].host, hosts.size());
    if (is_new) hosts.push_back(job.host_of(rank).name);
    members.push_back({host->second, job.members[rank].numa_node});
  }
  return choose_mapping(pose_problem(grid, members, find_network(hosts, services)), services);
} catch (const Error& error) {
  throw Error(Status::bad_environment, error.what());
}

// Owns the buffers of the collectives for as long as they are under way.
class Creation {
 public:
  Creation(const Team& team, const std::function<Grid()>& requested_grid)
      : team_(team),
        ballots_(team.size()),
        outcome_(sizeof(Status) + team.size() * sizeof(std::uint16_t)) {
    ballots_[team.self].status = attempt([&] {
      grid_ = requested_grid();
      check_size(grid_, team.size());
      ballots_[team.self].digest = digest_of(grid_);
    });
  }

  // Whether a later call repeats the one that made this.
  bool is_for(const std::function<Grid()>& requested_grid) const try {
    const Grid grid = requested_grid();
    check_size(grid, team_.size());
    return digest_of(grid) == ballots_[team_.self].digest;
  } catch (const Error& error) {
    return error.status() == ballots_[team_.self].status;
  }

  Status run(Group& group, const Job& job, Services& services, const Deadline& deadline) {
    if (!gathered_) {
      const Status status = group.allgather(
          CollectiveCall::Function::create_cart, bytes_of(ballots_[team_.self]).data(),
          as_writable_bytes(std::span(ballots_)).data(), {sizeof(Ballot)}, deadline);
      if (status != Status::success) return status;
      gathered_ = true;
      if (team_.self == 0) decide(job, services);
    }
    const Status status = group.broadcast(outcome_, team_.ranks[0], deadline);
    return status == Status::success ? ByteReader(outcome_).get<Status>() : status;
  }

  Cart take_cart() {
    std::vector<std::uint16_t> ranks(team_.size());
    std::memcpy(ranks.data(), &outcome_[sizeof(Status)], outcome_.size() - sizeof(Status));
    return {std::move(grid_), std::move(ranks)};
  }

 private:
  void decide(const Job& job, Services& services) {
    // A member whose arguments were refused has logged why.
    const auto refused = std::ranges::find_if(
        ballots_, [](const Ballot& ballot) { return ballot.status != Status::success; });
    const Status status = refused != ballots_.end() ? refused->status : attempt([&] {
      check_agreement();
      seat(map_group(grid_, team_.ranks, job, services));
    });
    std::memcpy(outcome_.data(), &status, sizeof status);
  }

  void check_agreement() const {
    for (std::size_t member = 1; member < ballots_.size(); ++member) {
      if (ballots_[member].digest == ballots_[0].digest) continue;
      throw Error(Status::bad_size, text("ranks {} and {} differ in dimensions, periods or stencil",
                                         team_.ranks[0], team_.ranks[member]));
    }
  }

  void seat(const Mapping& mapping) {
    log::info("grid {}: mapper {}, cost {} (identity: {})", describe(extents_of(grid_)),
              mapping.mapper, mapping.cost.hops, mapping.identity_cost.hops);
    ByteWriter writer;
    for (const std::uint32_t member : mapping.placement)
      writer.put(std::uint16_t(team_.ranks[member]));
    std::ranges::copy(writer.view(), &outcome_[sizeof(Status)]);
  }

  const Team& team_;
  Grid grid_;
  std::vector<Ballot> ballots_;
  bool gathered_ = false;
  Bytes outcome_;  // a Status, then the rank in each cell
};

}  // namespace

Status create_cart(Group& group, const Job& job, Services& services,
                   const std::function<Grid()>& requested_grid, const Deadline& deadline,
                   std::optional<Cart>& cart) {
  const bool resumes = group.pending_grid != nullptr;
  if (!resumes) group.pending_grid = std::make_shared<Creation>(group.team(), requested_grid);
  const auto creation = std::static_pointer_cast<Creation>(group.pending_grid);
  if (resumes && !creation->is_for(requested_grid)) return Status::collective_active;
  const Status status = creation->run(group, job, services, deadline);
  if (status != Status::timeout) group.pending_grid.reset();
  if (status == Status::success) cart = creation->take_cart();
  return status;
}

}  // namespace gasket::topology
