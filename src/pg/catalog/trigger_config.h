// The configuration that register, auto_tag and auto_censor store. All of it is in triggers, so pg_dump
// --schema-only keeps it:
//
//   CREATE TRIGGER "AutoTag_1" AFTER INSERT OR DELETE OR UPDATE ON articles FOR EACH ROW
//     EXECUTE FUNCTION wordfilter.tag_row('text=title', 'text=body', 'key=id', 'link_key=article_id',
//                                         'link_person=person_id', 'rule=5be1c07a');
//   CREATE TRIGGER "AutoTag_truncate_1" BEFORE TRUNCATE ON articles FOR EACH STATEMENT
//     WHEN ('people'::regclass IS NOT NULL AND 'article_people'::regclass IS NOT NULL)
//     EXECUTE FUNCTION wordfilter.untag_table('rule=5be1c07a');
//
// The dictionary and the links table are named in a WHEN clause that is always true. There they follow
// renames, are dumped by name, and get pg_depend rows. The server parses the clause for each statement that
// fires its trigger, so it is on a TRUNCATE trigger: the rule's dependency trigger. A column in the clause
// would block ALTER COLUMN TYPE, so columns are arguments, which an event trigger keeps current. settings.h
// lists them.
//
// In version 0.1.0 there was no `rule`, and each trigger had the clause and all the settings.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/containers.h"
#include "pg/catalog/settings.h"
#include "pg/server/boundary.h"

extern "C" {
#include <utils/snapshot.h>
}

namespace wordfilter::pg {

// A dictionary has three triggers of its kind, and the one for INSERT holds the settings. The other kinds
// form rules: a main trigger with the settings, and auxiliary triggers that hold only the rule's ID.
enum class TriggerKind : uint8_t {
  dictionary,
  tag,
  tag_truncate,
  tag_statement,
  censor,
  censor_first,
  censor_anchor,
};

// The kind of the trigger that has the rule's settings.
TriggerKind get_main_kind(TriggerKind kind);

// One argument of a trigger, in the database's encoding. A flag or an empty list has no `=`, and is called
// bare.
struct Setting {
  explicit Setting(std::string_view argument);
  String argument() const { return is_bare ? name : name + '=' + value; }

  String name;
  String value;
  bool is_bare;
};

struct TriggerConfig {
  TriggerKind kind;
  Oid table;
  Oid dictionary = InvalidOid;
  Oid links = InvalidOid;
  Vector<Setting> settings = {};

  // Set once the trigger exists.
  Oid trigger = InvalidOid;
  Oid parent_trigger = InvalidOid;  // for a partition's copy of its parent's trigger
  String name = {};
  int events = 0;        // TRIGGER_TYPE_INSERT and the like
  char enabled = '\0';   // TRIGGER_FIRES_ALWAYS and the like
  uint64_t version = 0;  // of its row in pg_trigger

  const char* find(const SettingKey& key) const;  // null if it is absent
  const char* get(const SettingKey& key) const;
  Vector<const char*> get_all(const SettingKey& key) const;
  std::optional<Vector<String>> find_list(const SettingKey& key) const;  // none for NULL, as opposed to '{}'
  bool has(const SettingKey& key, std::string_view value) const;
  bool has_flag(const SettingKey& key) const;

  void add(const SettingKey& key, std::string_view value);
  void set_flag(const SettingKey& key);
  void remove(const SettingKey& key);
  void remove(const SettingKey& key, std::string_view value);

  // Whether this is a rule's main trigger, or a partition's copy of one.
  bool is_main() const { return get_main_kind(kind) == kind && find("text") != nullptr; }
  bool shares_rule_with(const TriggerConfig& other) const;

  // Whether a setting is missing from kSettings, which means that a later version wrote it.
  bool has_unknown_setting() const;
  // The table whose column `spec` names, or InvalidOid if it names no column.
  Oid get_column_table(const SettingSpec& spec) const;

  Vector<String> arguments() const;
  String format_arguments() const;

  [[noreturn]] void throw_malformed_error() const;
};

// Adds each argument of the call whose name is in kSettings, so an older declaration with fewer arguments
// works too. Rejects NULLs as kSettings specifies, and columns that do not exist. A text argument can stand
// for a list, as one element or as an array literal.
void read_settings(FunctionCallInfo fcinfo, TriggerConfig& config);

// The setting for the SQL argument `argument`, as a text, a text[] or a boolean.
NullableDatum get_setting_datum(const TriggerConfig& config, std::string_view argument);

// Returns nullopt unless `trigger` calls a function of the extension.
std::optional<TriggerConfig> find_trigger_config(Oid trigger);

// The main trigger of the rule to which `member` belongs; nullopt if that has been dropped.
std::optional<TriggerConfig> find_main_trigger(const TriggerConfig& member);

// The configuration of any trigger of a rule, with the settings of the main trigger. Throws if the rule is
// incomplete.
TriggerConfig read_trigger_config(Oid trigger);

// For a result of read_trigger_config, the main trigger on the table that the user named.
TriggerConfig get_root_config(TriggerConfig config);

// The triggers that auto_tag and auto_censor have put on a table.
Vector<TriggerConfig> list_rule_triggers(Oid table);

// The triggers that `register` has put on a table, or the marker that `unregister` has left there.
Vector<TriggerConfig> list_dictionary_triggers(Oid table, Snapshot snapshot = nullptr);

// The same without that marker. A null `snapshot` means the current catalog snapshot.
Vector<TriggerConfig> list_tracking_triggers(Oid table, Snapshot snapshot = nullptr);

// The extension's triggers in the whole database.
Vector<TriggerConfig> list_all_triggers();
Vector<TriggerConfig> list_all_triggers(TriggerKind kind);

// Runs CREATE TRIGGER for a rule, as the current user. If `config.name` is set, it replaces that trigger;
// otherwise it chooses a name.
void create_trigger(TriggerConfig& config, std::string_view name_suffix = "");
void drop_trigger(const TriggerConfig& config);

// Writes `config.settings` and `config.enabled` to the trigger's pg_trigger row. Partitions' copies are not
// changed.
void store_settings(const TriggerConfig& config);

}  // namespace wordfilter::pg
