#include "runtime/plugin/loader.h"

#include <dlfcn.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "runtime/config/core_services.h"
#include "runtime/plugin/fake_transport.h"
#include "test/support/files.h"

namespace gasket {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class LoaderTest : public testing::Test {
 protected:
  LoaderTest() {
    const std::string path =
        folder_.path() + "/first:/no/such/folder::" + folder_.path() + "/second";
    ::setenv("GASPI_PLUGIN_PATH", path.c_str(), 1);
    ::setenv("GASPI_INTERFACE", "eth7", 1);
    loader_.emplace(services_.emplace());
  }

  void install_fake(const std::string& name) const {
    folder_.write(name, test::read_file(test::runfile("runtime/plugin/fake_transport.so")));
  }

  std::string refusal(const std::string& name, std::string_view framework = "transport") const {
    const Candidate candidate = loader_->query(framework, name);
    EXPECT_FALSE(candidate.offer.accepted()) << name;
    return candidate.offer.detail;
  }

  test::ScratchFolder folder_;
  std::optional<CoreServices> services_;
  std::optional<PluginLoader> loader_;
};

TEST_F(LoaderTest, ListsEachNameOfAFrameworkOnceWithoutLoadingIt) {
  for (const char* name : {"first/transport_b.so", "second/transport_b.so", "first/mapper_c.so",
                           "second/transport_a_z.so", "first/transport_d.so.bak"}) {
    folder_.write(name, "not a library");
  }
  EXPECT_THAT(loader_->names("transport"), ElementsAre("a_z", "b"));
  EXPECT_THAT(loader_->names("bootstrap"), IsEmpty());
}

TEST_F(LoaderTest, TheBestOfferComesFirst) {
  for (const char* name : {"20", "60", "declines", "9"}) {
    install_fake(text("second/transport_{}.so", name));
  }
  std::vector<std::string> offers;
  for (const Candidate& candidate : loader_->query_all("transport")) {
    offers.push_back(text("{}: {}", candidate.offer.priority, candidate.offer.detail));
  }
  EXPECT_THAT(offers,
              ElementsAre("60: adapter 60", "20: adapter 20", "9: adapter 9", "0: no adapter"));
}

TEST_F(LoaderTest, AnOpenedPluginReadsSettingsThroughTheServices) {
  install_fake("first/transport_50.so");
  const Candidate candidate = loader_->query("transport", "50");
  ASSERT_TRUE(candidate.offer.accepted()) << candidate.offer.detail;
  EXPECT_EQ(candidate.open<FakeTransport>(*services_)->interface, "eth7");
}

TEST_F(LoaderTest, TheEarlierFolderWinsEvenWithABrokenFile) {
  install_fake("second/transport_50.so");
  folder_.write("first/transport_50.so", "not a library");
  EXPECT_THAT(refusal("50"), HasSubstr("first/transport_50.so"));
}

TEST_F(LoaderTest, EveryKindOfUnusablePluginDeclinesWithItsCause) {
  for (const char* name : {"transport_throws", "transport_future", "transport_short", "mapper_5"}) {
    install_fake(text("first/{}.so", name));
  }
  Dl_info maths;
  ASSERT_NE(::dladdr(::dlsym(RTLD_DEFAULT, "cos"), &maths), 0);
  ASSERT_EQ(::symlink(maths.dli_fname, (folder_.path() + "/first/transport_maths.so").c_str()), 0);

  EXPECT_EQ(refusal("throws"), "the adapter is on fire");
  EXPECT_THAT(refusal("future"), HasSubstr("rebuild it"));
  EXPECT_THAT(refusal("short"), HasSubstr("is not a transport plugin"));
  EXPECT_THAT(refusal("5", "mapper"), HasSubstr("is not a mapper plugin"));
  EXPECT_THAT(refusal("maths"), HasSubstr("is not a Gasket plugin"));
  EXPECT_THAT(refusal("absent"), HasSubstr("there is no transport_absent.so in " + folder_.path()));
}

}  // namespace
}  // namespace gasket
