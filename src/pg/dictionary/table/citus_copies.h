// Prevents a Citus worker's copy of a dictionary from returning results that differ from the coordinator's.
// The SQL side is in sql/install/50_citus_copies.sql and 54_citus_changes.sql.
#pragma once

#include "pg/server/boundary.h"

namespace wordfilter::pg::citus {

// On a worker: throws a ValidationError if the copy of `dictionary` is missing or outdated.
void check_copy(Oid dictionary);

// Raises an error on a copy. Policies are not copied, since they read tables and settings that a worker may
// lack.
void check_policies_are_supported(Oid dictionary);

// On the coordinator: if `command` may have changed a dictionary, schedules an update of the workers before
// commit.
void after_command(const Node& command);

}  // namespace wordfilter::pg::citus
