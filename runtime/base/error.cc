#include "runtime/base/error.h"

#include <system_error>

#include "runtime/base/text.h"

namespace gasket {

Status status_of(const std::exception& failure) {
  if (const auto* error = dynamic_cast<const Error*>(&failure)) return error->status();
  const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&failure) != nullptr;
  return lacks_memory ? Status::out_of_memory : Status::error;
}

void throw_system_error(std::string_view action, int code) {
  const std::string message = text("{}: {}", action, std::generic_category().message(code));
  switch (code) {
    case EMFILE:
    case ENFILE:
      throw Error(Status::too_many_files, message + "; raise the limit with ulimit -n");
    case ENOMEM:
      throw Error(Status::out_of_memory, message);
    default:
      throw Error(Status::error, message);
  }
}

}  // namespace gasket
