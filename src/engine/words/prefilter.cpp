#include "engine/words/prefilter.h"

#include <algorithm>
#include <cassert>

#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/words/prefilter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "index/bloom_prefilter_simd.h"

HWY_BEFORE_NAMESPACE();
namespace wordfilter::match::words::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace bloom = match::HWY_NAMESPACE;
using bloom::Hashes;
using wordfilter::HWY_NAMESPACE::gather_lanes;
using Tag = bloom::HashTag;

HWY_INLINE Hashes extend_phrase_hashes(Hashes phrases, Hashes hashes) {
  return hn::Add(hn::Mul(phrases, hn::Set(Tag(), kHashMultiplier)), hashes);
}

// Writes a zero word to `bits`, then a bit for each letter, which is set if the letter occurs in endings.
HWY_INLINE void mark_ending_letters(const text::WordWindow& words, const Stemmer& stemmer,
                                    uint64_t* HWY_RESTRICT bits) {
  const uint8_t* const rows = stemmer.ending_letter_bitmap().data();
  *bits++ = 0;
  for (std::size_t position = 0, size = words.get_word_end(words.size()); position <= size; position += 64) {
    *bits++ = wordfilter::HWY_NAMESPACE::find_bytes_if(words.letters() + position, [=](auto codes) {
      const hn::DFromV<decltype(codes)> d;
      using wordfilter::HWY_NAMESPACE::look_up_16;
      alignas(16) static constexpr uint8_t kBits[] = {1, 2, 4, 8, 16, 32, 64, 128,
                                                      1, 2, 4, 8, 16, 32, 64, 128};
      const auto row =
          hn::Or(look_up_16(rows, codes), look_up_16(rows + 16, hn::Xor(codes, hn::Set(d, 128))));
      return hn::TestBit(row, look_up_16(kBits, hn::ShiftRight<4>(codes)));
    });
  }
}

// The letters of a window.
struct Letters {
  const uint8_t* codes;
  const uint64_t* ending_letter_bits;  // from mark_ending_letters; null without inflection
};

// Loads the first eight letters of a vector of words. The SIMD version of Stemmer::get_stem_length and
// hash_prefix.
class WordVector {
 public:
  HWY_INLINE WordVector(const Letters letters, const uint32_t* edges)
      : prefixes_(wordfilter::HWY_NAMESPACE::load_word_prefixes<2>(letters.codes, edges)) {
    if (letters.ending_letter_bits != nullptr) remove_endings(letters, edges);
  }

  HWY_INLINE Hashes hash_prefixes() const {
    return mix_bits(hn::Add(mix_bits(prefixes_.front), prefixes_.back));
  }

 private:
  HWY_INLINE void remove_endings(const Letters letters, const uint32_t* edges) {
    constexpr uint32_t kMaxEnding = Stemmer::kMaxEndingLength, kEndingMask = (1 << kMaxEnding) - 1;
    const Tag d;
    Hashes begins;
    Hashes ends;
    hn::LoadInterleaved2(d, edges, begins, ends);
    const Hashes sizes = hn::Sub(ends, begins);
    // The word's last letter has the highest bit.
    const Hashes bits = hn::Shr(
        gather_lanes(d,
                     [=](std::size_t word) {
                       return load<uint32_t>(reinterpret_cast<const char*>(letters.ending_letter_bits) +
                                             (edges[2 * word + 1] + 64 - kMaxEnding) / 8);
                     }),
        hn::And(hn::Sub(ends, hn::Set(d, kMaxEnding)), hn::Set(d, 7)));
    const Hashes min_stem_length = hn::Min(sizes, hn::Set(d, Stemmer::kMinStemLength));
    Hashes ending_length = hn::Zero(d);
#pragma GCC unroll 8
    for (uint32_t size = 1; size <= kMaxEnding; ++size)
      ending_length = hn::Sub(
          ending_length,
          hn::VecFromMask(d, bloom::has_all_bits(bits, hn::Set(d, kEndingMask & ~(kEndingMask >> size)))));
    const Hashes stems = hn::Sub(hn::Max(sizes, hn::Add(min_stem_length, ending_length)), ending_length);
    const Hashes four = hn::Set(d, 4);
    prefixes_.front = keep_first_bytes(prefixes_.front, stems);
    prefixes_.back = keep_first_bytes(prefixes_.back, hn::Sub(hn::Max(stems, four), four));
  }

