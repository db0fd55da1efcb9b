// Creates and drops the triggers of a rule. A rule is a main row trigger, which has the settings, and
// auxiliary triggers, which have only the rule's ID:
//
//   tag      tag_truncate   deletes a truncated table's links, and is the dependency trigger; also on each
//   partition
//            tag_statement  writes a statement's links at its end; also on each partition
//   censor   censor_first   fires before the user's triggers; also on each inheritance child
//            censor_anchor  is the dependency trigger, and does nothing
//            censor         on each inheritance child
//
// The server clones row triggers to partitions, and nothing to inheritance children. Enabling or disabling
// the main trigger enables or disables the rule.
#pragma once

#include "pg/catalog/trigger_config.h"

namespace wordfilter::pg {

class Dictionary;

// The rule that a call of auto_tag or auto_censor describes. Locks the table, which is argument 0 and is
// called `table_argument` in errors. The dictionary is argument 3.
TriggerConfig read_rule_arguments(FunctionCallInfo fcinfo, TriggerKind kind, const char* table_argument);

// Throws as the trigger would, if the table's owner cannot use the dictionary.
Dictionary& open_rule_dictionary(const TriggerConfig& config);

// The main triggers on `table`, without the clones of an ancestor's.
Vector<TriggerConfig> list_declared_rules(Oid table);

// The event trigger then renames a main trigger of auto_censor that would not fire last.
void create_rule(TriggerConfig& main);
void drop_rule(const TriggerConfig& main);

// For a table that has become a partition or a child.
void inherit_rules(Oid table);
// Drops the auxiliary triggers on `table` and its descendants that no longer have a main trigger.
void drop_orphaned_triggers(Oid table);

// Converts the rules that version 0.1.0 created on `table` to the current form.
void upgrade_old_rules(Oid table);

}  // namespace wordfilter::pg
