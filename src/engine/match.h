// A match: a byte range of a text that spells an entry. A candidate is a match that is not yet resolved.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/host.h"
#include "dictionary/entry.h"

namespace wordfilter::match {

// Whether a candidate is kept, or else why it was dropped.
enum class MatchStatus : uint8_t {
  kept,
  allow_row,   // it is an `allow` row itself
  allowed,     // it lies inside an `allow` row's match
  overridden,  // a user's or a tenant's row has precedence
  repeated,    // its key has already matched this range
  below_min_severity,
  other_category,
  overlapped,
  opaque_token,    // it lies in a UUID, a hash, base64 or a random ID
  in_link,         // it lies in a link or an address, and could be benign
  other_language,  // it is a common word of the surrounding language
  benign_sense,    // the surrounding words suggest its literal sense, or a name
  missing_cue,     // it needs a nearby word for a person or a group, and has none
  hidden,          // the call sees no row with this entry; such a candidate is never returned
};

// How a text differs from an entry, beyond folding. An engine sets the bits of the rules that it applied.
struct TransformFlags {
  static constexpr uint16_t kWildcard = 1 << 0;
  static constexpr uint16_t kPrefix = 1 << 1;
  static constexpr uint16_t kEnding = 1 << 2;
  static constexpr uint16_t kInflection = 1 << 3;
  static constexpr uint16_t kVariant = 1 << 4;  // another accepted spelling, such as oe for ö
  static constexpr uint16_t kShortForm = 1 << 5;
  static constexpr uint16_t kDigitsAfter = 1 << 6;
  static constexpr uint16_t kLeetspeak = 1 << 7;
  static constexpr uint16_t kLookAlikes = 1 << 8;
  static constexpr uint16_t kMaskedLetters = 1 << 9;
  static constexpr uint16_t kSeparators = 1 << 10;
  static constexpr uint16_t kRepeatedLetters = 1 << 11;
  static constexpr uint16_t kRepeatedWord = 1 << 12;

  // The transforms that change the entry's own letters.
  static constexpr uint16_t kAltered =
      kLeetspeak | kLookAlikes | kMaskedLetters | kSeparators | kRepeatedLetters | kRepeatedWord;
};

struct Match {
  EntryRef entry;
  uint32_t begin;  // byte offsets into the original text
  uint32_t end;
  uint32_t folded_length;      // in characters; the longest of overlapping matches wins
  uint16_t deviations;         // substituted or skipped characters, ignoring case, if the scanner counts them
  uint8_t layer : 2;           // which of the scanner's indexes holds the entry
  bool prefixed : 1;           // a prefix is attached before `begin`
  bool via_lemma : 1 = false;  // the text spells a built-in word, and the entry's term is its lemma
  bool is_group : 1 = false;   // the entry represents several rows
  MatchStatus status = MatchStatus::kept;
  uint16_t transforms = 0;  // TransformFlags
};

inline std::string_view get_matched_text(std::string_view text, const Match& match) {
  return text.substr(match.begin, match.end - match.begin);
}

inline bool is_kept(const Match& match) { return match.status == MatchStatus::kept; }

// Sets the status unless `match` is already dropped, since `explain` reports the first reason.
inline void drop(Match& match, MatchStatus reason) {
  if (is_kept(match)) match.status = reason;
}

// Returns a key that orders matches by `begin`, then `end`.
inline uint64_t get_span_key(const Match& match) { return uint64_t{match.begin} << 32 | match.end; }

// Returns the run of `matches`, which are sorted by span, that starts at index `first` and has one span.
template <class Element>
std::span<Element> get_same_span_run(std::span<Element> matches, std::size_t first) {
  poll_interrupts(first);
  std::size_t end = first + 1;
  while (end < matches.size() && get_span_key(matches[end]) == get_span_key(matches[first])) ++end;
  return matches.subspan(first, end - first);
}

// A tenant's row overrides a shared row, which overrides a built-in entry.
inline int get_precedence(EntryRef entry) { return entry.builtin() ? 0 : entry.scope() ? 2 : 1; }

}  // namespace wordfilter::match
