// The API's operations on Datums, for the SQL functions and the triggers.
#pragma once

#include <optional>
#include <string_view>

#include "api/censor.h"
#include "pg/dictionary/dictionary.h"
#include "pg/functions/values.h"

namespace wordfilter::pg {

using api::StringMatches;

// These two take strings in the database's encoding, where the API takes UTF-8.
inline wordfilter::markup::Format parse_format(std::string_view name) {
  return api::parse_format(to_utf8(name));
}

struct Options : api::Options {
  void set_categories(std::optional<Vector<String>> categories) {
    if (categories) {
      for (String& category : *categories) category = String(to_utf8(std::string_view(category)));
    }
    api::Options::set_categories(std::move(categories));
  }
};

// Valid as long as the open dictionary is.
struct Search : api::Search {
  Search(Dictionary& dictionary, const api::Options& options, std::optional<std::string_view> scope = {})
      : api::Search(dictionary, options, scope), dictionary(dictionary) {}

  ValueDocument open_document(InputValue input) const { return ValueDocument(input, &options); }

  bool has_match(InputValue input) const { return api::Search::has_match(open_document(input)); }
  void add_context(InputValue input) { api::Search::add_context(open_document(input)); }

  template <class Visit>
  void for_each_matched_string(InputValue input, Visit&& visit) const {
    api::Search::for_each_matched_string(open_document(input), visit);
  }

  // None if nothing matches.
  std::optional<Datum> censor(InputValue input, const api::Mask& mask) const {
    const ValueDocument document = open_document(input);
    ValueEditor editor(document);
    api::censor(*this, document, mask, editor);
    return editor.finish();
  }

  Dictionary& dictionary;  // the base's, with its server type
};

// Whether a report has the uncensored text, as "content" and "original".
enum class Originals : bool { omit, keep };

struct Report {
  Json json;
  std::optional<Datum> censored;  // as Search::censor returns it
};

// The result of the SQL function of this name.
Report profanity_report(const Search& search, InputValue input, const api::Mask& mask, Originals originals);

}  // namespace wordfilter::pg
