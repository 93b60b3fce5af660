#include "runtime/topology/table_columns.h"

#include <algorithm>

#include "runtime/hostfile/line_reader.h"
#include "runtime/topology/name_pattern.h"
#include "runtime/topology/network_reader.h"

namespace gasket::topology {
namespace {

using Words = std::vector<std::string>;

// The likeliest first: beside a host name, "node" may be a number.
constexpr std::string_view kHostColumns[] = {"hostname", "host", "nodename", "node", "name"};

// As in CSV, double quotes protect a separator. A space stands for any run of white space.
Words split_cells(std::string_view line, char separator) {
  Words cells(1);
  bool quoted = false;
  for (const char letter : line) {
    if (letter == '"') quoted = !quoted;
    if (!quoted && (letter == separator || (letter == '\t' && separator == ' '))) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  if (separator == ' ') std::erase(cells, "");
  for (std::string& cell : cells) cell = join(words_of(cell), " ");
  return cells;
}

// Without case or punctuation, and without the empty cells by which a spreadsheet pads the line.
Words column_names(Words cells) {
  for (std::string& name : cells) {
    std::erase_if(name = lower_case(name),
                  [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::optional<std::size_t> find_column(const Words& names, std::string_view name) {
  if (std::ranges::count(names, name) > 1) refuse("there are two columns {}", name);
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin());
}

// Empty unless each axis has a column.
std::vector<std::size_t> find_axes(const Words& names, std::size_t axes) {
  std::vector<std::size_t> columns;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const auto column = find_column(names, kAxisLetters.substr(axis, 1));
    if (!column) return {};
    columns.push_back(*column);
  }
  if (const auto next = kAxisLetters.substr(axes, 1); !next.empty() && find_column(names, next)) {
    refuse("there is a column {}, but the network has {} dimensions", next, axes);
  }
  return columns;
}

std::size_t find_host(const Words& names, const std::vector<std::size_t>& axis_columns) {
  for (const std::string_view name : kHostColumns) {
    if (const auto column = find_column(names, name)) return *column;
  }
  if (names.size() != axis_columns.size() + 1) refuse("name the column of the hosts \"host\"");
  std::size_t other = 0;
  while (std::ranges::contains(axis_columns, other)) ++other;
  return other;
}

}  // namespace

Words words_of(std::string line) {
  std::ranges::replace_if(
      line, [](char letter) { return std::string_view("\t,;|\"'()").contains(letter); }, ' ');
  return split(line, ' ');
}

std::optional<TableColumns> TableColumns::named_by(std::string_view line, std::size_t axes) {
  const Words words = words_of(std::string(line));
  const auto is_number = [](const std::string& word) { return whole_number(word).has_value(); };
  if (std::ranges::any_of(words, is_number)) return std::nullopt;
  for (const std::optional<char> separator :
       {std::optional(','), {';'}, {'|'}, {'\t'}, {' '}, {}}) {
    TableColumns columns;
    columns.separator_ = separator;
    const Words names = column_names(columns.cells_of(line));
    columns.count_ = names.size();
    // An empty name after the first is not a column, but alignment.
    const bool is_aligned =
        separator == '\t' && !names.empty() && std::count(names.begin() + 1, names.end(), "") != 0;
    if (separator && (names.size() <= axes + 1 || is_aligned)) continue;
    columns.wanted_ = find_axes(names, axes);
    if (columns.wanted_.empty()) continue;
    columns.wanted_.insert(columns.wanted_.begin(), find_host(names, columns.wanted_));
    return columns;
  }
  return std::nullopt;
}

Words TableColumns::pick(std::string_view row) const {
  Words cells = cells_of(row);
  if (wanted_.empty()) return cells;
  while (cells.size() > count_ && cells.back().empty()) cells.pop_back();
  if (cells.size() != count_) {
    if (std::ranges::count(row, '"') % 2 != 0) {
      refuse("a \" has no partner; a cell may have neither a line break nor a #");
    }
    refuse("{} has {} columns, but the table has {}", quoted_excerpt(row), cells.size(), count_);
  }
  Words picked;
  for (const std::size_t column : wanted_) picked.push_back(cells[column]);
  return picked;
}

Words TableColumns::cells_of(std::string_view line) const {
  return separator_ ? split_cells(line, *separator_) : words_of(std::string(line));
}

}  // namespace gasket::topology
