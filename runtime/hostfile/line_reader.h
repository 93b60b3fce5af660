#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace gasket {

inline constexpr std::size_t kMaxFileBytes = std::size_t(16) << 20;

// What a reader of `read_lines` deals with itself.
struct LineSyntax {
  bool trailing_comments = false;  // for one that has quotes
  bool tabs = false;               // and the space around the line, where they may be empty cells
};

// Calls `take` with each line of a typed file that is not blank, without its `#` comment and the
// space around it. Accepts LF, CRLF and CR, byte-order marks, UTF-16 with its mark, and no-break
// spaces. Throws Error; one that `take` throws gets "PATH:LINE: " put before its message.
void read_lines(const std::string& path,
                const std::function<void(std::string_view line, std::size_t number)>& take,
                LineSyntax kept = {});

// A user's text in quotes, escaped and cut short, for a message.
std::string quoted_excerpt(std::string_view value);

}  // namespace gasket
