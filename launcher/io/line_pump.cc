#include "launcher/io/line_pump.h"

#include <array>

#include "launcher/io/child.h"

namespace gasket::launch {

LinePump::LinePump(EventLoop& loop, FileDescriptor source,
                   std::function<void(std::string_view)> sink, bool prompts)
    : loop_(loop), source_(std::move(source)), sink_(std::move(sink)), prompts_(prompts) {
  make_non_blocking(source_);
  set_paused(false);
}

void LinePump::set_paused(bool paused) {
  if (paused || !source_) {
    readable_ = {};
    prompt_timer_ = {};
  } else if (!readable_) {
    readable_ = loop_.when_readable(source_.get(), [this] { read_some(); });
  }
}

void LinePump::drain() {
  // No pipe holds more, and a process that is left over may never stop writing.
  constexpr std::size_t kMaxPipeBytes = std::size_t(1) << 20;
  for (std::size_t total = 0, count = 1; source_ && count > 0 && total <= kMaxPipeBytes;) {
    count = read_some();
    total += count;
  }
  hand_on(held_.size());
}

std::size_t LinePump::read_some() {
  constexpr std::chrono::milliseconds kPromptPause(100);
  std::array<char, 65536> chunk;
  const ssize_t count = ::read(source_.get(), chunk.data(), chunk.size());
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return 0;
  if (count <= 0) {
    readable_ = {};
    source_ = {};
    hand_on(held_.size());
    return 0;
  }
  const std::string_view fresh(chunk.data(), std::size_t(count));
  held_ += fresh;
  if (const std::size_t end = fresh.rfind('\n'); end != std::string_view::npos) {
    hand_on(held_.size() - fresh.size() + end + 1);
  } else if (held_.size() > kMaxLine) {
    hand_on(held_.size());
  }
  if (prompts_ && readable_ && !held_.empty() && !prompt_timer_) {
    prompt_timer_ = loop_.after(kPromptPause, [this] { hand_on(held_.size()); });
  }
  return fresh.size();
}

void LinePump::hand_on(std::size_t count) {
  prompt_timer_ = {};
  if (count == 0) return;
  sink_(std::string_view(held_).substr(0, count));
  held_.erase(0, count);
}

}  // namespace gasket::launch
