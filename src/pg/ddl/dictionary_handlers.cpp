#include "pg/ddl/dictionary_handlers.h"

#include <set>

#include "pg/catalog/check_constraints.h"
#include "pg/catalog/restore_order.h"
#include "pg/catalog/trigger_config.h"
#include "pg/dictionary/image/image_storage.h"
#include "pg/dictionary/register.h"
#include "pg/dictionary/table/registration.h"
#include "pg/dictionary/tracking/change_writer.h"
#include "pg/server/sql.h"
#include "pg/server/tables.h"

extern "C" {
#include <access/xact.h>
#include <catalog/pg_trigger.h>
#include <commands/trigger.h>
}

namespace wordfilter::pg::dict {
namespace {

// Test fixtures and data-only restores end with ENABLE TRIGGER ALL, which resets ENABLE ALWAYS.
void resume_tracking(Oid table) {
  for (const Oid member : list_table_and_descendants(table, NoLock)) {
    for (TriggerConfig& trigger : list_tracking_triggers(member)) {
      if (trigger.enabled == TRIGGER_FIRES_ALWAYS || trigger.enabled == TRIGGER_DISABLED) continue;
      trigger.enabled = TRIGGER_FIRES_ALWAYS;
      store_settings(trigger);
    }
  }
  // The command's lock admits readers, which may see its commit before they receive its invalidations.
  const Oid dictionary = find_dictionary_root(table);
  if (OidIsValid(dictionary)) log_change(dictionary, call_postgres([] { return GetCurrentCommandId(true); }));
}

// The names that the command gives to new or renamed columns.
Vector<const char*> list_new_column_names(const Node& command) {
  Vector<const char*> names;
  if (IsA(&command, RenameStmt)) names.push_back(reinterpret_cast<const RenameStmt&>(command).newname);
  for (const AlterTableCmd* part : list_subcommands(command, {AT_AddColumn}))
    names.push_back(reinterpret_cast<const ColumnDef*>(part->def)->colname);
  return names;
}

// A bound column may have been dropped. A column that is renamed to its name replaces it, but one that is
// added under its name does not: an optional column is unbound, and an empty scope column would share every
// tenant's rows.
void check_added_columns(const Node& command) {
  if (list_subcommands(command, {AT_AddColumn}).empty()) return;
  for (const auto& [table, name] : list_added_columns()) {
    for (const Oid member : list_table_and_descendants(table, NoLock)) {
      for (TriggerConfig& trigger : list_tracking_triggers(member)) {
        if (trigger.has("scope", name)) {
          throw ValidationError{
              ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
              concat("cannot add column ", double_quote(name),
                     " in place of the dropped scope column of dictionary ", get_table_label(table)),
              "Add the column under another name, fill it, and rename it.",
              "Rows whose scope is null are shared with every tenant."};
        }
        const std::size_t count = trigger.settings.size();
        for (const OptionalColumn& optional : kOptionalColumns) trigger.remove(optional.setting, name);
        if (trigger.settings.size() != count) store_settings(trigger);
      }
    }
  }
}

void warn_of_dropped_allow_column(const Node& command, Oid table) {
  for (const AlterTableCmd* part : list_subcommands(command, {AT_DropColumn})) {
    const std::optional<TriggerConfig> config = find_dictionary_config(table);
    if (!config || !config->has("allow", part->name) || find_column(table, part->name)) continue;
    const String label = get_table_label(table);
    call_postgres([&] {
      ereport(WARNING, errmsg("dictionary %s has lost the column that marked its exceptions", label.c_str()),
              errdetail("Rows in which \"%s\" was true now match like any others.", part->name));
    });
  }
}

void notice_unread_columns(const Node& command, Oid table) {
  for (const char* name : list_new_column_names(command)) {
    const auto* optional = std::ranges::find_if(
        kOptionalColumns, [&](const OptionalColumn& each) { return each.setting.name == name; });
    if (optional == kOptionalColumns.end() || !find_column(table, name)) continue;
    const std::optional<TriggerConfig> config = find_dictionary_config(table);
    if (!config || config->has(optional->setting, name)) continue;
    const String label = get_table_label(table);
    call_postgres([&] {
      ereport(NOTICE, errmsg("dictionary %s does not read its new column \"%s\"", label.c_str(), name),
              errhint("To have it read, call wordfilter.register again."));
    });
  }
}

}  // namespace

// The extension's event triggers are gone by the time DROP EXTENSION has ended.
void before_command(const Node& command) {
  const auto& drop = reinterpret_cast<const DropStmt&>(command);
  if (!IsA(&command, DropStmt) || drop.removeType != OBJECT_EXTENSION) return;
  for (int i = 0; i < list_length(drop.objects); i++) {
    const char* name = static_cast<::String*>(list_nth(drop.objects, i))->sval;
    if (std::string_view(name) != "wordfilter" || !call_postgres([] { return superuser(); })) continue;
    remove_shared_files(InvalidOid);
    release_late_constraints();
  }
}

void after_change(const Node& command, const ObjectAddress& object) {
  keep_extension_tables_restorable(command, object);
  defer_checks(object);
  if (object.classId == TriggerRelationId) {
    const std::optional<TriggerConfig> trigger = find_trigger_config(object.objectId);
    if (trigger && trigger->kind == TriggerKind::dictionary) bind_old_registration(trigger->table);
  }
  if (object.classId != RelationRelationId) return;
  warn_of_dropped_allow_column(command, object.objectId);
  check_added_columns(command);
  notice_unread_columns(command, object.objectId);
  if (!list_subcommands(command, {AT_EnableTrig, AT_EnableAlwaysTrig, AT_EnableReplicaTrig, AT_EnableTrigAll,
                                  AT_EnableTrigUser})
           .empty()) {
    resume_tracking(object.objectId);
  }
}

// The catalog rows are gone, so the dropped tracking triggers are recognized by name.
void after_drops(const Vector<DroppedObject>& dropped) {
  using TableName = std::pair<String, String>;
  std::set<TableName, std::less<>, HostAllocator<TableName>> dictionaries;
  for (const auto& [address, names] : dropped) {
    if (address.classId == TriggerRelationId && names[2].starts_with("wordfilter_dictionary_"))
      dictionaries.emplace(names[0], names[1]);
  }
  if (dictionaries.empty()) return;
  for (const auto& [address, names] : dropped) {
    if (names.size() == 2 && dictionaries.contains(TableName(names[0], names[1])))
      forget_dictionary(address.objectId);
  }
}

void bind_old_registration(Oid table) {
  for (const Oid member : list_table_and_descendants(table, NoLock)) {
    for (TriggerConfig& trigger : list_tracking_triggers(member)) {
      if (trigger.events != TRIGGER_TYPE_INSERT || trigger.has_flag("bound")) continue;
      bind_optional_columns(trigger);
      store_settings(trigger);
    }
  }
}

}  // namespace wordfilter::pg::dict
