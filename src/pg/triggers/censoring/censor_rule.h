// A rule of auto_censor: its stored settings, resolved against the table on which its trigger fires.
#pragma once

#include <optional>

#include "api/censor.h"
#include "pg/triggers/rule.h"

namespace wordfilter::pg {

enum class Action : uint8_t { mask, reject, flag };

// A column that has an entry in a report column. Several rules may share one report column.
struct ReportedColumn : TextColumn {
  // Whether its report can be compared with its value; see ColumnReport::describes.
  bool is_verifiable;
};

struct CensorRule : Rule {
  explicit CensorRule(Oid trigger) : CensorRule(read_trigger_config(trigger)) {}
  CensorRule(const CensorRule&) = delete;

  Action action;
  String mask_text;  // in UTF-8
  api::Mask mask;
  std::optional<Column> report;
  bool keeps_original;
  String constraint_name;  // for the error that rejects a row

  // Whether row-level security is enabled on the table or on one of its ancestors.
  bool has_row_security;
  // Parallel to `texts`: a unique or exclusion index whose key a mask would change, or InvalidOid.
  Vector<Oid> unique_indexes;

  // These two cover all rules of the table, including this one.
  Vector<ReportedColumn> reported_columns;  // those that have an entry in `report`
  Vector<String> assigned_columns;          // the masked columns and the report columns

 private:
  explicit CensorRule(const TriggerConfig& config) : CensorRule(config, get_root_config(config)) {}
  CensorRule(const TriggerConfig& config, const TriggerConfig& root);

  void add_columns_of_rule(const TriggerConfig& config);
};

// The row that an INSERT or UPDATE trigger is about to store.
inline TupleTableSlot* get_new_row(const TriggerData& event) {
  return TRIGGER_FIRED_BY_UPDATE(event.tg_event) ? event.tg_newslot : event.tg_trigslot;
}

// The values of a row that a rule reads.
struct CensoredRow : RowTexts {
  // Calls `read` for the columns of RowTexts, then for the report column and other rules' reported columns.
  template <class Read>
  CensoredRow(const CensorRule& rule, Read&& read) : RowTexts(rule, read) {
    if (rule.report) report = read(*rule.report);
    for (const Column& column : rule.reported_columns) {
      const auto text = std::ranges::find(rule.texts, column.number, &Column::number);
      reported_texts.push_back(text != rule.texts.end() ? texts[text - rule.texts.begin()] : read(column));
    }
  }

  NullableDatum report = {0, true};
  SmallVector<NullableDatum, 4> reported_texts;
};

}  // namespace wordfilter::pg
