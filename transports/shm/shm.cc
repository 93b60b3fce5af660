// The transport between ranks of one host. The core does most of the work, through mappings.
#include <forward_list>
#include <mutex>
#include <optional>
#include <system_error>
#include <unordered_map>

#include "runtime/base/text.h"
#include "runtime/plugin/transport.h"
#include "transports/shm/cross_memory.h"
#include "transports/shm/ring.h"

namespace gasket::shm {
namespace {

enum class Access : std::uint64_t { mapping, cross_memory };

struct MappingKey {
  std::uint64_t size;
  std::uint64_t file_offset;
};

// A ring is made by its reader, at the writer's request. A descriptor that waits in a socket counts
// against a limit on all of the user's processes, so none is sent to a rank that may be stopped.
struct Signal {
  enum class Kind : std::uint32_t { ring_wanted, ring, wake_up };

  Kind kind;
  Lane lane;
};

struct MappedMemory final : RemoteMemory {
  explicit MappedMemory(Mapping owned) : mapping(std::move(owned)) { mapped = mapping.data(); }

  Mapping mapping;
};

class SharedMemory final : public Transport {
 public:
  explicit SharedMemory(TransportContext& context)
      : context_(context),
        uses_cross_memory_(context.services().text_setting("GASPI_SHM_CROSS_MEMORY") == "on") {}

  Capabilities capabilities() const override {
    return {.max_message = kMaxMessage, .maps_memory = true};
  }

  std::unique_ptr<LocalMemory> register_memory(const MemoryRange& range) override {
    if (range.file < 0) {
      auto memory = std::make_unique<GatedMemory>(range, context_.size());
      memory->key = ByteWriter().put(Access::cross_memory).put_raw(memory->key).take();
      return memory;
    }
    auto memory = std::make_unique<LocalMemory>();
    memory->key =
        ByteWriter().put(Access::mapping).put(MappingKey{range.size, range.file_offset}).take();
    memory->file = range.file;
    return memory;
  }

  std::unique_ptr<RemoteMemory> attach(Rank /*owner*/, ByteView key, FileDescriptor file) override {
    if (!file) throw_system_error("cannot receive shared memory", EMFILE);
    ByteReader reader(key);
    if (reader.get<Access>() == Access::mapping) {
      const auto [size, offset] = reader.get<MappingKey>();
      return std::make_unique<MappedMemory>(Mapping::shared(file.get(), size, offset));
    }
    if (!uses_cross_memory_) return nullptr;
    return CrossMemory::attach(reader.rest(), file, context_.rank(), context_.size());
  }

  std::size_t post(Lane lane, Rank peer, std::span<const Operation> operations,
                   const Message& trailer) override {
    for (const Operation& operation : operations) copy(peer, operation);
    if (trailer.empty()) return operations.size();
    RingWriter* ring = ring_to(lane, peer);
    if (ring == nullptr || !ring->write(trailer)) return operations.size();
    if (ring->must_wake_reader())
      context_.send_control(peer, bytes_of(Signal{Signal::Kind::wake_up, lane}));
    return operations.size() + 1;
  }

  bool progress() override {
    bool worked = false;
    for (Inbound* inbound = first_inbound_.load(std::memory_order_acquire); inbound != nullptr;
         inbound = inbound->next) {
      if (inbound->ring.has_message()) worked |= try_to_deliver(*inbound);
    }
    return worked;
  }

  void drain() override {
    const std::lock_guard lock(delivering_);
    for (Inbound* inbound = first_inbound_; inbound != nullptr; inbound = inbound->next) {
      deliver(*inbound, RingMemory::kCells);
    }
  }

  // A sender looks at the flag without a fence, which the core's poll after arming makes up for.
  bool arm() override {
    bool quiet = true;
    for (Inbound* inbound = first_inbound_; inbound != nullptr; inbound = inbound->next) {
      inbound->ring.ask_to_be_woken();
      quiet &= !inbound->ring.has_message();
    }
    return quiet;
  }

  void handle_control(ControlMessage message) override {
    const auto [kind, lane] = ByteReader(message.bytes).get<Signal>();
    try {
      if (kind == Signal::Kind::ring_wanted) make_ring(lane, message.sender);
      if (kind == Signal::Kind::ring) take_ring(lane, message.sender, message.file);
    } catch (const Error& error) {
      context_.link_failed(message.sender, error.what());
    }
  }

