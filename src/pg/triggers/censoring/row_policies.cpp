#include "pg/triggers/censoring/row_policies.h"

#include "pg/dictionary/table/dictionary_table.h"
#include "pg/server/catalog.h"
#include "pg/server/resources.h"
#include "pg/server/versions.h"

extern "C" {
#include <catalog/pg_class.h>
#include <catalog/pg_rewrite.h>
#include <executor/executor.h>
#include <nodes/makefuncs.h>
#include <parser/parse_coerce.h>
#include <parser/parse_relation.h>
#include <rewrite/rewriteHandler.h>
#include <rewrite/rewriteManip.h>
#include <rewrite/rowsecurity.h>
#include <tcop/tcopprot.h>
#include <utils/acl.h>
#include <utils/datum.h>
#include <utils/guc.h>
#include <utils/lsyscache.h>
#include <utils/snapmgr.h>
}

namespace wordfilter::pg {
namespace {

// Evaluates the policies of `table`, which is the rule's table or an ancestor, for one row.
// The methods may ereport(ERROR); call them only inside call_postgres.
class PolicyEvaluator {
 public:
  PolicyEvaluator(const CensorRule& rule, Relation table, TupleTableSlot* row, bool is_first_pass)
      : rule_(rule), table_(table), row_(row), is_first_pass_(is_first_pass) {}

  const WithCheckOption* find_failed_check(CmdType command, Oid role) {
    ParseState* parser = make_parsestate(nullptr);
    ParseNamespaceItem* item =
        addRangeTableEntryForRelation(parser, table_, AccessShareLock, nullptr, false, false);
    PERMISSION_INFO(item)->requiredPerms = ACL_NO_RIGHTS;  // leaves out the SELECT policies
    PERMISSION_INFO(item)->checkAsUser = role;
    Query* query = makeNode(Query);
    query->commandType = command;
    query->resultRelation = 1;
    TAKE_RANGE_TABLE(query, parser);

    List* filters = NIL;
    List* checks = NIL;
    bool has_row_security = false;
    bool has_sublinks = false;
    get_row_security_policies(query, item->p_rte, 1, &filters, &checks, &has_row_security, &has_sublinks);
    for (int i = 0; i < list_length(checks); ++i) {
      const auto* check = list_nth_node(WithCheckOption, checks, i);
      if (!evaluate_condition(bind_row(check->qual), has_sublinks)) return check;
    }
    return nullptr;
  }

 private:
  // The columns that one operand of AND or OR reads.
  struct ColumnUse {
    bool has_any = false;
    bool has_scope = false;
    bool has_pending = false;  // one that is assigned or computed later
  };

  // Replaces column references with the row's values, and each operand that can't be evaluated yet with true.
  // AND and OR are monotonic, so the result is false only if the condition will be.
  Node* bind_row(Node* condition) {
    check_stack_depth();
    if (auto* junction = reinterpret_cast<BoolExpr*>(condition);
        IsA(condition, BoolExpr) && junction->boolop != NOT_EXPR) {
      List* operands = NIL;
      for (int i = 0; i < list_length(junction->args); ++i)
        operands = lappend(operands, bind_row(static_cast<Node*>(list_nth(junction->args, i))));
      return reinterpret_cast<Node*>(makeBoolExpr(junction->boolop, operands, -1));
    }
    use_ = {};
    // `column` is a Var, which is const from PostgreSQL 19 on.
    const auto replace = [](auto* column, replace_rte_variables_context* context) {
      return static_cast<PolicyEvaluator*>(context->callback_arg)->bind_column(*column);
    };
    Node* bound = replace_rte_variables(condition, 1, 0, replace, this, /*outer_hasSubLinks=*/nullptr);
    const bool is_unknown = use_.has_pending || (is_first_pass_ && use_.has_any && !use_.has_scope);
    return is_unknown ? makeBoolConst(true, false) : bound;
  }

