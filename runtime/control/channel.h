#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <tuple>

#include "runtime/base/mapping.h"
#include "runtime/control/acceptor.h"
#include "runtime/control/dialler.h"

namespace gasket {

// Reliable, ordered messages between any two ranks, whatever the launcher and the transport.
// Connections are made on demand and prove the job's secret. Handlers run on the service thread and
// are set before it starts; all else is safe from any thread.
class Channel {
 public:
  using Handler = std::function<void(ControlMessage)>;

  // `tcp_listener` is empty unless the job spans hosts.
  Channel(const Job& job, EventLoop& events, std::chrono::seconds silence_limit,
          FileDescriptor tcp_listener);

  void on(Topic topic, Handler handler) { handlers_.at(std::size_t(topic)) = std::move(handler); }

  // Called after the last message from that peer has been handled.
  void on_loss(Dialler::LossHandler handler) { loss_handler_ = std::move(handler); }

  // This rank cannot go on taking part, for the lack that an errno value names. The handler has the
  // last word to peers; then the channel closes, as it would by a death.
  void break_down(int error) noexcept;
  void on_breakdown(std::function<void()> handler) { breakdown_handler_ = std::move(handler); }

  void send(Rank peer, Topic topic, ByteView bytes = {}, FileDescriptor file = {});

  // A message that the peer's handler answers with `confirm`. The first call sends `key` and
  // `bytes`; calls with that key return false until the answer is there, and then true, once.
  bool ask(Rank peer, Topic topic, std::uint64_t key, ByteView bytes = {});
  void stop_asking(Rank peer, Topic topic, std::uint64_t key);
  void confirm(Rank peer, Topic topic, std::uint64_t key);

  // Keeps a connection to `peer`, so that its loss is noticed.
  void watch(Rank peer);
  void forget(Rank peer) { dialler_.forget(peer); }

  // On the service thread. Tells `peer`, now and whenever it calls, that it is taken for dead.
  void expel(Rank peer) { acceptor_.expel(peer); }

  // On the service thread. Peers take this for a death.
  void close();

  bool has_sent_all(Rank peer) { return dialler_.has_sent_all(peer); }
  bool has_sent_all() { return dialler_.has_sent_all(); }

  // The service thread must have stopped.
  void say_goodbye();

  std::uint64_t messages_sent() const { return messages_sent_; }

 private:
  void deliver(Topic topic, ControlMessage message);
  void report_loss(Rank peer, Loss loss, int patience);
  void close_down();

  const Job& job_;
  EventLoop& events_;
  std::array<Handler, std::size_t(Topic::count)> handlers_;
  Dialler::LossHandler loss_handler_;
  std::function<void()> breakdown_handler_;
  Acceptor acceptor_;
  Dialler dialler_;
  std::atomic<std::uint64_t> messages_sent_{0};

  std::atomic<int> breakdown_cause_{0};
  Mapping reserve_;  // given up at a breakdown, so that there is memory to announce it
  FileDescriptor alarm_;
  EventLoop::Watch alarm_watch_;

  std::mutex questions_mutex_;
  std::map<std::tuple<Rank, Topic, std::uint64_t>, bool> confirmed_;
};

}  // namespace gasket
