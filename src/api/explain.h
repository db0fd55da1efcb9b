// explain: lists each candidate, with the foldings that made it equal its entry and why it was kept or
// dropped.
#pragma once

#include <functional>
#include <string_view>

#include "api/search.h"

namespace wordfilter::api {

struct ExplainedCandidate {
  EntryRef entry;
  ByteRange source;
  Vector<std::string_view> foldings;
  bool is_kept;
  std::string_view reason;
};

// Visits the candidates in order of begin, end and key.
void explain(const Search& search, std::string_view source,
             const std::function<void(const ExplainedCandidate&)>& visit);

// The foldings and disguises between `text` and the entry, such as "case" and "leetspeak".
Vector<std::string_view> list_foldings(const Settings& settings, std::string_view text, const Match& match);

// Only `profanity` mode has wildcards. In other modes, returns `term`.
std::string_view strip_term_wildcards(const Settings& settings, std::string_view term);

}  // namespace wordfilter::api
