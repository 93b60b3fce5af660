#include "launcher/job/exchanges.h"

namespace gasket::launch {

void Exchanges::contribute(Incarnation incarnation, Rank rank, ByteView bytes) {
  auto& parts = open_[incarnation];
  parts[rank].assign(bytes.begin(), bytes.end());
  if (parts.size() < size_) return;
  ByteWriter all;
  all.put(incarnation).put(incarnation);
  for (const auto& [contributor, part] : parts) all.put_bytes(part);
  open_.erase(incarnation);
  broadcast_({Kind::gathered, 0, all.take()});
}

void Exchanges::refuse(Incarnation incarnation, const std::string& cause) {
  if (incarnation >= refused_from_ || !refused_.insert(incarnation).second) return;
  broadcast_(Frame::of(Kind::refusal, 0, incarnation, incarnation).with(cause));
}

void Exchanges::refuse_from(Incarnation first, const std::string& cause) {
  if (first >= refused_from_) return;
  refused_from_ = first;
  broadcast_(Frame::of(Kind::refusal, 0, first, kLastIncarnation).with(cause));
}

}  // namespace gasket::launch
