// Loading libfabric, and the providers on which the other tests run.
#include <signal.h>

#include "transports/ofi/test_job.h"

namespace gasket::ofi {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// This runs first, so it is what loads libfabric.
TEST(Loading, KeepsTheProgramsSignalHandlers) {
  ASSERT_EQ(::dlopen("libfabric.so.1", RTLD_NOW | RTLD_NOLOAD), nullptr);
  TestServices services;
  EXPECT_EQ(plugin().header.query(services).priority, 20);
  for (const int signal : {SIGINT, SIGTERM, SIGSEGV, SIGBUS, SIGILL, SIGABRT}) {
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    EXPECT_TRUE(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) << signal;
  }
}

TEST(Loading, NamesTheChoicesForABadSetting) {
  const auto query_with = [](const char* name, const char* value) {
    TestServices services;
    services.settings[name] = value;
    plugin().header.query(services);
  };
  EXPECT_THAT([&] { query_with("GASPI_OFI_PROVIDER", "pigeon"); },
              testing::ThrowsMessage<Error>(AllOf(HasSubstr("=pigeon"), HasSubstr("sockets"))));
  EXPECT_THAT([&] { query_with("GASPI_INTERFACE", "pigeon0"); },
              testing::ThrowsMessage<Error>(AllOf(HasSubstr("=pigeon0"), HasSubstr("are lo"))));
}

std::string provider_label(const testing::TestParamInfo<const char*>& info) {
  std::string label = info.param;
  std::ranges::replace(label, ';', '_');
  return label;
}

// RxD promises no order between transfers, as EFA does not.
INSTANTIATE_TEST_SUITE_P(, AnyProvider,
                         testing::Values("net", "tcp;ofi_rxm", "sockets", "udp;ofi_rxd"),
                         provider_label);
INSTANTIATE_TEST_SUITE_P(, TcpProvider, testing::Values("net", "tcp;ofi_rxm", "sockets"),
                         provider_label);
// The deprecated `sockets` takes whatever reaches its port for its own protocol.
INSTANTIATE_TEST_SUITE_P(, CurrentTcpProvider, testing::Values("net", "tcp;ofi_rxm"),
                         provider_label);

}  // namespace
}  // namespace gasket::ofi
