#include "runtime/runtime.h"

namespace gasket {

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
      segments(job, limits, progress, channel, membership, routes, directory),
      notifications(limits, progress, segments),
      queues(limits, events, progress, channel, membership, routes, directory),
      one_sided(job, limits, segments, directory, queues),
      atomics(job, progress, routes, directory, queues),
      messenger(routes, queues),
      receiver(routes, segments, queues, messenger),
      active_messages(job, routes, queues, messenger, receiver),
      passive(job, limits, progress, membership, segments, messenger, receiver),
      gather_inbox(channel),
      pipes(messenger, receiver) {
  progress.add(routes);
  progress.add(queues);
  progress.add(passive);
  membership.set_hooks({.take_last_messages = [this] { progress.drain(); },
                        .disconnect =
                            [this](Rank peer) {
                              directory.detach_all(peer);
                              queues.abandon(peer);
                              routes.reset(peer);
                            }});
  try {
    routes.open(founding.local_transport, founding.network_transport, receiver);
    groups.emplace(Group::Context{job, limits, progress, channel, membership, routes, directory,
                                  segments, queues, messenger, gather_inbox, pipes},
                   founding.hosts_share_memory);
    service_.emplace(events, progress, routes.descriptors());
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
  const auto everybody = [](Rank) { return true; };
  passive.progress();
  FlushMarks marks = queues.start_flush(QueueSet::kAllLanes, everybody);
  for (std::uint64_t left = UINT64_MAX; !marks.reached() && marks.requests_left() < left;) {
    left = marks.requests_left();
    const bool caller_waits_less = deadline.remaining() < failure_timeout;
    const Deadline patience(failure_timeout);
    const Status status =
        queues.finish_flush(QueueSet::kAllLanes, marks, caller_waits_less ? deadline : patience);
    if (status == Status::timeout && caller_waits_less) return status;
  }
  if (!marks.reached() && !queues.start_flush(QueueSet::kProgramLanes, everybody).reached()) {
    log::error("leaving with requests undelivered: their target has not answered for {} s",
               failure_timeout.count());
    return Status::error;
  }
  return Status::success;
}

void Runtime::stop(bool in_good_order) {
  if (!service_) return;
  if (in_good_order) {
    const Deadline moment(std::chrono::milliseconds(500));
    progress.wait_until(
        moment, [this] { return channel.has_sent_all(); }, Awaited::control);
  }
  service_.reset();
  if (!in_good_order) return;
  environment.bootstrap->report(Bootstrap::Report::finished);
  channel.say_goodbye();
}

Status Runtime::delete_segment(SegmentId id) {
  return segments.remove(id, [this](const Segment& segment) { queues.wait_until_unused(segment); });
}

}  // namespace gasket
