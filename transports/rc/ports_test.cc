// The decisions that Soft-RoCE cannot exercise, on tables of what adapters report.
#include <arpa/inet.h>
#include <gmock/gmock.h>

#include "runtime/base/error.h"
#include "transports/rc/path.h"

namespace gasket::rc {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Gid parsed(const char* address) {
  Gid gid{};
  EXPECT_EQ(::inet_pton(AF_INET6, address, gid.data()), 1) << address;
  return gid;
}

PortFacts infiniband(const std::string& device, unsigned number = 1) {
  PortFacts facts{.device = device, .number = number};
  facts.attributes.state = IBV_PORT_ACTIVE;
  facts.attributes.link_layer = IBV_LINK_LAYER_INFINIBAND;
  facts.attributes.active_mtu = IBV_MTU_4096;
  facts.attributes.active_width = 2;
  facts.attributes.active_speed = 64;
  facts.attributes.max_msg_sz = 1U << 31;
  facts.attributes.lid = 7;
  facts.gids = {{0, parsed("fe80::2:c903:1:1")}};
  facts.pkeys = {0xffff};
  return facts;
}

// As a container sees it: the first entries belong to the host.
PortFacts ethernet(const std::string& device) {
  PortFacts facts = infiniband(device);
  facts.attributes.link_layer = IBV_LINK_LAYER_ETHERNET;
  facts.attributes.lid = 0;
  facts.gids = {{4, parsed("fe80::1"), IBV_GID_TYPE_ROCE_V1, "eth0"},
                {5, parsed("fe80::1"), IBV_GID_TYPE_ROCE_V2, "eth0"},
                {7, parsed("::ffff:169.254.0.1"), IBV_GID_TYPE_ROCE_V2, "eth0"},
                {9, parsed("2001:db8::1"), IBV_GID_TYPE_ROCE_V2, "eth0.7"},
                {12, parsed("::ffff:192.0.2.1"), IBV_GID_TYPE_ROCE_V1, "eth0"},
                {13, parsed("::ffff:192.0.2.1"), IBV_GID_TYPE_ROCE_V2, "eth0"}};
  return facts;
}

std::vector<std::string> chosen(const std::vector<PortFacts>& ports, const Wishes& wishes = {}) {
  std::vector<std::string> names;
  for (const Port& port : best_ports(ports, wishes)) names.push_back(port.name());
  return names;
}

std::string refusal(const std::vector<PortFacts>& ports, const Wishes& wishes = {}) {
  try {
    return "accepted " + chosen(ports, wishes).front();
  } catch (const Error& error) {
    return error.what();
  }
}

Endpoint end_of(const Port& port, ibv_atomic_cap atomics = IBV_ATOMIC_HCA) {
  ibv_device_attr limits{};
  limits.max_qp_rd_atom = limits.max_qp_init_rd_atom = 16;
  limits.atomic_cap = atomics;
  return endpoint_on(port, limits);
}

Transitions between(const PortFacts& local, const PortFacts& remote, const Wishes& wishes = {}) {
  const Port port = set_up_port(local, wishes);
  const Endpoint other = end_of(set_up_port(remote, {}));
  check_reachable(end_of(port), other);
  return direct_transitions(port, end_of(port), other, wishes);
}

std::string obstacle(const PortFacts& local, const PortFacts& remote) {
  try {
    between(local, remote);
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(Gids, TheMostRoutableWinsAcrossGaps) {
  PortFacts facts = ethernet("a");
  for (const unsigned expected : {13, 9, 12, 7, 5, 4}) {
    EXPECT_EQ(set_up_port(facts, {}).gid.index, expected);
    std::erase_if(facts.gids, [&](const GidEntry& entry) { return entry.index == expected; });
  }
  EXPECT_THAT(refusal({facts}), HasSubstr("a port 1 has no GID; give its network interface"));
}

TEST(Gids, SettingsOverride) {
  Wishes wishes;
  wishes.interfaces = InterfaceFilter("eth0.7");
  EXPECT_EQ(set_up_port(ethernet("a"), wishes).gid.index, 9U);
  wishes.interfaces = InterfaceFilter("mgmt0");
  EXPECT_THAT(refusal({ethernet("a")}, wishes), HasSubstr("is on eth0, not on mgmt0"));
  EXPECT_THAT(chosen({infiniband("a")}, wishes), ElementsAre("a port 1"));
  wishes.devices = {"a"};
  EXPECT_EQ(set_up_port(ethernet("a"), wishes).gid.index, 13U);
  wishes.gid_index = 5;
  EXPECT_EQ(set_up_port(ethernet("a"), wishes).gid.index, 5U);
  wishes.gid_index = 6;
  EXPECT_THAT(refusal({ethernet("a")}, wishes),
              AllOf(HasSubstr("no GID at index 6"), HasSubstr("13 (192.0.2.1)")));
}

TEST(Gids, TheInterfaceSettingTakesListsAndSubnets) {
  std::vector ports = {ethernet("a"), ethernet("b")};
  ports[1].gids = {{0, parsed("::ffff:198.51.100.9"), IBV_GID_TYPE_ROCE_V2, ""},
                   {1, parsed("::ffff:203.0.113.1"), IBV_GID_TYPE_ROCE_V2, "eth1"}};
  const auto only = [](const char* setting) {
    Wishes wishes;
    wishes.interfaces = InterfaceFilter(setting);
    return wishes;
  };
  EXPECT_EQ(set_up_port(ports[0], only("mgmt0,eth0.7")).gid.index, 9U);
  EXPECT_EQ(set_up_port(ports[0], only("2001:db8::/32")).gid.index, 9U);
  EXPECT_THAT(chosen(ports, only("203.0.113.0/24")), ElementsAre("b port 1"));
  EXPECT_THAT(chosen(ports, only("eth1,192.0.2.0/24")), ElementsAre("a port 1", "b port 1"));
  EXPECT_THAT(refusal(ports, only("198.51.100.0/24")), HasSubstr("not on 198.51.100.0/24"));
}

TEST(Gids, ThoseOfAnotherNetworkNamespaceComeLast) {
  PortFacts facts = ethernet("a");
  facts.gids.insert(facts.gids.begin(),
                    {3, parsed("::ffff:198.51.100.1"), IBV_GID_TYPE_ROCE_V2, ""});
  EXPECT_EQ(set_up_port(facts, {}).gid.index, 13U);
}

TEST(Gids, AWishedOneIsFollowedToItsNewIndex) {
  Wishes wishes;
  wishes.gid_index = 12;
  PortFacts facts = ethernet("a");
  const Port before = set_up_port(facts, wishes);
  for (GidEntry& entry : facts.gids) entry.index += 3;
  EXPECT_EQ(renew_port(facts, wishes, before).gid.index, 15U);
}

TEST(Pkeys, AFullMemberComesFirst) {
  PortFacts facts = infiniband("a");
  facts.pkeys = {0x7fff, 0x8000, 0x0002, 0x8001, 0x8002, 0x0003};
  Wishes wishes;
  EXPECT_EQ(between(facts, facts)[0].attributes.pkey_index, 3);
  wishes.pkey = 0x0002;
  EXPECT_EQ(set_up_port(facts, wishes).pkey_index, 4);
  wishes.pkey = 0x8003;
  EXPECT_EQ(set_up_port(facts, wishes).pkey_index, 5);
  wishes.pkey = 0x8004;
  EXPECT_THAT(refusal({facts}, wishes), AllOf(HasSubstr("partition 0x8004"), HasSubstr("0x8001")));
  facts.pkeys = {0, 0x7fff};
  EXPECT_EQ(set_up_port(facts, {}).pkey_index, 1);
}

TEST(Ports, OnlyActiveOnesCount) {
  std::vector ports = {infiniband("a", 1), infiniband("a", 2)};
  ports[0].attributes.state = IBV_PORT_DOWN;
  EXPECT_THAT(chosen(ports), ElementsAre("a port 2"));
  ports[1].attributes.state = IBV_PORT_INIT;
  EXPECT_THAT(refusal(ports), AllOf(HasSubstr("a port 1 is down; check its cable"),
                                    HasSubstr("a port 2 has a link but is not active; start a")));
  Wishes unchecked;
  unchecked.require_active = false;
  EXPECT_EQ(chosen(ports, unchecked).size(), 2U);
  EXPECT_THAT(refusal({}), HasSubstr("no RDMA device"));
  EXPECT_EQ(refusal({{.device = "efa0", .defect = "lacks something"}}), "efa0 lacks something");
}

TEST(Ports, OneNetworkIsChosenAndThenTheNearestOnIt) {
  std::vector ports = {ethernet("roce"), infiniband("slow"), infiniband("far"),
                       infiniband("b"),  infiniband("c"),    infiniband("island")};
  ports[1].attributes.active_speed = 32;
  ports[2].near = false;
  ports[5].gids[0].gid = parsed("fec0::1");
  EXPECT_THAT(chosen(ports), ElementsAre("b port 1", "c port 1"));
  ports[3].near = ports[4].near = false;
  EXPECT_THAT(chosen(ports), ElementsAre("far port 1", "b port 1", "c port 1"));

  Wishes wishes;
  wishes.require_ethernet = true;
  ports[1] = ethernet("unconfigured");
  ports[1].gids.resize(2);
  ports[1].attributes.active_speed = 128;
  EXPECT_THAT(chosen(ports, wishes), ElementsAre("roce port 1"));
  EXPECT_THAT(refusal({infiniband("a")}, wishes), HasSubstr("use the verbs transport"));
}

TEST(Ports, TheEnvironmentOverridesTheConfiguration) {
  std::vector ports = {infiniband("a", 1), infiniband("a", 2), infiniband("b")};
  ports[2].device_index = 1;
  Wishes wishes;
  wishes.device_index = 1;
  EXPECT_THAT(chosen(ports, wishes), ElementsAre("b port 1"));
  wishes.device_index = 5;
  EXPECT_THAT(refusal(ports, wishes), HasSubstr("netdev_id 5; choose from: a port 1, a port 2, b"));
  wishes.devices = {"a"};
  wishes.port = 2;
  EXPECT_THAT(chosen(ports, wishes), ElementsAre("a port 2"));
  wishes.port = 3;
  EXPECT_THAT(refusal(ports, wishes), HasSubstr("GASPI_IB_DEVICE=a and GASPI_IB_PORT=3"));
}

TEST(Paths, InfinibandUsesLidsInsideASubnet) {
  PortFacts remote = infiniband("b");
  remote.attributes.lid = 42;
  Wishes wishes;
  wishes.service_level = 3;
  const ibv_ah_attr vector = between(infiniband("a", 2), remote, wishes)[1].attributes.ah_attr;
  EXPECT_EQ(vector.is_global, 0);
  EXPECT_EQ(vector.dlid, 42);
  EXPECT_EQ(vector.sl, 3);
  EXPECT_EQ(vector.port_num, 2);
}

TEST(Paths, ATrafficClassOnInfinibandBringsTheHeaderThatCarriesIt) {
  Wishes wishes;
  wishes.traffic_class = 32;
  const ibv_ah_attr vector =
      between(infiniband("a"), infiniband("b"), wishes)[1].attributes.ah_attr;
  EXPECT_EQ(vector.is_global, 1);
  EXPECT_EQ(vector.grh.traffic_class, 32);
}

TEST(Paths, FloatingLidsLeadToOtherSubnets) {
  const auto port_at = [](const char* plain, const char* floating) {
    PortFacts facts = infiniband("a");
    facts.gids = {{0, parsed(plain)}};
    if (floating != nullptr) facts.gids.push_back({1, parsed(floating)});
    return facts;
  };
  const PortFacts here = port_at("fec0:0:0:1::a", "fec0:0:4001:1::a");
  const ibv_ah_attr far =
      between(here, port_at("fec0:0:0:2::b", "fec0:0:4102:2::b"))[1].attributes.ah_attr;
  EXPECT_EQ(far.dlid, 0x4102);
  EXPECT_EQ(far.is_global, 1);
  EXPECT_EQ(far.grh.sgid_index, 1);
  EXPECT_EQ(gid_text(std::to_array(far.grh.dgid.raw)), "fec0:0:4102:2::b");

  for (const char* floating : {"fec0:0:4002:1::c", static_cast<const char*>(nullptr)}) {
    const ibv_ah_attr near =
        between(here, port_at("fec0:0:0:1::c", floating))[1].attributes.ah_attr;
    EXPECT_EQ(near.dlid, 7);
    EXPECT_EQ(near.is_global, 0);
  }
  const PortFacts unrouted = port_at("fec0:0:0:2::d", nullptr);
  EXPECT_THAT(obstacle(here, unrouted), HasSubstr("fec0:0:0:2::d are in different InfiniBand"));
  EXPECT_THAT(obstacle(unrouted, here), HasSubstr("no floating LID"));
}

TEST(Paths, AtomicsAreAllowedOnlyWhereTheAdapterHasThem) {
  const Port port = set_up_port(infiniband("a"), {});
  const auto rights = [&](ibv_atomic_cap atomics) {
    return direct_transitions(port, end_of(port, atomics), end_of(port), {})[0]
        .attributes.qp_access_flags;
  };
  EXPECT_EQ(rights(IBV_ATOMIC_NONE), IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ);
  EXPECT_EQ(rights(IBV_ATOMIC_HCA), rights(IBV_ATOMIC_NONE) | IBV_ACCESS_REMOTE_ATOMIC);
}

TEST(Paths, EthernetAndVirtualFunctionsUseGids) {
  PortFacts virtual_function = infiniband("b");
  virtual_function.attributes.flags = IBV_QPF_GRH_REQUIRED;
  EXPECT_EQ(between(infiniband("a"), virtual_function)[1].attributes.ah_attr.is_global, 1);
  EXPECT_EQ(between(virtual_function, infiniband("a"))[1].attributes.ah_attr.is_global, 1);
  PortFacts remote = ethernet("b");
  remote.gids.back().gid = parsed("::ffff:192.0.2.9");
  Wishes wishes;
  wishes.traffic_class = 106;
  const ibv_ah_attr vector = between(ethernet("a"), remote, wishes)[1].attributes.ah_attr;
  EXPECT_EQ(vector.is_global, 1);
  EXPECT_EQ(vector.grh.sgid_index, 13);
  EXPECT_EQ(vector.grh.traffic_class, 106);
  EXPECT_EQ(gid_text(std::to_array(vector.grh.dgid.raw)), "192.0.2.9");
}

TEST(Paths, BothEndsTakeTheSmallerMtu) {
  PortFacts narrow = infiniband("b");
  narrow.attributes.active_mtu = IBV_MTU_1024;
  EXPECT_EQ(between(infiniband("a"), narrow)[1].attributes.path_mtu, IBV_MTU_1024);
  EXPECT_EQ(between(narrow, infiniband("a"))[1].attributes.path_mtu, IBV_MTU_1024);
  Wishes wishes;
  wishes.mtu = 512;
  EXPECT_EQ(between(narrow, narrow, wishes)[1].attributes.path_mtu, IBV_MTU_512);
  wishes.mtu = 2048;
  EXPECT_EQ(set_up_port(narrow, wishes).mtu, IBV_MTU_1024);
  wishes.mtu = 5000;
  EXPECT_THAT(refusal({narrow}, wishes), HasSubstr("5000 is no MTU"));
}

TEST(Paths, TheLastRetryComesAfterTheFailureTimeout) {
  for (const int seconds : {2, 10, 600, 50000}) {
    Wishes wishes;
    wishes.patience = std::chrono::seconds(seconds);
    const ibv_qp_attr sending = between(infiniband("a"), infiniband("b"), wishes)[2].attributes;
    const double last = 4.096e-6 * double(1ULL << sending.timeout) * sending.retry_cnt;
    EXPECT_THAT(last, AllOf(testing::Ge(seconds), testing::Lt(2 * seconds)));
  }
  Wishes longest;
  longest.patience = std::chrono::seconds(86400);
  EXPECT_EQ(between(infiniband("a"), infiniband("b"), longest)[2].attributes.timeout, 31);
}

TEST(Paths, UnlikeEndsAreRefused) {
  const auto only = [](unsigned index) {
    PortFacts facts = ethernet("b");
    std::erase_if(facts.gids, [&](const GidEntry& entry) { return entry.index != index; });
    return facts;
  };
  EXPECT_EQ(obstacle(ethernet("a"), only(13)), "");
  EXPECT_THAT(obstacle(ethernet("a"), only(12)), HasSubstr("RoCE v1 and the other v2"));
  EXPECT_THAT(obstacle(ethernet("a"), only(9)), HasSubstr("IPv4 and the other IPv6"));
  EXPECT_THAT(obstacle(ethernet("a"), infiniband("b")), HasSubstr("the other Ethernet"));
}

TEST(Paths, PartitionKeysMustAdmitEachOther) {
  const auto member = [](std::vector<std::uint16_t> pkeys) {
    PortFacts facts = infiniband("a");
    facts.pkeys = std::move(pkeys);
    return facts;
  };
  EXPECT_EQ(obstacle(member({0x8001}), member({0x0001})), "");
  EXPECT_EQ(obstacle(member({0x8001}), member({})), "");
  EXPECT_THAT(obstacle(member({0x0001}), member({0x0001})), HasSubstr("set GASPI_IB_PKEY"));
  EXPECT_THAT(obstacle(member({0x8001}), member({0x8002, 0x8001})), HasSubstr("0x8001 and 0x8002"));
}

}  // namespace
}  // namespace gasket::rc
