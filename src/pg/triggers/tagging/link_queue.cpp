#include "pg/triggers/tagging/link_queue.h"

#include <climits>
#include <map>

#include "base/maps.h"
#include "pg/triggers/rule_cache.h"

extern "C" {
#include <access/xact.h>
#include <utils/fmgrprotos.h>
}

namespace wordfilter::pg {
namespace {

// Collects the changes of several documents in row sets, and then writes their links with a few statements.
class LinkUpdate {
 public:
  explicit LinkUpdate(TagRule& rule)
      : rule_(rule), new_links_(rule), changed_links_(rule), moved_links_(rule) {}

  // The arguments are those of write_document_links. Precondition: no document is added twice.
  void add_change(const Document* before, const Document* after, bool is_text_written) {
    if (before != nullptr && !before->has_key()) before = nullptr;
    if (after == nullptr || !after->has_key()) {
      if (before != nullptr) add_key(deleted_keys_, *before);
      return;
    }
    if (before == nullptr) return add_insertion(*after, Mentions(rule_, *after));
    if (!has_same_key(rule_, *before, *after)) add_move(*before, *after);
    if (!is_text_written) return;
    // Without an origin column, the links that may be deleted are those that the old text gives.
    const Mentions mentions(rule_, *after, rule_.links.origin ? nullptr : before);
    if (rule_.links.origin || !mentions.empty()) changed_links_.add(*after, mentions);
  }

  void add_insertion(const Document& document, const Mentions& mentions) {
    if (rule_.uniqueness != KeyUniqueness::always) add_key(assigned_keys_, document);
    if (may_have_early_links(rule_.links)) return changed_links_.add(document, mentions);
    if (!mentions.empty()) new_links_.add(document, mentions);
  }

  // Whether an assigned key currently violates a deferred unique constraint.
  bool has_deferred_duplicates() {
    return rule_.uniqueness == KeyUniqueness::at_commit && assigned_keys_ &&
           !rule_.shared_keys.find_duplicate_keys(*assigned_keys_).empty();
  }

  void write_links() {
    if (!deleted_keys_ && !moves_ && new_links_.empty() && changed_links_.empty()) return;
    rule_.links.run_as_writer([&] {
      if (deleted_keys_) {
        if (!assigned_keys_) assigned_keys_ = create_keyed_set(rule_.key);
        rule_.delete_links(*deleted_keys_, *assigned_keys_, rule_.links.on_delete);
      }
      if (moves_) move_links(*moves_);
      if (!changed_links_.empty()) reconcile_links(changed_links_);
      if (!new_links_.empty()) insert_new_links();
    });
  }

 private:
  void add_move(const Document& before, const Document& after) {
    add_key(moves_, before, &after);
    if (rule_.uniqueness != KeyUniqueness::always) add_key(assigned_keys_, after);
    if (!rule_.shared_keys.may_share_keys()) return;
    add_key(vacated_keys_, before);
    moved_links_.add(after, Mentions(rule_, after));
  }

  // Adds a row with the key of `document`, followed by that of `destination` if there is one.
  void add_key(std::optional<RowSet>& set, const Document& document, const Document* destination = nullptr) {
    if (!set) {
      MemoryContext caller_context = MemoryContextSwitchTo(context_);
      const SmallVector<Oid, 8> types = get_base_types(rule_.key);
      set = create_keyed_set(rule_.key, as_span(types).first(destination != nullptr ? types.size() : 0));
      MemoryContextSwitchTo(caller_context);
    }
    SmallVector<NullableDatum, 8> row(document.key.begin(), document.key.end());
    if (destination != nullptr) row.insert(row.end(), destination->key.begin(), destination->key.end());
    set->add(as_span(row));
  }

  // A document that leaves a shared key leaves the links too, and is tagged like a new one.
  void move_links(RowSet& moves) {
    if (!vacated_keys_) return rule_.writer.move_links(moves);
    const LinksTable& links = rule_.links;
    if (!assigned_keys_) assigned_keys_ = create_keyed_set(rule_.key);
    RowSet remaining = rule_.shared_keys.find_remaining_keys(*vacated_keys_, *assigned_keys_);
    links.exclude_keys(moves, remaining);
    rule_.writer.move_links(moves);
    if (remaining.empty()) return;
    links.exclude_keys(moved_links_.links(), moves, links.key.size());
    LinkDiff diff{rule_.comparison.compare(moved_links_.keys(), moved_links_.links()).missing,
                  links.create_link_set(), links.create_link_set()};
    rule_.writer.apply_diff(diff);
  }

