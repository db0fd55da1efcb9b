#include "pg/triggers/rule.h"

#include "pg/dictionary/table/registration.h"
#include "pg/server/languages.h"
#include "pg/server/sql.h"
#include "pg/server/tables.h"

extern "C" {
#include <utils/datum.h>
#include <utils/lsyscache.h>
}

namespace wordfilter::pg {
namespace {

Vector<TextColumn> get_text_columns(const TriggerConfig& config) {
  Vector<TextColumn> columns;
  for (const char* name : config.get_all("text")) {
    const std::optional<Column> column = find_column(config.table, name);
    if (!column) continue;
    require_type(*column, {TypeCategory::string, TypeCategory::string_array, TypeCategory::jsonb});
    require_stored(*column);
    columns.push_back({*column, find_body_type(*column).value_or(InputType::text)});
  }
  return columns;
}

}  // namespace

std::optional<InputType> find_body_type(const Column& column) {
  if (column.has_type_category(TypeCategory::string)) return InputType::text;
  if (column.has_type_category(TypeCategory::string_array)) return InputType::text_array;
  return column.has_type_category(TypeCategory::jsonb) ? std::optional(InputType::jsonb) : std::nullopt;
}

// The dictionary may have been registered with a scope after the rule was created.
std::optional<Column> find_scope_column(const TriggerConfig& config) {
  const std::optional<TriggerConfig> dictionary = dict::find_dictionary_config(config.dictionary);
  const char* default_name = dictionary ? dictionary->find("scope") : nullptr;
  if (dictionary && default_name == nullptr && config.find("scope") != nullptr) {
    throw ValidationError{
        ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
        concat("a rule on table ", get_table_label(config.table), " has a scope column, but dictionary ",
               get_table_label(config.dictionary), " has none"),
        "Register the dictionary with its scope_column, or set the rule up again."};
  }
  if (default_name == nullptr) return std::nullopt;
  if (const char* name = config.find("scope")) return get_column(config.table, name);
  if (std::optional<Column> column = find_column(config.table, default_name)) return column;
  throw ValidationError{
      ERRCODE_UNDEFINED_COLUMN,
      concat("dictionary ", get_table_label(config.dictionary), " has the scope column ",
             double_quote(default_name), ", which table ", get_table_label(config.table), " lacks"),
      "Name the column that has a row's tenant as the scope_column of auto_tag or auto_censor."};
}

Rule::Rule(const TriggerConfig& config, const TriggerConfig& root)
    : trigger(config.trigger),
      table(config.table),
      table_and_ancestors(list_table_and_ancestors(table)),
      root_trigger(root.trigger),
      root_table(root.table),
      owner(get_table_owner(root_table)),
      dictionary(config.dictionary),
      texts(get_text_columns(config)),
      scope(find_scope_column(config)) {
  const std::optional<TriggerConfig> registration = dict::find_dictionary_config(dictionary);
  has_short_forms = registration && registration->has_flag("short_forms");
  if (scope) require_stored(*scope);
  if (const char* format = config.find("format")) options.set_format(parse_format(format));
  if (const auto languages = config.find_list("languages"))
    options.set_languages(parse_language_codes(*languages, wordfilter::text::kListedLanguages));
  options.set_categories(config.find_list("categories"));
  options.set_members(config.find_list("members"));
}

bool is_same_value(const Column& column, NullableDatum left, NullableDatum right) {
  if (left.isnull || right.isnull) return left.isnull == right.isnull;
  return left.value == right.value || call_postgres([&] {
           int16 length = 0;
           bool by_value = false;
           get_typlenbyval(column.type, &length, &by_value);
           return datumIsEqual(left.value, right.value, by_value, length) ||
                  datum_image_eq(left.value, right.value, by_value, length);
         });
}

RowSearch::RowSearch(const Rule& rule, const RowTexts& row)
    : Search(open_dictionary_for_writer(rule.dictionary, rule.owner), rule.options) {
  if (rule.scope) matching.scope = dictionary.encode_scope(row.scope, rule.scope->type);
  const bool is_one_string = rule.texts.size() == 1 && rule.texts[0].body_type == InputType::text;
  if (!rule.has_short_forms || is_one_string) return;
  for (std::size_t i = 0; i < row.texts.size(); ++i) {
    if (!row.texts[i].isnull) add_context({row.texts[i].value, rule.texts[i].body_type});
  }
}

}  // namespace wordfilter::pg
