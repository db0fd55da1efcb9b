// Finds the phrases in a window of words that may be entries.
//
// The Bloom filters are probed for every word and pair of words, a SIMD vector at a time, and again without
// each possible prefix. Only the few start words that pass are extended further, one at a time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/containers.h"
#include "engine/words/hash.h"
#include "engine/words/index.h"
#include "engine/words/prefixes.h"
#include "text/word_window.h"

namespace wordfilter::match::words {

// Consecutive words that pass the filters.
struct Phrase {
  uint32_t begin;  // positions among the window's letters
  uint32_t end;
  uint32_t folded_length;
  Hash hash;  // for the table
};

class Prefilter {
 public:
  explicit Prefilter(const Settings& settings)
      : state_{Stemmer(settings.inflect), PrefixSet(settings, text::Folding::words)} {}

  // Returns the phrases that start in the first `count` words, sorted by begin, then end. Valid until the
  // next call.
  std::span<const Phrase> find_phrases(const text::WordWindow& words, std::size_t count,
                                       const WordIndex& index);

  // What the kernel keeps between calls.
  struct State {
    Stemmer stemmer;
    PrefixSet prefixes;

    AlignedBuffer<uint32_t> lists = {};
    AlignedBuffer<uint64_t> passed = {};
    AlignedBuffer<uint64_t> ending_letter_bits = {};
    Vector<Phrase> phrases = {};
    Vector<Phrase> merge_buffer = {};
  };

 private:
  State state_;
};

}  // namespace wordfilter::match::words
