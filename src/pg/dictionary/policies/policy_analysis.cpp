#include "pg/dictionary/policies/policy_analysis.h"

#include "pg/server/resources.h"
#include "pg/server/versions.h"

extern "C" {
#include <access/transam.h>
#include <catalog/pg_proc.h>
#include <catalog/pg_type.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <nodes/pathnodes.h>
#include <nodes/supportnodes.h>
#include <optimizer/clauses.h>
#include <optimizer/optimizer.h>
#include <parser/parse_relation.h>
#include <rewrite/rewriteHandler.h>
#include <utils/builtins.h>
#include <utils/fmgroids.h>
#include <utils/lsyscache.h>
#include <utils/rls.h>
}

namespace wordfilter::pg::dict {
namespace {

// The rewriter and the tree walkers may ereport: call these functions inside call_postgres.

// SELECT FROM the table, with its policies and those of the tables that they read.
Query* build_query_with_policies(Oid relid) {
  ParseState* parser = make_parsestate(nullptr);
  Relation table = relation_open(relid, AccessShareLock);
  const ParseNamespaceItem* item =
      addRangeTableEntryForRelation(parser, table, AccessShareLock, nullptr, true, true);
  relation_close(table, NoLock);
  RangeTblRef* reference = makeNode(RangeTblRef);
  reference->rtindex = item->p_rtindex;

  Query* query = makeNode(Query);
  query->commandType = CMD_SELECT;
  query->querySource = QSRC_ORIGINAL;
  query->canSetTag = true;
  TAKE_RANGE_TABLE(query, parser);
  query->jointree = makeFromExpr(lappend(NIL, reference), nullptr);
  return linitial_node(Query, QueryRewrite(query));
}

bool are_parallel_safe(Oid relid) {
  return max_parallel_hazard(build_query_with_policies(relid)) == PROPARALLEL_SAFE;
}

// The name in current_setting('name'), or null.
char* get_current_setting_name(const Node* node) {
  const auto* call = reinterpret_cast<const FuncExpr*>(node);
  if (!IsA(node, FuncExpr) ||
      (call->funcid != F_CURRENT_SETTING_TEXT && call->funcid != F_CURRENT_SETTING_TEXT_BOOL))
    return nullptr;
  const auto* name = static_cast<const Const*>(linitial(call->args));
  return IsA(name, Const) && !name->constisnull ? TextDatumGetCString(name->constvalue) : nullptr;
}

struct Inputs {
  List* settings = NIL;  // their names
  bool is_inlined = false;
};

bool has_unknown_input(Node* node, void* context) {
  if (node == nullptr) return false;
  auto& inputs = *static_cast<Inputs*>(context);
  const auto walker = TREE_WALKER(has_unknown_input);
  if (IsA(node, Query))
    return query_tree_walker(reinterpret_cast<Query*>(node), walker, context, QTW_EXAMINE_RTES_BEFORE);
  if (IsA(node, RangeTblEntry)) {
    const auto* source = reinterpret_cast<const RangeTblEntry*>(node);
    return source->relkind == RELKIND_FOREIGN_TABLE || source->tablesample != nullptr;
  }
  if (IsA(node, SQLValueFunction)) {
    const SQLValueFunctionOp kind = reinterpret_cast<const SQLValueFunction*>(node)->op;
    return kind != SVFOP_CURRENT_USER && kind != SVFOP_CURRENT_ROLE && kind != SVFOP_USER;
  }
  const auto is_mutable = [](Oid function, void*) {
    return func_volatile(function) != PROVOLATILE_IMMUTABLE;
  };
  if (char* name = get_current_setting_name(node)) {
    inputs.settings = lappend(inputs.settings, name);
  } else if (check_functions_in_node(node, is_mutable, nullptr)) {
    if (inputs.is_inlined || !IsA(node, FuncExpr)) return true;
    // The planner inlines a simple SQL function, so analyze its body.
    inputs.is_inlined = true;
    const bool is_unknown = has_unknown_input(eval_const_expressions(nullptr, node), context);
    inputs.is_inlined = false;
    return is_unknown;
  }
  return expression_tree_walker(node, walker, context);
}

bool has_foldable_call(Node* node, void* /*context*/) {
  if (node == nullptr) return false;
  const auto walker = TREE_WALKER(has_foldable_call);
  if (IsA(node, Query)) return query_tree_walker(reinterpret_cast<Query*>(node), walker, nullptr, 0);
  if (IsA(node, FuncExpr)) {
    const Oid function = reinterpret_cast<const FuncExpr*>(node)->funcid;
    if (function >= FirstNormalObjectId && func_volatile(function) == PROVOLATILE_IMMUTABLE &&
        !contain_var_clause(node)) {
      return true;
    }
  }
  return expression_tree_walker(node, walker, nullptr);
}

}  // namespace

bool folds_user_function(List* queries) {
  return call_postgres([&] { return has_foldable_call(reinterpret_cast<Node*>(queries), nullptr); });
}

std::optional<Vector<String>> list_policy_settings(Oid relid) {
  const ScopedMemoryContext scratch;
  Inputs inputs;
  if (call_postgres([&] {
        return has_unknown_input(reinterpret_cast<Node*>(build_query_with_policies(relid)), &inputs);
      }))
    return std::nullopt;
  Vector<String> names;
  for (int i = 0; i < list_length(inputs.settings); i++)
    names.emplace_back(static_cast<const char*>(list_nth(inputs.settings, i)));
  return names;
}

void check_policies_are_parallel_safe(Oid relid) {
  if (call_postgres([&] { return are_parallel_safe(relid); })) return;
  WORDFILTER_ERROR(
      errcode(ERRCODE_INVALID_TRANSACTION_STATE),
      errmsg("cannot apply the policies of dictionary \"%s\" in a parallel worker", get_rel_name(relid)),
      errdetail("They call a function that is not marked PARALLEL SAFE."),
      errhint("Mark it so if it is safe, or name the dictionary by a constant so that the planner "
              "can tell."));
}

void adjust_plan_for_policies(const Node* request) {
  if (!IsA(request, SupportRequestSimplify)) return;
  const auto& [type, root, function_call] = *reinterpret_cast<const SupportRequestSimplify*>(request);
  if (root == nullptr || root->glob == nullptr || !root->glob->parallelModeOK) return;
  for (int i = 0; i < list_length(function_call->args); i++) {
    const auto* argument = static_cast<const Const*>(list_nth(function_call->args, i));
    if (!IsA(argument, Const) || argument->consttype != REGCLASSOID || argument->constisnull) continue;
    const Oid relid = DatumGetObjectId(argument->constvalue);
    PlannerGlobal& plan = *root->glob;
    call_postgres([&] {
      const int security = check_enable_rls(relid, InvalidOid, /*noError=*/true);
      plan.dependsOnRole |= security != RLS_NONE;
      if (security == RLS_ENABLED && row_security && !are_parallel_safe(relid)) plan.parallelModeOK = false;
    });
    return;
  }
}

}  // namespace wordfilter::pg::dict
