#include "tools/trace/output.h"

#include <nlohmann/json.hpp>

#include "runtime/base/error.h"

namespace gasket::trace {

Output::Output(const std::string& path)
    : failure_("cannot write " + (path.empty() ? "the output" : path)),
      file_(path.empty() ? stdout : std::fopen(path.c_str(), "we"),
            path.empty() ? std::fflush : std::fclose) {
  if (!file_) throw_system_error(failure_);
}

void Output::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) < bytes.size()) {
    throw_system_error(failure_);
  }
}

void Output::close() {
  if (file_.get_deleter()(file_.release()) != 0) throw_system_error(failure_);
}

std::string escaped(std::string_view name, std::string_view also) {
  std::string result;
  for (std::size_t index = 0; index < name.size(); ++index) {
    const auto byte = std::uint8_t(name[index]);
    const auto next = std::uint8_t(index + 1 < name.size() ? name[index + 1] : 0);
    if (byte == 0xc2 && next >= 0x80 && next < 0xa0) {  // a C1 control, in UTF-8
      result += text("\\{:03o}\\{:03o}", byte, next);
      ++index;
    } else if (byte < 0x20 || byte == 0x7f) {
      result += text("\\{:03o}", byte);
    } else {
      if (also.contains(name[index])) result += '\\';
      result += name[index];
    }
  }
  return result;
}

std::string json_string(std::string_view name) {
  using Json = nlohmann::json;
  std::string result;
  for (const char letter : Json(name).dump(-1, ' ', false, Json::error_handler_t::replace)) {
    result += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  }
  return result;
}

}  // namespace gasket::trace
