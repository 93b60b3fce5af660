#pragma once

#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "launcher/io/event_loop.h"
#include "runtime/base/rank.h"

namespace gasket::launch {

// gaspi_run's stdout and stderr. A thread writes them, so that a slow reader holds up the ranks'
// output but not the news of a death.
class Console {
 public:
  struct Handlers {
    std::function<void(Rank, std::size_t bytes)> written;
    std::function<void(int code)> failed;  // stdout cannot be written
  };

  Console(EventLoop& loop, bool tag_lines, Handlers handlers);
  // Waits for the thread, which may be stuck unless `idle`.
  ~Console();

  void print(Rank rank, int stream, std::string_view lines);
  // Another program's text, to stderr.
  void pass_on(std::string_view lines);
  // One line of our own.
  void say(std::string_view message);

  bool idle() const { return unfinished_ == 0; }

 private:
  static constexpr Rank kNobody = kMaxRanks;

  struct Piece {
    Rank rank;
    int stream;
    std::string bytes;
    std::size_t size_received;
    int error = 0;
  };

  void write_pieces();
  void collect();

  bool tag_lines_;
  Handlers handlers_;
  bool one_destination_;
  std::array<std::optional<Rank>, 2> open_line_;  // whose line has not ended, by destination
  std::size_t unfinished_ = 0;
  FileDescriptor progress_;
  Subscription on_progress_;

  std::mutex mutex_;
  std::condition_variable work_;
  std::deque<Piece> waiting_;
  std::deque<Piece> written_;
  bool closing_ = false;
  std::thread writer_;
};

}  // namespace gasket::launch
