#include "runtime/topology/topology_file.h"

#include <gmock/gmock.h>

#include "runtime/base/error.h"
#include "runtime/topology/cost.h"
#include "test/support/files.h"

namespace gasket::topology {
namespace {

using Hosts = std::vector<std::string>;
using Places = std::vector<Network::Place>;

Network network_in(const std::string& content, const Hosts& hosts) {
  const test::ScratchFolder folder;
  return read_topology_file(folder.write("net", content), hosts);
}

// The message, from the file's name on.
std::string refusal_of(const std::string& content, const Hosts& hosts = {"a"}) {
  try {
    network_in(content, hosts);
  } catch (const Error& error) {
    const std::string message = error.what();
    return message.substr(message.find("/net") + 1);
  }
  return "accepted";
}

TEST(TopologyFile, ATableIsReadAsPeopleSaveIt) {
  for (const char* content : {
           "torus 5 3 2\na 0 0 0\nb 4 2 1\nunused 1 1 1\n",
           "\xef\xbb\xbf# our machine\r\n\r\n  Torus 5x3x2\r\nA\t0\t0\t0 # first\r\nB 04 2 1",
           "torus,5,3,2\nHost,X,Y,Z\n\"b\",\"4\",\"2\",\"1\"\n,,,\na,0,0,0,\n",
           "TORUS: 5 \u00d7 3 \u00d7 2\na;0;0;0\nb (4, 2, 1)\na 0 0 0\n",
           "torus 5 3 2\na.example.org 0 0 0\nb.example.org 4 2 1\n",
       }) {
    const Network network = network_in(content, {"b", "a"});
    EXPECT_EQ(describe(network), "torus 5x3x2") << content;
    EXPECT_EQ(network.places, (Places{{4, 2, 1}, {0, 0, 0}})) << content;
  }
  EXPECT_EQ(describe(network_in("mesh 4\na 3", {"A.example.org"})), "mesh 4");
}

TEST(TopologyFile, NamedColumnsMayComeInAnyOrderAndAmongOthers) {
  for (const std::string table : {
           "host z y x\na 0 0 0\nb 1 2 4\n",
           "Z,X,Machine,Y\n0,0,a,0\n1 4 b 2\n",
           "host (z, y, x)\na (0, 0, 0)\nb (1, 2, 4)\n",
           "rack x y z node note\n7 0 0 0 a -\n8  4 2 1 b \"two words\"\n",
           "Node,Host Name,Rack,X,Y,Z,,\n1,a,,0,0,0,,\n2,b,\"row 1, left\",4,2,1,,\n",
           ",host,x,y,z\n0,a,0,0,0\n1,b,4,2,1\n",
           "host,x,y,z\na,0.0,0.0,0.0\nb,4.0,2.00,1.0\n",
           "host;load;z;y;x\na;0,5;0;0;0\nb;1,5;1;2;4\n",
           "rack\thost\tx\ty\tz\tnote\n\ta\t0\t0\t0\t\nrow 1\tb\t4\t2\t1\tnew fan\n",
           "host\t\track\tx\ty\tz\na\t\t1\t0\t0\t0\nb\t1\t4\t2\t1\n",
           "host x y z\na 0 0 0\nhost z y x\nb 1 2 4\n",
       }) {
    EXPECT_EQ(network_in("torus 5 3 2\n" + table, {"b", "a"}).places,
              (Places{{4, 2, 1}, {0, 0, 0}}))
        << table;
  }
}

TEST(TopologyFile, ABlockMayBeEmpty) {
  const Network network = network_in(
      "BlockName=b1 Nodes=a\nBlockName=b2\nBlockName=b3 Nodes=\nBlockName=b4 Nodes=b", {"a", "b"});
  EXPECT_EQ(hops_between(network, 0, 1), 3U);
}

TEST(TopologyFile, APatternReadsCoordinatesFromNames) {
  const Hosts hosts = {"node_421", "NODE_000.example.org"};
  for (const char* content :
       {"torus 5 3 2\nnode_{x}{y}{z}\n", "torus 5x3x2 Node_{X}{Y}{Z}", "node_{x}{y}{z}"}) {
    const Network network = network_in(content, hosts);
    EXPECT_EQ(describe(network), "torus 5x3x2") << content;
    EXPECT_EQ(network.places, (Places{{4, 2, 1}, {0, 0, 0}})) << content;
  }
  EXPECT_EQ(network_in("mesh 12 4\nn{x}{y}", {"n113"}).places, (Places{{11, 3}}));
  EXPECT_EQ(network_in("mesh 4 4\nn{x:3}{y}", {"n0023"}).places, (Places{{2, 3}}));
  EXPECT_EQ(network_in("mesh 20 9\nr{y}n{x}-ib", {"r08n7-ib", "r1n19-ib"}).places,
            (Places{{7, 8}, {19, 1}}));
}

TEST(TopologyFile, ABadLatticeIsRefusedWithLineAndCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"# nothing\n", "net describes no network"},
      {"a 0 0\n", "net:1: expected a heading such as"},
      {"\nmesh 2 2\nb 0 0\n", "net:2: the job's host \"a\" is not in this network"},
      {"mesh 2\na.one 0\na.two 1\n", "net:1: the job's host \"a\" could be a.one or a.two"},
      {"mesh 2 2\na 0 1\n\nb 0 1\n", "net:4: b has the same coordinates as a on line 2"},
      {"mesh 2 2\na 0 1\nA 1 1\n", "net:3: A has other coordinates on line 2"},
      {"mesh 2 2\na 0 1 0\n", "net:2: a has 3 coordinates, but the network has 2 dimensions"},
      {"mesh 2 2\na 0 2\n", "net:2: a has y = 2, but y runs from 0 to 1"},
      {"mesh 2 2\na 0 -1\n", "net:2: \"-1\" is not a coordinate"},
      {"mesh 2 2\nhost row x\na 0 1\n", "net:2: \"row\" is not a coordinate"},
      {"mesh 2 2\nhost x y x\n", "net:2: there are two columns x"},
      {"mesh 2 2\nhost x y z\n", "net:2: there is a column z, but the network has 2 dimensions"},
      {"mesh 2 2\nrack id x y\n", "net:2: name the column of the hosts \"host\""},
      {"mesh 2 2\nhost rack x y\na 0 1\n", "net:3: \"a 0 1\" has 3 columns, but the table has 4"},
      {"mesh 2 2\na 0 1.50\n", "net:2: \"1.50\" is not a coordinate"},
      {"mesh 2 2\nhost,note,x,y\na,\"two\nlines\",0,1\n", "net:3: a \" has no partner"},
      {"mesh 2 2\nhost,rack,x,y\na,1,,1\n", "net:3: \"\" is not a coordinate"},
      {"mesh 2 2\ntorus 2 2\n", "net:2: there is a heading on line 1 already"},
      {"torus 5 0 2\n", "net:1: expected dimensions of at least 1"},
      {"torus\n", "net:1: expected dimensions of at least 1"},
      {"torus 2 2 2 2 2 2 2\n", "net:1: a network has at most 6 dimensions"},
      {"torus 65536 65536 65536 65536\n", "net:1: a network has at most 16777216 places"},
      {"mesh 2 2\nn{x}\n", "net:2: the pattern has 1 coordinates, but the network has 2"},
      {"n{x}{x}\n", "net:1: the pattern has {x} twice"},
      {"n{x}{z}\n", "net:1: a pattern with 2 coordinates takes the letters xy"},
      {"n{x\n", "net:1: the braces of"},
      {"n{row}\n", "net:1: \"{row}\" is not a field"},
      {"n{x}\na 0\n", "net:2: nothing may follow the pattern on line 1"},
      {"mesh 2\nn{x}\n", "net:2: the job's host \"a\" does not match the pattern"},
  };
  for (const auto& [content, message] : cases) {
    EXPECT_THAT(refusal_of(content), testing::StartsWith(message));
  }
  EXPECT_EQ(refusal_of("mesh 2\nn{x}", {"n2"}), "net:2: n2 has x = 2, but x runs from 0 to 1");
  EXPECT_THAT(refusal_of("n{x}", {"n1", "n01"}), testing::HasSubstr("same coordinates as n1"));
  EXPECT_THAT(refusal_of("n{x}{y}", {"n123"}), testing::HasSubstr("does not match"));
  EXPECT_THAT(refusal_of("n{x}", {"n4294967295"}), testing::HasSubstr("span more than"));
  EXPECT_THROW(read_topology_file("/no/such/file", {"a"}), Error);
}

