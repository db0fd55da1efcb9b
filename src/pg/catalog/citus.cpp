#include "pg/catalog/citus.h"

#include <array>

#include "pg/server/catalog.h"
#include "pg/server/sql.h"
#include "pg/server/tables.h"

extern "C" {
#include <catalog/namespace.h>
#include <catalog/pg_namespace.h>
#include <utils/builtins.h>
#include <utils/guc.h>
#include <utils/lsyscache.h>
}

namespace wordfilter::pg::citus {
namespace {

struct NamedTable {
  Oid TriggerConfig::* table;
  SettingKey schema_setting;
  SettingKey name_setting;
};

constexpr std::array kNamedTables{
    NamedTable{&TriggerConfig::dictionary, "dictionary_schema", "dictionary"},
    NamedTable{&TriggerConfig::links, "links_schema", "links"},
};

String format_name_array(const Vector<const char*>& names) {
  return concat("ARRAY[", join(names, ", ", [](const char* name) { return quote_sql_literal(name); }), "]");
}

Oid find_pg_dist_partition() {
  return call_postgres([] { return get_relname_relid("pg_dist_partition", PG_CATALOG_NAMESPACE); });
}

}  // namespace

bool is_installed() { return OidIsValid(find_pg_dist_partition()); }

bool is_internal_connection() {
  return std::string_view(application_name).starts_with("citus_internal") && is_installed();
}

bool manages_table(Oid table) {
  const Oid tables = find_pg_dist_partition();
  if (!OidIsValid(tables)) return false;
  bool found = false;
  scan_catalog(tables, InvalidOid,
               {{call_postgres([&] { return get_attnum(tables, "logicalrelid"); }), table}},
               [&](const CatalogRow& /*row*/) { found = true; });
  return found;
}

void add_table_names(TriggerConfig& config) {
  execute(concat("SELECT wordfilter.check_distributed_target(", format_regclass_literal(config.table), ", ",
                 format_regclass_literal(config.dictionary), ")"));
  for (const NamedTable& named : kNamedTables) {
    const Oid table = config.*named.table;
    if (!OidIsValid(table) || config.find(named.name_setting) != nullptr) continue;
    config.add(named.schema_setting,
               call_postgres([&] { return get_namespace_name(get_rel_namespace(table)); }));
    config.add(named.name_setting, call_postgres([&] { return get_rel_name(table); }));
  }
}

void resolve_table_names(TriggerConfig& config) {
  for (const NamedTable& named : kNamedTables) {
    const char* schema = config.find(named.schema_setting);
    const char* name = config.find(named.name_setting);
    if (schema == nullptr || name == nullptr) continue;
    config.*named.table =
        call_postgres([&] { return get_relname_relid(name, get_namespace_oid(schema, true)); });
  }
}

void require_named_tables(const TriggerConfig& config) {
  for (const NamedTable& named : kNamedTables) {
    const char* name = config.find(named.name_setting);
    if (name == nullptr || OidIsValid(config.*named.table)) continue;
    WORDFILTER_ERROR(
        errcode(ERRCODE_UNDEFINED_TABLE),
        errmsg("table \"%s\", which trigger \"%s\" uses, does not exist on this node", name,
               config.name.c_str()),
        errhint("On a new worker, run CALL wordfilter.distribute_dictionaries(). After a rename, "
                "call wordfilter.drop_triggers and set the triggers up again."));
  }
}

Oid find_colocated_links(const TriggerConfig& config) {
  if (!manages_table(config.links) && !manages_table(config.table)) return config.links;
  const SqlResult found =
      execute(concat("SELECT wordfilter.links_beside(", format_regclass_literal(config.table), ", ",
                     format_name_array(config.get_all("key")), ", ", format_regclass_literal(config.links),
                     ", ", format_name_array(config.get_all("link_key")), ")::pg_catalog.oid"));
  return atooid(found.first_value.value().c_str());
}

void execute_trigger_command(Oid table, const String& sql) {
  const int level = NewGUCNestLevel();
  if (manages_table(table)) {
    call_postgres([] {
      set_config_option("citus.enable_unsafe_triggers", "on", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE,
                        true, 0, false);
    });
  }
  execute(sql);
  call_postgres([&] { AtEOXact_GUC(true, level); });
}

void call_on_shards(const char* procedure, Oid table, const String& arguments, bool may_commit) {
  if (!may_commit) {
    WORDFILTER_ERROR(errcode(ERRCODE_ACTIVE_SQL_TRANSACTION),
                     errmsg("%s of a Citus table cannot run inside a transaction", procedure),
                     errdetail("Each shard commits its own batches."));
  }
  // Keeps the shards from moving.
  lock_owned_table(table, ShareUpdateExclusiveLock);
  execute(concat("SELECT wordfilter.call_on_shards(", quote_sql_literal(procedure), ", ",
                 format_regclass_literal(table), ", ", quote_sql_literal(arguments), ")"));
}

}  // namespace wordfilter::pg::citus
