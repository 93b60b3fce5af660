// Writes, reads and notifications.
#include "api/entry.h"
#include "api/statistics.h"
#include "runtime/runtime.h"

using namespace gasket;

namespace {

constexpr Work::Kind kWrite = Work::Kind::write;
constexpr Work::Kind kRead = Work::Kind::read;

struct List {
  gaspi_number_t items;
  const gaspi_segment_id_t* local_segments;
  const gaspi_offset_t* local_offsets;
  const gaspi_segment_id_t* remote_segments;
  const gaspi_offset_t* remote_offsets;
  const gaspi_size_t* sizes;
};

void count_post(Work::Kind kind, Rank rank, std::span<const Transfer> transfers, bool announces) {
  std::uint64_t bytes = 0;
  for (const Transfer& transfer : transfers) bytes += transfer.size;
  const bool writes = kind == kWrite;
  add_to_counter(writes ? Counter::writes : Counter::reads, transfers.size());
  add_to_counter(writes ? Counter::bytes_written : Counter::bytes_read, bytes);
  add_to_counter(writes ? Counter::bytes_written_to : Counter::bytes_read_from, bytes, rank);
  if (writes && announces) add_to_counter(Counter::notifications, 1);
}

Status post(Runtime& runtime, Work::Kind kind, gaspi_queue_id_t queue, Rank rank,
            std::span<const Transfer> transfers, const Announcement* announcement,
            gaspi_tag_t tag) {
  const Status status = runtime.one_sided.post(kind, queue, rank, transfers, announcement, tag);
  if (is_counting() && status == Status::success)
    count_post(kind, rank, transfers, announcement != nullptr);
  if (is_counting() && status == Status::queue_full) add_to_counter(Counter::full_queues, 1);
  return status;
}

[[gnu::noinline]] gaspi_return_t post_one_generally(Work::Kind kind, gaspi_queue_id_t queue,
                                                    Rank rank, std::optional<Transfer> transfer,
                                                    std::optional<Announcement> announcement,
                                                    const char* call) {
  return with_runtime(
      [&](Runtime& runtime) {
        return post(runtime, kind, queue, rank,
                    transfer ? std::span(&*transfer, 1) : std::span<Transfer>(),
                    announcement ? &*announcement : nullptr, GASPI_TAG_NULL);
      },
      call);
}

// The general way gets copies, so that the short way's arguments can stay in registers.
template <Work::Kind kKind>
[[gnu::always_inline]] inline gaspi_return_t post_one(gaspi_queue_id_t queue, Rank rank,
                                                      const Transfer* transfer,
                                                      const Announcement* announcement,
                                                      const char* call = __builtin_FUNCTION()) {
  return directly_or_generally(
      [&] [[gnu::always_inline]] (Runtime& runtime, ThreadSlot& thread) {
        return runtime.one_sided.try_directly<kKind>(thread, queue, rank, transfer, announcement);
      },
      [&] [[gnu::always_inline]] () {
        return post_one_generally(
            kKind, queue, rank, transfer != nullptr ? std::optional(*transfer) : std::nullopt,
            announcement != nullptr ? std::optional(*announcement) : std::nullopt, call);
      },
      call);
}

Status post_list(Runtime& runtime, Work::Kind kind, gaspi_queue_id_t queue, Rank rank,
                 const List& list, const Announcement* announcement = nullptr,
                 gaspi_tag_t tag = GASPI_TAG_NULL) {
  if (!runtime.one_sided.accepts_list_of(list.items)) return Status::bad_count;
  if (!list.local_segments || !list.local_offsets || !list.remote_segments ||
      !list.remote_offsets || !list.sizes) {
    return Status::null_pointer;
  }
  std::array<Transfer, kMaxListItems> transfers;
  std::size_t count = 0;
  for (std::size_t item = 0; item < list.items; ++item) {
    if (list.sizes[item] == 0) continue;  // unchecked, unlike a single empty transfer
    transfers[count++] = {list.local_segments[item], list.local_offsets[item],
                          list.remote_segments[item], list.remote_offsets[item], list.sizes[item]};
  }
  return post(runtime, kind, queue, rank, {transfers.data(), count}, announcement, tag);
}

}  // namespace

