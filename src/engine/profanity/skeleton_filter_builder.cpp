#include "engine/profanity/skeleton_filter_builder.h"

#include <algorithm>
#include <bit>
#include <functional>

#include "base/interruptible.h"
#include "engine/profanity/scripts.h"
#include "engine/profanity/skeleton_filter.h"

namespace wordfilter::match::profanity {

namespace {

// ---- Teddy buckets

// Estimates the fraction of positions in skeletons of English text that `fragment` accepts.
double estimate_pass_rate(const Fragment& fragment) {
  constexpr std::array<uint8_t, 16> kPerThousand{201, 97, 73, 66, 86, 59, 57, 54,
                                                 66,  45, 49, 32, 22, 29, 34, 29};
  double rate = 1;
  for (unsigned classes : fragment) {
    unsigned sum = 0;
    for (; classes != 0; classes &= classes - 1) sum += kPerThousand[std::countr_zero(classes)];
    rate *= sum / 1000.0;
  }
  return rate;
}

Fragment merge_fragments(Fragment bucket, const Fragment& fragment) {
  std::ranges::transform(bucket, fragment, bucket.begin(), std::bit_or{});
  return bucket;
}

// A bucket accepts every combination of its fragments' classes. So each fragment goes to the bucket whose
// pass rate it raises least, and is reassigned a few times as the buckets fill.
std::array<Fragment, 8> assign_buckets(Vector<Fragment>& fragments) {
  std::array<Fragment, 8> buckets{};
  constexpr std::size_t kMaxAssignedFragments = 512;  // more fragments accept everything anyway
  if (fragments.size() > kMaxAssignedFragments) {
    for (const Fragment& fragment : fragments) buckets[0] = merge_fragments(buckets[0], fragment);
    return buckets;
  }
  std::ranges::stable_sort(fragments, std::greater{}, estimate_pass_rate);
  Vector<std::size_t> bucket_indexes(fragments.size(), buckets.size());
  const int rounds = fragments.size() > buckets.size() ? 4 : 1;
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t moving = 0; moving < fragments.size(); ++moving) {
      const Fragment& fragment = fragments[moving];
      if (const std::size_t old_bucket = std::exchange(bucket_indexes[moving], buckets.size());
          old_bucket < buckets.size()) {
        buckets[old_bucket] = {};
        for (std::size_t i = 0; i < fragments.size(); ++i) {
          if (bucket_indexes[i] == old_bucket)
            buckets[old_bucket] = merge_fragments(buckets[old_bucket], fragments[i]);
        }
      }
      const auto cost = [&](const Fragment& bucket) {
        return estimate_pass_rate(merge_fragments(bucket, fragment)) - estimate_pass_rate(bucket);
      };
      auto* best = std::ranges::min_element(buckets, {}, cost);
      *best = merge_fragments(*best, fragment);
      bucket_indexes[moving] = best - buckets.begin();
    }
  }
  return buckets;
}

Fragment make_fragment(const ClassString& stem, KeyFlags flags) {
  Fragment fragment;
  fragment.fill(UINT16_MAX);
  if ((flags & kOpenStart) == 0) fragment[0] = 1U << kBlank | 1U << kAtSign | 1U << kDollarSign;
  for (std::size_t i = 0; i + 1 < fragment.size(); ++i) {
    if (i < stem.size()) fragment[i + 1] = 1U << stem[i] % 16;
    if (i == stem.size() && (flags & kOpenEnds) == 0) fragment[i + 1] = 1U << kBlank;
  }
  return fragment;
}

Fragments group_fragments(Vector<Fragment> fragments) {
  sort_interruptible(fragments);
  fragments.erase(std::unique(fragments.begin(), fragments.end()), fragments.end());
  Fragments table{};
  uint8_t bit = 1;
  for (const Fragment& members : assign_buckets(fragments)) {
    for (std::size_t index = 0; index < members.size(); ++index) {
      for (unsigned classes = members[index]; classes != 0; classes &= classes - 1)
        table[index][std::countr_zero(classes)] |= bit;
    }
    bit <<= 1;
  }
  return table;
}

