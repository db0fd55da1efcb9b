#include "pg/ddl/rule_renames.h"

#include "pg/catalog/citus.h"
#include "pg/server/tables.h"
#include "pg/triggers/rule.h"
#include "pg/triggers/rule_setup.h"

namespace wordfilter::pg {
namespace {

// The settings that hold the current and the former names of one kind of column.
struct ColumnSettings {
  SettingKey current;
  SettingKey former;
};

constexpr ColumnSettings kTextSettings{"text", "former_text"};
constexpr ColumnSettings kReportSettings{"report", "former_report"};

bool is_censored(const Column& column) {
  return std::ranges::any_of(list_rule_triggers(column.table), [&](const TriggerConfig& config) {
    return config.kind == TriggerKind::censor && config.has("text", column.name);
  });
}

void report_added_column(const TriggerConfig& rule, const Column& column) {
  const String label = column.label();
  call_postgres([&] {
    ereport(NOTICE, errmsg("added %s to trigger \"%s\"", label.c_str(), rule.name.c_str()),
            errdetail("The trigger previously had a column of that name."),
            errhint("To leave the column out, call wordfilter.drop_triggers and set the table up again."));
  });
}

void add_columns_with_former_names(TriggerConfig& rule, const ColumnSettings& settings) {
  const bool is_report = &settings == &kReportSettings;
  for (const String& name : rule.find_list(settings.former).value_or(Vector<String>())) {
    const std::optional<Column> column = find_column(rule.table, name.c_str());
    if (!column || column->is_generated) continue;
    if (is_report ? !column->has_type_category(TypeCategory::jsonb) : !find_body_type(*column)) continue;
    rule.remove(settings.former, name);
    if (rule.has(settings.current, name) || (rule.kind == TriggerKind::censor && is_censored(*column)))
      continue;
    if (is_report) rule.remove(settings.current);
    rule.add(settings.current, name);
    if (!OidIsValid(rule.parent_trigger)) report_added_column(rule, *column);
  }
}

// A report holds a copy of its column's text, which must not outlive the column. Assigning the report makes
// the rule's trigger remove the entries that describe no column. On Citus, each shard does this for itself.
void erase_reports_of_dropped_columns(const TriggerConfig& rule, const Vector<const AlterTableCmd*>& drops) {
  const auto is_text_column = [&](const AlterTableCmd* drop) { return rule.has("text", drop->name); };
  const char* report_name = rule.find("report");
  if (report_name == nullptr || std::ranges::none_of(drops, is_text_column) ||
      citus::manages_table(rule.table))
    return;
  const std::optional<Column> report = find_column(rule.table, report_name);
  if (!report || !report->has_type_category(TypeCategory::jsonb)) return;

  // The entry may be under any name that the column has had, which another column may have now.
  const String name = quote_sql_name(report->name);
  // As in the queries of a foreign key, FORCE ROW LEVEL SECURITY hides no row from the owner.
  Oid user = InvalidOid;
  int security_flags = 0;
  GetUserIdAndSecContext(&user, &security_flags);
  SetUserIdAndSecContext(user, security_flags | SECURITY_LOCAL_USERID_CHANGE | SECURITY_NOFORCE_RLS);
  execute(concat("UPDATE ", quote_table_name(rule.table), " SET ", name, " = ", name, " WHERE ", name,
                 " OPERATOR(pg_catalog.<>) '{}'"));
  SetUserIdAndSecContext(user, security_flags);
}

}  // namespace

void update_rules_after_column_change(const Node& command, Oid table) {
  const auto* rename = IsA(&command, RenameStmt) ? reinterpret_cast<const RenameStmt*>(&command) : nullptr;
  if (rename != nullptr
          ? rename->renameType != OBJECT_COLUMN
          : list_subcommands(command, {AT_AddColumn, AT_AlterColumnType, AT_DropColumn}).empty()) {
    return;
  }
  const Vector<Oid> tables = list_table_and_descendants(table, NoLock);
  for (const Oid member : tables) {
    for (TriggerConfig& rule : list_rule_triggers(member)) {
      if (!rule.is_main() || rule.find("rule") == nullptr) continue;
      const Vector<String> old_arguments = rule.arguments();
      for (const ColumnSettings* settings : {&kTextSettings, &kReportSettings}) {
        if (rename != nullptr && rule.has(settings->current, rename->newname) &&
            !rule.has(settings->former, rename->subname)) {
          rule.add(settings->former, rename->subname);
        }
        add_columns_with_former_names(rule, *settings);
      }
      if (rule.arguments() != old_arguments) store_settings(rule);
    }
  }
  const Vector<const AlterTableCmd*> drops = list_subcommands(command, {AT_DropColumn});
  for (const Oid member : drops.empty() ? Vector<Oid>() : tables) {
    for (const TriggerConfig& rule : list_declared_rules(member))
      erase_reports_of_dropped_columns(rule, drops);
  }
}

}  // namespace wordfilter::pg
