// Stands between a plugin and libibverbs, and passes every call on. The program that links this
// must export the two functions that it defines.
#pragma once

#include <infiniband/verbs.h>

#include <chrono>
#include <cstddef>

namespace gasket::test {

ibv_qp* newest_queue_pair();

// The attributes with which a queue pair was last made ready to receive.
ibv_qp_attr newest_path();

// The bytes of the longest work request that has been posted to the first adapter in use.
std::size_t longest_request();

// The next queue pair that is posted to sends nothing for a while, as behind a congested link.
void hold_back_next_queue_pair(std::chrono::milliseconds time);
bool is_holding_back();

// The next thread that polls an immediate is held up before it can look at it.
void stall_next_immediate(std::chrono::milliseconds time);
bool is_stalling();

// From now on the adapter behaves as Omni-Path's driver does: it makes a queue pair whatever inline
// limit is asked for, and grants none.
void grant_no_inline_data();

}  // namespace gasket::test
