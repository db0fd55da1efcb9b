#include "pg/dictionary/policies/policy_query.h"

#include "pg/dictionary/policies/policy_analysis.h"
#include "pg/dictionary/table/citus_copies.h"
#include "pg/dictionary/table/dictionary_table.h"
#include "pg/server/resources.h"
#include "pg/server/roles.h"

extern "C" {
#include <access/parallel.h>
#include <utils/array.h>
#include <utils/lsyscache.h>
#include <utils/plancache.h>
#include <utils/resowner.h>
#include <utils/typcache.h>
}

namespace wordfilter::pg::dict {
namespace {

// With more keys, planning costs little beside the lookups, and a custom plan may use a better index.
constexpr std::size_t kMaxKeysForGenericPlan = 64;

String quote_column_name(Oid relid, AttrNumber number) {
  return quote_sql_name(call_postgres([&] { return get_attname(relid, number, false); }));
}

// makeParamList may ereport: call inside call_postgres.
ParamListInfo make_single_parameter(Datum value, Oid type) {
  ParamListInfo parameters = makeParamList(1);
  parameters->params[0] = {value, false, PARAM_FLAG_CONST, type};
  return parameters;
}

// A function that reads the tenant from a GUC is often wrongly declared IMMUTABLE. That is harmless in a
// query that is planned each time, but a cached plan would show one tenant's rows to the next.
bool may_have_folded_tenant(SPIPlanPtr plan) {
  const auto* source = static_cast<const CachedPlanSource*>(linitial(SPI_plan_get_plan_sources(plan)));
  return source->is_valid && folds_user_function(source->query_list);
}

}  // namespace

PolicyQuery::PolicyQuery(const DictionaryTable& source) : source_(source) {
  citus::check_policies_are_supported(source.relid());
  if (IsParallelWorker()) check_policies_are_parallel_safe(source.relid());
  const Oid key_type = source.columns().keys().type();
  if (!OidIsValid(key_type) || !KeyLookup(source).is_possible()) return;
  call_postgres([&] {
    // The server uses an index before the policies only if its comparison is leakproof.
    const Oid equality = lookup_type_cache(key_type, TYPECACHE_EQ_OPR)->eq_opr;
    if (OidIsValid(equality) && get_func_leakproof(get_opcode(equality)))
      key_array_type_ = get_array_type(key_type);
  });
}

// Built for each call, since a schema rename sends no relcache invalidation.
String PolicyQuery::format_select() const {
  const Oid relid = source_.relid();
  const auto name = [&](AttrNumber number) { return quote_column_name(relid, number); };
  return concat("SELECT ", join(source_.columns().numbers(), ", ", name), " FROM ", quote_table_name(relid));
}

template <class Body>
void PolicyQuery::run_as_viewer(Oid viewer, Body&& body) {
  const String search_path = viewer == GetUserId()
                                 ? ""
                                 : concat("pg_catalog, ", quote_sql_name(call_postgres([&] {
                                            return get_namespace_name(get_rel_namespace(source_.relid()));
                                          })),
                                          ", public, pg_temp");
  is_running_ = true;
  const std::unique_ptr<bool, void (*)(bool*)> reset_on_exit(&is_running_, [](bool* flag) { *flag = false; });
  const ActiveSnapshot snapshot;
  run_as_role(viewer, search_path.c_str(), body);
}

template <class Use>
void PolicyQuery::with_plan(Plan& plan, const String& sql, Oid viewer, Use&& use) {
  if (plan.sql != sql || (plan.prepared && may_have_folded_tenant(plan.prepared.get())))
    plan = {plan.options, sql};
  const std::span parameter_types(&key_array_type_, &plan == &all_ ? 0 : 1);
  run_as_viewer(viewer, [&] {
    call_postgres([] { SPI_connect(); });
    if (!plan.prepared) plan.prepared = prepare_plan(sql, parameter_types, plan.options);
    use(plan.prepared);
    call_postgres([] { SPI_finish(); });
  });
}

std::optional<Vector<String>> PolicyQuery::list_settings(Oid viewer) {
  std::optional<Vector<String>> names;
  run_as_viewer(viewer, [&] { names = list_policy_settings(source_.relid()); });
  return names;
}

double PolicyQuery::estimate_all(Oid viewer) {
  // Measured with the table in memory.
  constexpr double kKeysPerCostUnit = 4, kKeysPerRow = 0.2;
  const ScopedMemoryContext scratch;
  double keys = 0;
  with_plan(all_, format_select(), viewer, [&](const SavedPlan& prepared) {
    call_postgres([&] {
      CachedPlan* cached = SPI_plan_get_cached_plan(prepared.get());
      const ::Plan* top = linitial_node(PlannedStmt, cached->stmt_list)->planTree;
      keys = kKeysPerCostUnit * top->total_cost + kKeysPerRow * top->plan_rows;
      ReleaseCachedPlan(cached, CurrentResourceOwner);
    });
  });
  return keys;
}

UnconvertibleRows PolicyQuery::read_all(Oid viewer, const EntryVisitor& visit) {
  const ScopedMemoryContext scratch;
  return run(all_, format_select(), std::nullopt, viewer, visit);
}

void PolicyQuery::read_keys(Oid viewer, std::span<const std::string_view> keys, const EntryVisitor& visit) {
  const ScopedMemoryContext scratch;
  const KeyCodec& codec = source_.columns().keys();
  ArrayBuildState* array =
      call_postgres([&] { return initArrayResult(codec.type(), CurrentMemoryContext, false); });
  for (const std::string_view key : keys) {
    const Datum value = codec.to_datum(key);
    call_postgres([&] { accumArrayResult(array, value, false, codec.type(), CurrentMemoryContext); });
  }
  run(keys.size() <= kMaxKeysForGenericPlan ? few_keys_ : many_keys_,
      concat(format_select(), " WHERE ", quote_column_name(source_.relid(), source_.columns().key_number()),
             format_comparison_operator(codec.type(), Comparison::equal), "ANY ($1)"),
      call_postgres([&] { return makeArrayResult(array, CurrentMemoryContext); }), viewer, visit);
}

UnconvertibleRows PolicyQuery::run(Plan& plan, const String& sql, std::optional<Datum> keys, Oid viewer,
                                   const EntryVisitor& visit) {
  ParamListInfo parameters =
      keys ? call_postgres([&] { return make_single_parameter(*keys, key_array_type_); }) : nullptr;
  const Columns& columns = source_.columns();
  Columns::Row row = columns.make_row();
  UnconvertibleRows unconvertible;
  const auto visit_row = [&](TupleTableSlot* slot) {
    call_postgres([&] { slot_getallattrs(slot); });
    for (std::size_t i = 0; i < row.size(); i++) row[i] = {slot->tts_values[i], slot->tts_isnull[i]};
    if (columns.for_each_entry(row, visit)) return;
    KeyCodec::Buffer buffer;
    record_unconvertible_row(unconvertible, {std::optional<String>(columns.encode_key(row, buffer))});
  };
  with_plan(plan, sql, viewer, [&](const SavedPlan& prepared) {
    stream_plan_rows(prepared, visit_row, parameters, /*is_read_only=*/true);
  });
  return unconvertible;
}

}  // namespace wordfilter::pg::dict
