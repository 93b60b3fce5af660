#include "launcher/ssh.h"

#include <unistd.h>

#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/config/settings.h"

namespace gasket::launch {
namespace {

// It has no character that csh or fish would interpret between single quotes. Our commands may need
// the user's libraries to load at all, and a login does not have the user's modules.
constexpr std::string_view kReadPreamble =
    R"sh(IFS= read -r libraries && IFS= read -r program || exit; )sh"
    R"sh(test -z "$libraries" || export LD_LIBRARY_PATH="$(printf %b "$libraries")"; )sh"
    R"sh(exec "$(printf %b "$program")")sh";

// One line, which printf's %b turns back into `value`.
std::string escaped_line(std::string_view value) {
  std::string line;
  for (const char letter : value) {
    line += letter == '\\' ? "\\\\" : letter == '\n' ? "\\n" : std::string(1, letter);
  }
  return line + '\n';
}

}  // namespace

SshCall::SshCall(std::vector<std::string> ssh, const std::string& destination,
                 const std::string& program, std::string_view flag)
    : arguments(std::move(ssh)) {
  arguments.push_back(destination);
  arguments.push_back(text("exec /bin/sh -c '{} {}'", kReadPreamble, flag));
  const std::string lines = escaped_line(variable("LD_LIBRARY_PATH")) + escaped_line(program);
  preamble = ByteWriter().put_raw(std::as_bytes(std::span(lines))).take();
}

std::vector<std::string> configured_ssh_command() {
  return split(Settings(environ).text("GASPI_SSH"), ' ');
}

}  // namespace gasket::launch
