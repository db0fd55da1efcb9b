// Restores the privileges in a dump of an older version, which names functions by signatures that have since
// gained arguments. For the duration of such a GRANT or REVOKE, a stub function has the old signature; the
// command is then repeated on the real function. Permanent overloads would make calls ambiguous, and an event
// trigger must not modify its command.
#pragma once

#include "pg/server/events.h"

namespace wordfilter::pg {

void create_stub_functions(const Node& command);
void drop_stub_functions(const Node& command);

}  // namespace wordfilter::pg
