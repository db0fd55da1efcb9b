// Finds the keys that several documents have. That can happen if no unique index covers the key, as when it
// omits a partition key, or if several tables write to one links table. The links of such a key cannot be
// attributed to one document, so they are added but never removed, moved or recounted.
#pragma once

#include <optional>

#include "pg/triggers/tagging/links_table.h"

namespace wordfilter::pg {

// A table whose rows the links refer to.
struct DocumentTable {
  // The condition that a row `target` has the key in the row set `keys`, whose columns have `set_types`.
  String format_key_match(const LinksTable& links, std::span<const Oid> set_types) const;

  Oid table;
  Vector<std::optional<Column>> key;  // for each key column of the links, unless this table's rule omits it
};

// The main triggers of the rules that write to `links`.
Vector<TriggerConfig> find_rules_writing_to(Oid links);

class SharedKeyFinder {
 public:
  // `root` is the trigger that the user created, and `key` has the columns that it names.
  SharedKeyFinder(const TriggerConfig& root, const Vector<Column>& key, const LinksTable& links,
                  bool is_key_unique);

  bool may_share_keys() const { return !is_key_unique_ || tables_.size() > 1; }
  // The rule's own table, then those of other rules that write the same columns.
  const Vector<DocumentTable>& tables() const { return tables_; }

  // Those of `keys` that two rows of the rule's own table have.
  RowSet find_duplicate_keys(RowSet& keys);
  // Those of the `keys` of existing documents that another document has too.
  RowSet find_shared_keys(RowSet& keys);
  // Those of `keys` that any document still has, discounting one for each row of `ignored`.
  RowSet find_remaining_keys(RowSet& keys, RowSet& ignored);

 private:
  void add_keys_of_other_tables(RowSet& result, RowSet& keys);

  bool is_key_unique_;
  Vector<DocumentTable> tables_;
  SetStatement duplicates_;
  SetStatement remaining_;
  Vector<SetStatement> other_tables_;
};

}  // namespace wordfilter::pg
