# shellcheck shell=bash
# Builds the wordfilter program, and puts it first on the PATH.

# shellcheck source=scripts/lib/sandbox.sh
source "$(dirname "${BASH_SOURCE[0]}")/sandbox.sh"

build_cli() {
  ensure_cli_packages
  find_postgres
  build cli
  export PATH=$ROOT/bin:$PATH
}
