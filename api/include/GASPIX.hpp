/** @file
 * GASPI for C++20: owning types, typed spans and chrono timeouts, in this header alone.
 *
 * A failed call throws gaspix::Error. Calls that wait block, unless they are given a timeout: then
 * they say whether they have finished, and are resumed by repeating them.
 */
#ifndef GASPIX_HPP
#define GASPIX_HPP

#include <chrono>
#include <cstddef>
#include <exception>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "GASPIX.h"
#include "GASPI_Ext.h"

namespace gaspix {

using Rank = gaspi_rank_t;

/** A call that failed or was refused. */
class Error : public std::runtime_error {
 public:
  Error(gaspi_return_t code, const char* call)
      : std::runtime_error(std::string(call) + ": " + gaspi_error_str(code)), code_(code) {}

  gaspi_return_t code() const { return code_; }

 private:
  gaspi_return_t code_;
};

/** Any std::chrono::duration, rounded up to milliseconds. Zero or less only tests. */
class Timeout {
 public:
  template <typename Rep, typename Period>
  constexpr Timeout(std::chrono::duration<Rep, Period> limit) {
    const double wanted = std::chrono::duration<double, std::milli>(limit).count();
    if (wanted >= double(GASPI_BLOCK)) {
      milliseconds_ = GASPI_BLOCK;
    } else if (wanted > 0) {
      milliseconds_ = gaspi_timeout_t(wanted);
      if (double(milliseconds_) < wanted) ++milliseconds_;
    }
  }

  constexpr gaspi_timeout_t milliseconds() const { return milliseconds_; }

 private:
  gaspi_timeout_t milliseconds_ = GASPI_TEST;
};

/** The timeout that never passes. */
inline constexpr Timeout forever = std::chrono::hours::max();

/** What can be sent as bytes. */
template <typename T>
concept Transferable = std::is_trivially_copyable_v<T>;

namespace detail {

// Throws on failure, and returns false on a timeout.
inline bool finished(gaspi_return_t result, const char* call) {
  if (result != GASPI_SUCCESS && result != GASPI_TIMEOUT) throw Error(result, call);
  return result == GASPI_SUCCESS;
}

inline void require(bool condition, gaspi_return_t otherwise, const char* call) {
  if (!condition) throw Error(otherwise, call);
}

// An id that is given back once, unless it is only borrowed.
template <typename Id, gaspi_return_t (*Release)(Id)>
class Handle {
 public:
  Handle() = default;
  explicit Handle(Id id, bool owned = true) : id_(id), owned_(owned) {}
  Handle(Handle&& other) noexcept : id_(other.id_), owned_(std::exchange(other.owned_, false)) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(id_, other.id_);
    std::swap(owned_, other.owned_);
    return *this;
  }
  ~Handle() {
    if (owned_) Release(id_);
  }

  Id id() const { return id_; }

 private:
  Id id_ = 0;
  bool owned_ = false;
};

template <typename T>
constexpr gaspi_datatype_t datatype() {
  if constexpr (std::is_same_v<T, float>) {
    return GASPI_TYPE_FLOAT;
  } else if constexpr (std::is_same_v<T, double>) {
    return GASPI_TYPE_DOUBLE;
  } else if constexpr (std::is_integral_v<T> && sizeof(T) == sizeof(int)) {
    return std::is_signed_v<T> ? GASPI_TYPE_INT : GASPI_TYPE_UINT;
  } else {
    static_assert(std::is_integral_v<T> && sizeof(T) == sizeof(long),
                  "reductions take float, double and integers of 32 or 64 bits");
    return std::is_signed_v<T> ? GASPI_TYPE_LONG : GASPI_TYPE_ULONG;
  }
}

// The elements of an array, a vector or a span, as bytes.
template <typename Elements>
auto bytes_of(Elements& elements) {
  const std::span view(elements);
  static_assert(Transferable<typename decltype(view)::value_type>);
  return std::pair(view.data(), view.size_bytes());
}

}  // namespace detail