  static HWY_INLINE Hashes keep_first_bytes(Hashes bytes, Hashes counts) {
    const Tag d;
    // In two steps, as a shift by 32 is undefined.
    const Hashes half = hn::ShiftLeft<2>(hn::Min(counts, hn::Set(d, 4)));
    return hn::AndNot(hn::Shl(hn::Shl(hn::Set(d, UINT32_MAX), half), half), bytes);
  }

  static HWY_INLINE Hashes mix_bits(Hashes bits) {
    const Hashes product = hn::Mul(bits, hn::Set(Tag(), kMixMultiplier));
    return hn::Xor(product, hn::ShiftRight<kMixShift>(product));
  }

  wordfilter::HWY_NAMESPACE::WordPrefixes prefixes_;
};

// The default prefixes are Arabic and Hebrew letters, whose codes lie before the digits and among the
// capitals.
HWY_INLINE bool may_have_prefix(const text::WordWindow& words, const PrefixSet& prefixes) {
  using wordfilter::HWY_NAMESPACE::find_bytes_in_range;
  static_assert(text::get_letter_code(u'ي') < '0' && text::get_letter_code(u'א') == 'A' &&
                text::get_letter_code(u'ת') < 'a');
  if (!prefixes.is_default()) return true;
  const std::size_t size = words.has_only_ascii_letters() ? 0 : words.get_word_begin(words.size());
  for (std::size_t position = 0; position < size; position += 64) {
    const uint8_t* const block = words.letters() + position;
    if (((find_bytes_in_range(block, 1, '0' - 1) | find_bytes_in_range(block, 'A', 'a' - 'A')) &
         make_low_mask(size - position)) != 0)
      return true;
  }
  return false;
}

// The positions at which phrases may start: whole words, or words without a prefix.
struct Starts {
  HWY_INLINE std::size_t get_word_index(std::size_t item) const {
    return word_indexes == nullptr ? item : word_indexes[item];
  }
  HWY_INLINE Hashes load_word_hashes(std::size_t item) const { return hn::LoadU(Tag(), hashes + item); }
  HWY_INLINE Hashes load_pair_hashes(std::size_t item) const {
    return extend_phrase_hashes(load_word_hashes(item), hn::LoadU(Tag(), next_hashes + item));
  }

  std::size_t count;
  const uint32_t* edges;
  const Hash* hashes;
  const Hash* next_hashes;
  const uint32_t* word_indexes;  // null if item i is word i
};

struct FilterWords {
  Hashes for_words;
  Hashes for_pairs;
};

// One search on one SIMD target. It uses several short loops, since a CPU overlaps only a few iterations of a
// long one.
class Kernel {
 public:
  HWY_INLINE Kernel(Prefilter::State& state, const text::WordWindow& words, const WordIndex& index)
      : state_(state),
        words_(words),
        index_(index),
        list_capacity_((words.size() / hn::MaxLanes(Tag()) + 3) * hn::MaxLanes(Tag())),
        lists_(state.lists.reserve(kListCount * list_capacity_)),
        passed_(state.passed.reserve(list_capacity_ / 64 + 1)) {}

  HWY_INLINE std::size_t find_phrases(std::size_t count) {
    if (state_.stemmer.is_enabled()) {
      ending_letter_bits_ = state_.ending_letter_bits.reserve(words_.get_word_end(words_.size()) / 64 + 3);
      mark_ending_letters(words_, state_.stemmer, ending_letter_bits_);
    }
    Hash* const hashes = get_list(kHashes);
    hash_prefixes(words_.edges(), words_.size() + 1, hashes);
    const std::size_t phrase_count = search_starts({count, words_.edges(), hashes, hashes + 1, nullptr}, 0);
    return may_have_prefix(words_, state_.prefixes) ? Kernel(*this).search_after_prefixes(count, phrase_count)
                                                    : phrase_count;
  }

 private:
  enum List {
    kHashes,
    kWordFilterIndexes,
    kPhraseFilterIndexes,
    kProbeResults,
    kWordIndexes,
    kStrippedHashes,
    kNextHashes,
    kEdges,
    kListCount = kEdges + 2
  };
  // The bits of kProbeResults.
  static constexpr uint32_t kOneMayEnd = 1, kTwoMayEnd = 2, kTwoMayContinue = 4;

  HWY_INLINE uint32_t* get_list(List name) const { return lists_ + name * list_capacity_; }

  HWY_INLINE void hash_prefixes(const uint32_t* edges, std::size_t count, Hash* HWY_RESTRICT hashes) const {
    const Tag d;
    const Letters letters{words_.letters(), ending_letter_bits_};
    for (std::size_t item = 0; item < count; item += hn::Lanes(d))
      hn::StoreU(WordVector(letters, edges + 2 * item).hash_prefixes(), d, hashes + item);
  }

