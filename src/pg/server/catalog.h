// Scans the system catalogs, and finds the extension's objects in them. pg/catalog/catalog_writes.h writes
// them.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>

#include "pg/server/boundary.h"

extern "C" {
#include <access/htup_details.h>
#include <catalog/objectaddress.h>
#include <catalog/pg_depend.h>
#include <utils/relcache.h>
#include <utils/snapshot.h>
}

namespace wordfilter::pg {

struct CatalogRow {
  Relation catalog;
  HeapTuple tuple;

  template <class Form>
  const Form& as() const {
    return *reinterpret_cast<const Form*>(GETSTRUCT(tuple));
  }
  NullableDatum value(AttrNumber column) const;

  // Identifies the tuple version by xmin and TID, so it changes even if an update restores earlier values.
  uint64_t version() const;
};

// Wraps systable_beginscan: visits the rows whose columns equal the OIDs in `keys`. A row is valid only
// during its visit. `index` may be InvalidOid. A null `snapshot` means the current catalog snapshot.
void scan_catalog(Oid catalog, Oid index, std::initializer_list<std::pair<AttrNumber, Oid>> keys,
                  const std::function<void(const CatalogRow&)>& visit, Snapshot snapshot = nullptr);

// Visit the pg_depend rows in which `object` is, respectively, the dependent and the referenced object.
using DependencyVisitor = std::function<void(const FormData_pg_depend&)>;
void scan_dependencies(Oid catalog, Oid object, const DependencyVisitor& visit);
void scan_dependents(Oid catalog, Oid object, const DependencyVisitor& visit);

bool depends_on(const ObjectAddress& object, const ObjectAddress& referenced);

// The objects in `catalog` that depend on `object`.
Vector<Oid> list_dependents(Oid catalog, Oid object_catalog, Oid object);

// These work even if the extension's schema has been renamed. They return InvalidOid for a missing object.
Oid find_extension_schema();
bool belongs_to_extension(Oid catalog, Oid object);
Oid find_extension_relation(const char* name);
Oid find_extension_function(const char* name);  // one without arguments

}  // namespace wordfilter::pg