std::vector<std::uint32_t> hops_from_first(const std::string& content, const Hosts& hosts) {
  const Network network = network_in(content, hosts);
  std::vector<std::uint32_t> hops;
  for (std::uint32_t host = 1; host < hosts.size(); ++host) {
    hops.push_back(hops_between(network, 0, host));
  }
  return hops;
}

TEST(TopologyFile, SlurmsSwitchesMakeATree) {
  EXPECT_THAT(hops_from_first("SwitchName=top Switches=pod,leaf3 LinkSpeed=100\n"
                              "switchname = leaf1  nodes = n[01-04]\n"
                              "SwitchName=leaf2 Nodes=\"n[05-06], \\\n   n08\"\n"
                              "SwitchName=leaf3 Nodes=n09\n"
                              "SwitchName=pod Switches=leaf[1-2]\n",
                              {"n01", "N04", "n08", "n09"}),
              testing::ElementsAre(1, 3, 4));
  EXPECT_THAT(hops_from_first("BlockName=b1 Nodes=n[1-2]\nBlockName=b2 Nodes=n3\nBlockSizes=2\n",
                              {"n1", "n2", "n3"}),
              testing::ElementsAre(1, 3));
}

TEST(TopologyFile, TheRedundantSwitchesOfAFatTreeCountAsOne) {
  EXPECT_THAT(hops_from_first("SwitchName=l0 Nodes=a,b\nSwitchName=l1 Nodes=c\n"
                              "SwitchName=l2 Nodes=d\nSwitchName=rail Nodes=b,e\n"
                              "SwitchName=p0 Switches=l0\nSwitchName=p1 Switches=l[0-1]\n"
                              "SwitchName=q0 Switches=l2\nSwitchName=q1 Switches=l2\n"
                              "SwitchName=c0 Switches=p0,q1\nSwitchName=c1 Switches=q0,p1\n",
                              {"a", "e", "c", "d"}),
              testing::ElementsAre(1, 3, 5));
}