[[gnu::flatten]] gaspi_return_t pgaspi_write(gaspi_segment_id_t segment_id_local,
                                             gaspi_offset_t offset_local, gaspi_rank_t rank,
                                             gaspi_segment_id_t segment_id_remote,
                                             gaspi_offset_t offset_remote, gaspi_size_t size,
                                             gaspi_queue_id_t queue,
                                             gaspi_timeout_t /*timeout_ms*/) {
  const Transfer transfer{segment_id_local, offset_local, segment_id_remote, offset_remote, size};
  return post_one<kWrite>(queue, rank, &transfer, nullptr);
}
GASKET_EXPORT(gaspi_write);

[[gnu::flatten]] gaspi_return_t pgaspi_read(gaspi_segment_id_t segment_id_local,
                                            gaspi_offset_t offset_local, gaspi_rank_t rank,
                                            gaspi_segment_id_t segment_id_remote,
                                            gaspi_offset_t offset_remote, gaspi_size_t size,
                                            gaspi_queue_id_t queue,
                                            gaspi_timeout_t /*timeout_ms*/) {
  const Transfer transfer{segment_id_local, offset_local, segment_id_remote, offset_remote, size};
  return post_one<kRead>(queue, rank, &transfer, nullptr);
}
GASKET_EXPORT(gaspi_read);

[[gnu::flatten]] gaspi_return_t pgaspi_notify(gaspi_segment_id_t segment_id_remote,
                                              gaspi_rank_t rank,
                                              gaspi_notification_id_t notification_id,
                                              gaspi_notification_t notification_value,
                                              gaspi_queue_id_t queue,
                                              gaspi_timeout_t /*timeout_ms*/) {
  const Announcement announcement{segment_id_remote, {notification_id, notification_value}};
  return post_one<kWrite>(queue, rank, nullptr, &announcement);
}
GASKET_EXPORT(gaspi_notify);

[[gnu::flatten]] gaspi_return_t pgaspi_write_notify(
    gaspi_segment_id_t segment_id_local, gaspi_offset_t offset_local, gaspi_rank_t rank,
    gaspi_segment_id_t segment_id_remote, gaspi_offset_t offset_remote, gaspi_size_t size,
    gaspi_notification_id_t notification_id, gaspi_notification_t notification_value,
    gaspi_queue_id_t queue, gaspi_timeout_t /*timeout_ms*/) {
  const Transfer transfer{segment_id_local, offset_local, segment_id_remote, offset_remote, size};
  const Announcement announcement{segment_id_remote, {notification_id, notification_value}};
  return post_one<kWrite>(queue, rank, &transfer, &announcement);
}
GASKET_EXPORT(gaspi_write_notify);

[[gnu::flatten]] gaspi_return_t pgaspi_read_notify(gaspi_segment_id_t segment_id_local,
                                                   gaspi_offset_t offset_local, gaspi_rank_t rank,
                                                   gaspi_segment_id_t segment_id_remote,
                                                   gaspi_offset_t offset_remote, gaspi_size_t size,
                                                   gaspi_notification_id_t notification_id,
                                                   gaspi_queue_id_t queue,
                                                   gaspi_timeout_t /*timeout_ms*/) {
  const Transfer transfer{segment_id_local, offset_local, segment_id_remote, offset_remote, size};
  const Announcement announcement{segment_id_local, {notification_id, 1}};
  return post_one<kRead>(queue, rank, &transfer, &announcement);
}
GASKET_EXPORT(gaspi_read_notify);

