// The engine of `profanity` mode. A scan has three tiers, each for the few words that pass the previous one:
//
// 1. A SIMD prefilter reduces the text to a skeleton, and rules out nearly every word (skeleton_filter.h).
// 2. A cache has the candidates of the words seen before. Texts use few distinct profane words.
// 3. The verifier simulates an NFA over a trie of the entries for everything else (verifier.h).
//
// The verifier alone defines what matches. The first two tiers only save work.
#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/bytes.h"
#include "base/containers.h"
#include "engine/profanity/index.h"
#include "engine/profanity/prefilter.h"
#include "engine/profanity/trie_search.h"
#include "engine/profanity/verifier.h"
#include "text/utf8.h"

namespace wordfilter::match::profanity {
namespace {

// The candidates of the context-independent words that passed the prefilter, in an open-addressing table.
class WordCache {
 public:
  // The bytes of a word, padded with zeros, or the hash of a long one.
  struct Key {
    static constexpr std::size_t kSize = 16;

    // Precondition: kSize bytes are readable at `word`.
    static Key make(const uint8_t* word, std::size_t size) {
      if (size > kSize) [[unlikely]]
        return hash_long_word(word, size);
      static constexpr auto kOnesThenZeros = [] {
        std::array<uint8_t, 2 * kSize> bytes{};
        for (std::size_t i = 0; i < kSize; ++i) bytes[i] = 0xFF;
        return bytes;
      }();
      const uint8_t* mask = &kOnesThenZeros[kSize - size];
      return {load<uint64_t>(word) & load<uint64_t>(mask),
              load<uint64_t>(word + 8) & load<uint64_t>(mask + 8)};
    }

    [[gnu::noinline]] static Key hash_long_word(const uint8_t* word, std::size_t size) {
      const XXH128_hash_t hash = XXH3_128bits(word, size);
      return {hash.low64, hash.high64};
    }

    bool operator==(const Key& other) const { return ((low ^ other.low) | (high ^ other.high)) == 0; }

    uint64_t low = 0, high = 0;
  };

  struct Word {
    Key key;
    uint32_t first;  // index into `candidates_`
    uint32_t count;
  };

  const Word* find(Key key) const {
    const uint16_t number = slots_[find_slot(key)];
    return number != 0 ? &words_[number - 1] : nullptr;
  }

  // The offsets are relative to the start of the word.
  std::span<const Match> get_candidates(const Word& word) const {
    return {candidates_.data() + word.first, word.count};
  }

  const Word& insert(Key key, std::span<const Candidate> candidates) {
    // The table starts small, which keeps short statements cheap, and is cleared when full.
    if (words_.size() >= slots_.size() / 4 || candidates_.size() >= kMaxSlots) {
      slots_.assign(kMaxSlots, 0);
      words_.clear();
      candidates_.clear();
    }
    const auto first = static_cast<uint32_t>(candidates_.size());
    for (const Candidate& candidate : candidates) candidates_.push_back(candidate.match);
    words_.push_back({key, first, static_cast<uint32_t>(candidates.size())});
    slots_[find_slot(key)] = words_.size();
    return words_.back();
  }

 private:
  static constexpr std::size_t kMinSlots = 128, kMaxSlots = 16384;

  // Returns the slot that has `key`, or the empty slot where it belongs.
  std::size_t find_slot(Key key) const {
    for (std::size_t hash = hash_key(key.low + key.high * 31) >> 48;; ++hash) {
      const std::size_t slot = hash & (slots_.size() - 1);
      if (slots_[slot] == 0 || words_[slots_[slot] - 1].key == key) return slot;
    }
  }

  // In insertion order, which keeps the frequent words close together.
  Vector<Word> words_;
  Vector<Match> candidates_;
  Vector<uint16_t> slots_ = Vector<uint16_t>(kMinSlots);  // a hash table of 1-based indexes into `words_`
};

SmallVector<IndexView, 2> make_index_views(std::span<const Index> layers) {
  SmallVector<IndexView, 2> views;
  for (const Index index : layers) views.emplace_back(index);
  return views;
}

class ProfanityScanner final : public Scanner {
 public:
  ProfanityScanner(const Settings& settings, std::span<const Index> layers)
      : layers_(make_index_views(layers)),
        prefilter_(as_span(layers_)),
        verifier_(as_span(layers_), settings) {}

