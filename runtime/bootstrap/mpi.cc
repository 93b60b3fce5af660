// Mixed mode: takes the ranks of MPI_COMM_WORLD. It calls the MPI library that the program has
// loaded and links none, so one build serves all families of binary interfaces.
#include <algorithm>
#include <array>
#include <thread>
#include <utility>

#include "runtime/base/text.h"
#include "runtime/bootstrap/running_mpi.h"
#include "runtime/plugin/bootstrap.h"

namespace gasket::launch {
namespace {

struct OpenMpiFamily {
  using Handle = void*;
  static Handle world() { return ::dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world"); }
  static Handle byte() { return ::dlsym(RTLD_DEFAULT, "ompi_mpi_byte"); }
};

// MPICH, MVAPICH, Intel MPI and Cray MPICH.
struct MpichFamily {
  using Handle = int;
  static Handle world() { return 0x44000000; }
  static Handle byte() { return 0x4c00010d; }
};

// The standard interface of MPI 5, whichever library offers it.
struct StandardFamily {
  using Handle = std::uintptr_t;
  static Handle world() { return 0x101; }
  static Handle byte() { return 0x247; }
};

template <typename... Arguments>
void call_mpi(const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(::dlsym(RTLD_DEFAULT, name));
  if (function == nullptr) throw Error(Status::bad_environment, text("this MPI lacks {}", name));
  if (const int code = function(arguments...); code != 0) {
    throw Error(Status::error, text("{} failed with code {}", name, code));
  }
}

template <typename Family>
class MpiBootstrap final : public Bootstrap {
 public:
  MpiBootstrap() {
    call_mpi("MPI_Comm_rank", Family::world(), &rank_);
    call_mpi("MPI_Comm_size", Family::world(), &size_);
    // A communicator of our own, since the program may use MPI between timed-out calls.
    call_mpi("MPI_Comm_idup", Family::world(), &shared_->communicator, &request_);
  }

  ~MpiBootstrap() override {
    if (step_ != Step::idle) {
      [[maybe_unused]] const auto* still_in_use_by_mpi = shared_.release();
    } else if (std::this_thread::get_id() == thread_ && mpi_is_running()) {
      try {
        call_mpi("MPI_Comm_free", &shared_->communicator);
      } catch (const Error&) {
        // MPI_Finalize frees it.
      }
    }
  }

  Rank rank() const override { return Rank(rank_); }
  Rank size() const override { return Rank(size_); }

  std::optional<std::vector<Bytes>> exchange(ByteView mine, const Deadline& deadline) override {
    if (!std::exchange(exchanging_, true)) shared_->mine = ByteWriter().put_bytes(mine).take();
    while (step_ == Step::idle || completes(deadline)) {
      if (step_ == Step::gathering_parts) return take_parts();
      step_ == Step::gathering_sizes ? gather_parts() : gather_sizes();
    }
    return std::nullopt;
  }

 private:
  using Handle = Family::Handle;
  enum class Step { duplicating, idle, gathering_sizes, gathering_parts };

  // What MPI reads and writes while a request is under way.
  struct Shared {
    Handle communicator{};
    Bytes mine;
    std::size_t my_size = 0;
    std::vector<std::size_t> sizes;
    Bytes parts;
  };

  bool completes(const Deadline& deadline) {
    while (true) {
      int done = 0;
      std::array<std::uint64_t, 8> status;
      call_mpi("MPI_Test", &request_, &done, status.data());
      if (done != 0 || deadline.passed()) return done != 0;
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }

  void gather(const void* mine, std::size_t size, void* all) {
    call_mpi("MPI_Iallgather", mine, int(size), Family::byte(), all, int(size), Family::byte(),
             shared_->communicator, &request_);
  }

  void gather_sizes() {
    shared_->my_size = shared_->mine.size();
    shared_->sizes.resize(size());
    gather(&shared_->my_size, sizeof shared_->my_size, shared_->sizes.data());
    step_ = Step::gathering_sizes;
  }

  void gather_parts() {
    shared_->mine.resize(std::ranges::max(shared_->sizes));
    shared_->parts.resize(shared_->mine.size() * size());
    gather(shared_->mine.data(), shared_->mine.size(), shared_->parts.data());
    step_ = Step::gathering_parts;
  }

  std::vector<Bytes> take_parts() {
    step_ = Step::idle;
    exchanging_ = false;
    std::vector<Bytes> all;
    for (ByteReader parts(shared_->parts); all.size() < size();) {
      const ByteView part = ByteReader(parts.get_raw(shared_->mine.size())).get_bytes();
      all.emplace_back(part.begin(), part.end());
    }
    return all;
  }

  int rank_ = 0;
  int size_ = 0;
  std::thread::id thread_ = std::this_thread::get_id();  // no other may be allowed to call MPI
  std::unique_ptr<Shared> shared_ = std::make_unique<Shared>();
  Handle request_{};
  Step step_ = Step::duplicating;
  bool exchanging_ = false;
};

// A library that is built for its own interface gives -1.
bool has_standard_interface() {
  constexpr const char* kQuestion = "MPI_Abi_get_version";
  int major = -1;
  int minor = -1;
  if (::dlsym(RTLD_DEFAULT, kQuestion) != nullptr) call_mpi(kQuestion, &major, &minor);
  return major > 0;
}

Offer query_mpi(Services&) {
  if (!mpi_is_running()) return Offer::decline("the program has not called MPI_Init");
  if (has_standard_interface()) return {90, "the standard interface of MPI 5"};
  if (OpenMpiFamily::world() != nullptr) return {90, "Open MPI"};
  constexpr std::size_t kMaxVersionLength = 8192;
  std::string version(kMaxVersionLength, '\0');
  int length = 0;
  call_mpi("MPI_Get_library_version", version.data(), &length);
  for (const char* name : {"MPICH", "MVAPICH", "Intel(R) MPI"}) {
    if (version.contains(name)) return {90, name};
  }
  return Offer::decline("the program's MPI is of neither Open MPI's nor MPICH's family");
}

std::unique_ptr<Bootstrap> open_mpi_bootstrap(Services&) {
  if (has_standard_interface()) return std::make_unique<MpiBootstrap<StandardFamily>>();
  if (OpenMpiFamily::world() != nullptr) return std::make_unique<MpiBootstrap<OpenMpiFamily>>();
  return std::make_unique<MpiBootstrap<MpichFamily>>();
}

}  // namespace
}  // namespace gasket::launch

GASKET_COMPONENT(gasket::Bootstrap, "mpi", gasket::launch::query_mpi,
                 gasket::launch::open_mpi_bootstrap);
