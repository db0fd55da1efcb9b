// Finds the entries that have a Chinese, Japanese, Thai or Korean letter, letter by letter.
//
// A trie is walked over the text's letters, without its separators. If both the entry and the hit are
// contiguous letters of such a script, only the hit's edges need verification.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "engine/words/index.h"
#include "engine/words/verifier.h"
#include "index/trie_walk.h"
#include "text/folded_text.h"

namespace wordfilter::match::words {

class UnspacedScanner {
 public:
  explicit UnspacedScanner(Verifier& verifier) : cached_verifier_(verifier) {}

  void set_indexes(std::span<const WordIndex> indexes);

  // Both return an offset before which no later candidate begins, or kEndOfText.
  uint32_t start(std::string_view text) {
    if (max_key_length_ == 0 || !text::has_unspaced_letter(text)) return kEndOfText;
    text_ = text;
    first_start_ = unresolved_end_ = 0;
    letters_.clear();
    return 0;
  }
  uint32_t scan_window(CandidateSink& sink);

 private:
  using WalkResult = double_array::WalkResult;

  // The folded symbols from a hit's first letter to its last.
  SymbolRange get_range(std::size_t start, uint32_t size) const {
    return {letters_.symbol_indexes()[start], letters_.symbol_indexes()[start + size - 1] + 1};
  }

  void emit_longest_hits(WalkResult walk_result, Vector<Match>& candidates);
  uint32_t* measure_hits(const WalkResult& walk_result);
  void shorten_hit(const WalkResult& walk_result, std::size_t start, uint32_t max_size);
  std::size_t emit_cluster(const WalkResult& walk_result, std::size_t start, Vector<Match>& candidates);
  void emit_each_key(std::size_t start, Vector<Match>& candidates);
  void emit_key(std::size_t start, uint32_t size, uint32_t slot, bool is_contiguous, const WordIndex& index,
                Vector<Match>& candidates);
  Match make_match(SymbolRange range, uint32_t size, uint16_t transforms) const;
  bool has_word_edges(SymbolRange range, uint32_t size, uint16_t& transforms) const;
  bool ends_word(std::size_t end, std::size_t size, uint16_t& transforms) const;
  bool is_split_by_middle_dot(std::size_t begin) const;

  std::span<const WordIndex> indexes_;
  CachedVerifier cached_verifier_;
  SmallVector<double_array::Trie, IndexSelector::kMaxIndexCount> tries_;
  std::size_t max_key_length_ = 0;

  std::string_view text_;
  text::LetterWindow letters_;
  std::size_t first_start_ = 0;     // earlier letters belong to the previous window
  std::size_t unresolved_end_ = 0;  // upper bound for the ends of the hits that the sink has to resolve
  double_array::TrieWalker walker_;
  AlignedBuffer<uint32_t> folded_lengths_;  // of the longest hit from each letter, or 0
};

}  // namespace wordfilter::match::words
