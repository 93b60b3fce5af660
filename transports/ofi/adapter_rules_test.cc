// What only providers that need an adapter would reach.
#include <gtest/gtest.h>

#include "transports/ofi/stream.h"
#include "transports/ofi/traits.h"

namespace gasket::ofi {
namespace {

constexpr std::size_t kOrderLimit = 1 << 20;

TEST(Streams, TellEarlyHeadersFromLateOnesAcrossTheWrap) {
  const auto after = [](int messages) {
    Header header{};
    header.messages = std::uint16_t(messages);
    return header;
  };
  IncomingStream stream;
  for (int count = 0; count < 70000; ++count) {
    ASSERT_TRUE(stream.is_early(after(count + 1)));
    ASSERT_FALSE(stream.is_early(after(count)) || stream.is_late(after(count)));
    ASSERT_EQ(stream.admit(after(count), true), IncomingStream::Verdict::in_order);
    ASSERT_TRUE(stream.is_late(after(count)));
  }
}

// What fi_getinfo might say.
struct Attributes {
  Attributes() {
    fabric.prov_name = name.data();
    transmit.msg_order = receive.msg_order =
        FI_ORDER_SAS | FI_ORDER_WAW | FI_ORDER_RAW | FI_ORDER_SAW;
    endpoint.max_msg_size = endpoint.max_order_waw_size = endpoint.max_order_raw_size = kOrderLimit;
    info.tx_attr = &transmit, info.rx_attr = &receive, info.ep_attr = &endpoint;
    info.domain_attr = &domain, info.fabric_attr = &fabric;
  }

  std::string name = "adapter";
  fi_tx_attr transmit{};
  fi_rx_attr receive{};
  fi_ep_attr endpoint{};
  fi_domain_attr domain{};
  fi_fabric_attr fabric{};
  fi_info info{};
};

TEST(Attributes, OrderHoldsOnlyBelowItsSizeAndWhereBothSidesKeepIt) {
  Attributes provider;
  EXPECT_TRUE(Traits(provider.info).capabilities.ordered);
  EXPECT_LT(Traits(provider.info).capabilities.max_transfer, kOrderLimit);
  provider.receive.msg_order = FI_ORDER_SAS;
  EXPECT_FALSE(Traits(provider.info).capabilities.ordered);
  EXPECT_TRUE(Traits(provider.info).confirms_writes);
}

TEST(Attributes, BuffersMustNotOutliveTheirEndpoint) {
  Attributes provider;
  provider.domain.mr_mode = FI_MR_ENDPOINT;
  EXPECT_TRUE(is_servable(provider.info));
  provider.domain.mr_mode |= FI_MR_LOCAL;
  EXPECT_FALSE(is_servable(provider.info));
}

}  // namespace
}  // namespace gasket::ofi
