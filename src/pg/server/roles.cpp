// The trust checks of roles.h.
//
// The planner hook sees a query after rewriting, with its defaults, policies, rules, views and casts, and
// before constant folding runs any of them. The executor hook sees cached plans too. What a table adds
// outside the query tree (constraints, indexes, statistics, domains, triggers) is found through pg_depend,
// and the result is cached.
#include "pg/server/roles.h"

#include <tuple>

#include "base/maps.h"
#include "pg/server/catalog.h"
#include "pg/server/tables.h"
#include "pg/server/versions.h"

extern "C" {
#include <access/transam.h>
#include <catalog/namespace.h>
#include <catalog/pg_attrdef.h>
#include <catalog/pg_authid.h>
#include <catalog/pg_class.h>
#include <catalog/pg_constraint.h>
#include <catalog/pg_database.h>
#include <catalog/pg_language.h>
#include <catalog/pg_namespace.h>
#include <catalog/pg_operator.h>
#include <catalog/pg_proc.h>
#include <catalog/pg_statistic_ext.h>
#include <catalog/pg_trigger.h>
#include <catalog/pg_type.h>
#include <commands/trigger.h>
#include <executor/executor.h>
#include <nodes/nodeFuncs.h>
#include <optimizer/planner.h>
#include <utils/acl.h>
#include <utils/array.h>
#include <utils/builtins.h>
#include <utils/guc.h>
#include <utils/inval.h>
#include <utils/lsyscache.h>
#include <utils/syscache.h>
}

namespace wordfilter::pg {
namespace {

constexpr const char* kSystemSearchPath = "pg_catalog, pg_temp";

// The innermost run_checked_as_role.
struct CheckedRole {
  Oid role = InvalidOid;
  bool is_switched = false;  // `role` did not open the session, and did not choose the search path
} checked_role;

enum class TableAccess : uint8_t {
  read,
  write,
  // By a foreign key or a SECURITY DEFINER function. Its AFTER triggers may still fire as the checked role.
  write_as_other_role,
};

// The user-defined objects that an expression or a query names.
struct NodeReferences {
  List* functions = NIL;
  List* types = NIL;
  List* range_table = NIL;
};

// May ereport. Adds to the NodeReferences in `context`.
bool collect_references(Node* node, void* context) {
  if (node == nullptr) return false;
  auto& references = *static_cast<NodeReferences*>(context);
  if (IsA(node, RangeTblEntry)) {
    references.range_table = lappend(references.range_table, node);
    return false;
  }
  if (IsA(node, Query)) {
    return query_tree_walker(reinterpret_cast<Query*>(node), TREE_WALKER(collect_references), context,
                             QTW_EXAMINE_RTES_BEFORE);
  }
  if (IsA(node, CoerceToDomain) || IsA(node, CoerceViaIO))
    references.types = list_append_unique_oid(references.types, exprType(node));
  check_functions_in_node(
      node,
      [](Oid function, void* functions) {
        *static_cast<List**>(functions) = list_append_unique_oid(*static_cast<List**>(functions), function);
        return false;
      },
      &references.functions);
  return expression_tree_walker(node, TREE_WALKER(collect_references), context);
}

// The first grantee of `privilege` in `acl` that `role` does not trust. PUBLIC is ACL_ID_PUBLIC.
std::optional<Oid> find_untrusted_grantee(NullableDatum acl, AclMode privilege, Oid role) {
  if (acl.isnull) return std::nullopt;
  const Acl* items = call_postgres([&] { return DatumGetAclP(acl.value); });
  for (const AclItem& item : std::span(ACL_DAT(items), ACL_NUM(items))) {
    if ((ACLITEM_GET_PRIVS(item) & privilege) != 0 && !is_trusted_by(item.ai_grantee, role))
      return item.ai_grantee;
  }
  return std::nullopt;
}

// May ereport.
const char* get_grantee_name(Oid grantee) {
  return grantee == ACL_ID_PUBLIC ? "PUBLIC" : quote_identifier(GetUserNameFromId(grantee, false));
}

// Walks from tables, functions and types to all code that they can run, and throws at an untrusted object.
class TrustChecker {
 public:
  explicit TrustChecker(Oid role) : role_(role) {}

