// What the formats of topology files have in common.
#pragma once

#include <map>
#include <string>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/plugin/mapper.h"

namespace gasket::topology {

template <typename... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(Status::bad_environment, text(format, std::forward<Arguments>(arguments)...));
}

// A fault that shows only once the whole file is read.
struct LateFault : std::runtime_error {
  LateFault(std::size_t at_line, const std::string& cause) : runtime_error(cause), line(at_line) {}

  std::size_t line;
};

class NetworkReader {
 public:
  virtual ~NetworkReader() = default;

  // Throws Error.
  virtual void take(std::string_view line, std::size_t number) = 0;
  // Throws LateFault.
  virtual Network finish(const std::vector<std::string>& hosts) = 0;
};

std::unique_ptr<NetworkReader> make_lattice_reader();
std::unique_ptr<NetworkReader> make_switch_reader();

// Numbers host names. Letter case does not matter.
class HostNames {
 public:
  // The name's number, and whether it is new.
  std::pair<std::size_t, bool> add(std::string_view name);

  // Where only one side spells out the domain, the rest must match. Throws a LateFault at `line` if
  // there is no such host, or several.
  std::size_t find(const std::string& host, std::size_t line) const;

 private:
  std::map<std::string, std::size_t> numbers_;
};

}  // namespace gasket::topology
