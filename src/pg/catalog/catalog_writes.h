// Writes rows of the system catalogs. Each caller states why no SQL command or supported function serves.
#pragma once

#include <initializer_list>
#include <utility>

#include "pg/server/catalog.h"

namespace wordfilter::pg {

// Wraps CatalogTupleUpdate. `changes` holds (attribute number, value) pairs. The caller invalidates the
// caches that the change makes stale, and calls CommandCounterIncrement.
void update_catalog_row(const CatalogRow& row, std::initializer_list<std::pair<int, Datum>> changes);

// Wraps CatalogTupleInsert for a catalog whose first column is the OID; `values` has all other columns. It
// records no dependency.
ObjectAddress insert_catalog_row(Oid catalog, Oid oid_index, std::initializer_list<Datum> values);

}  // namespace wordfilter::pg
