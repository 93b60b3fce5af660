#include "runtime/collective/call.h"

#include <array>

#include "runtime/base/text.h"

namespace gasket {
namespace {

std::string describe_reduction(const char* name, const CollectiveCall& call) {
  constexpr std::array kOperations = {"MIN", "MAX", "SUM"};
  constexpr std::array kTypes = {"INT", "UINT", "FLOAT", "DOUBLE", "LONG", "ULONG"};
  const Kernel* kernel = Kernel::find(call.operation, call.type);
  if (kernel == nullptr) return name;
  return text("{} of {} GASPI_TYPE_{} by GASPI_OP_{}", name, call.size / kernel->element_size,
              kTypes[call.type], kOperations[call.operation]);
}

}  // namespace

std::string describe(const CollectiveCall& call) {
  using enum CollectiveCall::Function;
  switch (call.function) {
    case commit:
      return "gaspi_group_commit";
    case create_segment:
      return "gaspi_segment_create or gaspi_segment_use";
    case barrier:
      return "gaspi_barrier";
    case allreduce:
      return describe_reduction("gaspi_allreduce", call);
    case user_allreduce:
      return text("gaspi_allreduce_user of {} bytes in elements of {}", call.size, call.detail);
    case extended_allreduce:
      return describe_reduction("gaspix_allreduce", call);
    case broadcast:
      return text("gaspix_broadcast of {} bytes from rank {}", call.size, call.detail);
    case allgather:
      return text("gaspix_allgather of {} bytes each", call.size);
    case allgatherv:
      return text("gaspix_allgatherv of {} bytes in all, with sizes whose checksum is {:08x}",
                  call.size, call.detail);
    case alltoall:
      return text("gaspix_alltoall of {} bytes each", call.size);
    case alltoallv:
      return "gaspix_alltoallv";
    case create_cart:
      return "gaspix_cart_create";
  }
  return "an unknown collective";
}

}  // namespace gasket
