// The columns that a dictionary reads from one table, and the conversion of a row of them to entries.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "dictionary/entry.h"
#include "pg/dictionary/table/codecs.h"
#include "pg/dictionary/table/registration.h"

extern "C" {
#include <access/htup.h>
#include <storage/itemptr.h>
#include <utils/relcache.h>
}

namespace wordfilter::pg::dict {

using EntryVisitor = std::function<void(const match::Entry&)>;

class Columns {
 public:
  // The values of numbers(), in that order.
  using Row = SmallVector<NullableDatum, 8>;

  // Throws a ValidationError if a column is missing or has the wrong type.
  Columns(Relation table, const Registration& registration);

  std::span<const AttrNumber> numbers() const { return {numbers_.data(), numbers_.size()}; }
  AttrNumber key_number() const { return key_ ? numbers_[*key_] : AttrNumber{InvalidAttrNumber}; }
  const KeyCodec& keys() const { return keys_; }
  AttrNumber scope_number() const { return scope_ ? numbers_[*scope_] : AttrNumber{InvalidAttrNumber}; }
  const ScopeCodec& scopes() const { return scopes_; }

  Row make_row() const { return Row(numbers_.size()); }
  // heap_getattr may ereport: call inside call_postgres.
  void fetch(HeapTuple tuple, TupleDesc descriptor, Row& row) const;

  // These may allocate in the current memory context.
  std::optional<std::string_view> encode_key(const Row& row, KeyCodec::Buffer& buffer) const;
  std::optional<std::string_view> encode_scope(const Row& row, KeyCodec::Buffer& buffer) const;
  // Returns false if it skipped text that cannot be converted to UTF-8.
  bool for_each_entry(const Row& row, const EntryVisitor& visit) const;

  // Compares the stored bytes, so it may return false for equal values.
  bool are_identical(const Row& left, const Row& right, TupleDesc descriptor) const;

 private:
  using OptionalIndex = std::optional<std::size_t>;  // into a Row, where the term columns come first

  std::size_t add(const Column& column);

  Vector<AttrNumber> numbers_;
  Vector<bool> term_is_array_;
  OptionalIndex key_, scope_, severity_, category_, allow_;
  KeyCodec keys_;
  ScopeCodec scopes_;
};

// Like to_utf8, but returns nullopt where that raises an error.
std::optional<std::string_view> try_convert_to_utf8(Datum text);

// A database that is not in UTF-8 can hold text that has no UTF-8 form. Such a term is skipped, since no text
// that can be matched could contain it, and a warning identifies its row.
struct UnconvertibleRow {
  std::optional<String> key;
  Oid table = InvalidOid;  // valid, with `tid`, if the row's location is known
  ItemPointerData tid = {};
};

using UnconvertibleRows = Vector<UnconvertibleRow>;

// Keeps only the first ten rows.
void record_unconvertible_row(UnconvertibleRows& rows, UnconvertibleRow row);

void pack_unconvertible_rows(String& packed, const UnconvertibleRows& rows);
UnconvertibleRows unpack_unconvertible_rows(std::string_view packed);

// `level` is as in ereport.
void report_unconvertible_rows(int level, Oid dictionary, const KeyCodec& keys,
                               const UnconvertibleRows& rows);

}  // namespace wordfilter::pg::dict
