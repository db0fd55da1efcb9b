// Builds SQL whose meaning does not depend on search_path, and runs it through SPI.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "base/containers.h"
#include "pg/server/boundary.h"

extern "C" {
#include <executor/tuptable.h>
#include <nodes/params.h>
}

struct _SPI_plan;  // NOLINT(bugprone-reserved-identifier)

namespace wordfilter::pg {

template <class... Parts>
String concat(const Parts&... parts) {
  String result;
  (result.append(std::string_view(parts)), ...);
  return result;
}

template <class Items, class Format>
String join(const Items& items, std::string_view separator, Format&& format) {
  String result;
  for (const auto& item : items) result.append(result.empty() ? "" : separator).append(format(item));
  return result;
}

String quote_sql_name(const String& name);
String quote_sql_literal(const String& value);
String quote_table_name(Oid table);
String quote_function_name(Oid function);
String format_regclass_literal(Oid table);
// The FROM item that reads `table` with its partitions, but without its inheritance children.
String format_only_table(Oid table);

// A CAST of `expression` to `type`, with no type modifier.
String format_cast(std::string_view expression, Oid type);

// The operators of a type's default B-tree order, as OPERATOR(schema.name).
enum class Comparison : uint8_t { equal, greater, at_most };
String format_comparison_operator(Oid type, Comparison comparison);
String format_operator_name(Oid oid);

struct SqlResult {
  uint64_t row_count;
  std::optional<String> first_value;  // as text; none for a null or for no row
};

// Wraps SPI_execute, with the current user's privileges and search_path.
SqlResult execute(const String& sql);

// Calls elog(ERROR) if `status` is an SPI error code: call inside call_postgres.
void check_spi_status(int status);

// A plan that outlives its SPI connection. It is shared, so that a nested call can replace a cached plan
// while an outer call still executes it.
using SavedPlan = std::shared_ptr<_SPI_plan>;

// Wraps SPI_prepare_cursor and SPI_keepplan. Precondition: SPI is connected.
SavedPlan prepare_plan(const String& sql, std::span<Oid> parameter_types = {}, int cursor_options = 0);

// Wraps SPI_execute_plan_extended, and passes each row to `visit` without collecting the result. What `visit`
// allocates in the current memory context is freed after each row. Precondition: SPI is connected.
using RowVisitor = std::function<void(TupleTableSlot*)>;
void stream_plan_rows(const SavedPlan& plan, const RowVisitor& visit, ParamListInfo parameters = nullptr,
                      bool is_read_only = false);

}  // namespace wordfilter::pg
