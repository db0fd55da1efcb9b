// Compares and writes the links of many documents at once, with ordinary SQL, so that the table's
// constraints, triggers, rules and partitions all apply. Call these inside LinksTable::run_as_writer.
#pragma once

#include <cstdint>

#include "pg/triggers/tagging/links_table.h"

namespace wordfilter::pg {

// Three sets of links.
struct LinkDiff {
  bool empty() const { return missing.empty() && surplus.empty() && miscounted.empty(); }

  RowSet missing;
  RowSet surplus;
  RowSet miscounted;
};

struct LinkCounts {
  uint64_t added = 0;
  uint64_t removed = 0;
};

// Finds how stored links differ from the expected ones. A link whose origin is not automatic counts as
// stored, and never as surplus or miscounted.
class LinkComparison {
 public:
  // With `prunes`, a stored link is surplus if the expected set does not list it; otherwise only if it is
  // listed with a count of 0. Only links to the SQL array `entities` are compared, unless that is empty.
  LinkComparison(const LinksTable& links, bool prunes, const String& entities = {});

  LinkDiff compare(RowSet& keys, RowSet& expected);

 private:
  const LinksTable& links_;
  SetStatement query_;
};

class LinkWriter {
 public:
  explicit LinkWriter(const LinksTable& links);

  // Those of `keys` that have a link.
  RowSet select_linked_keys(RowSet& keys);

  // Does not look for stored links. If LinksTable::supports_on_conflict, those are left unchanged.
  uint64_t insert_links(RowSet& links);
  void delete_links(RowSet& keys, LinkScope scope);
  // Applies all `moves` at once, so that a document may take the key that another one vacates.
  void move_links(RowSet& moves);
  LinkCounts apply_diff(LinkDiff& diff);

 private:
  struct EntityLock {
    Oid table;
    SetStatement query;
  };

  void lock_entities(RowSet& links);

  const LinksTable& links_;
  SetStatement select_linked_;
  SetStatement insert_;
  SetStatement insert_missing_;  // the same SQL, planned for the types of the table's own columns
  SetStatement delete_listed_;
  SetStatement delete_all_;
  SetStatement delete_automatic_;
  SetStatement update_counts_;
  SetStatement move_;
  SetStatement delete_colliding_;
  SetStatement reinsert_;
  SetStatement cast_links_;
  Vector<EntityLock> entity_locks_;
};

}  // namespace wordfilter::pg
