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

std::vector<std::string> adapter_resources(int owner) {
  if (!runs_on_adapter()) return {};
  const Outcome listing = run({.arguments = {"rdma", "-b", "-"},
                               .environment = {{"PATH", "/usr/sbin:/usr/bin:/sbin:/bin"}},
                               .input = "resource show qp\nresource show cq\nresource show mr\n"
                                        "resource show cm_id\n"});
  if (listing.status != 0) throw Error(Status::error, "rdma resource: " + listing.describe());
  std::vector<std::string> resources;
  for (const std::string& line : split(listing.out, '\n')) {
    if (line.find(owner != 0 ? text(" pid {} ", owner) : " pid ") == line.npos) continue;
    // An identifier's line also names its queue pair.
    for (const auto& [kind, key] :
         {std::pair{"cm_id", " cm-idn "}, {"qp", " lqpn "}, {"cq", " cqn "}, {"mr", " mrn "}}) {
      const std::size_t at = line.find(key);
      if (at == line.npos) continue;
      resources.push_back(text("{} {}", kind, split(line.substr(at), ' ').at(1)));
      break;
    }
  }
  return resources;
}

}  // namespace gasket::test
