#include <algorithm>

#include "tools/trace/formats.h"
#include "tools/trace/output.h"
#include "tools/trace/tables.h"

namespace gasket::trace {
namespace {

// One long name must not widen every row.
constexpr std::size_t kWidestColumn = 60;

void print_table(Table table, Output& out) {
  table.rows.insert(table.rows.begin(), table.header);
  std::vector<std::size_t> widths(table.header.size());
  for (Row& row : table.rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = escaped(row[column]);
      widths[column] = std::clamp(row[column].size(), widths[column], kWidestColumn);
    }
  }
  out.print("\n{}\n", escaped(table.title));
  for (const Row& row : table.rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (column < table.text_columns) {
        out.print("  {:<{}}", row[column], widths[column]);
      } else {
        out.print("  {:>{}}", row[column], widths[column]);
      }
    }
    out.write("\n");
  }
  if (table.rows_left_out > 0) out.print("  and {} more; --top 0 shows all\n", table.rows_left_out);
}

}  // namespace

void write_text(Trace& trace, const Request& request) {
  Output out(request.path);
  const Summary summary = summarise(trace);
  out.print("{}\n", escaped(headline(trace, summary)));
  for (Table& table : make_tables(trace, summary, request.top)) print_table(std::move(table), out);
  out.close();
}

}  // namespace gasket::trace
