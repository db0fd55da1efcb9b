#include "pg/dictionary/table/registration.h"

#include "pg/catalog/trigger_config.h"
#include "pg/server/languages.h"
#include "pg/server/sql.h"
#include "pg/server/tables.h"
#include "pg/server/text.h"

extern "C" {
#include <catalog/partition.h>
#include <catalog/pg_trigger.h>
}

namespace wordfilter::pg::dict {
namespace {

match::Mode parse_mode(std::string_view name) {
  if (name == "words") return match::Mode::words;
  if (name == "profanity") return match::Mode::profanity;
  if (name == "substring") return match::Mode::substring;
  throw ValidationError{ERRCODE_INVALID_PARAMETER_VALUE, "unknown mode " + double_quote(name),
                        "The modes are 'words', 'profanity' and 'substring'."};
}

}  // namespace

Registration::Registration(TriggerConfig stored) : config(std::move(stored)) {
  if (config.has_unknown_setting() || config.get_all("term").empty() || config.get_all("mode").empty()) {
    throw ValidationError{
        ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
        "dictionary " + get_table_label(config.table) + " has settings that this version cannot read",
        "Call wordfilter.register again."};
  }
  settings.mode = parse_mode(config.get("mode"));
  settings.case_sensitive = config.has_flag("case_sensitive");
  settings.include_builtin = config.has_flag("include_builtin");
  settings.short_forms = config.has_flag("short_forms");
  if (const auto codes = config.find_list("inflect"))
    settings.inflect = parse_language_codes(*codes, wordfilter::text::kInflectedLanguages);
  settings.prefixes = config.find_list("prefix");
  if (settings.prefixes) {
    for (String& prefix : *settings.prefixes) prefix = String(to_utf8(prefix));
  }
}

std::optional<TriggerConfig> find_dictionary_config(Oid relid) {
  for (TriggerConfig& trigger : list_tracking_triggers(relid)) {
    if (trigger.events != TRIGGER_TYPE_INSERT) continue;
    if (!trigger.has_flag("bound")) bind_optional_columns(trigger);
    return std::move(trigger);
  }
  return std::nullopt;
}

std::optional<Registration> try_read_registration(Oid relid) try {
  std::optional<TriggerConfig> stored = find_dictionary_config(relid);
  return stored ? std::optional(Registration(*std::move(stored))) : std::nullopt;
} catch (const ValidationError&) {
  return std::nullopt;
}

void bind_optional_columns(TriggerConfig& config) {
  for (const auto& [setting, kind] : kOptionalColumns) {
    const std::optional<Column> column = find_column(config.table, setting.name.data());
    if (config.find(setting) == nullptr && column && column->has_type_category(kind) && !column->is_virtual)
      config.add(setting, column->name);
  }
  config.set_flag("bound");
  // Sort into kSettings order, so that equal settings are stored identically by every version.
  std::ranges::stable_sort(config.settings, [](const Setting& left, const Setting& right) {
    return find_setting(&SettingSpec::name, left.name) < find_setting(&SettingSpec::name, right.name);
  });
}

Oid find_dictionary_root(Oid relid) {
  for (;;) {
    const Vector<TriggerConfig> triggers = list_tracking_triggers(relid);
    if (triggers.empty()) return InvalidOid;
    if (!OidIsValid(triggers.front().parent_trigger)) return relid;
    relid = call_postgres([&] { return get_partition_parent(relid, true); });
  }
}

}  // namespace wordfilter::pg::dict
