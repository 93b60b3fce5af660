// Groups and their collectives.
#include <algorithm>

#include "api/entry.h"
#include "api/statistics.h"
#include "runtime/runtime.h"

using namespace gasket;

namespace {

using Function = CollectiveCall::Function;

// More than any address space holds, and small enough to multiply by a group's size.
constexpr gaspi_size_t kMaxBuffer = gaspi_size_t(1) << 47;

std::byte* as_buffer(void* pointer) { return static_cast<std::byte*>(pointer); }
const std::byte* as_buffer(const void* pointer) { return static_cast<const std::byte*>(pointer); }

// A buffer of no bytes may be null.
Status check_buffer(const void* buffer, gaspi_size_t offset, gaspi_size_t size) {
  if (!fits(offset, size, kMaxBuffer)) return Status::bad_size;
  return buffer == nullptr && size != 0 ? Status::null_pointer : Status::success;
}

Status check_blocks(const void* buffer, const Blocks& blocks, const Group& group) {
  Status status = Status::success;
  for (Member member = 0; member < group.team().size() && status == Status::success; ++member) {
    status = check_buffer(buffer, blocks.offset_of(member), blocks.size_of(member));
  }
  return status;
}

Status allgather(Runtime& runtime, const void* send, void* receive, const Blocks& blocks,
                 gaspi_group_t id, gaspi_timeout_t timeout) {
  return runtime.groups->use(id, Activity::extension, [&](Group& group) {
    Status status = check_blocks(receive, blocks, group);
    if (status == Status::success)
      status = check_buffer(send, 0, blocks.size_of(group.team().self));
    if (status != Status::success) return status;
    const Function function = blocks.sizes != nullptr ? Function::allgatherv : Function::allgather;
    return group.allgather(function, as_buffer(send), as_buffer(receive), blocks,
                           Deadline(timeout));
  });
}

Status alltoall(Runtime& runtime, const void* send, const Blocks& send_blocks, void* receive,
                const Blocks& receive_blocks, gaspi_group_t id, gaspi_timeout_t timeout) {
  return runtime.groups->use(id, Activity::extension, [&](Group& group) {
    Status status = check_blocks(send, send_blocks, group);
    if (status == Status::success) status = check_blocks(receive, receive_blocks, group);
    if (status != Status::success) return status;
    return group.alltoall(as_buffer(send), send_blocks, as_buffer(receive), receive_blocks,
                          Deadline(timeout));
  });
}

Status reduce(Runtime& runtime, const CollectiveCall& call, const void* send, void* receive,
              Reduction::Operation operation, gaspi_group_t id, const Deadline& deadline) {
  if (send == nullptr || receive == nullptr) return Status::null_pointer;
  return counted(Counter::reductions,
                 runtime.groups->use_in_turn(id, Activity::reduction, deadline, [&](Group& group) {
                   return group.reduction().run(call, as_buffer(send), as_buffer(receive),
                                                operation, deadline);
                 }));
}

}  // namespace

gaspi_return_t pgaspi_group_create(gaspi_group_t* group) {
  return with_runtime([&](Runtime& runtime) {
    return group != nullptr ? runtime.groups->create(*group) : Status::null_pointer;
  });
}
GASKET_EXPORT(gaspi_group_create);

gaspi_return_t pgaspi_group_delete(gaspi_group_t group) {
  return with_runtime([&](Runtime& runtime) { return runtime.groups->remove(group); });
}
GASKET_EXPORT(gaspi_group_delete);

gaspi_return_t pgaspi_group_add(gaspi_group_t group, gaspi_rank_t rank) {
  return with_runtime([&](Runtime& runtime) { return runtime.groups->add(group, rank); });
}
GASKET_EXPORT(gaspi_group_add);

gaspi_return_t pgaspi_group_commit(gaspi_group_t group, gaspi_timeout_t timeout_ms) {
  return with_runtime(
      [&](Runtime& runtime) { return runtime.groups->commit(group, Deadline(timeout_ms)); });
}
GASKET_EXPORT(gaspi_group_commit);

gaspi_return_t pgaspi_group_num(gaspi_number_t* group_num) {
  return with_runtime([&](Runtime& runtime) { return give(group_num, runtime.groups->count()); });
}
GASKET_EXPORT(gaspi_group_num);

gaspi_return_t pgaspi_group_size(gaspi_group_t group, gaspi_number_t* group_size) {
  return with_runtime([&](Runtime& runtime) {
    std::vector<Rank> ranks;
    const Status status = runtime.groups->members(group, ranks);
    return status == Status::success ? give(group_size, ranks.size()) : status;
  });
}
GASKET_EXPORT(gaspi_group_size);

gaspi_return_t pgaspi_group_ranks(gaspi_group_t group, gaspi_rank_t* group_ranks) {
  return with_runtime([&](Runtime& runtime) {
    if (group_ranks == nullptr) return Status::null_pointer;
    std::vector<Rank> ranks;
    const Status status = runtime.groups->members(group, ranks);
    std::ranges::copy(ranks, group_ranks);
    return status;
  });
}
GASKET_EXPORT(gaspi_group_ranks);

gaspi_return_t pgaspi_barrier(gaspi_group_t group, gaspi_timeout_t timeout_ms) {
  return with_runtime([&](Runtime& runtime) {
    const Deadline deadline(timeout_ms);
    return counted(Counter::barriers, runtime.groups->use_in_turn(
                                          group, Activity::barrier, deadline,
                                          [&](Group& found) { return found.barrier(deadline); }));
  });
}
GASKET_EXPORT(gaspi_barrier);

