#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/base/text.h"

namespace gasket::trace {

// A file, or standard output. Throws Error when it cannot be written.
class Output {
 public:
  explicit Output(const std::string& path);  // empty for standard output

  void write(std::string_view bytes);

  template <typename... Arguments>
  void print(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    write(vtext(format, fmt::make_format_args(arguments...)));
  }

  void close();

 private:
  std::string failure_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

// Spells control characters, and those in `also`, as C does, so that a name stays one line of text.
std::string escaped(std::string_view name, std::string_view also = "");

// With its quotes. It is valid UTF-8, and cannot end a page's script.
std::string json_string(std::string_view name);

}  // namespace gasket::trace
