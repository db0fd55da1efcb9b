# shellcheck shell=bash
# Runs a GoogleTest program.

# shellcheck source=scripts/lib/sandbox.sh
source "$(dirname "${BASH_SOURCE[0]}")/sandbox.sh"

# run_gtest COMMAND...: splits the tests among the cores, and runs them at the top of the checkout.
run_gtest() {
  local shards shard pid pids=() status=0
  shards=$(nproc)
  cd "$ROOT" || exit
  for ((shard = 0; shard < shards; shard++)); do
    GTEST_BRIEF=1 GTEST_TOTAL_SHARDS=$shards GTEST_SHARD_INDEX=$shard "$@" &
    pids+=($!)
  done
  for pid in "${pids[@]}"; do
    wait "$pid" || status=1
  done
  return $status
}