/** This process's membership of the job. It must outlive the other objects of this header. */
class Runtime {
 public:
  Runtime() {
    detail::finished(gaspi_proc_init(GASPI_BLOCK), "gaspi_proc_init");
    gaspi_proc_rank(&rank_);
    gaspi_proc_num(&size_);
  }
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  /** Leaves the job in good order, unless an exception is ending it: the other ranks may be
   * waiting for this one, and must see the program's exit as a failure. */
  ~Runtime() {
    if (std::uncaught_exceptions() == exceptions_) gaspi_proc_term(GASPI_BLOCK);
  }

  Rank rank() const { return rank_; }
  Rank size() const { return size_; }

 private:
  Rank rank_ = 0;
  Rank size_ = 0;
  int exceptions_ = std::uncaught_exceptions();
};

/** A committed group. Its collectives take arrays, vectors or spans, in any memory. */
class Group {
 public:
  /** Every member makes the group, with the same ranks. */
  explicit Group(std::span<const Rank> members) {
    gaspi_group_t created = 0;
    detail::finished(gaspi_group_create(&created), "gaspi_group_create");
    handle_ = Handle(created);
    for (const Rank member : members) {
      detail::finished(gaspi_group_add(id(), member), "gaspi_group_add");
    }
    detail::finished(gaspi_group_commit(id(), GASPI_BLOCK), "gaspi_group_commit");
  }

  static Group all() { return Group(Handle(GASPI_GROUP_ALL, false)); }

  gaspi_group_t id() const { return handle_.id(); }

  std::size_t size() const {
    gaspi_number_t members = 0;
    detail::finished(gaspi_group_size(id(), &members), "gaspi_group_size");
    return members;
  }

  bool barrier(Timeout timeout = forever) const {
    return detail::finished(gaspi_barrier(id(), timeout.milliseconds()), "gaspi_barrier");
  }

  /** Combines the members' `values` element by element, in place. */
  template <typename Elements>
  bool allreduce(Elements&& values, gaspi_operation_t operation, Timeout timeout = forever) const {
    const std::span view(values);
    constexpr auto type = detail::datatype<typename decltype(view)::value_type>();
    return detail::finished(gaspix_allreduce(view.data(), view.data(), view.size(), operation, type,
                                             id(), timeout.milliseconds()),
                            "gaspix_allreduce");
  }

  /** Combines one number of each member. */
  template <typename T>
  T combine(T value, gaspi_operation_t operation) const {
    allreduce(std::span(&value, 1), operation);
    return value;
  }

  template <typename Elements>
  bool broadcast(Elements&& values, Rank root, Timeout timeout = forever) const {
    const auto [data, bytes] = detail::bytes_of(values);
    return detail::finished(gaspix_broadcast(data, bytes, root, id(), timeout.milliseconds()),
                            "gaspix_broadcast");
  }

  /** `all` has room for one `own` of each member. */
  template <typename Own, typename All>
  bool allgather(const Own& own, All&& all, Timeout timeout = forever) const {
    const auto [from, block] = detail::bytes_of(own);
    const auto [to, room] = detail::bytes_of(all);
    detail::require(room == block * size(), GASPI_ERR_INV_SIZE, "gaspix_allgather");
    return detail::finished(gaspix_allgather(from, to, block, id(), timeout.milliseconds()),
                            "gaspix_allgather");
  }

  /** Both hold one block for each member. */
  template <typename Send, typename Receive>
  bool alltoall(const Send& send, Receive&& receive, Timeout timeout = forever) const {
    const auto [from, bytes] = detail::bytes_of(send);
    const auto [to, room] = detail::bytes_of(receive);
    const std::size_t members = size();
    detail::require(room == bytes && std::size(send) % members == 0, GASPI_ERR_INV_SIZE,
                    "gaspix_alltoall");
    return detail::finished(
        gaspix_alltoall(from, to, bytes / members, id(), timeout.milliseconds()),
        "gaspix_alltoall");
  }

