#include "runtime/print/datagram.h"

#include <algorithm>
#include <cctype>

namespace gasket::print {

Datagram read_datagram(std::string_view bytes) {
  std::string message(bytes.substr(0, bytes.find('\0')));
  const std::string_view trailer = bytes.substr(message.size());
  const bool from_gasket = trailer.size() > 1 && trailer[1] != '\0';
  if (from_gasket && trailer != user_trailer()) return {"", kNotPrinted};

  const auto steers = [](unsigned char letter) {
    return std::iscntrl(letter) != 0 && letter != '\n' && letter != '\t';
  };
  std::ranges::replace_if(message, steers, '?');
  // The second set of control characters, U+0080 to U+009F, which terminals obey too.
  for (std::size_t at = 0; (at = message.find('\xc2', at)) != std::string::npos; ++at) {
    if ((message[at + 1] & 0xe0) == 0x80) message.replace(at, 2, "??");
  }
  return {message, from_gasket ? std::optional(kPrinted) : std::nullopt};
}

}  // namespace gasket::print
