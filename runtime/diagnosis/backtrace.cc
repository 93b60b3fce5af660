#include "runtime/diagnosis/backtrace.h"

#include <execinfo.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <mutex>

#include "runtime/base/text.h"

namespace gasket {
namespace {

struct CrashSignal {
  int number;
  const char* heading;
};
constexpr CrashSignal kCrashSignals[] = {{SIGSEGV, "backtrace after SIGSEGV:\n"},
                                         {SIGBUS, "backtrace after SIGBUS:\n"},
                                         {SIGFPE, "backtrace after SIGFPE:\n"},
                                         {SIGILL, "backtrace after SIGILL:\n"},
                                         {SIGABRT, "backtrace after SIGABRT:\n"}};

constexpr std::size_t kMaxFrames = 64;

constinit std::array<char, 32> line_prefix{};
constinit pid_t rank_process = 0;
constinit std::atomic<bool> printing{false};

void print(const char* words) {
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, words, std::strlen(words));
}

// Another thread may hold the loader's lock, and the peers must learn of the death all the same.
void die_within_seconds() {
  std::signal(SIGALRM, SIG_DFL);
  sigset_t alarm_only;
  ::sigemptyset(&alarm_only);
  ::sigaddset(&alarm_only, SIGALRM);
  ::pthread_sigmask(SIG_UNBLOCK, &alarm_only, nullptr);
  ::alarm(5);
}

void on_crash(int signal, siginfo_t* cause, void*) {
  if (::getpid() == rank_process) {
    // Threads often crash together. The first one ends the process.
    while (printing.exchange(true)) ::pause();
    die_within_seconds();
    print(line_prefix.data());
    print(std::ranges::find(kCrashSignals, signal, &CrashSignal::number)->heading);
    std::array<void*, kMaxFrames> frames;
    const int count = ::backtrace(frames.data(), int(frames.size()));
    constexpr int kHandlerFrames = 2;  // this function, and the kernel's return path
    for (int frame = kHandlerFrames; frame < count; ++frame) {
      print(line_prefix.data());
      ::backtrace_symbols_fd(&frames[frame], 1, STDERR_FILENO);
    }
    ::alarm(0);
  }
  std::signal(signal, SIG_DFL);
  // A fault happens again on return, which keeps its address for the core file.
  const bool is_fault = cause != nullptr && cause->si_code > 0 && signal == SIGSEGV;
  if (!is_fault) ::raise(signal);
}

// For a crash by stack overflow, in the calling thread.
void provide_signal_stack() {
  alignas(64) static std::array<std::byte, 65536> memory;
  stack_t stack{};
  if (::sigaltstack(nullptr, &stack) != 0 || stack.ss_flags != SS_DISABLE) return;
  stack = {.ss_sp = memory.data(), .ss_flags = 0, .ss_size = memory.size()};
  ::sigaltstack(&stack, nullptr);
}

}  // namespace

void print_backtrace_on_crash(Rank rank) {
  line_prefix = {};
  text("rank {}: ", rank).copy(line_prefix.data(), line_prefix.size() - 1);
  rank_process = ::getpid();
  static std::once_flag prepared;
  std::call_once(prepared, [] {
    void* frame = nullptr;
    ::backtrace(&frame, 1);  // the first call loads the unwinder, and allocates
    provide_signal_stack();
  });
  for (const CrashSignal& signal : kCrashSignals) {
    struct sigaction action{};
    if (::sigaction(signal.number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_sigaction = on_crash;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    ::sigfillset(&action.sa_mask);
    ::sigaction(signal.number, &action, nullptr);
  }
}

}  // namespace gasket
