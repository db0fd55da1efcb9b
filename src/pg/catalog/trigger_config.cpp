#include "pg/catalog/trigger_config.h"

#include "pg/server/boundary.h"
#include "pg/server/function_call.h"
#include "pg/server/sql.h"
#include "pg/server/tables.h"
#include "pg/server/text.h"

extern "C" {
#include <catalog/pg_type.h>
#include <funcapi.h>
#include <utils/builtins.h>
#include <utils/fmgroids.h>
#include <utils/syscache.h>
}

namespace wordfilter::pg {
namespace {

template <class Predicate>
void erase_where(Vector<Setting>& settings, Predicate test) {
  settings.erase(std::remove_if(settings.begin(), settings.end(), test), settings.end());
}

// An empty list is stored as the bare name of its SQL argument.
bool belongs_to(const Setting& setting, const SettingSpec& spec) {
  return setting.name == spec.name ||
         (setting.is_bare && spec.form == SettingSpec::list && setting.name == spec.argument);
}

Vector<String> parse_setting_values(Datum argument, Oid type, const SettingSpec& spec) {
  if (type == INT4OID) return {concat(std::to_string(DatumGetInt32(argument)))};
  if (type == TEXTOID) {
    String value(get_varlena_bytes(argument));
    // An array literal has type unknown, and so resolves to the text overload.
    const std::size_t first = value.find_first_not_of(" \t\r\n");
    if (spec.form != SettingSpec::list || first == String::npos || value[first] != '{' ||
        value[value.find_last_not_of(" \t\r\n")] != '}') {
      return {value};
    }
    argument = call_postgres([&] { return OidInputFunctionCall(F_ARRAY_IN, value.data(), TEXTOID, -1); });
  }
  return get_array_strings(argument, spec.argument.data());
}

void add_values(TriggerConfig& config, const SettingSpec& spec, const Vector<String>& values) {
  const Oid table = config.get_column_table(spec);
  if (values.empty() && OidIsValid(table)) {
    throw ValidationError{ERRCODE_INVALID_PARAMETER_VALUE,
                          concat("argument ", double_quote(spec.argument), " must not be empty"),
                          "Name at least one column of text."};
  }
  if (values.empty()) config.settings.emplace_back(spec.argument);
  for (const String& value : values) {
    // For `register`, an empty scope_column asks for no scope.
    const bool removes_scope =
        config.kind == TriggerKind::dictionary && spec.name == "scope" && value.empty();
    if (OidIsValid(table) && !removes_scope) get_column(table, value.c_str());
    if (!OidIsValid(table) || !config.has(spec, value)) config.add(spec, value);
  }
}

}  // namespace

Setting::Setting(std::string_view argument)
    : name(argument.substr(0, argument.find('='))), is_bare(name.size() == argument.size()) {
  if (!is_bare) value = argument.substr(name.size() + 1);
}

Vector<const char*> TriggerConfig::get_all(const SettingKey& key) const {
  Vector<const char*> values;
  for (const Setting& setting : settings) {
    if (setting.name == key.name && !setting.is_bare) values.push_back(setting.value.c_str());
  }
  return values;
}

const char* TriggerConfig::find(const SettingKey& key) const {
  const Vector<const char*> values = get_all(key);
  return values.empty() ? nullptr : values.front();
}

const char* TriggerConfig::get(const SettingKey& key) const {
  const char* value = find(key);
  if (value == nullptr) throw_malformed_error();
  return value;
}

std::optional<Vector<String>> TriggerConfig::find_list(const SettingKey& key) const {
  if (std::ranges::none_of(settings, [&](const Setting& setting) { return belongs_to(setting, key); }))
    return std::nullopt;
  const Vector<const char*> values = get_all(key);
  return Vector<String>(values.begin(), values.end());
}

bool TriggerConfig::has(const SettingKey& key, std::string_view value) const {
  return std::ranges::contains(get_all(key), value);
}

// Version 0.1.0 wrote keep_original=true or keep_original=false.
bool TriggerConfig::has_flag(const SettingKey& key) const { return find_list(key) && !has(key, "false"); }

void TriggerConfig::add(const SettingKey& key, std::string_view value) {
  settings.emplace_back(concat(key.name, "=", value));
}

void TriggerConfig::set_flag(const SettingKey& key) { settings.emplace_back(key.name); }

void TriggerConfig::remove(const SettingKey& key) {
  erase_where(settings, [&](const Setting& setting) { return belongs_to(setting, key); });
}

void TriggerConfig::remove(const SettingKey& key, std::string_view value) {
  erase_where(settings,
              [&](const Setting& setting) { return setting.name == key.name && setting.value == value; });
}

bool TriggerConfig::shares_rule_with(const TriggerConfig& other) const {
  return get_main_kind(kind) == get_main_kind(other.kind) && find("rule") != nullptr &&
         other.has("rule", get("rule"));
}

bool TriggerConfig::has_unknown_setting() const {
  return std::ranges::any_of(settings, [](const Setting& setting) {
    return std::ranges::none_of(kSettings,
                                [&](const SettingSpec& spec) { return belongs_to(setting, spec); });
  });
}

Oid TriggerConfig::get_column_table(const SettingSpec& spec) const {
  if (spec.referent == SettingSpec::nothing) return InvalidOid;
  return spec.referent == SettingSpec::column ? table : links;
}

Vector<String> TriggerConfig::arguments() const {
  Vector<String> arguments;
  for (const Setting& setting : settings) arguments.push_back(setting.argument());
  return arguments;
}

String TriggerConfig::format_arguments() const { return join(arguments(), ", ", quote_sql_literal); }

void TriggerConfig::throw_malformed_error() const {
  throw ValidationError{ERRCODE_E_R_I_E_TRIGGER_PROTOCOL_VIOLATED,
                        concat("trigger ", double_quote(name), " on table ", get_table_label(table),
                               find("rule") != nullptr ? " is missing an auxiliary trigger"
                                                       : " was not made by auto_tag or auto_censor"),
                        "Call wordfilter.drop_triggers, and set the table up again."};
}

void read_settings(FunctionCallInfo fcinfo, TriggerConfig& config) {
  Oid* types = nullptr;
  char** names = nullptr;
  call_postgres([&] {
    char* modes = nullptr;
    HeapTuple function = SearchSysCache1(PROCOID, ObjectIdGetDatum(fcinfo->flinfo->fn_oid));
    get_func_arg_info(function, &types, &names, &modes);
    ReleaseSysCache(function);
  });
  for (int i = 0; names != nullptr && i < PG_NARGS(); ++i) {
    const SettingSpec* spec = find_setting(&SettingSpec::argument, names[i]);
    if (spec == nullptr || (PG_ARGISNULL(i) && spec->null == SettingSpec::allowed)) continue;
    const Datum argument = get_required_arg(fcinfo, i, names[i]);
    if (spec->form != SettingSpec::flag) {
      add_values(config, *spec, parse_setting_values(argument, types[i], *spec));
    } else if (DatumGetBool(argument)) {
      config.set_flag(*spec);
    }
  }
}

NullableDatum get_setting_datum(const TriggerConfig& config, std::string_view argument) {
  const SettingSpec* spec = find_setting(&SettingSpec::argument, argument);
  if (spec != nullptr && spec->form == SettingSpec::flag)
    return {BoolGetDatum(config.has_flag(*spec)), false};
  const auto values = spec != nullptr ? config.find_list(*spec) : std::nullopt;
  if (values && spec->form == SettingSpec::list) return {make_text_array(*values), false};
  if (!values || values->empty()) return {0, true};
  return {call_postgres([&] { return CStringGetTextDatum(values->front().c_str()); }), false};
}

}  // namespace wordfilter::pg
