#include "launcher/job/console.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

#include "runtime/base/system.h"
#include "runtime/base/text.h"

namespace gasket::launch {
namespace {

bool same_file(int one, int other) {
  struct stat first{};
  struct stat second{};
  return ::fstat(one, &first) == 0 && ::fstat(other, &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

// Returns 0 or an errno value.
int write_whole(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(std::size_t(count));
    } else if (errno == EAGAIN) {
      await_descriptor(descriptor, POLLOUT, Deadline::never());
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

}  // namespace

Console::Console(EventLoop& loop, bool tag_lines, Handlers handlers)
    : tag_lines_(tag_lines),
      handlers_(std::move(handlers)),
      one_destination_(same_file(STDOUT_FILENO, STDERR_FILENO)),
      progress_(checked(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "cannot make an event")),
      on_progress_(loop.when_readable(progress_.get(), [this] { collect(); })) {}

Console::~Console() {
  if (!writer_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  work_.notify_one();
  writer_.join();
}

void Console::print(Rank rank, int stream, std::string_view lines) {
  if (lines.empty()) return;
  std::optional<Rank>& open_line = open_line_[stream == STDERR_FILENO && !one_destination_];
  Piece piece{rank, stream, open_line && open_line != rank ? "\n" : "", lines.size()};
  if (tag_lines_ && rank != kNobody) {
    const std::string tag = text("[{}] ", rank);
    for (std::size_t begin = 0, end = 0; begin < lines.size(); begin = end) {
      end = std::min(lines.find('\n', begin), lines.size() - 1) + 1;
      if (begin > 0 || open_line != rank) piece.bytes += tag;
      piece.bytes += lines.substr(begin, end - begin);
    }
  } else {
    piece.bytes += lines;
  }
  open_line = lines.ends_with('\n') ? std::nullopt : std::optional(rank);

  ++unfinished_;
  if (!writer_.joinable()) writer_ = std::thread([this] { write_pieces(); });
  {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(piece));
  }
  work_.notify_one();
}

void Console::pass_on(std::string_view lines) { print(kNobody, STDERR_FILENO, lines); }

void Console::say(std::string_view message) {
  const bool mid_line = open_line_[!one_destination_] == kNobody;
  pass_on(text("{}gaspi_run: {}\n", mid_line ? "\n" : "", message));
}

void Console::write_pieces() {
  std::unique_lock lock(mutex_);
  while (true) {
    work_.wait(lock, [this] { return closing_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    Piece piece = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    piece.error = write_whole(piece.stream, std::exchange(piece.bytes, {}));
    lock.lock();
    written_.push_back(std::move(piece));
    if (written_.size() == 1) ::eventfd_write(progress_.get(), 1);
  }
}

void Console::collect() {
  eventfd_t ignored = 0;
  ::eventfd_read(progress_.get(), &ignored);
  std::deque<Piece> pieces;
  {
    const std::scoped_lock lock(mutex_);
    pieces.swap(written_);
  }
  for (const Piece& piece : pieces) {
    --unfinished_;
    if (piece.rank == kNobody) continue;
    handlers_.written(piece.rank, piece.size_received);
    if (piece.error != 0 && piece.stream == STDOUT_FILENO) handlers_.failed(piece.error);
  }
}

}  // namespace gasket::launch
