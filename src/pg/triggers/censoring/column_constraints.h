// The constraints that a masked value can violate: its column's length limit and domain, which the server
// checks only before the BEFORE triggers, and unique indexes.
#pragma once

#include "pg/server/tables.h"

namespace wordfilter::pg {

// Whether the column's type may have a length limit or a domain constraint.
bool has_type_constraints(const Column& column);

// Both take a non-null string, array of strings or jsonb, and may run SQL for a domain constraint.
bool satisfies_type_constraints(const Column& column, Datum value);
// Pads or truncates trailing spaces as an assignment does, and raises its errors.
Datum coerce_to_column(const Column& column, Datum value);

// An index that can be an ON CONFLICT arbiter, and whose key depends on the column: directly, or through an
// expression or a generated column. InvalidOid if there is none.
Oid find_unique_index(const Column& column);

}  // namespace wordfilter::pg
