#include "search/context/neighbors.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

#include "search/context/cues.h"
#include "search/context/hit.h"
#include "text/char_steps.h"
#include "text/fold.h"
#include "text/utf8.h"
#include "text/word_table.h"

namespace wordfilter::match::context {

namespace {

// ---- Iterating over the words on one side of a hit, the nearest first. An unspaced letter is one word.

inline text::SymbolKind get_char_kind(char32_t code) {
  if (code < 0x80)
    return is_ascii_letter(static_cast<char>(code)) ? text::SymbolKind::letter : text::SymbolKind::separator;
  return text::fold_char(code, text::Folding::words).kind;
}

template <text::Direction kDirection>
class WordIterator {
 public:
  explicit WordIterator(const Hit& hit)
      : text_(hit.text),
        hit_begin_(hit.begin),
        offset_(kForward ? hit.end : hit.begin),
        limit_(kForward ? std::min(text_.size(), offset_ + kMaxDistance)
                        : offset_ - std::min(offset_, kMaxDistance)) {}

  bool has_more() const { return kForward ? offset_ < limit_ : offset_ > limit_; }

  // Returns an empty view at the end of the range, or if one of `stops` comes first.
  [[gnu::always_inline]] std::string_view read_word(std::string_view stops = {}) {
    is_unspaced_ = false;
    // Most words follow one space.
    if (has_more() && peek_byte() == ' ') advance(1);
    if (!has_more() || !is_ascii_letter(peek_byte())) {
      if (!skip_separators(stops)) return {};
    }
    const std::size_t near = offset_;
    const std::size_t letters = skip_letters();
    if (letters == 8 || (has_more() && !is_ascii(peek_byte()))) finish_word(letters == 0);
    word_begin_ = kForward ? near : offset_;
    return {text_.data() + word_begin_, kForward ? offset_ - near : near - offset_};
  }

  // These three describe the last word returned.
  bool is_unspaced() const { return is_unspaced_; }
  uint64_t load_first_bytes() const { return text::load_u64_at(text_, word_begin_); }
  // The text from the start of the word on. To the left of the hit, it ends at the hit.
  std::string_view get_text_from_word() const {
    return text_.substr(word_begin_, kForward ? text_.size() : hit_begin_ - word_begin_);
  }

 private:
  static constexpr bool kForward = kDirection == text::Direction::forward;
  static constexpr std::size_t kMaxDistance = 160;  // bytes

  char peek_byte() const { return text_[kForward ? offset_ : offset_ - 1]; }
  void advance(std::size_t bytes) { offset_ = kForward ? offset_ + bytes : offset_ - bytes; }

  // Advances over up to eight ASCII letters, and returns their count.
  std::size_t skip_letters() {
    const std::size_t count = text::count_leading_letters(kForward ? text::load_u64_at(text_, offset_)
                                                                   : text::load_u64_before(text_, offset_));
    advance(count);
    return count;
  }

  // Returns whether a word follows.
  bool skip_separators(std::string_view stops) {
    return text::skip_chars<kDirection>(text_, offset_, limit_, [&](char32_t code) {
      if (get_char_kind(code) != text::SymbolKind::separator) return text::Step::found;
      return is_one_of(code == U'。' ? '.'
                       : code < 0x80 ? static_cast<char>(code)
                                     : ' ',
                       stops)
                 ? text::Step::stop
                 : text::Step::skip;
    });
  }

  void finish_word(bool is_empty) {
    for (std::size_t ahead = offset_; has_more(); offset_ = ahead, is_empty = false) {
      const text::SymbolKind kind = get_char_kind(text::step_char<kDirection>(text_, ahead));
      if (kind != text::SymbolKind::separator && kind != text::SymbolKind::unspaced) continue;
      is_unspaced_ = is_empty;
      if (is_empty) offset_ = ahead;
      break;
    }
  }

