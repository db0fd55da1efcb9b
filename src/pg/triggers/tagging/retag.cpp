// The procedure retag. Each batch takes three steps, so that a run that changes little costs about as much as
// a query:
//
//   1. Match the documents without locks, and skip those whose stored links are current by a hash
//   (LinkFilter).
//   2. Compare the links of the others in SQL.
//   3. Lock the documents whose links differ, match and compare them again, and write the difference.
#include "base/bytes.h"
#include "base/interruptible.h"
#include "base/maps.h"
#include "pg/server/function_call.h"
#include "pg/server/text.h"
#include "pg/triggers/batches.h"
#include "pg/triggers/tagging/link_cleanup.h"
#include "pg/triggers/tagging/tag_rule.h"

extern "C" {
#include <catalog/pg_type.h>
#include <utils/lsyscache.h>
}

namespace wordfilter::pg {
namespace {

struct RetagOptions {
  bool prunes;
  std::optional<Vector<String>> entity_keys;
};

struct RetagTotals {
  uint64_t document_count = 0;
  LinkCounts links;
  bool may_have_orphans = false;
};

// The entities that the argument `keys` names, or all of them.
class EntityFilter {
 public:
  EntityFilter(const KeyCodec& codec, const LinksTable& links, const std::optional<Vector<String>>& keys)
      : is_less_{codec} {
    if (!keys) return;
    // The parser calls the type's input function, before any statement is checked.
    require_trusted_type(codec.type(), get_link_writer_role(links.documents_owner, links.table));
    for (const String& key : *keys) {
      encoded_keys_.push_back(encode_key(call_postgres([&] {
        Oid input = InvalidOid;
        Oid parameter = InvalidOid;
        getTypeInputInfo(codec.type(), &input, &parameter);
        return OidInputFunctionCall(input, const_cast<char*>(key.c_str()), parameter, -1);
      })));
    }
    sort_interruptible(encoded_keys_, is_less_);
    const Oid type = links.entity.base_type;
    const auto format_key = [&](const String& key) {
      return format_cast(format_cast(quote_sql_literal(key), codec.type()), type);
    };
    sql_array_ =
        concat("ARRAY[", keys->empty() ? format_cast("NULL", type) : join(*keys, ", ", format_key), "]");
  }

  // Empty if all entities pass.
  const String& sql_array() const { return sql_array_; }

  void filter_mentions(Mentions& mentions) const {
    if (sql_array_.empty()) return;
    mentions.erase_if([&](const Mentions::Entity& entity) {
      return !std::binary_search(encoded_keys_.begin(), encoded_keys_.end(), encode_key(entity.key),
                                 is_less_);
    });
  }

 private:
  struct KeyLess {
    bool operator()(const String& left, const String& right) const { return codec.compare(left, right) < 0; }
    const KeyCodec& codec;
  };

  String encode_key(Datum key) const {
    KeyCodec::Buffer buffer;
    return String(is_less_.codec.encode(key, buffer));
  }