gaspi_return_t pgaspi_write_list(gaspi_number_t num, gaspi_segment_id_t* segment_id_local,
                                 gaspi_offset_t* offset_local, gaspi_rank_t rank,
                                 gaspi_segment_id_t* segment_id_remote,
                                 gaspi_offset_t* offset_remote, gaspi_size_t* size,
                                 gaspi_queue_id_t queue, gaspi_timeout_t /*timeout_ms*/) {
  return with_runtime([&](Runtime& runtime) {
    return post_list(runtime, kWrite, queue, rank,
                     {num, segment_id_local, offset_local, segment_id_remote, offset_remote, size});
  });
}
GASKET_EXPORT(gaspi_write_list);

gaspi_return_t pgaspi_read_list(gaspi_number_t num, gaspi_segment_id_t* segment_id_local,
                                gaspi_offset_t* offset_local, gaspi_rank_t rank,
                                gaspi_segment_id_t* segment_id_remote,
                                gaspi_offset_t* offset_remote, gaspi_size_t* size,
                                gaspi_queue_id_t queue, gaspi_timeout_t /*timeout_ms*/) {
  return with_runtime([&](Runtime& runtime) {
    return post_list(runtime, kRead, queue, rank,
                     {num, segment_id_local, offset_local, segment_id_remote, offset_remote, size});
  });
}
GASKET_EXPORT(gaspi_read_list);

gaspi_return_t pgaspi_write_list_notify(gaspi_number_t num, gaspi_segment_id_t* segment_id_local,
                                        gaspi_offset_t* offset_local, gaspi_rank_t rank,
                                        gaspi_segment_id_t* segment_id_remote,
                                        gaspi_offset_t* offset_remote, gaspi_size_t* size,
                                        gaspi_segment_id_t segment_id_notification,
                                        gaspi_notification_id_t notification_id,
                                        gaspi_notification_t notification_value,
                                        gaspi_queue_id_t queue, gaspi_timeout_t /*timeout_ms*/) {
  return with_runtime([&](Runtime& runtime) {
    const Announcement announcement{segment_id_notification, {notification_id, notification_value}};
    return post_list(runtime, kWrite, queue, rank,
                     {num, segment_id_local, offset_local, segment_id_remote, offset_remote, size},
                     &announcement);
  });
}
GASKET_EXPORT(gaspi_write_list_notify);

gaspi_return_t pgaspi_read_list_notify(gaspi_number_t num, gaspi_segment_id_t* segment_id_local,
                                       gaspi_offset_t* offset_local, gaspi_rank_t rank,
                                       gaspi_segment_id_t* segment_id_remote,
                                       gaspi_offset_t* offset_remote, gaspi_size_t* size,
                                       gaspi_segment_id_t segment_id_notification,
                                       gaspi_notification_id_t notification_id,
                                       gaspi_queue_id_t queue, gaspi_timeout_t /*timeout_ms*/) {
  return with_runtime([&](Runtime& runtime) {
    const Announcement announcement{segment_id_notification, {notification_id, 1}};
    return post_list(runtime, kRead, queue, rank,
                     {num, segment_id_local, offset_local, segment_id_remote, offset_remote, size},
                     &announcement);
  });
}
GASKET_EXPORT(gaspi_read_list_notify);

gaspi_return_t pgaspi_operation_get_num_requests(gaspi_operation_type_t operation,
                                                 gaspi_number_t /*num_items*/,
                                                 gaspi_number_t* num_requests) {
  return guarded([&] {
    const bool known = operation >= GASPI_OP_READ && operation <= GASPI_OP_WRITE_LIST_NOTIFY;
    return known ? give(num_requests, 1) : Status::bad_count;
  });
}
GASKET_EXPORT(gaspi_operation_get_num_requests);

