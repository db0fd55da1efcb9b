// What a trigger function needs from its event: the TriggerData, the table's other triggers, the values and
// earlier versions of rows, and state that one firing leaves for the next.
#pragma once

#include <compare>
#include <optional>
#include <span>
#include <utility>

#include "base/maps.h"
#include "pg/server/resources.h"

extern "C" {
#include <commands/trigger.h>
#include <executor/tuptable.h>
}

namespace wordfilter::pg {

// Throws unless the function was called by a trigger with these TRIGGER_EVENT_ROW and timing `flags`.
TriggerData& get_trigger_data(FunctionCallInfo fcinfo, TriggerEvent flags);

// Whether a trigger with this value of pg_trigger.tgenabled fires under the session's replication role.
bool is_trigger_enabled(char enabled);

// The names of the triggers on `table` that are neither internal nor the extension's, in firing order.
// `timing` is TRIGGER_TYPE_BEFORE or TRIGGER_TYPE_AFTER, and `level` is TRIGGER_TYPE_ROW or
// TRIGGER_TYPE_STATEMENT.
Vector<String> list_user_triggers(Oid table, int timing, int level);

inline NullableDatum get_slot_value(TupleTableSlot* row, AttrNumber column) {
  NullableDatum cell;
  cell.value = slot_getattr(row, column, &cell.isnull);
  return cell;
}

// Fills `cells` from the first columns of `row`. The last comes first, so that the tuple is deformed once.
inline void read_slot_values(TupleTableSlot* row, std::span<NullableDatum> cells) {
  for (std::size_t i = cells.size(); i-- > 0;) cells[i] = get_slot_value(row, static_cast<AttrNumber>(i + 1));
}

// The location of a row version, whether or not it is still visible.
struct RowAddress {
  static RowAddress locate_slot(Relation table, const TupleTableSlot& row) {
    return {RelationGetRelid(table), ItemPointerGetBlockNumberNoCheck(&row.tts_tid),
            ItemPointerGetOffsetNumberNoCheck(&row.tts_tid)};
  }
  friend auto operator<=>(const RowAddress&, const RowAddress&) = default;

  Oid table;
  BlockNumber block;
  OffsetNumber offset;
};

// Reads row versions that the current transaction has written or replaced, which therefore cannot be pruned.
class RowFetcher {
 public:
  RowFetcher() = default;
  RowFetcher(const RowFetcher&) = delete;
  ~RowFetcher();

  // The result is valid until the next call.
  TupleTableSlot* fetch(RowAddress address);

 private:
  MemoryContext context_ = CurrentMemoryContext;
  std::optional<OpenRelation> table_;
  TupleTableSlot* row_ = nullptr;
};

// Whether an UPDATE deleted `row` in order to insert it into another partition.
bool is_moved_row(TupleTableSlot* row);

// The transaction, and the command ID of the active snapshot, which triggers that run further commands do not
// change.
using StatementId = std::pair<TransactionId, CommandId>;
StatementId get_statement_id();

// One change can fire a trigger twice: a move between partitions deletes and then inserts, and ON CONFLICT
// inserts and then updates. The first firing puts a value here, which the second can take within the same
// statement.
template <class Value>
class StatementLocalState {
 public:
  static void put(uint64_t key, Value value) {
    get_entries().insert_or_assign(key, Entry{get_statement_id(), std::move(value)});
  }

  static std::optional<Value> take(uint64_t key) {
    const auto found = get_entries().find(key);
    if (found == get_entries().end()) return std::nullopt;
    std::optional<Value> value;
    if (found->second.statement == get_statement_id()) value = std::move(found->second.value);
    get_entries().erase(found);
    return value;
  }

 private:
  struct Entry {
    StatementId statement;
    Value value;
  };

  static FlatMap<uint64_t, Entry>& get_entries() {
    static auto& entries =
        *new FlatMap<uint64_t, Entry>;  // never destroyed, since the server may exit from anywhere
    return entries;
  }
};

}  // namespace wordfilter::pg
