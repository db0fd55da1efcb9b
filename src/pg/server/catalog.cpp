#include "pg/server/catalog.h"

#include "pg/server/text.h"
#include "pg/server/versions.h"

extern "C" {
#include <access/genam.h>
#include <catalog/dependency.h>
#include <catalog/indexing.h>
#include <catalog/pg_extension.h>
#include <catalog/pg_proc.h>
#include <commands/extension.h>
#include <utils/builtins.h>
#include <utils/fmgroids.h>
#include <utils/inval.h>
#include <utils/lsyscache.h>
#include <utils/syscache.h>
}

namespace wordfilter::pg {
namespace {

// The schema of `relid` if that relation is named change_log; otherwise InvalidOid.
Oid find_change_log_schema(Oid relid) {
  return call_postgres([&] {
    HeapTuple row = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
    if (row == nullptr) return InvalidOid;
    const auto* form = reinterpret_cast<Form_pg_class>(GETSTRUCT(row));
    const Oid schema = strcmp(NameStr(form->relname), "change_log") == 0 ? form->relnamespace : InvalidOid;
    ReleaseSysCache(row);
    return schema;
  });
}

// Empty if the extension is not installed.
String get_installed_version() {
  String version;
  const Oid extension = call_postgres([] { return get_extension_oid("wordfilter", true); });
  scan_catalog(ExtensionRelationId, ExtensionOidIndexId, {{Anum_pg_extension_oid, extension}},
               [&](const CatalogRow& row) {
                 version = get_varlena_bytes(row.value(Anum_pg_extension_extversion).value);
               });
  return version;
}

bool is_version_checked = false;

// Only an update can make the version supported, and only its rollback unsupported again. Both change
// pg_proc.
[[gnu::noinline]] void check_installed_version() {
  static bool has_callback = false;
  if (!std::exchange(has_callback, true)) {
    call_postgres([] {
      CacheRegisterSyscacheCallback(
          PROCOID, [](Datum, SysCacheIdentifier, uint32) { is_version_checked = false; }, 0);
    });
  }
  if (!IsBinaryUpgrade && get_installed_version() == "0.1.0") {
    throw ValidationError{
        ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
        "installed version 0.1.0 of extension \"wordfilter\" is not supported by its library",
        "Run ALTER EXTENSION wordfilter UPDATE."};
  }
  is_version_checked = true;
}

}  // namespace

void check_catalog_version() {
  if (!is_version_checked) [[unlikely]]
    check_installed_version();
}

NullableDatum CatalogRow::value(AttrNumber column) const {
  NullableDatum cell{};
  call_postgres([&] { cell.value = heap_getattr(tuple, column, RelationGetDescr(catalog), &cell.isnull); });
  return cell;
}

uint64_t CatalogRow::version() const {
  return (uint64_t{HeapTupleHeaderGetRawXmin(tuple->t_data)} << 32) ^
         (uint64_t{ItemPointerGetBlockNumberNoCheck(&tuple->t_self)} << 12) ^
         ItemPointerGetOffsetNumberNoCheck(&tuple->t_self);
}

void scan_catalog(Oid catalog, Oid index, std::initializer_list<std::pair<AttrNumber, Oid>> keys,
                  const std::function<void(const CatalogRow&)>& visit, Snapshot snapshot) {
  SmallVector<ScanKeyData, 2> conditions(keys.size());
  Relation relation = nullptr;
  SysScanDesc scan = call_postgres([&] {
    ScanKey condition = conditions.data();
    for (const auto& [column, oid] : keys)
      ScanKeyInit(condition++, column, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(oid));
    relation = relation_open(catalog, AccessShareLock);
    return systable_beginscan(relation, index, OidIsValid(index), snapshot, static_cast<int>(keys.size()),
                              conditions.data());
  });
  while (HeapTuple tuple = call_postgres([&] { return systable_getnext(scan); })) visit({relation, tuple});
  call_postgres([&] {
    systable_endscan(scan);
    relation_close(relation, AccessShareLock);
  });
}

void scan_dependencies(Oid catalog, Oid object, const DependencyVisitor& visit) {
  scan_catalog(DependRelationId, DependDependerIndexId,
               {{Anum_pg_depend_classid, catalog}, {Anum_pg_depend_objid, object}},
               [&](const CatalogRow& row) { visit(row.as<FormData_pg_depend>()); });
}

void scan_dependents(Oid catalog, Oid object, const DependencyVisitor& visit) {
  scan_catalog(DependRelationId, DependReferenceIndexId,
               {{Anum_pg_depend_refclassid, catalog}, {Anum_pg_depend_refobjid, object}},
               [&](const CatalogRow& row) { visit(row.as<FormData_pg_depend>()); });
}

bool depends_on(const ObjectAddress& object, const ObjectAddress& referenced) {
  bool found = false;
  scan_dependencies(object.classId, object.objectId, [&](const FormData_pg_depend& dependency) {
    found |= dependency.refclassid == referenced.classId && dependency.refobjid == referenced.objectId;
  });
  return found;
}

Vector<Oid> list_dependents(Oid catalog, Oid object_catalog, Oid object) {
  Vector<Oid> dependents;
  scan_dependents(object_catalog, object, [&](const FormData_pg_depend& dependency) {
    if (dependency.classid == catalog) dependents.push_back(dependency.objid);
  });
  return dependents;
}

// The schema is identified through the change log, which is always a member of the extension.
Oid find_extension_schema() {
  static Oid log = InvalidOid;
  if (const Oid schema = find_change_log_schema(log)) return schema;
  const Oid extension = call_postgres([] { return get_extension_oid("wordfilter", true); });
  for (const Oid member : list_dependents(RelationRelationId, ExtensionRelationId, extension)) {
    if (OidIsValid(find_change_log_schema(member))) return find_change_log_schema(log = member);
  }
  return InvalidOid;
}

bool belongs_to_extension(Oid catalog, Oid object) {
  return call_postgres(
      [&] { return getExtensionOfObject(catalog, object) == get_extension_oid("wordfilter", false); });
}

Oid find_extension_relation(const char* name) {
  const Oid schema = find_extension_schema();
  return call_postgres([&] { return get_relname_relid(name, schema); });
}

Oid find_extension_function(const char* name) {
  const Oid schema = find_extension_schema();
  return call_postgres([&] {
    oidvector* no_arguments = buildoidvector(nullptr, 0);
    const Oid function = GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(name),
                                         PointerGetDatum(no_arguments), ObjectIdGetDatum(schema));
    pfree(no_arguments);
    return function;
  });
}

}  // namespace wordfilter::pg
