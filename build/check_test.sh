#!/bin/bash
# build/check must count what really happened. A stand-in for Bazel replays each kind of result.
set -euo pipefail
check=$PWD/build/check
cd "$TEST_TMPDIR"
export BAZEL=$TEST_TMPDIR/bazel
cat >"$BAZEL" <<'BAZEL'
#!/bin/bash
[[ $1 != --version ]] || exit 0
for word; do [[ $word != --build_event_json_file=* ]] || echo "$EVENTS" >"${word#*=}"; done
exit "$STATUS"
BAZEL
chmod +x "$BAZEL"
cat >"$TEST_TMPDIR/a report" <<'REPORT'
<testsuites><testsuite name="Suite">
  <testcase name="One"/><testcase name="Two"/>
  <testcase name="Three"><skipped message="a.cc:3&#x0A;needs root: namespaces"/></testcase>
</testsuite></testsuites>
REPORT

mkdir -p bazel-out/k8-opt/testlogs/t
echo "the cause" >bazel-out/k8-opt/testlogs/t/test.log

result() {
  jq --null-input --arg status "$1" --arg folder "file://$TEST_TMPDIR" --arg report "$2" '{
    id: {testResult: {label: "//t"}},
    testResult: {status: $status, testActionOutput: [
      {name: "test.log", uri: "\($folder)/bazel-out/k8-opt/testlogs/t/test.log"},
      {name: "test.xml", uri: "\($folder)/\($report)"}]}}'
}

# expect EVENTS BAZEL_STATUS OUTPUT_END EXIT_STATUS
expect() {
  local output status=0
  output=$(EVENTS=$1 STATUS=$2 "$check") || status=$?
  if [[ $output != *"$3" || $status != "$4" ]]; then
    printf 'expected status %s and:\n%s\ngot status %s and:\n%s\n' "$4" "$3" "$status" "$output"
    exit 1
  fi
}

passed=$(result PASSED a%20report)
expect "$passed" 0 $'skipped //t Suite.Three: needs root: namespaces\n1 skipped\n2 passed, 0 failed' 0
GASKET_REQUIRE_ALL=1 expect "$passed" 0 '2 passed, 1 failed' 1
[[ ! -e out/failed-tests ]]
expect "$(result FAILED a%20report)" 3 '2 passed, 1 failed' 1
grep "the cause" out/failed-tests/k8-opt.t.test.log
expect "$(result TIMEOUT missing)" 3 $'FAILED //t (TIMEOUT)\n0 passed, 1 failed' 1
expect "$passed"' {"id": {"targetCompleted": {"label": "//b"}}}' 1 \
  $'FAILED //b (NOT_BUILT)\n1 skipped\n2 passed, 1 failed' 1
expect '' 2 '0 passed, 1 failed' 1