  // Appends the phrases at `starts` to the `phrase_count` existing ones, and returns the new count.
  HWY_INLINE std::size_t search_starts(const Starts starts, std::size_t phrase_count) const {
    index_.header.is_small != 0 ? probe_one_filter(starts) : probe_both_filters(starts);
    for_each_set_bit(passed_, starts.count,
                     [&](std::size_t item) { phrase_count = append_phrases(starts, item, phrase_count); });
    return phrase_count;
  }

  HWY_INLINE void probe_one_filter(const Starts starts) const {
    const Tag d;
    const BloomPrefilter filter = index_.word_filter;
    uint32_t* const filter_indexes = get_list(kWordFilterIndexes);
    for (std::size_t item = 0; item < starts.count; item += hn::Lanes(d))
      hn::StoreU(bloom::get_word_indexes(filter, starts.load_word_hashes(item)), d, filter_indexes + item);
    store_probe_results(starts, [=](std::size_t item) {
      const Hashes words = bloom::load_words(filter, filter_indexes + item);
      return FilterWords{words, words};
    });
  }

  HWY_INLINE void probe_both_filters(const Starts starts) const {
    const Tag d;
    const BloomPrefilter word_filter = index_.word_filter;
    const BloomPrefilter phrase_filter = index_.phrase_filter;
    uint32_t* const for_words = get_list(kWordFilterIndexes);
    uint32_t* const for_pairs = get_list(kPhraseFilterIndexes);
    for (std::size_t item = 0; item < starts.count; item += hn::Lanes(d)) {
      hn::StoreU(bloom::get_word_indexes(word_filter, starts.load_word_hashes(item)), d, for_words + item);
      hn::StoreU(bloom::get_word_indexes(phrase_filter, starts.load_pair_hashes(item)), d, for_pairs + item);
    }
    store_probe_results(starts, [=](std::size_t item) {
      return FilterWords{bloom::load_words(word_filter, for_words + item),
                         bloom::load_words_with_prefetch(phrase_filter, for_pairs, item, starts.count)};
    });
  }

  template <class LoadWords>
  HWY_INLINE void store_probe_results(const Starts starts, LoadWords load_filter_words) const {
    uint32_t* const probe_results = get_list(kProbeResults);
    bloom::test_items(starts.count, passed_, [=](std::size_t item) {
      const Tag d;
      const FilterWords words = load_filter_words(item);
      const Hashes pairs = starts.load_pair_hashes(item);
      const auto one_ends = bloom::may_end(words.for_words, starts.load_word_hashes(item));
      const auto two_end = bloom::may_end(words.for_pairs, pairs);
      const auto two_continue = bloom::may_continue(words.for_pairs, pairs);
      hn::StoreU(hn::Or3(hn::IfThenElseZero(one_ends, hn::Set(d, kOneMayEnd)),
                         hn::IfThenElseZero(two_end, hn::Set(d, kTwoMayEnd)),
                         hn::IfThenElseZero(two_continue, hn::Set(d, kTwoMayContinue))),
                 d, probe_results + item);
      return hn::Or(one_ends, hn::Or(two_end, two_continue));
    });
  }

  // Appends the phrases from one start that pass the filters, and returns the new count.
  HWY_INLINE std::size_t append_phrases(const Starts starts, std::size_t item,
                                        std::size_t phrase_count) const {
    const uint8_t* const letters = words_.letters();
    const uint32_t* const edges = words_.edges();
    const uint32_t probe_results = get_list(kProbeResults)[item];
    const uint32_t begin = starts.edges[2 * item];
    const std::size_t first = starts.get_word_index(item);
    const std::size_t limit = std::min(words_.size(), first + index_.header.max_word_count);
    Phrase* const phrases = ensure_size(state_.phrases, phrase_count + limit - first);
    Hash hash = starts.hashes[item];
    SuffixHasher suffix_hasher;
    uint32_t folded_length = -1;
    const auto add_word = [&](uint32_t from, uint32_t end, bool may_end) {
      suffix_hasher.add(letters + from, state_.stemmer.get_stem_length(letters + from, end - from));
      folded_length += end - from + 1;
      phrases[phrase_count] = {begin, end, folded_length, suffix_hasher.finish(hash)};
      phrase_count += may_end ? 1 : 0;
    };

    if (begin == edges[2 * first + 1]) return phrase_count;  // the word is only a prefix
    add_word(begin, edges[2 * first + 1], (probe_results & kOneMayEnd) != 0);
    if (probe_results == kOneMayEnd || first + 1 == limit) return phrase_count;
    hash = extend_phrase_hash(hash, starts.next_hashes[item]);
    add_word(edges[2 * first + 2], edges[2 * first + 3], (probe_results & kTwoMayEnd) != 0);
    if ((probe_results & kTwoMayContinue) == 0) return phrase_count;
    for (std::size_t last = first + 2; last < limit; ++last) {
      poll_interrupts(last - first);
      hash = extend_phrase_hash(hash, get_list(kHashes)[last]);
      const BloomPrefilter::ProbeResult result = index_.phrase_filter.probe(hash);
      if (!result.may_end() && !result.may_continue()) break;
      add_word(edges[2 * last], edges[2 * last + 1], result.may_end());
      if (!result.may_continue()) break;
    }
    return phrase_count;
  }

