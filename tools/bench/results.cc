#include "tools/bench/results.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "runtime/base/text.h"

namespace gasket::bench {
namespace {

// `value` is in the first of `units`, each of which is a thousand times the one before.
std::string scaled_text(double value, std::initializer_list<std::string_view> units) {
  const auto* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  return text("{:.{}f} {}", value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0, *unit);
}

const char* unit_name(Unit unit) {
  return unit == Unit::microseconds ? "us" : unit == Unit::percent ? "%" : "KiB";
}

const char* axis_name(Axis axis) {
  constexpr const char* kNames[] = {"", "bytes", "ids", "threads"};
  return kNames[int(axis)];
}

std::string counted(std::size_t count, std::string_view noun) {
  return text("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string rate_text(const Row& row, const Figure& figure) {
  if (row.pattern->axis == Axis::threads) {
    return scaled_text(1000 / figure.median, {"k/s", "M/s", "G/s"});
  }
  const std::optional<double> bandwidth = row.bytes_per_second(figure);
  return bandwidth ? bandwidth_text(*bandwidth) : "";
}

// One record for each figure. CSV and JSON have the same fields.
std::vector<nlohmann::ordered_json> records_of(const Results& results) {
  std::vector<nlohmann::ordered_json> records;
  for (const Row& row : results.rows) {
    for (std::size_t column = 0; column < row.figures.size(); ++column) {
      const std::optional<Figure>& figure = row.figures[column];
      if (!figure) continue;
      nlohmann::ordered_json& record = records.emplace_back();
      record["pattern"] = std::string(row.pattern->name);
      record["parameter"] = row.parameter;
      record["parameter_unit"] = axis_name(row.pattern->axis);
      record["transport"] = results.transports[column];
      record["median"] = figure->median;
      record["p99"] = figure->p99;
      record["unit"] = unit_name(row.pattern->unit);
      record["samples"] = figure->samples;
      nlohmann::ordered_json& bandwidth = record["bytes_per_second"];
      if (const auto value = row.bytes_per_second(*figure)) bandwidth = std::llround(*value);
    }
  }
  return records;
}

}  // namespace

std::optional<Figure> Figure::of(std::vector<double> samples) {
  if (samples.empty()) return std::nullopt;
  std::sort(samples.begin(), samples.end());
  const std::size_t count = samples.size();
  return Figure{(samples[(count - 1) / 2] + samples[count / 2]) / 2,
                samples[(count * 99 + 99) / 100 - 1], count};
}

std::string Row::parameter_text() const {
  if (pattern->axis == Axis::none) return "";
  if (pattern->axis == Axis::bytes) return size_text(parameter);
  return counted(parameter, pattern->axis == Axis::ids ? "id" : "thread");
}

std::optional<double> Row::bytes_per_second(const Figure& figure) const {
  if (pattern->axis != Axis::bytes || !pattern->moves_bytes) return std::nullopt;
  return double(parameter) / figure.median * 1e6;
}

std::string Results::summary() const {
  return text("{} on {}, {}, started from {}", counted(ranks, "rank"), counted(hosts, "host"),
              counted(turns, "turn"), machine);
}

std::string value_text(double value, Unit unit) {
  if (unit == Unit::microseconds) return scaled_text(value * 1000, {"ns", "us", "ms", "s"});
  return text("{:.0f} {}", value, unit_name(unit));
}

std::string bandwidth_text(double bytes_per_second) {
  return scaled_text(bytes_per_second / 1000, {"kB/s", "MB/s", "GB/s", "TB/s"});
}

std::string size_text(std::size_t bytes) {
  std::string_view unit = "B";
  for (const std::string_view larger : {"KiB", "MiB", "GiB"}) {
    if (bytes % 1024 != 0) break;
    bytes /= 1024;
    unit = larger;
  }
  return text("{} {}", bytes, unit);
}

std::vector<std::string> figure_cells(const Row& row) {
  std::vector<std::string> cells;
  for (const std::optional<Figure>& figure : row.figures) {
    cells.push_back(figure ? value_text(figure->median, row.pattern->unit) : "failed");
    cells.push_back(figure ? value_text(figure->p99, row.pattern->unit) : "");
    cells.push_back(figure ? rate_text(row, *figure) : "");
  }
  return cells;
}

std::string as_table(const Results& results) {
  std::string table = text("{}\n\n{:26}", results.summary(), "");
  const auto add_line = [&](std::string_view name, std::string_view parameter,
                            const std::vector<std::string>& cells) {
    std::string line = text("{:14}{:>12}", name, parameter);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      line += text("{:>{}}", cells[i], i % 3 == 0 ? 14 : 11);
    }
    table += '\n' + line.substr(0, line.find_last_not_of(' ') + 1);
  };

  std::vector<std::string> headings;
  for (const std::string& transport : results.transports) {
    table += text("    {:-^32}", ' ' + transport + ' ');
    headings.insert(headings.end(), {"median", "99%", "rate"});
  }
  add_line("pattern", "", headings);
  for (const Row& row : results.rows) {
    add_line(row.pattern->name, row.parameter_text(), figure_cells(row));
  }
  return table + '\n';
}

// No field needs quoting: the command line lets only letters, digits, _ and + into a transport.
std::string as_csv(const Results& results) {
  std::string csv =
      "pattern,parameter,parameter_unit,transport,median,p99,unit,samples,bytes_per_second\n";
  for (const nlohmann::ordered_json& record : records_of(results)) {
    std::vector<std::string> fields;
    for (const nlohmann::ordered_json& field : record) {
      fields.push_back(field.is_null()     ? ""
                       : field.is_string() ? field.get<std::string>()
                                           : field.dump());
    }
    csv += join(fields, ",") + '\n';
  }
  return csv;
}

std::string as_json(const Results& results) {
  nlohmann::ordered_json document;
  document["command"] = results.command;
  document["machine"] = results.machine;
  document["ranks"] = results.ranks;
  document["hosts"] = results.hosts;
  document["turns"] = results.turns;
  document["transports"] = results.transports;
  document["failed"] = results.failed;
  document["results"] = records_of(results);
  return document.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

}  // namespace gasket::bench
