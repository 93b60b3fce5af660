#pragma once

#include <string>

#include "runtime/plugin/component.h"

namespace gasket {

// What fake_transport.so opens.
struct FakeTransport {
  static constexpr const char* kFramework = "transport";
  using Context = Services;

  std::string interface;  // GASPI_INTERFACE, as the plugin saw it
};

}  // namespace gasket
