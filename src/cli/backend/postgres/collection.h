// An ACOR keyword collection, stored as a substring dictionary.
//
// The first add creates the table, with the collection's name and a CHECK constraint named
// wordfilter_collection. A table without that constraint is neither read nor written.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/backend/postgres/connection.h"

namespace wordfilter::cli {

// Returns an SQL condition that is true if the table whose OID is `oid_sql` is a collection.
std::string build_is_collection_sql(std::string_view oid_sql);

class Collection {
 public:
  struct KeywordMatch {
    std::string keyword;
    std::size_t start;  // in characters, from 0
    std::size_t end;
  };
  struct Statistics {
    std::size_t keyword_count = 0;
    std::size_t node_count = 1;  // of a trie: the root, and one for each distinct prefix
  };

  // A search throws RequestError as soon as its results exceed `max_response_size` bytes.
  Collection(Connection& connection, std::string_view name, std::size_t max_response_size = SIZE_MAX);

  // Each returns the number of keywords added or removed.
  std::size_t add_keyword(std::string_view keyword);
  std::size_t remove_keyword(std::string_view keyword);
  void clear();

  // Includes overlapping matches. Sorted by end, then by start.
  std::vector<KeywordMatch> find_matches(std::string_view text);
  std::vector<std::string> suggest_keywords(std::string_view prefix);
  Statistics compute_statistics();

  // Creates the table if it is missing, in the caller's transaction if one is open. Returns its quoted name.
  const std::string& ensure_table();

 private:
  bool has_table();
  void create_table();
  void call_function(const std::string& columns, std::string_view function, std::string_view text,
                     const std::string& last_argument, const std::function<void(const Result&)>& visit);
  std::size_t run_write(const std::string& sql, const Parameters& parameters);
  [[noreturn]] void throw_not_a_collection() const;

  Connection& connection_;
  std::string table_;
  std::size_t max_response_size_;
};

}  // namespace wordfilter::cli