  KeyLess is_less_;
  Vector<String> encoded_keys_;
  String sql_array_;
};

// Whether equal values of the column have equal bytes, unlike 1.0 and 1.00.
bool has_canonical_bytes(const Column& column) {
  constexpr Oid kTypes[] = {INT2OID,      INT4OID,        INT8OID, UUIDOID,    DATEOID,
                            TIMESTAMPOID, TIMESTAMPTZOID, TEXTOID, VARCHAROID, BYTEAOID};
  return std::ranges::contains(kTypes, column.base_type) &&
         (!OidIsValid(column.collation) ||
          call_postgres([&] { return get_collation_isdeterministic(column.collation); }));
}

bool has_same_encoding(const KeyCodec& codec, const Column& column) {
  return codec.type() == column.base_type ||
         (codec.is_integer() && column.has_type_category(TypeCategory::integer));
}

uint64_t hash_value(const KeyCodec& codec, Datum value, uint64_t seed = 0) {
  if (codec.is_integer() && seed == 0) return value;
  KeyCodec::Buffer buffer;
  return hash_bytes(codec.encode(value, buffer), seed);
}

// The condition for the links of a batch's documents; nullopt unless those are a range of indexed keys.
std::optional<String> format_link_range(const TagRule& rule, const Batch& batch) {
  if (batch.has_where_clause || !rule.links.has_key_index || batch.order.size() < rule.key.size())
    return std::nullopt;
  Vector<String> columns;
  for (const Column& sort_column : as_span(batch.order).first(rule.key.size())) {
    const auto key_column = std::ranges::find(rule.key, sort_column.name, &Column::name);
    if (key_column == rule.key.end()) return std::nullopt;
    const LinkColumn& column = rule.links.key[key_column - rule.key.begin()];
    if (column.collation != sort_column.collation) return std::nullopt;
    columns.push_back(column.qualified_name);
  }
  return batch.format_range(columns);
}

// A hash table of the links in a batch's range of keys. Where the types or the indexes rule it out, or the
// links exceed kMaxLinks, it reports no document as current, and all are compared in SQL.
class LinkFilter {
 public:
  // `entities` and `prunes` are as for LinkComparison.
  LinkFilter(const TagRule& rule, const Batch& batch, const KeyCodec& entity_codec, const String& entities,
             bool prunes)
      : table_(rule.links), entity_codec_(entity_codec), prunes_(prunes) {
    for (std::size_t i = 0; i < rule.key.size(); ++i) {
      if (!has_canonical_bytes(rule.key[i])) return;
      if (!has_same_encoding(key_codecs_.emplace_back(rule.key[i].type, rule.key[i].collation),
                             table_.key[i]))
        return;
    }
    if (!has_same_encoding(entity_codec, table_.entity)) return;
    if (const std::optional<String> range = format_link_range(rule, batch)) {
      is_usable_ = true;
      table_.run_as_writer(
          [&] { read_links(concat(*range, " AND ", table_.format_entity_filter(entities))); });
    }
  }

  bool has_current_links(const Document& document, const Mentions& mentions) {
    if (!is_usable_) return false;
    const auto found = documents_.find(hash_key(as_span(document.key)));
    if (found == documents_.end()) return mentions.empty();
    visited_count_ += std::exchange(found->second.is_visited, true) ? 0 : 1;

    Vector<Link>& stored = document_links_;
    stored.clear();
    for (uint32_t i = found->second.head; i != kNoLink; i = links_[i].next) stored.push_back(links_[i]);
    sort_interruptible(as_span(stored), [](const Link& left, const Link& right) {
      return left.entity_hash < right.entity_hash;
    });
    std::ptrdiff_t unmatched_count = std::ranges::count(stored, true, &Link::is_automatic);
    for (const Mentions::Entity& entity : mentions.entities()) {
      const uint64_t hash = hash_value(entity_codec_, entity.key);
      auto link = std::ranges::lower_bound(stored, hash, {}, &Link::entity_hash);
      if (link == stored.end() || link->entity_hash != hash) return false;
      for (; link != stored.end() && link->entity_hash == hash; ++link) {
        if (!link->is_automatic) continue;
        if (table_.count && link->count != entity.count) return false;
        --unmatched_count;
      }
    }
    return unmatched_count == 0 || !prunes_;
  }

  // Whether has_current_links has been called for the document of every link in the range.
  bool has_visited_all() const { return is_usable_ && visited_count_ == documents_.size(); }

 private:
  static constexpr uint32_t kNoLink = UINT32_MAX;
  // About 100 MB. Only a far larger batch than the default has more.
  static constexpr std::size_t kMaxLinks = 4'000'000;

  struct Link {
    uint64_t entity_hash;
    int32_t count;  // -1 if it is NULL or out of range
    uint32_t next;  // index of another link of the same document
    bool is_automatic;
  };
  struct LinkList {
    uint32_t head = kNoLink;
    bool is_visited = false;
  };

