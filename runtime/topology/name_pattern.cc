#include "runtime/topology/name_pattern.h"

#include <algorithm>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/hostfile/line_reader.h"
#include "runtime/topology/network_reader.h"

namespace gasket::topology {
namespace {

constexpr std::string_view kDigits = "0123456789";

}  // namespace

NamePattern::NamePattern(std::string_view pattern, const Extents& extents)
    : tail_(lower_case(pattern)) {
  for (std::size_t open = 0; (open = tail_.find_first_of("{}")) != std::string::npos;) {
    const std::size_t close = tail_.find('}', open);
    if (close == open || close == std::string::npos) {
      refuse("the braces of {} do not pair up", quoted_excerpt(pattern));
    }
    add_field(tail_.substr(0, open), std::string_view(tail_).substr(open + 1, close - open - 1));
    tail_.erase(0, close + 1);
  }
  if (!extents.empty() && extents.size() != axes()) {
    refuse("the pattern has {} coordinates, but the network has {} dimensions", axes(),
           extents.size());
  }
  for (std::size_t index = 0; index < axes(); ++index) {
    Field& field = fields_[index];
    if (field.axis >= axes()) {
      refuse("a pattern with {} coordinates takes the letters {}", axes(),
             kAxisLetters.substr(0, axes()));
    }
    // Where digits follow digits, only a width can tell the numbers apart.
    const bool is_last = index + 1 == axes();
    const std::string& after = is_last ? tail_ : fields_[index + 1].before;
    const bool crowded = (index > 0 && field.before.empty()) ||
                         (after.empty() ? !is_last : after.find_first_of(kDigits) == 0);
    if (crowded && field.digits == 0) {
      field.digits = extents.empty() ? 1 : std::to_string(extents[field.axis] - 1).size();
    }
  }
}

void NamePattern::add_field(std::string before, std::string_view specification) {
  const std::size_t axis = kAxisLetters.find(specification.substr(0, 1));
  std::optional<std::uint32_t> digits = 0;
  if (specification.size() > 1) {
    digits = specification[1] == ':' ? whole_number(specification.substr(2)) : std::nullopt;
  }
  if (specification.empty() || axis == std::string_view::npos || !digits) {
    refuse("{} is not a field; write one of the letters {}, as in {{x}}, or {{x:2}} for 2 digits",
           quoted_excerpt(text("{{{}}}", specification)), kAxisLetters);
  }
  if (std::ranges::count(fields_, axis, &Field::axis) > 0) {
    refuse("the pattern has {{{}}} twice", kAxisLetters[axis]);
  }
  fields_.push_back({std::move(before), axis, *digits});
}

std::optional<Network::Place> NamePattern::match(std::string_view host) const {
  const std::string name = lower_case(host);
  std::string_view rest = name;
  Network::Place place(axes());
  for (const Field& field : fields_) {
    if (!rest.starts_with(field.before)) return std::nullopt;
    rest.remove_prefix(field.before.size());
    const std::string_view digits =
        rest.substr(0, field.digits > 0 ? field.digits : rest.find_first_not_of(kDigits));
    const auto coordinate = whole_number(digits);
    if (!coordinate || digits.size() < field.digits) return std::nullopt;
    place[field.axis] = *coordinate;
    rest.remove_prefix(digits.size());
  }
  const auto without_domain = [](std::string_view end) { return end.substr(0, end.find('.')); };
  if (rest != tail_ && without_domain(rest) != tail_ && rest != without_domain(tail_)) {
    return std::nullopt;
  }
  return place;
}

}  // namespace gasket::topology