  std::string_view text_;
  std::size_t hit_begin_;
  std::size_t offset_;
  std::size_t limit_;
  std::size_t word_begin_ = 0;
  bool is_unspaced_ = false;
};

using LeftIterator = WordIterator<text::Direction::backward>;
using RightIterator = WordIterator<text::Direction::forward>;

// ---- Rules

using text::LanguageSet;

// A table for each heading: kFrequent, kLetters, kYou, kGroup, kAbuse, kArticle and kDenial.
#include "context_words.inc"

constexpr std::string_view kSentenceEnds = ".!?;\n";

LanguageSet find_languages(const text::WordTable& table, text::WordHash word) {
  return LanguageSet::from_bits(table[word]);
}

bool intersects(LanguageSet left, LanguageSet right) { return !(left & right).empty(); }

// Whether `text` begins with one of the `cues` of `languages`.
bool begins_with_cue(std::string_view text, const text::WordTable& cues, LanguageSet languages) {
  text::WordHash hash;
  const auto has = [&](char32_t mark) {
    text::WordHash marked = hash;
    marked.add(mark);
    return intersects(find_languages(cues, marked), languages);
  };
  bool is_unspaced = false;
  for (std::size_t offset = 0; offset < text.size();) {
    const char32_t code = text::read_next_char(text, offset);
    const text::SymbolKind kind = get_char_kind(code);
    const bool word_has_ended =
        is_unspaced || kind == text::SymbolKind::separator || kind == text::SymbolKind::unspaced;
    if (word_has_ended && has(kEndOfCue)) return true;
    is_unspaced = kind == text::SymbolKind::unspaced;
    hash.add(code);
    if (!has(kStartOfCue)) return false;
    if (has('*')) return true;
  }
  return has(kEndOfCue);
}

// Rules out most words by their first letters, with one lookup.
bool may_begin_cue(uint64_t bytes, const text::WordTable& cues, LanguageSet languages) {
  const std::size_t letters = std::min(text::count_leading_letters(bytes), kMinOpenCueLength);
  if (letters == 0) return true;
  text::WordHash prefix = text::WordHash::from_ascii_letters(bytes, letters);
  prefix.add(kStartOfCue);
  return intersects(find_languages(cues, prefix), languages);
}

// Whether a cue begins at one of the nearest `words` words in the direction of `Iterator`. Two letters of a
// script without spaces count as one word.
template <class Iterator>
bool has_cue(const Hit& hit, int words, std::string_view stops, const text::WordTable& cues,
             LanguageSet languages) {
  Iterator iterator(hit);
  for (int halves = 2 * words; halves > 0; halves -= iterator.is_unspaced() ? 1 : 2) {
    if (iterator.read_word(stops).empty()) break;
    if (may_begin_cue(iterator.load_first_bytes(), cues, languages) &&
        begins_with_cue(iterator.get_text_from_word(), cues, languages))
      return true;
  }
  return false;
}

bool is_near(const Hit& hit, const text::WordTable& cues, LanguageSet languages) {
  constexpr int kMaxWords = 12;
  return has_cue<LeftIterator>(hit, kMaxWords, "\n", cues, languages) ||
         has_cue<RightIterator>(hit, kMaxWords, "\n", cues, languages);
}

bool is_near_abuse(const Hit& hit, LanguageSet languages) {
  return has_cue<LeftIterator>(hit, 1, kSentenceEnds, kYou, languages) || is_near(hit, kAbuse, languages);
}

bool is_written_as_name(std::string_view word) {
  return word.size() > 1 && is_ascii_upper(word[0]) && !is_ascii_upper(word[1]);
}

// Returns the languages that the next word votes for.
template <class Iterator>
LanguageSet read_vote(Iterator& iterator) {
  const std::string_view word = iterator.read_word();
  if (word.empty()) return {};
  if (const uint64_t bytes = iterator.load_first_bytes(); text::count_leading_letters(bytes) == word.size())
    return find_languages(kFrequent, text::WordHash::from_ascii_letters(bytes, word.size()));
  const LanguageSet languages = find_languages(kFrequent, text::WordHash(word));
  return languages.empty() ? find_languages_by_letters(word) : languages;
}

// Counts the votes for all languages at once, in bit-sliced unary counters.
class VoteCounter {
 public:
  static constexpr int kMaxWords = 12;  // on each side

  VoteCounter(LanguageSet others, LanguageSet own) : others_(others.bits() & ~own.bits()), own_(own.bits()) {}

