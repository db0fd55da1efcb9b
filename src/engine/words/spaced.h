// Finds the entries in scripts with spaces, word by word.
//
// For the text "وعادل إمام وصل" and the entry "عادل إمام":
//
//   1. A window of the text is folded to one byte a letter, and split into words (text/word_window.h).
//   2. The phrase "عادل امام" passes the prefilter, since و may be a prefix (prefilter.h).
//   3. The hash table returns the entries with the phrase's hash (index.h).
//   4. Only then are the phrase's byte offsets computed, and the text compared with each term (verifier.h).
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "engine/words/prefilter.h"
#include "engine/words/verifier.h"

namespace wordfilter::match::words {

class SpacedScanner {
 public:
  SpacedScanner(const Settings& settings, Verifier& verifier) : verifier_(verifier), prefilter_(settings) {}

  void set_indexes(std::span<const WordIndex> indexes);

  // Both return an offset before which no later candidate begins, or kEndOfText.
  uint32_t start(std::string_view text) {
    text_ = text;
    next_window_ = 0;
    return max_word_count_ == 0 || text.empty() ? kEndOfText : 0;
  }
  // `is_only_scanner`: no other scanner emits candidates for this text.
  uint32_t scan_window(CandidateSink& sink, bool is_only_scanner);

 private:
  // A phrase that is in the hash table.
  struct Hit {
    EntryList entries;
    uint32_t begin;  // positions among the window's letters
    uint32_t end;
    uint32_t folded_length;
    uint32_t max_folded_length;  // upper bound for its candidates; 0 once it is known to have none
  };

  std::span<Hit> look_up_phrases(std::span<const Phrase> phrases, const WordIndex& index);
  void emit_longest_hits(std::span<Hit> hits, uint32_t next_window_begin, const WordIndex& index,
                         Vector<Match>& candidates);
  bool emit_hit(const Hit& hit, const WordIndex& index, Vector<Match>& candidates);

  std::span<const WordIndex> indexes_;
  Verifier& verifier_;
  CachedVerifier cached_verifier_{verifier_};
  std::size_t max_word_count_ = 0;
  std::size_t nonempty_index_count_ = 0;

  std::string_view text_;
  std::size_t next_window_ = 0;
  text::WordWindow words_;
  Prefilter prefilter_;
  AlignedBuffer<Hit> hits_;
};

}  // namespace wordfilter::match::words
