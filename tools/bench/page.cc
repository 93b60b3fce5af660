// The results as one HTML file, with no script and nothing to fetch.
#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/base/text.h"
#include "tools/bench/results.h"

namespace gasket::bench {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>gaspi_bench</title>
<style>
:root { color-scheme: light dark; --rule: #8884; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1080px; margin: 0 auto 3em; padding: 0 1em; }
h2 { font-size: 1.1em; margin: 1.6em 0 .2em; scroll-margin-top: 3em; }
h2 span { font-weight: normal; opacity: .7; margin-left: .6em; }
code { overflow-wrap: anywhere; }
nav a { margin-right: .6em; }
.legend { position: sticky; top: 0; background: Canvas; padding: .5em 0; border-bottom: 1px solid var(--rule); }
.legend b { margin-right: 1.2em; }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(400px, 100%), 1fr)); gap: 0 1em; }
svg text { font-size: 12px; fill: CanvasText; }
svg line { stroke: var(--rule); }
svg polyline { fill: none; stroke: currentColor; stroke-width: 2; }
svg polygon { fill: currentColor; opacity: .15; }
svg circle { fill: currentColor; }
.c0 { color: #1f7fd0; } .c1 { color: #e06a00; } .c2 { color: #009e73; }
.c3 { color: #c860a5; } .c4 { color: #a08c00; } .c5 { color: #888; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap; }
td, th { padding: .15em .8em; text-align: right; }
td:first-child, th:first-child { text-align: left; }
th[colspan] { text-align: center; }
tr.first { border-top: 1px solid var(--rule); }
</style></head><body>
<h1>gaspi_bench</h1>
)";
constexpr std::size_t kColours = 6;

std::string escaped(std::string_view raw) {
  std::string safe;
  for (const char c : raw) {
    safe += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
  }
  return safe;
}

// A logarithmic axis over whole powers of a base.
class Scale {
 public:
  Scale(double base, double start, double end) : base_(base), start_(start), end_(end) {}

  void include(double value) {
    lowest_ = std::min(lowest_, int(std::floor(exponent(value) + 1e-9)));
    highest_ = std::max({highest_, int(std::ceil(exponent(value) - 1e-9)), lowest_ + 1});
  }

  double position(double value) const {
    return start_ + (end_ - start_) * (exponent(value) - lowest_) / (highest_ - lowest_);
  }

  std::vector<double> ticks(int most) const {
    std::vector<double> values;
    const int step = (highest_ - lowest_) / most + 1;
    for (int power = lowest_; power <= highest_; power += step) {
      values.push_back(std::pow(base_, power));
    }
    return values;
  }

 private:
  double exponent(double value) const { return std::log(value) / std::log(base_); }

  double base_;
  double start_;
  double end_;
  int lowest_ = 100;
  int highest_ = -100;
};

enum class Quantity { latency, bandwidth };

// One pattern against size: each transport's median, and a band out to its 99th percentile.
class Chart {
 public:
  Chart(std::span<const Row> rows, Quantity quantity) : rows_(rows), quantity_(quantity) {
    for (const Row& row : rows) {
      x_.include(double(row.parameter));
      for (const std::optional<Figure>& figure : row.figures) {
        if (!figure) continue;
        y_.include(value(row, figure->median));
        y_.include(value(row, figure->p99));
      }
    }
  }

  std::string svg(const std::vector<std::string>& transports) const {
    const char* const title = quantity_ == Quantity::latency ? "Latency" : "Bandwidth";
    std::string drawing =
        text(R"(<svg viewBox="0 0 520 270" role="img" aria-label="{0} of {1} against size">)"
             R"(<text x="{2}" y="14" font-weight="bold">{0}</text>)",
             title, rows_.front().pattern->name, kLeft);
    for (const double tick : x_.ticks(7)) {
      drawing += text(R"(<line x1="{0:.1f}" x2="{0:.1f}" y1="{1}" y2="{2}"/>)"
                      R"(<text x="{0:.1f}" y="{3}" text-anchor="middle">{4}</text>)",
                      x_.position(tick), kTop, kBottom, kBottom + 18, size_text(std::size_t(tick)));
    }
    for (const double tick : y_.ticks(9)) {
      drawing += text(R"(<line y1="{0:.1f}" y2="{0:.1f}" x1="{1}" x2="{2}"/>)"
                      R"(<text y="{0:.1f}" x="{1}" dx="-6" dy="4" text-anchor="end">{3}</text>)",
                      y_.position(tick), kLeft, kRight, label(tick));
    }
    for (std::size_t column = 0; column < transports.size(); ++column) {
      drawing += series(column, transports[column]);
    }
    return drawing + "</svg>\n";
  }

 private:
  static constexpr int kLeft = 76;
  static constexpr int kRight = 492;
  static constexpr int kTop = 26;
  static constexpr int kBottom = 244;

  double value(const Row& row, double microseconds) const {
    return quantity_ == Quantity::latency ? microseconds
                                          : double(row.parameter) / microseconds * 1e6;
  }

  std::string label(double value) const {
    return quantity_ == Quantity::latency ? value_text(value, Unit::microseconds)
                                          : bandwidth_text(value);
  }

  std::string series(std::size_t column, const std::string& transport) const {
    std::string medians;
    std::string tails;
    std::string dots;
    for (const Row& row : rows_) {
      const std::optional<Figure>& figure = row.figures[column];
      if (!figure) continue;
      const double x = x_.position(double(row.parameter));
      const double median = value(row, figure->median);
      const double tail = value(row, figure->p99);
      medians += text("{:.1f},{:.1f} ", x, y_.position(median));
      tails.insert(0, text("{:.1f},{:.1f} ", x, y_.position(tail)));
      dots += text(
          R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5"><title>{}, {}: {}; 99%: {}</title></circle>)",
          x, y_.position(median), escaped(transport), row.parameter_text(), label(median),
          label(tail));
    }
    return text(R"(<g class="c{0}"><polygon points="{1}{2}"/><polyline points="{1}"/>{3}</g>)",
                column % kColours, medians, tails, dots);
  }

  std::span<const Row> rows_;
  Quantity quantity_;
  Scale x_{2, kLeft, kRight};
  Scale y_{10, kBottom, kTop};
};

std::string table_element(const Results& results) {
  std::string names;
  std::string headings;
  for (const std::string& transport : results.transports) {
    names += text(R"(<th colspan="3">{}</th>)", escaped(transport));
    headings += "<th>median</th><th>99%</th><th>rate</th>";
  }
  std::string table = text(
      R"(<div class="wide"><table><tr><th rowspan="2" colspan="2">pattern</th>{}</tr><tr>{}</tr>)",
      names, headings);
  const Pattern* previous = nullptr;
  for (const Row& row : results.rows) {
    table += std::exchange(previous, row.pattern) == row.pattern
                 ? "<tr><td></td>"
                 : text(R"(<tr class="first"><td title="{}">{}</td>)", row.pattern->meaning,
                        row.pattern->name);
    table += text("<td>{}</td><td>{}</td></tr>\n", row.parameter_text(),
                  join(figure_cells(row), "</td><td>"));
  }
  return table + "</table></div>\n";
}

}  // namespace

