#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <optional>

#include "runtime/control/protocol.h"
#include "runtime/control/shortage.h"
#include "runtime/control/socket.h"
#include "runtime/progress/event_loop.h"

namespace gasket {

// Why a peer can no longer be reached.
enum class Loss {
  left,      // it said goodbye, or was gone before we first reached it
  died,      // its process went without a goodbye
  silent,    // its host has stopped answering
  expelled,  // it lives, and holds this rank to be dead
};

// The sending half of the control channel: dials peers on demand, and again when a connection
// breaks. Safe from any thread.
class Dialler {
 public:
  using LossHandler = std::function<void(Rank, Loss)>;

  // `on_loss` runs on the service thread, once for each peer. `on_shortage` gets an errno value, on
  // any thread, once that has kept this rank from dialling or sending for the silence limit.
  Dialler(const Job& job, EventLoop& events, std::chrono::seconds silence_limit,
          LossHandler on_loss, std::function<void(int)> on_shortage);

  void connect(Rank peer);
  void send(Rank peer, Topic topic, ByteView bytes, FileDescriptor file);

  // Whether the kernel has all that was sent, to one peer or to any.
  bool has_sent_all(Rank peer);
  bool has_sent_all();

  // Drops what is queued for a peer that is known to be gone, and all that follows.
  void forget(Rank peer);
  void close_all();

 private:
  using Addresses = std::vector<std::pair<std::size_t, SocketAddress>>;  // with their indices

  struct Frame {
    std::uint64_t number;
    Bytes bytes;
    FileDescriptor file;
  };

  struct Connection {
    FileDescriptor socket;
    std::optional<EventLoop::Watch> watch;
    std::size_t address_index = 0;
    Hello hello{};
    bool hello_sent = false;
    std::array<std::byte, sizeof(Challenge)> input{};
    std::size_t input_size = 0;
  };

  struct Link {
    std::list<Connection> connections;  // one for each of the peer's addresses, until one wins
    bool established = false;
    bool ever_established = false;
    bool lost = false;
    bool paused = false;  // the kernel has refused a frame
    bool silence_is_watched = false;
    // In this round of attempts.
    Addresses untried;
    bool refused = false;
    bool hung_up = false;
    int last_error = 0;
    LosingStreak silence;
    LosingStreak last_attempts;
    LosingStreak shortage;

    std::deque<Frame> frames;  // kept until receipted, where a connection can break
    std::size_t frames_written = 0;
    std::size_t bytes_written = 0;  // of the next frame
    std::uint64_t last_number = 0;
  };

  Link& link_to(Rank peer);
  Addresses addresses_of(Rank peer) const;
  void dial(Rank peer, Link& link);
  void start_attempts(Rank peer, Link& link);
  void conclude_failed_round(Rank peer, Link& link);
  void on_ready(Rank peer);
  int shake_hands(Link& link, Connection& connection);
  void advance_attempts(Rank peer, Link& link);
  void serve_established(Rank peer, Link& link);
  void write_frames(Rank peer, Link& link);
  void pause_writing(Rank peer, Link& link, int error);
  void watch_silence(Rank peer, Link& link);
  void break_connection(Rank peer, Link& link, int error);
  void lose(Rank peer, Link& link, Loss loss);

  const Job& job_;
  EventLoop& events_;
  const std::chrono::seconds silence_limit_;
  const LossHandler on_loss_;
  const std::function<void(int)> on_shortage_;
  std::mutex mutex_;
  bool closed_ = false;
  std::map<Rank, Link> links_;
  std::map<std::uint16_t, std::size_t> working_address_;  // by host
};

}  // namespace gasket
