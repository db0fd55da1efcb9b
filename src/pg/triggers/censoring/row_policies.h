// Evaluates a table's WITH CHECK policies ahead of the server, which does so only after the BEFORE triggers.
//
// A writer that cannot read a dictionary is matched against the table owner's view of it, so the row's scope
// alone selects the tenant's words. Every effect of a match is visible before the policies refuse a row with
// another tenant's scope: a rejection, a mask that overflows, the input of a user trigger or of a generated
// column. A rule therefore uses a scope only after it has checked that the writer may write the row.
#pragma once

#include <optional>

#include "pg/triggers/censoring/censor_rule.h"

namespace wordfilter::pg {

struct PolicyViolation {
  Oid table;
  const char* policy_name;  // null unless the policy is restrictive

  // Raises the error that the server would raise for the row.
  [[noreturn]] void raise() const;
};

// Returns a violation only if the policies refuse the new row of the trigger call `fcinfo` through every
// table and view by which the current user can write it. Conditions on values that are not final yet count as
// true; in the first pass, these are all conditions that don't read the scope column.
//
// Returns none at once if the current user can read the dictionary. Caches an accepted scope in fn_extra.
std::optional<PolicyViolation> find_policy_violation(FunctionCallInfo fcinfo, const CensorRule& rule,
                                                     bool is_first_pass);

}  // namespace wordfilter::pg
