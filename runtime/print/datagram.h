// What gaspi_printf sends to gaspi_logger: the text, a zero byte and the sender's user id. The
// logger answers with one byte. GPI-2 sends the text alone, and its logger does not answer.
#pragma once

#include <unistd.h>

#include <optional>
#include <string>

namespace gasket::print {

inline constexpr std::size_t kMaxDatagramText = 32768;

inline constexpr char kPrinted = 'y';
inline constexpr char kNotPrinted = 'n';

// On a shared host, the logger may be somebody else's.
inline std::string user_trailer() { return '\0' + std::to_string(::getuid()); }

struct Datagram {
  std::string message;  // empty if it is another user's
  std::optional<char> answer;
};

// Anybody can send a datagram, and must not get to steer the terminal.
Datagram read_datagram(std::string_view bytes);

}  // namespace gasket::print
