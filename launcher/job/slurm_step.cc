#include "launcher/job/slurm_step.h"

#include <csignal>

#include "launcher/agent/step_output.h"
#include "launcher/io/child.h"
#include "launcher/slurm.h"
#include "runtime/base/text.h"

namespace gasket::launch {
namespace {

// One task on each node, with all that the allocation has there. Losing one does not end the rest.
Words srun_command_line(const Plan& plan) {
  const Words& hosts = plan.placement.hosts();
  Words line = split(text("srun --nodes={0} --ntasks={0} --ntasks-per-node=1 --overlap --whole "
                          "--mpi=none --cpu-bind=none --export=ALL --no-kill --kill-on-bad-exit=0 "
                          "--wait=0 --quiet",
                          hosts.size()),
                     ' ');
  // The list of a whole machine would be too long for an argument.
  if (hosts.size() != slurm_nodes().size()) line.push_back("--nodelist=" + join(hosts, ","));
  line.insert(line.end(), {plan.agent_program, kStepAgentFlag});
  return line;
}

void unset_srun_io_variables() {
  for (const char* name : {"SLURM_UNBUFFEREDIO", "SLURM_LABELIO", "SLURM_STDINMODE",
                           "SLURM_STDOUTMODE", "SLURM_STDERRMODE"}) {
    ::unsetenv(name);
  }
}

}  // namespace

SlurmStep::SlurmStep(EventLoop& loop, const Plan& plan, std::function<void(const Frame&)> upward)
    : loop_(loop),
      plan_(plan),
      upward_(std::move(upward)),
      nodes_(plan.placement.hosts().size()),
      nodes_left_(nodes_.size()) {
  Pipe in = Pipe::open();
  Pipe out = Pipe::open();
  Pipe err = Pipe::open();
  srun_ = spawn({.arguments = srun_command_line(plan),
                 .standard_streams = {in.read_end.get(), out.write_end.get(), err.write_end.get()},
                 .before_exec = unset_srun_io_variables});
  for (std::size_t host = 0; host < nodes_.size(); ++host) add_node(HostIndex(host));
  output_.emplace(loop, std::move(out.read_end), [this](std::string_view lines) {
    for (std::size_t begin = 0, end = 0; begin < lines.size(); begin = end + 1) {
      end = std::min(lines.find('\n', begin), lines.size());
      take_line(lines.substr(begin, end - begin));
    }
  });
  errors_.emplace(loop, std::move(err.read_end), [this](std::string_view lines) { remark(lines); });

  orders_.emplace(loop, std::move(in.write_end));
  const std::uint32_t hosts_below = 0;
  orders_->send(Frame::of(Kind::plan, Plan::kNoHost, hosts_below).with(plan.encode()));
  orders_->start_heartbeats(plan.options.failure_timeout);
  start_timer_ = loop.after(plan.options.start_timeout, [this] {
    // srun passes on no input until every task has started, so the silent ones are named first.
    const std::string cause = text("no answer within {} s", plan_.options.start_timeout.count());
    drop_up_to(Stage::silent, cause);
    drop_up_to(Stage::started, cause);
  });
}

void SlurmStep::add_node(HostIndex host) {
  hosts_by_name_[plan_.placement.hosts()[host]] = host;
  Node& node = nodes_[host];
  const auto on_frame = [this, &node](const Frame& frame) {
    if (std::exchange(node.stage, Stage::answered) != Stage::answered) {
      node.receiver->watch_silence(plan_.options.failure_timeout);
    }
    upward_(frame);
  };
  const auto on_close = [this, host](const std::string& cause) { drop(host, cause); };
  node.receiver.emplace(loop_, FrameReceiver::Handlers{on_frame, on_close});
  node.receiver->expect_greeting(kAgentGreeting, [this](std::string_view noise) { remark(noise); });
}

void SlurmStep::take_line(std::string_view line) {
  const auto decoded = decode_step_line(line);
  if (!decoded) return remark(line.empty() ? "" : text("{}\n", line));
  const auto found = hosts_by_name_.find(decoded->node);
  if (found == hosts_by_name_.end()) return;
  Node& node = nodes_[found->second];
  node.stage = std::max(node.stage, Stage::started);
  if (decoded->bytes.empty()) {
    ++nodes_signed_off_;
    drop(found->second, "its agent has ended");
  } else if (node.receiver) {
    node.receiver->take(decoded->bytes);
  }
}

void SlurmStep::remark(std::string_view lines) const { upward_(Frame{Kind::remark}.with(lines)); }

void SlurmStep::send(const Frame& frame) {
  if (orders_) orders_->send(frame);
  if (frame.kind != Kind::finish) return;
  finishing_ = true;
  drop_up_to(Stage::started, "the job has ended");
}

void SlurmStep::set_suspended(bool suspended) {
  if (orders_) orders_->set_suspended(suspended);
}

void SlurmStep::note_end(pid_t process) {
  if (process != srun_) return;
  srun_ = 0;
  kill_timer_ = {};
  output_->drain();
  errors_->drain();
  drop_up_to(Stage::answered, "srun has ended");
}

void SlurmStep::drop_up_to(Stage stage, const std::string& cause) {
  for (std::size_t host = 0; host < nodes_.size(); ++host) {
    if (nodes_[host].stage <= stage) drop(HostIndex(host), cause);
  }
}

void SlurmStep::drop(HostIndex host, const std::string& cause) {
  if (std::exchange(nodes_[host].stage, Stage::over) == Stage::over) return;
  const Frame loss = Frame{Kind::host_lost, host}.with(cause);
  nodes_[host].receiver.reset();
  // It has no connection of its own to close, and may still be listening.
  if (!finishing_) send(loss);
  if (--nodes_left_ == 0 && srun_ != 0) {
    // The keepers wait for the end of their input. Then srun needs a moment to tell Slurm.
    constexpr std::chrono::seconds kLingering(2);
    orders_.reset();
    if (nodes_signed_off_ < nodes_.size()) ::kill(srun_, SIGTERM);
    kill_timer_ = loop_.after(kLingering, [this] { ::kill(srun_, SIGKILL); });
  }
  if (!finishing_) upward_(loss);
}

}  // namespace gasket::launch
