// Pablo's Self-Defining Data Format, in ASCII. Its int has 32 bits, so wider fields are doubles.
#include "tools/trace/events.h"
#include "tools/trace/formats.h"
#include "tools/trace/output.h"

namespace gasket::trace {
namespace {

std::string sddf_quoted(std::string_view value) { return '"' + escaped(value, "\"\\") + '"'; }

std::string sddf_string(std::string_view value) {
  return text("[{}] {{ {} }}", value.size() + 1, sddf_quoted(value));
}

bool is_sddf_double(Field field) {
  return field == Field::bytes || field == Field::offset || field == Field::value;
}

bool is_sddf_column(const Kind& kind, Field field) {
  return kind.has(field) || (field == Field::name && kind.role == Role::region_end);
}

void describe_in_sddf(const Kind& kind, std::size_t tag, Output& out) {
  out.print("#{}:\n// \"role\" \"{}\"\n{} {{\n", tag, name_of(kind.role), sddf_quoted(kind.name));
  out.write(
      "  // \"Time\" \"seconds since the run began\"\n  double \"time\";\n"
      "  // \"Duration\" \"seconds\"\n  double \"duration\";\n"
      "  int \"rank\";\n  int \"thread\";\n  double \"calls\";\n");
  for (const Field field : kShownFields) {
    if (!is_sddf_column(kind, field)) continue;
    if (field == Field::name) {
      out.write("  char \"name\"[];\n");
    } else {
      out.print("  {} \"{}\";\n", is_sddf_double(field) ? "double" : "int", name_of(field));
    }
  }
  out.write("};;\n\n");
}

void write_sddf_record(const Event& event, const Kind& kind, const Trace& trace, Output& out) {
  out.print("{} {{ {:.9f}, {:.9f}, {}, {}, {}", sddf_quoted(kind.name), event.start / 1e9,
            event.duration / 1e9, event.rank(), event.thread->number, event.calls);
  for (const Field field : kShownFields) {
    if (!is_sddf_column(kind, field)) continue;
    if (field == Field::name) {
      out.print(", {}", sddf_string(trace.catalogue.names()[event[field]]));
    } else {
      out.print(", {}", std::int64_t(event[field]));
    }
  }
  out.write(" };;\n");
}

}  // namespace

void write_sddf(Trace& trace, const Request& request) {
  Output out(request.path);
  out.print("SDDFA\n/* \"program\" {} \"ranks\" \"{}\" */ ;;\n\n",
            sddf_quoted(trace.processes.front().program), trace.ranks);
  out.write("#1:\n\"process\" {\n  int \"rank\";\n  char \"host\"[];\n};;\n\n");

  // Records cite their descriptor by name, so kinds that share a name share the first's layout.
  std::map<std::string_view, const Kind*> described;
  const auto layout_of = [&](const Kind& kind) -> const Kind& {
    const auto [known, is_new] = described.emplace(kind.name, &kind);
    if (is_new) describe_in_sddf(kind, described.size() + 1, out);
    return *known->second;
  };
  for (const Kind& kind : trace.catalogue.kinds()) {
    const bool is_event =
        kind.role != Role::note && kind.role != Role::run && kind.role != Role::pending;
    if (is_event) layout_of(kind);
  }

  for (const Process& process : trace.processes) {
    out.print("\"process\" {{ {}, {} }};;\n", process.rank, sddf_string(process.host));
  }
  Merge merge(trace, trace.threads);
  while (const Event* event = merge.next()) {
    write_sddf_record(*event, layout_of(*event->kind), trace, out);
  }
  out.close();
}

}  // namespace gasket::trace
