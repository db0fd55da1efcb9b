// The table of all settings of dictionaries and rules. A new setting needs a row here and an argument in the
// SQL function. Parsing, storage, display and column renames are driven by the row.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace wordfilter::pg {

struct SettingSpec {
  // Stored as `name=value`; as one `name=value` for each element; or as `name` if the flag is set.
  enum Form : uint8_t { value, list, flag };
  enum Referent : uint8_t {
    nothing,
    column,
    link_column
  };  // a column of the trigger's table, or of the links
  enum Null : uint8_t { refused, allowed };

  std::string_view name;      // part of the stored format: dumps hold it, so it never changes
  std::string_view argument;  // in the set-up functions and in wordfilter.dictionaries
  Form form;
  Referent referent = nothing;
  Null null = refused;
};

inline constexpr auto kSettings = [] {
  using enum SettingSpec::Form;
  using enum SettingSpec::Referent;
  using enum SettingSpec::Null;
  return std::to_array<SettingSpec>({
      // Of dictionaries and triggers.
      {"key", "key_column", value, column, allowed},  // repeats for an article's key of several columns
      {"scope", "scope_column", value, column, allowed},

      // Of dictionaries.
      {"mode", "mode", value},
      {"term", "term_columns", list, column},
      {"case_sensitive", "case_sensitive", flag},
      {"include_builtin", "include_builtin", flag},
      {"prefix", "prefixes", list, nothing, allowed},
      {"inflect", "inflect", list, nothing, allowed},
      {"short_forms", "short_forms", flag},
      {"severity", "severity_column", value, column},
      {"category", "category_column", value, column},
      {"allow", "allow_column", value, column},
      {"bound", "", flag},  // the previous three are authoritative; 0.1.0 looked the columns up by name

      // Of both kinds of trigger.
      {"rule", "", value},  // the same in all triggers of one rule
      {"text", "columns", list, column},
      {"former_text", "", list},  // previous names of those columns
      {"format", "format", value},
      {"languages", "languages", list},
      {"categories", "categories", list, nothing, allowed},
      {"members", "members", list, nothing, allowed},

      // Of auto_tag.
      {"link_key", "article_column", value, link_column},  // repeats as "key" does
      {"link_person", "person_column", value, link_column},
      {"link_origin", "origin_column", value, link_column, allowed},
      {"link_count", "count_column", value, link_column, allowed},

      // Of auto_censor.
      {"action", "action", value},
      {"mask", "mask", value},
      {"min_severity", "min_severity", value},
      {"report", "report_column", value, column, allowed},
      {"former_report", "", list},
      {"keep_original", "keep_original", flag},

      // Of triggers on Citus tables; see citus.h.
      {"dictionary_schema", "", value},
      {"dictionary", "", value},
      {"links_schema", "", value},
      {"links", "", value},
  });
}();

// Returns null if no row has `name` in `field`.
constexpr const SettingSpec* find_setting(std::string_view SettingSpec::* field, std::string_view name) {
  for (const SettingSpec& spec : kSettings) {
    if (!name.empty() && spec.*field == name) return &spec;
  }
  return nullptr;
}

// A row of kSettings. Code names it by a literal, as in `config.get("mask")`, so that a misspelling does not
// compile.
struct SettingKey : SettingSpec {
  // NOLINTBEGIN(google-explicit-constructor)
  consteval SettingKey(const char* stored) : SettingSpec(*find_setting(&SettingSpec::name, stored)) {}
  constexpr SettingKey(const SettingSpec& spec) : SettingSpec(spec) {}
  // NOLINTEND(google-explicit-constructor)
};

}  // namespace wordfilter::pg
