#include "search/names/surnames.h"

#include <algorithm>
#include <array>
#include <cassert>

#include "base/bytes.h"
#include "base/interruptible.h"
#include "engine/match.h"
#include "text/language/orthography.h"
#include "text/utf8.h"

namespace wordfilter::match::names {
namespace {

using text::FoldCell;
using text::SymbolKind;

// Reserved hashes: a word that may have any hash, a word without case, and the end of a name.
constexpr uint16_t kIrregular = 0;
constexpr uint16_t kCaseless = 1;
constexpr uint16_t kEnd = 2;

// ASCII in Folding::words, with 0 for a separator.
constexpr auto kAscii = [] {
  std::array<uint8_t, 0x80> table{};
  for (uint8_t code = '0'; code <= '9'; ++code) table[code] = code;
  for (uint8_t code = 'a'; code <= 'z'; ++code) table[code] = table[code - 'a' + 'A'] = code;
  return table;
}();

uint16_t hash_letters(uint32_t first, uint32_t second, uint32_t third) {
  return std::max<uint16_t>((first << 16 ^ second << 8 ^ third) * 0x9E3779B1 >> 21, kEnd + 1);
}

}  // namespace

// With inflection only the first letter is invariant: Лев gives Льва, and Özil gives Oezil.
[[gnu::always_inline]] inline uint16_t FirstLetterFilter::hash_word_start(std::string_view text,
                                                                          std::size_t offset) const {
  if (text.size() - offset < sizeof(uint32_t) || inflects_ ||
      (load<uint32_t>(&text[offset]) & 0x80808080) != 0)
    return hash_folded_word_start(text, offset);
  const auto* bytes = reinterpret_cast<const uint8_t*>(&text[offset]);
  const uint32_t second = kAscii[bytes[1]];
  return hash_letters(kAscii[bytes[0]], second, kAscii[bytes[2]] * static_cast<uint32_t>(second != 0));
}

uint16_t FirstLetterFilter::hash_folded_word_start(std::string_view text, std::size_t offset) const {
  std::array<text::Symbol, 3> letters{};
#pragma GCC unroll 3
  for (text::Symbol& letter : letters) {
    if (offset == text.size()) break;
    const char32_t code = text::read_next_char(text, offset);
    const FoldCell cell = table_[code];
    if (cell.kind == SymbolKind::separator) break;
    if (cell.kind != SymbolKind::letter || (cell.flags & FoldCell::kOneSymbol) == 0) [[unlikely]]
      return kIrregular;
    letter = code + cell.value;
    if (inflects_) break;
  }
  return hash_letters(letters[0], letters[1], letters[2]);
}

// Appends the hash of each word, and then the end mark.
void FirstLetterFilter::add_name(std::string_view term) {
  for (std::size_t offset = 0; offset < term.size();) {
    const std::size_t begin = offset;
    const char32_t code = text::read_next_char(term, offset);
    if (table_[code].kind == SymbolKind::separator) continue;
    // The scripts from Hebrew on have no capitals, but for some Latin and Greek letters.
    if (code >= U'\u0590' && (code < U'\u1E00' || code >= U'\u2000')) {
      append(hashes_, kCaseless);
    } else {
      append(hashes_, hash_word_start(term, begin));
    }
    while (offset < term.size()) {
      const char32_t next = text::read_next_char(term, offset);
      if (next < kAscii.size() ? kAscii[next] == 0 : table_[next].kind == SymbolKind::separator) break;
    }
  }
  append(hashes_, kEnd);
}

void FirstLetterFilter::filter(std::string_view text, std::span<const uint32_t> capitals, Mentions& mentions,
                               Vector<uint32_t>& offsets) {
  hashes_.clear();
  for (std::size_t index = 0; index < mentions.size(); ++index) {
    poll_interrupts(index);
    add_name(mentions[index].front().entry.term());
  }
  HashBits in_names;
  for (const uint16_t hash : hashes_) in_names[hash] = true;
  if (in_names[kIrregular]) in_names.set();
  in_names[kIrregular] = true;

  // Branch-free, since the result is unpredictable.
  offsets.resize(capitals.size(), uninitialized);
  std::size_t passed_count = 0;
  for (std::size_t index = 0; index < capitals.size(); ++index) {
    poll_interrupts(index);
    offsets[passed_count] = capitals[index];
    passed_count += in_names[hash_word_start(text, capitals[index])] ? 1 : 0;
  }

  HashBits in_text;
  std::size_t outside_count = 0;
  auto next = mentions.begin();
  for (std::size_t index = 0; index < passed_count; ++index) {
    poll_interrupts(index);
    const uint32_t word_offset = offsets[index];
    while (next != mentions.end() && next->front().end <= word_offset) ++next;
    if (next != mentions.end() && next->front().begin <= word_offset) continue;
    in_text[hash_word_start(text, word_offset)] = true;
    offsets[outside_count++] = word_offset;
  }
  offsets.resize(outside_count);
  if (in_text[kIrregular]) return;
  in_text[kIrregular] = in_text[kCaseless] = true;

  std::size_t count = 0;
  const uint16_t* hash = hashes_.data();
  for (const std::span<const Match> rows : mentions) {
    bool is_present = false;
    for (; *hash != kEnd; ++hash) is_present |= in_text[*hash];
    ++hash;
    if (is_present) mentions[count++] = rows;
  }
  mentions.resize(count);
}

namespace {

namespace arabic = text::arabic;
using text::SymbolView;

constexpr std::size_t kMaxKeyLength = 8;  // letters
// A surname that more people in one text share is ambiguous, whatever its initial.
constexpr std::size_t kMaxNamesakeCount = 32;

// The last two buckets are for the marks that may stand between two letters.
constexpr std::size_t kMarkBucket = TeddyPrefilter::kBucketCount - 1;
constexpr std::size_t kLettersInPattern = 3;

class KeyHasher {
 public:
  // Returns false for a letter that keys leave out: the e that German writes for an umlaut.
  bool add(text::Symbol letter) {
    const text::Symbol last = std::exchange(last_, letter);
    if (letter == u'e' && (last == u'a' || last == u'o' || last == u'u')) return false;
    ++size_;
    hash_ = (hash_ + letter) * 0x9E3779B1;
    return true;
  }
  bool is_full() const { return size_ == kMaxKeyLength; }
  uint32_t hash() const { return hash_; }
  std::size_t bit() const { return hash_ >> 20; }

