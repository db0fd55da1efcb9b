#include "pg/catalog/check_constraints.h"

#include <set>

#include "pg/catalog/catalog_writes.h"
#include "pg/catalog/restore_order.h"
#include "pg/server/tables.h"
#include "pg/server/text.h"

extern "C" {
#include <access/xact.h>
#include <catalog/pg_attrdef.h>
#include <catalog/pg_class.h>
#include <catalog/pg_constraint.h>
#include <catalog/pg_depend.h>
#include <catalog/pg_inherits.h>
#include <catalog/pg_operator.h>
#include <catalog/pg_proc.h>
#include <catalog/pg_type.h>
#include <utils/catcache.h>
#include <utils/inval.h>
#include <utils/lsyscache.h>
#include <utils/syscache.h>
}

namespace wordfilter::pg {
namespace {

using Object = std::pair<Oid, Oid>;  // (catalog, OID)
using ObjectSet = std::set<Object, std::less<>, HostAllocator<Object>>;

bool can_be_used(Oid catalog) {
  return catalog == TypeRelationId || catalog == ProcedureRelationId || catalog == OperatorRelationId;
}

bool is_expression(Oid catalog) {
  return catalog == ConstraintRelationId || catalog == AttrDefaultRelationId;
}

// Whether `dependency` ties a constraint or a column's expression to its table or domain.
bool is_ownership(const FormData_pg_depend& dependency) {
  return is_expression(dependency.classid) && dependency.deptype != DEPENDENCY_NORMAL;
}

// Appends what is evaluated or parsed for a value of the type, or a row of the relation, `object`: array
// elements, range subtypes, columns, base types, constraints and the casts in stored expressions.
void add_components(Object object, Vector<Object>& parts) {
  const auto [catalog, oid] = object;
  scan_dependencies(catalog, oid, [&](const FormData_pg_depend& dependency) {
    if (can_be_used(dependency.refclassid)) parts.emplace_back(dependency.refclassid, dependency.refobjid);
  });
  if (catalog != TypeRelationId && catalog != RelationRelationId) return;
  scan_dependents(catalog, oid, [&](const FormData_pg_depend& dependency) {
    if (is_ownership(dependency)) parts.emplace_back(dependency.classid, dependency.objid);
  });
  if (catalog != TypeRelationId) return;
  if (const Oid relation = call_postgres([&] { return get_typ_typrelid(object.second); }))
    parts.emplace_back(RelationRelationId, relation);
}

// The inverse of add_components.
void add_users(Object object, Vector<Object>& users) {
  const auto [catalog, oid] = object;
  if (can_be_used(catalog)) {
    scan_dependents(catalog, oid, [&](const FormData_pg_depend& dependency) {
      if (can_be_used(dependency.classid) || is_expression(dependency.classid) ||
          dependency.classid == RelationRelationId)
        users.emplace_back(dependency.classid, dependency.objid);
    });
  } else if (is_expression(catalog)) {
    scan_dependencies(catalog, oid, [&](const FormData_pg_depend& dependency) {
      if (is_ownership(dependency) && dependency.refclassid != ConstraintRelationId)
        users.emplace_back(dependency.refclassid, dependency.refobjid);
    });
  } else {
    if (const Oid row_type = call_postgres([&] { return get_rel_type_id(object.second); }))
      users.emplace_back(TypeRelationId, row_type);
    const List* children = call_postgres([&] { return find_inheritance_children(object.second, NoLock); });
    for (int i = 0; i < list_length(children); i++)
      users.emplace_back(RelationRelationId, list_nth_oid(children, i));
  }
}

Vector<Object> compute_closure(Object start, void (*add_adjacent)(Object, Vector<Object>&)) {
  ObjectSet visited;
  Vector<Object> found;
  for (Vector<Object> pending{start}; !pending.empty();) {
    const Object object = pending.back();
    pending.pop_back();
    if (!visited.insert(object).second) continue;
    poll_interrupts();
    found.push_back(object);
    add_adjacent(object, pending);
  }
  return found;
}

bool is_late_domain_constraint(Object object) {
  if (object.first != ConstraintRelationId) return false;
  bool is_of_domain = false;
  scan_catalog(
      ConstraintRelationId, ConstraintOidIndexId, {{Anum_pg_constraint_oid, object.second}},
      [&](const CatalogRow& row) { is_of_domain = OidIsValid(row.as<FormData_pg_constraint>().contypid); });
  return is_of_domain && is_late_object({object.first, object.second, 0});
}

// If the type or relation `object` contains such a domain, marks every table that uses `object` as early.
void mark_domain_users_early(const ObjectAddress& object) {
  const Object start(object.classId, object.objectId);
  if (!has_restore_order() ||
      std::ranges::none_of(compute_closure(start, add_components), is_late_domain_constraint))
    return;
  Vector<Oid> tables;
  for (const auto& [catalog, oid] : compute_closure(start, add_users)) {
    if (catalog == RelationRelationId) tables.push_back(oid);
  }
  mark_early_tables(std::move(tables));
}

// Searches the call graph for an extension function that takes a dictionary, through user-defined functions
// and operators.
class CallSearch {
 public:
  // The search expands at most `limit` objects.
  explicit CallSearch(std::size_t limit = SIZE_MAX) : limit_(limit) {}

