// A plugin for tests, which behaves as the name of its file says: transport_BEHAVIOUR.so.
#include "runtime/plugin/fake_transport.h"

#include <dlfcn.h>

#include <cstdlib>

#include "runtime/base/error.h"

namespace gasket {
namespace {

std::string behaviour() {
  Dl_info self;
  ::dladdr(reinterpret_cast<void*>(&behaviour), &self);
  const std::string path = self.dli_fname;
  return path.substr(path.rfind('_') + 1, path.rfind('.') - path.rfind('_') - 1);
}

Offer query_fake(Services& /*services*/) {
  if (behaviour() == "declines") return Offer::decline("no adapter");
  if (behaviour() == "throws") throw Error(Status::device_failed, "the adapter is on fire");
  return {int(std::strtol(behaviour().c_str(), nullptr, 10)), "adapter " + behaviour()};
}

std::unique_ptr<FakeTransport> open_fake(Services& services) {
  return std::make_unique<FakeTransport>(FakeTransport{services.text_setting("GASPI_INTERFACE")});
}

Component<FakeTransport> describe_fake() {
  Component<FakeTransport> component("fake", query_fake, open_fake);
  if (behaviour() == "future") component.header.abi_version = kPluginAbiVersion + 1;
  if (behaviour() == "short") component.header.size = sizeof component.header;
  return component;
}

}  // namespace
}  // namespace gasket

extern "C" [[gnu::visibility("default")]] const auto gasket_component = gasket::describe_fake();
