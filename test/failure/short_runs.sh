#!/bin/bash
# The soak and the campaign in brief, for the guest, where each job takes seconds.
set -eu

# run TRANSPORT SEED KINDS
run() {
  export GASPI_TRANSPORT=$1
  prefix/bin/gaspi_run -n 2 test/conformance/soak 1
  test/failure/apart test/failure/campaign 1 "$2" --gtest_filter="$3"
}

run verbs 1 '*.Kills:*.PortsGoingDown:*.LockedMemory'
run roce 3 '*.Stops:*.Descriptors:*.Memory'
test/failure/soak_checks
