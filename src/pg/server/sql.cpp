#include "pg/server/sql.h"

extern "C" {
#include <access/htup_details.h>
#include <catalog/pg_class.h>
#include <catalog/pg_operator.h>
#include <executor/spi.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/syscache.h>
#include <utils/typcache.h>
}

namespace wordfilter::pg {
namespace {

struct VisitingReceiver : DestReceiver {
  const RowVisitor* visit;
  MemoryContext row_context;

  static bool receive(TupleTableSlot* row, DestReceiver* receiver) {
    const auto* self = static_cast<VisitingReceiver*>(receiver);
    MemoryContext query_context = MemoryContextSwitchTo(self->row_context);
    run_guarded([&] { (*self->visit)(row); });
    MemoryContextSwitchTo(query_context);
    MemoryContextReset(self->row_context);
    return true;
  }
};

}  // namespace

void check_spi_status(int status) {
  if (status < 0) elog(ERROR, "SPI call failed: %s", SPI_result_code_string(status));
}

String quote_sql_name(const String& name) {
  return call_postgres([&] { return quote_identifier(name.c_str()); });
}

String quote_sql_literal(const String& value) {
  return call_postgres([&] { return quote_literal_cstr(value.c_str()); });
}

String quote_table_name(Oid table) {
  return call_postgres([&] {
    const char* name = get_rel_name(table);
    if (name == nullptr) elog(ERROR, "cache lookup failed for relation %u", table);
    return quote_qualified_identifier(get_namespace_name(get_rel_namespace(table)), name);
  });
}

String quote_function_name(Oid function) {
  return call_postgres([&] {
    const char* name = get_func_name(function);
    if (name == nullptr) elog(ERROR, "cache lookup failed for function %u", function);
    return quote_qualified_identifier(get_namespace_name(get_func_namespace(function)), name);
  });
}

String format_regclass_literal(Oid table) {
  return concat("'", std::to_string(table), "'::pg_catalog.regclass");
}

String format_only_table(Oid table) {
  const bool is_partitioned =
      call_postgres([&] { return get_rel_relkind(table); }) == RELKIND_PARTITIONED_TABLE;
  return concat(is_partitioned ? "" : "ONLY ", quote_table_name(table));
}

String format_cast(std::string_view expression, Oid type) {
  const char* name = call_postgres(
      [&] { return format_type_extended(type, -1, FORMAT_TYPE_TYPEMOD_GIVEN | FORMAT_TYPE_FORCE_QUALIFY); });
  return concat("CAST(", expression, " AS ", name, ")");
}

String format_comparison_operator(Oid type, Comparison comparison) {
  return format_operator_name(call_postgres([&] {
    const TypeCacheEntry* entry = lookup_type_cache(type, TYPECACHE_EQ_OPR | TYPECACHE_GT_OPR);
    Oid oid = comparison == Comparison::equal ? entry->eq_opr : entry->gt_opr;
    if (comparison == Comparison::at_most) oid = get_negator(oid);
    if (!OidIsValid(oid)) {
      ereport(ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION),
              errmsg("values of type %s cannot be compared", format_type_be(type)),
              errhint("A key needs a type with a default B-tree operator class."));
    }
    return oid;
  }));
}

String format_operator_name(Oid oid) {
  return call_postgres([&] {
    HeapTuple row = SearchSysCache1(OPEROID, ObjectIdGetDatum(oid));
    if (row == nullptr) elog(ERROR, "cache lookup failed for operator %u", oid);
    const auto* form = reinterpret_cast<Form_pg_operator>(GETSTRUCT(row));
    const char* name = psprintf(" OPERATOR(%s.%s) ", quote_identifier(get_namespace_name(form->oprnamespace)),
                                NameStr(form->oprname));
    ReleaseSysCache(row);
    return name;
  });
}

SqlResult execute(const String& sql) {
  SqlResult result{};
  const char* value = call_postgres([&] {
    MemoryContext caller_context = CurrentMemoryContext;
    SPI_connect();
    check_spi_status(SPI_execute(sql.c_str(), false, 0));
    result.row_count = SPI_processed;
    MemoryContextSwitchTo(caller_context);
    const bool has_row = SPI_tuptable != nullptr && SPI_processed > 0;
    const char* first = has_row ? SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1) : nullptr;
    SPI_finish();
    return first;
  });
  if (value != nullptr) result.first_value = value;
  return result;
}

SavedPlan prepare_plan(const String& sql, std::span<Oid> parameter_types, int cursor_options) {
  SPIPlanPtr saved = call_postgres([&] {
    SPIPlanPtr plan = SPI_prepare_cursor(sql.c_str(), static_cast<int>(parameter_types.size()),
                                         parameter_types.data(), cursor_options);
    check_spi_status(plan == nullptr ? SPI_result : SPI_keepplan(plan));
    return plan;
  });
  return {saved, SPI_freeplan};
}

void stream_plan_rows(const SavedPlan& plan, const RowVisitor& visit, ParamListInfo parameters,
                      bool is_read_only) {
  call_postgres([&] {
    // SPI_finish deletes the row context with its parent.
    VisitingReceiver receiver{
        *None_Receiver, &visit,
        AllocSetContextCreate(CurrentMemoryContext, "wordfilter row", ALLOCSET_DEFAULT_SIZES)};
    receiver.receiveSlot = VisitingReceiver::receive;
    SPIExecuteOptions options{};
    options.params = parameters;
    options.read_only = is_read_only;
    options.dest = &receiver;
    check_spi_status(SPI_execute_plan_extended(plan.get(), &options));
  });
}

}  // namespace wordfilter::pg
