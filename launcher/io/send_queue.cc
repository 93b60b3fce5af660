#include "launcher/io/send_queue.h"

#include "launcher/io/child.h"

namespace gasket::launch {

SendQueue::SendQueue(EventLoop& loop, FileDescriptor descriptor)
    : loop_(loop), descriptor_(std::move(descriptor)) {
  make_non_blocking(descriptor_);
}

void SendQueue::push(SharedBytes bytes) {
  waiting_.push_back(std::move(bytes));
  if (writable_) return;
  write_some();
  if (empty()) return;
  writable_ = loop_.when_writable(descriptor_.get(), [this] {
    write_some();
    if (empty()) writable_ = {};
  });
}

void SendQueue::write_some() {
  while (!empty() && !broken_) {
    const ByteView rest = ByteView(*waiting_.front()).subspan(written_);
    const ssize_t count = ::write(descriptor_.get(), rest.data(), rest.size());
    if (count < 0 && errno == EAGAIN) return;
    if (count < 0) {
      broken_ = errno != EINTR;
    } else if (std::size_t(count) < rest.size()) {
      written_ += std::size_t(count);
    } else {
      waiting_.pop_front();
      written_ = 0;
    }
  }
  waiting_.clear();
}

}  // namespace gasket::launch