  Node* bind_column(const Var& column) {
    use_.has_any = true;
    if (column.varattno == InvalidAttrNumber) {
      use_.has_scope = true;
      const Oid row_type = get_rel_type_id(rule_.table);
      auto* row = reinterpret_cast<Node*>(
          makeConst(row_type, -1, InvalidOid, -1, ExecFetchSlotHeapTupleDatum(row_), false, false));
      return coerce_type(nullptr, row, row_type, column.vartype, -1, COERCION_IMPLICIT, COERCE_IMPLICIT_CAST,
                         -1);
    }
    // A partition or a child may number its columns differently.
    const char* name = get_attname(RelationGetRelid(table_), column.varattno, false);
    const AttrNumber number = get_attnum(rule_.table, name);
    use_.has_scope |= number == rule_.scope->number;
    Const* value = makeNullConst(column.vartype, column.vartypmod, column.varcollid);
    if (number < 0 || get_attgenerated(rule_.table, number) != '\0' ||
        std::ranges::contains(rule_.assigned_columns, std::string_view(name))) {
      use_.has_pending = true;
    } else {
      value->constvalue = slot_getattr(row_, number, &value->constisnull);
    }
    return reinterpret_cast<Node*>(value);
  }

  // Runs SELECT WHERE condition. Passing it to SPI as text would need USAGE on the schemas that it names.
  static bool evaluate_condition(Node* condition, bool has_sublinks) {
    Query* query = makeNode(Query);
    query->commandType = CMD_SELECT;
    query->canSetTag = true;
    query->hasSubLinks = has_sublinks;
    query->jointree = makeFromExpr(NIL, condition);
    AcquireRewriteLocks(query, /*forExecute=*/true, /*forUpdatePushedDown=*/false);
    auto* plan = linitial_node(PlannedStmt, pg_plan_queries(QueryRewrite(query), "", 0, nullptr));
    QueryDesc* execution =
        CreateQueryDesc(plan, "", GetActiveSnapshot(), InvalidSnapshot, None_Receiver, nullptr, nullptr, 0);
    ExecutorStart(execution, 0);
    EXECUTOR_RUN_ALL(execution);
    const bool is_true = execution->estate->es_processed > 0;
    ExecutorFinish(execution);
    ExecutorEnd(execution);
    FreeQueryDesc(execution);
    return is_true;
  }

