#!/bin/bash
# Times Global Arrays on libarmci-gaspi and on ARMCI-MPI in alternating turns, and prints the medians.
# Over TCP a bare socket takes its turn too: ARMCI-MPI's time over its round trip caps the ratio,
# and over a round trip through epoll it caps that of anything built on libfabric.
# usage: bazel run //layers/armci/bench:compare -- host|tcp [TURNS]
set -euo pipefail
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
programs=(timings timings_mpi)
case ${1:-} in
  host) export GASPI_TRANSPORT=shm ;;
  tcp)
    export GASPI_TRANSPORT=ofi OMPI_MCA_pml=ob1 OMPI_MCA_btl=tcp,self OMPI_MCA_osc=pt2pt \
      OMPI_MCA_btl_tcp_if_include=lo
    programs+=(round_trip round_trip:epoll)
    ;;
  *) echo "usage: compare host|tcp [TURNS]" >&2 && exit 2 ;;
esac

for ((turn = 0; turn < ${2:-5}; turn++)); do
  for program in "${programs[@]}"; do
    IFS=: read -ra command <<<"layers/armci/bench/$program"
    mpirun -n 2 --bind-to core "${command[@]}" |
      awk -v program="$program" '{print NR, $1, program, $2}'
  done
done | sort -k4,4g | awk -v bare="${programs[2]:-}" '
  function median(row, program) { return times[row, program, int((count[row, program] + 1) / 2)] }
  { times[$2, $3, ++count[$2, $3]] = $4 }
  $3 == "timings" { name[$1] = $2 }
  END {
    printf "%-14s %12s %12s %6s", "microseconds", "armci-gaspi", "ARMCI-MPI", "ratio"
    print bare ? "  bare socket    cap   with epoll    cap" : ""
    for (i = 1; i in name; i++) {
      ours = median(name[i], "timings")
      theirs = median(name[i], "timings_mpi")
      least = median(name[i], bare)
      polled = median(name[i], bare ":epoll")
      printf "%-14s %12.3f %12.3f %6.2f", name[i], ours, theirs, theirs / ours
      print least ? sprintf(" %12.3f %6.2f %12.3f %6.2f", least, theirs / least, polled, theirs / polled) : ""
    }
  }'
