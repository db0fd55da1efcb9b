#include "pg/server/row_set.h"

#include <bit>
#include <exception>
#include <optional>
#include <utility>

#include "pg/server/versions.h"

extern "C" {
#include <access/htup_details.h>
#include <access/xact.h>
#include <executor/spi.h>
#include <utils/builtins.h>
}

namespace wordfilter::pg {
namespace {

// Above this row count, planning for the actual count costs less than a poor cached plan might.
constexpr int64_t kMaxRowsForCachedPlan = 256;

SmallVector<Oid, 8> get_column_types(TupleDesc descriptor) {
  SmallVector<Oid, 8> types;
  for (int i = 0; i < descriptor->natts; ++i) types.push_back(TupleDescAttr(descriptor, i)->atttypid);
  return types;
}

}  // namespace

RowSet::RowSet(std::span<const Oid> types) {
  descriptor_ = call_postgres([&] {
    TupleDesc descriptor = CreateTemplateTupleDesc(static_cast<int>(types.size()));
    for (AttrNumber column = 1; column <= static_cast<AttrNumber>(types.size()); ++column) {
      char name[NAMEDATALEN] = "c";
      pg_ltoa(column, name + 1);
      TupleDescInitEntry(descriptor, column, name, types[column - 1], -1, 0);
    }
    TupleDescFinalize(descriptor);
    return descriptor;
  });
}

RowSet::RowSet(RowSet&& other) noexcept
    : descriptor_(other.descriptor_),
      context_(other.context_),
      rows_(std::exchange(other.rows_, nullptr)),
      size_(std::exchange(other.size_, 0)) {}

RowSet& RowSet::operator=(RowSet&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(context_, other.context_);
  std::swap(rows_, other.rows_);
  std::swap(size_, other.size_);
  return *this;
}

// After an error, the abort frees the memory and closes the file.
RowSet::~RowSet() {
  if (rows_ != nullptr && std::uncaught_exceptions() == 0 && IsTransactionState()) tuplestore_end(rows_);
}

// tuplestore_begin_heap may ereport: call inside call_postgres.
Tuplestorestate* RowSet::rows() {
  if (rows_ == nullptr) {
    MemoryContext caller_context = MemoryContextSwitchTo(context_);
    rows_ = tuplestore_begin_heap(false, false, work_mem);
    MemoryContextSwitchTo(caller_context);
  }
  return rows_;
}

SmallVector<Oid, 8> RowSet::types() const { return get_column_types(descriptor_); }

void RowSet::add(std::span<const NullableDatum> row) {
  SmallVector<Datum, 8> values;
  SmallVector<bool, 8> nulls;
  for (const NullableDatum cell : row) {
    values.push_back(cell.value);
    nulls.push_back(cell.isnull);
  }
  call_postgres([&] { tuplestore_putvalues(rows(), descriptor_, values.data(), nulls.data()); });
  ++size_;
}

SavedPlan SetStatement::connect_and_prepare(Tables tables) {
  SmallVector<Oid, 8> types;
  int64_t row_count = 1;
  for (const Table& table : tables) {
    for (const Oid type : get_column_types(table.rows.descriptor_)) types.push_back(type);
    row_count = std::max(row_count, table.rows.size());
  }
  const bool is_small = row_count <= kMaxRowsForCachedPlan;
  // A plan made for a nearly empty table would keep its sequential scan while the table grows. So the
  // statement is planned again whenever the total row count doubles.
  const uint64_t previous_total = std::exchange(total_row_count_, total_row_count_ + row_count);
  const bool has_doubled = std::bit_width(previous_total / 64) != std::bit_width(total_row_count_ / 64);
  if (has_doubled || types != planned_types_) plan_.reset();

  call_postgres([&] {
    SPI_connect();
    for (const Table& table : tables) {
      auto* relation = static_cast<EphemeralNamedRelation>(palloc(sizeof(EphemeralNamedRelationData)));
      *relation = {{const_cast<char*>(table.name), InvalidOid, table.rows.descriptor_, ENR_NAMED_TUPLESTORE,
                    is_small ? 1 : static_cast<double>(table.rows.size())},
                   table.rows.rows()};
      check_spi_status(SPI_register_relation(relation));
    }
  });
  if (is_small && plan_) return plan_;

  SavedPlan plan = prepare_plan(sql_);
  if (is_small) {
    plan_ = plan;
    planned_types_ = types;
  }
  return plan;
}

uint64_t SetStatement::execute(Tables tables) {
  const SavedPlan plan = connect_and_prepare(tables);
  return call_postgres([&] {
    check_spi_status(SPI_execute_plan(plan.get(), nullptr, nullptr, false, 0));
    const uint64_t written = SPI_processed;
    SPI_finish();
    return written;
  });
}

RowSet SetStatement::query(Tables tables, Snapshot snapshot) {
  MemoryContext caller_context = CurrentMemoryContext;
  const SavedPlan plan = connect_and_prepare(tables);
  call_postgres([&] {
    check_spi_status(
        SPI_execute_snapshot(plan.get(), nullptr, nullptr, snapshot, InvalidSnapshot, false, true, 0));
    if (SPI_tuptable == nullptr) elog(ERROR, "statement returned no rows: %s", sql_.c_str());
    MemoryContextSwitchTo(caller_context);
  });
  const SmallVector<Oid, 8> types = get_column_types(SPI_tuptable->tupdesc);
  RowSet result(as_span(types));
  result.size_ = static_cast<int64_t>(SPI_processed);
  call_postgres([&] {
    for (uint64_t i = 0; i < SPI_processed; ++i) tuplestore_puttuple(result.rows(), SPI_tuptable->vals[i]);
    SPI_finish();
  });
  return result;
}

void SetStatement::for_each_row(Tables tables, const RowVisitor& visit) {
  const SavedPlan plan = connect_and_prepare(tables);
  stream_plan_rows(plan, visit);
  call_postgres([] { SPI_finish(); });
}

String format_set_column(std::string_view table, std::size_t column) {
  return concat(table, ".c", std::to_string(column + 1));
}

}  // namespace wordfilter::pg
