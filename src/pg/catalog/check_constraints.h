// Makes a restore create the CHECK constraints that read a dictionary after the data, on tables and on
// domains.
//
// A restore loads rows before their dictionary is complete or registered, so it must not check them. pg_dump
// adds a NOT VALID constraint after the data, so these are marked NOT VALID. That is also accurate: new rows
// are checked, but the dictionary may have changed since the old ones were.
//
// Parallel jobs keep that order only for the constraint's table. The other tables that evaluate it, through
// inheritance or a domain, are found by a search of pg_depend and recorded as in restore_order.h.
#pragma once

#include "pg/server/boundary.h"

extern "C" {
#include <catalog/objectaddress.h>
}

namespace wordfilter::pg {

// Defers the constraints that a new or changed domain, relation or function affects.
void defer_checks(const ObjectAddress& object);

// The same for the whole database.
void defer_all_checks();

}  // namespace wordfilter::pg
