// A registered dictionary table: its description from the catalog, bulk loading with COPY, and the options
// of the SQL functions that match against it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "cli/backend/postgres/connection.h"
#include "cli/input/layout.h"
#include "cli/input/term_file.h"

namespace wordfilter::cli {

struct DictionaryInfo {
  TableSchema table;
  std::string relname;       // unquoted and unqualified
  std::string regclass_sql;  // the OID, as an SQL constant
  bool is_collection = false;
};

// `name` is a table name as in SQL. Throws unless the table is a dictionary that the current role may read.
DictionaryInfo describe_dictionary(Connection& connection, std::string_view name);

// Inserts the records of `file`, with `replace` after deleting all rows. Returns the number of rows inserted.
// Precondition: a transaction is open.
std::size_t load_term_file(Connection& connection, const DictionaryInfo& dictionary, const TermFile& file,
                           bool replace);

// The options that all matching functions have. An unset option keeps the function's default.
struct MatchArguments {
  std::optional<std::string> format;
  std::optional<std::string> scope;
  std::optional<std::string> languages;  // comma-separated, like categories
  std::optional<std::string> categories;

  // Returns ", name => $n" for each option that is set, and appends its value to `parameters`.
  std::string build_sql(Parameters& parameters) const;

  bool has_markup() const { return format == "html" || format == "markdown"; }
};

}  // namespace wordfilter::cli
