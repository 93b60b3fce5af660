// The interface between the core and a way of moving bytes. A transport knows nothing of groups,
// collectives, notifications or GASPI's types. It states what it can do; the core supplies the
// rest.
#pragma once

#include <sys/socket.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "runtime/base/bytes.h"
#include "runtime/base/file_descriptor.h"
#include "runtime/base/rank.h"
#include "runtime/plugin/component.h"

namespace gasket {

// One queue's ordered channel to each peer. A transport may run several lanes over one connection.
using Lane = std::uint32_t;
inline constexpr Lane kLaneCount = 18;

struct Capabilities {
  // The core splits longer writes and reads.
  std::size_t max_transfer = SIZE_MAX;

  // At least kMinMessage, and the same on every rank.
  static constexpr std::size_t kMinMessage = 1024;
  std::size_t max_message = kMinMessage;

  // The core sends writes up to this size, with their notifications, inside messages, several to a
  // message. It may hold one back, for under a millisecond, to gather more. For stream sockets.
  // Needs all lanes to a peer to share one order of messages.
  std::size_t max_packed_write = 0;

  // 0, 32 or 64: the bits of `Operation::immediate` that a write can carry. Needs `ordered`.
  unsigned immediate_bits = 0;

  // Towards one peer on one lane: writes land in order, a read sees earlier writes, and messages
  // and immediates arrive in order and after earlier writes. If false, only messages keep their
  // order, and the core flushes between a write and a later message or overlapping transfer.
  bool ordered = true;

  // `fetch_add` and `compare_swap` work towards every rank, this one included.
  bool atomics = false;

  // `attach` maps every range that has a file, and every write has landed when it completes.
  bool maps_memory = false;

  // The core may post writes up to this size with neither `cookie` nor `local_memory`. `post`
  // copies their bytes, and they never complete. Needs `ordered`, and a device that lands them
  // without the target's CPU.
  std::size_t max_inline_write = 0;

  // A write completes only once the peer's adapter has acknowledged it, and so does a message that
  // has a cookie. What either brings is then in memory, or is delivered by the peer's next `drain`.
  bool acknowledges = false;

  // No completion, immediate or message makes `descriptor` readable but a failure or an `urgent`
  // message. The service thread then sleeps on while a program polls for the others.
  bool announces_only_urgent = false;
};

// Bytes of this process. With `file`, they are a shared mapping of it from `file_offset` on.
struct MemoryRange {
  std::byte* base = nullptr;
  std::size_t size = 0;
  int file = -1;
  std::size_t file_offset = 0;
  bool is_bound = false;  // the program's own memory
};

// A registered range. Once its destructor returns, no peer reads or writes it any more, except
// through a mapping of its file. The core drains its own requests first. Unless the range is bound,
// a transfer with a peer that has stopped answering may go on: the core keeps the memory for it.
class LocalMemory {
 public:
  virtual ~LocalMemory() = default;

  // For a transport that gives each peer a key of its own. May throw.
  virtual Bytes key_for(Rank /*peer*/) const { return key; }

  Bytes key;      // what a peer needs to attach it
  int file = -1;  // passed to same-host peers along with `key`; stays the transport's
};

// A peer's range. The core may destroy it once the `post` that names it has returned.
class RemoteMemory {
 public:
  virtual ~RemoteMemory() = default;

  std::byte* mapped = nullptr;  // if set, the core copies and stores there and posts nothing
};

enum class Opcode : std::uint8_t {
  write,         // completes when the source may be reused, and no later post on any lane to that
                 // peer can overtake it
  read,          // completes when the data has landed
  flush,         // completes when the lane's earlier writes are visible at the peer
  fetch_add,     // 64 bits at `remote_offset`; the completion carries the old value
  compare_swap,  // likewise
};

using Cookie = void*;

struct Operation {
  Opcode opcode;
  bool has_immediate;  // writes only
  Cookie cookie;
  std::byte* local;  // inside `local_memory`; writes and reads only
  std::size_t size;  // never 0 for writes and reads
  const LocalMemory* local_memory;
  const RemoteMemory* remote_memory;
  std::uint64_t remote_offset;
  std::uint64_t immediate;
  std::uint64_t operand;   // the addend, or the new value
  std::uint64_t expected;  // compare_swap only
};

// `head` followed by `tail`, copied before `post` returns. There is no message if `head` is empty.
struct Message {
  ByteView head;
  ByteView tail;
  // If false, it may wait for the target's next `progress`, as an immediate may.
  bool urgent = true;
  Cookie cookie = nullptr;  // only for a transport that `acknowledges`

