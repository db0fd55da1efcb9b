// The table wordfilter.change_log, from which a snapshot learns the state of each dictionary: appending,
// reading and compaction. docs/tracking.md explains the algorithm.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "pg/server/boundary.h"

extern "C" {
#include <access/transam.h>
#include <utils/snapshot.h>
}

namespace wordfilter::pg::dict {

// A full transaction ID, which does not wrap around and so compares as an integer.
using Xid = uint64_t;

// Which rows may have changed, from coarsest to finest.
enum class Granularity : uint8_t { epoch, scope, key };

struct Change {
  Xid xid = 0;  // not packed
  uint64_t nonce = 0;
  Granularity granularity = Granularity::epoch;
  Oid key_type = InvalidOid;
  String payload = {};  // the key or the scope

  friend bool operator==(const Change& left, const Change& right) { return left.nonce == right.nonce; }
};

using Changes = Vector<Change>;

// An order-independent hash of the changes whose granularity is `finest` or coarser.
template <class Range>
uint64_t sum_nonces(const Range& changes, Granularity finest) {
  uint64_t sum = 0;
  for (const Change& change : changes) sum += change.granularity <= finest ? change.nonce : 0;
  return sum;
}

// The serialized form, for images and the history.
void pack_change(String& packed, const Change& change);
Changes unpack_changes(std::string_view packed);

Xid to_full_xid(TransactionId xid);

// The top-level transaction's ID, or 0 if it has none.
Xid get_current_xid();

// The record count above which a dictionary's log is compacted and its base image rebuilt. Each record adds a
// small cost to every edit; a rebuild has a large cost once.
inline constexpr std::size_t kMaxBacklog = 1024;

// A change to a longer key or scope is logged at a coarser granularity, so that no record needs TOAST.
inline constexpr std::size_t kMaxPayloadSize = 1000;

enum class RecordKind : char {
  key = 'k',      // the rows of one key changed
  scope = 's',    // any row of one scope may have changed
  epoch = 'e',    // any row may have changed
  reset = 'r',    // an epoch that supersedes all earlier records of its transaction
  history = 'h',  // no change, but some of the records that a compaction deleted
};

Oid find_change_log_table();

// The record becomes visible together with the rows that `command` wrote.
void append_record(Oid dictionary, CommandId command, RecordKind kind, Oid key_type = InvalidOid,
                   std::string_view payload = {});

// The visible, non-superseded records of transactions from `first` on, oldest first. A key that is not of
// `key_type` counts as an epoch.
Changes read_changes(Oid dictionary, Oid key_type, Snapshot snapshot, Xid first = FirstNormalTransactionId);

// Undoes compactions, latest first, until the epoch nonces of `changes` sum to `epochs`, and returns the
// restored records. Returns nullopt if the retained history leads to no such state.
std::optional<Changes> read_compacted_changes(Oid dictionary, Oid key_type, Snapshot snapshot,
                                              const Changes& changes, uint64_t epochs);

// Precondition: the transaction is about to commit, and reads no dictionary again. Neither function waits for
// a lock on a record.
void compact_if_long(Oid dictionary);
void delete_superseded_records(Oid dictionary);

void delete_all_records(Oid dictionary);

}  // namespace wordfilter::pg::dict
