#include "runtime/hostfile/line_reader.h"

#include <iconv.h>

#include <algorithm>
#include <memory>

#include "runtime/base/file_descriptor.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"

namespace gasket {
namespace {

std::string read_whole_file(const std::string& path) {
  const std::string action = "cannot read " + path;
  const FileDescriptor file(checked(::open(path.c_str(), O_RDONLY | O_CLOEXEC), action));
  std::optional<std::string> content = read_to_end(file.get(), kMaxFileBytes);
  if (!content) throw_system_error(action);
  if (content->size() > kMaxFileBytes) {
    throw Error(Status::bad_config, text("{} is larger than {} MiB", path, kMaxFileBytes >> 20));
  }
  return std::move(*content);
}

std::string from_utf16(std::string content, const std::string& path) {
  const std::unique_ptr<void, int (*)(iconv_t)> converter(::iconv_open("UTF-8", "UTF-16"),
                                                          ::iconv_close);
  std::string converted(2 * content.size(), '\0');
  char* in = content.data();
  char* out = converted.data();
  std::size_t in_left = content.size();
  std::size_t out_left = converted.size();
  checked(ssize_t(::iconv(converter.get(), &in, &in_left, &out, &out_left)),
          text("cannot read {} as UTF-16", path));
  converted.resize(converted.size() - out_left);
  return converted;
}

// Turns what an editor does not show into plain spaces.
std::string with_plain_spaces(std::string_view line) {
  constexpr std::string_view kInvisible[] = {"\ufeff", "\u00a0", "\u200b", "\x1a"};
  std::string plain(line);
  for (const std::string_view mark : kInvisible) {
    for (std::size_t at = 0; (at = plain.find(mark, at)) != std::string::npos;) {
      plain.replace(at, mark.size(), mark.size(), ' ');
    }
  }
  return plain;
}

}  // namespace

void read_lines(const std::string& path,
                const std::function<void(std::string_view line, std::size_t number)>& take,
                LineSyntax kept) {
  std::string content = read_whole_file(path);
  if (content.starts_with("\xff\xfe") || content.starts_with("\xfe\xff")) {
    content = from_utf16(std::move(content), path);
  }
  std::string_view rest = content;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view whole = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(whole.size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest.size(), 1));
    std::string line =
        with_plain_spaces(kept.trailing_comments ? whole : whole.substr(0, whole.find('#')));
    if (!kept.tabs) std::ranges::replace(line, '\t', ' ');
    if (trim(line).empty() || trim(line).starts_with('#')) continue;
    try {
      take(kept.tabs ? std::string_view(line) : trim(line), number);
    } catch (const Error& error) {
      throw Error(error.status(), text("{}:{}: {}", path, number, error.what()));
    }
  }
}

std::string quoted_excerpt(std::string_view value) {
  constexpr std::size_t kShown = 60;
  return text("{:?}{}", value.substr(0, kShown), value.size() > kShown ? "..." : "");
}

}  // namespace gasket