  std::size_t size() const { return head.size() + tail.size(); }
  bool empty() const { return head.empty(); }
};

// A message from the same transport on another rank, over the control channel.
struct ControlMessage {
  Rank sender;
  ByteView bytes;
  FileDescriptor file;
  // The two ends of the connection that carried it, which are known to reach each other.
  // AF_UNIX where the sender is on this host.
  sockaddr_storage local_address;
  sockaddr_storage sender_address;
};

// The core, as a transport sees it. Safe from any thread; nothing here blocks.
class TransportContext {
 public:
  virtual Services& services() = 0;

  virtual Rank rank() const = 0;
  virtual Rank size() const = 0;
  virtual Rank local_rank() const = 0;
  virtual bool spans_hosts() const = 0;
  virtual std::string_view host_name(Rank rank) const = 0;

  // The same on every rank and unknown to strangers: for connections to prove their job with.
  virtual std::array<std::uint64_t, 2> job_token() const = 0;

  // Reliable and ordered per peer, this rank included. `file` reaches same-host peers only.
  // Never calls back into the transport.
  virtual void send_control(Rank peer, ByteView bytes, FileDescriptor file = {}) = 0;

  // Has `progress` called soon, for work that the descriptor will not announce.
  virtual void wake() = 0;

  // Once for each accepted operation that has a cookie, from any call into the transport, `post`
  // included.
  virtual void completed(Cookie cookie, bool succeeded, std::uint64_t old_value = 0) = 0;

  // These two are called from `progress` alone, by one thread at a time. They may call `post`, so
  // hold no lock that `post` takes.
  virtual void received(Rank sender, ByteView message) = 0;
  virtual void received_immediate(std::uint64_t immediate) = 0;

  // Traffic to `peer` was lost or cannot start. `reason` is one line with device, cause and cure,
  // which the core logs unless the peer has left. The core posts nothing more to it before `reset`.
  virtual void link_failed(Rank peer, std::string_view reason) = 0;

 protected:
  ~TransportContext() = default;
};

// Any call may run beside any other, except that calls that name one lane never overlap.
// Only the memory calls and `handle_control` may throw, and none waits for a peer.
// The core destroys all memory objects before the transport.
class Transport {
 public:
  static constexpr const char* kFramework = "transport";
  using Context = TransportContext;

  virtual ~Transport() = default;

  virtual Capabilities capabilities() const = 0;

  // A network transport may return null for a bound range; the core then copies by message.
  virtual std::unique_ptr<LocalMemory> register_memory(const MemoryRange& range) = 0;

  // `key` and `file` are those of the owner's LocalMemory. Returns null if operations cannot reach
  // that memory; the core then copies by message.
  virtual std::unique_ptr<RemoteMemory> attach(Rank owner, ByteView key, FileDescriptor file) = 0;

  // Posts `operations` in order, then `trailer`, which counts as one more. Returns how many it
  // accepted: fewer while it connects, which the first call starts, or lacks room. The core offers
  // the rest again after `progress`. `peer` is this rank itself only for atomics.
  virtual std::size_t post(Lane lane, Rank peer, std::span<const Operation> operations,
                           const Message& trailer) = 0;

  // Somebody waits for what was posted: make sure that it completes without further posts.
  // Called again and again until it has. Reads and atomics must complete by `progress` alone.
  virtual void request_completion(Lane /*lane*/, Rank /*peer*/) {}

  // Does a bounded amount of work, and returns whether there was any. A call that finds another
  // thread inside returns false at once. Waiting threads call this in a tight loop.
  virtual bool progress() = 0;

  // Returns once all that had arrived before the call is delivered. Unlike `progress`, it waits for
  // another thread that is inside. Never called from a delivery.
  virtual void drain() { progress(); }

  // The service thread sleeps on `descriptor` (-1: none) after `arm` has returned true; from then
  // on anything that needs `progress` must make it readable or call `wake`. False: there is work,
  // or the transport needs polling for now. The core polls once more shortly after arming.
  virtual bool arm() = 0;
  virtual int descriptor() const { return -1; }

  // Called by the service thread.
  virtual void handle_control(ControlMessage message) = 0;

  // Forgets the connections to `peer`, which has failed, left or is to be reconnected. Operations
  // under way still complete, as failures, unless the device never gives them back. The next `post`
  // connects again. Both sides of a broken link are reset, but not at the same moment.
  virtual void reset(Rank peer) = 0;

  // `peer` is taken for dead, but may be running, and its traffic may be under way. Once this and
  // the next `drain` have returned, none of its operations changes this rank's memory, and no read
  // from it does. The core drops its messages, and calls `reset` later.
  virtual void revoke_access(Rank /*peer*/) {}

  struct Counters {
    std::uint64_t posts = 0;          // calls into the device
    std::uint64_t work_requests = 0;  // in those posts
    std::uint64_t signalled = 0;      // completions asked of the device
    std::uint64_t connections = 0;    // open now: rings, endpoints' peers or queue pairs
  };
  virtual Counters counters() const = 0;
};

}  // namespace gasket
