#include "transports/ofi/traits.h"

#include <algorithm>
#include <string_view>

#include "transports/ofi/stream.h"

namespace gasket::ofi {
namespace {

// RxM sends longer messages in pieces, which other traffic may overtake.
constexpr std::size_t kEagerBuffer = 16 * 1024;
constexpr std::size_t kStreamBuffer = 64 * 1024;

// Below this, order that holds only for short transfers costs more than it saves.
constexpr std::size_t kShortestOrderedTransfer = 64 * 1024;

// The manual promises order to transfers that are smaller than `limit`. Pieces stay aligned.
std::size_t longest_below(std::size_t limit) {
  constexpr std::size_t kAlignment = 4096;
  return limit == SIZE_MAX || limit == 0 ? limit : (limit - 1) / kAlignment * kAlignment;
}

}  // namespace

Traits::Traits(const fi_info& info) {
  const std::string_view name = info.fabric_attr->prov_name;
  const std::string_view core = name.substr(0, name.find(';'));
  const bool is_plain_stream = name == "net" || name == "tcp";
  over_tcp = core == "net" || core == "tcp" || core == "sockets";
  over_ip = over_tcp || core == "udp";

  const fi_ep_attr& endpoint = *info.ep_attr;
  buffer_size = std::min(is_plain_stream ? kStreamBuffer : kEagerBuffer, endpoint.max_msg_size);
  most_parts = std::min({kMostParts, info.tx_attr->iov_limit, info.tx_attr->rma_iov_limit});
  capabilities.max_message = buffer_size - sizeof(Header);
  capabilities.max_packed_write = over_tcp ? buffer_size / 2 : 0;

  const std::uint64_t order = info.tx_attr->msg_order & info.rx_attr->msg_order;
  const std::size_t ordered_size =
      std::min(longest_below(std::min(endpoint.max_order_waw_size, endpoint.max_order_raw_size)),
               endpoint.max_msg_size);
  capabilities.ordered = (order & (FI_ORDER_WAW | FI_ORDER_RMA_WAW)) != 0 &&
                         (order & (FI_ORDER_RAW | FI_ORDER_RMA_RAW)) != 0 &&
                         (order & FI_ORDER_SAW) != 0 && ordered_size >= kShortestOrderedTransfer;
  capabilities.max_transfer = capabilities.ordered ? ordered_size : endpoint.max_msg_size;

  // RxM crashes at the target if the sender dies in the middle of a write with completion data.
  stamps_writes = is_plain_stream && info.domain_attr->cq_data_size >= sizeof(WriteStamp);
  confirms_writes = !capabilities.ordered || (over_tcp && !stamps_writes);
  write_completion = confirms_writes ? FI_DELIVERY_COMPLETE
                     : over_tcp      ? FI_INJECT_COMPLETE
                                     : FI_TRANSMIT_COMPLETE;
  reorders_messages = !over_tcp && !name.ends_with(";ofi_rxm");
}

// Buffers that are both registered and bound to the endpoint could be released neither before it
// closes, since receives are posted on them, nor after. No provider of libfabric 2.6 asks for both.
bool is_servable(const fi_info& info) {
  constexpr int kBoth = FI_MR_LOCAL | FI_MR_ENDPOINT;
  return (info.domain_attr->mr_mode & kBoth) != kBoth;
}

}  // namespace gasket::ofi
