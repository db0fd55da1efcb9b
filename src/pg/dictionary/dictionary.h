// A dictionary as the active snapshot and the current role see it: the interface for matching functions and
// triggers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "api/dictionary.h"
#include "pg/dictionary/table/codecs.h"
#include "pg/server/boundary.h"

namespace wordfilter::pg {

namespace dict {
class DictionaryTable;
class ImageManager;
class VisibleRows;
struct RequiredScopes;
}  // namespace dict

// Every method covers only the rows that the caller's policies show, and may run a query to find them.
class Dictionary final : public api::Dictionary {
 public:
  Dictionary(const dict::DictionaryTable& source, dict::ImageManager& images);

  // `rows` is null if no policies apply.
  void restrict_to(dict::VisibleRows* rows) { visible_rows_ = rows; }

  const match::Settings& settings() const override;
  const KeyCodec& keys() const;
  int compare_keys(std::string_view left, std::string_view right) const override;
  std::string_view format_key(std::string_view key) const override;

  bool has_scope() const;
  // MatchOptions::scope for a value of any type. Valid until the next call.
  std::optional<std::string_view> encode_scope(NullableDatum value, Oid type);

  Matches find_spans(std::string_view text, const match::MatchOptions& options) override;
  bool has_match(std::string_view text, const match::MatchOptions& options) override;
  Matches explain(std::string_view text, const match::MatchOptions& options) override;

  // As in api::suggest.
  Vector<match::EntryRef> suggest(std::string_view prefix, std::size_t limit,
                                  const match::MatchOptions& options = {});

  // These cover all scopes. Under policies, the size is that of an image of only the visible rows.
  uint64_t term_count();
  std::size_t image_size();

 private:
  std::span<const match::EntryRef> get_shared_entries(const match::Match& match) override;

  template <class Scan>
  auto scan_text(std::string_view text, const match::MatchOptions& options, Scan scan);
  void update_for_scopes(const dict::RequiredScopes& scopes);

  const dict::DictionaryTable& source_;
  dict::ImageManager& images_;
  dict::VisibleRows* visible_rows_ = nullptr;
  String scope_;
  std::optional<match::Matcher> matcher_;
};

// Checks that the table is registered and that the current user may read it, and brings it up to date with
// the active snapshot. Repeated calls in one statement cost a few comparisons.
//
// The result, and the entries in it, are valid until the next call or until any SQL runs.
Dictionary& open_dictionary(Oid relid);

// The same for a trigger, called as the writing user. The owner of the trigger's table must have the right to
// read the dictionary. The policies are the writer's if the writer has that right too, and else the owner's.
Dictionary& open_dictionary_for_writer(Oid relid, Oid owner);

// After the same checks, reads every visible entry from the table, including those that can never match.
void scan_dictionary(Oid relid, const std::function<void(const match::Entry&)>& visit);

}  // namespace wordfilter::pg
