// Runs set-based SQL on rows computed in C++. The rows are registered as ephemeral named relations, as a
// trigger's transition tables are.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

#include "base/containers.h"
#include "pg/server/sql.h"

extern "C" {
#include <executor/tuptable.h>
#include <utils/snapshot.h>
#include <utils/tuplestore.h>
}

namespace wordfilter::pg {

// A tuplestore whose columns are named c1, c2 and so on. It is allocated in the memory context that is
// current at construction, and spills to a temporary file beyond work_mem.
class RowSet {
 public:
  explicit RowSet(std::span<const Oid> types);
  RowSet(RowSet&& other) noexcept;
  RowSet& operator=(RowSet&& other) noexcept;
  ~RowSet();

  void add(std::span<const NullableDatum> row);

  SmallVector<Oid, 8> types() const;
  int64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

 private:
  friend class SetStatement;

  TupleDesc descriptor_;
  MemoryContext context_ = CurrentMemoryContext;
  Tuplestorestate* rows_ = nullptr;  // created on first use
  int64_t size_ = 0;

  Tuplestorestate* rows();
};

// A statement that reads row sets by name. Its plan is cached while the sets are small.
class SetStatement {
 public:
  struct Table {
    const char* name;
    RowSet& rows;
  };
  using Tables = std::initializer_list<Table>;

  explicit SetStatement(String sql) : sql_(std::move(sql)) {}

  // Returns the number of rows that it wrote.
  uint64_t execute(Tables tables = {});
  // With InvalidSnapshot, SPI takes a new snapshot, as for any statement.
  RowSet query(Tables tables, Snapshot snapshot = InvalidSnapshot);
  // What `visit` allocates in the current memory context is freed after each row.
  void for_each_row(Tables tables, const RowVisitor& visit);

 private:
  SavedPlan connect_and_prepare(Tables tables);

  String sql_;
  SavedPlan plan_;
  SmallVector<Oid, 8> planned_types_;
  uint64_t total_row_count_ = 0;
};

// The SQL name of the zero-based `column` of the row set `table`.
String format_set_column(std::string_view table, std::size_t column);

}  // namespace wordfilter::pg
