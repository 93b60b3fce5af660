#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace gasket {

inline constexpr std::size_t kMaxFileBytes = std::size_t(16) << 20;

// Where a `#` starts a comment. A reader that has quotes finds those in mid-line itself.
enum class Comments { anywhere, whole_lines };

// Calls `take` with each line of a typed file that is not blank, without its `#` comment and the
// space around it. Accepts LF, CRLF and CR, byte-order marks, UTF-16 with its mark, and no-break
// spaces. Throws Error; one that `take` throws gets "PATH:LINE: " put before its message.
void read_lines(const std::string& path,
                const std::function<void(std::string_view line, std::size_t number)>& take,
                Comments comments = Comments::anywhere);

// A user's text in quotes, escaped and cut short, for a message.
std::string quoted_excerpt(std::string_view value);

}  // namespace gasket
