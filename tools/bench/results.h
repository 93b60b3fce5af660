#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/bench/patterns.h"

namespace gasket::bench {

struct Figure {
  double median;
  double p99;
  std::size_t samples;

  // Nothing if there are no samples.
  static std::optional<Figure> of(std::vector<double> samples);
};

struct Row : Case {
  std::vector<std::optional<Figure>> figures;  // one for each transport

  // Such as "4 KiB" or "2 threads".
  std::string parameter_text() const;

  // At the median, where the pattern has one.
  std::optional<double> bytes_per_second(const Figure& figure) const;
};

struct Results {
  std::string command;
  std::string machine;
  unsigned ranks = 0;
  unsigned hosts = 0;
  unsigned turns = 0;
  std::vector<std::string> transports;
  std::vector<std::string> failed;  // the transports whose job failed; they have no figures
  std::vector<Row> rows;

  // One line on where the figures come from.
  std::string summary() const;
};

// With three digits and a fitting unit.
std::string value_text(double value, Unit unit);
std::string bandwidth_text(double bytes_per_second);

// Exact: "4 KiB", but "4099 B".
std::string size_text(std::size_t bytes);

// A row as the table shows it: median, 99th percentile and rate for each transport.
std::vector<std::string> figure_cells(const Row& row);

std::string as_table(const Results& results);
std::string as_csv(const Results& results);
std::string as_json(const Results& results);
std::string as_page(const Results& results);

}  // namespace gasket::bench