  void reconcile_links(ExpectedLinks& expected) {
    if (rule_.links.origin && expected.links().empty() && !rule_.shared_keys.may_share_keys())
      return rule_.writer.delete_links(expected.keys(), LinkScope::automatic);
    LinkDiff diff = rule_.compare_links(rule_.comparison, expected.keys(), expected.links());
    rule_.writer.apply_diff(diff);
  }

  void insert_new_links() {
    const LinksTable& links = rule_.links;
    // With no index at all, looking for stored links would scan the whole table for each statement.
    if (!links.supports_on_conflict() && (links.has_key_index || links.is_unique))
      return reconcile_links(new_links_);
    const uint64_t added = rule_.writer.insert_links(new_links_.links());
    // A link that preceded its document has no count yet.
    if (links.count && links.is_unique && std::cmp_less(added, new_links_.links().size()))
      reconcile_links(new_links_);
  }

  TagRule& rule_;
  MemoryContext context_ = CurrentMemoryContext;
  std::optional<RowSet> deleted_keys_;
  std::optional<RowSet> moves_;
  std::optional<RowSet> assigned_keys_;  // of new and moved documents, unless keys are always unique
  std::optional<RowSet> vacated_keys_;   // of moved documents, if keys may be shared
  ExpectedLinks new_links_;
  ExpectedLinks changed_links_;
  ExpectedLinks moved_links_;  // if keys may be shared
};

}  // namespace

bool has_same_key(const TagRule& rule, const Document& left, const Document& right) {
  for (std::size_t i = 0; i < rule.key.size(); ++i) {
    if (!is_same_value(rule.key[i], left.key[i], right.key[i])) return false;
  }
  return true;
}

void write_document_links(TagRule& rule, const Document* before, const Document* after,
                          bool is_text_written) {
  LinkUpdate update(rule);
  update.add_change(before, after, is_text_written);
  update.write_links();
}

namespace link_queue {
namespace {

// Large enough to amortize the cost of a statement, and small enough for the rows to still be in the CPU
// cache.
constexpr std::size_t kFlushThreshold = 2048;
// The trigger depth of entries that wait for a duplicate key to disappear, at any depth.
constexpr int kBlockedDepth = INT_MAX;

// Aborting a subtransaction undoes its changes, and also the links that it wrote for earlier changes. Its ID
// then stops being current, so the queue needs no subtransaction callback.
struct Entry {
  bool is_pending() const {
    return TransactionIdIsCurrentTransactionId(queued_by) && !TransactionIdIsCurrentTransactionId(flushed_by);
  }

  Change change;
  int trigger_depth;
  TransactionId queued_by;
  TransactionId flushed_by = InvalidTransactionId;
};

using Queues = FlatMap<Oid, Vector<Entry>>;

void on_transaction_end(XactEvent event, void* queues) {
  if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_ABORT || event == XACT_EVENT_PREPARE)
    static_cast<Queues*>(queues)->clear();
}

Queues& get_queues() {
  static Queues& queues = *[] {
    auto* created = new Queues;  // never destroyed, since the server may exit from anywhere
    call_postgres([&] { RegisterXactCallback(on_transaction_end, created); });
    return created;
  }();
  return queues;
}

int get_trigger_depth() { return DatumGetInt32(pg_trigger_depth(nullptr)); }

// One change for each document, from its first version to its last.
Vector<Change> coalesce_changes(const Vector<Entry>& entries) {
  Vector<Change> changes;
  const auto has_before = [](const Entry& entry) { return entry.change.before.has_value(); };
  const bool may_repeat = entries.size() > 1 && std::ranges::any_of(entries, has_before);
  // From a document's latest version to its index in `changes`.
  std::map<RowAddress, std::size_t, std::less<>, HostAllocator<std::pair<const RowAddress, std::size_t>>>
      indexes;
  for (const Entry& entry : entries) {
    poll_interrupts(changes.size());
    if (!entry.is_pending()) continue;
    const Change& change = entry.change;
    std::size_t index = changes.size();
    if (const auto node =
            change.before ? indexes.extract(change.before->row) : decltype(indexes)::node_type()) {
      index = node.mapped();
      changes[index].after = change.after;
      changes[index].is_text_written |= change.is_text_written;
      changes[index].mentions.reset();
    } else {
      changes.push_back(change);
    }
    if (may_repeat && change.after) indexes[change.after->row] = index;
  }
  return changes;
}

// Keeps only the entries that become pending again if the current subtransaction aborts.
void mark_flushed(Oid rule) {
  const TransactionId current = call_postgres([] { return GetCurrentTransactionId(); });
  Vector<Entry>& entries = get_queues()[rule];
  const auto is_final = [&](const Entry& entry) {
    return entry.queued_by == current || !IsSubTransaction() ||
           !TransactionIdIsCurrentTransactionId(entry.queued_by);
  };
  entries.erase(std::remove_if(entries.begin(), entries.end(), is_final), entries.end());
  for (Entry& entry : entries) {
    if (entry.is_pending()) entry.flushed_by = current;
  }
  if (entries.empty()) get_queues().erase(rule);
}

class DocumentReader {
 public:
  // The result is valid until the next call.
  const Document* read(const std::optional<RowVersion>& version) {
    if (!version) return nullptr;
    if (!rule_ || rule_->trigger != version->trigger) rule_ = RuleCache<TagRule>::get(version->trigger);
    return &document_.emplace(*rule_, make_column_reader(fetcher_.fetch(version->row)));
  }

