#include "layers/trace/call.h"

#include <pthread.h>

#include <cerrno>
#include <utility>

#include "layers/trace/recorder.h"
#include "runtime/base/text.h"

namespace gasket::trace {
namespace {

enum class State { unstarted, recording, paused, stopped };

constinit std::atomic<State> state{State::unstarted};

// Never destroyed, because other threads and exit handlers make calls until the very end.
constinit Recorder* recorder = nullptr;

// A call takes its thread's log from here and puts it back, so a nested call finds none.
[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadLog* idle_log = nullptr;
pthread_key_t thread_exit_key;

// The program must not notice the tracer's system calls.
class ErrnoKeeper {
 public:
  ~ErrnoKeeper() { errno = saved_; }

 private:
  int saved_ = errno;
};

[[gnu::cold]] void stop(const char* reason) noexcept {
  if (state.exchange(State::stopped) == State::stopped) return;
  try {
    warn(text("{}; the trace ends here, and the program runs on", reason));
    recorder->note_stop(reason);
  } catch (const std::exception&) {
    return;  // no room even for that: the reader finds that the trace is unfinished
  }
}

template <typename Action>
void unless_stopped(Action action) noexcept {
  if (state.load(std::memory_order_relaxed) == State::stopped) return;
  try {
    action();
  } catch (const std::exception& error) {
    stop(error.what());
  }
}

void return_idle_log(void* /*key's value*/) {
  ThreadLog* const log = std::exchange(idle_log, nullptr);
  if (log != nullptr) unless_stopped([log] { recorder->return_log(*log); });
}

State start_recorder() noexcept {
  const ErrnoKeeper errno_keeper;
  const Placement placement = launcher_placement();
  try {
    if (const int code = ::pthread_key_create(&thread_exit_key, return_idle_log); code != 0) {
      throw_system_error("cannot follow threads", code);
    }
    recorder = new Recorder(placement);
  } catch (const std::exception& error) {
    // The other ranks of the host would say the same.
    if (placement.first_on_host) warn(text("{}; the program runs without a trace", error.what()));
    return State::stopped;
  }
  // A child shares the mapped blocks with its parent, and must leave them alone.
  ::pthread_atfork(nullptr, nullptr, [] { state = State::stopped; });
  return State::recording;
}

// Nothing happens before the first traced call, so preloading is harmless in any other program.
State current_state() {
  const State current = state.load(std::memory_order_acquire);
  if (current != State::unstarted) [[likely]] {
    return current;
  }
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  ::pthread_once(&once, [] { state = start_recorder(); });
  return state;
}

template <typename Action>
void with_recorder(Action action) noexcept {
  current_state();
  unless_stopped(action);
}

[[gnu::destructor]] void note_exit() {
  if (state != State::unstarted) unless_stopped([] { recorder->note_exit(); });
}

[[gnu::cold]] ThreadLog* borrow_log() noexcept {
  ThreadLog* log = nullptr;
  unless_stopped([&log] {
    log = &recorder->borrow_log();
    ::pthread_setspecific(thread_exit_key, log);
  });
  return log;
}

// For records that need no time of their own, and so cannot be nested in.
ThreadLog& own_log() {
  if (idle_log == nullptr) idle_log = borrow_log();
  if (idle_log == nullptr) throw Error(Status::error, "recording has stopped");
  return *idle_log;
}

[[gnu::always_inline]] inline void write_entry(ThreadLog& log, Site& site, bool folds,
                                               Entry entry) {
  entry.tag = site.tag.load(std::memory_order_acquire);
  if (entry.tag == 0) [[unlikely]] {
    site.tag = entry.tag = recorder->describe(site.name, site.role, entry.items);
  }
  if (folds || recorder->is_summary()) {
    log.fold(entry);
  } else {
    log.append(entry);
  }
  recorder->keep_time(entry.end);
}

void write_mark(Site& site, std::uint64_t start, std::uint64_t end, Item item) {
  write_entry(own_log(), site, false, {0, 0, start, end, {&item, 1}});
}

}  // namespace

Call::Call(Site& site) noexcept : site_(site) {
  const State current = current_state();
  if (current == State::stopped) return;
  if (current == State::recording) {
    log_ = std::exchange(idle_log, nullptr);
    if (log_ == nullptr) [[unlikely]] {
      log_ = borrow_log();
    }
    if (site.name_id.load(std::memory_order_relaxed) == 0) [[unlikely]] {
      site.name_id = name_id(site.name);
    }
  }
  start_ = recorder->ticks();
  if (log_ != nullptr) log_->enter(site.name_id.load(std::memory_order_relaxed), start_);
}

void Call::record(int result, bool in_vain, Items items) noexcept {
  if (log_ == nullptr) return;
  const std::uint64_t end = recorder->ticks();
  log_->leave();
  unless_stopped([&] { write_entry(*log_, site_, in_vain, {0, result, start_, end, items}); });
}

void Call::release() noexcept {
  if (idle_log != nullptr) [[unlikely]] {
    return_idle_log(nullptr);  // a nested call's
  }
  idle_log = log_;
}

std::uint64_t name_id(std::string_view name) noexcept {
  std::uint64_t id = 0;
  with_recorder([&] { id = recorder->name_id(name); });
  return id;
}

void set_rank(std::uint64_t rank, std::uint64_t ranks) noexcept {
  with_recorder([=] { recorder->note_rank(rank, ranks); });
}

std::uint64_t job_size() noexcept {
  return current_state() == State::stopped ? 0 : recorder->ranks();
}

void set_paused(bool paused) noexcept {
  static constinit Site site{"gaspi_pcontrol", Role::other};
  with_recorder([paused] {
    State expected = paused ? State::recording : State::paused;
    if (!state.compare_exchange_strong(expected, paused ? State::paused : State::recording)) return;
    const std::uint64_t now = recorder->ticks();
    write_mark(site, now, now, {Field::value, !paused});
  });
}

void begin_region(std::string_view name) noexcept {
  static constinit Site site{"region_begin", Role::region_begin};
  with_recorder([name] {
    ThreadLog& log = own_log();
    if (log.regions.size() == kMaxRegionDepth) {
      ++log.regions_too_deep;
      return;
    }
    const OpenRegion region{recorder->name_id(name), recorder->ticks(), state == State::recording};
    log.regions.push_back(region);
    if (region.recorded && !recorder->is_summary()) {
      write_mark(site, region.start, region.start, {Field::name, region.name});
    }
  });
}

void end_region() noexcept {
  static constinit Site site{"region_end", Role::region_end};
  with_recorder([] {
    ThreadLog& log = own_log();
    if (log.regions_too_deep > 0) {
      --log.regions_too_deep;
    } else if (!log.regions.empty()) {
      const OpenRegion region = log.regions.back();
      log.regions.pop_back();
      if (!region.recorded) return;
      write_mark(site, region.start, recorder->ticks(), {Field::name, region.name});
    }
  });
}

}  // namespace gasket::trace
