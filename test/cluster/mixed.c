/* Uses MPI and GASPI in one program, and checks that they agree on who is who. */
#include <GASPI.h>
#include <mpi.h>
#include <stdio.h>

int main(int count, char** words) {
  MPI_Init(&count, &words);
  int mpi_rank = 0;
  int mpi_size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &mpi_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &mpi_size);
  for (int round = 1; round <= 2; ++round) {
    gaspi_return_t result = GASPI_TIMEOUT;
    while (result == GASPI_TIMEOUT) result = gaspi_proc_init(round == 1 ? GASPI_BLOCK : GASPI_TEST);
    gaspi_rank_t rank = 0;
    gaspi_rank_t size = 0;
    int share = round * (mpi_rank + 1);
    int sum = 0;
    int mpi_sum = 0;
    MPI_Allreduce(&share, &mpi_sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (result || gaspi_proc_rank(&rank) || gaspi_proc_num(&size) ||
        gaspi_allreduce(&share, &sum, 1, GASPI_OP_SUM, GASPI_TYPE_INT, GASPI_GROUP_ALL,
                        GASPI_BLOCK) ||
        gaspi_proc_term(GASPI_BLOCK) || rank != mpi_rank || size != mpi_size || sum != mpi_sum) {
      MPI_Abort(MPI_COMM_WORLD, 3);
    }
    printf("rank %d of %d has sum %d\n", rank, size, sum);
  }
  return MPI_Finalize();
}
