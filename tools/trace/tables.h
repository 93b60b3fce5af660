// The summary in words and rows, the same for the terminal and the page.
#pragma once

#include <string>
#include <vector>

#include "tools/trace/summary.h"

namespace gasket::trace {

using Row = std::vector<std::string>;

struct Table {
  std::string title;
  Row header;
  std::size_t text_columns;  // the first ones; the others hold figures
  std::vector<Row> rows{};
  std::size_t rows_left_out = 0;
};

std::string headline(const Trace& trace, const Summary& summary);

// Only those that have rows. Those that grow with the job keep their `top` largest, or with 0 all.
std::vector<Table> make_tables(const Trace& trace, const Summary& summary, std::size_t top);

}  // namespace gasket::trace
