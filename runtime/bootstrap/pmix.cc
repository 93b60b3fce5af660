// Joins a job through PMIx: srun --mpi=pmix, Open MPI's mpirun, and others.
#include <pmix.h>
#include <unistd.h>

#include <cstdio>
#include <future>

#include "runtime/base/blocked_signals.h"
#include "runtime/bootstrap/environment.h"
#include "runtime/bootstrap/pmix_roll_call.h"
#include "runtime/bootstrap/vigil.h"
#include "runtime/plugin/bootstrap.h"

namespace gasket::launch {
namespace {

// The connection lasts as long as the process, which may join again. Launchers take a process that
// ends without closing it for dead, and so it stays open if the rank has not finished.
struct PmixClient {
  pmix_proc_t self;
  pid_t owner;
  unsigned exchanges;
  bool in_job;
  bool in_fence;
} pmix_client;

[[gnu::destructor]] void close_pmix_client() {
  if (pmix_client.owner != ::getpid()) return;
  if (pmix_client.in_fence) {
    // The job can never start now, and Slurm would leave the other ranks waiting.
    std::fflush(nullptr);
    ::PMIx_Abort(1, "a rank has ended during gaspi_proc_init", nullptr, 0);
  } else if (!pmix_client.in_job) {
    ::PMIx_Finalize(nullptr, 0);
  }
}

void check_pmix(pmix_status_t status, std::string_view action) {
  if (status == PMIX_SUCCESS) return;
  throw Error(Status::bad_environment,
              text("cannot {} through PMIx: {}", action, ::PMIx_Error_string(status)));
}

pmix_status_t open_pmix_client() {
  const BlockedSignals blocked;  // PMIx starts a thread
  return ::PMIx_Init(&pmix_client.self, nullptr, 0);
}

struct ReleasePmixValue {
  void operator()(pmix_value_t* value) const { PMIX_VALUE_RELEASE(value); }
};

// A fence may succeed without a rank that has died, whose key would then be awaited for ever.
auto get_pmix_value(pmix_rank_t rank, const char* key, pmix_data_type_t type) {
  constexpr int kSeconds = 60;
  pmix_info_t timeout{};
  ::PMIx_Info_load(&timeout, PMIX_TIMEOUT, &kSeconds, PMIX_INT);
  pmix_proc_t owner = pmix_client.self;
  owner.rank = rank;
  pmix_value_t* found = nullptr;
  check_pmix(::PMIx_Get(&owner, key, &timeout, 1, &found), text("read {}", key));
  std::unique_ptr<pmix_value_t, ReleasePmixValue> value(found);
  if (value->type != type) check_pmix(PMIX_ERR_TYPE_MISMATCH, text("read {}", key));
  return value;
}

class PmixBootstrap final : public Bootstrap {
 public:
  static Offer query(Services&) {
    if (variable("PMIX_NAMESPACE").empty()) return Offer::decline("not started through PMIx");
    return {60, ::PMIx_Get_version()};
  }
  static std::unique_ptr<Bootstrap> open(Services& services) {
    return std::make_unique<PmixBootstrap>(services);
  }

  explicit PmixBootstrap(Services& services) {
    if (pmix_client.in_fence) check_pmix(PMIX_ERR_UNREACH, "meet a rank that has ended");
    if (pmix_client.owner == 0) {
      check_pmix(open_pmix_client(), "reach the launcher");
      pmix_client.owner = ::getpid();
    }
    size_ = get_pmix_value(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE, PMIX_UINT32)->data.uint32;
    pmix_client.in_job = true;
    vigil_.emplace(services, pmix_client.self.rank,
                   [] { return finds_an_ended_rank(pmix_client.self); });
  }

  Rank rank() const override { return pmix_client.self.rank; }
  Rank size() const override { return size_; }

  std::optional<std::vector<Bytes>> exchange(ByteView mine, const Deadline& deadline) override {
    if (!fenced_.valid()) publish(mine);
    const auto fence_ends = [this](const Deadline& limit) {
      return fenced_.wait_for(limit.remaining()) == std::future_status::ready;
    };
    if (!vigil_->keep(deadline, fence_ends)) return std::nullopt;
    pmix_client.in_fence = false;
    check_pmix(fenced_.get(), "meet the other ranks");
    std::vector<Bytes> all;
    for (Rank peer = 0; peer < size_; ++peer) {
      const auto value = get_pmix_value(peer, key_.c_str(), PMIX_BYTE_OBJECT);
      const ByteView bytes =
          ByteReader(std::as_bytes(std::span(value->data.bo.bytes, value->data.bo.size)))
              .get_bytes();
      all.emplace_back(bytes.begin(), bytes.end());
    }
    return all;
  }

  void report(Report what) override {
    if (what == Report::finished) pmix_client.in_job = false;
  }

 private:
  // PMIx reads `collect` and calls back from its own thread, perhaps after we have gone.
  struct Fence {
    pmix_info_t collect{};
    std::promise<pmix_status_t> done;

    static void complete(pmix_status_t status, void* fence) {
      std::unique_ptr<Fence>(static_cast<Fence*>(fence))->done.set_value(status);
    }
  };

  void publish(ByteView mine) {
    key_ = text("gasket.{}", pmix_client.exchanges++);
    Bytes never_empty = ByteWriter().put_bytes(mine).take();
    pmix_value_t value{};
    value.type = PMIX_BYTE_OBJECT;
    value.data.bo = {reinterpret_cast<char*>(never_empty.data()), never_empty.size()};
    check_pmix(::PMIx_Put(PMIX_GLOBAL, key_.c_str(), &value), "publish an address");
    check_pmix(::PMIx_Commit(), "publish an address");

    pmix_client.in_fence = true;
    auto* fence = new Fence;
    fenced_ = fence->done.get_future();
    const bool yes = true;
    ::PMIx_Info_load(&fence->collect, PMIX_COLLECT_DATA, &yes, PMIX_BOOL);
    const pmix_status_t status =
        ::PMIx_Fence_nb(nullptr, 0, &fence->collect, 1, Fence::complete, fence);
    if (status != PMIX_SUCCESS) {
      Fence::complete(status == PMIX_OPERATION_SUCCEEDED ? PMIX_SUCCESS : status, fence);
    }
  }

  Rank size_ = 0;
  std::optional<Vigil> vigil_;
  std::string key_;
  std::future<pmix_status_t> fenced_;
};

}  // namespace
}  // namespace gasket::launch

GASKET_COMPONENT(gasket::Bootstrap, "pmix", gasket::launch::PmixBootstrap::query,
                 gasket::launch::PmixBootstrap::open);
