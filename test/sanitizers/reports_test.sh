#!/bin/bash
# Shows that a sanitizer's report fails a test that hides the status and output of its job, and that
# order through another rank brings no report.
# usage: reports_test.sh MISTAKE=REPORT...
set -u
failed=0
(($# > 0)) || { echo "this build has no sanitizer" && exit 1; }
job=(prefix/bin/gaspi_run -n 2 test/sanitizers/planted)
export GASPI_TRANSPORT=shm

for pair; do
  for place in rank child; do
    if output=$(test/sanitizers/run sh -c '"$@" >/dev/null 2>&1; true' - \
      "${job[@]}" "${pair%%=*}" "$place" 2>&1) || ! grep -q "${pair#*=}" <<<"$output"; then
      echo "FAILED: $pair in a $place did not fail the test: $output"
      failed=1
    fi
  done
done
"${job[@]}" relay rank || failed=1
exit "$failed"
