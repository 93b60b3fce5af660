// A transport that takes every liberty that the interface allows, as EFA and others do: writes
// land late, later writes, reads and messages overtake them until then, transfers are
// short, and posts are accepted in part. The conformance suite passes on it only if the core makes
// up for all of that.
#include <sys/prctl.h>
#include <sys/uio.h>

#include "examples/transport/relay.h"
#include "runtime/base/deadline.h"

namespace relay {
namespace {

struct Place {
  std::uint64_t process;
  std::uint64_t address;
};

struct PlacedMemory final : RemoteMemory {
  Place place;
};

bool copy_across(bool writes, Place place, void* local, std::size_t size) {
  const iovec here{local, size};
  const iovec there{reinterpret_cast<void*>(place.address), size};
  return (writes ? ::process_vm_writev : ::process_vm_readv)(pid_t(place.process), &here, 1, &there,
                                                             1, 0) == ssize_t(size);
}

class Laggard final : public Relay {
 public:
  using Relay::Relay;

  Capabilities capabilities() const override {
    return {.max_transfer = 30011, .max_message = 4096, .ordered = false};
  }

  std::unique_ptr<LocalMemory> register_memory(const MemoryRange& range) override {
    auto memory = std::make_unique<LocalMemory>();
    const Place place{std::uint64_t(::getpid()), reinterpret_cast<std::uintptr_t>(range.base)};
    memory->key = ByteWriter().put(place).take();
    return memory;
  }

  std::unique_ptr<RemoteMemory> attach(Rank, ByteView key, FileDescriptor) override {
    auto memory = std::make_unique<PlacedMemory>();
    memory->place = ByteReader(key).get<Place>();
    return memory;
  }

  std::size_t post(Lane lane, Rank peer, std::span<const Operation> operations,
                   const Message& message) override {
    constexpr std::size_t kMostAtOnce = 3;
    const auto accepted = operations.first(std::min(operations.size(), kMostAtOnce));
    for (const Operation& operation : accepted) perform(operation);
    if (accepted.size() < operations.size() || message.empty()) return accepted.size();
    return accepted.size() + Relay::post(lane, peer, {}, message);
  }

  void request_completion(Lane, Rank) override {
    const std::lock_guard lock(held_mutex_);
    due_ = std::min(due_, Clock::now() + std::chrono::milliseconds(1));
  }

  bool progress() override {
    {
      const std::lock_guard lock(held_mutex_);
      if (Clock::now() >= due_) land_writes();
    }
    return Relay::progress();
  }

  bool arm() override {
    const std::lock_guard lock(held_mutex_);
    return held_.empty() && Relay::arm();
  }

 private:
  struct HeldWrite {
    Place place;
    Operation operation;
  };

  void perform(const Operation& operation) {
    const std::lock_guard lock(held_mutex_);
    if (operation.opcode == Opcode::flush) {
      land_writes();
      return context_.completed(operation.cookie, true);
    }
    Place place = static_cast<const PlacedMemory*>(operation.remote_memory)->place;
    place.address += operation.remote_offset;
    if (operation.opcode == Opcode::read) return finish(place, operation);
    if (held_.empty()) due_ = Clock::now() + std::chrono::milliseconds(50);
    held_.push_front({place, operation});
    context_.wake();
  }

  void finish(Place place, const Operation& operation) {
    const bool writes = operation.opcode == Opcode::write;
    context_.completed(operation.cookie,
                       copy_across(writes, place, operation.local, operation.size));
  }

  void land_writes() {
    for (const auto& [place, operation] : held_) finish(place, operation);
    held_.clear();
  }

  std::mutex held_mutex_;
  std::deque<HeldWrite> held_;  // the newest lands first
  Clock::time_point due_;
};

Offer query_laggard(Services& /*services*/) { return {1, "late writes, for tests"}; }

std::unique_ptr<Transport> open_laggard(TransportContext& context) {
  ::prctl(PR_SET_PTRACER, ::getppid(), 0, 0, 0);
  return std::make_unique<Laggard>(context);
}

}  // namespace
}  // namespace relay

GASKET_COMPONENT(gasket::Transport, "laggard", relay::query_laggard, relay::open_laggard);
