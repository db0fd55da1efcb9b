#include "pg/triggers/tagging/tag_rule.h"

#include "base/interruptible.h"
#include "base/maps.h"
#include "pg/catalog/citus.h"

extern "C" {
#include <catalog/pg_trigger.h>
#include <catalog/pg_type.h>
#include <storage/lmgr.h>
#include <utils/lsyscache.h>
}

namespace wordfilter::pg {
namespace {

// Renaming a column of the links table changes the configuration, so it is read again under that table's
// lock.
TriggerConfig read_config_under_lock(Oid trigger) {
  const Oid links = citus::find_colocated_links(read_trigger_config(trigger));
  call_postgres([&] { LockRelationOid(links, AccessShareLock); });
  return read_trigger_config(trigger);
}

Vector<Column> get_key_columns(const TriggerConfig& config) {
  Vector<Column> columns;
  for (const char* name : config.get_all("key"))
    require_stored(columns.emplace_back(get_column(config.table, name)));
  return columns;
}

KeyUniqueness get_key_uniqueness(const TriggerConfig& root) {
  KeyUniqueness best = KeyUniqueness::unchecked;
  for (const Index& index : list_indexes(root.table)) {
    const auto is_key = [&](const Column& column) { return root.has("key", column.name); };
    if (index.is_unique && std::ranges::all_of(index.columns, is_key))
      best = std::min(best, index.is_deferrable ? KeyUniqueness::at_commit : KeyUniqueness::always);
  }
  return best;
}

// A statement fires the statement triggers of only the table that it names.
bool has_enabled_statement_trigger(Oid table) {
  return std::ranges::any_of(list_rule_triggers(table), [](const TriggerConfig& config) {
    return config.kind == TriggerKind::tag_statement &&
           (config.enabled == TRIGGER_FIRES_ON_ORIGIN || config.enabled == TRIGGER_FIRES_ALWAYS);
  });
}

bool has_earlier_statement_trigger(Oid table) {
  const Vector<String> names = list_user_triggers(table, TRIGGER_TYPE_AFTER, TRIGGER_TYPE_STATEMENT);
  return !names.empty() && std::ranges::any_of(list_rule_triggers(table), [&](const TriggerConfig& config) {
    return config.kind == TriggerKind::tag_statement && names.front() < config.name;
  });
}

struct MentionCount {
  int64_t integer_key;
  std::string_view encoded_key;  // if the key is not an integer; in the current memory context
  int32_t count;
};

using MentionCounts = SmallVector<MentionCount, 32>;

void count_entries(MentionCounts& counts, const KeyCodec& codec, std::span<const match::EntryRef> entries,
                   int32_t count) {
  for (const match::EntryRef entry : entries) {
    poll_interrupts(counts.size());
    const std::optional<std::string_view> key = entry.key();
    if (!key) continue;
    if (codec.is_integer()) {
      counts.push_back({codec.to_integer(*key), {}, count});
    } else {
      auto* copy = static_cast<char*>(call_postgres([&] { return palloc(key->size()); }));
      counts.push_back({0, {copy, key->copy(copy, key->size())}, count});
    }
  }
}

// Each mention counts as `weight`. Returns the codec of the dictionary's keys.
KeyCodec count_mentions(MentionCounts& counts, const TagRule& rule, const Document& document,
                        int32_t weight) {
  const RowSearch search(rule, document);
  const KeyCodec& codec = get_entity_codec(rule, search.dictionary);
  const auto count_matches = [&](const StringMatches& passage) {
    // Many entities may share a name that the text repeats, so each group of entries is expanded only once.
    HashMap<const match::EntryRef*, std::pair<std::size_t, int32_t>> groups;
    for (const match::Match& match : passage.matches) {
      const auto entries = search.dictionary.get_entries(match);
      if (match.is_group && entries.size() > 1) {
        groups.try_emplace(entries.data(), entries.size(), 0).first->second.second += weight;
      } else {
        count_entries(counts, codec, entries, weight);
      }
    }
    for (const auto& [first, size_and_count] : groups)
      count_entries(counts, codec, {first, size_and_count.first}, size_and_count.second);
  };
  for (std::size_t i = 0; i < document.texts.size(); ++i) {
    if (!document.texts[i].isnull)
      search.for_each_matched_string({document.texts[i].value, rule.texts[i].body_type}, count_matches);
  }
  return codec;
}

}  // namespace

TagRule::TagRule(Oid trigger) : TagRule(read_config_under_lock(trigger)) {}

TagRule::TagRule(const TriggerConfig& config, const TriggerConfig& root)
    : Rule(config, root),
      key(get_key_columns(config)),
      uniqueness(get_key_uniqueness(root)),
      has_statement_triggers(std::ranges::all_of(table_and_ancestors, has_enabled_statement_trigger)),
      has_user_after_triggers(!list_user_triggers(table, TRIGGER_TYPE_AFTER, TRIGGER_TYPE_ROW).empty() ||
                              std::ranges::any_of(table_and_ancestors, has_earlier_statement_trigger)),
      links(config, root),
      writer(links),
      comparison(links, /*prunes=*/links.origin.has_value()),
      shared_keys(root, key, links, uniqueness != KeyUniqueness::unchecked) {}

bool TagRule::depends_on(Oid relid) const {
  return Rule::depends_on(relid) || relid == links.table ||
         std::ranges::contains(shared_keys.tables(), relid, &DocumentTable::table) ||
         std::ranges::contains(links.entity_foreign_keys, relid, &ForeignKey::referenced_table);
}

void TagRule::delete_links(RowSet& keys, RowSet& ignored, LinkScope scope) {
  if (!shared_keys.may_share_keys()) return writer.delete_links(keys, scope);
  // Looking for a key among the documents may take a scan of each partition.
  RowSet linked = writer.select_linked_keys(keys);
  if (linked.empty()) return;
  RowSet remaining = shared_keys.find_remaining_keys(linked, ignored);
  links.exclude_keys(linked, remaining);
  writer.delete_links(linked, scope);
}

LinkDiff TagRule::compare_links(LinkComparison& query, RowSet& keys, RowSet& expected) {
  LinkDiff diff = query.compare(keys, expected);
  if (shared_keys.may_share_keys() && !(diff.surplus.empty() && diff.miscounted.empty())) {
    RowSet shared = shared_keys.find_shared_keys(keys);
    links.exclude_keys(diff.surplus, shared);
    links.exclude_keys(diff.miscounted, shared);
  }
  return diff;
}

const KeyCodec& get_entity_codec(const Rule& rule, const Dictionary& dictionary) {
  const KeyCodec& codec = dictionary.keys();
  if (codec.is_integer() || OidIsValid(call_postgres([&] { return get_array_type(codec.type()); })))
    return codec;
  throw ValidationError{ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                        "dictionary " + get_table_label(rule.dictionary) + " has no key that links can hold",
                        "Register it with a key_column that is not an array."};
}

Mentions::Mentions(const TagRule& rule, const Document& document, const Document* old_version) {
  MentionCounts counts;
  if (old_version != nullptr) count_mentions(counts, rule, *old_version, 0);
  const KeyCodec codec = count_mentions(counts, rule, document, 1);
  key_type_ = codec.type();

  // Keys whose bytes differ may still be equal, as 1.0 and 1.00 are.
  const auto is_less = [&](const MentionCount& left, const MentionCount& right) {
    return codec.is_integer() ? left.integer_key < right.integer_key
                              : codec.compare(left.encoded_key, right.encoded_key) < 0;
  };
  sort_interruptible(as_span(counts), is_less);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const MentionCount& mention = counts[i];
    if (i == 0 || is_less(counts[i - 1], mention))
      entities_.push_back(
          {codec.is_integer() ? Int64GetDatum(mention.integer_key) : codec.to_datum(mention.encoded_key), 0});
    entities_.back().count += mention.count;
  }
}

void ExpectedLinks::add(const Document& document, const Mentions& mentions) {
  if (!keys_ || !links_) {
    MemoryContext caller_context = MemoryContextSwitchTo(context_);
    keys_ = create_keyed_set(rule_.key);
    links_ = create_keyed_set(rule_.key, std::array<Oid, 2>{mentions.key_type(), INT4OID});
    MemoryContextSwitchTo(caller_context);
  }
  keys_->add(as_span(document.key));
  SmallVector<NullableDatum, 8> link(document.key.begin(), document.key.end());
  link.resize(link.size() + 2);
  for (const Mentions::Entity& entity : mentions.entities()) {
    link.end()[-2] = {entity.key, false};
    link.back() = {Int32GetDatum(entity.count), false};
    links_->add(as_span(link));
  }
}

}  // namespace wordfilter::pg
