#include "launcher/agent/input_pipe.h"

#include <sys/ioctl.h>

namespace gasket::launch {

InputPipe::InputPipe(EventLoop& loop, std::function<void(const Frame&)> upward)
    : loop_(loop), upward_(std::move(upward)) {
  // A pipe of one page is writable only when it is empty.
  checked(::fcntl(read_end(), F_SETPIPE_SZ, 1), "cannot set up a pipe");
  make_non_blocking(pipe_.write_end);
  report(0, true);
}

void InputPipe::feed(Bytes bytes) {
  if (bytes.empty()) pipe_.write_end = {};
  if (!pipe_.write_end) return;
  bytes_ = std::move(bytes);
  emptied_ = loop_.when_writable(pipe_.write_end.get(), [this] { write_some(); });
}

void InputPipe::write_some() {
  if (written_ == bytes_.size()) return report(written_, true);
  const ssize_t count = ::write(pipe_.write_end.get(), &bytes_[written_], bytes_.size() - written_);
  if (count > 0) written_ += std::size_t(count);
}

void InputPipe::close() {
  int unread = 0;
  ::ioctl(read_end(), FIONREAD, &unread);
  report(written_ - std::min(written_, std::size_t(unread)), false);
  pipe_.write_end = {};
}

void InputPipe::report(std::size_t taken, bool wants_more) {
  emptied_ = {};
  written_ = 0;
  upward_(Frame::of(Kind::input_taken, 0, std::uint32_t(taken), std::uint8_t(wants_more)));
}

}  // namespace gasket::launch
