#include "runtime/memory/directory.h"

#include "runtime/base/text.h"
#include "runtime/sync/thread_slot.h"

namespace gasket {

Directory::Directory(const Job& job, Progress& progress, Channel& channel, Membership& membership,
                     const Routes& routes)
    : job_(job), progress_(progress), channel_(channel), membership_(membership), routes_(routes) {
  channel.on(Topic::attach_reply,
             [this](ControlMessage message) { take_reply(std::move(message)); });
  channel.on(Topic::register_segment, [this](const ControlMessage& message) {
    ByteReader reader(message.bytes);
    const auto key = reader.get<std::uint64_t>();
    replace(message.sender, reader.get<SegmentDescriptor>());
    channel_.confirm(message.sender, Topic::register_segment, key);
  });
}

Directory::Entry& Directory::entry(Rank owner, SegmentId id) {
  std::atomic<Entry*>& row = rows_.at(id);
  if (row == nullptr) {
    // Zero pages are empty entries, and cost nothing for ranks that are never named.
    row_memory_.push_back(Mapping::anonymous(job_.size() * sizeof(Entry)));
    row = reinterpret_cast<Entry*>(row_memory_.back().data());
  }
  return row.load()[owner];
}

std::optional<SegmentDescriptor> Directory::describe(Rank owner, SegmentId id) const {
  const Entry* row = rows_[id];
  if (row == nullptr) return std::nullopt;
  // `replace` clears the size before it changes the serial, so a size read between two equal
  // serials belongs to that serial.
  const Entry& found = row[owner];
  const SegmentDescriptor descriptor{{id, found.serial}, found.size, found.misalignment};
  if (descriptor.size == 0 || found.serial != descriptor.name.serial) return std::nullopt;
  return descriptor;
}

void Directory::replace(Rank owner, const SegmentDescriptor& descriptor) {
  std::unique_lock lock(mutex_);
  Entry& found = entry(owner, descriptor.name.id);
  const bool removes = descriptor.size == 0;
  if (descriptor.name.serial < found.serial + (removes ? 0 : 1)) return;
  found.size = 0;
  const bool was_in_use = found.attachment.exchange(nullptr) != nullptr;
  found.serial = descriptor.name.serial;
  found.misalignment = descriptor.misalignment;
  found.size = descriptor.size;
  const auto old = holdings_.extract({owner, descriptor.name.id});
  const auto lent = lent_.extract({owner, descriptor.name.id});
  lock.unlock();
  if (was_in_use) wait_for_readers();
}

void Directory::remove(Rank owner, SegmentName name) { replace(owner, {name, 0, 0}); }

void Directory::add_own(const Segment& segment) {
  auto holding = std::make_shared<Attachment>();
  Attachment& own = *holding;
  own.data = segment.data();
  own.notifications = segment.notifications();
  own.descriptor = segment.descriptor();
  const LocalMemory* registered = segment.registration(routes_.network());
  if (routes_.network().capabilities.atomics && registered != nullptr) {
    add_part(job_.rank, own, AttachReply::Part::network_data, 0, registered->key, {});
  }
  replace(job_.rank, own.descriptor);
  const std::lock_guard lock(mutex_);
  entry(job_.rank, segment.name().id).attachment = &own;
  holdings_[{job_.rank, segment.name().id}] = std::move(holding);
}

void Directory::detach_all(Rank owner) {
  if (owner == job_.rank) return;
  Holdings detached;
  {
    const std::lock_guard lock(mutex_);
    for (auto held = holdings_.lower_bound({owner, 0});
         held != holdings_.end() && held->first.first == owner;) {
      const auto current = held++;
      entry(owner, current->first.second).attachment = nullptr;
      detached.insert(holdings_.extract(current));
    }
  }
  if (!detached.empty()) wait_for_readers();
}

void Directory::clear() {
  holdings_.clear();
  lent_.clear();
}

Directory::Resolution Directory::start_attaching(Rank owner, SegmentName name) {
  const std::lock_guard lock(mutex_);
  const auto descriptor = describe(owner, name.id);
  if (!descriptor || descriptor->name != name || owner == job_.rank ||
      membership_.state(owner).unreachable()) {
    return {nullptr, true};
  }
  const auto [held, is_new] = holdings_.try_emplace({owner, name.id});
  if (is_new) {
    held->second = std::make_shared<Attachment>();
    held->second->descriptor = *descriptor;
    const bool local = &routes_.to(owner) == &routes_.local();
    const bool network = !local || (routes_.agreement().device_atomics && name.id < kFirstWindow);
    channel_.send(owner, Topic::attach_request, bytes_of(AttachRequest{name, local, network}));
  }
  return {nullptr, false};
}

void Directory::take_reply(ControlMessage message) {
  ByteReader reader(message.bytes);
  const auto reply = reader.get<AttachReply>();
  const Rank owner = message.sender;
  if (reply.part != AttachReply::Part::gone) {
    const std::lock_guard lock(mutex_);
    const auto held = holdings_.find({owner, reply.name.id});
    if (held == holdings_.end()) return;
    Attachment& attachment = *held->second;
    if (attachment.descriptor.name != reply.name || this->attachment(owner, reply.name.id)) return;
    try {
      add_part(owner, attachment, reply.part, reply.notification_offset, reader.rest(),
               std::move(message.file));
      if (reply.is_last != 0) entry(owner, reply.name.id).attachment = &attachment;
      return;
    } catch (const std::exception& error) {
      membership_.suspect(owner, text("cannot attach its segment: {}", error.what()));
      holdings_.erase(held);
      return;
    }
  }
  remove(owner, reply.name);
}

void Directory::add_part(Rank owner, Attachment& attachment, AttachReply::Part part,
                         std::uint64_t notification_offset, ByteView key,
                         FileDescriptor file) const {
  using Part = AttachReply::Part;
  if (part == Part::by_message) return;
  const Route& route = part == Part::network_data ? routes_.network() : routes_.local();
  const RemoteMemory* memory =
      attachment.parts.emplace_back(route.transport->attach(owner, key, std::move(file))).get();
  std::byte* mapped = memory != nullptr ? memory->mapped : nullptr;

  if (mapped != nullptr && (part == Part::whole || part == Part::notifications)) {
    attachment.notifications = reinterpret_cast<Notification*>(mapped + notification_offset);
  }
  if (part == Part::network_data) attachment.network = memory;
  if (part != Part::notifications && &route == &routes_.to(owner)) {
    attachment.memory = memory;
    attachment.data = mapped;
  }
}

std::shared_ptr<const Attachment> Directory::hold(Rank owner, SegmentName name) {
  const ReadSection section;
  const Attachment* attachment = resolve(owner, name).attachment;
  const std::lock_guard lock(mutex_);
  const auto held = holdings_.find({owner, name.id});
  return held != holdings_.end() && held->second.get() == attachment ? held->second : nullptr;
}

Status Directory::lend_mapping(Rank owner, SegmentId id, void*& address, const Deadline& deadline) {
  const auto descriptor = describe(owner, id);
  if (!descriptor) return Status::bad_segment;
  if (!routes_.to(owner).capabilities.maps_memory) {
    address = nullptr;
    return Status::success;
  }
  const auto check = [&] {
    const auto attachment = hold(owner, descriptor->name);
    if (!attachment) {
      const bool gone = start_attaching(owner, descriptor->name).gone;
      return gone ? membership_.miss(owner) : Status::timeout;
    }
    const std::lock_guard lock(mutex_);
    address = lent_.try_emplace({owner, id}, attachment).first->second->data;
    // The library's own accesses are checked, so a peer's guard page is made only now.
    if (owner != job_.rank && attachment->data != nullptr) {
      make_guard_page(attachment->data + guard_offset(descriptor->size));
    }
    return Status::success;
  };
  return progress_.wait(deadline, check, Awaited::control);
}

}  // namespace gasket
