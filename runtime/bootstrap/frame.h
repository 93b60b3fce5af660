// What a rank, its host's agent and gaspi_run say to each other.
#pragma once

#include <cstdint>
#include <optional>

#include "runtime/base/bytes.h"

namespace gasket::launch {

// Raised by any change to the frames that a rank sends or receives.
inline constexpr std::uint32_t kProtocolVersion = 2;

// In a rank's environment: "SOCKET:TOKEN", the agent's abstract socket and the word that opens it.
inline constexpr const char* kAgentVariable = "GASPI_LAUNCHER";

// A rank's n-th gaspi_proc_init meets the n-th of the others.
using Incarnation = std::uint32_t;
inline constexpr Incarnation kLastIncarnation = UINT32_MAX;

// The subject is a rank unless a host is named. The payload follows the colon.
enum class Kind : std::uint16_t {
  // From a rank to its agent, and on to gaspi_run.
  join,          // : version, token; the agent passes on neither
  contribution,  // : bytes
  leave,         // : Parting
  failures_watched,
  kill,  // and back down to all agents
  ignores_failures,
  blocked,  // : the round of an inquiry, whether another thread or a failure could end the wait

  // From gaspi_run to the ranks. Each begins with the first and last incarnation that it concerns.
  gathered,  // : every rank's contribution
  refusal,   // : why no further exchange can succeed
  death,
  inquiry,  // : round; a rank answers when it is blocked

  // From an agent to gaspi_run.
  ready,         // host : the identity of its machine
  start_failed,  // host : exit status, text
  host_lost,     // host : text
  remark,        // host : what ssh or srun wrote to stderr
  output,        // : descriptor, bytes
  input_taken,   // : the bytes that rank 0 has read, whether it can take more
  ended,         // : wait status
  signalled,     // host : number, Recipient

  // From gaspi_run to the agents.
  plan,       // host : the hosts below it, Plan
  credit,     // host : bytes of its output that have been written
  input,      // host : bytes for rank 0; none at the end
  start,      // : HostAliases
  signal,     // : number
  interrupt,  // as `signal`, for one rank
  stop,       // : milliseconds until SIGKILL
  suspend,
  resume,
  finish,

  // To the other end of a connection.
  heartbeat,
  heartbeats_paused,  // until the next one
};

// Of a signal.
enum class Recipient : std::uint8_t { gaspi_run, keeper, agent };

enum class Parting : std::uint8_t {
  finished,  // gaspi_proc_term
  gave_up,   // gaspi_proc_init failed; the process goes on
  died,
};

struct Frame {
  Kind kind;
  std::uint16_t subject = 0;
  Bytes payload{};

  template <Plain... Fields>
  static Frame of(Kind kind, std::size_t subject, const Fields&... fields) {
    ByteWriter writer;
    (writer.put(fields), ...);
    return {kind, std::uint16_t(subject), writer.take()};
  }

  Frame&& with(ByteView tail) &&;
  Frame&& with(std::string_view tail) &&;

  Bytes encode() const;
};

// Cuts a byte stream into frames. Its memory grows only with the bytes that have arrived.
class FrameReader {
 public:
  enum class Read { some, nothing_yet, end };

  void append(ByteView bytes);

  // One read(2). An error counts as the end.
  Read read_from(int descriptor);

  // Throws Error for a frame whose payload is longer than `limit`.
  std::optional<Frame> next(std::size_t limit = UINT32_MAX);

  // Moves what comes before `marker` to `skipped`. True once the marker has been consumed too.
  bool skip_past(std::string_view marker, std::string& skipped);

 private:
  Bytes buffer_;
  std::size_t consumed_ = 0;
};

}  // namespace gasket::launch