 private:
  uint32_t hash_ = 0;
  text::Symbol last_ = 0;
  uint16_t size_ = 0;
};

bool occupies_range(const Match& match) { return is_kept(match) || match.status == MatchStatus::allow_row; }

}  // namespace

void SurnameFinder::find(const WordReader& reader, std::span<const uint32_t> capitals,
                         std::span<const Match> resolved, Vector<Match>& matches) {
  assert(std::ranges::is_sorted(resolved, {}, &Match::begin));
  collect_mentions(resolved);
  first_letter_filter_.filter(reader.text(), capitals, mentions_, offsets_);
  if (mentions_.empty()) return;
  collect_people();
  surname_keys_.clear();
  key_bits_.reset();
  key_prefix_bits_.reset();
  if (std::exchange(pattern_count_, 0) > 0) prefilter_ = {};
  for (uint32_t person = 0; person < people_.size(); ++person) {
    poll_interrupts(person);
    const FullName& name = people_[person].name;
    for (const FullName::Surname surname : name.surnames()) {
      const SurnameKey surname_key{0, person, surname, 0, 0};
      name.words()[surname.last].is_caseless() ? add_caseless_surname(surname_key, reader.text())
                                               : add_capitalised_surname(surname_key);
    }
  }
  if (surname_keys_.empty()) return;
  sort_interruptible(surname_keys_,
                     [](const SurnameKey& left, const SurnameKey& right) { return left.key < right.key; });
  if (pattern_count_ > 0) add_caseless_offsets(reader);
  verifier_.start(reader.text());

  uint32_t occupied_end = 0;  // the maximum end of the matches that start before the current offset
  auto next = resolved.begin();
  uint32_t current_person = 0;
  const SurnameContext context(reader, inflect_, [&](const Word& word) {
    if (word.begin < occupied_end) return !matches.empty() && matches.back().end == word.end;
    if (next != resolved.end() && word.begin >= next->begin) return true;
    bool is_mentioned = false;
    for_each_surname_key(reader, word.begin, [&](const SurnameKey& surname_key) {
      Match match{};
      is_mentioned = is_mentioned || (is_other_person(surname_key.person, current_person) &&
                                      !surname_key.surname.needs_patronymic &&
                                      match_surname(reader, surname_key, word.begin, match));
    });
    return is_mentioned;
  });

  for (std::size_t index = 0; index < offsets_.size(); ++index) {
    poll_interrupts(index);
    const uint32_t word_offset = offsets_[index];
    for (; next != resolved.end() && (next->begin <= word_offset || !occupies_range(*next)); ++next) {
      if (occupies_range(*next)) occupied_end = std::max(occupied_end, next->end);
    }
    if (word_offset < occupied_end) continue;

    // The longest match wins, unless two people have it.
    Match best{};
    std::pair<uint32_t, bool> best_score;
    uint32_t person = 0;
    bool is_ambiguous = false;
    for_each_surname_key(reader, word_offset, [&](const SurnameKey& surname_key) {
      Match match{};
      current_person = surname_key.person;
      if (!match_surname(reader, surname_key, word_offset, match) ||
          !context.accept_surname(match, people_[surname_key.person].name, surname_key.surname,
                                  occupied_end) ||
          match.begin < occupied_end || (next != resolved.end() && match.end > next->begin)) {
        return;
      }
      const bool is_inflected = (match.transforms & TransformFlags::kInflection) != 0;
      const std::pair score(
          match.end - match.begin,
          !is_inflected || people_[surname_key.person].name.is_declinable(surname_key.surname));
      const auto order = score <=> best_score;
      if (order < 0) return;
      is_ambiguous = order == 0 && (is_ambiguous || is_other_person(surname_key.person, person));
      if (order == 0 && (is_ambiguous || person < surname_key.person)) return;
      best = match;
      best_score = score;
      person = surname_key.person;
    });
    if (best.end == 0 || is_ambiguous) continue;

    occupied_end = best.end;
    best.transforms |= TransformFlags::kShortForm;
    for (const Match& row : people_[person].rows) {
      best.entry = row.entry;
      best.layer = row.layer;
      best.is_group = row.is_group;
      append(matches, best);
    }
  }
}

void SurnameFinder::collect_mentions(std::span<const Match> resolved) {
  mentions_.clear();
  for (std::size_t first = 0; first < resolved.size();) {
    const std::span<const Match> run = get_same_span_run(resolved, first);
    first += run.size();
    const auto kept = run.first(std::ranges::find_if_not(run, is_kept) - run.begin());
    if (!kept.empty() && !kept.front().entry.builtin()) mentions_.push_back(kept);
  }
}

// Creates one Person for each distinct term among the mentions' first rows.
void SurnameFinder::collect_people() {
  const auto get_term = [](std::span<const Match> rows) { return rows.front().entry.term(); };
  sort_interruptible(mentions_, [&](std::span<const Match> left, std::span<const Match> right) {
    const auto order = get_term(left) <=> get_term(right);
    return order != 0 ? order < 0 : left.data() < right.data();
  });
  people_.clear();
  for (const std::span<const Match> rows : mentions_) {
    poll_interrupts(people_.size());
    if (people_.empty() || get_term(people_.back().rows) != get_term(rows)) people_.emplace_back(rows);
  }
}

// Two names with one key are one person's aliases.
bool SurnameFinder::is_other_person(uint32_t person, uint32_t other) const {
  const auto key = people_[person].rows.front().entry.key();
  return person != other && (!key || key != people_[other].rows.front().entry.key());
}

void SurnameFinder::add_capitalised_surname(SurnameKey surname_key) {
  const SymbolView letters = people_[surname_key.person].name.words()[surname_key.surname.first].letters();
  std::size_t shared_length = letters.size();
  if (!inflect_.empty()) {
    text::WordForms forms;
    text::append_inflected_forms(letters, inflect_,
                                 {.followed = surname_key.surname.first < surname_key.surname.last}, forms);
    for (const text::WordForm& form : forms) shared_length = std::min(shared_length, form.kept);
  }
  add_key(surname_key, letters.substr(0, shared_length));
}

// The key is the first letters of the last word, after any article or compound prefix, which many words
// share.
void SurnameFinder::add_caseless_surname(SurnameKey surname_key, std::string_view text) {
  const Person& person = people_[surname_key.person];
  const Word& last = person.name.words()[surname_key.surname.last];
  std::size_t common_length = arabic::get_compound_prefix_length(last.letters());
  if (last.letters().substr(common_length).starts_with(arabic::kArticle))
    common_length += arabic::kArticle.size();
  if (common_length + 2 > last.size) common_length = 0;

  const WordReader term(person.rows.front().entry.term());
  const std::size_t key_begin = term.skip_letters(last.begin, common_length);
  surname_key.letters_before = common_length;
  for (std::size_t index = surname_key.surname.first; index < surname_key.surname.last; ++index)
    surname_key.letters_before += person.name.words()[index].size;
  surname_key.letters_after = last.size - common_length;
  add_key(surname_key, last.letters().substr(common_length));

  const std::string_view spelling = term.text().substr(key_begin, last.end - key_begin);
  add_pattern(spelling);
  // The text may spell the surname differently, as in traditional characters.
  const Match& mention = person.rows.front();
  if (mention.end > text.size() || last.end != term.text().size() ||
      text.substr(0, mention.end).ends_with(spelling))
    return;
  const std::size_t begin = WordReader(text).skip_letters_backward(mention.end, surname_key.letters_after);
  add_pattern(text.substr(begin, mention.end - begin));
}

void SurnameFinder::add_key(SurnameKey surname_key, SymbolView letters) {
  KeyHasher key;
  for (const text::Symbol letter : letters) {
    if (!key.is_full() && key.add(letter)) key_prefix_bits_.set(key.bit());
  }
  key_bits_.set(key.bit());
  surname_key.key = key.hash();
  surname_keys_.push_back(surname_key);
}

void SurnameFinder::add_pattern(std::string_view letters) {
  if (pattern_count_ == 0) {
    // Tatweel and Arabic vowels, then Hebrew points.
    prefilter_.allow(kMarkBucket, 0, "ـ");
    prefilter_.allow(kMarkBucket, 1, 0x8B, 0x8F);
    prefilter_.end_pattern(kMarkBucket, 2);
    prefilter_.allow(kMarkBucket - 1, 0, 0xD6, 0xD6);
    prefilter_.allow(kMarkBucket - 1, 0, 0xD9, 0xD9);
    prefilter_.allow(kMarkBucket - 1, 1, 0x90, 0x9F);
    prefilter_.allow(kMarkBucket - 1, 1, 0xB0, 0xBF);
    prefilter_.end_pattern(kMarkBucket - 1, 2);
  }
  const std::size_t bucket = pattern_count_++ % (kMarkBucket - 1);
  std::size_t position = 0;
  for (std::size_t offset = 0; offset < letters.size() && position < TeddyPrefilter::kPatternLength;) {
    const std::size_t begin = offset;
    const text::FoldedChar folded =
        text::fold_char(text::read_next_char(letters, offset), text::Folding::words);
    if (folded.kind == text::SymbolKind::ignored) continue;
    prefilter_.allow(bucket, position, letters.substr(begin, offset - begin));
    // Inside a word, other spellings are too rare to be worth the false hits.
    if (begin == 0 || offset == letters.size())
      prefilter_.allow_each_char(bucket, position, arabic::get_letter_variants(folded.symbols[0]));
    position += offset - begin;
  }
  prefilter_.end_pattern(bucket, position);
}

void SurnameFinder::add_caseless_offsets(const WordReader& reader) {
  const std::string_view text = reader.text();
  const text::FoldTable table(text::Folding::words);
  prefilter_.find(text, prefilter_hits_);
  for (std::size_t index = 0; index < prefilter_hits_.size(); ++index) {
    poll_interrupts(index);
    std::size_t offset = prefilter_hits_[index];
    if (text::is_continuation(text[offset])) continue;
    if (table[text::read_next_char(text, offset)].kind != text::SymbolKind::ignored) {
      offsets_.push_back(prefilter_hits_[index]);
      continue;
    }
    // A mark that ends a word is inside no pattern.
    if (offset == text.size() || text[offset] == ' ') continue;
    for (std::size_t count = kLettersInPattern - 1; count > 0; --count) {
      const std::size_t word_offset = reader.skip_letters_backward(offset, count);
      if (offsets_.empty() || word_offset != offsets_.back()) offsets_.push_back(word_offset);
    }
  }
  if (!std::is_sorted(offsets_.begin(), offsets_.end())) sort_interruptible(offsets_);
  offsets_.erase(std::unique(offsets_.begin(), offsets_.end()), offsets_.end());
}

// Calls `visit(surname_key)` for each key that the text has at `offset`.
template <class Visit>
void SurnameFinder::for_each_surname_key(const WordReader& reader, std::size_t offset, Visit visit) const {
  for (KeyHasher key; !key.is_full();) {
    if (!key.add(reader.read_letter(offset))) continue;
    if (!key_prefix_bits_[key.bit()]) return;
    if (!key_bits_[key.bit()]) continue;
    const auto first = std::ranges::lower_bound(as_span(surname_keys_), key.hash(), {}, &SurnameKey::key);
    const auto last = std::ranges::upper_bound(as_span(surname_keys_), key.hash(), {}, &SurnameKey::key);
    if (static_cast<std::size_t>(last - first) <= kMaxNamesakeCount) std::for_each(first, last, visit);
  }
}

// Whether the text spells the surname, with its key at `offset`.
bool SurnameFinder::match_surname(const WordReader& reader, const SurnameKey& surname_key, uint32_t offset,
                                  Match& match) {
  const Person& person = people_[surname_key.person];
  const std::string_view surname = person.name.get_spelling(surname_key.surname);
  const auto verify_range = [&](std::size_t begin, std::size_t end) {
    match = {
        person.rows.front().entry, static_cast<uint32_t>(begin), static_cast<uint32_t>(end), 0, 0, 0, false};
    if (get_matched_text(reader.text(), match) != surname) return verifier_.verify(match, surname);
    match.folded_length = text::count_chars(surname);
    return verifier_.has_word_edges(match);
  };

  if (surname_key.letters_after == 0) {
    Word word = reader.read_word(offset);
    if (!word.is_capitalised) return false;
    for (std::size_t index = surname_key.surname.first; index < surname_key.surname.last && !word.empty();
         ++index)
      word = reader.read_next_word(word.end);
    return !word.empty() && verify_range(offset, word.end);
  }
  const std::size_t end = reader.skip_letters(offset, surname_key.letters_after);
  if (verify_range(reader.skip_letters_backward(offset, surname_key.letters_before), end)) return true;
  // The article loses a letter after ل, and بن is also ابن.
  const SymbolView first = person.name.words()[surname_key.surname.first].letters();
  if (first == arabic::kSon)
    return verify_range(reader.skip_letters_backward(offset, surname_key.letters_before + 1), end);
  return surname_key.letters_before > 0 &&
         (first.starts_with(arabic::kArticle) || arabic::get_canonical_spelling(first) == arabic::kSon) &&
         verify_range(reader.skip_letters_backward(offset, surname_key.letters_before - 1), end);
}

}  // namespace wordfilter::match::names
