#include "launcher/machine_file.h"

#include <algorithm>
#include <list>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/hostfile/host_list.h"
#include "runtime/hostfile/line_reader.h"

namespace gasket::launch {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

// One host of one line.
struct Entry {
  std::string user;
  std::string host;
  Rank slots;
  Rank max_slots;
};

struct Counts {
  std::optional<Rank> slots;
  std::optional<Rank> max_slots;
};

[[noreturn]] void refuse(const std::string& cause) { throw Error(Status::bad_config, cause); }

void set_count(std::optional<Rank>& count, std::string_view digits) {
  if (count) refuse("the line has the same count twice");
  count = whole_number(trim(digits));
  if (!count || *count == 0) {
    refuse(text("{} is not a number of ranks, which is 1 or more", quoted_excerpt(trim(digits))));
  }
}

// Takes `slots=COUNT`, `max_slots=COUNT` and `:COUNT` off the end of `line`.
Counts take_counts(std::string_view& line) {
  Counts counts;
  for (std::size_t equals = 0; (equals = line.rfind('=')) != kNowhere;) {
    const std::string_view before = trim(line.substr(0, equals));
    const std::size_t space = before.rfind(' ');
    const std::string key = space == kNowhere ? "" : lower_case(before.substr(space + 1));
    if (key != "slots" && key != "max_slots" && key != "max-slots") return counts;
    set_count(key == "slots" ? counts.slots : counts.max_slots, line.substr(equals + 1));
    line = trim(before.substr(0, space));
  }
  // Any other colon is part of an IPv6 address.
  const std::size_t colon = line.rfind(':');
  if (colon != kNowhere && (line.find(':') == colon || line[colon - 1] == ']')) {
    set_count(counts.slots, line.substr(colon + 1));
    line = trim(line.substr(0, colon));
  }
  return counts;
}

std::string without_address_brackets(std::string_view hosts) {
  std::string plain(hosts);
  const std::size_t open = plain.rfind('@') + 1;
  if (plain[open] == '[' && plain.ends_with(']') && plain.contains(':')) {
    plain.erase(open, 1).pop_back();
  }
  return plain;
}

// No command can take such a name for an option, and no shell would change it.
void check_user_name(const std::string& user) {
  if (user.empty() || user.starts_with('-') ||
      lower_case(user).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_@") != kNowhere) {
    refuse(text("{} is not a user name", quoted_excerpt(user)));
  }
}

std::vector<Entry> parse_machine_line(const std::string_view whole) {
  std::string_view hosts = whole;
  const Counts counts = take_counts(hosts);
  const Rank slots = counts.slots.value_or(counts.max_slots.value_or(1));
  const Rank max_slots = counts.max_slots.value_or(slots);
  if (slots > max_slots) refuse(text("{} slots are more than max_slots={}", slots, max_slots));
  const std::vector<std::string> logins = expand_host_list(without_address_brackets(hosts));
  const auto has_two_words = [](const std::string& login) { return login.contains(' '); };
  if (logins.empty() || std::ranges::any_of(logins, has_two_words)) {
    refuse(text("{} is not HOST, HOST:COUNT or HOST slots=COUNT", quoted_excerpt(whole)));
  }
  std::vector<Entry> entries;
  for (const std::string& login : logins) {
    const std::size_t at = login.rfind('@');
    Entry& entry = entries.emplace_back(Entry{"", login.substr(at + 1), slots, max_slots});
    if (at != kNowhere) check_user_name(entry.user = login.substr(0, at));
    check_host_name(entry.host);
  }
  return entries;
}

// The entries that are below their max_slots take one more rank each, in turn.
Placement oversubscribe(std::vector<Entry> entries, Rank extra_ranks) {
  std::list<Entry*> open;
  for (Entry& entry : entries) open.push_back(&entry);
  while (extra_ranks > 0 && !open.empty()) {
    Entry* entry = open.front();
    open.pop_front();
    if (entry->slots == entry->max_slots) continue;
    ++entry->slots;
    --extra_ranks;
    open.push_back(entry);
  }
  Placement placement;
  for (const Entry& entry : entries) placement.add(entry.host, entry.slots, entry.user);
  return placement;
}

}  // namespace

Placement read_machine_file(const std::string& path, std::optional<Rank> ranks) {
  Placement placement;
  std::vector<Entry> used;
  std::size_t listed = 0;
  read_lines(path, [&](std::string_view line, std::size_t) {
    for (Entry& entry : parse_machine_line(line)) {
      if (++listed > kMaxListedNames) {
        refuse(text("the file names more than {} hosts", kMaxListedNames));
      }
      const Rank count = ranks ? std::min(entry.slots, *ranks - placement.size()) : entry.slots;
      if (count == 0) continue;
      placement.add(entry.host, count, entry.user);
      used.push_back(std::move(entry));
    }
  });
  if (placement.size() == 0) refuse(path + " names no host");
  if (!ranks || placement.size() == *ranks) return placement;
  placement = oversubscribe(std::move(used), *ranks - placement.size());
  if (placement.size() < *ranks) {
    refuse(text("{} has places for {} ranks, not {}", path, placement.size(), *ranks));
  }
  return placement;
}

}  // namespace gasket::launch
