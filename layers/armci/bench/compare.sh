#!/bin/bash
# Times Global Arrays on libarmci-gaspi and on ARMCI-MPI in alternating turns, and prints the medians.
# usage: bazel run //layers/armci/bench:compare -- host|tcp [TURNS]
set -euo pipefail
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
case ${1:-} in
  host) export GASPI_TRANSPORT=shm ;;
  tcp) export GASPI_TRANSPORT=ofi OMPI_MCA_pml=ob1 OMPI_MCA_btl=tcp,self OMPI_MCA_osc=pt2pt \
    OMPI_MCA_btl_tcp_if_include=lo ;;
  *) echo "usage: compare host|tcp [TURNS]" >&2 && exit 2 ;;
esac

for ((turn = 0; turn < ${2:-5}; turn++)); do
  for program in timings timings_mpi; do
    mpirun -n 2 --bind-to core "layers/armci/bench/$program" | awk -v p=$program '{print NR, $1, p, $2}'
  done
done | sort -k1,1n -k4,4g | awk '
  function median(row, program) { return times[row, program, int((count[row, program] + 1) / 2)] }
  { name[$1] = $2; rows = $1; times[$1, $3, ++count[$1, $3]] = $4 }
  END {
    printf "%-14s %12s %12s %6s\n", "microseconds", "armci-gaspi", "ARMCI-MPI", "ratio"
    for (row = 1; row <= rows; row++) {
      ours = median(row, "timings")
      theirs = median(row, "timings_mpi")
      printf "%-14s %12.3f %12.3f %6.1f\n", name[row], ours, theirs, theirs / ours
    }
  }'