  bool reaches_dictionary(Oid catalog, Oid object) {
    if (catalog == ProcedureRelationId && takes_dictionary(object)) return true;
    if (visited_.size() == limit_ || !visited_.emplace(catalog, object).second) return false;
    call_postgres([] { check_stack_depth(); });
    if (catalog == ProcedureRelationId && source_reaches_dictionary(object)) return true;
    Vector<Object> callees;
    scan_dependencies(catalog, object, [&](const FormData_pg_depend& dependency) {
      if (dependency.refclassid == ProcedureRelationId || dependency.refclassid == OperatorRelationId)
        callees.emplace_back(dependency.refclassid, dependency.refobjid);
    });
    return std::ranges::any_of(callees,
                               [&](auto callee) { return reaches_dictionary(callee.first, callee.second); });
  }

 private:
  static bool takes_dictionary(Oid function) {
    Oid* types = nullptr;
    int count = 0;
    call_postgres([&] { get_func_signature(function, &types, &count); });
    return std::ranges::contains(types, types + count, Oid{REGCLASSOID}) &&
           belongs_to_extension(ProcedureRelationId, function);
  }

  // The server records no dependencies for a function body that is a string. So each name before a
  // parenthesis counts as a call of every function of that name. A false positive only marks a constraint NOT
  // VALID.
  bool source_reaches_dictionary(Oid function) {
    String source;
    scan_catalog(
        ProcedureRelationId, ProcedureOidIndexId, {{Anum_pg_proc_oid, function}},
        [&](const CatalogRow& row) { source = get_varlena_bytes(row.value(Anum_pg_proc_prosrc).value); });
    for (std::size_t open = source.find('(', 1); open != String::npos; open = source.find('(', open + 1)) {
      const std::size_t end = source.find_last_not_of(" \t\r\n\"", open - 1) + 1;
      std::size_t begin = end;
      while (begin > 0 && is_name_byte(source[begin - 1])) --begin;
      String name = source.substr(begin, std::min<std::size_t>(end - begin, NAMEDATALEN - 1));
      if (source[end] != '"') std::ranges::transform(name, name.begin(), pg_ascii_tolower);
      for (const Oid callee : list_functions_named(name)) {
        if (callee >= FirstNormalObjectId && reaches_dictionary(ProcedureRelationId, callee)) return true;
      }
    }
    return false;
  }

  static bool is_name_byte(unsigned char byte) {
    return isalnum(byte) != 0 || byte == '_' || IS_HIGHBIT_SET(byte);
  }

