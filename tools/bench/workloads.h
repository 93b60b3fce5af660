// The bodies of the patterns. Every rank calls them; patterns.cc says what each measures.
#pragma once

namespace gasket::bench {

class Trial;

// one_sided.cc: between the first rank and the last
void time_write(Trial& trial);
void time_write_stream(Trial& trial);
void time_read(Trial& trial);
void time_read_notify(Trial& trial);
void time_notify(Trial& trial);
void time_write_notify(Trial& trial);
void time_write_list(Trial& trial);
void time_read_list(Trial& trial);
void time_bound_write(Trial& trial);
void time_bound_read(Trial& trial);
void time_fetch_add(Trial& trial);
void time_compare_swap(Trial& trial);
void time_passive(Trial& trial);
void time_waitsome(Trial& trial);
void time_message_rate(Trial& trial);
void measure_overlap(Trial& trial);

// collective.cc: among all ranks
void measure_memory(Trial& trial);
void time_barrier(Trial& trial);
void time_allreduce(Trial& trial);
void time_allreduce_user(Trial& trial);
void time_allreduce_long(Trial& trial);
void time_broadcast(Trial& trial);
void time_allgather(Trial& trial);
void time_allgatherv(Trial& trial);
void time_alltoall(Trial& trial);
void time_alltoallv(Trial& trial);
void time_group_commit(Trial& trial);
void time_segment_create(Trial& trial);

}  // namespace gasket::bench
