// Reads a dictionary's rows with ordinary queries, so that the server applies the table's policies.
#pragma once

#include <span>
#include <string_view>

#include "pg/dictionary/table/columns.h"
#include "pg/dictionary/table/dictionary_table.h"
#include "pg/server/sql.h"

extern "C" {
#include <executor/spi.h>
}

namespace wordfilter::pg::dict {

// The queries run as `viewer`, under the active snapshot.
class PolicyQuery {
 public:
  explicit PolicyQuery(const DictionaryTable& source);

  UnconvertibleRows read_all(Oid viewer, const EntryVisitor& visit);
  // The planner's cost estimate for read_all, in units of one key of read_keys.
  double estimate_all(Oid viewer);

  // Whether an index can be used for read_keys under the policies.
  bool can_read_keys() const { return OidIsValid(key_array_type_); }
  void read_keys(Oid viewer, std::span<const std::string_view> keys, const EntryVisitor& visit);

  // Calls list_policy_settings as `viewer`.
  std::optional<Vector<String>> list_settings(Oid viewer);

  // A policy can run any function, and that can open this dictionary again.
  bool is_running() const { return is_running_; }

 private:
  struct Plan {
    int options;
    String sql = {};
    SavedPlan prepared = {};
  };

  String format_select() const;
  template <class Body>
  void run_as_viewer(Oid viewer, Body&& body);
  // Calls `use` with the prepared plan, as `viewer` and with SPI connected.
  template <class Use>
  void with_plan(Plan& plan, const String& sql, Oid viewer, Use&& use);
  UnconvertibleRows run(Plan& plan, const String& sql, std::optional<Datum> keys, Oid viewer,
                        const EntryVisitor& visit);

  const DictionaryTable& source_;
  Oid key_array_type_ = InvalidOid;
  Plan all_{CURSOR_OPT_GENERIC_PLAN};
  Plan few_keys_{CURSOR_OPT_GENERIC_PLAN};
  Plan many_keys_{CURSOR_OPT_CUSTOM_PLAN};
  bool is_running_ = false;
};

}  // namespace wordfilter::pg::dict
