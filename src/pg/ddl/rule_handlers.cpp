#include "pg/ddl/rule_handlers.h"

#include "pg/catalog/restore_order.h"
#include "pg/ddl/rule_renames.h"
#include "pg/server/catalog.h"
#include "pg/server/roles.h"
#include "pg/server/tables.h"
#include "pg/triggers/batches.h"
#include "pg/triggers/censoring/firing_order.h"
#include "pg/triggers/rule_setup.h"
#include "pg/triggers/tagging/link_cleanup.h"
#include "pg/triggers/tagging/shared_keys.h"

extern "C" {
#include <catalog/namespace.h>
#include <catalog/pg_class.h>
#include <catalog/pg_trigger.h>
#include <utils/inval.h>
#include <utils/lsyscache.h>
}

namespace wordfilter::pg {
namespace {

Oid get_trigger_table(Oid trigger) {
  Oid table = InvalidOid;
  scan_catalog(TriggerRelationId, TriggerOidIndexId, {{Anum_pg_trigger_oid, trigger}},
               [&](const CatalogRow& row) { table = row.as<FormData_pg_trigger>().tgrelid; });
  return table;
}

// The TRIGGER privilege on a links table would let a role run code as the role that writes the links. That
// code would be refused when it fires, but then no document could be written.
void check_links_trigger_author(Oid table) {
  if (has_role_privileges(get_table_owner(table))) return;
  for (const Oid links : list_table_and_ancestors(table)) {
    for (const TriggerConfig& rule : find_rules_writing_to(links)) {
      const Oid writer = get_link_writer_role(get_table_owner(rule.table), links);
      if (is_trusted_by(GetUserId(), writer)) continue;
      WORDFILTER_ERROR(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
                       errmsg("must be owner of table %s to create a trigger on it", get_rel_name(table)),
                       errdetail("It holds the links of table \"%s\", which are written as role \"%s\".",
                                 get_rel_name(rule.table), GetUserNameFromId(writer, false)));
    }
  }
}

// A rule uses the privileges of the table's owner, so the TRIGGER privilege must not suffice to create one.
// Revoking EXECUTE on the trigger functions would instead stop owners from restoring a dump or adding a
// partition.
void handle_trigger_change(Oid trigger) {
  const std::optional<TriggerConfig> config = find_trigger_config(trigger);
  if (config && config->kind == TriggerKind::dictionary) return;
  if (config) require_owner(config->table);
  if (!config) check_links_trigger_author(get_trigger_table(trigger));
  // Other rules that write to these links now share keys with this one.
  if (config && OidIsValid(config->links))
    call_postgres([&] { CacheInvalidateRelcacheByRelid(config->links); });
  if (config && config->find("rule") == nullptr) upgrade_old_rules(config->table);
  if (!config || get_main_kind(config->kind) == TriggerKind::censor)
    order_censor_triggers_last(get_trigger_table(trigger));
  if (config) defer_trigger(*config);
}

// A parallel restore must load a new partition before it creates the triggers of the partition's ancestors.
void order_partition_restore(Oid table) {
  if (!call_postgres([&] { return get_rel_relispartition(table); })) return;
  const auto is_clone = [](const TriggerConfig& config) { return OidIsValid(config.parent_trigger); };
  if (std::ranges::any_of(list_rule_triggers(table), is_clone))
    mark_early_tables(list_table_and_descendants(table, NoLock));
}

Oid resolve_partition(const AlterTableCmd& subcommand) {
  return call_postgres(
      [&] { return RangeVarGetRelid(castNode(PartitionCmd, subcommand.def)->name, NoLock, false); });
}

void handle_table_change(const Node& command, Oid table) {
  update_rules_after_column_change(command, table);
  const bool is_new =
      IsA(&command, CreateStmt) || IsA(&command, CreateForeignTableStmt) || IsA(&command, CreateSchemaStmt);
  if (is_new || !list_subcommands(command, {AT_AddInherit}).empty()) inherit_rules(table);
  if (is_new) order_partition_restore(table);
  if (!list_subcommands(command, {AT_DropInherit}).empty()) drop_orphaned_triggers(table);
  for (const AlterTableCmd* subcommand : list_subcommands(command, {AT_AttachPartition})) {
    inherit_rules(resolve_partition(*subcommand));
    order_censor_triggers_last(resolve_partition(*subcommand));
    order_partition_restore(resolve_partition(*subcommand));
  }
  for (const AlterTableCmd* subcommand :
       list_subcommands(command, {AT_DetachPartition, AT_DetachPartitionFinalize})) {
    delete_links_of_detached_partition(table, resolve_partition(*subcommand));
    drop_orphaned_triggers(resolve_partition(*subcommand));
  }
}

// DROP ... CASCADE of a dictionary or a links table drops only the rule's dependency trigger. `names` are
// those of its schema and table.
void drop_incomplete_rules(const Vector<String>& names) {
  const Oid table = call_postgres(
      [&] { return get_relname_relid(names[1].c_str(), get_namespace_oid(names[0].c_str(), true)); });
  if (!OidIsValid(table)) return;
  for (const TriggerConfig& main : list_declared_rules(table)) {
    if (!OidIsValid(main.dictionary)) run_ddl_as_owner(table, [&] { drop_rule(main); });
  }
}

}  // namespace

void defer_trigger(const TriggerConfig& trigger) {
  if (trigger.kind == TriggerKind::dictionary || OidIsValid(trigger.parent_trigger) ||
      call_postgres([&] { return get_rel_relkind(trigger.table); }) != RELKIND_PARTITIONED_TABLE) {
    return;
  }
  mark_late_object({TriggerRelationId, trigger.trigger, 0});
  mark_early_tables(list_table_and_descendants(trigger.table, NoLock));
}

void prepare_rules_for_command(const Node& command) { delete_links_of_dropped_partitions(command); }

void update_rules_after_change(const Node& command, const ObjectAddress& object) {
  if (object.classId == TriggerRelationId) handle_trigger_change(object.objectId);
  if (object.classId == RelationRelationId) handle_table_change(command, object.objectId);
}

// The dropped triggers are no longer in the catalog, so only their names identify the extension's.
void update_rules_after_drops(const Node& command, const Vector<DroppedObject>& dropped) {
  // pg_restore --clean drops the triggers one by one, and expects to find config.
  const bool drops_trigger =
      IsA(&command, DropStmt) && reinterpret_cast<const DropStmt&>(command).removeType == OBJECT_TRIGGER;
  Vector<Oid> rules;
  for (const auto& [address, names] : dropped) {
    if (address.classId != TriggerRelationId) continue;
    const String& name = names.back();
    if (name.starts_with("AutoTag_truncate_") || name.starts_with("wordfilter_anchor_")) {
      if (!drops_trigger) drop_incomplete_rules(names);
    } else if (name.starts_with("AutoTag_") || name.contains("wordfilter_censor_")) {
      rules.push_back(address.objectId);
    }
  }
  delete_saved_progress(rules);
}

}  // namespace wordfilter::pg
