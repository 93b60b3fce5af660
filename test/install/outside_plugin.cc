// Includes every plugin interface, and uses the compiled helpers that come with them.
#include "runtime/base/error.h"
#include "runtime/base/mapping.h"
#include "runtime/base/text.h"
#include "runtime/plugin/bootstrap.h"
#include "runtime/plugin/transport.h"

namespace {

gasket::Offer query(gasket::Services&) {
  gasket::throw_system_error(gasket::text("cannot open adapter {}", 7), ENODEV);
}

}  // namespace

GASKET_COMPONENT(gasket::Transport, "outside", query, nullptr);
