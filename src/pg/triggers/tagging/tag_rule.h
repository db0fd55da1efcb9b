// An auto_tag rule, resolved against its tables, and the links that it expects a document to have.
#pragma once

#include "pg/triggers/rule.h"
#include "pg/triggers/tagging/link_writer.h"
#include "pg/triggers/tagging/shared_keys.h"

namespace wordfilter::pg {

// When an index guarantees that the documents' keys are unique.
enum class KeyUniqueness : uint8_t { always, at_commit, unchecked };

struct TagRule : Rule {
  explicit TagRule(Oid trigger);

  bool depends_on(Oid relid) const;

  // The key columns of the documents' table, whose alias is `target`.
  String format_key_columns() const { return join(key, ", ", format_target_column); }

  // Call these two inside LinksTable::run_as_writer. They spare the links of keys that other documents have
  // too. `ignored` is as in SharedKeyFinder::find_remaining_keys.
  void delete_links(RowSet& keys, RowSet& ignored, LinkScope scope);
  LinkDiff compare_links(LinkComparison& query, RowSet& keys, RowSet& expected);

  Vector<Column> key;
  KeyUniqueness uniqueness;
  // The rule's statement trigger fires for every statement that can write to the table.
  bool has_statement_triggers;
  // A user's AFTER trigger may read a row's links before that.
  bool has_user_after_triggers;
  LinksTable links;
  LinkWriter writer;
  LinkComparison comparison;
  SharedKeyFinder shared_keys;

 private:
  explicit TagRule(const TriggerConfig& config) : TagRule(config, get_root_config(config)) {}
  TagRule(const TriggerConfig& config, const TriggerConfig& root);
};

// The values of a row that tagging reads.
struct Document : RowTexts {
  // Calls `read_column` as RowTexts does, and then for each key column.
  template <class ColumnReader>
  Document(const TagRule& rule, ColumnReader&& read_column) : RowTexts(rule, read_column) {
    for (const Column& column : rule.key) key.push_back(read_column(column));
  }

  // A document whose key has a NULL has no links.
  bool has_key() const { return std::ranges::none_of(key, &NullableDatum::isnull); }

  SmallVector<NullableDatum, 4> key;
};

// Throws unless the dictionary has a key of a type that links can hold.
const KeyCodec& get_entity_codec(const Rule& rule, const Dictionary& dictionary);

// The distinct entities that a document mentions.
class Mentions {
 public:
  struct Entity {
    Datum key;  // in the current memory context
    int32_t count;
  };

  // An entity that only `old_version` mentions gets a count of 0.
  Mentions(const TagRule& rule, const Document& document, const Document* old_version = nullptr);

  Oid key_type() const { return key_type_; }
  std::span<const Entity> entities() const { return as_span(entities_); }
  bool empty() const { return entities_.empty(); }

  template <class Predicate>
  void erase_if(Predicate predicate) {
    entities_.erase(std::remove_if(entities_.begin(), entities_.end(), predicate), entities_.end());
  }

 private:
  Oid key_type_ = InvalidOid;
  SmallVector<Entity, 16> entities_;
};

// The keys of some documents, and the links that they should have.
class ExpectedLinks {
 public:
  explicit ExpectedLinks(const TagRule& rule) : rule_(rule) {}

  void add(const Document& document, const Mentions& mentions);

  bool empty() const { return !keys_; }
  // Precondition: `!empty()`.
  RowSet& keys() { return keys_.value(); }
  RowSet& links() { return links_.value(); }

 private:
  const TagRule& rule_;
  MemoryContext context_ = CurrentMemoryContext;
  std::optional<RowSet> keys_;
  std::optional<RowSet> links_;
};

}  // namespace wordfilter::pg
