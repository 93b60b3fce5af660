#!/bin/bash
# The soak and the campaign in brief, on both transports of the guest's adapter.
set -eu
seed=1
for GASPI_TRANSPORT in verbs roce; do
  export GASPI_TRANSPORT
  prefix/bin/gaspi_run -n 2 test/conformance/soak 1
  test/failure/apart test/failure/campaign 1 $((seed++)) --gtest_filter='Campaign.*'
done
test/failure/soak_checks