TEST(TopologyFile, ABadTreeIsRefusedWithLineAndCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"SwitchName=s Nodes=b\n", "net:1: the job's host \"a\" is not in this network"},
      {"SwitchName=s Nodes=a\nSwitchName=t Switches=u\n", "net:2: there is no switch \"u\""},
      {"SwitchName=s Nodes=a\nSwitchName=s Nodes=b\n", "net:2: the switch \"s\" is on line 1"},
      {"SwitchName=s Switches=t\nSwitchName=t Switches=s\n", "net:1: the switches below this one"},
      {"SwitchName=s\n", "net:1: the switch \"s\" has neither Nodes nor Switches"},
      {"SwitchName=s Node=a\n", "net:1: \"node\" is not one of SwitchName"},
      {"SwitchName=s Nodes=a Nodes=b\n", "net:1: the line has nodes twice"},
      {"Nodes=a\n", "net:1: the line has no SwitchName"},
      {"SwitchName=s Nodes=a\nb\n", "net:2: expected KEY=VALUE"},
      {"SwitchName=s Nodes=a b\n", "net:1: \"a b\" is not a host name"},
      {"SwitchName=s Nodes=a[1-999999999]\n", "net:1: \"a[1-999999999]\" names too many"},
      {"SwitchName=s Nodes=a,\\\n", "net:1: the file ends in a backslash"},
  };
  for (const auto& [content, message] : cases) {
    EXPECT_THAT(refusal_of(content), testing::StartsWith(message));
  }
}

}  // namespace
}  // namespace gasket::topology
