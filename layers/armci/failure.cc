#include "layers/armci/failure.h"

#include <GASPI_Ext.h>
#include <mpi.h>

#include <cstdio>
#include <cstdlib>

namespace gasket::armci {

void stop_job(std::string_view message, int status) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  const bool has_mpi = started != 0 && ended == 0;
  int rank = 0;
  if (has_mpi) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::fputs(text("armci-gaspi, rank {}: {}\n", rank, message).c_str(), stderr);
  std::fflush(nullptr);
  if (status % 256 == 0) status = 1;  // the shell would see success
  if (has_mpi) MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

void refuse_result(gaspi_return_t result, const char* action) {
  refuse("cannot {}: {}", action, gaspi_error_str(result));
}

}  // namespace gasket::armci
