// A program that no launcher started is a job of one rank.
#include "runtime/plugin/bootstrap.h"

namespace gasket {
namespace {

class AloneBootstrap final : public Bootstrap {
 public:
  static Offer query(Services&) { return {1, "a job of one rank"}; }
  static std::unique_ptr<Bootstrap> open(Services&) { return std::make_unique<AloneBootstrap>(); }

  Rank rank() const override { return 0; }
  Rank size() const override { return 1; }

  std::optional<std::vector<Bytes>> exchange(ByteView mine, const Deadline&) override {
    return std::vector<Bytes>{Bytes(mine.begin(), mine.end())};
  }
};

}  // namespace
}  // namespace gasket

GASKET_COMPONENT(gasket::Bootstrap, "alone", gasket::AloneBootstrap::query,
                 gasket::AloneBootstrap::open);
