#include "cli/backend/postgres/collection.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "base/bytes.h"
#include "cli/common/errors.h"
#include "cli/common/text.h"
#include "dictionary/entry.h"
#include "text/utf8.h"

namespace wordfilter::cli {
namespace {

constexpr std::size_t kMaxIdentifierSize = 63;
constexpr int kMaxWriteAttempts = 10;

// PostgreSQL truncates long identifiers, which would merge collections with a common prefix, so a long name
// gets a hash suffix. Existing tables have these names: the hash function must not change.
std::string make_table_name(std::string_view name) {
  name = text::trim(name);
  if (name.empty()) return "default";
  if (name.size() <= kMaxIdentifierSize) return std::string(name);
  const std::string suffix = '_' + std::to_string(hash_bytes(name));
  std::size_t prefix_size = kMaxIdentifierSize - suffix.size();
  while (text::is_continuation(name[prefix_size])) --prefix_size;
  return std::string(name.substr(0, prefix_size)) + suffix;
}

// The query returns one row (is_collection, id) if $1 names a relation, and otherwise none.
std::string build_lookup_sql() {
  return "SELECT " + build_is_collection_sql("id") +
         " AS is_collection, id FROM to_regclass($1::text) id WHERE id IS NOT NULL";
}

// Each write repeats the check, since another table can take the name while the write waits for its lock.
std::string build_write_condition() { return " WHERE " + build_is_collection_sql("to_regclass($1::text)"); }

// An upper bound on a result's size in the response. The constant part also covers its size in memory.
std::size_t estimate_result_size(std::string_view keyword) {
  constexpr std::size_t kFixedSize = 64;
  constexpr std::size_t kEscapeSize = 5;  // \u0001 instead of one byte
  const auto needs_escape = [](unsigned char byte) { return byte < ' ' || byte == '"' || byte == '\\'; };
  return kFixedSize + keyword.size() + kEscapeSize * std::ranges::count_if(keyword, needs_escape);
}

std::string parse_keyword(std::string_view text) {
  std::string keyword = normalize_keyword(text);
  if (keyword.empty()) throw UsageError("the keyword is empty");
  return keyword;
}

}  // namespace

std::string build_is_collection_sql(std::string_view oid_sql) {
  return "EXISTS (SELECT FROM pg_catalog.pg_constraint"
         " WHERE conname = 'wordfilter_collection' AND conrelid = " +
         std::string(oid_sql) + ")";
}

Collection::Collection(Connection& connection, std::string_view name, std::size_t max_response_size)
    : connection_(connection),
      table_(connection.quote_identifier(make_table_name(name))),
      max_response_size_(max_response_size) {}

std::size_t Collection::add_keyword(std::string_view keyword) {
  const std::string term = parse_keyword(keyword);
  if (const std::size_t length = text::count_chars(term); length > match::kMaxEntryLength) {
    throw UsageError("the keyword has " + std::to_string(length) + " characters; the maximum is " +
                     std::to_string(match::kMaxEntryLength));
  }
  return run_write("INSERT INTO " + ensure_table() + " (term) SELECT $2::text" + build_write_condition() +
                       " ON CONFLICT DO NOTHING",
                   {table_, term});
}

std::size_t Collection::remove_keyword(std::string_view keyword) {
  const std::string term = parse_keyword(keyword);
  if (!has_table()) return 0;
  return run_write("DELETE FROM " + table_ + build_write_condition() + " AND term = $2::text",
                   {table_, term});
}

void Collection::clear() {
  // TRUNCATE would block readers.
  if (has_table()) run_write("DELETE FROM " + table_ + build_write_condition(), {table_});
}

std::vector<Collection::KeywordMatch> Collection::find_matches(std::string_view text) {
  std::vector<KeywordMatch> matches;
  call_function("term, start, length", "find_terms", text, "true", [&](const Result& row) {
    const std::size_t start = row.get_unsigned(0, 2) - 1;
    matches.push_back({std::string(row.get_text(0, 1)), start, start + row.get_unsigned(0, 3)});
  });
  std::ranges::sort(
      matches, {}, [](const KeywordMatch& match) { return std::tie(match.end, match.start, match.keyword); });
  return matches;
}

std::vector<std::string> Collection::suggest_keywords(std::string_view prefix) {
  std::vector<std::string> keywords;
  call_function("term", "suggest_terms", prefix, std::to_string(INT32_MAX),
                [&](const Result& row) { keywords.emplace_back(row.get_text(0, 1)); });
  std::ranges::sort(keywords);
  return keywords;
}

// In sorted order, each keyword adds one node for each character after its common prefix with the previous
// one.
Collection::Statistics Collection::compute_statistics() {
  Statistics statistics;
  if (!has_table()) return statistics;
  std::string previous;
  const std::string sql = "SELECT term FROM " + table_ + " ORDER BY term COLLATE \"C\"";
  connection_.for_each_row(sql, {}, [&](const Result& row) {
    const std::string_view term = row.get_text(0, 0);
    auto prefix_size = static_cast<std::size_t>(std::ranges::mismatch(term, previous).in1 - term.begin());
    while (prefix_size < term.size() && text::is_continuation(term[prefix_size])) --prefix_size;
    statistics.node_count += text::count_chars(term.substr(prefix_size));
    ++statistics.keyword_count;
    previous = term;
  });
  return statistics;
}

const std::string& Collection::ensure_table() {
  if (has_table()) return table_;
  try {
    create_table();
  } catch (const DatabaseError& error) {
    // Another client may have created the collection concurrently.
    const bool is_duplicate = error.sqlstate() == sqlstate::kDuplicateTable ||
                              error.sqlstate() == sqlstate::kDuplicateObject ||
                              error.sqlstate() == sqlstate::kUniqueViolation;
    if (!is_duplicate || connection_.is_in_transaction() || !has_table()) throw;
  }
  return table_;
}

bool Collection::has_table() {
  const Result lookup = connection_.run_query(build_lookup_sql(), {table_});
  if (lookup.row_count() > 0 && !lookup.get_bool(0, 0)) throw_not_a_collection();
  return lookup.row_count() > 0;
}

void Collection::create_table() {
  std::optional<Transaction> transaction;
  if (!connection_.is_in_transaction()) transaction.emplace(connection_);
  // Unlike a B-tree, a hash index has no limit on the length of a keyword.
  connection_.run_command("CREATE TABLE " + table_ +
                          " (id bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,"
                          " term text NOT NULL CONSTRAINT wordfilter_collection CHECK (term <> ''),"
                          " EXCLUDE USING hash (term WITH =))");
  connection_.run_query("SELECT wordfilter.register($1::text::regclass, 'term', mode => 'substring')",
                        {table_});
  if (transaction) transaction->commit();
}

// Looks up the table and calls `function` on it, in one round trip. In each row, column 0 is is_collection,
// and `columns` follow it, starting with the keyword.
void Collection::call_function(const std::string& columns, std::string_view function, std::string_view text,
                               const std::string& last_argument,
                               const std::function<void(const Result&)>& visit) {
  const std::string sql = "SELECT is_collection, " + columns + " FROM (" + build_lookup_sql() +
                          " OFFSET 0) c LEFT JOIN " + connection_.qualify_function(function) +
                          "(CASE WHEN is_collection THEN $2::text END, id, " + last_argument + ") ON true";
  bool is_collection = true;
  std::size_t response_size = 0;
  connection_.for_each_row(sql, {table_, text}, [&](const Result& row) {
    is_collection = row.get_bool(0, 0);
    if (row.is_null(0, 1)) return;  // the outer join's only row: the function has returned none
    response_size += estimate_result_size(row.get_text(0, 1));
    if (response_size > max_response_size_) throw_response_size_error(max_response_size_);
    visit(row);
  });
  if (!is_collection) throw_not_a_collection();
}

// Retries, since concurrent writes conflict if default_transaction_isolation is above read committed.
std::size_t Collection::run_write(const std::string& sql, const Parameters& parameters) {
  for (int attempt = 1;; ++attempt) {
    try {
      return connection_.run_query(sql, parameters).affected_row_count();
    } catch (const DatabaseError& error) {
      const bool is_conflict =
          error.sqlstate() == sqlstate::kSerializationFailure || error.sqlstate() == sqlstate::kDeadlock;
      if (!is_conflict || attempt == kMaxWriteAttempts) throw;
    }
  }
}

void Collection::throw_not_a_collection() const {
  throw std::runtime_error(table_ +
                           " is not a collection, but another table or relation of that name"
                           "\nHINT: Choose another name with --name.");
}

}  // namespace wordfilter::cli
