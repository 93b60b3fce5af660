#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "runtime/base/file_descriptor.h"

// Returns 0 for input that the parser accepts or refuses in good order, and aborts otherwise.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace gasket::fuzz {

inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

inline void require_one_line(std::string_view message) {
  require(!message.empty() && message.find_first_of("\r\n") == std::string_view::npos,
          "a message is one line");
}

inline std::string_view text_of(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// The input, for a parser that takes a path.
class InputFile {
 public:
  InputFile(const std::uint8_t* data, std::size_t size)
      : file_(::memfd_create("input", MFD_CLOEXEC)) {
    require(::write(file_.get(), data, size) == ssize_t(size), "the input can be stored");
  }

  std::string path() const { return "/proc/self/fd/" + std::to_string(file_.get()); }

 private:
  FileDescriptor file_;
};

}  // namespace gasket::fuzz