  void check_table(Oid table, TableAccess access) {
    Oid owner = InvalidOid;
    std::optional<Oid> trigger_grantee;
    scan_catalog(
        RelationRelationId, ClassOidIndexId, {{Anum_pg_class_oid, table}}, [&](const CatalogRow& row) {
          owner = row.as<FormData_pg_class>().relowner;
          trigger_grantee = find_untrusted_grantee(row.value(Anum_pg_class_relacl), ACL_TRIGGER, role_);
        });
    if (!OidIsValid(owner)) return;  // a partition that has just been dropped
    if (access != TableAccess::write_as_other_role) check_table_definition(table, owner, access);
    if (access == TableAccess::read) return;
    scan_catalog(TriggerRelationId, TriggerRelidNameIndexId, {{Anum_pg_trigger_tgrelid, table}},
                 [&](const CatalogRow& row) {
                   const auto& trigger = row.as<FormData_pg_trigger>();
                   if (trigger.tgisinternal || trigger.tgenabled == TRIGGER_DISABLED) return;
                   check_owner(RelationRelationId, table, owner);
                   check_dependencies(TriggerRelationId, trigger.oid);
                   if (trigger_grantee && has_authored_code(row))
                     throw_grantee_error(trigger, *trigger_grantee);
                 });
  }

  // Ignores all but functions, operators and types.
  void check_object(Oid catalog, Oid object) {
    if (catalog != ProcedureRelationId && catalog != OperatorRelationId && catalog != TypeRelationId) return;
    if (object < FirstNormalObjectId || std::ranges::contains(visited_, std::pair(catalog, object))) return;
    call_postgres([] { check_stack_depth(); });
    visited_.emplace_back(catalog, object);
    if (catalog == ProcedureRelationId) check_function(object);
    if (catalog == TypeRelationId) check_type(object);
    check_dependencies(catalog, object);
  }

  bool has_seen_user_objects() const { return !visited_.empty(); }
  // One of the functions that resolve names at run time on the caller's search path, or InvalidOid.
  Oid path_dependent_function() const { return path_dependent_function_; }

 private:
  void check_dependencies(Oid catalog, Oid object, Oid ignored_catalog = InvalidOid) {
    scan_dependencies(catalog, object, [&](const FormData_pg_depend& dependency) {
      if (dependency.refclassid != ignored_catalog) check_object(dependency.refclassid, dependency.refobjid);
    });
  }

  // Even a read plans with the table's constraints, indexes, statistics and partition key.
  void check_table_definition(Oid table, Oid owner, TableAccess access) {
    const bool is_write = access == TableAccess::write;
    check_owner(RelationRelationId, table, owner);
    check_dependencies(RelationRelationId, table, is_write ? InvalidOid : TypeRelationId);
    scan_dependents(RelationRelationId, table, [&](const FormData_pg_depend& dependent) {
      const Oid catalog = dependent.classid;
      if (dependent.deptype == DEPENDENCY_NORMAL) return;
      if (catalog == ConstraintRelationId || catalog == StatisticExtRelationId ||
          (catalog == AttrDefaultRelationId && is_write) ||
          (catalog == RelationRelationId &&
           call_postgres([&] { return get_rel_relkind(dependent.objid); }) == RELKIND_INDEX)) {
        check_dependencies(catalog, dependent.objid);
      }
    });
  }

  void check_function(Oid function) {
    scan_catalog(ProcedureRelationId, ProcedureOidIndexId, {{Anum_pg_proc_oid, function}},
                 [&](const CatalogRow& row) {
                   check_owner(ProcedureRelationId, function, row.as<FormData_pg_proc>().proowner);
                   if (is_path_dependent(row)) path_dependent_function_ = function;
                 });
  }

