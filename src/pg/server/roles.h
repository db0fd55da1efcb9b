// Runs SQL as another role, without letting a less privileged role's code run with that role's privileges.
//
// A role trusts itself, superusers, and the roles that can SET ROLE to it. While run_checked_as_role is
// active, every statement is checked before it is planned and before it is executed, also those that
// triggers, functions and foreign keys issue. Its tables, and the functions and types that they use, must
// have trusted owners. docs/operations.md lists the callers.
//
// After an error, the abort of the transaction or subtransaction restores the role and the search path.
#pragma once

#include <functional>

#include "pg/server/boundary.h"

namespace wordfilter::pg {

using RoleCallback = std::function<void()>;

// Whether `other` gains no privilege if its code runs as `role`.
bool is_trusted_by(Oid other, Oid role);

// Whether the current user has the privileges of `role`.
bool has_role_privileges(Oid role);

// These throw if `role` would run untrusted code by writing to `table`, or by reading a literal of `type`.
void require_trusted_table(Oid table, Oid role);
void require_trusted_type(Oid type, Oid role);

// Calls `body` as `role` with the checks above, even if that is the current user. `search_path` applies only
// if it is not. `security_flags` are those of SetUserIdAndSecContext. With SECURITY_RESTRICTED_OPERATION,
// changes to settings are undone too, so that `role` cannot influence the rest of the session.
void run_checked_as_role(Oid role, const char* search_path, int security_flags, const RoleCallback& body);

// The same, except that for the current user it only calls `body`.
template <class Body>
void run_as_role(Oid role, const char* search_path, Body&& body) {
  if (role == GetUserId()) return body();
  run_checked_as_role(role, search_path, 0, body);
}

// For SQL that names no other table. As in the queries of a foreign key, no policy hides a row.
void run_as_table_owner(Oid table, const RoleCallback& body);

// For CREATE, ALTER and DROP TRIGGER on a table that the current user may not own, such as a partition of one
// that it does. These commands run no user code but event triggers, which only a superuser can create.
void run_ddl_as_owner(Oid table, const RoleCallback& body);

}  // namespace wordfilter::pg
