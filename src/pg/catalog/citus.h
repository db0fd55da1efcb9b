// Rules on tables that Citus manages. The SQL side is in sql/install/52_citus_triggers.sql.
//
// Citus sends the text of CREATE TRIGGER to each shard, where the trigger then fires. The trigger must not
// depend on any table: a dictionary is not a Citus table, and a new worker receives its tables in no
// particular order. So the trigger names its tables in arguments instead of a WHEN clause, and each node
// resolves the names.
#pragma once

#include "pg/catalog/trigger_config.h"

namespace wordfilter::pg::citus {

bool is_installed();
// Whether another Citus node opened this connection.
bool is_internal_connection();
bool manages_table(Oid table);

// Checks that the trigger can work on the shards, and adds the names of its tables to its settings.
void add_table_names(TriggerConfig& config);

inline bool has_table_names(const TriggerConfig& config) { return config.find("dictionary") != nullptr; }

// Looks up the tables that the settings name, if any. One that is missing stays InvalidOid.
void resolve_table_names(TriggerConfig& config);
void require_named_tables(const TriggerConfig& config);

// For a trigger on a shard, the co-located shard of the links table. Otherwise the links table itself.
Oid find_colocated_links(const TriggerConfig& config);

// Runs CREATE TRIGGER or DROP TRIGGER with citus.enable_unsafe_triggers, without which Citus rejects them.
void execute_trigger_command(Oid table, const String& sql);

// Calls retag or recensor for each shard. `arguments` is the SQL that follows the table in the call.
void call_on_shards(const char* procedure, Oid table, const String& arguments, bool may_commit);

}  // namespace wordfilter::pg::citus
