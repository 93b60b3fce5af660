#include "launcher/agent/step_output.h"

namespace gasket::launch {
namespace {

constexpr std::size_t kLineLength = 1000;
constexpr char kMark = '\2';

// Stands before a byte that has been inverted.
constexpr char kEscape = '\20';

}  // namespace

Bytes encode_step_output(std::string_view node, ByteView bytes) {
  // The agent may have been killed in the middle of a line.
  std::string lines = bytes.empty() ? "\n" : "";
  std::string_view rest = as_text(bytes);
  do {
    const std::size_t end = lines.size() + kLineLength;
    lines.append(1, kMark).append(node).append(1, ' ');
    for (; !rest.empty() && lines.size() < end; rest.remove_prefix(1)) {
      const bool special = rest[0] == '\n' || rest[0] == '\0' || rest[0] == kEscape;
      if (special) lines += kEscape;
      lines += special ? char(~rest[0]) : rest[0];
    }
    lines += '\n';
  } while (!rest.empty());
  return ByteWriter().put_raw(std::as_bytes(std::span(lines))).take();
}

std::optional<StepLine> decode_step_line(std::string_view line) {
  const std::size_t mark = line.find(kMark);
  const std::size_t space = line.find(' ', mark);
  if (space == std::string_view::npos) return std::nullopt;
  StepLine decoded{line.substr(mark + 1, space - mark - 1), {}};
  decoded.bytes.reserve(line.size());
  bool escaped = false;
  for (const char letter : line.substr(space + 1)) {
    if (letter != kEscape) decoded.bytes.push_back(std::byte(escaped ? ~letter : letter));
    escaped = letter == kEscape;
  }
  return decoded;
}

}  // namespace gasket::launch
