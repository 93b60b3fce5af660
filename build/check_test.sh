#!/bin/bash
# build/check must count what really happened. A stand-in for Bazel replays each kind of result.
set -euo pipefail
export BAZEL=$TEST_TMPDIR/bazel
cat >"$BAZEL" <<'BAZEL'
#!/bin/bash
echo "$EVENTS" >"${3#--build_event_json_file=}"
exit "$STATUS"
BAZEL
chmod +x "$BAZEL"
cat >"$TEST_TMPDIR/a report" <<'REPORT'
<testsuites><testsuite name="Suite">
  <testcase name="One"/><testcase name="Two"/>
  <testcase name="Three"><skipped message="a.cc:3&#x0A;needs root: namespaces"/></testcase>
</testsuite></testsuites>
REPORT

result() {
  jq --null-input --arg status "$1" --arg uri "file://$TEST_TMPDIR/$2" '{
    id: {testResult: {label: "//t"}},
    testResult: {status: $status, testActionOutput: [{name: "test.xml", uri: $uri}]}}'
}

# expect EVENTS BAZEL_STATUS OUTPUT_END EXIT_STATUS
expect() {
  local output status=0
  output=$(EVENTS=$1 STATUS=$2 build/check) || status=$?
  if [[ $output != *"$3" || $status != "$4" ]]; then
    printf 'expected status %s and:\n%s\ngot status %s and:\n%s\n' "$4" "$3" "$status" "$output"
    exit 1
  fi
}

passed=$(result PASSED a%20report)
expect "$passed" 0 $'skipped //t Suite.Three: needs root: namespaces\n1 skipped\n2 passed, 0 failed' 0
GASKET_REQUIRE_ALL=1 expect "$passed" 0 '2 passed, 1 failed' 1
expect "$(result FAILED a%20report)" 3 '2 passed, 1 failed' 1
expect "$(result TIMEOUT missing)" 3 $'FAILED //t (TIMEOUT)\n0 passed, 1 failed' 1
expect "$passed"' {"id": {"targetCompleted": {"label": "//b"}}}' 1 \
  $'FAILED //b (NOT_BUILT)\n1 skipped\n2 passed, 1 failed' 1
expect '' 2 '0 passed, 1 failed' 1
