# shellcheck shell=bash
# Installs what is missing, from apt or conda-forge, without disturbing any PostgreSQL cluster.

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

# A suite that cannot run here says why.
skip() {
  echo "skipped: $*"
  exit 77
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]
}

# Upgrading a server's package restarts its clusters, and installing one starts them all. So servers are
# pinned, systemd is told to ignore requests, and needrestart is suspended. A server's headers are pinned
# with it: those of a later minor release can call functions that it lacks.
apt_get() {
  local pins status=0
  pins=$(mktemp)
  dpkg-query -W -f '${db:Status-Status} ${Package} ${Version}\n' | awk '
    function pin(names) { printf "Package: %s\nPin: version %s\nPin-Priority: 1001\n\n", names, $3 }
    $1 != "installed" { next }
    $2 == "postgresql-common" { pin("src:" $2) }
    $2 ~ /^postgresql-[0-9]+$/ { pin($2 " postgresql-server-dev-" substr($2, 12)) }' >"$pins"
  [[ ! -f /etc/apt/preferences ]] || cat /etc/apt/preferences >>"$pins"
  as_root env DEBIAN_FRONTEND=noninteractive SYSTEMD_OFFLINE=1 NEEDRESTART_SUSPEND=1 apt-get -qq \
    -o DPkg::Lock::Timeout=600 -o Dpkg::Use-Pty=0 -o Acquire::Retries=3 -o Dir::Etc::Preferences="$pins" \
    -o APT::Get::Upgrade-By-Source-Package=false "$@" </dev/null >/dev/null || status=$?
  rm -f "$pins"
  return $status
}

# require_root WHAT
require_root() {
  ((EUID == 0)) || command -v sudo >/dev/null || fail "There is no sudo here. As root, run: $1"
}

update_package_lists() {
  [[ -z ${package_lists_updated:-} ]] || return 0
  package_lists_updated=yes
  # One unreachable source must not stop us: the install that follows reports what matters.
  apt_get update || true
}

# ensure_packages PACKAGE...: on a system without apt, the build names what it lacks.
ensure_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  require_root "apt-get install ${missing[*]}"
  echo "Installing missing packages: ${missing[*]}" >&2
  # Suites may run in parallel.
  local lock
  exec {lock}</etc/apt
  flock "$lock"
  update_package_lists

  # Any of them may bring a server with it, whose package would create a cluster.
  local no_cluster=/etc/postgresql-common/createcluster.d/wordfilter.conf status=0
  as_root install -D -m 644 /dev/null "$no_cluster"
  echo 'create_main_cluster = false' | as_root tee "$no_cluster" >/dev/null
  apt_get install --no-install-recommends --no-upgrade --no-remove "${missing[@]}" || status=$?
  as_root rm -f "$no_cluster"
  as_root rmdir -p --ignore-fail-on-non-empty "${no_cluster%/*}"
  exec {lock}<&-
  ((status == 0)) || fail "Could not install: ${missing[*]}"
}

ensure_build_packages() {
  ensure_packages g++ make python3 libicu-dev libhwy-dev libboost-container-dev libxxhash-dev
}

ensure_unit_test_packages() {
  ensure_build_packages
  ensure_packages libgtest-dev libgmock-dev nlohmann-json3-dev libgumbo-dev libcmark-gfm-dev \
    libcmark-gfm-extensions-dev
}

# The program builds without gRPC.
ensure_minimal_cli_packages() {
  ensure_build_packages
  ensure_packages pkg-config libpq-dev libcli11-dev libcsv-dev libhunspell-dev nlohmann-json3-dev zlib1g-dev
}

ensure_cli_packages() {
  ensure_minimal_cli_packages
  ensure_packages libgrpc++-dev libprotozero-dev
}

# Where tools that apt lacks are kept between runs. The server's user cannot read root's home.
if ((EUID == 0)); then
  TOOLS=${WORDFILTER_TOOLS:-/var/cache/wordfilter}
else
  TOOLS=${WORDFILTER_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/wordfilter}
fi

# ensure_conda_package PACKAGE[=VERSION]: installs a package from conda-forge on its own, and sets CONDA_BIN.
ensure_conda_package() {
  local prefix=$TOOLS/${1/=/-}
  # shellcheck disable=SC2034 # for the caller
  CONDA_BIN=$prefix/bin
  [[ ! -e $prefix/.complete ]] || return 0
  command -v micromamba >/dev/null || fail "$1 comes from conda-forge: install micromamba first."
  echo "Installing $1 from conda-forge in $prefix" >&2
  rm -rf "$prefix"
  (umask 022 && micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$1" >&2) ||
    fail "Could not install $1."
  touch "$prefix/.complete"
}

# ensure_node_modules DIRECTORY: installs what its package-lock.json names, unless that has been done.
ensure_node_modules() {
  local version
  version=$(node --version 2>/dev/null) || true
  if [[ ! $version =~ ^v([0-9]+) ]] || ((BASH_REMATCH[1] < 26)) || ! command -v npm >/dev/null; then
    fail "$1 needs Node.js 26 or later with npm, but the PATH has ${version:-no node}. See https://nodejs.org/en/download."
  fi
  [[ ! $1/node_modules/.package-lock.json -nt $1/package-lock.json ]] || return 0
  (cd "$1" && npm ci --silent --no-audit --no-fund) || fail "Could not install the npm packages of $1."
}
