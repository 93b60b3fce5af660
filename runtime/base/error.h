#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>

#include "runtime/base/status.h"

namespace gasket {

// A failure off the data path. The message is one line for the user: cause, and cure if known.
// Whoever catches it logs it, once.
class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}

  Status status() const { return status_; }

 private:
  Status status_;
};

// What a call returns that this has ended.
Status status_of(const std::exception& failure);

// Throws "ACTION: the text of `code`", with the status that fits an errno value.
[[noreturn]] void throw_system_error(std::string_view action, int code = errno);

// Passes on the result of a system call that returns -1 and sets errno.
template <typename Result>
Result checked(Result result, std::string_view action) {
  if (result < 0) throw_system_error(action);
  return result;
}

}  // namespace gasket
