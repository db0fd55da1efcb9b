#include "pg/ddl/old_grants.h"

#include "pg/server/catalog.h"
#include "pg/server/sql.h"
#include "pg/server/versions.h"

extern "C" {
#include <access/xact.h>
#include <catalog/dependency.h>
#include <catalog/namespace.h>
#include <catalog/pg_proc.h>
#include <nodes/makefuncs.h>
#include <parser/parse_func.h>
#include <parser/parse_type.h>
#include <utils/acl.h>
#include <utils/builtins.h>
#include <utils/guc.h>
#include <utils/lsyscache.h>
}

namespace wordfilter::pg {
namespace {

struct StubFunction {
  Oid function;
  Oid real;  // InvalidOid for an internal function that no longer exists
};

// Those of the current command. Never destroyed, since the server may exit from anywhere.
Vector<StubFunction>& get_stub_functions() {
  static auto& all = *new Vector<StubFunction>;
  return all;
}

const GrantStmt* as_grant_on_routines(const Node& command) {
  const auto* grant = IsA(&command, GrantStmt) ? reinterpret_cast<const GrantStmt*>(&command) : nullptr;
  const bool fits = grant != nullptr && grant->targtype == ACL_TARGET_OBJECT &&
                    (grant->objtype == OBJECT_FUNCTION || grant->objtype == OBJECT_PROCEDURE);
  return fits ? grant : nullptr;
}

// The extension function whose leading arguments are `types`, and whose others have defaults.
Oid find_current_overload(List* name, const Vector<Oid>& types) {
  for (FuncCandidateList each = call_postgres([&] {
         [[maybe_unused]] int flags = 0;
         return FuncnameGetCandidates(name, static_cast<int>(types.size()), NIL, false, true, false, true,
                                      &flags);
       });
       each != nullptr; each = each->next) {
    if (std::equal(types.begin(), types.end(), each->args) &&
        belongs_to_extension(ProcedureRelationId, each->oid))
      return each->oid;
  }
  return InvalidOid;
}

void create_stub_function(ObjectType kind, ObjectWithArgs* routine) {
  const auto look_up = [&] { return call_postgres([&] { return LookupFuncWithArgs(kind, routine, true); }); };
  // A dump qualifies each name.
  if (routine->args_unspecified || list_length(routine->objname) != 2 || OidIsValid(look_up())) return;
  const char* schema = static_cast<::String*>(linitial(routine->objname))->sval;
  const char* name = static_cast<::String*>(lsecond(routine->objname))->sval;
  Vector<Oid> types;
  for (int i = 0; i < list_length(routine->objargs); i++)
    types.push_back(
        call_postgres([&] { return typenameTypeId(nullptr, list_nth_node(TypeName, routine->objargs, i)); }));
  const Oid real = find_current_overload(routine->objname, types);
  if (!OidIsValid(real) && std::string_view(schema) != "wordfilter") return;

  const auto type_name = [](Oid type) {
    return call_postgres([&] { return format_type_be_qualified(type); });
  };
  execute(concat(kind == OBJECT_FUNCTION ? "CREATE FUNCTION " : "CREATE PROCEDURE ", quote_sql_name(schema),
                 ".", quote_sql_name(name), "(", join(types, ", ", type_name), ")",
                 kind == OBJECT_FUNCTION ? " RETURNS pg_catalog.void" : "", " LANGUAGE sql AS ''"));
  get_stub_functions().push_back({look_up(), real});
}

// Wraps ExecuteGrantStmt, which may ereport: call inside call_postgres.
void repeat_grant(const GrantStmt& grant, Oid function) {
  Oid* types = nullptr;
  int count = 0;
  get_func_signature(function, &types, &count);
  auto* routine = makeNode(ObjectWithArgs);
  routine->objname = lappend(lappend(NIL, makeString(get_namespace_name(get_func_namespace(function)))),
                             makeString(get_func_name(function)));
  for (int i = 0; i < count; i++)
    routine->objargs = lappend(routine->objargs, makeTypeNameFromOid(types[i], -1));
  GrantStmt repeated = grant;
  repeated.objects = lappend(NIL, routine);
  ExecuteGrantStmt(&repeated);
}

}  // namespace

void create_stub_functions(const Node& command) {
  const GrantStmt* grant = as_grant_on_routines(command);
  if (grant == nullptr) return;
  get_stub_functions().clear();
  // A dump begins by turning that setting off.
  if (check_function_bodies || !call_postgres([] { return superuser(); })) return;
  for (int i = 0; i < list_length(grant->objects); i++)
    create_stub_function(grant->objtype, list_nth_node(ObjectWithArgs, grant->objects, i));
}

void drop_stub_functions(const Node& command) {
  const GrantStmt* grant = as_grant_on_routines(command);
  if (grant == nullptr) return;
  for (const StubFunction& stub : std::exchange(get_stub_functions(), {})) {
    call_postgres([&] {
      if (OidIsValid(stub.real)) repeat_grant(*grant, stub.real);
      const ObjectAddress function{ProcedureRelationId, stub.function, 0};
      performDeletion(&function, DROP_RESTRICT, PERFORM_DELETION_INTERNAL);
    });
  }
}

}  // namespace wordfilter::pg
