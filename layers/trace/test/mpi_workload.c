/* MPI I/O whose calls are known, on 2 ranks. usage: mpi_workload FILE
 * With WITH_GASPI it also makes some GASPI calls. */
#include <mpi.h>
#include <stdio.h>

#ifdef WITH_GASPI
#include <GASPI.h>
#endif

#define OK(call) expect((call) == 0, #call)

enum { kCount = 10, kBytes = kCount * sizeof(int) };

static int numbers[kCount];
static MPI_File file;

static void expect(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "mpi_workload: unexpected result of %s\n", what);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

/* Every way to move the numbers, in one direction: 14 calls, and 3 that end a split one. */
#define ACCESS_IN_EVERY_WAY(verb, at)                                            \
  do {                                                                           \
    MPI_Request request;                                                         \
    MPI_Status* const ignore = MPI_STATUS_IGNORE;                                \
    OK(MPI_File_##verb##_at(file, at, numbers, kCount, MPI_INT, ignore));        \
    OK(MPI_File_##verb##_at_all(file, at, numbers, kCount, MPI_INT, ignore));    \
    OK(MPI_File_##verb(file, numbers, kCount, MPI_INT, ignore));                 \
    OK(MPI_File_##verb##_all(file, numbers, kCount, MPI_INT, ignore));           \
    OK(MPI_File_##verb##_shared(file, numbers, kCount, MPI_INT, ignore));        \
    OK(MPI_File_##verb##_ordered(file, numbers, kCount, MPI_INT, ignore));       \
    OK(MPI_File_i##verb##_at(file, at, numbers, kCount, MPI_INT, &request));     \
    OK(MPI_Wait(&request, ignore));                                              \
    OK(MPI_File_i##verb##_at_all(file, at, numbers, kCount, MPI_INT, &request)); \
    OK(MPI_Wait(&request, ignore));                                              \
    OK(MPI_File_i##verb(file, numbers, kCount, MPI_INT, &request));              \
    OK(MPI_Wait(&request, ignore));                                              \
    OK(MPI_File_i##verb##_all(file, numbers, kCount, MPI_INT, &request));        \
    OK(MPI_Wait(&request, ignore));                                              \
    OK(MPI_File_i##verb##_shared(file, numbers, kCount, MPI_INT, &request));     \
    OK(MPI_Wait(&request, ignore));                                              \
    OK(MPI_File_##verb##_all_begin(file, numbers, kCount, MPI_INT));             \
    OK(MPI_File_##verb##_all_end(file, numbers, ignore));                        \
    OK(MPI_File_##verb##_at_all_begin(file, at, numbers, kCount, MPI_INT));      \
    OK(MPI_File_##verb##_at_all_end(file, numbers, ignore));                     \
    OK(MPI_File_##verb##_ordered_begin(file, numbers, kCount, MPI_INT));         \
    OK(MPI_File_##verb##_ordered_end(file, numbers, ignore));                    \
  } while (0)

static void use_file(const char* path, int rank) {
  const MPI_Offset size = 4002;
  OK(MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
  OK(MPI_File_set_size(file, size));
  OK(MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL));
  ACCESS_IN_EVERY_WAY(write, (MPI_Offset)rank * kBytes);
  OK(MPI_File_sync(file));
  OK(MPI_File_seek(file, -kBytes, MPI_SEEK_CUR));
  OK(MPI_File_seek_shared(file, 0, MPI_SEEK_SET));
  ACCESS_IN_EVERY_WAY(read, (MPI_Offset)rank * kBytes);

  /* Two reads that the file's end cuts down to 8 bytes. */
  MPI_Status status;
  int count = 0;
  OK(MPI_File_read_at(file, size - 8, numbers, kCount, MPI_INT, MPI_STATUS_IGNORE));
  OK(MPI_File_read_at(file, size - 8, numbers, kCount, MPI_INT, &status));
  OK(MPI_Get_count(&status, MPI_INT, &count));
  expect(count == 2, "a short read");

  MPI_Pcontrol(0);
  OK(MPI_File_write_at(file, 0, numbers, kCount, MPI_INT, MPI_STATUS_IGNORE));
  MPI_Pcontrol(1);
#if MPI_VERSION >= 4
  OK(MPI_File_write_at_c(file, 0, numbers, kCount, MPI_INT, MPI_STATUS_IGNORE));
#else
  OK(MPI_File_write_at(file, 0, numbers, kCount, MPI_INT, MPI_STATUS_IGNORE));
#endif
  OK(MPI_File_close(&file));
  expect(MPI_File_open(MPI_COMM_SELF, "no such file", MPI_MODE_RDONLY, MPI_INFO_NULL, &file) != 0,
         "opening a missing file");
}

int main(int count, char** arguments) {
  int rank = 0;
  OK(MPI_Init(&count, &arguments));
  OK(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
  expect(count == 2, "the arguments");
#ifdef WITH_GASPI
  OK(gaspi_proc_init(GASPI_BLOCK));
  OK(gaspi_barrier(GASPI_GROUP_ALL, GASPI_BLOCK));
  OK(gaspi_proc_term(GASPI_BLOCK));
#endif
  use_file(arguments[1], rank);
  return MPI_Finalize();
}