  // A type's owner can add constraints to a domain, attributes to a composite type, and casts to any type.
  void check_type(Oid type) {
    scan_catalog(TypeRelationId, TypeOidIndexId, {{Anum_pg_type_oid, type}}, [&](const CatalogRow& row) {
      const auto& form = row.as<FormData_pg_type>();
      check_owner(TypeRelationId, type, form.typowner);
      if (OidIsValid(form.typrelid)) check_dependencies(RelationRelationId, form.typrelid);
    });
    scan_dependents(TypeRelationId, type, [&](const FormData_pg_depend& dependent) {
      if (dependent.classid == ConstraintRelationId && dependent.deptype == DEPENDENCY_AUTO)
        check_dependencies(dependent.classid, dependent.objid);
    });
  }

  static bool is_path_dependent(const CatalogRow& function) {
    const auto& form = function.as<FormData_pg_proc>();
    if (form.prolang == ClanguageId || form.prolang == INTERNALlanguageId ||
        !function.value(Anum_pg_proc_prosqlbody).isnull) {
      return false;
    }
    const NullableDatum settings = function.value(Anum_pg_proc_proconfig);
    return settings.isnull || call_postgres([&] {
             ArrayType* all = DatumGetArrayTypeP(settings.value);
             const ArrayType* others = GUCArrayDelete(all, "search_path");
             return others != nullptr && ARR_DIMS(others)[0] == ARR_DIMS(all)[0];
           });
  }

  // The catalog does not record who created a trigger. Whoever did chose its arguments, and its WHEN clause,
  // in which a built-in function such as query_to_xml can run any SQL. The extension's triggers are exempt
  // from the first test, since an event trigger or the trigger function validates them.
  static bool has_authored_code(const CatalogRow& trigger) {
    const auto& form = trigger.as<FormData_pg_trigger>();
    const Oid schema = find_extension_schema();
    const NullableDatum condition = trigger.value(Anum_pg_trigger_tgqual);
    return call_postgres([&] {
      if (form.tgnargs > 0 && get_func_namespace(form.tgfoid) != schema) return true;
      if (condition.isnull) return false;
      NodeReferences references;
      collect_references(static_cast<Node*>(stringToNode(TextDatumGetCString(condition.value))), &references);
      for (int i = 0; i < list_length(references.functions); ++i) {
        const Oid function = list_nth_oid(references.functions, i);
        const bool is_change_tracker =
            get_func_namespace(function) == schema && strcmp(get_func_name(function), "log_change") == 0;
        if (func_volatile(function) != PROVOLATILE_IMMUTABLE && !is_change_tracker) return true;
      }
      return false;
    });
  }

  void check_owner(Oid catalog, Oid object, Oid owner) const {
    if (is_trusted_by(owner, role_)) return;
    const ObjectAddress address{catalog, object, 0};
    WORDFILTER_ERROR(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
                     errmsg("cannot use %s with the privileges of role \"%s\"",
                            getObjectDescription(&address, false), GetUserNameFromId(role_, false)),
                     errdetail("Its owner, role \"%s\", could run code with those privileges.",
                               GetUserNameFromId(owner, false)),
                     errhint("Change its owner to \"%s\".", GetUserNameFromId(role_, false)));
  }

  [[noreturn]] void throw_grantee_error(const FormData_pg_trigger& trigger, Oid grantee) const {
    WORDFILTER_ERROR(
        errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
        errmsg("cannot fire trigger \"%s\" on table \"%s\" with the privileges of role \"%s\"",
               NameStr(trigger.tgname), get_rel_name(trigger.tgrelid), GetUserNameFromId(role_, false)),
        errdetail(
            "It has arguments or a WHEN clause, which a role with the TRIGGER privilege may have written."),
        errhint("Review the trigger, and revoke TRIGGER on the table from %s.", get_grantee_name(grantee)));
  }

