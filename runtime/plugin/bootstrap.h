#pragma once

#include <optional>
#include <vector>

#include "runtime/base/bytes.h"
#include "runtime/base/deadline.h"
#include "runtime/base/rank.h"
#include "runtime/plugin/component.h"

namespace gasket {

// How a rank learns of its job. The core finds hosts, addresses and the job's secret through
// `exchange`, so that channel must be closed to strangers.
class Bootstrap {
 public:
  static constexpr const char* kFramework = "bootstrap";
  using Context = Services;

  enum class Report {
    failures_watched,  // the program has read its state vector since a rank died
    finished,          // this rank has left the job in good order: its exit is not a death
    ignores_failures,  // the program has no way to read its state vector
    // These two are repeated while a thread has waited in vain, with no timeout, for kBlockedAfter.
    blocked,
    only_thread_awaits_sender,  // and so no death can wake the program
  };
  static constexpr std::chrono::milliseconds kBlockedAfter{1000};

  virtual ~Bootstrap() = default;

  virtual Rank rank() const = 0;
  virtual Rank size() const = 0;

  // Gathers a few bytes from every rank, in rank order. Returns nothing at the deadline; the next
  // call then resumes that exchange and ignores `mine`. Throws Error if a rank will never take
  // part. Called only by the thread in gaspi_proc_init, a few times in a row.
  virtual std::optional<std::vector<Bytes>> exchange(ByteView mine, const Deadline& deadline) = 0;

  // The rest is optional, is used after the last exchange, and must be safe from any thread.

  // Readable while `take_deaths` has news; -1 if the launcher tells nothing.
  virtual int descriptor() const { return -1; }
  // Never blocks. Also called once at the start, for deaths heard of during an exchange.
  virtual std::vector<Rank> take_deaths() { return {}; }

  virtual void report(Report /*what*/) {}

  // Has the launcher end `victim`, by SIGINT and then SIGKILL. False if it cannot.
  virtual bool kill(Rank /*victim*/) { return false; }
};

}  // namespace gasket
