// Slurm's topology.conf. A fat tree's redundant switches, which share a child, count as one.
#include <algorithm>
#include <utility>

#include "runtime/hostfile/host_list.h"
#include "runtime/hostfile/line_reader.h"
#include "runtime/topology/network_reader.h"

namespace gasket::topology {
namespace {

constexpr std::uint32_t kMaxLevels = 16;
constexpr std::uint32_t kNoSwitch = UINT32_MAX;

// The KEY=VALUE pairs of a line, with the keys in lower case.
std::map<std::string, std::string> pairs_of(std::string line) {
  std::erase(line, '"');
  std::map<std::string, std::string> pairs;
  std::string_view rest = line;
  for (std::size_t equals = 0; (equals = rest.rfind('=')) != std::string_view::npos;) {
    const std::string_view value = trim(rest.substr(equals + 1));
    rest = trim(rest.substr(0, equals));
    const std::string key = lower_case(rest.substr(rest.find_last_of(" \t") + 1));
    rest.remove_suffix(key.size());
    if (key != "switchname" && key != "blockname" && key != "nodes" && key != "switches" &&
        key != "linkspeed" && key != "blocksizes") {
      refuse("{} is not one of SwitchName, BlockName, Nodes, Switches, LinkSpeed, BlockSizes",
             quoted_excerpt(key));
    }
    if (!pairs.emplace(key, value).second) refuse("the line has {} twice", key);
  }
  if (!trim(rest).empty()) refuse("expected KEY=VALUE, not {}", quoted_excerpt(trim(rest)));
  return pairs;
}

class SwitchReader final : public NetworkReader {
 public:
  void take(std::string_view line, std::size_t number) override {
    if (continued_.empty()) entry_line_ = number;
    continued_ += trim(line);
    if (continued_.ends_with('\\')) return continued_.pop_back();
    take_entry(pairs_of(std::exchange(continued_, {})));
  }

  Network finish(const std::vector<std::string>& hosts) override {
    if (!continued_.empty()) throw LateFault(entry_line_, "the file ends in a backslash");
    link_switches();
    merge_redundant_switches();
    Network network{Network::Shape::tree, {}, {}};
    for (const std::string& host : hosts) {
      const std::size_t node = nodes_.find(host, switches_.empty() ? 1 : switches_[0].line);
      Network::Place& path = network.places.emplace_back();
      for (std::uint32_t above = node_parents_[node][0]; above != kNoSwitch;) {
        path.insert(path.begin(), representative(above));
        const std::vector<std::uint32_t>& parents = switches_[path.front()].parents;
        above = parents.empty() ? kNoSwitch : parents[0];
      }
    }
    return network;
  }

 private:
  struct Switch {
    std::size_t line;
    std::vector<std::string> children;
    std::uint32_t merged_into;
    std::vector<std::uint32_t> parents{};
    std::uint32_t level = 0;  // above the leaves
  };

  void take_entry(std::map<std::string, std::string> pairs) {
    if (pairs.size() == 1 && pairs.contains("blocksizes")) return;
    const bool is_block = pairs.contains("blockname");
    if (is_block && pairs.contains("switchname")) refuse("the line has SwitchName and BlockName");
    const std::string& name = pairs[is_block ? "blockname" : "switchname"];
    if (name.empty()) refuse("the line has no SwitchName");
    const auto self = std::uint32_t(switches_.size());
    if (const auto [other, is_new] = numbers_.emplace(name, self); !is_new) {
      refuse("the switch {} is on line {} already", quoted_excerpt(name),
             switches_[other->second].line);
    }
    switches_.push_back({entry_line_, expand(pairs["switches"]), self});
    const std::vector<std::string> nodes = expand(pairs["nodes"]);
    // An empty block keeps a place in the order of blocks.
    if (!is_block && nodes.empty() && switches_.back().children.empty()) {
      refuse("the switch {} has neither Nodes nor Switches", quoted_excerpt(name));
    }
    for (const std::string& node : nodes) {
      check_host_name(node);
      const auto [index, is_new] = nodes_.add(node);
      (is_new ? node_parents_.emplace_back() : node_parents_[index]).push_back(self);
    }
  }

  std::vector<std::string> expand(const std::string& list) {
    std::vector<std::string> names = expand_host_list(list);
    names_listed_ += names.size();
    if (names_listed_ > kMaxListedNames)
      refuse("the file lists more than {} names", kMaxListedNames);
    return names;
  }

  void link_switches() {
    for (std::uint32_t parent = 0; parent < switches_.size(); ++parent) {
      for (const std::string& name : switches_[parent].children) {
        const auto child = numbers_.find(name);
        if (child == numbers_.end()) {
          throw LateFault(switches_[parent].line,
                          text("there is no switch {}", quoted_excerpt(name)));
        }
        switches_[child->second].parents.push_back(parent);
      }
    }
    for (std::uint32_t level = 0; level < kMaxLevels; ++level) {
      for (const Switch& child : switches_) {
        if (child.level < level) continue;
        for (const std::uint32_t parent : child.parents) switches_[parent].level = level + 1;
      }
    }
    const auto deep = std::ranges::find(switches_, kMaxLevels, &Switch::level);
    if (deep != switches_.end()) {
      throw LateFault(
          deep->line,
          text("the switches below this one form a loop or more than {} levels", kMaxLevels));
    }
  }

  // From the bottom up, so that a switch has its whole class's parents when its turn comes.
  void merge_redundant_switches() {
    for (std::vector<std::uint32_t>& parents : node_parents_) merge_lowest(parents);
    for (std::uint32_t level = 0; level < kMaxLevels; ++level) {
      for (std::uint32_t index = 0; index < switches_.size(); ++index) {
        if (switches_[index].level != level || representative(index) == index) continue;
        std::ranges::copy(std::exchange(switches_[index].parents, {}),
                          std::back_inserter(switches_[representative(index)].parents));
      }
      for (Switch& child : switches_) {
        if (child.level == level) merge_lowest(child.parents);
      }
    }
  }

  // Makes the lowest of `parents` one switch, and puts that first.
  void merge_lowest(std::vector<std::uint32_t>& parents) {
    const auto level = [&](std::uint32_t index) { return switches_[index].level; };
    std::ranges::stable_sort(parents, {}, level);
    for (const std::uint32_t parent : parents) {
      if (level(parent) != level(parents[0])) break;
      switches_[representative(parent)].merged_into = representative(parents[0]);
    }
  }

  std::uint32_t representative(std::uint32_t index) {
    while (switches_[index].merged_into != index) {
      index = switches_[index].merged_into = switches_[switches_[index].merged_into].merged_into;
    }
    return index;
  }

  std::string continued_;
  std::size_t entry_line_ = 1;
  std::size_t names_listed_ = 0;
  std::vector<Switch> switches_;
  std::map<std::string, std::uint32_t> numbers_;
  HostNames nodes_;
  std::vector<std::vector<std::uint32_t>> node_parents_;
};

}  // namespace

std::unique_ptr<NetworkReader> make_switch_reader() { return std::make_unique<SwitchReader>(); }

}  // namespace gasket::topology
