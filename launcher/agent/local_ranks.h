#pragma once

#include <map>
#include <optional>
#include <set>

#include "launcher/agent/binding.h"
#include "launcher/agent/input_pipe.h"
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

  // A signal for the whole job, which its sender may have delivered to the ranks too.
  void pass_on(int signal, bool delivered_directly);

  // Call it with every child that has been reaped.
  void note_end(pid_t process, int wait_status);

  void drain_output();

 private:
  struct Process {
    pid_t group = 0;                 // 0 once the rank has ended
    std::optional<int> wait_status;  // of the group's leader
    std::optional<LinePump> out;
    std::optional<LinePump> err;
    Subscription kill_timer;
    Subscription answer_timer;

    void signal(int number) const;
    bool is_group_empty() const;
  };

  void start_next();
  void start(Rank rank, std::size_t local_rank);
  FileDescriptor open_input(Rank rank);
  void await_wrapped_program(Rank rank);
  void report_end(Rank rank);
  void stop(std::chrono::milliseconds kill_delay);
  void kill_after(Rank rank, Clock::duration delay);
  void signal_all(int number) const;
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
  std::set<int> passed_on_;
  std::optional<InputPipe> input_;
  std::int64_t unwritten_ = 0;  // output that gaspi_run has yet to write
  Subscription starter_;
};

}  // namespace gasket::launch
