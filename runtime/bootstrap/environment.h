#pragma once

#include <cstdint>

#include "runtime/base/error.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"

namespace gasket::launch {

// A variable that a launcher must have set. It is no setting: no user sets it.
inline std::uint32_t required_number(const char* name) {
  if (const auto value = whole_number(variable(name))) return *value;
  throw Error(Status::bad_environment,
              text("the launcher left {}={:?}, which is not a number", name, variable(name)));
}

}  // namespace gasket::launch
