#pragma once

#include <string>
#include <vector>

#include "runtime/base/bytes.h"

namespace gasket::launch {

// Runs one of our commands on another host. The login shell there, which may be any, sees only
// fixed text: the program's path and the user's LD_LIBRARY_PATH travel on stdin.
struct SshCall {
  // `flag` is one of our own options, or empty.
  SshCall(std::vector<std::string> ssh, const std::string& destination, const std::string& program,
          std::string_view flag);

  std::vector<std::string> arguments;
  Bytes preamble;  // to be sent first; the program reads what follows
};

// The words of GASPI_SSH.
std::vector<std::string> configured_ssh_command();

}  // namespace gasket::launch