  void read_links(const String& condition) {
    const String sql =
        concat("SELECT ", table_.format_key_columns(), ", ", table_.entity.qualified_name, ", ",
               table_.format_scope_filter(), ", ", table_.count ? table_.count->qualified_name : "NULL",
               " FROM ", table_.format_from_item(), " WHERE ", condition);
    const std::size_t width = table_.key.size();
    SmallVector<NullableDatum, 8> cells(width + 3);
    LinkList* list = nullptr;
    uint64_t previous_hash = 0;
    SetStatement(sql).for_each_row({}, [&](TupleTableSlot* row) {
      is_usable_ &= links_.size() < kMaxLinks;
      read_slot_values(row, as_span(cells));
      const auto [entity, is_automatic, count] = std::tie(cells[width], cells[width + 1], cells[width + 2]);
      const std::span<const NullableDatum> key = as_span(cells).first(width);
      if (!is_usable_ || std::ranges::any_of(key, &NullableDatum::isnull)) return;
      // An index scan returns a document's links consecutively.
      const uint64_t hash = hash_key(key);
      if (std::exchange(previous_hash, hash) != hash || list == nullptr) list = &documents_[hash];
      if (entity.isnull) return;
      const int64_t number = count.isnull ? -1 : DatumGetInt64(count.value);
      links_.push_back({hash_value(entity_codec_, entity.value),
                        std::in_range<int32_t>(number) ? static_cast<int32_t>(number) : -1,
                        std::exchange(list->head, static_cast<uint32_t>(links_.size())),
                        !is_automatic.isnull && DatumGetBool(is_automatic.value)});
    });
  }

  uint64_t hash_key(std::span<const NullableDatum> key) const {
    if (key.size() == 1) return hash_value(key_codecs_[0], key[0].value);
    uint64_t hash = 1;
    for (std::size_t i = 0; i < key.size(); ++i) hash = hash_value(key_codecs_[i], key[i].value, hash | 1);
    return hash;
  }

  const LinksTable& table_;
  KeyCodec entity_codec_;
  SmallVector<KeyCodec, 2> key_codecs_;
  bool prunes_;
  bool is_usable_ = false;
  Vector<Link> links_;
  HashMap<uint64_t, LinkList> documents_;
  std::size_t visited_count_ = 0;
  Vector<Link> document_links_;  // reused by has_current_links
};

class BatchTagger {
 public:
  BatchTagger(const Batch& batch, const RetagOptions& options)
      : batch_(batch),
        rule_(batch.trigger),
        prunes_(options.prunes),
        entity_codec_(get_entity_codec(rule_, open_dictionary_for_writer(rule_.dictionary, rule_.owner))),
        entities_(entity_codec_, rule_.links, options.entity_keys),
        comparison_(rule_.links, prunes_, entities_.sql_array()) {}

  void run(RetagTotals& totals) {
    LinkFilter filter(rule_, batch_, entity_codec_, entities_.sql_array(), prunes_);
    ExpectedLinks expected(rule_);
    uint64_t document_count = 0;
    for_each_document(batch_.format_filter(), {}, [&](const Document& document, const Mentions& mentions) {
      ++document_count;
      if (!filter.has_current_links(document, mentions)) add_expected(expected, document, mentions);
    });
    totals.document_count += document_count;
    if (std::optional<RowSet> stale_keys = find_stale_keys(expected))
      rewrite_links(*stale_keys, totals.links);

    // A resumed call has not seen the links of the earlier batches.
    totals.may_have_orphans |= !filter.has_visited_all() || (batch_.is_first && !batch_.previous_key.empty());
    const bool prunes_orphans =
        batch_.is_last() && prunes_ && !batch_.has_where_clause && totals.may_have_orphans;
    const uint64_t orphan_count = prunes_orphans ? delete_orphaned_links(rule_, entities_.sql_array()) : 0;
    totals.links.removed += orphan_count;
    // The last batch is empty if the one before it ended with the table.
    if (document_count > 0 || orphan_count > 0 || batch_.is_first) report_progress(totals);
  }

 private:
  template <class Visitor>
  void for_each_document(const String& condition, SetStatement::Tables sets, Visitor visit) {
    SetStatement(
        concat("SELECT ", format_select_list<Document>(rule_), " FROM ", batch_.table, " WHERE ", condition))
        .for_each_row(sets, [&](TupleTableSlot* row) {
          const Document document(rule_, make_positional_reader(row));
          if (!document.has_key()) return;
          Mentions mentions(rule_, document);
          entities_.filter_mentions(mentions);
          visit(document, mentions);
        });
  }

  void add_expected(ExpectedLinks& expected, const Document& document, const Mentions& mentions) const {
    if (prunes_ || !mentions.empty()) expected.add(document, mentions);
  }

