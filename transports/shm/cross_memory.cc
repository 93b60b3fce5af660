#include "transports/shm/cross_memory.h"

#include <sys/prctl.h>
#include <sys/uio.h>

namespace gasket::shm {
namespace {

struct Gate {
  struct Visitor {
    std::atomic<pid_t> process;
    std::atomic<std::uint32_t> copies;
  };

  static std::size_t size(Rank ranks) { return sizeof(Gate) + ranks * sizeof(Visitor); }
  static Gate& in(const Mapping& mapping) { return *reinterpret_cast<Gate*>(mapping.data()); }
  Visitor& visitor(Rank rank) { return reinterpret_cast<Visitor*>(this + 1)[rank]; }

  std::atomic<bool> closed;
  std::uint64_t probe;
};

struct CrossMemoryKey {
  std::uint64_t owner;
  std::uint64_t base;
  std::uint64_t probe_address;
};

// Returns 0 or an errno value.
int copy_across(bool writes, pid_t process, void* local, std::uintptr_t remote, std::size_t size) {
  while (size > 0) {
    const iovec here{local, size};
    const iovec there{reinterpret_cast<void*>(remote), size};
    const ssize_t copied =
        (writes ? ::process_vm_writev : ::process_vm_readv)(process, &here, 1, &there, 1, 0);
    if (copied < 0) return errno;
    local = static_cast<std::byte*>(local) + copied;
    remote += std::size_t(copied);
    size -= std::size_t(copied);
  }
  return 0;
}

// Unlike kill(2), this takes a zombie for dead.
bool has_ended(pid_t process) {
  std::byte unused;
  return copy_across(false, process, &unused, 0, 1) == ESRCH;
}

}  // namespace

GatedMemory::GatedMemory(const MemoryRange& range, Rank ranks)
    : ranks_(ranks),
      gate_file_(create_memory_file("gasket-gate", Gate::size(ranks))),
      gate_(Mapping::shared(gate_file_.get(), Gate::size(ranks))) {
  // Under Yama, this admits the launcher's descendants and nobody else.
  if (::getppid() > 1) ::prctl(PR_SET_PTRACER, ::getppid(), 0, 0, 0);
  Gate& gate = Gate::in(gate_);
  checked(::getentropy(&gate.probe, sizeof gate.probe), "cannot get random bytes");
  key = ByteWriter()
            .put(CrossMemoryKey{std::uint64_t(::getpid()),
                                reinterpret_cast<std::uintptr_t>(range.base),
                                reinterpret_cast<std::uintptr_t>(&gate.probe)})
            .take();
  file = gate_file_.get();
}

GatedMemory::~GatedMemory() {
  Gate& gate = Gate::in(gate_);
  gate.closed = true;
  for (Rank rank = 0; rank < ranks_; ++rank) {
    const Gate::Visitor& visitor = gate.visitor(rank);
    // No deadline: a stopped peer would go on with its copy when it is continued.
    while (visitor.copies != 0 && !has_ended(visitor.process)) ::usleep(200);
  }
}

std::unique_ptr<CrossMemory> CrossMemory::attach(ByteView key, const FileDescriptor& gate_file,
                                                 Rank self, Rank ranks) {
  const auto where = ByteReader(key).get<CrossMemoryKey>();
  const auto owner = pid_t(where.owner);
  Mapping gate = Mapping::shared(gate_file.get(), Gate::size(ranks));
  Gate::in(gate).visitor(self).process = ::getpid();

  // The value also shows that the id names the owner, and not a process of another namespace.
  std::uint64_t seen = 0;
  const bool allowed = copy_across(false, owner, &seen, where.probe_address, sizeof seen) == 0 &&
                       seen == Gate::in(gate).probe &&
                       copy_across(true, owner, &seen, 0, sizeof seen) == EFAULT;
  return allowed ? std::make_unique<CrossMemory>(owner, where.base, std::move(gate), self)
                 : nullptr;
}

int CrossMemory::copy(const Operation& operation) const {
  Gate& gate = Gate::in(gate_);
  ++gate.visitor(self_).copies;
  const int error = gate.closed
                        ? ENOENT
                        : copy_across(operation.opcode == Opcode::write, owner_, operation.local,
                                      base_ + operation.remote_offset, operation.size);
  --gate.visitor(self_).copies;
  return error;
}

}  // namespace gasket::shm
