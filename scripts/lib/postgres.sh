# shellcheck shell=bash
# Finds a PostgreSQL installation to build against, and installs the parts of it that are missing.

# shellcheck source=scripts/lib/packages.sh
source "$(dirname "${BASH_SOURCE[0]}")/packages.sh"

SUPPORTED_VERSIONS=(19 18 17 16 15)

# Prints the newest supported version that Debian's packages have installed, or else that apt offers.
find_packaged_version() {
  local version
  for version in "${SUPPORTED_VERSIONS[@]}"; do
    [[ ! -x /usr/lib/postgresql/$version/bin/postgres ]] || { echo "$version" && return; }
  done
  command -v apt-get >/dev/null || return 1
  require_root "apt-get install postgresql postgresql-server-dev-all"
  update_package_lists
  for version in "${SUPPORTED_VERSIONS[@]}"; do
    ! apt-cache show "postgresql-server-dev-$version" 2>/dev/null | grep '^Version' >/dev/null ||
      { echo "$version" && return; }
  done
  return 1
}

# Sets PG_CONFIG: the caller's, or the one on the PATH, or that of the distribution's packages.
find_postgres() {
  local version
  if [[ -z ${PG_CONFIG:-} ]]; then
    PG_CONFIG=$(command -v pg_config || true)
    # Debian's pg_config on the PATH belongs to the client library, and says nothing about servers.
    if [[ -z $PG_CONFIG || ($PG_CONFIG -ef /usr/bin/pg_config && -e /etc/debian_version) ]]; then
      version=$(find_packaged_version) ||
        fail "Found no PostgreSQL 15 to 19. Install one (see docs/install.md), and set PG_CONFIG to its pg_config."
      PG_CONFIG=/usr/lib/postgresql/$version/bin/pg_config
    fi
  fi

  local bindir
  bindir=$("$PG_CONFIG" --bindir 2>/dev/null) || bindir=$(dirname "$PG_CONFIG")
  if [[ $bindir =~ ^/usr/lib/postgresql/([0-9]+)/bin$ ]]; then
    ensure_packages "postgresql-${BASH_REMATCH[1]}" "postgresql-server-dev-${BASH_REMATCH[1]}"
  fi
  [[ -x $bindir/pg_config && -x $bindir/postgres ]] || fail "PG_CONFIG=$PG_CONFIG does not lead to a PostgreSQL server."
  export PG_CONFIG=$bindir/pg_config
  warn_of_newer_headers "$bindir/postgres"
}

# apt may no longer offer the headers of a server that has missed an update.
warn_of_newer_headers() {
  local server headers
  server=$("$1" --version | cut -d ' ' -f 3)
  headers=$(sed -En 's/^#define PG_VERSION "([^ "]+).*/\1/p' "$("$PG_CONFIG" --includedir-server)/pg_config.h")
  printf '%s\n' "$headers" "$server" | sort -CV ||
    echo "The server is $server and its headers are $headers. If it can't load wordfilter, upgrade it." >&2
}

# Prints the major version of the server of PG_CONFIG.
get_postgres_version() {
  "$PG_CONFIG" --version | sed -E 's/^PostgreSQL ([0-9]+).*/\1/'
}

# use_postgres VERSION: sets PG_CONFIG to that version, from the system if it is there, or from conda-forge.
use_postgres() {
  PG_CONFIG=/usr/lib/postgresql/$1/bin/pg_config
  if [[ ! -x ${PG_CONFIG%/*}/postgres && $(find_packaged_version) != "$1" ]]; then
    ensure_conda_package "postgresql=$1"
    PG_CONFIG=$CONDA_BIN/pg_config
  fi
  find_postgres
}