  // The keys of the documents whose links differ from `expected`; nullopt if there are none.
  std::optional<RowSet> find_stale_keys(ExpectedLinks& expected) {
    std::optional<RowSet> keys;
    if (expected.empty()) return keys;
    rule_.links.run_as_writer([&] {
      LinkDiff diff = rule_.compare_links(comparison_, expected.keys(), expected.links());
      if (diff.empty()) return;
      const String columns = join_indexes(rule_.key.size(), ", ", [&](std::size_t i) {
        return format_cast(format_set_column("links", i), rule_.key[i].base_type);
      });
      keys =
          SetStatement(
              concat("SELECT DISTINCT ", columns,
                     " FROM (TABLE missing UNION ALL TABLE surplus UNION ALL TABLE miscounted) AS links"))
              .query({{"missing", diff.missing}, {"surplus", diff.surplus}, {"miscounted", diff.miscounted}});
    });
    return keys;
  }

  // Locks the documents first. Otherwise a concurrent update could commit before the links of its old text
  // do.
  void rewrite_links(RowSet& keys, LinkCounts& totals) {
    // The name of the set must not hide a table that where_clause names.
    const String is_listed = concat(
        "EXISTS (SELECT FROM wordfilter_keys WHERE ",
        join_indexes(rule_.key.size(), " AND ",
                     [&](std::size_t i) {
                       return concat(format_target_column(rule_.key[i]),
                                     format_comparison_operator(rule_.key[i].base_type, Comparison::equal),
                                     format_set_column("wordfilter_keys", i));
                     }),
        ")");
    RowSet locked =
        SetStatement(concat("SELECT ", rule_.format_key_columns(), " FROM ", format_only_table(rule_.table),
                            " AS target WHERE ", is_listed, " ORDER BY ", rule_.format_key_columns(),
                            " FOR NO KEY UPDATE OF target"))
            .query({{"wordfilter_keys", keys}});

    // A new snapshot sees the updates that the lock waited for, and the dictionary that they saw.
    ExpectedLinks expected(rule_);
    for_each_document(is_listed, {{"wordfilter_keys", locked}},
                      [&](const Document& document, const Mentions& mentions) {
                        add_expected(expected, document, mentions);
                      });
    if (expected.empty()) return;
    rule_.links.run_as_writer([&] {
      LinkDiff diff = rule_.compare_links(comparison_, expected.keys(), expected.links());
      const LinkCounts counts = rule_.writer.apply_diff(diff);
      totals.added += counts.added;
      totals.removed += counts.removed;
    });
  }

  void report_progress(const RetagTotals& totals) const {
    call_postgres([&] {
      ereport(NOTICE, errmsg("articles read: " UINT64_FORMAT ", links added to \"%s\": " UINT64_FORMAT
                             ", removed: " UINT64_FORMAT,
                             totals.document_count, get_rel_name(rule_.links.table), totals.links.added,
                             totals.links.removed));
    });
  }

  const Batch& batch_;
  TagRule rule_;
  bool prunes_;
  KeyCodec entity_codec_;
  EntityFilter entities_;
  LinkComparison comparison_;
};

}  // namespace

WORDFILTER_FUNCTION(retag) {
  BatchJob job{"retag", TriggerKind::tag, DatumGetObjectId(get_required_arg(fcinfo, 0, "articles")),
               DatumGetInt32(get_required_arg(fcinfo, 2, "batch_size"))};
  RetagOptions options{DatumGetBool(get_required_arg(fcinfo, 1, "prune")), {}};
  if (options.prunes) job.arguments += ", prune => true";
  if (!PG_ARGISNULL(3)) {
    options.entity_keys = get_array_strings(PG_GETARG_DATUM(3), "keys");
    job.arguments += concat(", keys => ARRAY[", join(*options.entity_keys, ", ", quote_sql_literal),
                            "]::pg_catalog.text[]");
  }
  if (!PG_ARGISNULL(4)) {
    job.where_clause = get_varlena_bytes(PG_GETARG_DATUM(4));
    job.arguments += ", where_clause => " + quote_sql_literal(*job.where_clause);
  }

  RetagTotals totals;
  run_in_batches(fcinfo, job, [&](const Batch& batch) {
    if (batch.is_first) totals = {};
    BatchTagger(batch, options).run(totals);
  });
  PG_RETURN_VOID();
}

}  // namespace wordfilter::pg
