#include "launcher/machine_file.h"

#include <algorithm>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/hostfile/host_list.h"
#include "runtime/hostfile/line_reader.h"

namespace gasket::launch {
namespace {

struct MachineLine {
  std::vector<std::string> hosts;
  std::uint32_t count = 1;
};

std::uint32_t parse_rank_count(std::string_view digits) {
  const auto count = whole_number(trim(digits));
  if (!count || *count == 0) {
    throw Error(Status::bad_config, text("{} is not a number of ranks, which is 1 or more",
                                         quoted_excerpt(trim(digits))));
  }
  return *count;
}

// Takes `:COUNT` or `slots=COUNT` off the end of `line`.
std::uint32_t take_rank_count(std::string_view& line) {
  constexpr std::string_view kSlots = " slots";
  std::size_t end = line.rfind(':');
  std::string_view digits;
  if (const std::size_t equals = line.find('='); equals != std::string_view::npos) {
    const std::string before = lower_case(trim(line.substr(0, equals)));
    if (!before.ends_with(kSlots)) return 1;
    end = before.size() - kSlots.size();
    digits = line.substr(equals + 1);
  } else if (end != std::string_view::npos && (line.find(':') == end || line[end - 1] == ']')) {
    digits = line.substr(end + 1);  // any other colon is part of an IPv6 address
  } else {
    return 1;
  }
  line = trim(line.substr(0, end));
  return parse_rank_count(digits);
}

MachineLine parse_machine_line(const std::string_view whole) {
  std::string_view hosts = whole;
  MachineLine line{{}, take_rank_count(hosts)};
  if (hosts.starts_with('[') && hosts.ends_with(']') && hosts.find(':') != std::string_view::npos) {
    hosts = hosts.substr(1, hosts.size() - 2);
  }
  line.hosts = expand_host_list(hosts);
  const auto has_two_words = [](const std::string& host) { return host.find(' ') != host.npos; };
  if (line.hosts.empty() || std::ranges::any_of(line.hosts, has_two_words)) {
    throw Error(Status::bad_config,
                text("{} is not HOST, HOST:COUNT or HOST slots=COUNT", quoted_excerpt(whole)));
  }
  std::ranges::for_each(line.hosts, check_host_name);
  return line;
}

}  // namespace

Placement read_machine_file(const std::string& path, std::optional<Rank> ranks) {
  Placement placement;
  std::size_t listed = 0;
  read_lines(path, [&](std::string_view content, std::size_t) {
    const MachineLine line = parse_machine_line(content);
    if ((listed += line.hosts.size()) > kMaxListedNames) {
      throw Error(Status::bad_config, text("the file names more than {} hosts", kMaxListedNames));
    }
    for (const std::string& host : line.hosts) {
      const Rank count = ranks ? std::min(line.count, *ranks - placement.size()) : line.count;
      if (count > 0) placement.add(host, count);
    }
  });
  if (placement.size() == 0) throw Error(Status::bad_config, path + " names no host");
  if (ranks && placement.size() < *ranks) {
    throw Error(Status::bad_config,
                text("{} has places for {} ranks, not {}", path, placement.size(), *ranks));
  }
  return placement;
}

}  // namespace gasket::launch
