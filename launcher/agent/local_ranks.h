#pragma once

#include <map>
#include <optional>

#include "launcher/agent/binding.h"
#include "launcher/agent/plan.h"
#include "launcher/agent/rank_door.h"
#include "launcher/io/line_pump.h"

namespace gasket::launch {

// The processes of one host's ranks, and their standard streams. Signals go to a rank's whole
// process group, and so through a wrapper script.
class LocalRanks {
 public:
  // Throws Error.
  LocalRanks(EventLoop& loop, const Plan& plan, HostIndex host,
             std::function<void(const Frame&)> upward);
  LocalRanks(const LocalRanks&) = delete;
  LocalRanks& operator=(const LocalRanks&) = delete;

  // Does what a frame from gaspi_run asks of this host.
  void obey(const Frame& frame);

  // Call it with every child that has been reaped.
  void note_end(pid_t process, int wait_status);

  void drain_output();

 private:
  struct Process {
    pid_t id = 0;  // 0 once it has been reaped
    std::optional<LinePump> out;
    std::optional<LinePump> err;
    Subscription kill_timer;

    void signal(int number) const;
  };

  void start_next();
  void start(Rank rank, std::size_t local_rank);
  FileDescriptor open_input(Rank rank);
  void terminate(Process& process, int signal);
  void stop(int signal);
  void signal_all(int number) const;
  void feed_input(const Bytes& bytes);
  void report_input_taken();
  void send_output(Rank rank, int stream, std::string_view lines);
  void change_unwritten(std::int64_t change);

  EventLoop& loop_;
  const Plan& plan_;
  HostIndex host_;
  std::function<void(const Frame&)> upward_;
  std::vector<Rank> ranks_;
  std::vector<Rank> local_ranks_;  // of `ranks_`, once the job starts
  std::vector<CpuMask> places_;
  RankDoor door_;
  std::map<Rank, Process> processes_;
  std::size_t started_ = 0;
  std::optional<SendQueue> input_;
  std::int64_t unwritten_ = 0;  // output that gaspi_run has yet to write
  Subscription starter_;
};

}  // namespace gasket::launch
