// Follows one dictionary's change log from one snapshot to the next. It compares the two snapshots, and reads
// only the records of the transactions whose visibility may differ.
#pragma once

#include <cstdint>
#include <optional>

#include "pg/dictionary/table/dictionary_table.h"
#include "pg/dictionary/tracking/change_log.h"
#include "pg/dictionary/tracking/change_writer.h"

namespace wordfilter::pg::dict {

// The visibility information of a snapshot, in a form that outlives it and can be compared.
class SnapshotSummary {
 public:
  explicit SnapshotSummary(Snapshot snapshot);

  // All transactions before this ID had ended.
  Xid horizon() const { return running_.empty() ? xmax_ : running_.front(); }

  // The lowest transaction ID whose records the two snapshots may see differently; nullopt if there is none.
  std::optional<Xid> find_first_difference(const SnapshotSummary& other) const;

  // Whether `other` sees a command that this snapshot does not.
  bool is_behind(const SnapshotSummary& other) const;

  // Equal for two summaries that have no difference.
  uint64_t fingerprint() const;

 private:
  Xid xmax_;                      // this and all later IDs count as running
  SmallVector<Xid, 16> running_;  // ascending
  Xid current_xid_;               // 0 if the transaction has none
  CommandId command_;
  LocalWriteVersion local_writes_;
};

// A dictionary as one snapshot sees it.
struct SnapshotState {
  const DictionaryTable& source;
  Snapshot snapshot;
  uint64_t source_version;
  const Changes& changes;
};

class ChangeLogReader {
 public:
  // Returns false if this snapshot sees the same rows as the last one.
  bool advance(const DictionaryTable& source, Snapshot snapshot);

  // Makes the next advance read the whole log, because the table's definition may have changed.
  void invalidate() { last_snapshot_.reset(); }

  // The snapshot is that of the last advance.
  SnapshotState get_state(const DictionaryTable& source, Snapshot snapshot) const {
    return {source, snapshot, source_version_, changes_};
  }

  // Whether the snapshot predates a TRUNCATE, a `register` or other DDL. The log does not describe what it
  // sees.
  bool predates_source() const { return predates_source_; }

 private:
  enum class ChangeSummary { none, rows, everything };

  ChangeSummary read_new_changes(const DictionaryTable& source, Snapshot snapshot,
                                 const SnapshotSummary& snapshot_summary);

  std::optional<SnapshotSummary> last_snapshot_;
  Changes changes_;  // as last_snapshot_ sees them
  uint64_t source_version_ = 0;
  bool predates_source_ = false;
};

}  // namespace wordfilter::pg::dict
