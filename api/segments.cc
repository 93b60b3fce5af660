#include <algorithm>

#include "api/entry.h"
#include "runtime/runtime.h"

using namespace gasket;

namespace {

Segment::Shape allocated(gaspi_size_t size, gaspi_alloc_t policy) {
  using Kind = Segment::Shape::Kind;
  return {policy == GASPI_MEM_INITIALIZED ? Kind::populated : Kind::untouched, size};
}

Segment::Shape bound(gaspi_pointer_t pointer, gaspi_size_t size) {
  return {Segment::Shape::Kind::bound, size, pointer};
}

Status add_alone(Runtime& runtime, SegmentId id, const Segment::Shape& shape) {
  SegmentDescriptor unused;
  return runtime.segments.add(id, shape, unused);
}

Status add_together(Runtime& runtime, SegmentId id, const Segment::Shape& shape,
                    gaspi_group_t group_id, gaspi_timeout_t timeout) {
  return runtime.groups->use(group_id, Activity::setup, [&](Group& group) {
    return group.create_segment(id, shape, Deadline(timeout));
  });
}

}  // namespace

gaspi_return_t pgaspi_segment_alloc(gaspi_segment_id_t segment_id, gaspi_size_t size,
                                    gaspi_alloc_t alloc_policy) {
  return with_runtime([&](Runtime& runtime) {
    return add_alone(runtime, segment_id, allocated(size, alloc_policy));
  });
}
GASKET_EXPORT(gaspi_segment_alloc);

gaspi_return_t pgaspi_segment_bind(gaspi_segment_id_t segment_id, gaspi_pointer_t pointer,
                                   gaspi_size_t size,
                                   gaspi_memory_description_t /*memory_description*/) {
  return with_runtime(
      [&](Runtime& runtime) { return add_alone(runtime, segment_id, bound(pointer, size)); });
}
GASKET_EXPORT(gaspi_segment_bind);

gaspi_return_t pgaspi_segment_create(gaspi_segment_id_t segment_id, gaspi_size_t size,
                                     gaspi_group_t group, gaspi_timeout_t timeout_ms,
                                     gaspi_alloc_t alloc_policy) {
  return with_runtime([&](Runtime& runtime) {
    return add_together(runtime, segment_id, allocated(size, alloc_policy), group, timeout_ms);
  });
}
GASKET_EXPORT(gaspi_segment_create);

gaspi_return_t pgaspi_segment_use(gaspi_segment_id_t segment_id, gaspi_pointer_t pointer,
                                  gaspi_size_t size, gaspi_group_t group, gaspi_timeout_t timeout,
                                  gaspi_memory_description_t /*memory_description*/) {
  return with_runtime([&](Runtime& runtime) {
    return add_together(runtime, segment_id, bound(pointer, size), group, timeout);
  });
}
GASKET_EXPORT(gaspi_segment_use);

gaspi_return_t pgaspi_segment_register(gaspi_segment_id_t segment_id, gaspi_rank_t rank,
                                       gaspi_timeout_t timeout_ms) {
  return with_runtime([&](Runtime& runtime) {
    if (rank >= runtime.job.size()) return Status::bad_rank;
    // The news travels on the control channel, and must not overtake earlier writes.
    const Deadline deadline(timeout_ms);
    const Status status = runtime.queues.flush(
        QueueSet::kProgramLanes, [&](Rank peer) { return peer == rank; }, deadline);
    return status == Status::success ? runtime.segments.register_with(segment_id, rank, deadline)
                                     : status;
  });
}
GASKET_EXPORT(gaspi_segment_register);

gaspi_return_t pgaspi_segment_delete(gaspi_segment_id_t segment_id) {
  return with_runtime([&](Runtime& runtime) { return runtime.segments.remove(segment_id); });
}
GASKET_EXPORT(gaspi_segment_delete);

gaspi_return_t pgaspi_segment_num(gaspi_number_t* segment_num) {
  return with_runtime(
      [&](Runtime& runtime) { return give(segment_num, runtime.segments.ids().size()); });
}
GASKET_EXPORT(gaspi_segment_num);

gaspi_return_t pgaspi_segment_list(gaspi_number_t num, gaspi_segment_id_t* segment_id_list) {
  return with_runtime([&](Runtime& runtime) {
    const std::vector<SegmentId> ids = runtime.segments.ids();
    if (segment_id_list == nullptr && num != 0) return Status::null_pointer;
    if (num < ids.size()) return Status::bad_count;
    std::ranges::copy(ids, segment_id_list);
    return Status::success;
  });
}
GASKET_EXPORT(gaspi_segment_list);

gaspi_return_t pgaspi_segment_avail_local(gaspi_segment_id_t* avail_seg_id) {
  return with_runtime([&](Runtime& runtime) {
    if (avail_seg_id == nullptr) return Status::null_pointer;
    const std::vector<SegmentId> ids = runtime.segments.ids();
    if (ids.size() >= runtime.limits.segments) return Status::too_many_segments;
    SegmentId id = 0;
    while (id < ids.size() && ids[id] == id) ++id;
    return give(avail_seg_id, id);
  });
}
GASKET_EXPORT(gaspi_segment_avail_local);

gaspi_return_t pgaspi_segment_ptr(gaspi_segment_id_t segment_id, gaspi_pointer_t* ptr) {
  return with_runtime([&](Runtime& runtime) {
    const ReadSection section;
    const Segment* segment = runtime.segments.find(segment_id);
    return segment != nullptr ? give(ptr, segment->data()) : Status::bad_segment;
  });
}
GASKET_EXPORT(gaspi_segment_ptr);

gaspi_return_t pgaspi_segment_size(gaspi_segment_id_t segment_id, gaspi_rank_t rank,
                                   gaspi_size_t* size) {
  return with_runtime([&](Runtime& runtime) {
    if (rank >= runtime.job.size()) return Status::bad_rank;
    const auto descriptor = runtime.directory.describe(rank, segment_id);
    return descriptor ? give(size, std::uint64_t(descriptor->size)) : Status::bad_segment;
  });
}
GASKET_EXPORT(gaspi_segment_size);

gaspi_return_t pgaspix_segment_map(gaspi_segment_id_t segment_id, gaspi_rank_t rank,
                                   gaspi_pointer_t* pointer, gaspi_timeout_t timeout_ms) {
  return with_runtime([&](Runtime& runtime) {
    if (rank >= runtime.job.size()) return Status::bad_rank;
    if (pointer == nullptr) return Status::null_pointer;
    return runtime.directory.lend_mapping(rank, segment_id, *pointer, Deadline(timeout_ms));
  });
}
GASKET_EXPORT(gaspix_segment_map);