// ---- Keys and tables

using SymbolSpan = SkeletonFilterBuilder::Symbols;

CharInfo get_char_info_at(SymbolSpan symbols, std::size_t index) {
  return index < symbols.size() ? get_char_info(symbols[index] & ~kUpperCaseFlag) : CharInfo{};
}

// Removes the first word from `symbols`, and returns its skeleton.
ClassString consume_word(SymbolSpan& symbols) {
  ClassString word;
  for (CharInfo info; (info = get_char_info_at(symbols, 0)).is_word_char(); symbols = symbols.subspan(1)) {
    if (info.symbol != kVirama || word.empty()) append_class(word, get_char_class(info));
  }
  return word;
}

uint64_t make_key(const ClassString& word) {
  uint64_t key = 0;
  for (std::size_t i = 0; i < std::min(word.size(), kKeySize); ++i) key |= uint64_t{word[i]} << 8 * i;
  return key;
}

// The class of the punctuation that may replace a first letter of `char_class`, or kBlank.
CharClass get_leading_substitute(CharClass char_class) {
  static const CharClass a = get_char_class(kAsciiCharInfo['a']), s = get_char_class(kAsciiCharInfo['s']);
  return char_class == a ? kAtSign : char_class == s ? kDollarSign : kBlank;
}

uint32_t get_follower_bit(CharClass char_class) {
  return 1U << (char_class < kFirstForeign ? char_class : kNeedsVerification);
}

// Visits the word, and the skeletons that it has with @ for a first a, or $ for a first s.
template <class Visit>
void for_each_leading_variant(ClassString word, bool begins_with_run, Visit visit) {
  visit(word);
  const CharClass punctuation = get_leading_substitute(word[0]);
  if (punctuation == kBlank) return;
  word.insert(word.begin(), punctuation);
  if (begins_with_run) visit(word);
  word.erase(word.begin() + 1);
  visit(word);
}

// Slightly underestimates the number of distinct hashes. Many terms share a key, and a smaller table stays in
// the CPU cache.
template <class Item, class Hash>
std::size_t count_distinct(const Vector<Item>& items, Hash compute_hash) {
  const std::size_t bits = std::bit_ceil(16 * items.size() + 64);
  Vector<uint64_t> seen(bits / 64);
  std::size_t count = 0, step = 0;
  for (const Item& item : items) {
    poll_interrupts(step++);
    const std::size_t bit = compute_hash(item) >> get_hash_shift(bits);
    count += ~seen[bit / 64] >> bit % 64 & 1;
    seen[bit / 64] |= uint64_t{1} << bit % 64;
  }
  return count;
}

}  // namespace

void SkeletonFilterBuilder::add(const Pattern& pattern) {
  const SymbolSpan symbols = as_span(pattern.symbols);
  // The verifier reads everything adjacent to a CJK letter, and that letter is more selective than the 2 of
  // 2货.
  for (std::size_t index = 0;
       pattern.non_ascii_count > 0 && index < symbols.size() && symbols[index] != kWordSeparator; ++index) {
    if (get_char_info_at(symbols, index).is_cjk()) return add_cjk(symbols.subspan(index), index > 0);
  }
  affix_flags_ |= pattern.affixes;
  if (!get_char_info_at(symbols, 0).is_word_char() && add_without_leading_punctuation(pattern)) return;
  add_words(pattern, symbols);

  if (!pattern.foreign || pattern.is_phrase) return;
  SmallVector<char32_t, 32> in_latin;  // cyka
  for (const char32_t symbol : symbols) {
    in_latin.push_back(get_latin_homoglyph(symbol & ~kUpperCaseFlag));
    if (in_latin.back() == 0) return;
  }
  Pattern latin_pattern = pattern;
  latin_pattern.affixes &= kInflection;
  add_words(latin_pattern, as_span(in_latin));
}

