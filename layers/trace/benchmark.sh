#!/bin/bash
# Measures what tracing costs: for one call, on the heat example, and to summarise a large trace.
# The last part needs GNU time.
# usage: bazel run //layers/trace:benchmark [-- calls|heat|summary ...]
set -euo pipefail
bin=$(dirname "$(realpath prefix/bin/gaspi_run)")
calls_program=$PWD/layers/trace/call_benchmark
heat_program=$PWD/examples/heat
trace=$(mktemp -d)
trap 'rm -rf "$trace"' EXIT

median() { sort -g | awk '{values[NR] = $1} END {print values[int((NR + 1) / 2)]}'; }

microseconds() {
  local start=${EPOCHREALTIME//[!0-9]/}
  "$@" >/dev/null
  echo $((${EPOCHREALTIME//[!0-9]/} - start))
}

calls() {
  for mode in events summary; do
    echo "One call, GASPI_TRACE_MODE=$mode:"
    GASPI_TRACE_MODE=$mode "$bin/gaspi_run" -n 1 --trace "$trace/calls" "$calls_program"
  done
}

heat() {
  local problem bare traced
  for problem in "512 200" "1024 500" "256 4000" "64 50000"; do
    for _ in {1..15}; do
      # shellcheck disable=SC2086 # the problem is two arguments
      bare=$(microseconds "$bin/gaspi_run" -n 2 "$heat_program" $problem)
      # shellcheck disable=SC2086
      traced=$(microseconds "$bin/gaspi_run" -n 2 --trace "$trace/heat" "$heat_program" $problem)
      rm -r "$trace/heat"
      echo "$bare $traced"
    done >"$trace/times"
    printf 'heat %s on 2 ranks: %.0f ms, and %.1f%% for tracing\n' "$problem" \
      "$(awk '{print $1 / 1000}' "$trace/times" | median)" \
      "$(awk '{print 100 * ($2 / $1 - 1)}' "$trace/times" | median)"
  done
}

summary() {
  "$bin/gaspi_run" -n 2 --trace "$trace/large" "$calls_program" 10000000
  for format in text html; do
    command time -f "gaspi_trace --format $format: %e s, %M KiB" \
      "$bin/gaspi_trace" --format "$format" "$trace/large" -o "$trace/report.$format"
  done
  head -n 1 "$trace/report.text"
  (cd "$trace" && du -sh large report.html)
}

if (($# == 0)); then set -- calls heat summary; fi
for part; do
  case $part in
    calls) calls ;;
    heat) heat ;;
    summary) summary ;;
    *) echo "benchmark: the parts are calls, heat and summary, not $part" >&2 && exit 2 ;;
  esac
done
