#include "runtime/hostfile/host_list.h"

#include <algorithm>

#include "runtime/base/error.h"
#include "runtime/base/ip_address.h"
#include "runtime/base/text.h"
#include "runtime/hostfile/line_reader.h"

namespace gasket {
namespace {

using Names = std::vector<std::string>;

[[noreturn]] void refuse_name(std::string_view name, std::string_view cause) {
  throw Error(Status::bad_config, text("{} {}", quoted_excerpt(name), cause));
}

class PatternExpander {
 public:
  PatternExpander(std::string_view pattern, std::size_t limit) : pattern_(pattern), limit_(limit) {}

  Names expand() {
    for (std::string_view rest = pattern_; !rest.empty();) {
      const std::size_t bracket = std::min(rest.find_first_of("[]"), rest.size());
      if (bracket > 0) {
        append({std::string(rest.substr(0, bracket))});
        rest.remove_prefix(bracket);
        continue;
      }
      const std::size_t close = rest.find(']');
      if (close == 0 || close == std::string_view::npos) {
        refuse_name(pattern_, "has a bracket without its partner");
      }
      append(numbers(rest.substr(1, close - 1)));
      rest.remove_prefix(close + 1);
    }
    multiply({""});
    return std::move(names_);
  }

 private:
  void check_count(std::uint64_t endings) const {
    if (names_.size() * endings <= limit_) return;
    refuse_name(pattern_, text("names too many hosts: a list has at most {}", kMaxListedNames));
  }

  Names numbers(std::string_view ranges) const {
    Names all;
    for (const std::string& range : split(ranges, ',')) {
      const std::size_t dash = range.find('-');
      const std::string_view digits = trim(std::string_view(range).substr(0, dash));
      const auto first = whole_number(digits);
      const auto last =
          dash == std::string::npos ? first : whole_number(trim(range.substr(dash + 1)));
      if (!first || !last || *last < *first) {
        refuse_name(pattern_, "has a range that is not like [1-4] or [01,03-08]");
      }
      check_length(digits.size());
      check_count(std::uint64_t(all.size()) + (*last - *first) + 1);
      for (std::uint64_t number = *first; number <= *last; ++number) {
        all.push_back(text("{:0{}}", number, digits.size()));
      }
    }
    if (all.empty()) refuse_name(pattern_, "has empty brackets");
    return all;
  }

  // A part with one value waits for the next with several, so that names are seldom copied.
  void append(const Names& endings) {
    if (endings.size() > 1) return multiply(endings);
    common_ += endings.front();
    check_length(common_.size());
  }

  void check_length(std::size_t length) const {
    if (length <= kMaxNameLength) return;
    refuse_name(pattern_, text("is too long: a name has at most {} characters", kMaxNameLength));
  }

  void multiply(const Names& endings) {
    check_count(endings.size());
    Names longer;
    for (const std::string& name : names_) {
      for (const std::string& ending : endings) {
        check_length(longer.emplace_back(name).append(common_).append(ending).size());
      }
    }
    names_ = std::move(longer);
    common_.clear();
  }

  std::string_view pattern_;
  std::size_t limit_;
  Names names_{""};
  std::string common_;  // still to be appended to each
};

}  // namespace

std::vector<std::string> expand_host_list(std::string_view list) {
  Names names;
  bool in_brackets = false;
  for (std::size_t begin = 0, at = 0; at <= list.size(); ++at) {
    if (at < list.size() && (list[at] != ',' || in_brackets)) {
      in_brackets = list[at] == '[' || (in_brackets && list[at] != ']');
      continue;
    }
    if (const auto pattern = trim(list.substr(begin, at - begin)); !pattern.empty()) {
      std::ranges::move(PatternExpander(pattern, kMaxListedNames - names.size()).expand(),
                        std::back_inserter(names));
    }
    begin = at + 1;
  }
  return names;
}

void check_host_name(const std::string& name) {
  if (IpAddress::parse(name)) return;
  if (name.starts_with('-')) refuse_name(name, "is not a host name: it starts with -");
  if (name.find_first_not_of("0123456789.") == std::string::npos) {
    refuse_name(name, "is neither a host name nor an IP address");
  }
  if (name.starts_with('.') || name.contains("..") ||
      lower_case(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") !=
          std::string::npos) {
    refuse_name(name, "is not a host name, which has letters, digits, - and _ between single dots");
  }
}

}  // namespace gasket
