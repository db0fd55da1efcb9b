// Turns changes of documents into changes of links, either at once or queued until the end of the statement.
//
// The queue holds the addresses of row versions, and reads them again when it is flushed. Under a deferred
// unique key, entries may outlast their statement: while two documents share a key, their links stay under
// the old keys, since they could not be separated again.
#pragma once

#include <memory>
#include <optional>

#include "pg/triggers/tagging/tag_rule.h"

namespace wordfilter::pg {

bool has_same_key(const TagRule& rule, const Document& left, const Document& right);

// Whether a new document may have automatic links to delete. Without a foreign key, they can precede it.
inline bool may_have_early_links(const LinksTable& links) {
  return links.origin && !links.references_documents && links.has_key_index;
}

// Writes the links for one change. `before` is null for an insertion, and `after` for a deletion.
// `is_text_written` says that the texts must be matched again.
void write_document_links(TagRule& rule, const Document* before, const Document* after, bool is_text_written);

// Each rule has one queue, identified by the OID of its root trigger.
namespace link_queue {

struct RowVersion {
  Oid trigger;  // the one on the row's own partition
  RowAddress row;
};

struct Change {
  std::optional<RowVersion> before;
  std::optional<RowVersion> after;
  bool is_text_written;
  bool changes_key = false;
  std::shared_ptr<const Mentions> mentions = {};  // of a new document, if it has been matched already
};

// Flushes a full queue, unless keys are changing.
void push_change(Oid rule, const Change& change);
// The oldest change in the queue, or null if it is empty.
const Change* peek_change(Oid rule);
void flush_changes(Oid rule);

// Flushes each queue that has no pending change of an enclosing statement.
void flush_at_statement_end();

}  // namespace link_queue
}  // namespace wordfilter::pg
