#pragma once

#include <pmix.h>

namespace gasket::launch {

// Whether another process of the job, on this host, is known to have ended.
bool finds_an_ended_rank(const pmix_proc_t& self);

}  // namespace gasket::launch
