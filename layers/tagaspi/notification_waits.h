#pragma once

#include <GASPI.h>

#include <map>
#include <mutex>
#include <vector>

#include "layers/tagaspi/failures.h"
#include "layers/tagaspi/task.h"

namespace gasket::tagaspi {

// The notifications that tasks await. Any thread may `add`; the rest is for the poller alone.
class NotificationWaits {
 public:
  explicit NotificationWaits(Failures& failures) : failures_(failures) {}

  // Takes those that have arrived. Returns GASPI_TIMEOUT if it holds the task for others.
  gaspi_return_t add(const Task& task, gaspi_segment_id_t segment, gaspi_notification_id_t begin,
                     gaspi_number_t count, gaspi_notification_t* values);

  // Releases the tasks whose notifications have arrived, and says whether there were any.
  bool poll();
  bool is_idle() const { return segments_.empty(); }

  // Fails every wait that the last `poll` left.
  void fail_all(std::string_view why);

 private:
  struct Wait {
    gaspi_segment_id_t segment;
    gaspi_notification_id_t id;
    gaspi_notification_t* value;
    TaskHold hold;
  };

  // The waits on one segment, oldest first, and the ids that they span.
  struct Segment {
    std::vector<Wait> waits;
    gaspi_notification_id_t lowest = ~0U;
    gaspi_notification_id_t highest = 0;

    void include(gaspi_notification_id_t id);
  };

  void adopt_new_waits();
  bool poll_segment(gaspi_segment_id_t id, Segment& segment);

  Failures& failures_;
  std::mutex mutex_;
  std::vector<Wait> added_;
  std::vector<Wait> adopting_;
  std::map<gaspi_segment_id_t, Segment> segments_;
};

}  // namespace gasket::tagaspi