  void add_vote(LanguageSet languages) {
    uint64_t carry = languages.bits();
    for (int votes = 0; votes < voter_count_; ++votes)
      carry &= std::exchange(above_[votes], above_[votes] | carry);
    above_[voter_count_++] = carry;
    best_own_ += (above_[best_own_] & own_) != 0 ? 1 : 0;
    best_other_ += (above_[best_other_] & others_) != 0 ? 1 : 0;
  }

  int get_lead() const { return best_other_ - best_own_; }
  int get_winning_votes() const {
    return get_lead() > 0 && (best_other_ == voter_count_ || above_[best_other_] == 0) ? best_other_ : 0;
  }

 private:
  uint64_t others_;
  uint64_t own_;
  // Element n, for n below `voter_count_`, has the languages with more than n votes.
  std::array<uint64_t, 2 * kMaxWords + 1> above_;
  int voter_count_ = 0;
  int best_other_ = 0;
  int best_own_ = 0;
};

}  // namespace

LanguageSet find_languages_by_letters(std::string_view word) {
  LanguageSet languages;
  bool is_first = true;
  for (std::size_t offset = 0; offset < word.size();) {
    const char32_t code = text::read_next_char(word, offset);
    if (code < 0x80) continue;
    text::WordHash letter;
    letter.add(code);
    languages = is_first ? find_languages(kLetters, letter) : languages & find_languages(kLetters, letter);
    is_first = false;
  }
  return languages;
}

int count_votes(const Hit& hit, LanguageSet others, LanguageSet own, LanguageSet chosen) {
  constexpr int kDecisiveLead = 2;
  VoteCounter counter(others, own);
  // If the call chose both languages, the matched word votes for the one in which it is frequent: con.
  if (intersects(others, chosen))
    counter.add_vote(find_languages(kFrequent, text::WordHash(hit.matched())) & others & chosen);

  // The nearest words decide, since a text may change its language.
  LeftIterator left(hit);
  RightIterator right(hit);
  for (int distance = 0; distance < VoteCounter::kMaxWords && counter.get_lead() > -kDecisiveLead &&
                         counter.get_lead() <= kDecisiveLead;
       ++distance) {
    if (!left.has_more() && !right.has_more()) break;
    counter.add_vote(read_vote(left));
    counter.add_vote(read_vote(right));
  }
  return counter.get_winning_votes();
}

bool is_near_you(const Hit& hit, LanguageSet languages) {
  return has_cue<LeftIterator>(hit, 5, kSentenceEnds, kYou, languages) ||
         has_cue<RightIterator>(hit, 3, kSentenceEnds, kYou, languages);
}

bool is_near_group(const Hit& hit, LanguageSet languages) { return is_near(hit, kGroup, languages); }

bool is_negated(const Hit& hit, LanguageSet languages) {
  return has_cue<LeftIterator>(hit, 2, ".!?;\n,:", kDenial, languages);
}

bool is_in_ordinary_prose(const Hit& hit, LanguageSet languages) {
  constexpr int kMinWords = 4;
  LeftIterator left(hit);
  RightIterator right(hit);
  int words = 0;
  while (words < kMinWords && !left.read_word(kSentenceEnds).empty()) ++words;
  while (words < kMinWords && !right.read_word(kSentenceEnds).empty()) ++words;
  return (words == kMinWords || has_cue<LeftIterator>(hit, 1, kSentenceEnds, kArticle, languages)) &&
         !is_near_abuse(hit, languages);
}

bool is_in_name(const Hit& hit, LanguageSet languages) {
  constexpr std::string_view kBreaks = ".!?;\n,:\"()@#";
  const auto is_name = [&](std::string_view word) {
    return is_written_as_name(word) &&
           !intersects(find_languages(kFrequent, text::WordHash(word)), languages);
  };
  return is_written_as_name(hit.matched()) &&
         (is_name(LeftIterator(hit).read_word(kBreaks)) || is_name(RightIterator(hit).read_word(kBreaks))) &&
         !is_near_abuse(hit, languages);
}

}  // namespace wordfilter::match::context