 private:
  using Handle = detail::Handle<gaspi_group_t, gaspi_group_delete>;

  explicit Group(Handle handle) : handle_(std::move(handle)) {}

  Handle handle_;
};

/** Elements in a segment of any rank. */
template <Transferable T>
struct Remote {
  Rank rank;
  gaspi_segment_id_t segment;
  gaspi_offset_t offset; /**< In bytes. */
  std::size_t size;      /**< In elements. */
};

/** Elements in a segment of this rank: a std::span that knows its place. */
template <Transferable T>
class Span : public std::span<T> {
 public:
  Span(std::span<T> elements, gaspi_segment_id_t segment, gaspi_offset_t offset)
      : std::span<T>(elements), segment_(segment), offset_(offset) {}

  gaspi_segment_id_t segment() const { return segment_; }
  gaspi_offset_t offset() const { return offset_; }

  /** `count` elements from `first` on. Throws unless they are all inside. */
  Span subspan(std::size_t first, std::size_t count) const {
    detail::require(first <= this->size() && count <= this->size() - first, GASPI_ERR_INV_LOC_OFF,
                    "subspan");
    return {std::span<T>::subspan(first, count), segment_, offset_ + first * sizeof(T)};
  }

  /** The same place in the same segment of another rank. */
  Remote<T> on(Rank rank) const { return {rank, segment_, offset_, this->size()}; }

 private:
  gaspi_segment_id_t segment_;
  gaspi_offset_t offset_;
};

struct Notification {
  gaspi_notification_id_t id;
  gaspi_notification_t value = 1; /**< Not 0. */
};

/** Memory that the members of a group can read and write. Every member makes it, with one id. */
class Segment {
 public:
  /** Allocates `bytes`, which start as zeros. */
  Segment(gaspi_segment_id_t id, std::size_t bytes, const Group& group = Group::all()) {
    detail::finished(
        gaspi_segment_create(id, bytes, group.id(), GASPI_BLOCK, GASPI_MEM_INITIALIZED),
        "gaspi_segment_create");
    adopt(id, bytes);
  }

  /** Uses the caller's memory, which must outlive the segment. */
  Segment(gaspi_segment_id_t id, std::span<std::byte> memory, const Group& group = Group::all()) {
    detail::finished(
        gaspi_segment_use(id, memory.data(), memory.size(), group.id(), GASPI_BLOCK, 0),
        "gaspi_segment_use");
    adopt(id, memory.size());
  }

  gaspi_segment_id_t id() const { return handle_.id(); }

  /** The segment from a byte offset on, as an array of T. */
  template <Transferable T>
  Span<T> as(gaspi_offset_t offset = 0) const {
    detail::require(offset <= memory_.size(), GASPI_ERR_INV_LOC_OFF, "as");
    std::byte* first = memory_.data() + offset;
    detail::require(reinterpret_cast<std::size_t>(first) % alignof(T) == 0, GASPI_ERR_UNALIGN_OFF,
                    "as");
    return {{reinterpret_cast<T*>(first), (memory_.size() - offset) / sizeof(T)}, id(), offset};
  }

  /** Waits for one of `count` notifications and clears it. Of several threads, one gets it. */
  std::optional<Notification> take(gaspi_notification_id_t first, gaspi_number_t count,
                                   Timeout timeout) const {
    detail::require(count > 0, GASPI_ERR_INV_NUM, "take");
    Notification taken{0, 0};
    while (taken.value == 0) {
      const gaspi_return_t result =
          gaspi_notify_waitsome(id(), first, count, &taken.id, timeout.milliseconds());
      if (!detail::finished(result, "gaspi_notify_waitsome")) return std::nullopt;
      detail::finished(gaspi_notify_reset(id(), taken.id, &taken.value), "gaspi_notify_reset");
    }
    return taken;
  }