gaspi_return_t pgaspi_operation_submit(gaspi_operation_type_t operation, gaspi_tag_t tag,
                                       gaspi_segment_id_t segment_id_local,
                                       gaspi_offset_t offset_local, gaspi_rank_t rank,
                                       gaspi_segment_id_t segment_id_remote,
                                       gaspi_offset_t offset_remote, gaspi_size_t size,
                                       gaspi_notification_id_t notification_id,
                                       gaspi_notification_t notification_value,
                                       gaspi_queue_id_t queue, gaspi_timeout_t /*timeout_ms*/) {
  return with_runtime([&](Runtime& runtime) {
    const Transfer transfer{segment_id_local, offset_local, segment_id_remote, offset_remote, size};
    const Announcement announcement{segment_id_remote, {notification_id, notification_value}};
    switch (operation) {
      case GASPI_OP_READ:
        return post(runtime, kRead, queue, rank, {&transfer, 1}, nullptr, tag);
      case GASPI_OP_WRITE:
        return post(runtime, kWrite, queue, rank, {&transfer, 1}, nullptr, tag);
      case GASPI_OP_NOTIFY:
        return post(runtime, kWrite, queue, rank, {}, &announcement, tag);
      case GASPI_OP_WRITE_NOTIFY:
        return post(runtime, kWrite, queue, rank, {&transfer, 1}, &announcement, tag);
      default:
        return Status::bad_count;
    }
  });
}
GASKET_EXPORT(gaspi_operation_submit);

gaspi_return_t pgaspi_operation_list_submit(
    gaspi_operation_type_t operation, gaspi_tag_t tag, gaspi_number_t num,
    gaspi_segment_id_t* segment_id_local, gaspi_offset_t* offset_local, gaspi_rank_t rank,
    gaspi_segment_id_t* segment_id_remote, gaspi_offset_t* offset_remote, gaspi_size_t* size,
    gaspi_segment_id_t segment_id_notification, gaspi_notification_id_t notification_id,
    gaspi_notification_t notification_value, gaspi_queue_id_t queue,
    gaspi_timeout_t /*timeout_ms*/) {
  return with_runtime([&](Runtime& runtime) {
    const List list{num, segment_id_local, offset_local, segment_id_remote, offset_remote, size};
    const Announcement announcement{segment_id_notification, {notification_id, notification_value}};
    switch (operation) {
      case GASPI_OP_READ_LIST:
        return post_list(runtime, kRead, queue, rank, list, nullptr, tag);
      case GASPI_OP_WRITE_LIST:
        return post_list(runtime, kWrite, queue, rank, list, nullptr, tag);
      case GASPI_OP_WRITE_LIST_NOTIFY:
        return post_list(runtime, kWrite, queue, rank, list, &announcement, tag);
      default:
        return Status::bad_count;
    }
  });
}
GASKET_EXPORT(gaspi_operation_list_submit);

gaspi_return_t pgaspi_notify_waitsome(gaspi_segment_id_t segment_id_local,
                                      gaspi_notification_id_t notification_begin,
                                      gaspi_number_t num, gaspi_notification_id_t* first_id,
                                      gaspi_timeout_t timeout_ms) {
  return with_runtime([&] [[gnu::always_inline]] (Runtime& runtime) {
    if (first_id == nullptr) return Status::null_pointer;
    return runtime.notifications.wait_for_any(segment_id_local, notification_begin, num, *first_id,
                                              Deadline(timeout_ms));
  });
}
GASKET_EXPORT(gaspi_notify_waitsome);

gaspi_return_t pgaspi_notify_reset(gaspi_segment_id_t segment_id_local,
                                   gaspi_notification_id_t notification_id,
                                   gaspi_notification_t* old_notification_val) {
  return with_runtime([&] [[gnu::always_inline]] (Runtime& runtime) {
    gaspi_notification_t ignored;
    return runtime.notifications.reset(
        segment_id_local, notification_id,
        old_notification_val != nullptr ? *old_notification_val : ignored);
  });
}
GASKET_EXPORT(gaspi_notify_reset);