// The word of 'tis is more selective than its apostrophe. It is added as a phrase, so that the verifier reads
// the whole segment.
bool SkeletonFilterBuilder::add_without_leading_punctuation(Pattern pattern) {
  auto& symbols = pattern.symbols;
  symbols.erase(symbols.begin(), std::find_if(symbols.begin(), symbols.end(), [](char32_t symbol) {
                  return symbol >= 0x80 || symbol == kWordSeparator ||
                         get_char_code(kAsciiCharInfo[symbol]).char_class != kBlank;
                }));
  if (!get_char_info_at(as_span(symbols), 0).is_word_char()) return false;
  pattern.is_phrase = true;
  pattern.open_start = false;
  pattern.open_end |= pattern.affixes != 0;
  if (!pattern.open_end) symbols.push_back(kWordSeparator);
  add_words(pattern, as_span(symbols));
  return true;
}

void SkeletonFilterBuilder::add_cjk(SymbolSpan symbols, bool follows_other_script) {
  tables.features |= FilterTables::kCjk;
  const char32_t first = symbols[0];
  uint64_t hash = hash_first_cjk_letter(first);
  for (std::size_t count = 1;; ++count) {
    const char32_t last = symbols[0];
    symbols = symbols.subspan(symbols.size() > 1 && symbols[1] == kWordSeparator ? 2 : 1);
    if (count == kMaxCjkLetters || !get_char_info_at(symbols, 0).is_cjk()) {
      if (count == 1) tables.lone_cjk_letters.add(first);
      if (follows_other_script) return add_key(hash, kEntersCjk);
      return add_key(hash, symbols.empty() || count == kMaxCjkLetters ? kEnds : kLeavesCjk);
    }
    add_key(hash, kContinues);
    if (count == 1 && is_open_syllable(last))
      append(cjk_hashes_, CjkPairs::hash_pair(first, get_vowel_syllable(last)));
    hash = extend_key_hash(hash, symbols[0]);
    if (count == 1) append(cjk_hashes_, CjkPairs::hash_pair(first, symbols[0]));
  }
}

void SkeletonFilterBuilder::add_words(const Pattern& pattern, SymbolSpan symbols) {
  SymbolSpan rest = symbols;
  const CharCode first = get_char_code(get_char_info_at(rest, 0));
  const bool has_punctuation =
      first.role == CharRole::leading_punctuation && get_char_info_at(rest, 1).is_word_char();
  if (has_punctuation) rest = rest.subspan(1);
  ClassString word = consume_word(rest);
  if (has_punctuation) word.insert(word.begin(), first.char_class);
  if (word.empty()) {
    tables.opening_punctuation.add(rest[0] & ~kUpperCaseFlag);
    if (rest[0] < 0x80) tables.features |= FilterTables::kAsciiOpeningPunctuation;
    return;
  }
  // After a letter, such punctuation gets kNeedsVerification anyway.
  if (get_char_code(get_char_info_at(rest, 0)).char_class != kBlank) return;

  const bool by_suffix = (pattern.affixes & kSuffixes) != 0 && (pattern.affixes & kKoreanEnding) == 0;
  const KeyFlags open_end = by_suffix                                                  ? kSuffixed
                            : pattern.open_end || (pattern.affixes & kInflection) != 0 ? kOpenEnd
                                                                                       : 0;
  KeyFlags flags =
      (pattern.open_start ? kOpenStart : 0) | ((pattern.affixes & kPrefixes) != 0 ? kPrefixed : 0);
  if (rest.empty() && open_end != 0) flags |= pattern.is_phrase ? kOpenPhrase : open_end;
  const bool begins_with_run = get_char_code(get_char_info_at(symbols, 1)).char_class == first.char_class;
  for_each_leading_variant(word, begins_with_run, [&](const ClassString& form) {
    const uint32_t followers = rest.empty() ? 0 : add_later_words(form, rest, open_end);
    if (flags != 0) add_stem(form, flags | (rest.empty() ? kEnds : kContinues));
    if (flags == 0 || rest.empty()) add_to_bloom(make_key(form), followers);
    if (flags == 0 && !rest.empty()) tables.features |= FilterTables::kPhrases;
  });
  if (rest.empty() && !pattern.open_start && !pattern.open_end) add_repeats(word, begins_with_run);
}

