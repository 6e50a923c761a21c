#!/usr/bin/env bash
# Usage: coverage_test.sh PYTHON EMULATOR_RUNTIME_TESTS
set -euo pipefail

python=$1
tests=$2
STOKER_EMULATOR_COVERAGE=$(mktemp -d)
export STOKER_EMULATOR_COVERAGE
trap 'rm -rf "$STOKER_EMULATOR_COVERAGE"' EXIT

# Expects the checker to end with a status, and to print some text.
expect() {
  local status=0 output
  output=$("$python" "$(dirname "$0")/../check_coverage.py" "$STOKER_EMULATOR_COVERAGE" "$tests" \
    2>&1) || status=$?
  if [[ $status != "$1" || $output != *"$2"* ]]; then
    printf 'Expected status %s and "%s", but got %s:\n%s\n' "$1" "$2" "$status" "$output"
    exit 1
  fi
}

expect 1 "registered no kernels"
"$tests" --gtest_brief=1 --gtest_filter='Launch.*:Libdevice.*:Half.*'
expect 1 "block_sum<double>"
"$tests" --gtest_brief=1 --gtest_filter='Cub.*'
expect 0 "were launched"