  // Repeats the search, each time removing one more letter from the words whose removed letters may all
  // belong to a prefix.
  HWY_NOINLINE HWY_FLATTEN std::size_t search_after_prefixes(std::size_t count,
                                                             std::size_t phrase_count) const {
    const Tag d;
    const uint32_t* const word_edges = words_.edges();
    const Hash* const hashes = get_list(kHashes);
    uint32_t* const word_indexes = get_list(kWordIndexes);
    uint32_t* const edges = get_list(kEdges);
    Hash* const next_hashes = get_list(kNextHashes);
    Starts starts{count, word_edges, hashes, hashes + 1, nullptr};
    for (uint32_t size = 0; size < state_.prefixes.max_length(); ++size) {
      bloom::test_items(starts.count, passed_,
                        [=, letters = words_.letters(), &prefixes = state_.prefixes](std::size_t item) {
                          const Hashes positions = gather_lanes(d, [&](std::size_t lane) {
                            return prefixes.get_position_mask(letters[starts.edges[2 * (item + lane)]]);
                          });
                          return hn::TestBit(positions, hn::Set(d, PrefixSet::get_position_bit(size)));
                        });
      std::size_t start_count = 0;
      for_each_set_bit(passed_, starts.count, [&](std::size_t item) {
        const std::size_t word = starts.get_word_index(item);
        edges[2 * start_count] = word_edges[2 * word] + size + 1;
        edges[2 * start_count + 1] = word_edges[2 * word + 1];
        next_hashes[start_count] = hashes[word + 1];
        word_indexes[start_count++] = word;
      });
      if (start_count == 0) break;
      std::fill_n(edges + 2 * start_count, 2 * hn::MaxLanes(d), 0);
      hash_prefixes(edges, start_count, get_list(kStrippedHashes));
      starts = {start_count, edges, get_list(kStrippedHashes), next_hashes, word_indexes};
      const std::size_t previous_count = std::exchange(phrase_count, search_starts(starts, phrase_count));
      if (previous_count > 0 && phrase_count > previous_count) merge_phrases(previous_count, phrase_count);
    }
    return phrase_count;
  }

  void merge_phrases(std::size_t middle, std::size_t end) const {
    const Phrase* const phrases = state_.phrases.data();
    std::merge(phrases, phrases + middle, phrases + middle, phrases + end,
               ensure_size(state_.merge_buffer, end),
               [](const Phrase& left, const Phrase& right) { return left.begin < right.begin; });
    state_.phrases.swap(state_.merge_buffer);
  }

  Prefilter::State& state_;
  const text::WordWindow& words_;
  const WordIndex& index_;
  std::size_t list_capacity_;
  uint32_t* lists_;
  uint64_t* passed_;  // a bit for each start
  uint64_t* ending_letter_bits_ = nullptr;
};

HWY_FLATTEN std::size_t find_phrases(Prefilter::State& state, const text::WordWindow& words,
                                     std::size_t count, const WordIndex& index) {
  return Kernel(state, words, index).find_phrases(count);
}

}  // namespace
}  // namespace wordfilter::match::words::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wordfilter::match::words {

std::span<const Phrase> Prefilter::find_phrases(const text::WordWindow& words, std::size_t count,
                                                const WordIndex& index) {
  assert(count <= words.size());
  const std::size_t phrase_count = WORDFILTER_SIMD_DISPATCH(find_phrases)(state_, words, count, index);
  return {state_.phrases.data(), phrase_count};
}

}  // namespace wordfilter::match::words
#endif