  Oid role_;
  Oid path_dependent_function_ = InvalidOid;
  SmallVector<std::pair<Oid, Oid>, 8> visited_;
};

// Whoever can create objects in a schema on the search path can overload the names that `function` uses.
void check_search_path(Oid function) {
  if (!OidIsValid(function) || !checked_role.is_switched) return;
  const Oid role = checked_role.role;
  const List* schemas = call_postgres([] { return fetch_search_path(false); });
  for (int i = 0; i < list_length(schemas); ++i) {
    const Oid schema = list_nth_oid(schemas, i);
    if (schema == PG_CATALOG_NAMESPACE || isTempNamespace(schema)) continue;
    scan_catalog(NamespaceRelationId, NamespaceOidIndexId, {{Anum_pg_namespace_oid, schema}},
                 [&](const CatalogRow& row) {
                   const Oid owner = row.as<FormData_pg_namespace>().nspowner;
                   const std::optional<Oid> creator =
                       is_trusted_by(owner, role)
                           ? find_untrusted_grantee(row.value(Anum_pg_namespace_nspacl), ACL_CREATE, role)
                           : owner;
                   if (!creator) return;
                   WORDFILTER_ERROR(
                       errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
                       errmsg("cannot call function %s with the privileges of role \"%s\"",
                              get_func_name(function), GetUserNameFromId(role, false)),
                       errdetail("It has no search_path setting, and %s can create objects in schema \"%s\".",
                                 get_grantee_name(*creator), get_namespace_name(schema)),
                       errhint("Use ALTER FUNCTION ... SET search_path, or revoke CREATE on the schema."));
                 });
  }
}

// The tables that have passed the checks, until a catalog change could alter the result.
class TrustedTableCache {
 public:
  static TrustedTableCache& instance() {
    static auto& cache = *new TrustedTableCache;  // never destroyed, since the server may exit from anywhere
    return cache;
  }

  // Covers partitions and children, since a plan does not list those that tuple routing reaches.
  // Returns TrustChecker::path_dependent_function.
  Oid check(Oid table, Oid role, TableAccess access) {
    const Key key{table, role, access};
    if (const auto found = entries_.find(key); found != entries_.end() && found->second.is_valid)
      return found->second.path_dependent_function;

    const uint64_t initial_count = invalidation_count_;
    TrustChecker checker(role);
    Vector<Oid> tables = list_table_and_descendants(table, NoLock);
    for (const Oid member : tables) checker.check_table(member, access);
    if (entries_.size() >= kMaxEntries) entries_.clear();
    entries_[key] = {std::move(tables), checker.path_dependent_function(), checker.has_seen_user_objects(),
                     invalidation_count_ == initial_count};
    return checker.path_dependent_function();
  }

 private:
  static constexpr std::size_t kMaxEntries = 8192;

  using Key = std::tuple<Oid, Oid, TableAccess>;
  struct Entry {
    Vector<Oid> tables;
    Oid path_dependent_function;
    bool has_user_objects;
    bool is_valid;
  };

  TrustedTableCache() {
    call_postgres([] {
      CacheRegisterRelcacheCallback(on_table_change, 0);
      for (const auto cache : {AUTHOID, AUTHMEMROLEMEM, PROCOID, TYPEOID})
        CacheRegisterSyscacheCallback(cache, on_catalog_change, 0);
    });
  }

  template <class Predicate>
  static void invalidate_if(Predicate predicate) {
    TrustedTableCache& cache = instance();
    ++cache.invalidation_count_;
    for (auto& [key, entry] : cache.entries_) entry.is_valid &= !predicate(entry);
  }

  static void on_table_change(Datum /*argument*/, Oid table) {
    invalidate_if(
        [&](const Entry& entry) { return !OidIsValid(table) || std::ranges::contains(entry.tables, table); });
  }

  static void on_catalog_change(Datum /*argument*/, SysCacheIdentifier cache, uint32 /*hash*/) {
    invalidate_if(
        [&](const Entry& entry) { return entry.has_user_objects || (cache != PROCOID && cache != TYPEOID); });
  }