  void reset(Rank peer) override {
    const std::lock_guard lock(outbound_mutex_);
    for (Outbound& lane : outbound_) {
      const auto found = lane.rings.find(peer);
      if (found != lane.rings.end() && std::exchange(found->second, std::nullopt)) --open_rings_;
      lane.requested.erase(peer);
    }
  }

  Counters counters() const override { return {.connections = open_rings_}; }

 private:
  struct Inbound {
    Inbound(int file, Rank from, Inbound* older) : ring(file), sender(from), next(older) {}

    RingReader ring;
    Rank sender;
    Inbound* next;
  };

  // Only the lane's own posts change the table, under the mutex, so they may read it without.
  struct alignas(kCacheSeparation) Outbound {
    using Rings = std::unordered_map<Rank, std::optional<RingWriter>>;

    Rings rings;
    Rings::value_type* last_used = nullptr;
    Rings requested;  // always under the mutex; empty until the reader has answered
  };

  void copy(Rank peer, const Operation& operation) {
    const int error =
        operation.opcode == Opcode::flush
            ? 0
            : static_cast<const CrossMemory*>(operation.remote_memory)->copy(operation);
    if (error != 0 && error != ENOENT) {
      context_.link_failed(peer, text("shm cannot copy to or from its bound memory: {}",
                                      std::generic_category().message(error)));
    }
    // A write that meets its owner leaving is dropped, as it is a moment later.
    context_.completed(operation.cookie,
                       error == 0 || (error == ENOENT && operation.opcode == Opcode::write));
  }

  RingWriter* ring_to(Lane lane, Rank peer) {
    auto& [rings, last_used, requested] = outbound_[lane];
    if (last_used == nullptr || last_used->first != peer) {
      const auto found = rings.find(peer);
      last_used = found != rings.end() ? &*found : nullptr;
    }
    if (last_used != nullptr && last_used->second) [[likely]]
      return &*last_used->second;

    const std::lock_guard lock(outbound_mutex_);
    const auto [request, is_new] = requested.try_emplace(peer);
    if (is_new) context_.send_control(peer, bytes_of(Signal{Signal::Kind::ring_wanted, lane}));
    if (!request->second) return nullptr;
    RingWriter& ring = rings[peer].emplace(std::move(*request->second));
    requested.erase(request);
    ++open_rings_;
    return &ring;
  }

  void make_ring(Lane lane, Rank writer) {
    FileDescriptor file = create_memory_file("gasket-ring", sizeof(RingMemory));
    first_inbound_ = &inbound_.emplace_front(file.get(), writer, first_inbound_);
    context_.send_control(writer, bytes_of(Signal{Signal::Kind::ring, lane}), std::move(file));
  }

  void take_ring(Lane lane, Rank reader, const FileDescriptor& file) {
    if (!file) throw_system_error("cannot receive shared memory", EMFILE);
    const std::lock_guard lock(outbound_mutex_);
    Outbound::Rings& requested = outbound_.at(lane).requested;
    if (const auto found = requested.find(reader); found != requested.end()) {
      found->second.emplace(file.get());
    }
  }

  bool try_to_deliver(Inbound& inbound) {
    constexpr unsigned kMaxBurst = 16;
    const std::unique_lock lock(delivering_, std::try_to_lock);
    if (lock) deliver(inbound, kMaxBurst);
    return lock.owns_lock();
  }

  void deliver(Inbound& inbound, unsigned most) {
    for (unsigned count = 0; count < most && inbound.ring.has_message(); ++count) {
      inbound.ring.read([&](ByteView message) { context_.received(inbound.sender, message); });
    }
  }

  TransportContext& context_;
  const bool uses_cross_memory_;

  // Rings are added by the service thread and stay to the end, so pollers need no lock to look.
  std::forward_list<Inbound> inbound_;
  std::atomic<Inbound*> first_inbound_{nullptr};
  alignas(kCacheSeparation) SpinLock delivering_;

  std::array<Outbound, kLaneCount> outbound_;
  std::mutex outbound_mutex_;
  std::atomic<std::uint64_t> open_rings_{0};
};

Offer query(Services& /*services*/) {
  create_memory_file("gasket-probe", 0);
  return {100, "mapped memory between the ranks of a host", true};
}

std::unique_ptr<Transport> open(TransportContext& context) {
  return std::make_unique<SharedMemory>(context);
}

}  // namespace
}  // namespace gasket::shm

GASKET_COMPONENT(gasket::Transport, "shm", gasket::shm::query, gasket::shm::open);
