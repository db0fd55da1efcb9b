// The function of all three event triggers. It follows column renames in the extension's trigger arguments,
// and dispatches each command to the handlers for dictionaries and rules. It runs for every DDL command in
// the database, so it executes no query unless the command affects the extension.
#include "pg/ddl/event_triggers.h"

#include "pg/catalog/check_constraints.h"
#include "pg/catalog/citus.h"
#include "pg/catalog/trigger_config.h"
#include "pg/ddl/dictionary_handlers.h"
#include "pg/ddl/old_grants.h"
#include "pg/ddl/rule_handlers.h"
#include "pg/dictionary/table/citus_copies.h"
#include "pg/server/catalog.h"
#include "pg/server/events.h"
#include "pg/server/tables.h"

extern "C" {
#include <catalog/pg_class.h>
#include <catalog/pg_trigger.h>
#include <commands/event_trigger.h>
#include <storage/lmgr.h>
#include <utils/lsyscache.h>
}

namespace wordfilter::pg {
namespace {

// Until this backend drops one of the extension's triggers, sql_drop has nothing to clean up.
bool has_dropped_extension_trigger = false;

// The triggers that may name a column of these tables: their own, and those of the rules that write links
// there.
Vector<TriggerConfig> list_triggers_naming_columns(const Vector<Oid>& renamed_tables) {
  Vector<Oid> tables = renamed_tables;
  for (const Oid member : renamed_tables) {
    for (const Oid trigger : list_dependents(TriggerRelationId, RelationRelationId, member)) {
      const std::optional<TriggerConfig> dependency_trigger = find_trigger_config(trigger);
      if (!dependency_trigger || dependency_trigger->links != member) continue;
      for (const Oid table : list_table_and_descendants(dependency_trigger->table, NoLock))
        tables.push_back(table);
    }
  }
  std::ranges::sort(tables);
  tables.erase(std::unique(tables.begin(), tables.end()), tables.end());
  Vector<TriggerConfig> configs;
  for (const Oid table : tables) {
    for (TriggerConfig& each : list_tracking_triggers(table)) configs.push_back(std::move(each));
    for (TriggerConfig& each : list_rule_triggers(table)) configs.push_back(std::move(each));
  }
  return configs;
}

void follow_rename(const RenameStmt& rename, Oid relation) {
  const Vector<Oid> renamed_tables = list_table_and_descendants(relation, NoLock);
  // Renaming a type's attribute renames the columns of the tables of that type.
  const bool is_of_type = rename.renameType == OBJECT_ATTRIBUTE;
  const auto was_renamed = [&](Oid table) {
    return OidIsValid(table) && (is_of_type || std::ranges::contains(renamed_tables, table)) &&
           !find_column(table, rename.subname) && find_column(table, rename.newname);
  };

  // A trigger on a Citus table does not depend on its links table.
  for (TriggerConfig& config : is_of_type || citus::is_installed()
                                   ? list_all_triggers()
                                   : list_triggers_naming_columns(renamed_tables)) {
    bool has_changed = false;
    for (Setting& setting : config.settings) {
      const SettingSpec* spec = find_setting(&SettingSpec::name, setting.name);
      if (spec == nullptr || setting.value != rename.subname || !was_renamed(config.get_column_table(*spec)))
        continue;
      setting.value = rename.newname;
      has_changed = true;
    }
    if (!has_changed) continue;
    // Blocks new partitions, which would copy the old arguments. A stronger lock could deadlock with waiting
    // writers.
    call_postgres([&] { LockRelationOid(config.table, ShareUpdateExclusiveLock); });
    store_settings(config);
  }
}

void after_command(const Node& command) {
  switch (nodeTag(&command)) {
    case T_AlterDomainStmt:
    case T_AlterObjectSchemaStmt:
    case T_AlterTableStmt:
    case T_CreateDomainStmt:
    case T_CreateForeignTableStmt:
    case T_CreateFunctionStmt:
    case T_CreateSchemaStmt:
    case T_CreateStmt:
    case T_CreateTableAsStmt:
    case T_CreateTrigStmt:
    case T_RenameStmt:
      break;
    default:
      return;
  }
  for (const ObjectAddress& object : list_changed_objects()) {
    if (IsA(&command, RenameStmt) && object.classId == RelationRelationId && object.objectSubId > 0)
      follow_rename(reinterpret_cast<const RenameStmt&>(command), object.objectId);
    dict::after_change(command, object);
    update_rules_after_change(command, object);
  }
}

}  // namespace

void rebuild_restore_order() {
  defer_all_checks();
  for (const TriggerConfig& config : list_all_triggers()) defer_trigger(config);
}

void before_trigger_drop(Oid trigger) {
  scan_catalog(TriggerRelationId, TriggerOidIndexId, {{Anum_pg_trigger_oid, trigger}},
               [](const CatalogRow& row) {
                 const Oid function = row.as<FormData_pg_trigger>().tgfoid;
                 has_dropped_extension_trigger |=
                     call_postgres([&] { return get_func_namespace(function); }) == find_extension_schema();
               });
}

WORDFILTER_FUNCTION(follow_ddl) {
  if (!CALLED_AS_EVENT_TRIGGER(fcinfo)) {
    WORDFILTER_ERROR(errcode(ERRCODE_E_R_I_E_EVENT_TRIGGER_PROTOCOL_VIOLATED),
                     errmsg("this function is only for an event trigger"));
  }
  if (!OidIsValid(find_extension_schema())) PG_RETURN_VOID();
  const auto& data = *reinterpret_cast<EventTriggerData*>(fcinfo->context);
  const std::string_view event = data.event;
  if (IsBinaryUpgrade) {
    // pg_upgrade adds the event triggers to the extension after it has made all constraints and triggers.
    if (event == "ddl_command_end" && IsA(data.parsetree, AlterExtensionContentsStmt))
      rebuild_restore_order();
  } else if (event == "ddl_command_start") {
    create_stub_functions(*data.parsetree);
    dict::before_command(*data.parsetree);
    prepare_rules_for_command(*data.parsetree);
  } else if (event == "sql_drop") {
    if (!has_dropped_extension_trigger) PG_RETURN_VOID();
    const Vector<DroppedObject> dropped = list_dropped_objects();
    dict::after_drops(dropped);
    update_rules_after_drops(*data.parsetree, dropped);
  } else {
    drop_stub_functions(*data.parsetree);
    after_command(*data.parsetree);
    citus::after_command(*data.parsetree);
  }
  PG_RETURN_VOID();
}

}  // namespace wordfilter::pg
