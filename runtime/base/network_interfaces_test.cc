#include "runtime/base/network_interfaces.h"

#include <gmock/gmock.h>

#include "runtime/base/error.h"

namespace gasket {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

bool matches(const char* setting, const char* address, const char* interface = "eth0") {
  return InterfaceFilter(setting).matches(interface, IpAddress::parse(address).value());
}

TEST(InterfaceFilter, TakesNamesAndSubnets) {
  EXPECT_TRUE(matches("ib0, eth0 ,", "10.0.0.1"));
  EXPECT_TRUE(matches("eth0:1", "10.0.0.1", "eth0:1"));
  EXPECT_FALSE(matches("eth,eth00", "10.0.0.1"));
  EXPECT_TRUE(matches("ib0,10.1.16.0/20", "10.1.31.255"));
  EXPECT_FALSE(matches("10.1.16.0/20", "10.1.32.0"));
  EXPECT_FALSE(matches("10.1.16.0/20", "10.1.15.255"));
  EXPECT_TRUE(matches("10.1.2.3/16", "10.1.0.1"));
  EXPECT_TRUE(matches("10.1.2.3", "10.1.2.3"));
  EXPECT_FALSE(matches("10.1.2.3", "10.1.2.2"));
  EXPECT_TRUE(matches("FD00:1::/33", "fd00:1:7fff::9"));
  EXPECT_FALSE(matches("fd00:1::/33", "fd00:1:8000::9"));
  EXPECT_TRUE(matches("0.0.0.0/0", "192.0.2.1"));
  EXPECT_FALSE(matches("0.0.0.0/0", "fd00::1"));
  EXPECT_FALSE(matches("::/0", "192.0.2.1"));
}

TEST(InterfaceFilter, RefusesWhatIsNeither) {
  for (const char* entry : {"10.0.0.0/33", "10.0/16", "fd00::/129", "10.0.0.0/", "eth0 eth1"}) {
    EXPECT_THAT([&] { InterfaceFilter(std::string("lo,") + entry); },
                ThrowsMessage<Error>(HasSubstr(entry + std::string("\", which is neither"))));
  }
}

TEST(InterfaceFilter, FindsThisHostsAddressesOrNamesTheChoices) {
  EXPECT_EQ(InterfaceFilter("pigeon0,127.0.0.0/8").addresses().at(0).digits(), "127.0.0.1");
  EXPECT_THAT(InterfaceFilter().addresses(),
              testing::Not(testing::Contains(IpAddress::parse("127.0.0.1"))));
  EXPECT_THAT([] { InterfaceFilter("pigeon0").addresses(); },
              ThrowsMessage<Error>(HasSubstr("lo (127.0.0.1/8)")));
}

}  // namespace
}  // namespace gasket
