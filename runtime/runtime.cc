#include "runtime/runtime.h"

namespace gasket {
namespace {

constexpr auto kTimeForLastMessages = std::chrono::milliseconds(500);

// GPI-2's gaspi_proc_term never times out, so programs pass it GASPI_TEST and do not repeat it.
constexpr auto kLeastTimeToDeliver = std::chrono::seconds(5);

}  // namespace

Runtime::Runtime(Environment& surroundings, Founding founding)
    : environment(surroundings),
      job(std::move(founding.job)),
      limits(founding.limits),
      transport_name(founding.transport_name),
      failure_timeout(environment.services.number_setting("GASPI_FAILURE_TIMEOUT").value_or(0)),
      progress(events, founding.crowding),
      channel(job, events, failure_timeout, std::move(founding.tcp_listener)),
      membership(job, *environment.bootstrap, events, progress, channel),
      routes(job, environment.services, progress, channel, membership),
      directory(job, progress, channel, membership, routes),
      segments(job, limits, events, progress, channel, membership, routes, directory),
      notifications(limits, progress, routes, segments),
      queues(limits, events, progress, channel, membership, routes, directory),
      one_sided(job, limits, segments, directory, queues),
      atomics(job, progress, routes, directory, queues),
      messenger(routes, queues),
      receiver(routes, segments, queues, messenger),
      active_messages(job, routes, queues, messenger, receiver),
      passive(job, limits, progress, membership, segments, messenger, receiver),
      gather_inbox(channel),
      agreements(job, channel, membership),
      pipes(membership, agreements, messenger, receiver) {
  segments.set_drain([this](const Segment& segment) { return queues.wait_until_unused(segment); });
  progress.add(routes);
  progress.add(queues);
  progress.add(passive);
  membership.set_hooks({.take_last_messages =
                            [this] {
                              progress.drain();
                              routes.drain();
                            },
                        .exclude =
                            [this](Rank peer) {
                              routes.revoke_access(peer);
                              routes.drain();
                            },
                        .disconnect =
                            [this](Rank peer) {
                              directory.detach_all(peer);
                              queues.abandon(peer);
                              routes.reset(peer);
                            },
                        .reconnect = [this](Rank peer) { pipes.check_for_losses(peer); }});
  try {
    routes.open(founding.local_transport, founding.network_transport, receiver);
    groups.emplace(Group::Context{job, limits, progress, channel, membership, routes, directory,
                                  segments, queues, messenger, gather_inbox, agreements, pipes},
                   founding.hosts_share_memory);
    service_.emplace(events, progress, routes.descriptors(),
                     [this] { channel.break_down(ENOMEM); });
  } catch (...) {
    release_transports();
    throw;
  }
}

Runtime::~Runtime() {
  service_.reset();
  release_transports();
}

// A transport may complete requests until it is closed, so it goes before the queues do.
void Runtime::release_transports() {
  groups.reset();
  directory.clear();
  segments.clear();
  routes.close();
}

Status Runtime::deliver_everything(const Deadline& deadline) {
  passive.progress();
  wait_for_readers();  // for the answers that other threads are about to send
  const Deadline least(kLeastTimeToDeliver);
  const Status status = queues.deliver(QueueSet::kAllLanes, failure_timeout,
                                       deadline.remaining() < least.remaining() ? least : deadline);
  if (status != Status::error) return status;
  if (queues.start_flush(QueueSet::kProgramLanes, [](Rank) { return true; }).reached()) {
    return Status::success;
  }
  log::error("leaving with requests undelivered: their target has not answered for {} s",
             failure_timeout.count());
  return status;
}

void Runtime::stop(bool in_good_order) {
  if (!service_) return;
  if (in_good_order) {
    progress.wait_until(
        Deadline(kTimeForLastMessages), [this] { return channel.has_sent_all(); },
        Awaited::control);
  }
  service_.reset();
  if (!in_good_order) return;
  environment.bootstrap->report(Bootstrap::Report::finished);
  channel.say_goodbye();
}

}  // namespace gasket
