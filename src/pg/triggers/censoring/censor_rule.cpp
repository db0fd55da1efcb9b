// Loads and validates a censoring rule, and implements auto_censor, which creates one.
#include "pg/triggers/censoring/censor_rule.h"

#include "pg/server/function_call.h"
#include "pg/server/sql.h"
#include "pg/server/tables.h"
#include "pg/server/text.h"
#include "pg/triggers/censoring/column_constraints.h"
#include "pg/triggers/censoring/firing_order.h"
#include "pg/triggers/rule_setup.h"

extern "C" {
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/rls.h>
}

namespace wordfilter::pg {
namespace {

Action parse_action(std::string_view name) {
  if (name == "mask") return Action::mask;
  if (name == "reject") return Action::reject;
  if (name == "flag") return Action::flag;
  throw ValidationError{ERRCODE_INVALID_PARAMETER_VALUE, "unknown action " + double_quote(name),
                        "Use 'mask', 'reject' or 'flag'."};
}

// A rule that masks or rejects keeps working after its report column is dropped.
std::optional<Column> find_report_column(const TriggerConfig& config, Action action) {
  const char* name = config.find("report");
  if (name == nullptr && action == Action::flag) {
    throw ValidationError{ERRCODE_INVALID_PARAMETER_VALUE, "action \"flag\" needs a report_column",
                          "Add a column of type jsonb, and name it as report_column."};
  }
  if (name == nullptr || (action != Action::flag && !find_column(config.table, name))) return std::nullopt;
  Column column = get_column(config.table, name);
  require_type(column, {TypeCategory::jsonb});
  require_writable(column);
  if (config.has("text", name)) {
    throw ValidationError{ERRCODE_DUPLICATE_COLUMN,
                          concat("column ", double_quote(name), " cannot hold both a text and the report"),
                          "Name another column as report_column."};
  }
  return column;
}

bool is_row_security_enabled(Oid table) {
  return call_postgres([&] { return check_enable_rls(table, InvalidOid, /*noError=*/true); }) != RLS_NONE;
}

// A column has one rule, so the columns of `new_rule` are removed from the table's existing rules.
void release_columns(const TriggerConfig& new_rule) {
  for (TriggerConfig& old_rule : list_declared_rules(new_rule.table)) {
    const auto is_in_new_rule = [&](const char* name) { return new_rule.has("text", name); };
    if (old_rule.kind != TriggerKind::censor ||
        std::ranges::none_of(old_rule.get_all("text"), is_in_new_rule))
      continue;
    drop_rule(old_rule);
    for (const char* name : new_rule.get_all("text")) old_rule.remove("text", name);
    if (old_rule.find("text") != nullptr) create_rule(old_rule);
    if (old_rule.dictionary == new_rule.dictionary) continue;
    call_postgres([&] {
      ereport(NOTICE, errmsg("dictionary \"%s\" replaces \"%s\" for these columns",
                             get_rel_name(new_rule.dictionary), get_rel_name(old_rule.dictionary)));
    });
  }
}

void require_no_unique_index(const CensorRule& rule) {
  for (const Oid table : list_table_and_descendants(rule.table, NoLock)) {
    for (const Column& root_column : rule.texts) {
      const Column column = get_column(table, root_column.name.c_str());
      const Oid index = find_unique_index(column);
      if (!OidIsValid(index)) continue;
      const String label = column.label();
      WORDFILTER_ERROR(errcode(ERRCODE_INVALID_TABLE_DEFINITION), errmsg("cannot mask %s", label.c_str()),
                       errdetail("Different values can have the same masked value, and would conflict in "
                                 "index \"%s\".",
                                 get_rel_name(index)),
                       errhint("Use action 'reject' or 'flag' for this column."));
    }
  }
}

}  // namespace

CensorRule::CensorRule(const TriggerConfig& config, const TriggerConfig& root)
    : Rule(config, root),
      action(parse_action(config.get("action"))),
      mask_text(to_utf8(std::string_view(config.get("mask")))),
      mask(mask_text),
      report(find_report_column(config, action)),
      keeps_original(config.has_flag("keep_original")),
      constraint_name(strip_order_prefix(root.name)),
      has_row_security(std::ranges::any_of(table_and_ancestors, is_row_security_enabled)) {
  // A generated column is computed after the BEFORE triggers.
  if (scope) require_writable(*scope);
  for (const Column& column : texts) {
    require_writable(column);
    unique_indexes.push_back(action == Action::mask ? find_unique_index(column) : InvalidOid);
  }
  const char* severity = config.get("min_severity");
  options.set_min_severity(call_postgres([&] { return pg_strtoint32(severity); }));

  for (const TriggerConfig& other : list_rule_triggers(table)) {
    if (other.kind == TriggerKind::censor) add_columns_of_rule(find_main_trigger(other).value_or(other));
  }
}

void CensorRule::add_columns_of_rule(const TriggerConfig& config) {
  const bool masks = config.has("action", "mask");
  const bool is_plain_text = config.find("format") == nullptr || config.has("format", "text");
  if (const char* name = config.find("report")) assigned_columns.emplace_back(name);
  for (const char* name : config.get_all("text")) {
    if (masks) assigned_columns.emplace_back(name);
    if (!report || !config.has("report", report->name)) continue;
    const std::optional<Column> column = find_column(table, name);
    if (const std::optional<InputType> type = column ? find_body_type(*column) : std::nullopt)
      reported_columns.push_back({{*column, *type}, masks || (is_plain_text && type == InputType::text)});
  }
}

WORDFILTER_FUNCTION(auto_censor) {
  TriggerConfig config = read_rule_arguments(fcinfo, TriggerKind::censor, "target");
  get_min_severity_arg(fcinfo, 5);
  release_columns(config);
  create_rule(config);
  const CensorRule rule(config.trigger);  // validates the settings
  if (rule.action == Action::mask) require_no_unique_index(rule);
  PG_RETURN_VOID();
}

}  // namespace wordfilter::pg
