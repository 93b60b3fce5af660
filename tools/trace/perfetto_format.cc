// The Trace Event Format that Perfetto reads. A rank is a process there.
#include <algorithm>

#include "tools/trace/formats.h"
#include "tools/trace/output.h"
#include "tools/trace/waits.h"

namespace gasket::trace {
namespace {

// From whole nanoseconds, so that a slice's start and duration add up to no more than the next
// start.
std::string microseconds(std::uint64_t time) { return text("{}.{:03}", time / 1000, time % 1000); }

class PerfettoWriter {
 public:
  PerfettoWriter(const Trace& trace, const std::string& path) : trace_(trace), out_(path) {
    for (const std::string& name : trace.catalogue.names()) names_.push_back(json_string(name));
    for (const Kind& kind : trace.catalogue.kinds()) calls_.push_back(json_string(kind.name));
    out_.write(R"({"displayTimeUnit":"ns","traceEvents":[)");
    for (const Process& process : trace.processes) {
      out_.print(R"({}{{"ph":"M","name":"process_name","pid":{},"args":{{"name":{}}}}})",
                 &process == &trace.processes.front() ? "\n" : ",\n", pid_of(process),
                 json_string(text("rank {} on {}", process.rank, process.host)));
    }
    for (const Thread& thread : trace.threads) {
      begin('M', thread, 0);
      out_.print(R"("name":"thread_name","args":{{"name":"thread {}"}}}})", thread.number);
    }
  }

  void add(const Event& event) {
    if (event.thread->process->is_summary) return;
    const auto start = std::uint64_t(event.start);
    const auto end = std::uint64_t(event.end);
    if (event.role() == Role::region_begin || event.role() == Role::region_end) {
      begin(event.role() == Role::region_begin ? 'B' : 'E', *event.thread, end);
      out_.print(R"("cat":"region","name":{}}})", names_[event[Field::name]]);
      return;
    }
    begin('X', *event.thread, start);
    out_.print(R"("dur":{},"cat":"{}","name":{},"args":{{"calls":{})", microseconds(end - start),
               name_of(event.role()), calls_[event.kind->index], event.calls);
    for (const Field field : kShownFields) {
      if (!event.kind->has(field)) continue;
      if (field == Field::name) {
        out_.print(R"(,"file":{})", names_[event[field]]);
      } else {
        out_.print(R"(,"{}":{})", name_of(field), std::int64_t(event[field]));
      }
    }
    out_.write("}}");
  }

  // Each end binds to the slice around it, so the tip lies just before the wait's end, unless
  // the wait was too short for the clock.
  void add_arrow(const Moment& from, const Moment& to) {
    ++arrows_;
    begin('s', *from.thread, std::uint64_t(from.time));
    out_.print(R"("cat":"notification","name":"notification","id":{}}})", arrows_);
    begin('f', *to.thread, std::uint64_t(std::max(to.time - 1, to.call_start)));
    out_.print(R"("cat":"notification","name":"notification","id":{},"bp":"e"}})", arrows_);
  }

  void close() {
    out_.write("\n]}\n");
    out_.close();
  }

 private:
  // Perfetto takes id 0 for the kernel's idle task, and wants thread ids unique across processes.
  static Rank pid_of(const Process& process) { return process.rank + 1; }

  void begin(char phase, const Thread& thread, std::uint64_t time) {
    out_.print(
        ",\n"
        R"({{"ph":"{}","pid":{},"tid":{},"ts":{},)",
        phase, pid_of(*thread.process), trace_.ranks + 1 + thread.index, microseconds(time));
  }

  const Trace& trace_;
  Output out_;
  std::vector<std::string> names_;
  std::vector<std::string> calls_;
  std::uint64_t arrows_ = 0;
};

}  // namespace

void write_perfetto(Trace& trace, const Request& request) {
  PerfettoWriter writer(trace, request.path);
  WaitAnalysis waits(trace,
                     [&](const Moment& from, const Moment& to) { writer.add_arrow(from, to); });
  Merge merge(trace, trace.threads);
  while (const Event* event = merge.next()) {
    writer.add(*event);
    waits.add(*event);
  }
  waits.finish();
  writer.close();
}

}  // namespace gasket::trace
