#include "test/softroce/verbs_watch.h"

#include <dlfcn.h>

#include <atomic>
#include <list>
#include <mutex>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace {

std::atomic<ibv_qp*> watched_pair;
std::atomic<bool> grants_inline_data = true;
std::mutex watched_path_mutex;
ibv_qp_attr watched_path;
std::atomic<decltype(ibv_context_ops::post_send)> post_in_provider;
std::atomic<std::size_t> longest_posted;

using std::chrono::milliseconds;

// A work request that the adapter gets later, with all that it points to.
struct HeldRequest {
  explicit HeldRequest(const ibv_send_wr& posted)
      : request(posted), parts(posted.sg_list, posted.sg_list + posted.num_sge) {
    request.next = nullptr;
    request.sg_list = parts.data();
    if ((request.send_flags & IBV_SEND_INLINE) == 0) return;
    for (ibv_sge& part : parts) {
      const std::string& copy =
          inline_data.emplace_back(reinterpret_cast<char*>(part.addr), part.length);
      part.addr = reinterpret_cast<std::uintptr_t>(copy.data());
    }
  }

  ibv_send_wr request;
  std::vector<ibv_sge> parts;
  std::list<std::string> inline_data;
};

std::mutex held_mutex;
std::atomic<bool> holds_back;
ibv_qp* held_pair;
std::list<HeldRequest> held_requests;
std::jthread releaser;

bool hold_back(ibv_qp* pair, const ibv_send_wr* request) {
  const std::lock_guard guard(held_mutex);
  if (!holds_back || (held_pair != nullptr && held_pair != pair)) return false;
  held_pair = pair;
  for (; request != nullptr; request = request->next) held_requests.emplace_back(*request);
  return true;
}

void release_held_requests() {
  const std::lock_guard guard(held_mutex);
  for (HeldRequest& held : held_requests) {
    ibv_send_wr* refused = nullptr;
    post_in_provider.load()(held_pair, &held.request, &refused);
  }
  held_requests.clear();
  held_pair = nullptr;
  holds_back = false;
}

std::atomic<decltype(ibv_context_ops::poll_cq)> poll_in_provider;
std::atomic<milliseconds> stall_time;
std::atomic<bool> stalls;

int watch_poll(ibv_cq* queue, int most, ibv_wc* entries) {
  const int count = poll_in_provider.load()(queue, most, entries);
  if (count <= 0 || entries->opcode != IBV_WC_RECV_RDMA_WITH_IMM) return count;
  if (const milliseconds time = stall_time.exchange({}); time != milliseconds()) {
    stalls = true;
    std::this_thread::sleep_for(time);
    stalls = false;
  }
  return count;
}

int watch_post(ibv_qp* pair, ibv_send_wr* first, ibv_send_wr** refused) {
  for (const ibv_send_wr* request = first; request != nullptr; request = request->next) {
    std::size_t size = 0;
    for (const ibv_sge& part : std::span(request->sg_list, request->num_sge)) size += part.length;
    std::size_t longest = longest_posted;
    while (size > longest && !longest_posted.compare_exchange_weak(longest, size)) continue;
  }
  return hold_back(pair, first) ? 0 : post_in_provider.load()(pair, first, refused);
}

template <typename Function>
Function* in_libibverbs(const char* name) {
  return reinterpret_cast<Function*>(::dlvsym(RTLD_NEXT, name, "IBVERBS_1.1"));
}

}  // namespace

[[gnu::visibility("default")]] ibv_qp* ibv_create_qp(ibv_pd* pd, ibv_qp_init_attr* qp_init_attr) {
  if (!grants_inline_data) qp_init_attr->cap.max_inline_data = 0;
  ibv_qp* pair = in_libibverbs<decltype(ibv_create_qp)>("ibv_create_qp")(pd, qp_init_attr);
  if (!grants_inline_data) qp_init_attr->cap.max_inline_data = 0;
  if (post_in_provider == nullptr) {
    post_in_provider = std::exchange(pd->context->ops.post_send, watch_post);
    poll_in_provider = pd->context->ops.poll_cq;
    pd->context->ops.poll_cq = watch_poll;
  }
  return watched_pair = pair;
}

[[gnu::visibility("default")]] int ibv_modify_qp(ibv_qp* qp, ibv_qp_attr* attr, int attr_mask) {
  if ((attr_mask & IBV_QP_AV) != 0) {
    const std::lock_guard guard(watched_path_mutex);
    watched_path = *attr;
  }
  return in_libibverbs<decltype(ibv_modify_qp)>("ibv_modify_qp")(qp, attr, attr_mask);
}

namespace gasket::test {

ibv_qp* newest_queue_pair() { return watched_pair; }

ibv_qp_attr newest_path() {
  const std::lock_guard guard(watched_path_mutex);
  return watched_path;
}

std::size_t longest_request() { return longest_posted; }

void hold_back_next_queue_pair(milliseconds time) {
  holds_back = true;
  releaser = std::jthread([time] {
    std::this_thread::sleep_for(time);
    release_held_requests();
  });
}

bool is_holding_back() {
  const std::lock_guard guard(held_mutex);
  return !held_requests.empty();
}

void stall_next_immediate(milliseconds time) { stall_time = time; }
bool is_stalling() { return stalls; }

void grant_no_inline_data() { grants_inline_data = false; }

}  // namespace gasket::test
