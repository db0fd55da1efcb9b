// The DDL event handlers for the rules of auto_tag and auto_censor. event_triggers.cpp calls them.
#pragma once

#include "pg/catalog/trigger_config.h"
#include "pg/server/events.h"

namespace wordfilter::pg {

// At ddl_command_start.
void prepare_rules_for_command(const Node& command);
// At ddl_command_end, for each `object` that `command` has created or altered.
void update_rules_after_change(const Node& command, const ObjectAddress& object);
// At sql_drop.
void update_rules_after_drops(const Node& command, const Vector<DroppedObject>& dropped);

// Makes a parallel restore create a partitioned table's `trigger` only after loading the partitions.
void defer_trigger(const TriggerConfig& trigger);

}  // namespace wordfilter::pg
