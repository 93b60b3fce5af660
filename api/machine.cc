// Clocks and CPUs. None of this needs a job.
#include <cstdlib>

#include "api/entry.h"
#include "runtime/machine/resources.h"
#include "runtime/machine/ticks.h"

using namespace gasket;

namespace {

// A float holds few digits, so time counts from close by.
Clock::time_point time_origin() {
  static const Clock::time_point origin = Clock::now();
  return origin;
}
[[maybe_unused]] const Clock::time_point kLoadTime = time_origin();

}  // namespace

gaspi_return_t pgaspi_time_get(gaspi_time_t* wtime) {
  const Clock::time_point origin = time_origin();
  return guarded([&] {
    return give(wtime, std::chrono::duration<double, std::milli>(Clock::now() - origin).count());
  });
}
GASKET_EXPORT(gaspi_time_get);

gaspi_return_t pgaspi_time_ticks(gaspi_cycles_t* ticks) {
  return guarded([&] { return give(ticks, read_ticks()); });
}
GASKET_EXPORT(gaspi_time_ticks);

gaspi_return_t pgaspi_cpu_frequency(gaspi_float* cpu_mhz) {
  return guarded([&] { return give(cpu_mhz, ticks_per_microsecond()); });
}
GASKET_EXPORT(gaspi_cpu_frequency);

void pgaspi_delay() { cpu_relax(); }
GASKET_EXPORT(gaspi_delay);

gaspi_return_t pgaspi_numa_socket(gaspi_uchar* socket) {
  return guarded([&] {
    if (socket == nullptr) return Status::null_pointer;
    const int node = std::getenv("GASPI_SET_NUMA_SOCKET") != nullptr ? bound_numa_node() : -1;
    return node >= 0 ? give(socket, node) : Status::bad_environment;
  });
}
GASKET_EXPORT(gaspi_numa_socket);

gaspi_return_t pgaspi_set_socket_affinity(gaspi_uchar socket) {
  return guarded([&] {
    const cpu_set_t cpus = cpus_of_numa_node(socket);
    return ::sched_setaffinity(0, sizeof cpus, &cpus) == 0 ? Status::success : Status::error;
  });
}
GASKET_EXPORT(gaspi_set_socket_affinity);

gaspi_return_t pgaspi_pcontrol(gaspi_pointer_t /*argument*/) { return GASPI_SUCCESS; }
GASKET_EXPORT(gaspi_pcontrol);
