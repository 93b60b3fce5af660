#include "launcher/job/exchanges.h"

namespace gasket::launch {

void Exchanges::contribute(Session session, Rank rank, ByteView bytes) {
  auto& parts = open_[session];
  parts[rank].assign(bytes.begin(), bytes.end());
  if (parts.size() < size_) return;
  ByteWriter all;
  all.put(session).put(session);
  for (const auto& [contributor, part] : parts) all.put_bytes(part);
  open_.erase(session);
  broadcast_({Kind::gathered, 0, all.take()});
}

void Exchanges::refuse(Session session, const std::string& cause) {
  if (session >= refused_from_ || !refused_.insert(session).second) return;
  broadcast_(Frame::of(Kind::refusal, 0, session, session).with(cause));
}

void Exchanges::refuse_from(Session first, const std::string& cause) {
  if (first >= refused_from_) return;
  refused_from_ = first;
  broadcast_(Frame::of(Kind::refusal, 0, first, kLastSession).with(cause));
}

}  // namespace gasket::launch
