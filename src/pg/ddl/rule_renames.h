// Keeps the rules of auto_tag and auto_censor in step with commands that rename, add or drop columns.
//
// A rule follows a renamed column. A migration, however, swaps two columns by renaming both, after which the
// application writes to the new column under the old name. So a rule stores the former names of its columns,
// and also applies to a column that later gets one of them.
#pragma once

#include "pg/server/events.h"

namespace wordfilter::pg {

// Call after `command` has altered `table`, and after the trigger arguments have followed a rename.
void update_rules_after_column_change(const Node& command, Oid table);

}  // namespace wordfilter::pg
