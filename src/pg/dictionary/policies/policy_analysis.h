// Analyzes the row-level security policies that apply to the current user on a table: their inputs and their
// parallel safety.
#pragma once

#include <optional>

#include "pg/server/boundary.h"

extern "C" {
#include <nodes/pg_list.h>
}

namespace wordfilter::pg::dict {

// The names of the GUCs that the policies read, if those, the user and the snapshot determine the visible
// rows. Returns nullopt if the policies call a function that could depend on anything else.
std::optional<Vector<String>> list_policy_settings(Oid relid);

// Whether the planner would constant-fold a user-defined function in the rewritten `queries`.
bool folds_user_function(List* queries);

// A policy that is not parallel safe may show a worker other rows than its leader.
void check_policies_are_parallel_safe(Oid relid);

// For the support function of each function that takes a dictionary. Disables parallel plans if the
// dictionary's policies are not parallel safe, as the planner would for a query of the table.
void adjust_plan_for_policies(const Node* request);

}  // namespace wordfilter::pg::dict