 private:
  std::shared_ptr<TagRule> rule_;
  RowFetcher fetcher_;
  std::optional<Document> document_;
};

void add_changes(LinkUpdate& update, const Vector<Change>& changes) {
  DocumentReader before;
  DocumentReader after;
  std::optional<ScopedMemoryContext> row_context;
  if (changes.size() > 1) row_context.emplace();
  for (const Change& change : changes) {
    poll_interrupts();
    if (change.mentions) {
      update.add_insertion(*after.read(change.after), *change.mentions);
    } else {
      update.add_change(before.read(change.before), after.read(change.after), change.is_text_written);
    }
    if (row_context) row_context->reset();
  }
}

}  // namespace

void push_change(Oid rule, const Change& change) {
  Vector<Entry>& entries = get_queues()[rule];
  entries.push_back({change, get_trigger_depth(), call_postgres([] { return GetCurrentTransactionId(); })});
  // A queue that cannot be flushed at the threshold is not tried again before the statement ends.
  if (entries.size() == kFlushThreshold &&
      std::ranges::none_of(entries, [](const Entry& entry) { return entry.change.changes_key; })) {
    flush_changes(rule);
  }
}

const Change* peek_change(Oid rule) {
  const auto found = get_queues().find(rule);
  return found == get_queues().end() || found->second.empty() ? nullptr : &found->second.front().change;
}

void flush_changes(Oid rule) {
  if (peek_change(rule) == nullptr) return;
  const Vector<Change> changes = coalesce_changes(get_queues()[rule]);
  const auto first =
      std::ranges::find_if(changes, [](const Change& change) { return change.before || change.after; });
  if (first == changes.end()) return mark_flushed(rule);

  const std::shared_ptr<TagRule> tag_rule =
      RuleCache<TagRule>::get((first->after ? first->after : first->before).value().trigger);
  LinkUpdate update(*tag_rule);
  add_changes(update, changes);
  if (update.has_deferred_duplicates()) {
    for (Entry& entry : get_queues()[rule]) entry.trigger_depth = kBlockedDepth;
    return;
  }
  // Before writing, since triggers on the links may write documents and so reenter the queue.
  mark_flushed(rule);
  update.write_links();
}

void flush_at_statement_end() {
  if (get_queues().empty()) return;
  const auto is_outer = [depth = get_trigger_depth()](const Entry& entry) {
    return entry.trigger_depth < depth && entry.is_pending();
  };
  const auto is_blocked = [](const Entry& entry) { return entry.trigger_depth == kBlockedDepth; };
  SmallVector<Oid, 4> ready_rules;
  for (const auto& [rule, entries] : get_queues()) {
    if (!std::ranges::all_of(entries, is_blocked) && std::ranges::none_of(entries, is_outer))
      ready_rules.push_back(rule);
  }
  for (const Oid rule : ready_rules) flush_changes(rule);
}

}  // namespace link_queue
}  // namespace wordfilter::pg
