#pragma once

#include <array>

#include "runtime/plugin/transport.h"
#include "transports/rc/device.h"
#include "transports/rc/receiver.h"

namespace gasket::rc {

// A queue pair and the record of what was posted to it. Its SendLane's lock guards what changes.
struct SendQueue {
  // Room for the longest list and its notification, beside earlier requests.
  static constexpr std::uint32_t kDepth = 512;
  static constexpr int kMaxPieces = 2;  // a message's head and tail

  enum class State : std::uint8_t {
    connecting,
    open,
    broken,     // the device reported an error
    withdrawn,  // by the peer: what is lost now must be reported
    abandoned,  // by this rank: the core knows already
  };

  // The device completes in order, so a request's completion stands for all earlier ones.
  struct Request {
    enum class Kind : std::uint8_t {
      marker,     // carries nothing, and is there to be signalled
      copied,     // an inline write or a message that has no cookie
      operation,  // completes `cookie`
      atomic,     // completes `cookie` with the value in `staging`
    };

    SendQueue* queue;
    Cookie cookie;
    std::byte* staging;
    Kind kind;
    bool signalled;
  };

  // How many bytes the device takes inline. Throws Error.
  static std::uint32_t find_inline_limit(const Device& device, const Receiver& receiver);

  // `owner` comes back with the queue pair's asynchronous events. Throws Error.
  SendQueue(const Device& device, const Receiver& receiver, ibv_cq* completions,
            std::uint32_t inline_limit, Rank peer_rank, void* owner);
  SendQueue(const SendQueue&) = delete;
  SendQueue& operator=(const SendQueue&) = delete;

  Request& at(std::uint32_t sequence) { return requests[sequence % kDepth]; }
  std::uint32_t outstanding() const { return posted - retired; }

  Owned<ibv_qp> pair;
  const Rank peer;
  State state = State::connecting;

  RemoteAddress peer_scratch;

  std::uint32_t posted = 0;
  std::uint32_t retired = 0;
  std::uint32_t staged = 0;       // staging buffers held
  std::uint32_t unsignalled = 0;  // since the last signalled request
  bool needs_signal = false;      // the core waits for one of those

  // Operations that wait for the device, since the core last asked for completion and before that.
  std::uint32_t burst = 0;
  std::uint32_t last_burst = 1;

  // It has posted reads since the last poll, and is in its lane's list of such queues.
  bool has_new_reads = false;
  SendQueue* next_with_new_reads = nullptr;

  std::array<Request, kDepth> requests;
};

}  // namespace gasket::rc
