#pragma once

namespace gasket::launch {

// `gaspi_run --agent`: runs one host's share of a job, on the orders that come over stdin. No
// process of the job outlives it. Returns its exit status.
int run_agent(bool is_step_task);

}  // namespace gasket::launch