  FlatMap<Key, Entry> entries_;
  uint64_t invalidation_count_ = 0;
};

void check_range_table(const List* range_table) {
  const bool is_other_role = GetUserId() != checked_role.role;
  for (int i = 0; i < list_length(range_table); ++i) {
    const auto& entry = *static_cast<const RangeTblEntry*>(list_nth(range_table, i));
    const bool is_write = entry.rellockmode >= RowExclusiveLock;
    if (entry.relid < FirstNormalObjectId || entry.rtekind == RTE_NAMEDTUPLESTORE ||
        (is_other_role && !is_write))
      continue;
    const TableAccess access = is_other_role ? TableAccess::write_as_other_role
                               : is_write    ? TableAccess::write
                                             : TableAccess::read;
    check_search_path(TrustedTableCache::instance().check(entry.relid, checked_role.role, access));
  }
}

void check_query(Query* query) {
  NodeReferences references;
  call_postgres([&] { collect_references(reinterpret_cast<Node*>(query), &references); });
  check_range_table(references.range_table);
  TrustChecker checker(checked_role.role);
  for (const auto& [catalog, objects] :
       {std::pair<Oid, const List*>(ProcedureRelationId, references.functions),
        std::pair<Oid, const List*>(TypeRelationId, references.types)}) {
    for (int i = 0; i < list_length(objects); ++i) checker.check_object(catalog, list_nth_oid(objects, i));
  }
  check_search_path(checker.path_dependent_function());
}

// Only in a backend that switches roles, so that no other one pays for the hooks.
void install_trust_hooks() {
  static bool is_installed = false;
  if (std::exchange(is_installed, true)) return;
  static const planner_hook_type next_planner = planner_hook != nullptr ? planner_hook : standard_planner;
  static const ExecutorStart_hook_type next_start =
      ExecutorStart_hook != nullptr ? ExecutorStart_hook : standard_ExecutorStart;
  planner_hook = [](Query* query, auto... arguments) {
    if (checked_role.role == GetUserId()) run_guarded([&] { check_query(query); });
    return next_planner(query, arguments...);
  };
  ExecutorStart_hook = [](QueryDesc* query, int flags) {
    if (OidIsValid(checked_role.role)) run_guarded([&] { check_range_table(query->plannedstmt->rtable); });
    next_start(query, flags);
  };
}

void switch_role(Oid role, const char* search_path, int security_flags, const RoleCallback& body) {
  Oid caller = InvalidOid;
  int caller_flags = 0;
  GetUserIdAndSecContext(&caller, &caller_flags);
  const int level = NewGUCNestLevel();
  if (role != caller) {
    security_flags |= SECURITY_LOCAL_USERID_CHANGE;
    call_postgres([&] {
      set_config_option("search_path", search_path, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
                        false);
    });
  }
  SetUserIdAndSecContext(role, caller_flags | security_flags);
  body();
  SetUserIdAndSecContext(caller, caller_flags);
  call_postgres([&] { AtEOXact_GUC((security_flags & SECURITY_RESTRICTED_OPERATION) == 0, level); });
}

}  // namespace

bool is_trusted_by(Oid other, Oid role) {
  if (other == role) return true;
  return other != ACL_ID_PUBLIC && call_postgres([&] {
           const Oid member =
               other == ROLE_PG_DATABASE_OWNER
                   ? GetSysCacheOid1(DATABASEOID, Anum_pg_database_datdba, ObjectIdGetDatum(MyDatabaseId))
                   : other;
           return member_can_set_role(member, role);
         });
}

bool has_role_privileges(Oid role) {
  return call_postgres([&] { return has_privs_of_role(GetUserId(), role); });
}

void require_trusted_table(Oid table, Oid role) {
  TrustedTableCache::instance().check(table, role, TableAccess::write);
}

void require_trusted_type(Oid type, Oid role) { TrustChecker(role).check_object(TypeRelationId, type); }

void run_checked_as_role(Oid role, const char* search_path, int security_flags, const RoleCallback& body) {
  install_trust_hooks();
  const bool is_switched = role != GetUserId() || (checked_role.role == role && checked_role.is_switched);
  const struct Restorer {
    CheckedRole outer;
    ~Restorer() { checked_role = outer; }
  } restorer{std::exchange(checked_role, {role, is_switched})};
  switch_role(role, search_path, security_flags, body);
}

void run_as_table_owner(Oid table, const RoleCallback& body) {
  run_checked_as_role(get_table_owner(table), kSystemSearchPath,
                      SECURITY_NOFORCE_RLS | SECURITY_RESTRICTED_OPERATION, body);
}

void run_ddl_as_owner(Oid table, const RoleCallback& body) {
  const Oid owner = get_table_owner(table);
  switch_role(has_role_privileges(owner) ? GetUserId() : owner, kSystemSearchPath, 0, body);
}

}  // namespace wordfilter::pg
