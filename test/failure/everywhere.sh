#!/bin/bash
# The whole campaign: on shm and ofi here, and on verbs and roce in the Soft-RoCE guest.
#
# usage: bazel run //test/failure:everywhere -- [COUNT [FIRST_SEED]] [--gtest_filter=Campaign.KIND]
set -u
failed=()
for GASPI_TRANSPORT in shm ofi verbs roce; do
  export GASPI_TRANSPORT
  echo "== $GASPI_TRANSPORT"
  place=()
  [[ $GASPI_TRANSPORT == @(shm|ofi) ]] ||
    place=(env GASKET_TEST_SCALE=0.02 SOFTROCE_TIMEOUT=0 test/softroce/softroce)
  "${place[@]}" test/failure/apart test/failure/campaign "$@" || failed+=("$GASPI_TRANSPORT")
done
((${#failed[@]} == 0)) || {
  echo "FAILED on ${failed[*]}" >&2
  exit 1
}
