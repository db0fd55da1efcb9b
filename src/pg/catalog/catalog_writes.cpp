#include "pg/catalog/catalog_writes.h"

#include "pg/server/resources.h"

extern "C" {
#include <access/xact.h>
#include <catalog/catalog.h>
#include <catalog/indexing.h>
}

namespace wordfilter::pg {

void update_catalog_row(const CatalogRow& row, std::initializer_list<std::pair<int, Datum>> changes) {
  const OpenRelation writable(RelationGetRelid(row.catalog), RowExclusiveLock);
  call_postgres([&] {
    HeapTuple updated = row.tuple;
    for (auto [column, datum] : changes) {
      bool is_null = false;
      updated =
          heap_modify_tuple_by_cols(updated, RelationGetDescr(row.catalog), 1, &column, &datum, &is_null);
    }
    CatalogTupleUpdate(row.catalog, &updated->t_self, updated);
  });
}

ObjectAddress insert_catalog_row(Oid catalog, Oid oid_index, std::initializer_list<Datum> values) {
  const OpenRelation relation(catalog, RowExclusiveLock);
  const Oid oid = call_postgres([&] { return GetNewOidWithIndex(relation.get(), oid_index, 1); });
  Vector<Datum> row{ObjectIdGetDatum(oid)};
  row.insert(row.end(), values);
  Vector<bool> nulls(row.size(), false);
  call_postgres([&] {
    CatalogTupleInsert(relation.get(),
                       heap_form_tuple(RelationGetDescr(relation.get()), row.data(), nulls.data()));
    CommandCounterIncrement();
  });
  return {catalog, oid, 0};
}

}  // namespace wordfilter::pg
