#include "search/identifier/word_breaks.h"

#include <algorithm>
#include <bitset>
#include <functional>

#include "text/word_table.h"

namespace wordfilter::match::identifier {
namespace {

// kEverydayWords and kHostWords are hash tables of the words in data/en/identifiers.txt.
#include "identifier_words.inc"

constexpr uint32_t kMaxWordLength = 14;
// Letters further from a hit are ignored.
constexpr uint32_t kMaxDistance = 40;
constexpr uint32_t kMinUnambiguousLength = 10;

bool is_boundary(std::span<const Letter> letters, uint32_t index) {
  return index == letters.size() || letters[index].boundary != BoundaryKind::none;
}

// Extends `hit` to the nearest subword boundaries.
LetterRange extend_to_boundaries(std::span<const Letter> letters, LetterRange hit) {
  LetterRange wide = hit;
  while (!is_boundary(letters, wide.begin) && hit.begin - wide.begin < kMaxDistance) --wide.begin;
  while (!is_boundary(letters, wide.end) && wide.end - hit.end < kMaxDistance) ++wide.end;
  return wide;
}

// Calls `visit` with the end of each common word that begins at `begin`, with or without a suffix.
void for_each_word_end(std::span<const Letter> letters, uint32_t begin, uint32_t limit, const auto& visit) {
  constexpr std::u32string_view kEndings[] = {U"s", U"es", U"ed", U"er", U"ers", U"ing", U"ly"};
  const auto visit_endings = [&](uint32_t stem_end) {
    for (const std::u32string_view ending : kEndings) {
      if (stem_end + ending.size() <= limit &&
          std::ranges::equal(letters.subspan(stem_end, ending.size()), ending, {}, &Letter::lower))
        visit(stem_end + ending.size());
    }
  };
  text::WordHash word;
  for (uint32_t end = begin + 1; end <= std::min(limit, begin + kMaxWordLength); ++end) {
    word.add(letters[end - 1].lower);
    if (kEverydayWords[word] == 0) continue;
    visit(end);
    if (end - begin < 3) continue;
    visit_endings(end);
    // As in baked and stopped.
    if (letters[end - 1].lower == U'e') visit_endings(end - 1);
    if (end < limit && letters[end].lower == letters[end - 1].lower) visit_endings(end + 1);
  }
}

// Whether `range` is empty, or a concatenation of common words and of `hits`.
bool is_word_sequence(std::span<const Letter> letters, LetterRange range, std::span<const LetterRange> hits) {
  if (range.begin == range.end || !letters[range.begin].is_alphabetic) return true;
  std::bitset<4 * kMaxDistance> word_ends(1);
  if (range.end - range.begin >= word_ends.size()) return false;
  for (uint32_t begin = range.begin; begin < range.end; ++begin) {
    if (!word_ends[begin - range.begin]) continue;
    for_each_word_end(letters, begin, range.end, [&](uint32_t end) {
      // Random letters often form sequences of very short words, so those are allowed only at the ends.
      if (end - begin >= 3 || begin == range.begin || end == range.end) word_ends.set(end - range.begin);
    });
    for (const LetterRange hit : hits) {
      if (hit.begin == begin && hit.end <= range.end) word_ends.set(hit.end - range.begin);
    }
  }
  return word_ends[range.end - range.begin];
}

// Whether a longer known word contains `hit`.
bool is_inside_longer_word(std::span<const Letter> letters, LetterRange hit, LetterRange wide) {
  for (uint32_t begin = std::max(wide.begin + kMaxWordLength, hit.end) - kMaxWordLength; begin <= hit.begin;
       ++begin) {
    bool found = false;
    const auto consider = [&](uint32_t end) { found |= end >= hit.end && end - begin > hit.end - hit.begin; };
    for_each_word_end(letters, begin, wide.end, consider);
    text::WordHash word;
    for (uint32_t end = begin + 1; end <= std::min(wide.end, begin + kMaxWordLength); ++end) {
      word.add(letters[end - 1].lower);
      if (end >= hit.end && kHostWords[word] != 0) consider(end);
    }
    if (found) return true;
  }
  return false;
}

// Letters followed by a number often spell an entry by chance: tina55, coming3. Only a whole word may end in
// leetspeak.
bool is_cut_from_number(std::span<const Letter> letters, LetterRange hit) {
  const bool has_start = is_boundary(letters, hit.begin), has_end = is_boundary(letters, hit.end);
  const auto alphabetic =
      std::count_if(&letters[hit.begin], &letters[hit.end - 1] + 1, std::mem_fn(&Letter::is_alphabetic));
  const bool ends_in_number = !letters[hit.end - 1].is_alphabetic,
             begins_in_number = !letters[hit.begin].is_alphabetic;
  const bool continues = hit.end < letters.size() && letters[hit.end].boundary == BoundaryKind::digit;
  return (alphabetic == 0 && !(has_start && has_end)) ||
         (ends_in_number && !(has_end && (has_start || (continues && alphabetic >= 3)))) ||
         (alphabetic < 4 && begins_in_number && !has_start);
}

// Whether `hit` contains a word boundary. Separators between all its letters are obfuscation instead:
// f_u_c_k.
bool has_inner_words(std::span<const Letter> letters, LetterRange hit) {
  const auto boundary_count =
      std::count_if(&letters[hit.begin] + 1, &letters[hit.end - 1] + 1,
                    [](const Letter& letter) { return letter.boundary >= BoundaryKind::case_change; });
  return boundary_count > 0 && boundary_count + 1 < hit.end - hit.begin;
}

// A hit that crosses a word boundary must also begin and end at one: WolfKiller.
bool straddles_words(std::span<const Letter> letters, LetterRange hit) {
  return !(is_boundary(letters, hit.begin) && is_boundary(letters, hit.end)) &&
         has_inner_words(letters, hit) && hit.end - hit.begin < kMinUnambiguousLength;
}

// The approximate information content of `hit` in bits, by the letter frequencies of names.
int estimate_bits(std::span<const Letter> letters, LetterRange hit) {
  constexpr std::string_view kBits = "36553765475454469444567967";  // a to z
  constexpr int kOtherLetter = 6, kDigit = 9, kRepeat = 3;
  int bits = 0;
  for (uint32_t index = hit.begin; index < hit.end; ++index) {
    const Letter& letter = letters[index];
    if (index > hit.begin && letter.lower == letters[index - 1].lower) {
      bits += kRepeat;
    } else {
      bits += letter.lower - U'a' < 26 ? kBits[letter.lower - U'a'] - '0'
              : letter.is_alphabetic   ? kOtherLetter
                                       : kDigit;
    }
  }
  return bits;
}

bool has_benign_reading(std::span<const Letter> letters, LetterRange hit, LetterRange wide) {
  if (is_cut_from_number(letters, hit) || straddles_words(letters, hit)) return true;
  if (wide.end - wide.begin == hit.end - hit.begin) return false;
  return is_inside_longer_word(letters, hit, wide);
}

}  // namespace

bool is_between_words(std::span<const Letter> letters, LetterRange hit, std::span<const LetterRange> hits) {
  const LetterRange wide = extend_to_boundaries(letters, hit);
  return !has_benign_reading(letters, hit, wide) &&
         is_word_sequence(letters, {wide.begin, hit.begin}, hits) &&
         is_word_sequence(letters, {hit.end, wide.end}, hits);
}

bool is_valid_wildcard_match(std::span<const Letter> letters, LetterRange hit, std::size_t term_size) {
  if (hit.end - hit.begin <= term_size) return true;
  return is_boundary(letters, hit.begin) && is_boundary(letters, hit.end) &&
         letters[hit.end - 1].is_alphabetic && !has_inner_words(letters, hit);
}

bool is_word_in_identifier(std::span<const Letter> letters, LetterRange hit,
                           std::span<const LetterRange> hits, bool is_ambiguous) {
  const LetterRange wide = extend_to_boundaries(letters, hit);
  if (has_benign_reading(letters, hit, wide)) return false;
  if (wide.end - wide.begin == hit.end - hit.begin) return true;
  // Rejects common words that spell the entry by chance (horses hit), unless the entry is a phrase of them
  // (rag head).
  constexpr uint32_t kMinPhraseLength = 6;
  if (std::all_of(&letters[wide.begin], &letters[wide.end - 1] + 1, std::mem_fn(&Letter::is_alphabetic)) &&
      is_word_sequence(letters, wide, {}))
    return hit.end - hit.begin >= kMinPhraseLength && is_between_words(letters, hit, {});

  // The bits that each side adds to the threshold. Short words and fragments are often the syllables of a
  // name.
  const auto get_penalty = [&](LetterRange side) {
    constexpr int kShortWord = 7, kUnknownWord = 10, kFragment = 13;
    const uint32_t size = side.end - side.begin;
    if (size == 0) return 0;
    if (is_word_sequence(letters, side, hits))
      return size < 3 && letters[side.begin].lower != U'x' ? kShortWord : 0;
    return size < 4 ? kFragment : kUnknownWord;
  };
  constexpr int kMinBits = 10, kAmbiguous = 3;
  const int before = get_penalty({wide.begin, hit.begin}), after = get_penalty({hit.end, wide.end});
  const int penalty = std::max(before, after) + std::min(before, after) / 4;
  return estimate_bits(letters, hit) >= kMinBits + penalty + (is_ambiguous && penalty > 0 ? kAmbiguous : 0);
}

}  // namespace wordfilter::match::identifier
