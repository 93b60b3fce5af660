// Ordinary mistakes and habits of programs, and the limits that sites put on them.
#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <list>

#include "runtime/base/file_descriptor.h"
#include "test/failure/ranks/scenario.h"

namespace gasket::test {
namespace {

void set_limit(decltype(RLIMIT_AS) resource, rlim_t value) {
  const rlimit limit{value, value};
  require(::setrlimit(resource, &limit) == 0, "the limit is set");
}

// Root may have any number of descriptors in sockets.
void limit_descriptors_as_for_a_user(rlim_t count) {
  set_limit(RLIMIT_NOFILE, count);
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  require(::syscall(SYS_capset, &header, none.data()) == 0, "all capabilities are dropped");
}

// before|after: when the standard streams are closed, in relation to gaspi_proc_init.
const Scenario closed_streams("closed_streams", [](const Arguments& arguments) {
  if (arguments.at(0) == "after") join_job();
  std::array<FileDescriptor, 3> originals;
  for (int stream = 0; stream < 3; ++stream) originals[stream] = FileDescriptor::duplicate(stream);
  for (int stream = 0; stream < 3; ++stream) ::close(stream);
  if (arguments.at(0) == "before") join_job();

  make_lasting_segment(10, kKiB, Memory::allocated);
  work_a_little();
  bool are_closed = true;
  for (int stream = 0; stream < 3; ++stream) {
    are_closed &= ::write(stream, "overrun!", 8) < 0 && errno == EBADF;
    are_closed &= ::read(stream, nullptr, 0) < 0 && errno == EBADF;
  }
  for (int stream = 0; stream < 3; ++stream) ::dup2(originals[stream].get(), stream);
  require(are_closed, "the standard streams lead nowhere");
  require_pattern(address_of(10), kKiB, {my_rank()});
  work_a_little();
  leave_job();
});

bool faults_on_store(std::byte* address) {
  const pid_t child = ::fork();
  if (child == 0) {
    ::signal(SIGSEGV, [](int) { ::_exit(1); });
    *reinterpret_cast<volatile std::uint32_t*>(address) = 1;
    ::_exit(0);
  }
  int status = 0;
  require(::waitpid(child, &status, 0) == child && WIFEXITED(status), "the child ends");
  return WEXITSTATUS(status) == 1;
}

void require_guards_around(gaspi_segment_id_t segment, std::size_t size) {
  require(faults_on_store(address_of(segment) + size), "a store past the end faults");
  require(faults_on_store(address_of(segment) - 4), "a store before the start faults");
  require(!faults_on_store(address_of(segment) + size - 4), "the last word is the segment's");
}

const Scenario overrun("overrun", [](const Arguments&) {
  const auto size = std::size_t(::getpagesize());
  join_job();
  for (const gaspi_segment_id_t segment : {0, 1})
    make_lasting_segment(segment, size, Memory::allocated);
  for (const gaspi_segment_id_t segment : {0, 1}) {
    require_guards_around(segment, size);
    gaspi_pointer_t mapped = nullptr;
    ok(gaspix_segment_map(segment, next_rank(), &mapped, GASPI_BLOCK));
    require(mapped == nullptr || faults_on_store(static_cast<std::byte*>(mapped) + size),
            "a store past the end of a peer's segment faults");
    barrier();
    require(!any_notification_set(segment), "no notification is set");
  }
  leave_job();
});

const Scenario file_size_limit("file_size_limit", [](const Arguments&) {
  constexpr std::size_t kSize = 4 * kMiB;
  set_limit(RLIMIT_FSIZE, kSize / 2);
  join_job();
  for (const gaspi_alloc_t policy : {GASPI_MEM_UNINITIALIZED, GASPI_MEM_INITIALIZED}) {
    ok(gaspi_segment_create(0, kSize, GASPI_GROUP_ALL, GASPI_BLOCK, policy));
    require_guards_around(0, kSize);
    generate({address_of(0), kKiB}, {my_rank()});
    ok(gaspi_write_notify(0, 0, next_rank(), 0, kSize - kKiB, kKiB, 0, 1, 0, GASPI_BLOCK));
    take(0, 0);
    require_pattern(address_of(0) + kSize - kKiB, kKiB, {previous_rank()});
    wait_for_queue();
    barrier();
    ok(gaspi_segment_delete(0));
  }
  leave_job();
});

const Scenario term_without_timeout("term_without_timeout", [](const Arguments&) {
  join_job();
  barrier();
  ok(gaspi_proc_term(GASPI_TEST));
});

// More than 64 ranks, which all use every queue towards rank 0 while that is stopped.
const Scenario queues_to_a_stopped_rank("queues_to_a_stopped_rank", [](const Arguments&) {
  constexpr int kQueues = 16;
  static std::atomic<int> handled;
  limit_descriptors_as_for_a_user(1024);
  join_job();
  std::list<Queue> further_queues(kQueues - value_of(gaspi_queue_num));
  ok(gaspix_handler_set(
      0, [](gaspi_rank_t, const void*, gaspi_size_t, void*) { ++handled; }, nullptr));
  ok(gaspi_proc_ping(0, GASPI_BLOCK));  // a descriptor is sent only on an established connection
  const pid_t process = process_of(0);
  if (my_rank() != 0) {
    const Group healthy(all_ranks_but(0));
    std::optional<Stopped> stopped;
    if (my_rank() == 1) stopped.emplace(process);
    barrier(healthy);
    for (int queue = 0; queue < kQueues; ++queue)
      ok(gaspix_send(0, 0, &queue, sizeof queue, queue));
    barrier(healthy);
    const Segment segment(0, 8, {.group = healthy});
    notify(segment, my_rank() % (rank_count() - 1) + 1, 0);
    take(segment, 0);
  }
  for (int queue = 0; queue < kQueues; ++queue) wait_for_queue(queue);
  barrier();
  require(handled == (my_rank() == 0 ? kQueues * (rank_count() - 1) : 0),
          "every message is handled");
  further_queues.clear();
  leave_job();
});

// Fills a socket with descriptors until the kernel refuses more of this user's.
std::array<FileDescriptor, 2> use_up_descriptors_in_flight() {
  std::array<int, 2> ends{};
  require(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0, "there is a socket");
  // All are descriptor 0.
  constexpr std::size_t kFilesSize = 32 * sizeof(int);
  alignas(cmsghdr) std::array<std::byte, CMSG_SPACE(kFilesSize)> rights{};
  const cmsghdr header{CMSG_LEN(kFilesSize), SOL_SOCKET, SCM_RIGHTS};
  std::memcpy(rights.data(), &header, sizeof header);
  char byte = 0;
  iovec part{&byte, 1};
  const msghdr message{nullptr, 0, &part, 1, &rights, sizeof rights, 0};
  while (::sendmsg(ends[0], &message, MSG_DONTWAIT) == 1) continue;
  require(errno == ETOOMANYREFS, "the limit is reached");
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

// Two ranks on shm. Rank 1 cannot pass on its segment, first for a moment and then for good.
const Scenario descriptors_in_flight("descriptors_in_flight", [](const Arguments&) {
  limit_descriptors_as_for_a_user(256);
  join_job();
  for (const gaspi_segment_id_t segment : {0, 1, 2})
    make_lasting_segment(segment, 8, Memory::allocated);
  notify(0, next_rank(), 0);
  take(0, 0);
  for (const gaspi_segment_id_t segment : {1, 2}) {
    if (my_rank() == 0) {
      take(0, segment);
      notify(segment, 1, 0);
      returns(segment == 1 ? GASPI_SUCCESS : GASPI_ERROR, gaspi_wait(0, GASPI_BLOCK));
      continue;
    }
    if (segment == 2) take(1, 0);
    const auto held = use_up_descriptors_in_flight();
    notify(0, 0, segment);
    segment == 1 ? sleep_milliseconds(100) : sleep_until([] { return !corrupt_ranks().empty(); });
  }
  leave_job();
});

}  // namespace
}  // namespace gasket::test
