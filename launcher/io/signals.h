// The signals that gaspi_run and its agents take on behalf of the ranks.
#pragma once

#include <algorithm>
#include <array>
#include <csignal>
#include <span>

namespace gasket::launch {

// Each reaches every rank.
inline constexpr std::array kJobSignals = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGUSR1,
                                           SIGUSR2, SIGURG,  SIGALRM, SIGXCPU};

inline bool is_job_signal(int signal) { return std::ranges::contains(kJobSignals, signal); }

// SIGKILL follows these.
inline bool ends_job(int signal) {
  return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT;
}

inline sigset_t signal_set(std::span<const int> signals) {
  sigset_t set;
  ::sigemptyset(&set);
  for (const int signal : signals) ::sigaddset(&set, signal);
  return set;
}

// Sets SIG_IGN or SIG_DFL.
inline void set_job_signal_action(sighandler_t action) {
  for (const int signal : kJobSignals) std::signal(signal, action);
}

}  // namespace gasket::launch
