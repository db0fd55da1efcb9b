#include "pg/triggers/rule_setup.h"

#include <charconv>
#include <utility>

#include "base/bytes.h"
#include "base/maps.h"
#include "pg/catalog/citus.h"
#include "pg/server/function_call.h"
#include "pg/server/roles.h"
#include "pg/triggers/rule.h"

namespace wordfilter::pg {
namespace {

Oid lock_table_argument(FunctionCallInfo fcinfo, const char* name) {
  const Oid table = DatumGetObjectId(get_required_arg(fcinfo, 0, name));
  lock_owned_table(table, ShareRowExclusiveLock);
  return table;
}

// Stores the name of the default scope column too, so that the rule follows when that column is renamed.
void bind_scope_column(TriggerConfig& config) {
  const bool has_scope = open_rule_dictionary(config).has_scope();
  if (config.find("scope") == nullptr) {
    if (const std::optional<Column> scope = find_scope_column(config)) config.add("scope", scope->name);
  } else if (!has_scope) {
    throw ValidationError{ERRCODE_INVALID_PARAMETER_VALUE,
                          "dictionary " + get_table_label(config.dictionary) + " has no scope column",
                          "Leave scope_column out, or register the dictionary with one."};
  }
}

// A hash of the table's name, since a table may inherit rules from several others.
String generate_rule_id(Oid table) {
  const Vector<TriggerConfig> existing = list_rule_triggers(table);
  for (uint64_t seed = 0;; ++seed) {
    char digits[8];
    const auto hash = static_cast<uint32_t>(hash_bytes(quote_table_name(table), seed));
    String id(digits, std::to_chars(digits, std::end(digits), hash, 16).ptr);
    if (std::ranges::none_of(existing, [&](const TriggerConfig& other) { return other.has("rule", id); }))
      return id;
  }
}

TriggerConfig make_auxiliary_config(const TriggerConfig& main, TriggerKind kind, Oid table) {
  TriggerConfig config{.kind = kind, .table = table};
  config.add("rule", main.get("rule"));
  return config;
}

// The auxiliary triggers that a descendant of the rule's table needs, besides those that the server clones.
SmallVector<TriggerKind, 2> list_inherited_kinds(const TriggerConfig& main, Oid descendant) {
  using enum TriggerKind;
  if (citus::has_table_names(main) || is_partitioned_table(main.table) != (main.kind == tag)) return {};
  if (main.kind == censor) return {censor, censor_first};
  if (call_postgres([&] { return get_rel_relkind(descendant); }) == RELKIND_FOREIGN_TABLE) return {};
  return {tag_truncate, tag_statement};
}

void create_inherited_triggers(const TriggerConfig& main, Oid descendant) {
  const Vector<TriggerConfig> existing = list_rule_triggers(descendant);
  for (const TriggerKind kind : list_inherited_kinds(main, descendant)) {
    TriggerConfig config = make_auxiliary_config(main, kind, descendant);
    if (kind == TriggerKind::censor && find_main_trigger(config).value_or(main).trigger != main.trigger) {
      throw ValidationError{ERRCODE_DUPLICATE_OBJECT,
                            concat("a rule ID on table ", get_table_label(descendant),
                                   " conflicts with the rule inherited from ", get_table_label(main.table)),
                            "Call wordfilter.drop_triggers for it first."};
    }
    const auto is_equivalent = [&](const TriggerConfig& other) {
      return other.kind == kind && other.shares_rule_with(main);
    };
    if (std::ranges::none_of(existing, is_equivalent))
      run_ddl_as_owner(descendant, [&] { create_trigger(config, "inherited_"); });
  }
}

// Extends the rule to `table` and its descendants.
void propagate_rule(const TriggerConfig& main, Oid table) {
  for (const Oid member : list_table_and_descendants(table, ShareRowExclusiveLock)) {
    if (member != main.table) create_inherited_triggers(main, member);
  }
}

// A trigger whose name is set, in `main` or as `dependency_trigger_name`, replaces the existing one of that
// name.
void create_rule_triggers(TriggerConfig& main, const String& dependency_trigger_name = {}) {
  using enum TriggerKind;
  main.add("rule", generate_rule_id(main.table));
  create_trigger(main);

  TriggerConfig dependency_trigger =
      make_auxiliary_config(main, main.kind == tag ? tag_truncate : censor_anchor, main.table);
  dependency_trigger.name = dependency_trigger_name;
  if (!citus::has_table_names(main)) {
    dependency_trigger.dictionary = main.dictionary;
    dependency_trigger.links = main.links;
  }
  create_trigger(dependency_trigger);

  TriggerConfig auxiliary =
      make_auxiliary_config(main, main.kind == tag ? tag_statement : censor_first, main.table);
  create_trigger(auxiliary);
  propagate_rule(main, main.table);
}

// In version 0.1.0, both triggers of auto_tag had all the settings and no rule ID.
bool is_same_old_rule(const TriggerConfig& left, const TriggerConfig& right) {
  return left.links == right.links && left.arguments() == right.arguments();
}

void upgrade_old_rule(TriggerConfig main) {
  String truncate_trigger_name;
  for (const TriggerConfig& other : list_rule_triggers(main.table)) {
    if (other.kind == TriggerKind::tag_truncate && is_same_old_rule(other, main))
      truncate_trigger_name = other.name;
  }
  // A restore creates the two triggers one after the other, and calls this again after the second.
  if (main.kind == TriggerKind::tag && truncate_trigger_name.empty()) return;

  // CREATE OR REPLACE TRIGGER enables the trigger and its clones.
  FlatMap<Oid, char> enabled_states;
  for (const Oid member : list_table_and_descendants(main.table, ShareRowExclusiveLock)) {
    for (const TriggerConfig& config : list_rule_triggers(member))
      enabled_states[config.trigger] = config.enabled;
  }
  create_rule_triggers(main, truncate_trigger_name);
  for (const auto& [trigger, enabled] : enabled_states) {
    std::optional<TriggerConfig> config = find_trigger_config(trigger);
    if (config && std::exchange(config->enabled, enabled) != enabled) store_settings(*config);
  }
}

bool is_orphaned_trigger(const TriggerConfig& config) {
  if (config.is_main() || OidIsValid(config.parent_trigger)) return false;
  if (config.find("rule") != nullptr) return !find_main_trigger(config);
  return std::ranges::none_of(list_declared_rules(config.table),
                              [&](const TriggerConfig& main) { return is_same_old_rule(main, config); });
}

}  // namespace

TriggerConfig read_rule_arguments(FunctionCallInfo fcinfo, TriggerKind kind, const char* table_argument) {
  TriggerConfig config{.kind = kind,
                       .table = lock_table_argument(fcinfo, table_argument),
                       .dictionary = get_dictionary_arg(fcinfo, 3)};
  if (kind == TriggerKind::tag) {
    config.links = DatumGetObjectId(get_required_arg(fcinfo, 2, "links"));
    require_table(config.links);
    if (config.links == config.table) {
      throw ValidationError{ERRCODE_INVALID_PARAMETER_VALUE, "articles and links must be two tables",
                            "Create a table with one row for each article and person."};
    }
  }
  read_settings(fcinfo, config);
  bind_scope_column(config);
  return config;
}

Dictionary& open_rule_dictionary(const TriggerConfig& config) {
  return open_dictionary_for_writer(config.dictionary, get_table_owner(config.table));
}

Vector<TriggerConfig> list_declared_rules(Oid table) {
  Vector<TriggerConfig> rules;
  for (TriggerConfig& config : list_rule_triggers(table)) {
    if (config.is_main() && !OidIsValid(config.parent_trigger)) rules.push_back(std::move(config));
  }
  return rules;
}

void create_rule(TriggerConfig& main) {
  main.name.clear();
  main.remove("rule");
  if (citus::manages_table(main.table)) citus::add_table_names(main);
  create_rule_triggers(main);
}

void drop_rule(const TriggerConfig& main) {
  drop_trigger(main);
  drop_orphaned_triggers(main.table);
}

void inherit_rules(Oid table) {
  for (const Oid ancestor : list_table_and_ancestors(table)) {
    if (ancestor == table) continue;
    for (const TriggerConfig& main : list_declared_rules(ancestor)) {
      if (main.find("rule") != nullptr) propagate_rule(main, table);
    }
  }
}

void drop_orphaned_triggers(Oid table) {
  for (const Oid member : list_table_and_descendants(table, NoLock)) {
    for (const TriggerConfig& config : list_rule_triggers(member)) {
      if (is_orphaned_trigger(config)) run_ddl_as_owner(member, [&] { drop_trigger(config); });
    }
  }
}

void upgrade_old_rules(Oid table) {
  for (const TriggerConfig& main : list_declared_rules(table)) {
    if (main.find("rule") == nullptr && OidIsValid(main.dictionary) && !citus::has_table_names(main))
      upgrade_old_rule(main);
  }
}

WORDFILTER_FUNCTION(drop_triggers) {
  const Oid table = lock_table_argument(fcinfo, "target");
  const Vector<TriggerConfig> rules = list_declared_rules(table);
  for (const TriggerConfig& main : rules) drop_trigger(main);
  drop_orphaned_triggers(table);
  const Vector<TriggerConfig> inherited = list_rule_triggers(table);
  if (!rules.empty() || inherited.empty()) PG_RETURN_VOID();
  const Oid root = get_root_config(read_trigger_config(inherited[0].trigger)).table;
  throw ValidationError{
      ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST,
      "table " + get_table_label(table) + " has its triggers from table " + get_table_label(root),
      "Call wordfilter.drop_triggers for that table."};
}

// The function of a censor_anchor trigger.
WORDFILTER_FUNCTION(anchor) {
  get_trigger_data(fcinfo, TRIGGER_EVENT_BEFORE);
  return Datum{0};
}

}  // namespace wordfilter::pg