void SkeletonFilterBuilder::add_repeats(const ClassString& word, bool begins_with_run) {
  for (ClassString repeated = word; word.size() > 1 && repeated.size() < kKeySize;) {
    for (const CharClass char_class : word) append_class(repeated, char_class);
    for_each_leading_variant(repeated, begins_with_run,
                             [&](const ClassString& form) { add_to_bloom(make_key(form)); });
  }
}

// Adds the words after `first`. Returns the set of classes that may begin the second word.
uint32_t SkeletonFilterBuilder::add_later_words(const ClassString& first, SymbolSpan rest,
                                                KeyFlags open_end) {
  uint32_t followers = UINT32_MAX;
  uint64_t hash = hash_key(make_key(first));
  // This bounds the lookups for each word of a text. The verifier checks the rest of a longer phrase.
  constexpr int kMaxIndexedWords = 8;
  for (int word_number = 2;; ++word_number) {
    const bool is_second = word_number == 2;
    while (!rest.empty() && get_char_code(get_char_info_at(rest, 0)).char_class == kBlank)
      rest = rest.subspan(1);
    const ClassString word = consume_word(rest);
    const uint64_t key = make_key(word);
    const bool is_open = word.empty() || (rest.empty() && open_end != 0);
    const uint64_t prefix = extend_key_hash(hash, is_open && word.size() < kSecondWordPrefixSize
                                                      ? kAnyWord
                                                      : get_key_prefix(key, kSecondWordPrefixSize));
    if (is_second) add_to_bloom(prefix);
    if (is_second && !word.empty() && word[0] < kFirstForeign)
      followers = 1U << kNeedsVerification | get_follower_bit(word[0]) |
                  (1U << get_leading_substitute(word[0]) & ~1U);

    if (word.empty()) {
      add_key(prefix, kEnds);
      break;
    }
    if (is_open) add_key(hash_open_words(hash), 1U << (std::min(word.size(), kKeySize) - 1));
    hash = extend_key_hash(hash, key);
    // A long word's key doesn't show what follows it, and punctuation may get kNeedsVerification.
    const bool is_long = word.size() >= kKeySize;
    const bool ends = rest.empty() || is_long || word_number == kMaxIndexedWords ||
                      get_char_code(get_char_info_at(rest, 0)).char_class != kBlank;
    add_key(hash, !ends ? kContinues : is_open && !is_long ? kEnds | open_end : kEnds);
    if (ends) break;
  }
  if (first[0] >= kFirstForeign) return 1U << kNeedsVerification;
  // After leading punctuation, the kernel treats the rest of the word as the next word.
  return first[0] <= kDollarSign && first.size() > 1 ? get_follower_bit(first[1]) : followers;
}

void SkeletonFilterBuilder::add_stem(const ClassString& stem, KeyFlags flags) {
  const uint64_t key = make_key(stem);
  add_key(hash_stem(key), stem.size() >= kKeySize && (flags & kSuffixed) != 0 ? flags | kOpenEnd : flags);
  // A stem of one class is looked up together with the class after it.
  const auto prefix = static_cast<uint32_t>(key);
  const SizeSet size = 1U << (std::min(stem.size(), kKeySize) - 1);
  append(stem_prefixes_, {prefix, size});
  for (uint32_t next = 1; stem.size() == 1 && (flags & kOpenEnds) != 0 && next < 256; ++next)
    append(stem_prefixes_, {prefix | next << 8, size});

  if ((flags & (kContinues | kOpenPhrase)) != 0) tables.features |= FilterTables::kPhraseStems;
  if ((flags & kPrefixed) != 0) tables.features |= FilterTables::kPrefixedStems;
  const bool is_inner = (flags & kOpenStart) != 0;
  const bool is_foreign = stem[0] >= kFirstForeign;
  if (is_inner || (!is_foreign && stem.size() < sizeof prefix)) {
    append(is_foreign ? foreign_fragments_ : latin_fragments_, make_fragment(stem, flags));
  } else if (is_foreign) {
    tables.features |= FilterTables::kForeignWordStems;
  } else {
    tables.features |= FilterTables::kWordStems;
    add_to_bloom(uint64_t{kStemTag} << 32 | prefix);
  }
}