std::string as_page(const Results& results) {
  std::string links;
  std::string sections;
  for (auto first = results.rows.begin(); first != results.rows.end();) {
    const Pattern& pattern = *first->pattern;
    const auto end = std::find_if(first, results.rows.end(),
                                  [&](const Row& row) { return row.pattern != &pattern; });
    const std::span<const Row> rows(std::exchange(first, end), end);
    if (pattern.axis != Axis::bytes || !pattern.moves_bytes) continue;
    links += text(R"(<a href="#{0}">{0}</a> )", pattern.name);
    sections +=
        text(R"(<h2 id="{0}">{0}<span>{1}</span></h2><div class="charts">{2}{3}</div>)",
             pattern.name, pattern.meaning, Chart(rows, Quantity::latency).svg(results.transports),
             Chart(rows, Quantity::bandwidth).svg(results.transports));
  }
  std::string legend;
  for (std::size_t column = 0; column < results.transports.size(); ++column) {
    legend += text(R"(<b class="c{}">&#9679; {}</b>)", column % kColours,
                   escaped(results.transports[column]));
  }
  return text(
      R"({}<p>{}<br><code>{}</code></p><nav>{}<a href="#table">all figures</a></nav>)"
      R"(<section><p class="legend">{}Lines are medians; bands reach to the 99th percentile.</p>)"
      R"({}</section><h2 id="table">All figures</h2>{}</body></html>)"
      "\n",
      kHead, escaped(results.summary()), escaped(results.command), links, legend, sections,
      table_element(results));
}

}  // namespace gasket::bench
