#include "runtime/memory/segment_table.h"

#include "runtime/sync/thread_slot.h"

namespace gasket {

SegmentTable::SegmentTable(const Job& job, const Limits& limits, EventLoop& events,
                           Progress& progress, Channel& channel, Membership& membership,
                           const Routes& routes, Directory& directory)
    : job_(job),
      limits_(limits),
      progress_(progress),
      channel_(channel),
      membership_(membership),
      routes_(routes),
      directory_(directory),
      deleted_(events) {
  channel.on(Topic::attach_request,
             [this](const ControlMessage& message) { serve_attach(message); });
}

Status SegmentTable::check_addition(SegmentId id, const Segment::Shape& shape) const {
  if (shape.kind == Segment::Shape::Kind::bound && shape.address == nullptr) {
    return Status::null_pointer;
  }
  if (shape.size == 0) return Status::bad_segment_size;
  if (entries_.contains(id)) return Status::bad_segment;
  const auto in_use = std::distance(entries_.begin(), entries_.lower_bound(kFirstWindow));
  return id < kFirstWindow && in_use >= limits_.segments ? Status::too_many_segments
                                                         : Status::success;
}

Status SegmentTable::add(SegmentId id, const Segment::Shape& shape, SegmentDescriptor& descriptor) {
  std::unique_lock lock(mutex_);
  if (const Status status = check_addition(id, shape); status != Status::success) return status;
  Entry& entry = entries_[id];
  entry.epoch = membership_.epoch();
  const SegmentName name{id, ++last_serial_};

  // Touching and registering take long, and the service thread needs the table.
  lock.unlock();
  std::unique_ptr<Segment> segment;
  try {
    segment = std::make_unique<Segment>(name, shape, limits_.job_notifications, routes_);
    directory_.add_own(*segment);
  } catch (...) {
    lock.lock();
    entries_.erase(id);
    throw;
  }
  descriptor = segment->descriptor();
  lock.lock();
  published_[id] = segment.get();
  entry.segment = std::move(segment);
  return Status::success;
}

void SegmentTable::keep_informed(SegmentId id, Rank peer) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(id);
  if (found != entries_.end() && !found->second.closing) found->second.attached_peers.insert(peer);
}

Status SegmentTable::remove(SegmentId id) {
  std::unique_lock lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end() || !found->second.segment || found->second.closing) {
    return Status::bad_segment;
  }
  Entry& entry = found->second;
  Segment& segment = *entry.segment;
  entry.closing = true;
  lock.unlock();

  const bool is_window = id >= kFirstWindow;
  // A drain fails only during gaspi_proc_term, which then frees the segment.
  const auto drained = [&] { return is_window || drain_(segment) == Status::success; };
  if (!drained()) return Status::error;
  const bool was_open = is_open_to_network(segment);
  Revocation revocation(channel_, membership_, segment.name(), entry.attached_peers);
  // Peers get a moment to finish and to forget the segment: a late write would report a false
  // success, or break a device's whole connection. One that is stopped does not hold us up for
  // long.
  if (!is_window) {
    progress_.wait_until(
        Deadline(std::chrono::seconds(1)), [&] { return revocation.is_over(); }, Awaited::control);
  }
  directory_.remove(job_.rank, segment.name());
  published_[id] = nullptr;
  wait_for_readers();
  if (!drained()) return Status::error;  // of what another thread posted meanwhile
  // A partner that enters a barrier late still writes to the window.
  if (!is_window || !was_open) {
    segment.withdraw();
    revocation.excuse(
        [&](Rank peer) { return !was_open || &routes_.to(peer) != &routes_.network(); });
  }
  // Immediates name a segment by its id alone, so none may be left over for the next of that id.
  routes_.drain();

  lock.lock();
  const auto removed = entries_.extract(found);
  lock.unlock();
  // The drain does not wait for requests to a peer that has been lost.
  const bool has_seen_loss = was_open && entry.epoch != membership_.epoch();
  deleted_.add({std::move(entry.segment), std::move(revocation), has_seen_loss});
  return Status::success;
}

bool SegmentTable::is_open_to_network(const Segment& segment) const {
  return !segment.is_bound() && routes_.network().transport != nullptr &&
         segment.registration(routes_.network()) != nullptr;
}

void SegmentTable::clear() {
  for (std::atomic<Segment*>& segment : published_) segment = nullptr;
  for (auto& [id, entry] : entries_) {
    if (!entry.segment || !is_open_to_network(*entry.segment)) continue;
    entry.segment->withdraw();
    deleted_.keep(std::move(entry.segment));
  }
  entries_.clear();
  deleted_.withdraw_all();
}

Status SegmentTable::register_with(SegmentId id, Rank peer, const Deadline& deadline) {
  SegmentDescriptor descriptor;
  {
    const ReadSection section;
    const Segment* segment = find(id);
    if (segment == nullptr) return Status::bad_segment;
    descriptor = segment->descriptor();
  }
  if (peer == job_.rank) return Status::success;
  keep_informed(id, peer);
  const auto check = [&] {
    if (channel_.ask(peer, Topic::register_segment, descriptor.name.serial, bytes_of(descriptor))) {
      return Status::success;
    }
    return membership_.state(peer).gone() ? membership_.miss(peer) : Status::timeout;
  };
  return progress_.wait(deadline, check, Awaited::control);
}

std::vector<SegmentId> SegmentTable::ids() const {
  std::vector<SegmentId> ids;
  for (SegmentId id = 0; id < kFirstWindow; ++id) {
    if (find(id) != nullptr) ids.push_back(id);
  }
  return ids;
}

void SegmentTable::serve_attach(const ControlMessage& message) {
  using Part = AttachReply::Part;
  const auto request = ByteReader(message.bytes).get<AttachRequest>();
  const std::lock_guard lock(mutex_);
  const Segment* segment = find(request.name);
  std::vector<std::pair<Part, const LocalMemory*>> parts;
  if (segment == nullptr || entries_.at(request.name.id).closing) {
    parts.emplace_back(Part::gone, nullptr);
  } else {
    entries_.at(request.name.id).attached_peers.insert(message.sender);
    if (request.wants_local != 0) {
      parts.emplace_back(segment->is_bound() ? Part::notifications : Part::whole,
                         segment->shared_registration());
    }
    if (request.wants_local != 0 && segment->is_bound()) {
      parts.emplace_back(Part::bound_data, segment->registration(routes_.local()));
    }
    if (request.wants_network != 0) {
      const LocalMemory* memory = segment->registration(routes_.network());
      const bool is_declined = memory == nullptr && segment->is_bound();
      parts.emplace_back(is_declined ? Part::by_message : Part::network_data, memory);
    }
  }

  for (const auto& [part, memory] : parts) {
    const AttachReply reply{request.name, memory != nullptr ? segment->notification_offset() : 0,
                            memory != nullptr || part == Part::by_message ? part : Part::gone,
                            part == parts.back().first, 0};
    ByteWriter writer;
    writer.put(reply).put_raw(memory != nullptr ? memory->key_for(message.sender) : Bytes());
    // If no descriptor is left for it, the peer learns that from the missing file.
    FileDescriptor file = FileDescriptor::try_duplicate(memory != nullptr ? memory->file : -1);
    channel_.send(message.sender, Topic::attach_reply, writer.view(), std::move(file));
  }
}

}  // namespace gasket
