// Makes pg_restore --jobs create certain constraints and triggers (late objects) after it has loaded the rows
// of certain tables (early tables).
//
// pg_restore delays an object only for the tables that it depends on. So a domain's constraint can exist
// before the rows of a table that uses the domain, and so can what a partitioned table clones to its
// partitions. But a dependency on those tables would make DROP TABLE fail, or cascade to the object.
//
// A loose member of an operator family has the required dependency: it is dropped automatically with its
// type, and pg_dump counts that type as a dependency of the family. Hence:
//
//   late object  ->  family wordfilter.restore_order  <-  a member for each early table  ->  its row type
//
// The family belongs to the extension, so a dump omits it and makes the late objects depend on the tables
// directly. It is created on first use, and has no operators, so the planner never sees it.
#pragma once

#include "pg/server/boundary.h"

extern "C" {
#include <catalog/objectaddress.h>
}

namespace wordfilter::pg {

// Each late object is restored after the rows of each early table.
void mark_late_object(const ObjectAddress& object);
void mark_early_tables(Vector<Oid> tables);

bool has_restore_order();
bool is_late_object(const ObjectAddress& object);
bool is_early_table(Oid table);

// Removes the constraints' dependencies on the operator family, which would block DROP EXTENSION.
void release_late_constraints();

}  // namespace wordfilter::pg
