#include "runtime/control/channel.h"

#include <sys/eventfd.h>

#include <system_error>

#include "runtime/config/log.h"
#include "runtime/sync/remote_order.h"

namespace gasket {
namespace {

// How long a lost peer's own connection may take to bring its last messages.
constexpr auto kLossDelay = std::chrono::milliseconds(2);
constexpr int kMaxLossDelays = 100;

constexpr std::size_t kReserve = std::size_t(2) << 20;

}  // namespace

Channel::Channel(const Job& job, EventLoop& events, std::chrono::seconds silence_limit,
                 FileDescriptor tcp_listener)
    : job_(job),
      events_(events),
      acceptor_(
          job, events, silence_limit,
          [this](Topic topic, ControlMessage message) { deliver(topic, std::move(message)); },
          [this](int error) { break_down(error); }),
      dialler_(
          job, events, silence_limit,
          [this](Rank peer, Loss loss) {
            const bool has_ended = loss == Loss::left || loss == Loss::died;
            report_loss(peer, loss, has_ended ? kMaxLossDelays : 0);
          },
          [this](int error) { break_down(error); }),
      reserve_(Mapping::anonymous(kReserve)),
      alarm_(checked(::eventfd(0, EFD_CLOEXEC), "cannot create the control channel")),
      alarm_watch_(events, alarm_.get(), [this] { close_down(); }) {
  if (job.local_size > 1) {
    acceptor_.listen(listen_on(SocketAddress::local(local_socket_name(job, job.rank))));
  }
  if (tcp_listener) acceptor_.listen(std::move(tcp_listener));

  on(Topic::confirmation, [this](ControlMessage message) {
    ByteReader reader(message.bytes);
    const auto topic = reader.get<Topic>();
    const std::lock_guard lock(questions_mutex_);
    const auto question = confirmed_.find({message.sender, topic, reader.get<std::uint64_t>()});
    if (question != confirmed_.end()) question->second = true;
  });
}

void Channel::send(Rank peer, Topic topic, ByteView bytes, FileDescriptor file) {
  ++messages_sent_;
  remote_order::release();
  if (peer != job_.rank) return dialler_.send(peer, topic, bytes, std::move(file));
  events_.soon([this, topic, copy = Bytes(bytes.begin(), bytes.end()),
                shared_file = std::make_shared<FileDescriptor>(std::move(file))] {
    const sockaddr_storage local = SocketAddress::local("").storage;
    deliver(topic, {job_.rank, copy, std::move(*shared_file), local, local});
  });
}

bool Channel::ask(Rank peer, Topic topic, std::uint64_t key, ByteView bytes) {
  const std::lock_guard lock(questions_mutex_);
  const auto [question, is_new] = confirmed_.try_emplace({peer, topic, key}, false);
  if (is_new) send(peer, topic, ByteWriter().put(key).put_raw(bytes).view());
  if (!question->second) return false;
  confirmed_.erase(question);
  return true;
}

void Channel::stop_asking(Rank peer, Topic topic, std::uint64_t key) {
  const std::lock_guard lock(questions_mutex_);
  confirmed_.erase({peer, topic, key});
}

void Channel::confirm(Rank peer, Topic topic, std::uint64_t key) {
  send(peer, Topic::confirmation, ByteWriter().put(topic).put(key).view());
}

void Channel::watch(Rank peer) {
  if (peer != job_.rank) dialler_.connect(peer);
}

void Channel::say_goodbye() {
  acceptor_.say_goodbye();
  dialler_.close_all();
}

void Channel::deliver(Topic topic, ControlMessage message) {
  const Rank sender = message.sender;
  remote_order::acquire();
  try {
    if (const Handler& handler = handlers_.at(std::size_t(topic))) handler(std::move(message));
  } catch (const std::exception& error) {
    // Its sender would wait for the answer for ever.
    if (status_of(error) == Status::out_of_memory) return break_down(ENOMEM);
    log::error("cannot serve rank {}: {}", sender, error.what());
  }
}

void Channel::break_down(int error) noexcept {
  if (int none = 0; !breakdown_cause_.compare_exchange_strong(none, error)) return;
  reserve_ = {};
  ::eventfd_write(alarm_.get(), 1);
}

// The alarm stays on until the end, so this starts again if it runs out of memory.
void Channel::close_down() {
  const bool is_limit = breakdown_cause_ == EMFILE || breakdown_cause_ == ETOOMANYREFS;
  log::error("this rank drops out of the job: {}{}",
             std::generic_category().message(breakdown_cause_),
             is_limit ? "; raise the limit with ulimit -n" : "");
  breakdown_handler_();
  close();
  alarm_watch_.wait_for(false, false);
}

void Channel::close() {
  acceptor_.close_all();
  dialler_.close_all();
}

void Channel::report_loss(Rank peer, Loss loss, int patience) {
  if (patience == 0 || !acceptor_.is_connected_to(peer)) return loss_handler_(peer, loss);
  events_.after(kLossDelay, [=, this] { report_loss(peer, loss, patience - 1); });
}

}  // namespace gasket
