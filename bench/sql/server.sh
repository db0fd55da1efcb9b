# shellcheck shell=bash
# Starts a server with the benchmark data in it, for the suites sql and width.

# shellcheck source=scripts/lib/sandbox.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/sandbox.sh"

sql() { psql -X -q -At -v ON_ERROR_STOP=1 -v sandbox="$SANDBOX" "$@"; }

# load_lines SOURCE: numbers the lines of standard input, into the table `lines`.
load_lines() {
  sql -c "ALTER TABLE lines ALTER source SET DEFAULT '$1', ALTER number RESTART" \
    -c "COPY lines (line) FROM stdin (FORMAT csv, DELIMITER E'\x01', QUOTE E'\x02')"
}

# start_bench_server DATA_DIR
start_bench_server() {
  ensure_packages python3
  # Memoize would skip the copies of each text.
  start_server shared_buffers=2GB maintenance_work_mem=512MB max_wal_size=8GB checkpoint_timeout=1h autovacuum=off \
    max_parallel_workers_per_gather=0 enable_memoize=off client_min_messages=warning
  g++ -O2 -shared -fPIC -Wno-register -isystem "$("$PG_CONFIG" --includedir-server)" \
    -o "$SANDBOX/helpers.so" "$ROOT/bench/sql/helpers.cpp"
  sql -f "$ROOT/bench/sql/harness.sql"
  local language
  for language in ar en; do
    python3 "$1/make_names.py" $language 800000 | load_lines names_$language
    load_lines news_$language <"$1/news/$language.txt"
  done
  cut -f 2 "$1/messages/tweets.tsv" | load_lines tweets
  load_lines comments <"$1/messages/comments.txt"
  load_lines words <"$1/wordlists/ldnoobw/en"
  sql -f "$ROOT/bench/sql/data.sql"
}
