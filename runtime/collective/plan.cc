#include "runtime/collective/plan.h"

#include <algorithm>
#include <span>

namespace gasket {
namespace {

// A store costs little and a step costs a cache miss, or a context switch on a crowded host, so
// steps are wide inside a host. On a network each message costs.
constexpr std::uint32_t kTreeRadix = 8;
constexpr std::uint32_t kLargestFlatExchange = 8;
constexpr std::uint32_t kLocalRadix = 4;
constexpr std::uint32_t kNetworkRadix = 2;

constexpr std::uint32_t kResultSlot = 0;
constexpr std::uint32_t kFoldSlot = 1;
constexpr std::uint32_t kFirstTreeSlot = 2;
constexpr std::uint32_t kFirstExchangeSlot = kFirstTreeSlot + 6 * (kTreeRadix - 1);  // 8^6 > 2^16
static_assert(kFirstExchangeSlot + 16 * kNetworkRadix <= kPlanSlots &&
              kFirstExchangeSlot + 8 * kLocalRadix <= kPlanSlots);

std::uint32_t position_of(Member self, std::span<const Member> members) {
  return std::uint32_t(std::ranges::find(members, self) - members.begin());
}

// Hand the value to another member, which sends the result back.
void delegate(Plan& plan, Member to, std::uint32_t slot) {
  plan.push_back({.targets = {{to, slot}}, .sources = {{to, kResultSlot}}, .replaces = true});
}

// Recursive exchange among the largest number of members that the radix divides well. Each of the
// rest, who are fewer, delegates to one of them.
void exchange(Plan& plan, std::vector<PlanLink>& result_targets, std::span<const Member> members,
              Member self, std::uint32_t radix) {
  std::vector<std::uint32_t> radices;
  std::uint32_t core = 1;
  for (auto left = std::uint32_t(members.size()); left > 1; left /= radices.back()) {
    core *= radices.emplace_back(std::min(left, radix));
  }
  const std::uint32_t position = position_of(self, members);
  if (position >= core) return delegate(plan, members[position - core], kFoldSlot);
  if (position + core < members.size()) {
    plan.push_back({.targets = {}, .sources = {{members[position + core], kFoldSlot}}});
    result_targets.push_back({members[position + core], kResultSlot});
  }

  std::uint32_t stride = 1;
  std::uint32_t first_slot = kFirstExchangeSlot;
  for (const std::uint32_t width : radices) {
    PlanStep& step = plan.emplace_back();
    const std::uint32_t own_digit = position / stride % width;
    step.own_position = own_digit;
    for (std::uint32_t digit = 0; digit < width; ++digit) {
      if (digit == own_digit) continue;
      const Member partner = members[position - own_digit * stride + digit * stride];
      step.targets.push_back({partner, first_slot + own_digit});
      step.sources.push_back({partner, first_slot + digit});
    }
    stride *= width;
    first_slot += width;
  }
}

// Up a tree to the cluster's first member. Returns whether that is this one.
bool climb(Plan& plan, std::vector<PlanLink>& result_targets, std::span<const Member> cluster,
           Member self) {
  const std::uint32_t position = position_of(self, cluster);
  std::uint32_t first_slot = kFirstTreeSlot;
  for (std::uint32_t stride = 1; stride < cluster.size(); stride *= kTreeRadix) {
    if (const std::uint32_t digit = position / stride % kTreeRadix; digit != 0) {
      delegate(plan, cluster[position - digit * stride], first_slot + digit - 1);
      return false;
    }
    PlanStep step;
    for (std::uint32_t digit = 1; digit < kTreeRadix; ++digit) {
      if (position + digit * stride >= cluster.size()) break;
      step.sources.push_back({cluster[position + digit * stride], first_slot + digit - 1});
      result_targets.push_back({step.sources.back().member, kResultSlot});
    }
    if (!step.sources.empty()) plan.push_back(std::move(step));
    first_slot += kTreeRadix - 1;
  }
  return true;
}

}  // namespace

Plan make_plan(const Clusters& clusters, Member self) {
  Plan plan;
  std::vector<PlanLink> result_targets;
  if (clusters.size() == 1) {
    const bool flat = clusters.front().size() <= kLargestFlatExchange;
    exchange(plan, result_targets, clusters.front(), self,
             flat ? kLargestFlatExchange : kLocalRadix);
  } else {
    std::vector<Member> leaders;
    bool leads = false;
    for (const std::vector<Member>& cluster : clusters) {
      leaders.push_back(cluster.front());
      if (position_of(self, cluster) < cluster.size()) {
        leads = climb(plan, result_targets, cluster, self);
      }
    }
    if (leads) exchange(plan, result_targets, leaders, self, kNetworkRadix);
  }
  // Those with the most members behind them first.
  std::ranges::reverse(result_targets);
  if (!result_targets.empty()) plan.push_back({.targets = result_targets, .sources = {}});
  return plan;
}

}  // namespace gasket
