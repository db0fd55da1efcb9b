// Reads and writes TriggerConfigs in pg_trigger.
#include "pg/catalog/trigger_config.h"

#include "pg/catalog/catalog_writes.h"
#include "pg/catalog/citus.h"
#include "pg/server/sql.h"
#include "pg/server/tables.h"
#include "pg/server/text.h"

extern "C" {
#include <access/xact.h>
#include <catalog/pg_proc.h>
#include <catalog/pg_trigger.h>
#include <catalog/pg_type.h>
#include <commands/trigger.h>
#include <nodes/makefuncs.h>
#include <utils/builtins.h>
#include <utils/inval.h>
}

namespace wordfilter::pg {
namespace {

struct KindTraits {
  TriggerKind kind;
  TriggerKind main;
  const char* function;
  const char* name_prefix = nullptr;
  const char* events = nullptr;
  const char* level = nullptr;
};

// Triggers fire in name order. The tagging triggers sort before "RI_ConstraintTrigger", so they run before
// foreign key checks. The censoring triggers sort first and last.
constexpr auto kKinds = [] {
  using enum TriggerKind;
  return std::to_array<KindTraits>({
      {dictionary, dictionary, "registered"},
      {tag, tag, "tag_row", "AutoTag_", "AFTER INSERT OR UPDATE OR DELETE", "ROW"},
      {tag_truncate, tag, "untag_table", "AutoTag_truncate_", "BEFORE TRUNCATE", "STATEMENT"},
      {tag_statement, tag, "write_links", "AutoTag_write_", "AFTER INSERT OR UPDATE OR DELETE", "STATEMENT"},
      {censor, censor, "censor_row", "wordfilter_censor_", "BEFORE INSERT OR UPDATE", "ROW"},
      {censor_first, censor, "censor_row_first", "!wordfilter_censor_", "BEFORE INSERT OR UPDATE", "ROW"},
      {censor_anchor, censor, "anchor", "wordfilter_anchor_", "BEFORE TRUNCATE", "STATEMENT"},
  });
}();

const KindTraits& get_kind_traits(TriggerKind kind) {
  return *std::ranges::find(kKinds, kind, &KindTraits::kind);
}

// The tables that a WHEN clause names, in order. Empty unless it is a conjunction of `regclass IS NOT NULL`.
Vector<Oid> parse_when_clause(Datum when_clause) {
  const List* tests = call_postgres(
      [&] { return make_ands_implicit(static_cast<Expr*>(stringToNode(TextDatumGetCString(when_clause)))); });
  Vector<Oid> tables;
  for (int i = 0; i < list_length(tests); ++i) {
    const auto* test = static_cast<const NullTest*>(list_nth(tests, i));
    if (!IsA(test, NullTest) || test->nulltesttype != IS_NOT_NULL || !IsA(test->arg, Const)) return {};
    const auto* table = reinterpret_cast<const Const*>(test->arg);
    if (table->consttype != REGCLASSOID || table->constisnull) return {};
    tables.push_back(DatumGetObjectId(table->constvalue));
  }
  return tables;
}

TriggerConfig parse_trigger_row(TriggerKind kind, const CatalogRow& row) {
  const auto& form = row.as<FormData_pg_trigger>();
  TriggerConfig config{.kind = kind,
                       .table = form.tgrelid,
                       .trigger = form.oid,
                       .parent_trigger = form.tgparentid,
                       .name = NameStr(form.tgname),
                       .events = form.tgtype & TRIGGER_TYPE_EVENT_MASK,
                       .enabled = form.tgenabled,
                       .version = row.version()};
  // Each argument ends in a NUL.
  for (std::string_view rest = get_varlena_bytes(row.value(Anum_pg_trigger_tgargs).value); !rest.empty();) {
    const std::string_view argument(rest.data());
    config.settings.emplace_back(argument);
    rest.remove_prefix(argument.size() + 1);
  }
  if (kind == TriggerKind::dictionary) return config;

  const NullableDatum when_clause = row.value(Anum_pg_trigger_tgqual);
  const Vector<Oid> tables = when_clause.isnull ? Vector<Oid>() : parse_when_clause(when_clause.value);
  if (!tables.empty()) config.dictionary = tables[0];
  if (tables.size() > 1) config.links = tables[1];
  citus::resolve_table_names(config);
  return config;
}

Vector<TriggerConfig> scan_triggers(Oid index, AttrNumber column, Oid value,
                                    std::span<const KindTraits> kinds, Snapshot snapshot = nullptr) {
  Vector<TriggerConfig> configs;
  const auto visit = [&](const CatalogRow& row) {
    for (const KindTraits& attributes : kinds) {
      if (row.as<FormData_pg_trigger>().tgfoid == find_extension_function(attributes.function))
        configs.push_back(parse_trigger_row(attributes.kind, row));
    }
  };
  scan_catalog(TriggerRelationId, index, {{column, value}}, visit, snapshot);
  return configs;
}

Vector<TriggerConfig> list_unresolved_rule_triggers(Oid table) {
  return scan_triggers(TriggerRelidNameIndexId, Anum_pg_trigger_tgrelid, table, std::span(kKinds).subspan(1));
}

// The nearest trigger of the same rule that satisfies `test`, on the member's table or an ancestor.
template <class Predicate>
std::optional<TriggerConfig> find_in_rule(const TriggerConfig& member, Predicate test) {
  for (const Oid table : list_table_and_ancestors(member.table)) {
    for (TriggerConfig& other : list_unresolved_rule_triggers(table)) {
      if (member.shares_rule_with(other) && test(other)) return std::move(other);
    }
  }
  return std::nullopt;
}

// Copies the dictionary and the links table from the rule's dependency trigger to a main trigger. Only one on
// the table that the user named counts: the owner of a partition can create another with the same rule ID.
TriggerConfig resolve_tables(TriggerConfig config) {
  if (!config.is_main() || OidIsValid(config.dictionary)) return config;
  const auto is_dependency_trigger = [&](const TriggerConfig& other) {
    return other.table == config.table && OidIsValid(other.dictionary);
  };
  if (const auto source = OidIsValid(config.parent_trigger) ? find_trigger_config(config.parent_trigger)
                                                            : find_in_rule(config, is_dependency_trigger)) {
    config.dictionary = source->dictionary;
    config.links = source->links;
  }
  return config;
}

// A row trigger is cloned to partitions under its name, so the name must be unused in them too.
String choose_trigger_name(Oid table, std::string_view prefix) {
  const Vector<Oid> tables = list_table_and_descendants(table, NoLock);
  for (int number = 1;; ++number) {
    String name = concat(prefix, std::to_string(number));
    const auto has_trigger = [&](Oid member) {
      return OidIsValid(call_postgres([&] { return get_trigger_oid(member, name.c_str(), true); }));
    };
    if (std::ranges::none_of(tables, has_trigger)) return name;
  }
}

String format_when_clause(const TriggerConfig& config) {
  const auto format_test = [](Oid table) { return format_regclass_literal(table) + " IS NOT NULL"; };
  return concat(" WHEN (", format_test(config.dictionary),
                OidIsValid(config.links) ? " AND " + format_test(config.links) : "", ")");
}

}  // namespace

TriggerKind get_main_kind(TriggerKind kind) { return get_kind_traits(kind).main; }

std::optional<TriggerConfig> find_trigger_config(Oid trigger) {
  Vector<TriggerConfig> found = scan_triggers(TriggerOidIndexId, Anum_pg_trigger_oid, trigger, kKinds);
  return found.empty() ? std::nullopt : std::optional(resolve_tables(std::move(found.front())));
}

std::optional<TriggerConfig> find_main_trigger(const TriggerConfig& member) {
  if (member.find("text") != nullptr) return member;
  std::optional<TriggerConfig> main = find_in_rule(member, std::mem_fn(&TriggerConfig::is_main));
  return main ? std::optional(resolve_tables(*std::move(main))) : std::nullopt;
}

TriggerConfig read_trigger_config(Oid trigger) {
  std::optional<TriggerConfig> found = find_trigger_config(trigger);
  if (!found) {
    WORDFILTER_ERROR(errcode(ERRCODE_UNDEFINED_OBJECT),
                     errmsg("trigger with OID %u does not exist", trigger));
  }
  if (const std::optional<TriggerConfig> main = find_main_trigger(*found); main && main->trigger != trigger) {
    found->settings = main->settings;
    found->dictionary = main->dictionary;
    found->links = main->links;
    found->parent_trigger = main->trigger;
  }
  citus::require_named_tables(*found);
  const bool is_tag_rule = get_main_kind(found->kind) == TriggerKind::tag;
  const std::size_t key_columns = found->get_all("key").size();
  if (!OidIsValid(found->dictionary) || OidIsValid(found->links) != is_tag_rule ||
      (key_columns > 0) != is_tag_rule || key_columns != found->get_all("link_key").size() ||
      found->has_unknown_setting()) {
    found->throw_malformed_error();
  }
  return *std::move(found);
}

TriggerConfig get_root_config(TriggerConfig config) {
  while (OidIsValid(config.parent_trigger)) config = read_trigger_config(config.parent_trigger);
  return config;
}

Vector<TriggerConfig> list_rule_triggers(Oid table) {
  Vector<TriggerConfig> configs = list_unresolved_rule_triggers(table);
  for (TriggerConfig& config : configs) config = resolve_tables(std::move(config));
  return configs;
}

Vector<TriggerConfig> list_dictionary_triggers(Oid table, Snapshot snapshot) {
  return scan_triggers(TriggerRelidNameIndexId, Anum_pg_trigger_tgrelid, table, std::span(kKinds).first(1),
                       snapshot);
}

Vector<TriggerConfig> list_tracking_triggers(Oid table, Snapshot snapshot) {
  Vector<TriggerConfig> triggers = list_dictionary_triggers(table, snapshot);
  const auto is_marker = [](const TriggerConfig& each) { return each.events == TRIGGER_TYPE_TRUNCATE; };
  triggers.erase(std::remove_if(triggers.begin(), triggers.end(), is_marker), triggers.end());
  return triggers;
}

Vector<TriggerConfig> list_all_triggers(TriggerKind kind) {
  Vector<TriggerConfig> configs;
  const Oid function = find_extension_function(get_kind_traits(kind).function);
  for (const Oid trigger : list_dependents(TriggerRelationId, ProcedureRelationId, function)) {
    std::optional<TriggerConfig> found = find_trigger_config(trigger);
    if (found) configs.push_back(*std::move(found));
  }
  return configs;
}

Vector<TriggerConfig> list_all_triggers() {
  Vector<TriggerConfig> configs;
  for (const KindTraits& attributes : kKinds) {
    for (TriggerConfig& each : list_all_triggers(attributes.kind)) configs.push_back(std::move(each));
  }
  return configs;
}

void create_trigger(TriggerConfig& config, std::string_view name_suffix) {
  const KindTraits& attributes = get_kind_traits(config.kind);
  const bool is_replacement = !config.name.empty();
  if (!is_replacement)
    config.name = choose_trigger_name(config.table, concat(attributes.name_prefix, name_suffix));
  const bool holds_dependencies = config.kind != attributes.main && OidIsValid(config.dictionary);
  citus::execute_trigger_command(
      config.table,
      concat(is_replacement ? "CREATE OR REPLACE TRIGGER " : "CREATE TRIGGER ", quote_sql_name(config.name),
             " ", attributes.events, " ON ", quote_table_name(config.table), " FOR EACH ", attributes.level,
             holds_dependencies ? format_when_clause(config) : "", " EXECUTE FUNCTION ",
             quote_function_name(find_extension_function(attributes.function)), "(",
             config.format_arguments(), ")"));
  config.trigger = call_postgres([&] { return get_trigger_oid(config.table, config.name.c_str(), false); });
  config.enabled = TRIGGER_FIRES_ON_ORIGIN;
}

void drop_trigger(const TriggerConfig& config) {
  citus::execute_trigger_command(config.table, concat("DROP TRIGGER ", quote_sql_name(config.name), " ON ",
                                                      quote_table_name(config.table)));
}

// Direct catalog write: the only supported way to change arguments, CREATE OR REPLACE TRIGGER, needs
// privileges on the table, which the role that renames a column of the links may lack. It would also enable a
// disabled trigger.
void store_settings(const TriggerConfig& config) {
  String arguments;
  for (const String& argument : config.arguments()) arguments.append(argument).push_back('\0');
  varlena* bytes = allocate_varlena(arguments.size());
  arguments.copy(VARDATA(bytes), arguments.size());

  scan_catalog(TriggerRelationId, TriggerOidIndexId, {{Anum_pg_trigger_oid, config.trigger}},
               [&](const CatalogRow& row) {
                 update_catalog_row(row, {{Anum_pg_trigger_tgenabled, CharGetDatum(config.enabled)},
                                          {Anum_pg_trigger_tgnargs,
                                           Int16GetDatum(static_cast<int16>(config.settings.size()))},
                                          {Anum_pg_trigger_tgargs, PointerGetDatum(bytes)}});
               });
  call_postgres([&] {
    CacheInvalidateRelcacheByRelid(config.table);
    CommandCounterIncrement();
  });
}

}  // namespace wordfilter::pg
