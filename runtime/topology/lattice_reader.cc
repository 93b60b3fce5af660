// A mesh or torus: a heading with its extents, then a table of hosts or a pattern for their names.
#include <algorithm>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/hostfile/host_list.h"
#include "runtime/hostfile/line_reader.h"
#include "runtime/topology/name_pattern.h"
#include "runtime/topology/network_reader.h"
#include "runtime/topology/table_columns.h"
#include "runtime/topology/topology_file.h"

namespace gasket::topology {
namespace {

constexpr std::uint32_t kMaxPlaces = 1 << 24;
constexpr std::size_t kMaxLineLength = 1024;

using Words = std::vector<std::string>;

bool is_pattern(const std::string& word) { return word.contains('{'); }

std::optional<Network::Shape> shape_named(const std::string& word) {
  const std::string name = lower_case(word.ends_with(':') ? word.substr(0, word.size() - 1) : word);
  if (name == "torus") return Network::Shape::torus;
  if (name == "mesh") return Network::Shape::mesh;
  return std::nullopt;
}

// A table that has been through floating point has "4.0".
std::optional<std::uint32_t> parse_coordinate(const std::string& word) {
  const std::size_t point = word.find_last_not_of('0');
  return whole_number(point != std::string::npos && word[point] == '.' ? word.substr(0, point)
                                                                       : word);
}

class LatticeReader final : public NetworkReader {
 public:
  void take(std::string_view line, std::size_t number) override {
    if (line.size() > kMaxLineLength) refuse("the line is longer than {} bytes", kMaxLineLength);
    const Words words = words_of(std::string(line));
    if (words.empty()) return;
    if (pattern_) refuse("nothing may follow the pattern on line {}", source_line_);
    if (const auto shape = shape_named(words[0])) {
      take_heading(*shape, words, number);
    } else if (is_pattern(words[0])) {
      take_pattern(words, number);
    } else if (network_.extents.empty()) {
      refuse(
          "expected a heading such as \"torus 5 3 2\" or \"mesh 4 4\", a pattern such as "
          "\"node_{{x}}{{y}}{{z}}\" or Slurm's \"SwitchName=\", not {}",
          quoted_excerpt(trim(line)));
    } else if (auto columns = TableColumns::named_by(line, network_.extents.size())) {
      columns_ = std::move(*columns);
    } else {
      take_row(columns_.pick(line), number);
    }
  }

  Network finish(const std::vector<std::string>& hosts) override {
    if (pattern_) {
      match(hosts);
    } else {
      for (const std::string& host : hosts) {
        network_.places.push_back(rows_[names_.find(host, source_line_)]->first);
      }
    }
    return std::move(network_);
  }

 private:
  struct Occupant {
    std::string host;
    std::size_t line;
  };
  using Occupants = std::map<Network::Place, Occupant>;

  void take_heading(Network::Shape shape, const Words& words, std::size_t number) {
    if (!network_.extents.empty()) refuse("there is a heading on line {} already", source_line_);
    const auto pattern = std::ranges::find_if(words, is_pattern);
    network_.shape = shape;
    network_.extents = parse_extents(join({words.begin() + 1, pattern}, " "));
    if (network_.extents.size() > kAxisLetters.size()) {
      refuse("a network has at most {} dimensions", kAxisLetters.size());
    }
    if (volume(network_.extents, kMaxPlaces) > kMaxPlaces) {
      refuse("a network has at most {} places", kMaxPlaces);
    }
    source_line_ = number;
    if (pattern != words.end()) take_pattern({pattern, words.end()}, number);
  }

  void take_pattern(const Words& words, std::size_t number) {
    if (!rows_.empty()) refuse("a file has either a table of hosts or a pattern");
    if (words.size() > 1) refuse("{} follows the pattern", quoted_excerpt(words[1]));
    pattern_.emplace(words[0], network_.extents);
    source_line_ = number;
  }

  void take_row(const Words& words, std::size_t number) {
    const std::string& host = words[0];
    check_host_name(host);
    if (words.size() - 1 != network_.extents.size()) {
      refuse("{} has {} coordinates, but the network has {} dimensions", host, words.size() - 1,
             network_.extents.size());
    }
    Network::Place place;
    for (const std::string& word : std::span(words).subspan(1)) {
      const auto coordinate = parse_coordinate(word);
      if (!coordinate) {
        refuse("{} is not a coordinate; a line has a host, and whole numbers for {}",
               quoted_excerpt(word), kAxisLetters.substr(0, network_.extents.size()));
      }
      place.push_back(*coordinate);
    }
    if (const auto [row, is_new] = names_.add(host); !is_new) {
      if (rows_[row]->first == place) return;
      refuse("{} has other coordinates on line {}", host, rows_[row]->second.line);
    }
    rows_.push_back(occupy(place, host, number));
  }

  Occupants::const_iterator occupy(const Network::Place& place, const std::string& host,
                                   std::size_t number) {
    for (std::size_t axis = 0; axis < place.size(); ++axis) {
      if (place[axis] < network_.extents[axis]) continue;
      refuse("{} has {} = {}, but {} runs from 0 to {}", host, kAxisLetters[axis], place[axis],
             kAxisLetters[axis], network_.extents[axis] - 1);
    }
    const auto entry = occupants_.try_emplace(place, Occupant{host, number}).first;
    if (const Occupant& first = entry->second; lower_case(first.host) != lower_case(host)) {
      refuse("{} has the same coordinates as {} on line {}", host, first.host, first.line);
    }
    return entry;
  }

  void match(const std::vector<std::string>& hosts) try {
    for (const std::string& host : hosts) {
      const auto place = pattern_->match(host);
      if (!place) refuse("the job's host {} does not match the pattern", quoted_excerpt(host));
      network_.places.push_back(*place);
    }
    if (network_.extents.empty()) enclose_places();
    for (std::size_t host = 0; host < hosts.size(); ++host) {
      occupy(network_.places[host], hosts[host], source_line_);
    }
  } catch (const Error& error) {
    throw LateFault(source_line_, error.what());
  }

  // A pattern with no heading stands for the smallest torus that holds the job.
  void enclose_places() {
    network_.shape = Network::Shape::torus;
    network_.extents.assign(pattern_->axes(), 1);
    for (const Network::Place& place : network_.places) {
      for (std::size_t axis = 0; axis < place.size(); ++axis) {
        network_.extents[axis] =
            std::max(network_.extents[axis], std::min(place[axis], kMaxPlaces) + 1);
      }
    }
    if (volume(network_.extents, kMaxPlaces) > kMaxPlaces) {
      refuse("the hosts' names span more than {} places", kMaxPlaces);
    }
  }

  Network network_;
  std::size_t source_line_ = 1;  // of the pattern, or else of the heading
  std::optional<NamePattern> pattern_;
  TableColumns columns_;
  HostNames names_;
  Occupants occupants_;
  std::vector<Occupants::const_iterator> rows_;  // by the number of the name
};

}  // namespace

std::unique_ptr<NetworkReader> make_lattice_reader() { return std::make_unique<LatticeReader>(); }

}  // namespace gasket::topology
