#include "engine/profanity/skeleton_filter.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <span>

#include "engine/profanity/pattern.h"
#include "engine/profanity/scripts.h"

namespace wordfilter::match::profanity {

// ---- Skeletons

namespace {

// A letter's class is its index here. The fragment test sees only the low four bits of a class, so a frequent
// letter shares them with a rare one.
constexpr std::string_view kLatinClasses = "....ionsrhducmfpqeta.zjxw.y..kgb";
constexpr CharClass kOtherLatin = 20;

LetterSet get_merged_letters(const CharInfo& info) {
  return merge_confusable_letters(get_letter_bit(info.symbol) | info.substitutes);
}

CharCode get_punctuation_code(const CharInfo& info) {
  if (info.is_joiner()) return {CharRole::joiner, kBlank};
  if (info.symbol == '!' || info.is_star()) return {CharRole::inner_punctuation, kBlank};
  if (info.symbol == '@') return {CharRole::leading_punctuation, kAtSign};
  if (info.symbol == '$') return {CharRole::leading_punctuation, kDollarSign};
  return info.is_letter_like() ? kNeedsVerificationCode : CharCode{};
}

}  // namespace

CharClass get_char_class(const CharInfo& info) {
  if (info.foreign) {
    // A nasal and a virama may spell an anusvara, and the skeleton omits viramas.
    return kFirstForeign + (is_nasal(info.symbol) ? kAnusvara : info.symbol) % (256 - kFirstForeign);
  }
  const LetterSet letters = get_merged_letters(info);
  return letters != 0 ? kLatinClasses.find(static_cast<char>('a' + std::countr_zero(letters))) : kOtherLatin;
}

ClassString make_skeleton(std::u16string_view letters) {
  ClassString classes;
  for (const char32_t letter : letters) append_class(classes, get_char_class(get_char_info(letter)));
  return classes;
}

CharCode get_char_code(const CharInfo& info) {
  if (info.is_cjk()) return {};
  if (info.extra_part_count > 0 || info.may_compose) return kNeedsVerificationCode;
  if (!info.is_word_char()) return get_punctuation_code(info);
  if (info.foreign) return {CharRole::foreign, get_char_class(info)};
  if (std::popcount(get_merged_letters(info)) > 1) return kNeedsVerificationCode;
  return {info.kind == CharKind::digit ? CharRole::digit : CharRole::letter, get_char_class(info)};
}

// ---- Tables

namespace {

const CharClass* skip_word(const CharClass* word) {
  while (load_key(word) >> 56 != kBlank) word += kKeySize;
  return word + std::countr_zero(find_word_end_bits(load<uint64_t>(word))) / 8 + 1;
}

// Whether `key` can't be looked up, because it has leading punctuation or kNeedsVerification.
bool is_obfuscated(uint64_t key) {
  // With their two low bits cleared, those classes terminate the word like kBlank.
  const uint64_t first_end = find_word_end_bits(key & 0xFCFCFCFCFCFCFCFC);
  const auto char_class = static_cast<CharClass>(key >> (std::countr_zero(first_end) - 7));
  return char_class != kBlank && char_class <= kNeedsVerification;
}

}  // namespace

void FilterTables::merge(const FilterTables& other) {
  const auto bytes = std::as_writable_bytes(std::span(this, 1));
  std::ranges::transform(bytes, std::as_bytes(std::span(&other, 1)), bytes.begin(), std::bit_or{});
}

const PrefixEnds& get_prefix_ends() {
  static const PrefixEnds table = [] {
    PrefixEnds ends{};
    for (const Affix& prefix : get_all_prefixes()) {
      const ClassString classes = make_skeleton(prefix.letters);
      auto& row = ends[classes[0]];
      // The stem may also begin with the prefix's last class.
      for (uint8_t& indexes : classes.size() > 1 ? std::span(&row[classes[1] % row.size()], 1)
                                                 : std::span(row.data(), row.size()))
        indexes |= 3U << (classes.size() - 1);
    }
    return ends;
  }();
  return table;
}

// Whether `word` may be the open-ended last word of a phrase whose earlier words hash to `hash`.
bool SkeletonFilter::may_end_phrase(uint64_t hash, const CharClass* word) const {
  for (unsigned sizes = keys[hash_open_words(hash)]; sizes != 0; sizes &= sizes - 1) {
    const std::size_t size = std::countr_zero(sizes) + 1;
    const KeyFlags flags = keys[extend_key_hash(hash, get_key_prefix(load<uint64_t>(word), size))];
    if ((flags & kOpenEnd) != 0 || ((flags & kSuffixed) != 0 && is_suffix(word + size))) return true;
  }
  return false;
}

bool SkeletonFilter::may_begin_phrase(const CharClass* word) const {
  uint64_t hash = hash_key(load_key(word));
  const CharClass* after = skip_word(word);
  for (bool is_second = true;; is_second = false) {
    word = std::exchange(after, skip_word(after));
    const uint64_t key = load_key(word);
    // In a run of stars, only the last has kNeedsVerification.
    if (is_obfuscated(key) || *after == kNeedsVerification) return true;
    if (is_second && !bloom.may_contain(extend_key_hash(hash, get_key_prefix(key, kSecondWordPrefixSize))) &&
        !bloom.may_contain(extend_key_hash(hash, kAnyWord)))
      return false;
    const KeyFlags flags = keys[extend_key_hash(hash, key)];
    if (((flags | keys[extend_key_hash(hash, kAnyWord)]) & kEnds) != 0 || may_end_phrase(hash, word))
      return true;
    if ((flags & kContinues) == 0 || key == 0) return false;
    hash = extend_key_hash(hash, key);
  }
}

// If an affix and the stem meet in the same letter, the skeleton has that letter once.
bool SkeletonFilter::may_begin_at(const CharClass* position, KeyFlags flags) const {
  if ((flags & kOpenStart) != 0 || position[-1] <= kDollarSign) return true;
  if ((flags & kPrefixed) == 0) return false;
  std::size_t size = 1;
  while (size < kMaxPrefixLength && *(position - size - 1) != kBlank) ++size;
  const uint64_t word = load_key(position - size);
  return (keys[hash_prefix(get_key_prefix(word, size))] |
          keys[hash_prefix(get_key_prefix(word, size + 1))]) != 0;
}

bool SkeletonFilter::is_suffix(const CharClass* rest) const {
  return (keys[hash_suffix(load_key(rest))] | keys[hash_suffix(load_key(rest - 1))]) != 0;
}

HitKind SkeletonFilter::find_stem(const CharClass* position) const {
  HitKind hit_kind = HitKind::none;
  const auto classes = load<uint64_t>(position);
  for (unsigned sizes = stem_sizes[position]; sizes != 0; sizes &= sizes - 1) {
    const std::size_t size = std::countr_zero(sizes) + 1;
    const KeyFlags flags = keys[hash_stem(get_key_prefix(classes, size))];
    if (flags == 0 || !may_begin_at(position, flags)) continue;
    const bool is_whole = size == kKeySize || position[size] == kBlank;
    if ((flags & kOpenPhrase) != 0 || ((flags & kContinues) != 0 && is_whole && may_begin_phrase(position)))
      return HitKind::segment;
    if ((flags & kOpenEnd) != 0 || ((flags & kEnds) != 0 && is_whole) ||
        ((flags & kSuffixed) != 0 && is_suffix(position + size))) {
      hit_kind = HitKind::word;
    }
  }
  return hit_kind;
}

// ---- CJK letters

namespace {

// `hash` covers an entry's prefix up to letters[0]. Any of the flags `ends` completes an entry.
// NOLINTNEXTLINE(misc-no-recursion): an entry's letters bound it
bool may_spell_entry(const KeyTable& keys, uint64_t hash, std::span<const CjkLetter> letters, KeyFlags ends) {
  const KeyFlags flags = keys[hash];
  const bool leaves_cjk = letters.size() == 1 || letters[1].begin != letters[0].end;
  if ((flags & ends) != 0 || ((flags & kLeavesCjk) != 0 && leaves_cjk)) return true;
  if ((flags & kContinues) == 0) return false;
  for (std::size_t next = 1; next < letters.size(); ++next) {
    const char32_t symbol = letters[next].symbol;
    if (symbol == CjkLetter::kAnySymbol ||
        may_spell_entry(keys, extend_key_hash(hash, symbol), letters.subspan(next), ends))
      return true;
    if (!is_vowel_lengthening(letters[0].symbol, symbol)) break;
    if (next > 1) return true;
  }
  return false;
}

}  // namespace

uint64_t find_cjk_entries(const SkeletonFilter& filter, const FilterTables& tables,
                          std::span<const CjkLetter> letters, std::size_t first) {
  uint64_t found = 0;
  const CjkPairs pairs = filter.cjk_pairs;
  for (std::size_t index = std::min(letters.size(), first + 64); index-- > first;) {
    const char32_t symbol = letters[index].symbol, next = (&letters[index] + 1)->symbol;
    found = 2 * found + (static_cast<unsigned>(pairs.may_contain(CjkPairs::hash_pair(symbol, next))) |
                         static_cast<unsigned>(tables.lone_cjk_letters.has(symbol)) |
                         static_cast<unsigned>(std::min(symbol, next) == CjkLetter::kAnySymbol));
  }
  for (uint64_t rest = found; rest != 0; rest &= rest - 1) {
    const std::size_t index = first + std::countr_zero(rest);
    const char32_t symbol = letters[index].symbol;
    const bool enters_cjk = index == 0 || letters[index - 1].end != letters[index].begin;
    if (symbol != CjkLetter::kAnySymbol &&
        !may_spell_entry(filter.keys, hash_first_cjk_letter(symbol), letters.subspan(index),
                         enters_cjk ? kEnds | kEntersCjk : kEnds))
      found ^= rest & -rest;
  }
  return found;
}

}  // namespace wordfilter::match::profanity
