// The row and statement triggers of auto_tag. The row trigger queues a change when nothing can observe its
// links before the statement ends, and otherwise writes them at once. The statement trigger flushes the
// queue.
#include "pg/triggers/rule_cache.h"
#include "pg/triggers/tagging/link_queue.h"

extern "C" {
#include <access/sysattr.h>
#include <catalog/pg_trigger.h>
#include <storage/lmgr.h>
#include <utils/lsyscache.h>
}

namespace wordfilter::pg {
namespace {

// Locking the links table processes its invalidation messages, so the rule is looked up again afterwards.
std::shared_ptr<TagRule> lock_and_get_rule(Oid trigger, FmgrInfo& call_site) {
  // A trigger's FmgrInfo lasts for one statement. Its fn_extra only records that the lock is held.
  if (call_site.fn_extra == nullptr) {
    const Oid links = RuleCache<TagRule>::get(trigger)->links.table;
    call_postgres([&] { LockRelationOid(links, RowExclusiveLock); });
    call_site.fn_extra = &call_site;
  }
  return RuleCache<TagRule>::get(trigger);
}

// A version of a document, with its address.
struct StoredDocument : Document {
  StoredDocument(const TagRule& rule, Relation table, TupleTableSlot* row)
      : Document(rule, make_column_reader(row)),
        version{rule.trigger, RowAddress::locate_slot(table, *row)} {}
  StoredDocument(const link_queue::RowVersion& version, RowFetcher& fetcher)
      : Document(*RuleCache<TagRule>::get(version.trigger), make_column_reader(fetcher.fetch(version.row))),
        version(version) {}

  link_queue::RowVersion version;
};

bool has_queued_changes(const TagRule& rule) { return link_queue::peek_change(rule.root_trigger) != nullptr; }

bool can_queue_change(const TagRule& rule, const Document* before, const Document* after) {
  if (!rule.has_statement_triggers || !is_trigger_enabled(TRIGGER_FIRES_ON_ORIGIN)) return false;
  if (rule.uniqueness == KeyUniqueness::at_commit) return true;
  const bool vacates_key = before != nullptr && (after == nullptr || !has_same_key(rule, *before, *after));
  // With no unique index, a row may have taken the key of one whose trigger has not fired yet.
  if (rule.uniqueness == KeyUniqueness::unchecked && (vacates_key || has_queued_changes(rule))) return true;
  // A foreign key's trigger is about to look for the links.
  if (vacates_key && (rule.links.references_documents || after != nullptr)) return false;
  return !rule.has_user_after_triggers;
}

// The queue can hold Mentions if they point into no per-row memory, and if it is flushed at its threshold.
bool can_queue_mentions(const TagRule& rule) {
  return rule.uniqueness != KeyUniqueness::at_commit && !may_have_early_links(rule.links) &&
         open_dictionary_for_writer(rule.dictionary, rule.owner).keys().is_integer();
}

// Whether a new document may have the key of one that this statement has deleted. It must then be queued even
// if it has no links, so that it is not mistaken for a second holder of that key.
bool may_replace_document(const TagRule& rule) {
  if (rule.uniqueness == KeyUniqueness::always) return false;
  const link_queue::Change* first = link_queue::peek_change(rule.root_trigger);
  return first != nullptr && first->before;
}

void handle_change(TagRule& rule, const StoredDocument* before, const StoredDocument* after,
                   bool is_text_written) {
  if (!can_queue_change(rule, before, after)) {
    link_queue::flush_changes(rule.root_trigger);
    return write_document_links(rule, before, after, is_text_written);
  }
  link_queue::Change change{{}, {}, is_text_written};
  if (before != nullptr) change.before = before->version;
  if (after != nullptr) change.after = after->version;
  change.changes_key = before != nullptr && after != nullptr && !has_same_key(rule, *before, *after);
  // Most short texts mention nothing. Matching them now saves queueing and fetching their rows.
  if (before == nullptr && after != nullptr && after->has_key() && can_queue_mentions(rule)) {
    Mentions mentions(rule, *after);
    if (mentions.empty() && !may_replace_document(rule)) return;
    change.mentions = std::make_shared<Mentions>(std::move(mentions));
  }
  link_queue::push_change(rule.root_trigger, change);
}

bool has_same_texts(const TagRule& rule, const Document& left, const Document& right) {
  for (std::size_t i = 0; i < rule.texts.size(); ++i) {
    if (!is_same_value(rule.texts[i], left.texts[i], right.texts[i])) return false;
  }
  return !rule.scope || is_same_value(*rule.scope, left.scope, right.scope);
}

// With an origin column, tagging cannot undo an editor's change, so assigning even the same text tags it
// again.
bool forces_tagging(const TagRule& rule, const TriggerData& event) {
  return rule.links.origin && std::ranges::any_of(rule.texts, [&](const Column& column) {
           return bms_is_member(column.number - FirstLowInvalidHeapAttributeNumber, event.tg_updatedcols);
         });
}

void handle_update(TagRule& rule, const StoredDocument& before, const StoredDocument& after, bool is_forced) {
  const bool is_text_written = is_forced || !has_same_texts(rule, before, after);
  // The queue must see every later version of a row that is in it.
  if (is_text_written || !has_same_key(rule, before, after) || has_queued_changes(rule))
    handle_change(rule, &before, &after, is_text_written);
}

// The row that an UPDATE has deleted from one partition, until it is inserted into another.
using PendingRowMoves = StatementLocalState<link_queue::RowVersion>;

void handle_insert(TagRule& rule, const StoredDocument& row) {
  const std::optional<link_queue::RowVersion> source = PendingRowMoves::take(rule.root_trigger);
  if (!source) return handle_change(rule, nullptr, &row, true);
  RowFetcher fetcher;
  const StoredDocument before(*source, fetcher);
  // If only some partitions have the rule, the deletion and the insertion may belong to different rows.
  const bool sees_all_moves = !call_postgres([&] { return get_rel_relispartition(rule.root_table); });
  if (sees_all_moves || has_same_key(rule, before, row)) return handle_update(rule, before, row, false);
  handle_change(rule, &before, nullptr, false);
  handle_change(rule, nullptr, &row, true);
}

}  // namespace

WORDFILTER_FUNCTION(tag_row) {
  const TriggerData& event = get_trigger_data(fcinfo, TRIGGER_EVENT_ROW | TRIGGER_EVENT_AFTER);
  const std::shared_ptr<TagRule> rule = lock_and_get_rule(event.tg_trigger->tgoid, *fcinfo->flinfo);
  const StoredDocument row(*rule, event.tg_relation, event.tg_trigslot);

  if (TRIGGER_FIRED_BY_UPDATE(event.tg_event)) {
    handle_update(*rule, row, StoredDocument(*rule, event.tg_relation, event.tg_newslot),
                  forces_tagging(*rule, event));
  } else if (TRIGGER_FIRED_BY_INSERT(event.tg_event)) {
    handle_insert(*rule, row);
  } else if (rule->table != rule->root_table && is_moved_row(event.tg_trigslot)) {
    PendingRowMoves::put(rule->root_trigger, row.version);
  } else {
    handle_change(*rule, &row, nullptr, false);
  }
  return Datum{0};
}

WORDFILTER_FUNCTION(write_links) {
  get_trigger_data(fcinfo, TRIGGER_EVENT_AFTER);
  link_queue::flush_at_statement_end();
  return Datum{0};
}

}  // namespace wordfilter::pg
