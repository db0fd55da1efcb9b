# shellcheck shell=bash
# A throwaway copy of PostgreSQL with the extension in it, so that nothing is installed on the system.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/lib/postgres.sh
source "$ROOT/scripts/lib/postgres.sh"

build() {
  make -s --no-print-directory -C "$ROOT" -j"$(nproc)" "$@"
}

# PostgreSQL refuses to run as root.
as_server_user() {
  if ((EUID == 0)); then
    HOME=$SANDBOX TMPDIR=/tmp setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"
  else
    "$@"
  fi
}

# copy_to_sandbox DIRECTORY PATH...: the server's user may not be able to read the checkout.
copy_to_sandbox() {
  local directory=$SANDBOX/$1
  mkdir -p "$directory"
  (cd "$ROOT" && cp -r --parents "${@:2}" "$directory")
  give_to_server_user "$directory"
}

# mirror_postgres PREFIX: lays out the server of PG_CONFIG under PREFIX, so that files can be added to it.
mirror_postgres() {
  local prefix=$1 directory bindir link=(-s)
  bindir=$("$PG_CONFIG" --bindir)
  as_server_user test -r "$bindir/postgres" || link=()
  for directory in "$bindir" "$("$PG_CONFIG" --pkglibdir)" "$("$PG_CONFIG" --sharedir)"; do
    mkdir -p "$prefix$directory"
    cp -r "${link[@]}" --remove-destination "$directory/." "$prefix$directory"
  done
  # An installed wordfilter must not replace the one under test.
  find "$prefix" ! -type d \( -name 'wordfilter.*' -o -name 'wordfilter--*' \) -delete
  # These find the server's other directories relative to themselves, so they must not be links.
  cp --remove-destination "$bindir"/{postgres,initdb,pg_ctl,pg_config,pg_upgrade} "$prefix$bindir"
  [[ $("$prefix$bindir/pg_config" --sharedir) == "$prefix"/* ]] || relocate_conda_build "$prefix"
}

# conda-forge's programs have their directories written into them on installation, followed by padding for
# longer paths. Our copies get the PREFIX in the same way.
relocate_conda_build() {
  local bindir
  bindir=$("$PG_CONFIG" --bindir)
  # shellcheck disable=SC2016 # Perl's variables
  NEW=$1 OLD=${bindir%/bin} perl -0777 -pi -e '
    my $padding = length $ENV{NEW};
    s{(\Q$ENV{OLD}\E/(?:lib|share)[^\0]*)\0{$padding}(?=\0)}{$ENV{NEW}$1}g' "$1$bindir"/{postgres,initdb,pg_config}
}

# give_to_server_user PATH
give_to_server_user() {
  ((EUID != 0)) || chown -hR nobody "$1"
}

# Makes the directory SANDBOX, which is removed on exit, and forgets the caller's connection settings.
make_sandbox_directory() {
  # Root's own TMPDIR may be closed to the server's user.
  local parent=/tmp
  ((EUID == 0)) || parent=${TMPDIR:-/tmp}
  SANDBOX=$(mktemp -d "$parent/wordfilter.XXXXXX")
  trap remove_sandbox EXIT
  give_to_server_user "$SANDBOX"
  local name
  for name in $(compgen -e PG); do
    [[ $name == PG_* ]] || unset "$name"
  done
}

# install_in_sandbox DIRECTORY [COMMAND...]: mirrors the server there, adds the extension and sets SANDBOX_BIN.
# COMMAND, given the prefix, installs the extension instead of this checkout's build.
install_in_sandbox() {
  local prefix=$SANDBOX/$1
  mirror_postgres "$prefix"
  if (($# > 1)); then "${@:2}" "$prefix"; else build install DESTDIR="$prefix"; fi
  give_to_server_user "$prefix"
  SANDBOX_BIN=$prefix$("$PG_CONFIG" --bindir)
}

# make_sandbox [COMMAND...]: installs the extension in a new SANDBOX, and puts its server first on the PATH.
make_sandbox() {
  [[ ! -d ${SANDBOX:-/nonexistent}/install ]] || return 0
  ensure_build_packages
  find_postgres
  make_sandbox_directory
  install_in_sandbox install "$@"
  # shellcheck disable=SC2034 # for the suites
  PGXS_TEST=$(dirname "$(dirname "$("$SANDBOX_BIN/pg_config" --pgxs)")")/test
  export PATH=$SANDBOX_BIN:$PATH
}

# init_cluster DIRECTORY [INITDB_OPTION...]
init_cluster() (
  cd "$SANDBOX" || exit
  as_server_user initdb -D "$1" -U postgres -A trust -E UTF8 --locale=C.UTF-8 --no-sync "${@:2}" >/dev/null
)

# start_cluster DIRECTORY [SETTING=VALUE...]: starts it on a private socket, and points the PG* variables at it.
start_cluster() {
  export PGHOST=$SANDBOX PGPORT=5432 PGUSER=postgres PGDATABASE=postgres
  printf '%s\n' "listen_addresses=''" "unix_socket_directories='$SANDBOX'" fsync=off "${@:2}" >>"$1/postgresql.conf"
  (cd "$SANDBOX" && as_server_user pg_ctl -s -w -D "$1" -l "$SANDBOX/server.log" start) ||
    fail "$(cat "$SANDBOX/server.log")"
}

# start_server [SETTING=VALUE...]: a sandbox with one running server, in its directory `data`.
start_server() {
  make_sandbox
  init_cluster "$SANDBOX/data"
  start_cluster "$SANDBOX/data" "$@"
}

remove_sandbox() {
  local pid_file
  while IFS= read -r pid_file; do
    (cd / && as_server_user pg_ctl -s -m immediate -D "${pid_file%/*}" stop) || true
  done < <(find "$SANDBOX" -name postmaster.pid)
  rm -rf "$SANDBOX"
}