  const CensorRule& rule_;
  Relation table_;
  TupleTableSlot* row_;
  bool is_first_pass_;
  ColumnUse use_;
};

// The views, and the tables with a rewrite rule, that refer to `relation`.
Vector<Oid> find_dependent_views(Oid relation) {
  Vector<Oid> views;
  for (const Oid rewrite_rule : list_dependents(RewriteRelationId, RelationRelationId, relation)) {
    scan_catalog(RewriteRelationId, RewriteOidIndexId, {{Anum_pg_rewrite_oid, rewrite_rule}},
                 [&](const CatalogRow& row) {
                   const Oid view = row.as<FormData_pg_rewrite>().ev_class;
                   if (!std::ranges::contains(views, view)) views.push_back(view);
                 });
  }
  return views;
}

bool has_write_privilege(Oid relation, Oid role, AclMode privilege) {
  return call_postgres([&] {
    return pg_class_aclcheck(relation, role, privilege) == ACLCHECK_OK ||
           pg_attribute_aclcheck_all(relation, role, privilege, ACLMASK_ANY) == ACLCHECK_OK;
  });
}

// The roles as which a statement of the current user can write to `relation`: that user, and the owner of
// each view that the user can write to. `path` holds the relations being visited, since rules may be cyclic.
Vector<Oid> find_writing_roles(Oid relation, AclMode privilege, Vector<Oid> path = {}) {
  path.push_back(relation);
  Vector<Oid> roles;
  if (has_write_privilege(relation, GetUserId(), privilege)) roles.push_back(GetUserId());
  for (const Oid view_id : find_dependent_views(relation)) {
    poll_interrupts();
    if (std::ranges::contains(path, view_id) || find_writing_roles(view_id, privilege, path).empty())
      continue;
    const OpenRelation view(view_id, AccessShareLock);
    const Oid owner = view->rd_rel->relowner;
    const bool is_security_invoker =
        view->rd_rel->relkind == RELKIND_VIEW && RelationHasSecurityInvoker(view);
    if (!is_security_invoker && has_write_privilege(relation, owner, privilege)) roles.push_back(owner);
  }
  return roles;
}

// A trigger is not told which relation its statement names, so each possible one is tried.
std::optional<PolicyViolation> check_all_write_paths(const CensorRule& rule, const TriggerData& event,
                                                     bool is_first_pass) {
  SmallVector<CmdType, 2> commands;
  if (TRIGGER_FIRED_BY_INSERT(event.tg_event)) commands.push_back(CMD_INSERT);
  // An UPDATE that moves a row fires the INSERT triggers of the new partition.
  if (commands.empty() || event.tg_relation->rd_rel->relispartition) commands.push_back(CMD_UPDATE);

  std::optional<PolicyViolation> violation;
  for (const Oid table_id : rule.table_and_ancestors) {
    const OpenRelation table(table_id, AccessShareLock);
    PolicyEvaluator evaluator(rule, table.get(), get_new_row(event), is_first_pass);
    for (const CmdType command : commands) {
      for (const Oid role : find_writing_roles(table_id, command == CMD_INSERT ? ACL_INSERT : ACL_UPDATE)) {
        const auto* check = call_postgres([&] { return evaluator.find_failed_check(command, role); });
        if (check == nullptr) return std::nullopt;
        if (!violation) violation = {table_id, check->polname};
      }
    }
  }
  return violation;
}

}  // namespace

void PolicyViolation::raise() const {
  if (policy_name != nullptr) {
    WORDFILTER_ERROR(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
                     errmsg("new row violates row-level security policy \"%s\" for table \"%s\"", policy_name,
                            get_rel_name(table)));
  }
  WORDFILTER_ERROR(
      errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
      errmsg("new row violates row-level security policy for table \"%s\"", get_rel_name(table)));
}

std::optional<PolicyViolation> find_policy_violation(FunctionCallInfo fcinfo, const CensorRule& rule,
                                                     bool is_first_pass) {
  if (!rule.scope || !rule.has_row_security) return std::nullopt;
  const auto& event = *reinterpret_cast<const TriggerData*>(fcinfo->context);
  const NullableDatum scope = get_slot_value(get_new_row(event), rule.scope->number);
  auto* accepted_scope = static_cast<NullableDatum*>(fcinfo->flinfo->fn_extra);
  if (scope.isnull || (accepted_scope != nullptr && is_same_value(*rule.scope, *accepted_scope, scope)) ||
      dict::can_read_dictionary(rule.dictionary, {})) {
    return std::nullopt;
  }

  // With row_security off, the statement would have failed if policies applied to it. The setting can change
  // during a statement, so the policies are evaluated regardless.
  const int guc_level = NewGUCNestLevel();
  call_postgres([] {
    set_config_option("row_security", "on", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
  });
  const std::optional<PolicyViolation> violation = check_all_write_paths(rule, event, is_first_pass);
  call_postgres([&] { AtEOXact_GUC(true, guc_level); });
  if (violation) return violation;

  call_postgres([&] {
    const auto* attribute = TupleDescAttr(RelationGetDescr(event.tg_relation), rule.scope->number - 1);
    MemoryContext row_context = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
    if (accepted_scope == nullptr) {
      fcinfo->flinfo->fn_extra = accepted_scope = static_cast<NullableDatum*>(palloc(sizeof(NullableDatum)));
    } else if (!attribute->attbyval) {
      pfree(DatumGetPointer(accepted_scope->value));
    }
    *accepted_scope = {datumCopy(scope.value, attribute->attbyval, attribute->attlen), false};
    MemoryContextSwitchTo(row_context);
  });
  return std::nullopt;
}

}  // namespace wordfilter::pg