void SkeletonFilterBuilder::add_affixes() {
  const auto add_all = [&](std::span<const Affix> table, auto compute_hash) {
    for (const Affix& affix : table) {
      if ((affix.flags & affix_flags_) != 0)
        add_key(compute_hash(make_key(make_skeleton(affix.letters))), kEnds);
    }
  };
  if ((affix_flags_ & kPrefixes) != 0) add_all(get_all_prefixes(), hash_prefix);
  if ((affix_flags_ & kSuffixes) != 0) add_all(get_all_suffixes(), hash_suffix);
}

void SkeletonFilterBuilder::write_cjk_pairs() {
  constexpr std::size_t kMinSlots = 2, kMaxSlots = 1 << 20;
  const std::size_t distinct = count_distinct(cjk_hashes_, hash_key);
  cjk_pairs.resize(std::clamp(std::bit_ceil(4 * distinct), kMinSlots, kMaxSlots));
  const unsigned shift = get_hash_shift(32 * cjk_pairs.size()) - 32;
  for (const uint32_t hash : cjk_hashes_) cjk_pairs[hash >> shift >> 5] |= 1U << (hash >> shift & 31);
}

void SkeletonFilterBuilder::write_bloom() {
  constexpr std::size_t kMinSlots = 128, kMaxSlots = 1 << 21;
  const std::size_t distinct = count_distinct(
      bloom_keys_, [](BloomKey key) { return extend_key_hash(hash_key(key.mixed), key.followers); });
  bloom.resize(std::clamp(std::bit_ceil(distinct), kMinSlots, kMaxSlots));
  const BloomFilter filter{bloom.data(), get_hash_shift(bloom.size()) - 32};
  std::size_t step = 0;
  for (const auto& [mixed, followers] : bloom_keys_) {
    poll_interrupts(step++);
    const std::size_t slot = filter.get_slot(mixed);
    if (followers == 0) bloom[slot] |= BloomFilter::get_bits(mixed);
    for (uint32_t rest = followers; rest != 0; rest &= rest - 1)
      bloom[BloomFilter::get_phrase_slot(slot, std::countr_zero(rest))] |= BloomFilter::get_bits(mixed);
  }
  bloom_keys_ = Vector<BloomKey>();
}

void SkeletonFilterBuilder::write_keys() {
  // The lower bound keeps the table from filling up even if the estimate is far too low.
  const std::size_t distinct =
      std::max(count_distinct(flagged_keys_, std::identity{}), flagged_keys_.size() / 2);
  keys.resize(std::bit_ceil(2 * distinct + 16));
  const KeyTable table{keys.data(), get_hash_shift(keys.size())};
  std::size_t step = 0;
  for (const uint64_t key : flagged_keys_) {
    poll_interrupts(step++);
    keys[table.get_slot(key)] |= KeyTable::get_tag(key) | static_cast<KeyFlags>(key);
  }
  flagged_keys_ = Vector<uint64_t>();
}

void SkeletonFilterBuilder::write_stem_sizes() {
  constexpr std::size_t kMinSlots = 64, kMaxSlots = 1 << 20;
  const std::size_t distinct =
      count_distinct(stem_prefixes_, [](const auto& stem) { return hash_key(stem.first); });
  stem_sizes.resize(std::clamp(std::bit_ceil(16 * distinct), kMinSlots, kMaxSlots));
  const StemSizes table{stem_sizes.data(), get_hash_shift(stem_sizes.size()) - 32};
  for (const auto& [prefix, size] : stem_prefixes_) stem_sizes[table.get_slot(prefix)] |= size;
}

void SkeletonFilterBuilder::finish() {
  add_affixes();
  tables.latin_fragments = group_fragments(std::move(latin_fragments_));
  tables.foreign_fragments = group_fragments(std::move(foreign_fragments_));
  write_cjk_pairs();
  write_bloom();
  write_keys();
  write_stem_sizes();
}

}  // namespace wordfilter::match::profanity
