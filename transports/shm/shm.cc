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

enum class Signal : std::uint8_t { new_ring, wake_up };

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
    if (ring->must_wake_reader()) context_.send_control(peer, bytes_of(Signal::wake_up));
    return operations.size() + 1;
  }

  bool progress() override {
    bool worked = false;
    for (Inbound* inbound = first_inbound_.load(std::memory_order_acquire); inbound != nullptr;
         inbound = inbound->next) {
      if (inbound->ring.has_message()) worked |= deliver(*inbound);
    }
    return worked;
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
    if (ByteReader(message.bytes).get<Signal>() != Signal::new_ring) return;
    try {
      if (!message.file) throw_system_error("cannot receive shared memory", EMFILE);
      first_inbound_ = &inbound_.emplace_front(message.file.get(), message.sender, first_inbound_);
    } catch (const Error& error) {
      context_.link_failed(message.sender, error.what());
    }
  }

  void reset(Rank peer) override {
    const std::lock_guard lock(outbound_mutex_);
    for (Outbound& lane : outbound_) {
      const auto found = lane.rings.find(peer);
      if (found != lane.rings.end() && std::exchange(found->second, std::nullopt)) --open_rings_;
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
    auto& [rings, last_used] = outbound_[lane];
    if (last_used == nullptr || last_used->first != peer) {
      const auto found = rings.find(peer);
      last_used = found != rings.end() ? &*found : nullptr;
    }
    if (last_used != nullptr && last_used->second) [[likely]]
      return &*last_used->second;
    try {
      FileDescriptor file = create_memory_file("gasket-ring", sizeof(RingMemory));
      const std::lock_guard lock(outbound_mutex_);
      RingWriter& ring = rings[peer].emplace(file.get());
      ++open_rings_;
      context_.send_control(peer, bytes_of(Signal::new_ring), std::move(file));
      return &ring;
    } catch (const Error& error) {
      context_.link_failed(peer, error.what());
      return nullptr;
    }
  }

  bool deliver(Inbound& inbound) {
    constexpr int kMaxBurst = 16;
    const std::unique_lock lock(delivering_, std::try_to_lock);
    if (!lock) return false;
    for (int count = 0; count < kMaxBurst && inbound.ring.has_message(); ++count) {
      inbound.ring.read([&](ByteView message) { context_.received(inbound.sender, message); });
    }
    return true;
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