  Notification take(gaspi_notification_id_t first, gaspi_number_t count = 1) const {
    return take(first, count, forever).value();
  }

 private:
  using Handle = detail::Handle<gaspi_segment_id_t, gaspi_segment_delete>;

  void adopt(gaspi_segment_id_t id, std::size_t bytes) {
    handle_ = Handle(id);
    void* memory = nullptr;
    detail::finished(gaspi_segment_ptr(id, &memory), "gaspi_segment_ptr");
    memory_ = {static_cast<std::byte*>(memory), bytes};
  }

  Handle handle_;
  std::span<std::byte> memory_;
};

/** A queue. A post that finds it full waits until there is room. */
class Queue {
 public:
  /** Makes a new queue, which delivers what it holds when it is destroyed. */
  Queue() {
    gaspi_queue_id_t created = 0;
    detail::finished(gaspi_queue_create(&created, GASPI_BLOCK), "gaspi_queue_create");
    handle_ = Handle(created);
  }

  /** Borrows a queue that exists, such as one of the eight that a job starts with. */
  explicit Queue(gaspi_queue_id_t id) : handle_(id, false) {}

  gaspi_queue_id_t id() const { return handle_.id(); }

  /** Both sides must have the same number of elements, here and in the other transfers. */
  template <typename T>
  void write(const Span<T>& from, const Remote<T>& to) const {
    transfer("gaspi_write", gaspi_write, from, to);
  }

  /** Also sets a notification of the remote segment, once the elements have landed. */
  template <typename T>
  void write(const Span<T>& from, const Remote<T>& to, Notification notification) const {
    transfer("gaspi_write_notify", gaspi_write_notify, from, to, notification.id,
             notification.value);
  }

  template <typename T>
  void read(const Remote<T>& from, const Span<T>& to) const {
    transfer("gaspi_read", gaspi_read, to, from);
  }

  /** Also sets a notification of the local segment to 1, once the elements have landed. */
  template <typename T>
  void read(const Remote<T>& from, const Span<T>& to, gaspi_notification_id_t notification) const {
    transfer("gaspi_read_notify", gaspi_read_notify, to, from, notification);
  }

  /** Sets a notification once this queue's earlier writes to that rank have landed. */
  void notify(Rank rank, gaspi_segment_id_t segment, Notification notification) const {
    post("gaspi_notify", gaspi_notify, segment, rank, notification.id, notification.value);
  }

  /** Waits until sources may be reused and reads have landed. */
  bool wait(Timeout timeout = forever) const {
    return detail::finished(gaspi_wait(id(), timeout.milliseconds()), "gaspi_wait");
  }

  /** Waits until the writes are visible at their targets. */
  bool flush(Timeout timeout = forever) const {
    return detail::finished(gaspix_flush(id(), GASPIX_ALL_RANKS, timeout.milliseconds()),
                            "gaspix_flush");
  }

 private:
  using Handle = detail::Handle<gaspi_queue_id_t, gaspi_queue_delete>;

  template <typename Call, typename... Arguments>
  void post(const char* name, Call call, Arguments... arguments) const {
    gaspi_return_t result = GASPI_SUCCESS;
    while ((result = call(arguments..., id(), GASPI_BLOCK)) == GASPI_QUEUE_FULL) wait();
    detail::finished(result, name);
  }

  template <typename Call, typename T, typename... Arguments>
  void transfer(const char* name, Call call, const Span<T>& local, const Remote<T>& remote,
                Arguments... arguments) const {
    detail::require(local.size() == remote.size, GASPI_ERR_INV_COMMSIZE, name);
    post(name, call, local.segment(), local.offset(), remote.rank, remote.segment, remote.offset,
         local.size_bytes(), arguments...);
  }

  Handle handle_;
};

}  // namespace gaspix

#endif
