#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <set>

#include "runtime/control/protocol.h"
#include "runtime/control/shortage.h"
#include "runtime/control/socket.h"
#include "runtime/plugin/transport.h"
#include "runtime/progress/event_loop.h"

namespace gasket {

// The receiving half of the control channel. It belongs to the service thread. A connection that
// has not proved its job holds a few bytes, for a limited time, and only so many of them may.
class Acceptor {
 public:
  using Deliver = std::function<void(Topic, ControlMessage)>;

  // `on_shortage` gets an errno value, once it has kept peers out for the silence limit.
  Acceptor(const Job& job, EventLoop& events, std::chrono::seconds silence_limit, Deliver deliver,
           std::function<void(int)> on_shortage);

  void listen(FileDescriptor socket);

  // Whether frames from `peer` may still be on their way.
  bool is_connected_to(Rank peer) const;

  // Tells every peer that this rank leaves in good order. The service thread must have stopped.
  void say_goodbye();

  void expel(Rank peer);

  // Without a goodbye, peers take this for a death.
  void close_all();

 private:
  struct Listener {
    FileDescriptor socket;
    std::optional<EventLoop::Watch> watch;
  };

  struct Connection {
    enum class Stage { hello, proof, frames };

    FileDescriptor socket;
    std::optional<EventLoop::Watch> watch;
    sockaddr_storage local_address{};
    sockaddr_storage peer_address{};
    Stage stage = Stage::hello;
    Hello hello{};
    Nonce challenge{};
    Bytes input;
    std::deque<FileDescriptor> files;
    std::size_t unreceipted_bytes = 0;
  };

  void accept(Listener& listener);
  void pause_listening(int error);
  void serve(std::uint64_t id);
  // These return false to drop the connection.
  bool read(Connection& connection);
  bool take_handshake(Connection& connection);
  bool take_frames(Connection& connection);
  void drop(std::uint64_t id);
  void evict(std::uint64_t id);
  void expire_unproved();

  const Job& job_;
  EventLoop& events_;
  const std::chrono::seconds silence_limit_;
  const Deliver deliver_;
  const std::function<void(int)> on_shortage_;
  std::list<Listener> listeners_;
  LosingStreak shortage_;
  std::uint64_t last_id_ = 0;
  std::map<std::uint64_t, Connection> connections_;
  std::map<std::uint64_t, Clock::time_point> unproved_;  // with the time when each is dropped
  bool expiry_scheduled_ = false;
  std::map<Rank, std::uint64_t> last_frame_;
  std::set<Rank> expelled_;
};

}  // namespace gasket
