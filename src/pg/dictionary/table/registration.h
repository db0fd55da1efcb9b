// Reads and validates the settings that `register` has stored in a table's tracking triggers.
#pragma once

#include <array>
#include <optional>

#include "dictionary/settings.h"
#include "pg/catalog/trigger_config.h"
#include "pg/server/tables.h"

namespace wordfilter::pg::dict {

struct Registration {
  // Throws a ValidationError if a setting is unknown or invalid.
  explicit Registration(TriggerConfig stored);

  TriggerConfig config;
  match::Settings settings;
};

// The settings of a registered table or of one of its partitions; otherwise nullopt.
std::optional<TriggerConfig> find_dictionary_config(Oid relid);

// Returns nullopt also if the settings are invalid.
std::optional<Registration> try_read_registration(Oid relid);

// A column that `register` binds by name. Its default name is that of its setting.
struct OptionalColumn {
  SettingKey setting;
  TypeCategory kind;
};
inline constexpr OptionalColumn kSeverityColumn{"severity", TypeCategory::integer};
inline constexpr OptionalColumn kCategoryColumn{"category", TypeCategory::string};
inline constexpr OptionalColumn kAllowColumn{"allow", TypeCategory::boolean};
inline constexpr std::array kOptionalColumns{kSeverityColumn, kCategoryColumn, kAllowColumn};

// Binds each optional column that the table has with the right type, unless `config` already binds that
// setting.
void bind_optional_columns(TriggerConfig& config);

// The registered table that `relid` is, or is a partition of; otherwise InvalidOid.
Oid find_dictionary_root(Oid relid);

}  // namespace wordfilter::pg::dict
