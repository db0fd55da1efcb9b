#include "pg/dictionary/dictionary.h"

#include "api/suggest.h"
#include "pg/dictionary/image/image_manager.h"
#include "pg/dictionary/policies/visible_rows.h"
#include "pg/server/resources.h"
#include "pg/server/text.h"

extern "C" {
#include <utils/lsyscache.h>
}

namespace wordfilter::pg {

Dictionary::Dictionary(const dict::DictionaryTable& source, dict::ImageManager& images)
    : source_(source), images_(images), matcher_(images.overlay().layers()) {}

const match::Settings& Dictionary::settings() const { return source_.registration().settings; }
const KeyCodec& Dictionary::keys() const { return source_.columns().keys(); }
bool Dictionary::has_scope() const { return source_.columns().scope_number() != InvalidAttrNumber; }

std::optional<std::string_view> Dictionary::encode_scope(NullableDatum value, Oid type) {
  if (value.isnull) return std::nullopt;
  if (!has_scope()) {
    WORDFILTER_ERROR(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                     errmsg("dictionary \"%s\" has no scope column", get_rel_name(source_.relid())),
                     errhint("Leave the scope out, or name the tenants' column with "
                             "wordfilter.register(..., scope_column => ...)."));
  }
  ScopeCodec::Buffer buffer;
  const ScopeCodec& scopes = source_.columns().scopes();
  scope_ = scopes.encode(scopes.convert(value.value, type), buffer);
  return scope_;
}

// After a bulk load in one scope, only the calls for that scope wait for the new image.
void Dictionary::update_for_scopes(const dict::RequiredScopes& scopes) {
  if (images_.overlay().is_valid_for(scopes)) return;
  const ScopedMemoryContext scratch;
  const ActiveSnapshot snapshot;
  images_.advance(source_, snapshot.get(), scopes);
  matcher_.emplace(images_.overlay().layers());
}

// Calls `scan(Matcher&, const MatchOptions&)`, more than once if policies apply.
template <class Scan>
auto Dictionary::scan_text(std::string_view text, const match::MatchOptions& options, Scan scan) {
  if (options.scope) update_for_scopes({.one = options.scope});
  if (visible_rows_ == nullptr) [[likely]]
    return scan(*matcher_, options);
  const std::size_t text_size = text.size() + options.document_names.size();
  return visible_rows_->scan_text(*matcher_, text_size,
                                  [&](match::Matcher& matcher, const match::EntryFilter* filter) {
                                    match::MatchOptions filtered = options;
                                    filtered.invisible = filter;
                                    return scan(matcher, filtered);
                                  });
}

std::span<const match::EntryRef> Dictionary::get_shared_entries(const match::Match& match) {
  match::Matcher* private_matcher = visible_rows_ != nullptr ? visible_rows_->private_matcher() : nullptr;
  return (private_matcher != nullptr ? *private_matcher : *matcher_).get_entries(match);
}

int Dictionary::compare_keys(std::string_view left, std::string_view right) const {
  return keys().compare(left, right);
}

std::string_view Dictionary::format_key(std::string_view key) const { return to_utf8(keys().to_text(key)); }

Dictionary::Matches Dictionary::find_spans(std::string_view text, const match::MatchOptions& options) {
  return scan_text(text, options, [&](match::Matcher& matcher, const match::MatchOptions& used) {
    return matcher.find_spans(text, used);
  });
}

bool Dictionary::has_match(std::string_view text, const match::MatchOptions& options) {
  return scan_text(text, options, [&](match::Matcher& matcher, const match::MatchOptions& used) {
    return matcher.has_match(text, used);
  });
}

Dictionary::Matches Dictionary::explain(std::string_view text, const match::MatchOptions& options) {
  const Matches candidates = scan_text(
      text, options,
      [&](match::Matcher& matcher, const match::MatchOptions& used) { return matcher.explain(text, used); });
  return visible_rows_ != nullptr ? visible_rows_->remove_hidden_duplicates(candidates) : candidates;
}

Vector<match::EntryRef> Dictionary::suggest(std::string_view prefix, std::size_t limit,
                                            const match::MatchOptions& options) {
  if (options.scope) update_for_scopes({.one = options.scope});
  match::MatchOptions filtered = options;
  filtered.invisible = visible_rows_;
  const auto scan = [&] {
    dict::Overlay& overlay = images_.overlay();
    return api::suggest(matcher_->view(), overlay.base().get_suggest_index(), overlay.get_suggest_index(),
                        prefix, limit, filtered);
  };
  return visible_rows_ != nullptr ? visible_rows_->scan_until_validated(scan) : scan();
}

uint64_t Dictionary::term_count() {
  if (visible_rows_ == nullptr) {
    update_for_scopes({.all = true});
    return match::count_terms(matcher_->view());
  }
  const Vector<char> bytes = visible_rows_->build_image();
  const match::Image image({bytes.data(), bytes.size()});
  return match::count_terms({&image});
}

std::size_t Dictionary::image_size() {
  return visible_rows_ != nullptr ? visible_rows_->build_image().size() : matcher_->view().base->size();
}

}  // namespace wordfilter::pg
