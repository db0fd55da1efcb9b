#include "search/context/context.h"

#include <algorithm>

#include "engine/profanity/pattern.h"
#include "search/context/neighbors.h"
#include "search/context/tokens.h"

namespace wordfilter::match {
namespace {

using context::Hit;
using profanity::split_wildcards;
using profanity::StrippedTerm;

constexpr uint32_t kNeedsNeighbors =
    BuiltinAttributes::kNeedsCue | BuiltinAttributes::kLiteral | BuiltinAttributes::kName;

// Links and opaque tokens have no character of three bytes or more.
bool may_be_in_token(char first_byte) { return static_cast<uint8_t>(first_byte) < 0xE0; }

// Fast path: whether `match` is a word between spaces, optionally quoted or followed by punctuation, that is
// no longer than its entry.
bool is_isolated_word(std::string_view text, const Match& match) {
  constexpr std::size_t kMaxPunctuation = 8;
  const auto is_space = [&](std::size_t offset) {
    return offset >= text.size() || text::is_space_or_control(text[offset]);
  };
  if (match.end - match.begin > match.entry.term().size() || match.deviations != 0) return false;
  if (!is_space(std::size_t{match.begin} - 1) && text[match.begin - 1] != '"') return false;
  for (std::size_t end = match.end; !is_space(end); ++end) {
    if (text::is_ascii_alphanumeric(text[end]) || end == match.end + kMaxPunctuation) return false;
  }
  return true;
}

bool is_unambiguous(const Match& match, const StrippedTerm& term) {
  constexpr std::size_t kMinLength = 4;
  const BuiltinAttributes attributes = match.entry.attributes();
  // An entry with one wildcard matches by chance far more often than one that is safe anywhere in a word.
  return match.deviations == 0 && term.letters.size() >= kMinLength && term.wildcard_count() != 1 &&
         !term.letters.contains(' ') && (term.wildcard_count() == 2 || attributes.benign_in.empty()) &&
         (attributes.flags & (BuiltinAttributes::kBenignSense | kNeedsNeighbors)) == 0;
}

// The languages in which the matched text may be an ordinary word.
text::LanguageSet get_benign_languages(const Hit& hit, const Match& match,
                                       const BuiltinAttributes& attributes) {
  constexpr std::size_t kMaxHomographLength = 5;
  if (match.deviations == 0) return attributes.benign_in;
  const std::string_view matched = hit.matched();
  if (matched.size() > 4 * kMaxHomographLength) return {};
  if (std::ranges::any_of(matched,
                          [](char byte) { return text::is_ascii(byte) && !text::is_ascii_letter(byte); }))
    return {};
  // In a language that has the accented letter, the accent is no obfuscation: hoş, cụm.
  const StrippedTerm term = split_wildcards(match.entry.term());
  if (term.letters.size() > kMaxHomographLength || term.wildcard_count() == 2) return attributes.benign_in;
  return attributes.benign_in | context::find_languages_by_letters(matched);
}

}  // namespace

MatchStatus Context::evaluate(const Match& match) {
  if (may_be_in_token(text_[match.begin]) && !is_isolated_word(text_, match)) {
    const MatchStatus status = evaluate_token(match);
    if (status != MatchStatus::kept) return status;
  }
  if (!match.entry.builtin()) return MatchStatus::kept;
  const BuiltinAttributes attributes = match.entry.attributes();
  if (attributes.benign_in.empty() && (attributes.flags & kNeedsNeighbors) == 0 && match.deviations == 0)
    return MatchStatus::kept;
  return evaluate_neighbors(match, attributes);
}

MatchStatus Context::evaluate_token(const Match& match) {
  const Hit hit{text_, match.begin, match.end};
  const StrippedTerm term = split_wildcards(match.entry.term());
  const context::TokenContext token_context = links_.classify_hit(hit);
  const bool in_link = token_context == context::TokenContext::link;
  if (token_context == context::TokenContext::encoded_data) return MatchStatus::opaque_token;
  if (in_link && match.entry.builtin() && !is_identifier_ && !is_unambiguous(match, term))
    return MatchStatus::in_link;
  return context::is_opaque_token(hit, term.letters, term.wildcard_count() > 0, in_link, is_identifier_)
             ? MatchStatus::opaque_token
             : MatchStatus::kept;
}

MatchStatus Context::evaluate_neighbors(const Match& match, const BuiltinAttributes& attributes) const {
  const Hit hit{text_, match.begin, match.end};
  const auto has = [&](uint32_t flags) { return (attributes.flags & flags) != 0; };
  const text::LanguageSet benign_in = get_benign_languages(hit, match, attributes);
  // Most three-letter strings are words in most languages. For a longer one, a guessed homograph needs two
  // votes.
  const int min_votes =
      has(BuiltinAttributes::kGuessed) && match.deviations == 0 && hit.matched().size() > 3 ? 2 : 1;
  if (!benign_in.empty() &&
      context::count_votes(hit, benign_in, attributes.languages, languages_) >= min_votes)
    return MatchStatus::other_language;

  if (match.deviations == 0 &&
      ((has(BuiltinAttributes::kLiteral) && context::is_in_ordinary_prose(hit, attributes.languages)) ||
       (has(BuiltinAttributes::kName) && context::is_in_name(hit, attributes.languages)))) {
    return MatchStatus::benign_sense;
  }

  if (!has(BuiltinAttributes::kNeedsCue)) return MatchStatus::kept;
  const bool has_cue =
      (has(BuiltinAttributes::kNearYou) && context::is_near_you(hit, attributes.languages)) ||
      (has(BuiltinAttributes::kNearGroup) && context::is_near_group(hit, attributes.languages));
  return has_cue && !context::is_negated(hit, attributes.languages) ? MatchStatus::kept
                                                                    : MatchStatus::missing_cue;
}

}  // namespace wordfilter::match
