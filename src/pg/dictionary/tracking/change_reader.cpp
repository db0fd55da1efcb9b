#include "pg/dictionary/tracking/change_reader.h"

#include <span>

#include "pg/dictionary/table/dictionary_table.h"

extern "C" {
#include <access/xact.h>
}

namespace wordfilter::pg::dict {

SnapshotSummary::SnapshotSummary(Snapshot snapshot)
    : xmax_(to_full_xid(snapshot->xmax)),
      current_xid_(get_current_xid()),
      command_(snapshot->curcid),
      local_writes_(get_local_write_version(snapshot->curcid)) {
  // A standby cannot tell transactions from subtransactions, and lists them all as the latter.
  const std::span running = snapshot->takenDuringRecovery ? std::span(snapshot->subxip, snapshot->subxcnt)
                                                          : std::span(snapshot->xip, snapshot->xcnt);
  for (const TransactionId xid : running)
    running_.push_back(xmax_ - static_cast<int32_t>(snapshot->xmax - xid));
  std::ranges::sort(running_);
}

std::optional<Xid> SnapshotSummary::find_first_difference(const SnapshotSummary& other) const {
  std::optional<Xid> first;
  const auto record_difference = [&](Xid xid) { first = std::min(first.value_or(xid), xid); };

  if (xmax_ != other.xmax_) record_difference(std::min(xmax_, other.xmax_));
  const auto [left, right] =
      std::mismatch(running_.begin(), running_.end(), other.running_.begin(), other.running_.end());
  if (left != running_.end()) record_difference(*left);
  if (right != other.running_.end()) record_difference(*right);
  if (current_xid_ != other.current_xid_ || local_writes_ != other.local_writes_) {
    if (current_xid_ != 0) record_difference(current_xid_);
    if (other.current_xid_ != 0) record_difference(other.current_xid_);
  }
  return first;
}

bool SnapshotSummary::is_behind(const SnapshotSummary& other) const {
  if (current_xid_ != 0 && current_xid_ == other.current_xid_ && command_ < other.command_) return true;
  // For a fixed xmax, the list of running transactions only shrinks.
  return xmax_ < other.xmax_ || (xmax_ == other.xmax_ && running_.size() > other.running_.size());
}

uint64_t SnapshotSummary::fingerprint() const {
  Fingerprint fingerprint;
  for (const Xid xid : running_) fingerprint.add(xid);
  return fingerprint.add(xmax_)
      .add(current_xid_)
      .add(local_writes_.edit_count)
      .add(local_writes_.command)
      .value();
}

bool ChangeLogReader::advance(const DictionaryTable& source, Snapshot snapshot) {
  record_read(source.relid(), snapshot->curcid);
  SnapshotSummary snapshot_summary(snapshot);
  const ChangeSummary summary = read_new_changes(source, snapshot, snapshot_summary);
  if (summary == ChangeSummary::everything) {
    changes_ = read_changes(source.relid(), source.columns().keys().type(), snapshot);
    source_version_ = source.version(nullptr);
    const uint64_t seen_version = source.version(snapshot);
    predates_source_ = seen_version != source_version_;
    if (predates_source_) {
      source_version_ =
          Fingerprint().add(source_version_).add(seen_version).add(snapshot_summary.fingerprint()).value();
    }
  }
  last_snapshot_ = std::move(snapshot_summary);
  return summary != ChangeSummary::none;
}

// Reads the log from the first transaction that the last snapshot saw differently.
ChangeLogReader::ChangeSummary ChangeLogReader::read_new_changes(const DictionaryTable& source,
                                                                 Snapshot snapshot,
                                                                 const SnapshotSummary& snapshot_summary) {
  if (!last_snapshot_ || predates_source_ || snapshot_summary.is_behind(*last_snapshot_))
    return ChangeSummary::everything;
  std::optional<Xid> first = snapshot_summary.find_first_difference(*last_snapshot_);
  // The server detects serialization conflicts only if the scan covers the range where concurrent writers
  // insert.
  if (IsolationIsSerializable())
    first = std::min(first.value_or(snapshot_summary.horizon()), snapshot_summary.horizon());
  if (!first) return ChangeSummary::none;

  Changes latest = read_changes(source.relid(), source.columns().keys().type(), snapshot, *first);
  const auto tracked = std::partition_point(changes_.cbegin(), changes_.cend(),
                                            [&](const Change& change) { return change.xid < *first; });
  if (std::equal(tracked, changes_.cend(), latest.cbegin(), latest.cend())) return ChangeSummary::none;
  if (sum_nonces(as_span(changes_).last(changes_.cend() - tracked), Granularity::epoch) !=
      sum_nonces(latest, Granularity::epoch)) {
    return ChangeSummary::everything;
  }
  changes_.erase(tracked, changes_.cend());
  std::move(latest.begin(), latest.end(), std::back_inserter(changes_));
  return ChangeSummary::rows;
}

}  // namespace wordfilter::pg::dict
