#include "test/conformance/harness/segment.h"

namespace gasket::test {

Segment::Segment(gaspi_segment_id_t id, std::size_t size, SegmentOptions options, Place place)
    : id_(id), options_(options) {
  if (options.memory == Memory::bound) {
    bound_.emplace(size, Pattern{0});
    ok(gaspi_segment_use(id, bound_->data(), size, options.group, GASPI_BLOCK, 0), place);
  } else {
    ok(gaspi_segment_create(id, size, options.group, GASPI_BLOCK, GASPI_ALLOC_DEFAULT), place);
  }
  watch({address_of(id), size}, pattern_of(my_rank()));
  barrier(options.group, place);
}

Segment::~Segment() {
  barrier(options_.group);
  ok(gaspi_segment_delete(id_));
}

std::byte* address_of(gaspi_segment_id_t segment, Place place) {
  gaspi_pointer_t address = nullptr;
  ok(gaspi_segment_ptr(segment, &address), place);
  return static_cast<std::byte*>(address);
}

void notify(gaspi_segment_id_t segment, gaspi_rank_t rank, gaspi_notification_id_t id,
            gaspi_notification_t value, Place place) {
  const auto call = [&] { return gaspi_notify(segment, rank, id, value, 0, GASPI_BLOCK); };
  post(0, call, place);
}

gaspi_notification_t take(gaspi_segment_id_t segment, gaspi_notification_id_t id, Place place) {
  gaspi_notification_id_t found = id + 1;
  ok(gaspi_notify_waitsome(segment, id, 1, &found, GASPI_BLOCK), place);
  require(found == id, "waitsome names the notification that it waited for", place);
  gaspi_notification_t value = 0;
  ok(gaspi_notify_reset(segment, id, &value), place);
  require(value != 0, "a notification stays set until it is reset", place);
  return value;
}

bool any_notification_set(gaspi_segment_id_t segment, Place place) {
  gaspi_notification_id_t found = 0;
  const gaspi_return_t result =
      gaspi_notify_waitsome(segment, 0, value_of(gaspi_notification_num), &found, GASPI_TEST);
  if (result != GASPI_TIMEOUT) ok(result, place);
  return result == GASPI_SUCCESS;
}

void with_latecomer(gaspi_segment_id_t signals, gaspi_rank_t latecomer, const TimedCall& call,
                    Place place) {
  if (my_rank() == latecomer) {
    for (const gaspi_rank_t rank : all_ranks()) {
      if (rank != latecomer) take(signals, rank, place);
    }
  } else {
    times_out(call, place);
    notify(signals, latecomer, my_rank(), 1, place);
  }
  test_until_done(call, place);
}

void TransferList::add(gaspi_segment_id_t local_segment, gaspi_offset_t local_offset,
                       gaspi_segment_id_t remote_segment, gaspi_offset_t remote_offset,
                       gaspi_size_t size) {
  local_segments.push_back(local_segment);
  local_offsets.push_back(local_offset);
  remote_segments.push_back(remote_segment);
  remote_offsets.push_back(remote_offset);
  sizes.push_back(size);
}

gaspi_return_t TransferList::write(gaspi_rank_t rank, gaspi_queue_id_t queue) {
  return gaspi_write_list(sizes.size(), local_segments.data(), local_offsets.data(), rank,
                          remote_segments.data(), remote_offsets.data(), sizes.data(), queue,
                          GASPI_BLOCK);
}

gaspi_return_t TransferList::read(gaspi_rank_t rank, gaspi_queue_id_t queue) {
  return gaspi_read_list(sizes.size(), local_segments.data(), local_offsets.data(), rank,
                         remote_segments.data(), remote_offsets.data(), sizes.data(), queue,
                         GASPI_BLOCK);
}

gaspi_return_t TransferList::write_notify(gaspi_rank_t rank, gaspi_segment_id_t segment,
                                          gaspi_notification_id_t id, gaspi_notification_t value,
                                          gaspi_queue_id_t queue) {
  return gaspi_write_list_notify(sizes.size(), local_segments.data(), local_offsets.data(), rank,
                                 remote_segments.data(), remote_offsets.data(), sizes.data(),
                                 segment, id, value, queue, GASPI_BLOCK);
}

gaspi_return_t TransferList::read_notify(gaspi_rank_t rank, gaspi_segment_id_t segment,
                                         gaspi_notification_id_t id, gaspi_queue_id_t queue) {
  return gaspi_read_list_notify(sizes.size(), local_segments.data(), local_offsets.data(), rank,
                                remote_segments.data(), remote_offsets.data(), sizes.data(),
                                segment, id, queue, GASPI_BLOCK);
}

}  // namespace gasket::test
