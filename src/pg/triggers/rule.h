// The part of a resolved rule that auto_tag and auto_censor share: its text and scope columns, its matching
// options, and the readers that take those columns from a row.
#pragma once

#include <optional>

#include "pg/catalog/trigger_config.h"
#include "pg/functions/search.h"
#include "pg/server/sql.h"
#include "pg/server/tables.h"
#include "pg/triggers/trigger_event.h"

extern "C" {
#include <utils/lsyscache.h>
}

namespace wordfilter::pg {

struct TextColumn : Column {
  InputType body_type;
};

// Returns nullopt unless the column holds a string, an array of strings or jsonb.
std::optional<InputType> find_body_type(const Column& column);

// The column of `config.table` that has a row's tenant; nullopt if the dictionary has no scope.
std::optional<Column> find_scope_column(const TriggerConfig& config);

// A trigger's configuration, resolved against its table.
struct Rule {
  // `root` is the trigger that the user created, of which `config` may be a clone.
  Rule(const TriggerConfig& config, const TriggerConfig& root);

  bool depends_on(Oid relid) const {
    return relid == dictionary || std::ranges::contains(table_and_ancestors, relid);
  }

  Oid trigger;
  Oid table;
  Vector<Oid> table_and_ancestors;
  Oid root_trigger;
  Oid root_table;
  Oid owner;  // of the root table
  Oid dictionary;
  bool has_short_forms;
  Vector<TextColumn> texts;  // those that have not been dropped
  std::optional<Column> scope;
  Options options;
};

inline bool is_partitioned_table(Oid table) {
  return call_postgres([&] { return get_rel_relkind(table); }) == RELKIND_PARTITIONED_TABLE;
}

// The column's name in SQL in which its table has the alias `target`.
inline String format_target_column(const Column& column) { return "target." + quote_sql_name(column.name); }

// A column reader maps a Column to its NullableDatum. This one is for a row of the rule's table.
inline auto make_column_reader(TupleTableSlot* row) {
  return [row](const Column& column) { return get_slot_value(row, column.number); };
}

// A column reader for a query result whose columns are in the order of the calls, as in format_select_list.
inline auto make_positional_reader(TupleTableSlot* row) {
  return
      [row, last = AttrNumber{0}](const Column& /*column*/) mutable { return get_slot_value(row, ++last); };
}

// The columns that the constructor of `Row` reads, in order, for a table with the alias `target`.
template <class Row, class RuleType>
String format_select_list(const RuleType& rule) {
  Vector<Column> columns;
  const Row null_row(rule, [&](const Column& column) {
    columns.push_back(column);
    return NullableDatum{0, true};
  });
  return join(columns, ", ", format_target_column);
}

// Whether two values have the same bytes. Reads neither from TOAST if an UPDATE kept the value.
bool is_same_value(const Column& column, NullableDatum left, NullableDatum right);

// The same, with no catalog lookup unless a value is toasted.
inline bool is_same_value(const TextColumn& column, NullableDatum left, NullableDatum right) {
  const auto is_stored_inline = [](NullableDatum text) {
    const auto* bytes = reinterpret_cast<const varlena*>(DatumGetPointer(text.value));
    return !text.isnull && !VARATT_IS_COMPRESSED(bytes) && !VARATT_IS_EXTERNAL(bytes);
  };
  if (!is_stored_inline(left) || !is_stored_inline(right))
    return is_same_value(static_cast<const Column&>(column), left, right);
  return left.value == right.value || get_varlena_bytes(left.value) == get_varlena_bytes(right.value);
}

struct RowTexts {
  // Calls `read_column` for each text column in order, and then for the scope column.
  template <class ColumnReader>
  RowTexts(const Rule& rule, ColumnReader&& read_column) {
    for (const Column& column : rule.texts) texts.push_back(read_column(column));
    if (rule.scope) scope = read_column(*rule.scope);
  }

  SmallVector<NullableDatum, 4> texts;
  NullableDatum scope = {0, true};
};

// Matches in one row's texts, for its tenant and under the writer's policies. It is valid only as long as the
// result of open_dictionary_for_writer.
class RowSearch : public Search {
 public:
  RowSearch(const Rule& rule, const RowTexts& row);
  RowSearch(const RowSearch&) = delete;
};

}  // namespace wordfilter::pg
