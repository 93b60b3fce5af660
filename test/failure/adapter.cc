#include "test/failure/adapter.h"

#include <cstdlib>

#include "runtime/base/text.h"
#include "test/support/process.h"

namespace gasket::test {

bool runs_on_adapter() {
  const char* setting = std::getenv("GASPI_TRANSPORT");
  const std::string_view transport = setting != nullptr ? setting : "";
  return transport.ends_with("verbs") || transport.ends_with("roce");
}

// From the totals, because the lists that name each object's process come incomplete.
std::map<std::string, std::size_t> adapter_objects() {
  if (!runs_on_adapter()) return {};
  const Outcome totals = run({{"rdma", "resource"}, {{"PATH", "/usr/sbin:/usr/bin:/sbin:/bin"}}});
  if (totals.status != 0) throw Error(Status::error, "rdma resource: " + totals.describe());
  std::map<std::string, std::size_t> objects;
  for (const std::string& line : split(totals.out, '\n')) {
    const std::vector<std::string> words = split(split(line, ':').back(), ' ');
    for (std::size_t at = 0; at + 1 < words.size(); at += 2) {
      objects[words[at]] += std::stoul(words[at + 1]);
    }
  }
  return objects;
}

}  // namespace gasket::test