gaspi_return_t pgaspi_allreduce(gaspi_pointer_t buffer_send, gaspi_pointer_t buffer_receive,
                                gaspi_number_t num, gaspi_operation_t operation,
                                gaspi_datatype_t datatype, gaspi_group_t group,
                                gaspi_timeout_t timeout_ms) {
  return with_runtime([&](Runtime& runtime) {
    const Kernel* kernel = Kernel::find(operation, datatype);
    if (kernel == nullptr || num == 0 || num > runtime.limits.reduction_elements)
      return Status::bad_count;
    const auto call =
        CollectiveCall::reduction(Function::allreduce, *kernel, num * kernel->element_size);
    return reduce(runtime, call, buffer_send, buffer_receive, {kernel, nullptr}, group,
                  Deadline(timeout_ms));
  });
}
GASKET_EXPORT(gaspi_allreduce);

gaspi_return_t pgaspi_allreduce_user(gaspi_pointer_t buffer_send, gaspi_pointer_t buffer_receive,
                                     gaspi_number_t num, gaspi_size_t element_size,
                                     gaspi_reduce_operation_t reduce_operation,
                                     gaspi_reduce_state_t reduce_state, gaspi_group_t group,
                                     gaspi_timeout_t timeout_ms) {
  return with_runtime([&](Runtime& runtime) {
    if (reduce_operation == nullptr) return Status::null_pointer;
    if (num == 0) return Status::bad_count;
    if (element_size == 0 || element_size > runtime.limits.reduction_bytes / num)
      return Status::bad_size;
    const auto combine = [&](std::byte* one, std::byte* other, std::byte* result) {
      return Status(
          reduce_operation(one, other, result, reduce_state, num, element_size, timeout_ms));
    };
    const Reduction::UserOperation operation{std::cref(combine),
                                             reinterpret_cast<const void*>(reduce_operation)};
    const CollectiveCall call{.function = Function::user_allreduce,
                              .detail = std::uint32_t(element_size),
                              .size = num * element_size};
    return reduce(runtime, call, buffer_send, buffer_receive, {nullptr, &operation}, group,
                  Deadline(timeout_ms));
  });
}
GASKET_EXPORT(gaspi_allreduce_user);

gaspi_return_t pgaspix_broadcast(void* buffer, gaspi_size_t size, gaspi_rank_t root,
                                 gaspi_group_t group, gaspi_timeout_t timeout_ms) {
  return with_runtime([&](Runtime& runtime) {
    if (const Status status = check_buffer(buffer, 0, size); status != Status::success)
      return status;
    return runtime.groups->use(group, Activity::extension, [&](Group& found) {
      return found.broadcast({as_buffer(buffer), size}, root, Deadline(timeout_ms));
    });
  });
}
GASKET_EXPORT(gaspix_broadcast);

gaspi_return_t pgaspix_allgather(const void* send, void* receive, gaspi_size_t size,
                                 gaspi_group_t group, gaspi_timeout_t timeout_ms) {
  return with_runtime([&](Runtime& runtime) {
    return allgather(runtime, send, receive, {size}, group, timeout_ms);
  });
}
GASKET_EXPORT(gaspix_allgather);

gaspi_return_t pgaspix_allgatherv(const void* send, void* receive, const gaspi_size_t* sizes,
                                  const gaspi_offset_t* offsets, gaspi_group_t group,
                                  gaspi_timeout_t timeout_ms) {
  return with_runtime([&](Runtime& runtime) {
    if (sizes == nullptr || offsets == nullptr) return Status::null_pointer;
    return allgather(runtime, send, receive, {0, sizes, offsets}, group, timeout_ms);
  });
}
GASKET_EXPORT(gaspix_allgatherv);

gaspi_return_t pgaspix_alltoall(const void* send, void* receive, gaspi_size_t size,
                                gaspi_group_t group, gaspi_timeout_t timeout_ms) {
  return with_runtime([&](Runtime& runtime) {
    return alltoall(runtime, send, {size}, receive, {size}, group, timeout_ms);
  });
}
GASKET_EXPORT(gaspix_alltoall);

gaspi_return_t pgaspix_alltoallv(const void* send, const gaspi_size_t* send_sizes,
                                 const gaspi_offset_t* send_offsets, void* receive,
                                 const gaspi_size_t* receive_sizes,
                                 const gaspi_offset_t* receive_offsets, gaspi_group_t group,
                                 gaspi_timeout_t timeout_ms) {
  return with_runtime([&](Runtime& runtime) {
    if (!send_sizes || !send_offsets || !receive_sizes || !receive_offsets)
      return Status::null_pointer;
    return alltoall(runtime, send, {0, send_sizes, send_offsets}, receive,
                    {0, receive_sizes, receive_offsets}, group, timeout_ms);
  });
}
GASKET_EXPORT(gaspix_alltoallv);

gaspi_return_t pgaspix_allreduce(const void* send, void* receive, gaspi_size_t count,
                                 gaspi_operation_t operation, gaspi_datatype_t datatype,
                                 gaspi_group_t group, gaspi_timeout_t timeout_ms) {
  return with_runtime([&](Runtime& runtime) {
    const Kernel* kernel = Kernel::find(operation, datatype);
    if (kernel == nullptr) return Status::bad_count;
    if (count > kMaxBuffer / kernel->element_size) return Status::bad_size;
    if (count != 0 && (send == nullptr || receive == nullptr)) return Status::null_pointer;
    return runtime.groups->use(group, Activity::extension, [&](Group& found) {
      return counted(Counter::reductions,
                     found.allreduce({as_buffer(send), count * kernel->element_size},
                                     as_buffer(receive), *kernel, Deadline(timeout_ms)));
    });
  });
}
GASKET_EXPORT(gaspix_allreduce);
