# shellcheck shell=bash
# Runs TAP tests that use PostgreSQL::Test::Cluster.

# shellcheck source=scripts/lib/sandbox.sh
source "$(dirname "${BASH_SOURCE[0]}")/sandbox.sh"

# Prints the directory of PostgreSQL's Perl test modules. conda-forge's builds leave them out, and those of
# Debian's client package drive other versions just as well.
find_perl_test_modules() {
  local directory=$PGXS_TEST/perl version
  if [[ ! -d $directory ]] && version=$(find_packaged_version); then
    ensure_packages "postgresql-client-$version"
    directory=/usr/lib/postgresql/$version/lib/pgxs/src/test/perl
  fi
  [[ -d $directory ]] && echo "$directory"
}

# run_tap DIRECTORY [NAME...]: runs DIRECTORY/NAME.pl, or all of them. After a failure, the logs are left in log/.
run_tap() {
  local directory=$1 modules
  shift
  ensure_packages perl libipc-run-perl
  make_sandbox
  modules=$(find_perl_test_modules) || skip "this PostgreSQL was built without --enable-tap-tests"
  copy_to_sandbox tap "$directory"
  cd "$SANDBOX/tap" || exit
  local tests=("${@/#/$directory/}")
  tests=("${tests[@]/%/.pl}")
  (($#)) || tests=("$directory"/*.pl)
  as_server_user env TESTDIR="$PWD" TESTDATADIR="$PWD/tmp_check" TESTLOGDIR="$PWD/tmp_check/log" \
    PG_REGRESS="$PGXS_TEST/regress/pg_regress" prove -j"$(nproc)" -I "$modules" -I "$directory" "${tests[@]}" || {
    rm -rf "$ROOT/log"
    cp -r tmp_check/log "$ROOT/log"
    fail "The logs are in $ROOT/log."
  }
}
