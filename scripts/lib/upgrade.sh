# shellcheck shell=bash
# A sample database with everything that the extension stores, and the check that it still works.

# shellcheck source=scripts/lib/sandbox.sh
source "$(dirname "${BASH_SOURCE[0]}")/sandbox.sh"

run_in_sample() {
  PGCLIENTENCODING=UTF8 psql -X -q -d sample "$@"
}

create_sample() {
  createdb sample
  run_in_sample -v ON_ERROR_STOP=1 <"$ROOT/test/upgrade/sample.sql" >/dev/null
}

# check_output NAME: test/upgrade/NAME.sql prints NAME.out in PGDATABASE. What it did print is left in build/.
check_output() {
  PGCLIENTENCODING=UTF8 psql -X -q --echo-all -v VERBOSITY=sqlstate <"$ROOT/test/upgrade/$1.sql" 2>&1 |
    tee "$ROOT/build/$1.out" | diff -u "$ROOT/test/upgrade/$1.out" -
}

check_sample() {
  PGDATABASE=sample check_output check
}
