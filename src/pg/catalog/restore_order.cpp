#include "pg/catalog/restore_order.h"

#include "pg/catalog/catalog_writes.h"
#include "pg/catalog/citus.h"
#include "pg/server/tables.h"

extern "C" {
#include <access/nbtree.h>
#include <access/xact.h>
#include <catalog/dependency.h>
#include <catalog/pg_am.h>
#include <catalog/pg_amproc.h>
#include <catalog/pg_constraint.h>
#include <catalog/pg_extension.h>
#include <catalog/pg_namespace.h>
#include <catalog/pg_opfamily.h>
#include <catalog/pg_type.h>
#include <commands/extension.h>
#include <storage/lmgr.h>
#include <utils/fmgroids.h>
#include <utils/lsyscache.h>
#include <utils/syscache.h>
}

namespace wordfilter::pg {
namespace {

constexpr NameData kOpfamilyName{"restore_order"};

Oid find_opfamily() {
  const Oid schema = find_extension_schema();
  return call_postgres([&] {
    return GetSysCacheOid3(OPFAMILYAMNAMENSP, Anum_pg_opfamily_oid, ObjectIdGetDatum(BTREE_AM_OID),
                           NameGetDatum(&kOpfamilyName), ObjectIdGetDatum(schema));
  });
}

// Direct catalog write, through recordDependencyOn: no SQL command adds a dependency between arbitrary
// objects.
void ensure_dependency(const ObjectAddress& object, const ObjectAddress& on, DependencyType type) {
  if (depends_on(object, on)) return;
  call_postgres([&] {
    recordDependencyOn(&object, &on, type);
    CommandCounterIncrement();
  });
}

// Conflicts with itself and with dropping the object.
void lock_object(Oid catalog, Oid object) {
  call_postgres([&] { LockDatabaseObject(catalog, object, 0, ShareUpdateExclusiveLock); });
}

// Direct catalog write: CREATE OPERATOR FAMILY needs a superuser, and any table owner can get here.
ObjectAddress find_or_create_opfamily() {
  if (const Oid opfamily = find_opfamily()) return {OperatorFamilyRelationId, opfamily, 0};
  const Oid extension = call_postgres([] { return get_extension_oid("wordfilter", false); });
  lock_object(ExtensionRelationId, extension);
  if (const Oid opfamily = find_opfamily()) return {OperatorFamilyRelationId, opfamily, 0};

  const Oid schema = find_extension_schema();
  const Oid owner = get_table_owner(find_extension_relation("change_log"));
  const ObjectAddress opfamily =
      insert_catalog_row(OperatorFamilyRelationId, OpfamilyOidIndexId,
                         {ObjectIdGetDatum(BTREE_AM_OID), NameGetDatum(&kOpfamilyName),
                          ObjectIdGetDatum(schema), ObjectIdGetDatum(owner)});
  call_postgres([&] { recordDependencyOnOwner(opfamily.classId, opfamily.objectId, owner); });
  ensure_dependency(opfamily, {NamespaceRelationId, schema, 0}, DEPENDENCY_NORMAL);
  ensure_dependency(opfamily, {ExtensionRelationId, extension, 0}, DEPENDENCY_EXTENSION);
  return opfamily;
}

Oid get_row_type(Oid table) {
  return call_postgres([&] { return get_rel_type_id(table); });
}

Oid find_member(Oid opfamily, Oid row_type) {
  return call_postgres([&] {
    return GetSysCacheOid4(AMPROCNUM, Anum_pg_amproc_oid, ObjectIdGetDatum(opfamily),
                           ObjectIdGetDatum(row_type), ObjectIdGetDatum(row_type),
                           Int16GetDatum(BTORDER_PROC));
  });
}

// Direct catalog write, for the same reason. Equivalent to ALTER OPERATOR FAMILY ... ADD FUNCTION 1
// (row_type, row_type) btrecordcmp.
void add_member(const ObjectAddress& opfamily, Oid row_type) {
  ObjectAddress member{AccessMethodProcedureRelationId, find_member(opfamily.objectId, row_type), 0};
  if (!OidIsValid(member.objectId)) {
    member = insert_catalog_row(
        AccessMethodProcedureRelationId, AccessMethodProcedureOidIndexId,
        {ObjectIdGetDatum(opfamily.objectId), ObjectIdGetDatum(row_type), ObjectIdGetDatum(row_type),
         Int16GetDatum(BTORDER_PROC), ObjectIdGetDatum(F_BTRECORDCMP)});
  }
  ensure_dependency(member, opfamily, DEPENDENCY_AUTO);
  ensure_dependency(member, {TypeRelationId, row_type, 0}, DEPENDENCY_AUTO);
}

bool has_dumped_rows(Oid table) {
  return call_postgres([&] {
    const char kind = get_rel_relkind(table);
    return (kind == RELKIND_RELATION || kind == RELKIND_FOREIGN_TABLE) &&
           get_rel_persistence(table) != RELPERSISTENCE_TEMP;
  });
}

}  // namespace

// Citus creates shards over several connections of one transaction, which would deadlock on creating the
// family.
void mark_late_object(const ObjectAddress& object) {
  if (!citus::is_internal_connection())
    ensure_dependency(object, find_or_create_opfamily(), DEPENDENCY_NORMAL);
}

void mark_early_tables(Vector<Oid> tables) {
  if (citus::is_internal_connection()) return;
  // Parallel restore jobs run this concurrently, and must lock in the same order.
  std::ranges::sort(tables);
  for (const Oid table : tables) {
    if (!has_dumped_rows(table) || is_early_table(table)) continue;
    const ObjectAddress opfamily = find_or_create_opfamily();
    const Oid row_type = get_row_type(table);
    lock_object(TypeRelationId, row_type);
    if (OidIsValid(get_row_type(table))) add_member(opfamily, row_type);
  }
}

bool has_restore_order() { return OidIsValid(find_opfamily()); }

bool is_late_object(const ObjectAddress& object) {
  return depends_on(object, {OperatorFamilyRelationId, find_opfamily(), 0});
}

// In minor releases from before 2025, pg_upgrade restores a member without its dependency on the type.
bool is_early_table(Oid table) {
  const Oid row_type = get_row_type(table);
  const Oid member = find_member(find_opfamily(), row_type);
  return OidIsValid(member) &&
         depends_on({AccessMethodProcedureRelationId, member, 0}, {TypeRelationId, row_type, 0});
}

void release_late_constraints() {
  const Oid opfamily = find_opfamily();
  for (const Oid constraint : list_dependents(ConstraintRelationId, OperatorFamilyRelationId, opfamily)) {
    call_postgres([&] {
      deleteDependencyRecordsForSpecific(ConstraintRelationId, constraint, DEPENDENCY_NORMAL,
                                         OperatorFamilyRelationId, opfamily);
      CommandCounterIncrement();
    });
  }
}

}  // namespace wordfilter::pg
