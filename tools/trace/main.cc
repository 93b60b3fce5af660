#include <CLI/CLI.hpp>
#include <climits>
#include <cstdio>

#include "GPI2_VERSION.h"
#include "runtime/base/error.h"
#include "tools/command/command.h"
#include "tools/trace/formats.h"
#include "tools/trace/output.h"

namespace gasket::trace {
namespace {

struct Format {
  void (*write)(Trace&, const Request&);  // null if this build lacks it
  bool needs_events;
};

const std::map<std::string, Format> kFormats = {
    {"text", {write_text, false}},        {"html", {write_html, false}},
    {"perfetto", {write_perfetto, true}}, {"sddf", {write_sddf, false}},
#ifdef GASKET_HAS_OTF2
    {"otf2", {write_otf2, true}},
#else
    {"otf2", {nullptr, true}},
#endif
};

void complain(std::string_view message) {
  std::fprintf(stderr, "gaspi_trace: %s\n", escaped(message).c_str());
}

void write_report(Trace& trace, const Format& format, const Request& request) {
  if (trace.processes.empty()) throw Error(Status::error, "found no trace that can be read");
  if (format.needs_events && trace.is_summary()) {
    throw Error(Status::error,
                "this format needs events, but GASPI_TRACE_MODE=summary kept only counters");
  }
  format.write(trace, request);
}

int run_trace(int count, char** words) {
  CLI::App app("Explains the communication and I/O of a traced run.", "gaspi_trace");
  std::vector<std::string> paths;
  std::string format_name = "text";
  Request request;
  app.add_option("DIR", paths, "The trace's folder, or some of its files")->required();
  app.add_option("-f,--format", format_name, "What to write")
      ->transform(CLI::IsMember(kFormats, CLI::ignore_case))
      ->capture_default_str();
  app.add_option("-o,--output", request.path, "The file, or for otf2 the folder, to write")
      ->check([](const std::string& path) {
        return path.ends_with(kFileSuffix) ? "that is the name of a trace file" : "";
      });
  app.add_option("--top", request.top, "Rows in each table that grows with the job; 0 for all")
      ->check(CLI::Range(0, INT_MAX).description(""))
      ->capture_default_str();
  app.set_version_flag("--version", "gaspi_trace " GASKET_VERSION);
  if (const auto status = parse_options(app, count, words)) return *status;

  const Format& format = kFormats.at(format_name);
  if (format.write == nullptr) {
    throw Error(Status::error, "built without OTF2: install its library, and build again");
  }
  Trace trace = load_trace(paths);
  std::string failure;
  try {
    write_report(trace, format, request);
  } catch (const Error& error) {
    failure = error.what();
  }
  // Afterwards, since reading the events may find more.
  for (const std::string& problem : trace.problems) complain(problem);
  if (!failure.empty()) complain(failure);
  return failure.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace gasket::trace

int main(int count, char** words) {
  return gasket::run_command("gaspi_trace", gasket::trace::run_trace, count, words);
}
