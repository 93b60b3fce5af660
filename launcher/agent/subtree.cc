#include "launcher/agent/subtree.h"

#include <csignal>

#include "launcher/io/child.h"
#include "launcher/ssh.h"
#include "runtime/base/text.h"

namespace gasket::launch {

Subtree::Subtree(EventLoop& loop, const Plan& plan, std::vector<HostIndex> hosts,
                 std::function<void(const Frame&)> upward)
    : loop_(loop), plan_(plan), upward_(std::move(upward)) {
  if (hosts.empty()) return;
  const Bytes encoded_plan = plan.encode();
  if (std::erase(hosts, plan.options.local_host) > 0) {
    start({plan.options.local_host}, encoded_plan);
  }
  // An agent that runs as one user may be unable to log in as another.
  std::map<std::string, std::vector<HostIndex>> hosts_by_user;
  for (const HostIndex host : hosts) hosts_by_user[plan.placement.user_on(host)].push_back(host);
  for (const auto& [user, group] : hosts_by_user) start_shares(group, encoded_plan);
}

void Subtree::start_shares(const std::vector<HostIndex>& hosts, ByteView encoded_plan) {
  const std::size_t shares = std::min<std::size_t>(hosts.size(), plan_.options.fan_out);
  const auto share_begin = [&](std::size_t share) {
    return hosts.begin() + std::ptrdiff_t(share * hosts.size() / shares);
  };
  for (std::size_t share = 0; share < shares; ++share) {
    start({share_begin(share), share_begin(share + 1)}, encoded_plan);
  }
}

void Subtree::start(std::vector<HostIndex> hosts, ByteView encoded_plan) {
  const HostIndex host = hosts.front();
  const bool local = host == plan_.options.local_host;
  std::optional<SshCall> ssh;
  if (!local) {
    ssh.emplace(plan_.ssh_command, plan_.placement.ssh_destination(host), plan_.agent_program,
                kAgentFlag);
  }
  Pipe channel = Pipe::open_duplex();
  Pipe errors = Pipe::open();
  const int far_end = channel.write_end.get();
  const int input = local ? plan_.options.inherited_input : -1;
  // The local agent must outlive us to clean up. ssh must not: it may never notice our end.
  const pid_t process =
      spawn({.arguments = ssh ? ssh->arguments : Words{plan_.agent_program, kAgentFlag},
             .standard_streams = {far_end, far_end, errors.write_end.get()},
             .dies_with_parent = !local,
             .ignores_job_signals = !local,
             .before_exec = [input] { ::fcntl(input, F_SETFD, 0); }});
  processes_[process];

  Branch& branch = branches_.emplace_back();
  branch.hosts = std::move(hosts);
  branch.process = process;
  for (const HostIndex below : branch.hosts) routes_[below] = &branch;
  const auto remark = [this, host](std::string_view lines) {
    upward_(Frame{Kind::remark, host}.with(lines));
  };
  branch.remarks.emplace(loop_, std::move(errors.read_end), remark);
  branch.link.emplace(
      loop_, std::move(channel.read_end),
      Link::Handlers{[this, &branch](const Frame& frame) { receive(branch, frame); },
                     [this, &branch](const std::string& cause) { drop(branch, cause); }});
  branch.link->expect_greeting(kAgentGreeting, remark);
  branch.start_timer = loop_.after(plan_.options.start_timeout, [this, &branch] {
    drop(branch, text("no answer within {} s", plan_.options.start_timeout.count()));
  });

  if (ssh) branch.link->send(std::make_shared<Bytes>(ssh->preamble));
  ByteWriter order;
  order.put(std::uint32_t(branch.hosts.size() - 1));
  for (const HostIndex below : std::span(branch.hosts).subspan(1)) order.put(below);
  branch.link->send({Kind::plan, host, order.put_raw(encoded_plan).take()});
}

void Subtree::receive(Branch& branch, const Frame& frame) {
  if (!std::exchange(branch.answered, true)) {
    branch.start_timer = {};
    if (!is_local(branch)) branch.link->exchange_heartbeats(plan_.options.failure_timeout);
  }
  upward_(frame);
}

void Subtree::send(const Frame& frame) {
  if (frame.kind == Kind::credit || frame.kind == Kind::input) {
    if (const auto route = routes_.find(frame.subject); route != routes_.end()) {
      route->second->link->send(frame);
    }
    return;
  }
  const SharedBytes encoded = share(frame);
  for (Branch& branch : branches_) branch.link->send(encoded);
  if (frame.kind == Kind::finish) {
    finishing_ = true;
    for (Branch& branch : branches_) {
      if (branch.answered || is_local(branch)) continue;
      branch.start_timer = loop_.after({}, [this, &branch] { drop(branch, "the job has ended"); });
    }
  }
}

void Subtree::set_suspended(bool suspended) {
  for (Branch& branch : branches_) branch.link->set_suspended(suspended);
}

void Subtree::drop(Branch& branch, const std::string& cause) {
  // For ssh to log out, or the local agent to clean up.
  constexpr std::chrono::seconds kLingering(2);
  branch.remarks->drain();
  const pid_t process = branch.process;
  if (const auto found = processes_.find(process); found != processes_.end()) {
    if (!is_local(branch) && !(finishing_ && branch.answered)) ::kill(-process, SIGKILL);
    found->second = loop_.after(kLingering, [process] { ::kill(-process, SIGKILL); });
  }
  const std::vector<HostIndex> hosts = std::move(branch.hosts);
  branches_.remove_if([&](const Branch& each) { return &each == &branch; });
  for (const HostIndex host : hosts) routes_.erase(host);
  for (const HostIndex host : hosts) {
    if (finishing_) return;
    upward_(Frame{Kind::host_lost, host}.with(
        host == hosts.front() ? cause
                              : "it is reached through " + plan_.placement.hosts()[hosts.front()]));
  }
}

void Subtree::note_end(pid_t process) { processes_.erase(process); }

bool Subtree::is_local(const Branch& branch) const {
  return branch.hosts.front() == plan_.options.local_host;
}

}  // namespace gasket::launch
