// A registered table and its partitions: validation, the version of their catalog rows, privilege checks, and
// scans of their entries. The scans use the table access method directly, so that no user code or policy
// runs.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/bytes.h"
#include "pg/dictionary/table/columns.h"
#include "pg/dictionary/table/registration.h"
#include "pg/server/boundary.h"

extern "C" {
#include <access/attnum.h>
#include <utils/snapshot.h>
}

namespace wordfilter::pg::dict {

// An incremental 64-bit hash.
class Fingerprint {
 public:
  Fingerprint& add(std::string_view bytes) {
    value_ = hash_bytes(bytes, value_);
    return *this;
  }
  Fingerprint& add(uint64_t number) { return add({reinterpret_cast<const char*>(&number), sizeof number}); }

  uint64_t value() const { return value_; }

 private:
  uint64_t value_ = 0;
};

// Throws a ValidationError unless the table is registered.
void check_registered(Oid relid);

// Throws a ValidationError if changes to the table or one of its partitions cannot be tracked.
void check_trackable(Oid relid);

class DictionaryTable {
 public:
  struct Member {
    Oid relid;
    bool has_rows;  // false for a partitioned table
    Columns columns;
  };

  // Takes AccessShareLock on the tables. Throws a ValidationError if they are not a usable dictionary.
  explicit DictionaryTable(Oid relid);

  Oid relid() const { return members_.front().relid; }
  const Registration& registration() const { return registration_; }
  const Columns& columns() const { return members_.front().columns; }
  const Vector<Member>& members() const { return members_; }

  // Whether a relcache invalidation of `relid` makes this object stale.
  bool depends_on(Oid relid) const;
  void lock() const;

  // A hash of everything outside the change log that determines the entries, as `snapshot` sees the catalogs.
  uint64_t version(Snapshot snapshot) const;

 private:
  Registration registration_;
  Vector<Member> members_;
  Oid log_;
};

// Takes the locks on TOAST tables and indexes that read_entries would take during its scan.
void lock_toast_tables(const DictionaryTable& source);

// The size of the tables on disk, without their indexes.
uint64_t get_table_size(const DictionaryTable& source);

UnconvertibleRows read_entries(const DictionaryTable& source, Snapshot snapshot, const EntryVisitor& visit);

// Finds the entries of single keys, through a B-tree on each of the tables.
class KeyLookup {
 public:
  explicit KeyLookup(const DictionaryTable& source);

  static bool has_key_index(Relation table, AttrNumber key);

  bool is_possible() const { return is_possible_; }
  // Returns false as Columns::for_each_entry does.
  bool read_entries(std::string_view key, Snapshot snapshot, const EntryVisitor& visit) const;

 private:
  struct Index {
    const DictionaryTable::Member* table;
    Oid relid;
    Oid collation;
    Oid equality;  // a function
  };

  bool add_index(const DictionaryTable::Member& member);

  Vector<Index> indexes_;
  bool is_possible_ = true;
};

// Matching needs USAGE on the schema, and SELECT on the table or on all of `columns`, which must then be
// non-empty.
bool can_read_dictionary(Oid relid, std::span<const AttrNumber> columns, Oid role = GetUserId());
void require_read_privilege(Oid relid, std::span<const AttrNumber> columns, Oid role = GetUserId());

// Wraps check_enable_rls, which raises an error if policies apply and row_security is off.
bool are_policies_applied(Oid relid, Oid role);

}  // namespace wordfilter::pg::dict
