// The parts of DDL handling that are called from outside the event triggers.
#pragma once

#include "pg/server/boundary.h"

namespace wordfilter::pg {

// Called by the object access hook before any trigger is dropped.
void before_trigger_drop(Oid trigger);

// Records the dependencies of restore_order.h for the whole database. Neither 0.1.0 nor pg_upgrade leaves
// them.
void rebuild_restore_order();

}  // namespace wordfilter::pg
