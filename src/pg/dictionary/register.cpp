#include "pg/dictionary/register.h"

#include "pg/catalog/trigger_config.h"
#include "pg/dictionary/image/image_storage.h"
#include "pg/dictionary/table/dictionary_table.h"
#include "pg/dictionary/table/registration.h"
#include "pg/dictionary/tracking/change_writer.h"
#include "pg/server/catalog.h"
#include "pg/server/events.h"
#include "pg/server/function_call.h"
#include "pg/server/resources.h"
#include "pg/server/sql.h"
#include "pg/server/tables.h"
#include "pg/server/text.h"

extern "C" {
#include <access/sysattr.h>
#include <catalog/namespace.h>
#include <catalog/pg_class.h>
#include <catalog/pg_constraint.h>
#include <catalog/pg_proc.h>
#include <catalog/pg_type.h>
#include <commands/extension.h>
#include <utils/fmgroids.h>
#include <utils/lsyscache.h>
#include <utils/varlena.h>
}

namespace wordfilter::pg::dict {
namespace {

// `events` is the part of CREATE TRIGGER between AFTER and ON, and `level` the part after FOR EACH.
void create_dictionary_trigger(Oid table, const String& name, const char* events, const String& level,
                               const String& arguments) {
  const String target = quote_table_name(table);
  execute(concat("CREATE TRIGGER ", name, " AFTER ", events, " ON ", target, " FOR EACH ", level,
                 " EXECUTE FUNCTION ", quote_function_name(find_extension_function("registered")), "(",
                 arguments, ")"));
  execute(concat("ALTER TRIGGER ", name, " ON ", target, " DEPENDS ON EXTENSION wordfilter"));
}

// tracking/change_writer.h explains why the work is done in the WHEN clause.
void create_tracking_trigger(Oid table, const char* event, const char* versions, const String& arguments) {
  const String schema = quote_sql_name(
      call_postgres([schema = find_extension_schema()] { return get_namespace_name(schema); }));
  const String name = concat("wordfilter_dictionary_", event);
  create_dictionary_trigger(table, name, event, concat("ROW WHEN (", schema, ".log_change(", versions, "))"),
                            arguments);
  execute(concat("ALTER TABLE ", quote_table_name(table), " ENABLE ALWAYS TRIGGER ", name));
}

// The scope column that the table has as a dictionary, or had when it was last unregistered.
std::optional<String> find_stored_scope(Oid table) {
  for (const TriggerConfig& trigger : list_dictionary_triggers(table)) {
    if (const char* name = trigger.find("scope")) return name;
  }
  return std::nullopt;
}

// Replaces the table's three tracking triggers, as the current user. Empty settings drop them.
//
// Forgetting a scope column would let the next `register` share every tenant's rows. So each trigger stores
// it, and when they are dropped, a marker trigger that does nothing keeps it.
void replace_tracking_triggers(const TriggerConfig& config) {
  const Oid table = config.table;
  const std::optional<String> former_scope = find_stored_scope(table);
  const auto format_scope = [](std::string_view column) {
    return quote_sql_literal(concat("scope=", column));
  };
  for (const TriggerConfig& trigger : list_dictionary_triggers(table)) drop_trigger(trigger);
  forget_dictionary(table);
  if (config.settings.empty()) {
    if (former_scope)
      create_dictionary_trigger(table, "wordfilter_former_scope", "TRUNCATE", "STATEMENT",
                                format_scope(*former_scope));
    return;
  }
  const String scope = config.find("scope") != nullptr ? format_scope(config.get("scope")) : "";
  create_tracking_trigger(table, "insert", "NULL, NULL, NEW.tableoid, NEW.ctid", config.format_arguments());
  create_tracking_trigger(table, "update", "OLD.tableoid, OLD.ctid, NEW.tableoid, NEW.ctid", scope);
  create_tracking_trigger(table, "delete", "OLD.tableoid, OLD.ctid, NULL, NULL", scope);
}

constexpr std::array kExtensionTables{"names", "profanity"};
constexpr const char* kUserTableHint =
    "Use a table of your own, with wordfilter.register or wordfilter.create_dictionary.";

TriggerConfig parse_settings_array(Oid table, Datum arguments) {
  TriggerConfig config{.kind = TriggerKind::dictionary, .table = table};
  for (const String& argument : get_array_strings(arguments, "arguments"))
    config.settings.emplace_back(argument);
  return config;
}

void apply_settings_function(Oid function) {
  for (const char* name : kExtensionTables) {
    if (function != find_extension_function(concat(name, "_settings").c_str()) ||
        call_postgres([&] { return get_func_rettype(function); }) != TEXTARRAYOID) {
      continue;
    }
    replace_tracking_triggers(parse_settings_array(
        find_extension_relation(name), call_postgres([&] { return OidFunctionCall0(function); })));
  }
}

// An event trigger applies the settings when the function is created, here as in a restore.
void write_settings_function(const TriggerConfig& config) {
  const String function = quote_table_name(config.table) + "_settings()";
  execute(concat("CREATE OR REPLACE FUNCTION ", function,
                 " RETURNS pg_catalog.text[] LANGUAGE sql RETURN ARRAY[", config.format_arguments(),
                 "]::pg_catalog.text[]"));
  if (creating_extension) execute("ALTER EXTENSION wordfilter DROP FUNCTION " + function);
  execute(concat("ALTER FUNCTION ", function, " DEPENDS ON EXTENSION wordfilter"));
}

// replace_tracking_triggers, in a way that dumps keep for the extension's tables too.
void store_registration(const TriggerConfig& config) {
  // The defaults, which the installation script sets, need not be dumped.
  if (!creating_extension && belongs_to_extension(RelationRelationId, config.table))
    write_settings_function(config);
  replace_tracking_triggers(config);
}

bool drops_extension_constraint(const AlterTableCmd* part) {
  const std::string_view name = part->name;
  return name == "profanity_pkey" || name == "profanity_severity_check";
}

// Checks ownership first, so that no other role can queue for the lock. The lock blocks readers too, because
// they must not see the commit before they receive its invalidations.
Oid lock_dictionary_arg(FunctionCallInfo fcinfo) {
  const Oid relid = get_dictionary_arg(fcinfo, 0);
  require_owner(relid);
  call_postgres([&] { relation_close(relation_open(relid, AccessExclusiveLock), NoLock); });
  return relid;
}

void check_no_relative_is_registered(Oid relid) {
  for (const Oid member : list_table_and_descendants(relid, AccessExclusiveLock)) {
    const Oid dictionary = find_dictionary_root(member);
    if (!OidIsValid(dictionary) || dictionary == relid) continue;
    WORDFILTER_ERROR(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                     errmsg("the rows of \"%s\" belong to dictionary \"%s\"", get_rel_name(member),
                            get_rel_name(dictionary)),
                     errhint("A partitioned table and its partitions cannot be separate dictionaries."));
  }
}

std::optional<String> choose_default_key(Relation table) {
  if (call_postgres([&] { return RelationGetFKeyList(table); }) != NIL) {
    WORDFILTER_ERROR(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                     errmsg("key_column must be given, because table \"%s\" has a foreign key",
                            RelationGetRelationName(table)),
                     errdetail("In a table of aliases, a row's own ID is not that of the person it names."),
                     errhint("Pass the column that matches should return, as in key_column => 'person_id'."));
  }
  const char* name = call_postgres([&]() -> const char* {
    Oid constraint = InvalidOid;
    int column = 0;
    if (!bms_get_singleton_member(get_primary_key_attnos(table->rd_id, true, &constraint), &column))
      return nullptr;
    return get_attname(table->rd_id, static_cast<AttrNumber>(column + FirstLowInvalidHeapAttributeNumber),
                       false);
  });
  return name != nullptr ? std::optional<String>(name) : std::nullopt;
}

// A column that is already bound stays bound, even if it has been renamed.
void bind_columns(TriggerConfig& config) {
  const std::optional<TriggerConfig> former = find_dictionary_config(config.table);
  for (const auto& [setting, kind] : kOptionalColumns) {
    const char* name = former ? former->find(setting) : nullptr;
    const std::optional<Column> column = name != nullptr ? find_column(config.table, name) : std::nullopt;
    if (column && column->has_type_category(kind)) config.add(setting, name);
  }
  bind_optional_columns(config);

  for (const auto& [setting, kind] : kOptionalColumns) {
    const std::optional<Column> column = find_column(config.table, setting.name.data());
    if (!column || config.find(setting) != nullptr) continue;
    const String label = column->label();
    call_postgres([&] {
      ereport(
          WARNING, errmsg("%s will not be read", label.c_str()),
          errdetail(
              "A dictionary reads an integer \"severity\", a text \"category\" and a boolean \"allow\"."));
    });
  }
}

// Without a scope, every tenant matches all rows. So removing one takes an explicit scope_column => '', and
// no rule may still depend on it.
void check_scope_removal(TriggerConfig& config) {
  if (config.find("scope") == nullptr) {
    const std::optional<String> former = find_stored_scope(config.table);
    if (!former) return;
    throw ValidationError{ERRCODE_INVALID_PARAMETER_VALUE,
                          concat("scope_column must be given, because table ", get_table_label(config.table),
                                 " was registered with one"),
                          concat("Pass scope_column => ", quote_sql_literal(*former),
                                 ", or scope_column => '' to remove the scope."),
                          "Without a scope column, every tenant matches the rows of all others."};
  }
  if (!config.has("scope", "")) return;
  config.remove("scope");
  for (const TriggerConfig& rule : list_all_triggers()) {
    if (!rule.is_main() || OidIsValid(rule.parent_trigger) || rule.dictionary != config.table ||
        rule.find("scope") == nullptr)
      continue;
    throw ValidationError{
        ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST,
        concat("cannot remove the scope of dictionary ", get_table_label(config.table),
               ", because a rule on table ", get_table_label(rule.table), " uses it"),
        "Call wordfilter.drop_triggers for that table first, and set it up again afterwards."};
  }
}

// Completes the settings from the call's arguments. The table is locked.
void register_table(FunctionCallInfo fcinfo, TriggerConfig config) {
  check_trackable(config.table);
  check_no_relative_is_registered(config.table);
  read_settings(fcinfo, config);
  check_scope_removal(config);
  {
    const OpenRelation table(config.table, NoLock);
    if (config.find("key") == nullptr) {
      if (const std::optional<String> key = choose_default_key(table.get())) config.add("key", *key);
    }
    bind_columns(config);
    const Columns checked(table.get(), Registration(config));
  }
  store_registration(config);
}

}  // namespace

void forget_dictionary(Oid dictionary) {
  discard_change_records(dictionary);
  remove_shared_files(dictionary);
}

void keep_extension_tables_restorable(const Node& command, const ObjectAddress& object) {
  if (object.classId == ProcedureRelationId) return apply_settings_function(object.objectId);
  if (object.classId != RelationRelationId || creating_extension) return;
  const bool changes_shape =
      IsA(&command, RenameStmt) || IsA(&command, AlterObjectSchemaStmt) ||
      !list_subcommands(command, {AT_AddColumn, AT_AlterColumnType, AT_DropColumn}).empty() ||
      std::ranges::any_of(list_subcommands(command, {AT_DropConstraint}), drops_extension_constraint);
  if (changes_shape && belongs_to_extension(RelationRelationId, object.objectId)) {
    WORDFILTER_ERROR(
        errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
        errmsg(
            "cannot change the name, the columns or the constraints of a table of extension \"wordfilter\""),
        errdetail("A dump has only the rows of such a table, and they would not fit when it is restored."),
        errhint("%s", kUserTableHint));
  }
  if (!list_subcommands(command, {AT_EnableRowSecurity}).empty() &&
      belongs_to_extension(RelationRelationId, object.objectId)) {
    WORDFILTER_ERROR(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                     errmsg("cannot enable row-level security on a table of extension \"wordfilter\""),
                     errdetail("A dump has the rows and grants of such a table but not its policies, so a "
                               "restore would show every row."),
                     errhint("%s", kUserTableHint));
  }
  // pg_restore --disable-triggers has loaded these rows without applying them.
  if (object.objectId == find_extension_relation("changed_settings") &&
      !list_subcommands(command, {AT_EnableTrigAll}).empty())
    adopt_changed_settings();
}

void adopt_changed_settings() {
  for (const char* name : kExtensionTables) {
    SqlResult row =
        execute(concat("DELETE FROM ", quote_table_name(find_extension_relation("changed_settings")),
                       " WHERE dictionary OPERATOR(pg_catalog.=) 'wordfilter.", name,
                       "' RETURNING COALESCE(arguments, '{}')"));
    if (!row.first_value) continue;
    const Datum arguments =
        call_postgres([&] { return OidInputFunctionCall(F_ARRAY_IN, row.first_value->data(), TEXTOID, -1); });
    write_settings_function(parse_settings_array(find_extension_relation(name), arguments));
  }
}

WORDFILTER_FUNCTION(apply_changed_settings) {
  adopt_changed_settings();
  return Datum{0};
}

WORDFILTER_FUNCTION(register) {
  register_table(fcinfo, {.kind = TriggerKind::dictionary, .table = lock_dictionary_arg(fcinfo)});
  PG_RETURN_VOID();
}

WORDFILTER_FUNCTION(unregister) {
  const Oid table = lock_dictionary_arg(fcinfo);
  check_registered(table);
  store_registration({.kind = TriggerKind::dictionary, .table = table});
  PG_RETURN_VOID();
}

// Parses the name as a cast to regclass does, and chooses the schema as CREATE TABLE does.
WORDFILTER_FUNCTION(create_dictionary) {
  const Datum argument = get_required_arg(fcinfo, 0, "name");
  const RangeVar* name = call_postgres(
      [&] { return makeRangeVarFromNameList(textToQualifiedNameList(DatumGetTextPP(argument))); });
  const Oid schema = call_postgres([&] { return RangeVarGetCreationNamespace(name); });
  execute(concat("CREATE TABLE ", quote_sql_name(call_postgres([&] { return get_namespace_name(schema); })),
                 ".", quote_sql_name(name->relname), R"( (
    id bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
    term pg_catalog.text,
    severity integer DEFAULT 2 CHECK (severity OPERATOR(pg_catalog.>=) 1 AND severity OPERATOR(pg_catalog.<=) 3),
    category pg_catalog.text,
    allow boolean DEFAULT false) USING heap)"));

  TriggerConfig config{.kind = TriggerKind::dictionary,
                       .table = call_postgres([&] { return get_relname_relid(name->relname, schema); })};
  config.add("term", "term");
  register_table(fcinfo, config);
  PG_RETURN_OID(config.table);
}

}  // namespace wordfilter::pg::dict
