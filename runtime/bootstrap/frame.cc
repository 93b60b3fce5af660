#include "runtime/bootstrap/frame.h"

#include <unistd.h>

#include <algorithm>
#include <array>

namespace gasket::launch {
namespace {

struct FrameHeader {
  std::uint32_t size;
  Kind kind;
  std::uint16_t subject;
};

}  // namespace

Frame&& Frame::with(ByteView tail) && {
  payload.insert(payload.end(), tail.begin(), tail.end());
  return std::move(*this);
}

Frame&& Frame::with(std::string_view tail) && {
  return std::move(*this).with(std::as_bytes(std::span(tail)));
}

Bytes Frame::encode() const {
  const FrameHeader header{std::uint32_t(payload.size()), kind, subject};
  return ByteWriter().put(header).put_raw(payload).take();
}

void FrameReader::append(ByteView bytes) {
  buffer_.erase(buffer_.begin(), buffer_.begin() + std::ptrdiff_t(consumed_));
  consumed_ = 0;
  buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
}

FrameReader::Read FrameReader::read_from(int descriptor) {
  // Small, because the thread that calls gaspi_proc_init may have a small stack.
  std::array<std::byte, 16384> chunk;
  const ssize_t count = ::read(descriptor, chunk.data(), chunk.size());
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return Read::nothing_yet;
  if (count <= 0) return Read::end;
  append(ByteView(chunk).first(std::size_t(count)));
  return Read::some;
}

std::optional<Frame> FrameReader::next(std::size_t limit) {
  ByteReader reader(ByteView(buffer_).subspan(consumed_));
  if (reader.rest().size() < sizeof(FrameHeader)) return std::nullopt;
  const auto header = reader.get<FrameHeader>();
  if (header.size > limit) throw Error(Status::control_failed, "a message is too long");
  if (reader.rest().size() < header.size) return std::nullopt;
  Frame frame = Frame{header.kind, header.subject}.with(reader.get_raw(header.size));
  consumed_ += sizeof header + header.size;
  if (consumed_ == buffer_.size()) *this = {};
  return frame;
}

bool FrameReader::skip_past(std::string_view marker, std::string& skipped) {
  const std::string_view waiting = as_text(buffer_).substr(consumed_);
  const std::size_t found = waiting.find(marker);
  const bool complete = found != std::string_view::npos;
  const std::size_t before =
      complete ? found : waiting.size() - std::min(waiting.size(), marker.size());
  skipped += waiting.substr(0, before);
  consumed_ += before + (complete ? marker.size() : 0);
  return complete;
}

}  // namespace gasket::launch
