#include "runtime/control/membership.h"

#include <csignal>

#include "runtime/config/log.h"

namespace gasket {
namespace {

constexpr auto kTimeToObeyInterrupt = std::chrono::seconds(1);

template <Plain T>
T content_of(const ControlMessage& message) {
  return ByteReader(message.bytes).get<T>();
}

}  // namespace

Membership::Membership(const Job& job, Bootstrap& bootstrap, EventLoop& events, Progress& progress,
                       Channel& channel)
    : job_(job),
      bootstrap_(bootstrap),
      events_(events),
      progress_(progress),
      channel_(channel),
      flags_(job.size()),
      breaks_(job.size()) {
  channel.on_loss([this](Rank peer, Loss loss) { on_loss(peer, loss); });
  channel.on_breakdown([this] { drop_out(); });
  channel.on(Topic::ping, [this](const ControlMessage& message) {
    channel_.confirm(message.sender, Topic::ping, 0);
  });
  channel.on(Topic::kill, [this](const ControlMessage& message) {
    if (!state(message.sender).has(PeerState::kDead)) on_kill_request();
  });
  channel.on(Topic::death, [this](const ControlMessage& message) {
    // A rank that we hold to be dead may be cut off from the rest, and think the same of them.
    if (state(message.sender).has(PeerState::kDead)) return;
    std::vector<Rank> dead;
    for (ByteReader reader(message.bytes); !reader.rest().empty();)
      dead.push_back(reader.get<Rank>());
    on_deaths(std::move(dead));
  });
  channel.on(Topic::abandoned_group, [this](const ControlMessage& message) {
    abandon_group(content_of<std::uint64_t>(message));
  });
  channel.on(Topic::link_broken, [this](const ControlMessage& message) {
    on_link_broken(message.sender, content_of<std::uint32_t>(message));
  });
  channel.on(Topic::link_repaired, [this](const ControlMessage& message) {
    on_link_repaired(message.sender, content_of<std::uint32_t>(message));
  });
}

void Membership::start() {
  events_.soon([this] {
    watch_next();
    if (bootstrap_.descriptor() < 0) return;
    launcher_watch_.emplace(events_, bootstrap_.descriptor(), [this] { take_launcher_news(); });
    take_launcher_news();
  });
}

void Membership::set(Rank peer, std::uint8_t flag) {
  flags_[peer] |= flag;
  ++epoch_;
}

Status Membership::miss(Rank peer) {
  if (state(peer).has(PeerState::kLeft)) flags_[peer] |= PeerState::kMissed;
  return Status::error;
}

std::vector<Rank> Membership::gossip_targets() const {
  std::vector<Rank> targets;
  const Rank size = job_.size();
  for (Rank distance = 1; distance < size; distance *= 2) {
    // The first of each span that is still there, so that a dead host cuts no path.
    for (Rank step = distance; step < std::min(2 * distance, size); ++step) {
      const Rank peer = (job_.rank + step) % size;
      if (state(peer).gone()) continue;
      targets.push_back(peer);
      break;
    }
  }
  return targets;
}

void Membership::gossip(Topic topic, ByteView news) {
  for (const Rank peer : gossip_targets()) channel_.send(peer, topic, news);
}

void Membership::watch_next() {
  for (Rank step = 1; step < job_.size(); ++step) {
    const Rank peer = (job_.rank + step) % job_.size();
    if (!state(peer).gone()) return channel_.watch(peer);
  }
}

void Membership::on_loss(Rank peer, Loss loss) {
  if (loss == Loss::left) return on_gone(peer, PeerState::kLeft);
  if (loss == Loss::expelled) return on_expulsion(peer);
  std::vector<Rank> dead;
  for (Rank other = 0; other < job_.size(); ++other) {
    const bool shares_fate = loss == Loss::silent && !state(other).gone() &&
                             job_.members[other].host == job_.members[peer].host;
    if (other == peer || shares_fate) dead.push_back(other);
  }
  on_deaths(std::move(dead));
}

// A host's ranks travel in one message, so that none of them is believed after that news.
void Membership::on_deaths(std::vector<Rank> ranks) {
  std::erase_if(ranks, [this](Rank rank) {
    return rank >= job_.size() || rank == job_.rank || state(rank).has(PeerState::kDead);
  });
  for (const Rank rank : ranks) on_gone(rank, PeerState::kDead);
  if (!ranks.empty()) gossip(Topic::death, std::as_bytes(std::span(ranks)));
}

void Membership::on_gone(Rank peer, PeerState::Flag how) {
  if (peer == job_.rank || state(peer).has(how | PeerState::kDead)) return;
  mark_gone(peer, how);
  if (how == PeerState::kDead) channel_.expel(peer);
  channel_.forget(peer);
  watch_next();
}

void Membership::mark_gone(Rank peer, PeerState::Flag how) {
  const bool was_there = !state(peer).gone();
  if (was_there) hooks_.take_last_messages();
  if (how == PeerState::kDead) {
    // As a suspect it gets no more posts, and no request to it fails before its death shows.
    flags_[peer] |= PeerState::kExcluded | PeerState::kSuspect;
    hooks_.exclude(peer);
    log::info("rank {} on {} has died", peer, job_.host_of(peer).name);
    unread_death_ = true;
  }
  set(peer, how);
  if (was_there) hooks_.disconnect(peer);
}

// As after a partition, each side holds the other to be dead. This rank lets go of the memory that
// it maps before any owner hears of that.
void Membership::drop_out() {
  const std::vector<Rank> targets = gossip_targets();
  for (Rank peer = 0; peer < job_.size(); ++peer) {
    if (peer != job_.rank && !state(peer).gone()) mark_gone(peer, PeerState::kDead);
  }
  for (const Rank peer : targets) channel_.send(peer, Topic::death, bytes_of(job_.rank));
}

// The others go on, so this rank must not: it is corrupt to itself, and none of its calls waits.
void Membership::on_expulsion(Rank peer) {
  if (state(peer).has(PeerState::kDead)) return;
  log::error("this rank is out of the job: rank {} on {} holds it to be dead", peer,
             job_.host_of(peer).name);
  set(job_.rank, PeerState::kDead);
  drop_out();
  channel_.close();
  progress_.enter(Progress::Phase::closing);
}

void Membership::take_launcher_news() {
  for (const Rank peer : bootstrap_.take_deaths()) on_gone(peer, PeerState::kDead);
}

void Membership::note_states_read() {
  if (unread_death_.exchange(false)) bootstrap_.report(Bootstrap::Report::failures_watched);
}

// A transport also fails when its peer has just died or left. So the peer is asked, and only its
// answer makes the link broken.
void Membership::suspect(Rank peer, std::string_view reason) {
  const bool is_news = !state(peer).has(PeerState::kSuspect);
  if (state(peer).unreachable() || (!is_news && reason.empty())) return;
  set(peer, PeerState::kSuspect);
  events_.soon([this, peer, why = std::string(reason)] {
    if (state(peer).unreachable() || !state(peer).has(PeerState::kSuspect)) return;
    if (LinkHistory& link = links_[peer]; link.reason.empty()) link.reason = why;
    report_break(peer);
  });
}

void Membership::report_break(Rank peer) {
  LinkHistory& link = links_[peer];
  if (std::exchange(link.reported, true)) return;
  channel_.send(peer, Topic::link_broken, bytes_of(link.generation));
}

void Membership::on_link_broken(Rank peer, std::uint32_t generation) {
  const LinkHistory& link = links_[peer];
  if (generation != link.generation || state(peer).unreachable()) return;
  if (link.reported) {
    log::error("the link to rank {} on {} has failed: {}", peer, job_.host_of(peer).name,
               link.reason.empty() ? "the transport could not finish a request" : link.reason);
  }
  report_break(peer);
  ++breaks_[peer];
  set(peer, PeerState::kBroken);
  hooks_.disconnect(peer);
}

void Membership::on_link_repaired(Rank peer, std::uint32_t generation) {
  LinkHistory& link = links_[peer];
  if (generation <= link.generation) return;
  link = {generation, false, {}};
  flags_[peer] &= std::uint8_t(~(PeerState::kBroken | PeerState::kSuspect));
  hooks_.reconnect(peer);
}

Status Membership::repair_links(const Deadline& deadline) {
  const auto repair = [this](Rank peer) {
    if (!state(peer).has(PeerState::kBroken)) return;
    const std::uint32_t generation = links_[peer].generation + 1;
    channel_.send(peer, Topic::link_repaired, bytes_of(generation));
    on_link_repaired(peer, generation);
  };
  const auto all_repaired = [&] {
    bool repaired = true;
    for (Rank peer = 0; peer < job_.size(); ++peer) {
      if (state(peer).gone() || !state(peer).has(PeerState::kBroken | PeerState::kSuspect))
        continue;
      if (state(peer).has(PeerState::kBroken)) events_.soon([=] { repair(peer); });
      repaired = false;
    }
    return repaired;
  };
  return progress_.wait_until(deadline, all_repaired, Awaited::control);
}

void Membership::abandon_group(std::uint64_t key) {
  {
    const std::lock_guard lock(mutex_);
    if (!abandoned_groups_.insert(key).second) return;
  }
  ++epoch_;
  gossip(Topic::abandoned_group, bytes_of(key));
}

bool Membership::is_abandoned(std::uint64_t key) {
  const std::lock_guard lock(mutex_);
  return abandoned_groups_.contains(key);
}

Status Membership::connect(Rank peer, const Deadline& deadline) {
  const auto check = [&] {
    if (state(peer).has(PeerState::kDead)) return Status::error;
    return state(peer).gone() || channel_.ask(peer, Topic::ping, 0) ? Status::success
                                                                    : Status::timeout;
  };
  return progress_.wait(deadline, check, Awaited::control);
}

Status Membership::ping(Rank peer, const Deadline& deadline) {
  const Status status = connect(peer, deadline);
  return status == Status::success && state(peer).gone() ? miss(peer) : status;
}

Status Membership::kill(Rank victim, const Deadline& deadline) {
  {
    const std::lock_guard lock(mutex_);
    if (!state(victim).has(PeerState::kDead) && victims_.insert(victim).second) {
      channel_.watch(victim);
      if (!bootstrap_.kill(victim)) channel_.send(victim, Topic::kill);
    }
  }
  const Status status =
      progress_.wait_until(deadline, [&] { return state(victim).gone(); }, Awaited::control);
  if (status == Status::success) miss(victim);
  return status;
}

void Membership::on_kill_request() {
  ::kill(::getpid(), SIGINT);
  events_.after(kTimeToObeyInterrupt, [] { ::kill(::getpid(), SIGKILL); });
}

}  // namespace gasket
