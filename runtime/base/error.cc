#include "runtime/base/error.h"

#include <system_error>

#include "runtime/base/text.h"

namespace gasket {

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
