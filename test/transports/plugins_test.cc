// The conformance suite on transports that are not part of Gasket.
#include <gtest/gtest.h>

#include "test/support/files.h"
#include "test/support/process.h"

namespace gasket::test {
namespace {

void expect_conformance(const std::string& plugin_folder, const std::string& transport) {
  const Outcome job =
      run({.arguments = {installed("bin/gaspi_run"), "-n", "3", runfile("test/conformance/suite")},
           .environment = {{"GASPI_PLUGIN_PATH", plugin_folder},
                           {"GASPI_TRANSPORT", transport},
                           {"GASKET_TEST_SCALE", "0.1"}},
           .limit = std::chrono::seconds(280)});
  EXPECT_EQ(job.status, 0) << job.describe();
}

TEST(OutsideTransport, TheExampleBuildsFromTheInstalledTreeAloneAndConforms) {
  const ScratchFolder folder;
  for (const std::string name : {"relay.h", "relay.cc"}) {
    folder.write(name, read_file("examples/transport/" + name));
  }
  const Outcome build =
      run({.arguments = {"sh", "-c",
                         "c++ -O2 -shared relay.cc $(pkg-config --cflags --libs gasket-plugin) "
                         "-o transport_relay.so"},
           .environment = {{"PKG_CONFIG_PATH", installed("lib64/pkgconfig")}},
           .directory = folder.path()});
  ASSERT_EQ(build.status, 0) << build.describe();
  expect_conformance(folder.path(), "relay");
}

TEST(OutsideTransport, TheCoreOrdersAndSplitsForOneThatDoesNeither) {
  expect_conformance(runfile("test/transports"), "laggard");
}

}  // namespace
}  // namespace gasket::test
