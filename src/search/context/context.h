// The rules of `profanity` mode that examine the text around a candidate. Each reads a bounded number of
// bytes, or a token that it caches, so clean text costs nothing. In this order, a candidate is dropped if it
//
//   - is in a machine-generated token, as in 550e8400-afa6-… (tokens.h);
//   - is in a link or an e-mail address, and is an ambiguous built-in entry (tokens.h);
//   - is a common word of the surrounding language, as slut is in "kursen är slut" (neighbors.h);
//   - has a literal sense or is a name, and no abusive word is near (neighbors.h);
//   - needs a nearby word for a person or a group, and has none or is negated (neighbors.h).
#pragma once

#include <string_view>

#include "engine/engine.h"
#include "search/context/tokens.h"

namespace wordfilter::match {

class Context {
 public:
  void start(std::string_view text, const MatchOptions& options) {
    text_ = text;
    is_identifier_ = options.identifier;
    languages_ = options.languages;
    links_ = context::LinkClassifier(text);
  }

  // Returns MatchStatus::kept, or the reason to drop `match`. Precondition: `match` is not an `allow` row.
  // The total time is linear if the calls are roughly in text order.
  MatchStatus evaluate(const Match& match);

 private:
  MatchStatus evaluate_token(const Match& match);
  MatchStatus evaluate_neighbors(const Match& match, const BuiltinAttributes& attributes) const;

  std::string_view text_;
  bool is_identifier_ = false;
  text::LanguageSet languages_;
  context::LinkClassifier links_;
};

}  // namespace wordfilter::match
