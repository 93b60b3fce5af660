#include "test/softroce/verbs_watch.h"

#include <dlfcn.h>

#include <atomic>
#include <mutex>
#include <span>
#include <utility>

namespace {

std::atomic<ibv_qp*> watched_pair;
std::atomic<bool> grants_inline_data = true;
std::mutex watched_path_mutex;
ibv_qp_attr watched_path;
std::atomic<decltype(ibv_context_ops::post_send)> post_in_provider;
std::atomic<std::size_t> longest_posted;

int watch_post(ibv_qp* pair, ibv_send_wr* first, ibv_send_wr** refused) {
  for (const ibv_send_wr* request = first; request != nullptr; request = request->next) {
    std::size_t size = 0;
    for (const ibv_sge& part : std::span(request->sg_list, request->num_sge)) size += part.length;
    std::size_t longest = longest_posted;
    while (size > longest && !longest_posted.compare_exchange_weak(longest, size)) continue;
  }
  return post_in_provider.load()(pair, first, refused);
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

void grant_no_inline_data() { grants_inline_data = false; }

}  // namespace gasket::test