  void scan(std::string_view text, CandidateSink& sink) override {
    if (!sink.continues_call) {
      // Words that were cached without the hidden entries are wrong for another call.
      if (verifier_.has_dropped_entries()) [[unlikely]]
        cache_ = WordCache();
      verifier_.start_call();
    }
    verified_end_ = 0;
    for (uint32_t begin = 0; begin < text.size();) {
      const uint32_t end = find_window_end(text, begin);
      for (const Hit hit :
           prefilter_.find_hits({text.substr(begin, end - begin), begin == 0, end == text.size()})) {
        const uint32_t offset = begin + hit.offset;
        if (offset < verified_end_) continue;
        if (!emit_cached_word(hit, offset, sink)) emit_segment(text, offset, sink);
      }
      begin = std::max(end, verified_end_);
      if (begin < text.size()) {
        poll_interrupts();
        // The window's last word has been verified, so no later candidate begins before `verified_end_`.
        if (!sink.advance_watermark(verified_end_)) return;
      }
    }
  }

 private:
  static uint32_t find_window_end(std::string_view text, uint32_t begin) {
    if (text.size() - begin <= Window::kMaxSize) return text.size();
    uint32_t end = begin + Window::kMaxSize;
    while (text::is_continuation(text[end])) --end;
    return end;
  }

  bool emit_cached_word(Hit hit, uint32_t offset, CandidateSink& sink) {
    if (hit.word_size == 0) return false;
    const uint8_t* word = prefilter_.window_copy() + hit.offset;
    const auto key = WordCache::Key::make(word, hit.word_size);
    const WordCache::Word* cached_word = cache_.find(key);
    if (cached_word == nullptr) [[unlikely]] {
      cached_word = verify_and_cache(key, {reinterpret_cast<const char*>(word), hit.word_size});
      if (cached_word == nullptr) return false;
    }
    for (const Match& cached : cache_.get_candidates(*cached_word)) {
      Match& match = sink.candidates.emplace_back(cached);
      match.begin += offset;
      match.end += offset;
    }
    return true;
  }

  [[gnu::noinline]] const WordCache::Word* verify_and_cache(WordCache::Key key, std::string_view word) {
    Segment whole{0, static_cast<uint32_t>(word.size())};
    const auto candidates = verifier_.verify(word, whole, nullptr);
    // A cache hit is not charged to the call's budget, so it must be cheap.
    constexpr std::size_t kMaxCachedCandidates = 32;
    if (!verifier_.is_cacheable() || candidates.size() > kMaxCachedCandidates) return nullptr;
    return &cache_.insert(key, candidates);
  }

  [[gnu::noinline]] void emit_segment(std::string_view text, uint32_t offset, CandidateSink& sink) {
    Segment segment = find_segment(text, offset, verified_end_);

    // The verifier finds the cached words of this segment again.
    auto& candidates = sink.candidates;
    while (!candidates.empty() && candidates.back().begin >= segment.begin) candidates.pop_back();
    for (const Candidate& candidate : verifier_.verify(text, segment, &sink))
      candidates.push_back(candidate.match);
    verified_end_ = segment.end;
  }

  SmallVector<IndexView, 2> layers_;
  Prefilter prefilter_;
  WordCache cache_;
  Verifier verifier_;
  uint32_t verified_end_ = 0;  // the end of the last segment
};

}  // namespace

}  // namespace wordfilter::match::profanity

namespace wordfilter::match {
namespace {

class ProfanityEngine final : public Engine {
 public:
  std::unique_ptr<IndexBuilder> create_builder(const Settings& settings) const override {
    return profanity::create_index_builder(settings);
  }

  std::unique_ptr<Scanner> create_scanner(const Settings& settings,
                                          std::span<const Index> layers) const override {
    return std::make_unique<profanity::ProfanityScanner>(settings, layers);
  }

  void for_each_entry(Index index, const std::function<void(EntryRef)>& visit) const override {
    profanity::IndexView(index).entries.for_each(visit);
  }

  String fold_term(const Settings& settings, std::string_view term) const override {
    const profanity::Pattern pattern = profanity::parse_pattern(term, settings.case_sensitive);
    String spelling;
    if (pattern.symbols.empty()) return spelling;
    if (pattern.open_start) spelling += '*';
    for (const char32_t symbol : pattern.symbols) {
      const auto lower = static_cast<UChar32>(symbol & ~profanity::kUpperCaseFlag);
      text::append_char(spelling, (symbol & profanity::kUpperCaseFlag) != 0 ? u_toupper(lower) : lower);
    }
    if (pattern.open_end) spelling += '*';
    return spelling;
  }
};

}  // namespace

const Engine& get_profanity_engine() {
  static const ProfanityEngine engine;
  return engine;
}

}  // namespace wordfilter::match
