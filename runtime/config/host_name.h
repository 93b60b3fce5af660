#pragma once

#include <sys/utsname.h>

#include <string>

namespace gasket {

inline std::string host_name() {
  utsname system{};
  ::uname(&system);
  return system.nodename;
}

}  // namespace gasket
