// Memory that a program has bound cannot be mapped by its peers, so they copy to and from it by
// cross-memory attach. A small shared gate keeps them out once it is the program's again.
#pragma once

#include <sys/types.h>

#include <atomic>

#include "runtime/base/mapping.h"
#include "runtime/plugin/transport.h"

namespace gasket::shm {

class GatedMemory final : public LocalMemory {
 public:
  GatedMemory(const MemoryRange& range, Rank ranks);
  // Closes the gate, and waits for the copies that are past it.
  ~GatedMemory() override;

 private:
  Rank ranks_;
  FileDescriptor gate_file_;
  Mapping gate_;
};

class CrossMemory final : public RemoteMemory {
 public:
  // Null where the kernel denies this process access to the owner's memory.
  static std::unique_ptr<CrossMemory> attach(ByteView key, const FileDescriptor& gate_file,
                                             Rank self, Rank ranks);

  CrossMemory(pid_t owner, std::uintptr_t base, Mapping gate, Rank self)
      : owner_(owner), base_(base), gate_(std::move(gate)), self_(self) {}

  // A write or a read. Returns 0, or an errno value: ENOENT if the memory has been withdrawn.
  int copy(const Operation& operation) const;

 private:
  pid_t owner_;
  std::uintptr_t base_;
  Mapping gate_;
  Rank self_;
};

}  // namespace gasket::shm