  static Vector<Oid> list_functions_named(const String& name) {
    CatCList* rows =
        call_postgres([&] { return SearchSysCacheList1(PROCNAMEARGSNSP, CStringGetDatum(name.c_str())); });
    Vector<Oid> functions;
    for (int i = 0; i < rows->n_members; i++)
      functions.push_back(reinterpret_cast<Form_pg_proc>(GETSTRUCT(&rows->members[i]->tuple))->oid);
    call_postgres([&] { ReleaseSysCacheList(rows); });
    return functions;
  }

  std::size_t limit_;
  ObjectSet visited_;
};

// Direct catalog write: no command turns a valid constraint into a NOT VALID one, and dropping and adding it
// would lose its comment and OID in the middle of the user's command.
void mark_not_valid(const CatalogRow& row) {
  const auto& form = row.as<FormData_pg_constraint>();
  update_catalog_row(row, {{Anum_pg_constraint_convalidated, BoolGetDatum(false)}});
  call_postgres([&] {
    ereport(
        NOTICE,
        errmsg("constraint \"%s\" is marked NOT VALID, because it reads a dictionary", NameStr(form.conname)),
        errdetail("It checks every write. A restore does not check its rows again, so they all come back."));
    if (OidIsValid(form.conrelid)) CacheInvalidateRelcacheByRelid(form.conrelid);
    CommandCounterIncrement();
  });
}

void defer_check(const CatalogRow& row) {
  const auto& form = row.as<FormData_pg_constraint>();
  if (form.contype != CONSTRAINT_CHECK) return;
  const ObjectAddress check{ConstraintRelationId, form.oid, 0};
  const bool is_of_domain = OidIsValid(form.contypid);
  const bool checks_other_tables =
      is_of_domain || (form.conislocal && call_postgres([&] { return has_subclass(form.conrelid); }));
  const bool needs_late_mark = checks_other_tables && !is_late_object(check);
  const bool needs_early_mark = form.coninhcount > 0 && !is_early_table(form.conrelid);
  if (!form.convalidated && !needs_late_mark && !needs_early_mark) return;
  if (!CallSearch().reaches_dictionary(ConstraintRelationId, form.oid)) return;

  if (form.convalidated) mark_not_valid(row);
  if (needs_late_mark) mark_late_object(check);
  if (needs_early_mark) mark_early_tables({form.conrelid});
  if (is_of_domain) mark_domain_users_early({TypeRelationId, form.contypid, 0});
}

void defer_table_or_domain_checks(Oid table, Oid domain) {
  scan_catalog(ConstraintRelationId, ConstraintRelidTypidNameIndexId,
               {{Anum_pg_constraint_conrelid, table}, {Anum_pg_constraint_contypid, domain}}, defer_check);
}

// A constraint may call `function` through a string body, which pg_depend does not record.
void defer_checks_calling(Oid function) {
  if (CallSearch(1).reaches_dictionary(ProcedureRelationId, function)) return defer_all_checks();
  for (const Oid constraint : list_dependents(ConstraintRelationId, ProcedureRelationId, function))
    scan_catalog(ConstraintRelationId, ConstraintOidIndexId, {{Anum_pg_constraint_oid, constraint}},
                 defer_check);
}

}  // namespace

void defer_checks(const ObjectAddress& object) {
  if (object.classId == ProcedureRelationId) defer_checks_calling(object.objectId);
  if (object.classId == TypeRelationId) defer_table_or_domain_checks(InvalidOid, object.objectId);
  if (object.classId == RelationRelationId) {
    for (const Oid table : list_table_and_descendants(object.objectId, NoLock))
      defer_table_or_domain_checks(table, InvalidOid);
    for (const Oid table : list_table_and_ancestors(object.objectId)) {
      if (table != object.objectId) defer_table_or_domain_checks(table, InvalidOid);
    }
  }
  if (object.classId == TypeRelationId || object.classId == RelationRelationId)
    mark_domain_users_early(object);
}

void defer_all_checks() { scan_catalog(ConstraintRelationId, InvalidOid, {}, defer_check); }

}  // namespace wordfilter::pg
