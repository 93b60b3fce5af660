// What gaspi_printf sends to gaspi_logger: the text, a zero byte and the sender's user id. The
// logger answers with one byte. GPI-2 sends the text alone, and its logger does not answer.
#pragma once

#include <unistd.h>

#include <string>

namespace gasket::print {

inline constexpr std::size_t kMaxDatagramText = 32768;

inline constexpr char kPrinted = 'y';
inline constexpr char kNotPrinted = 'n';

// On a shared host, the logger may be somebody else's.
inline std::string user_trailer() { return '\0' + std::to_string(::getuid()); }

}  // namespace gasket::print
