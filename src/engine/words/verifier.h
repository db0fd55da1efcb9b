// Decides whether a hit of the index is a candidate. The rules of `words` mode that an index key cannot
// express are applied here, so they cost nothing in text without hits.
//
// A hit is tested by increasingly slow methods: byte equality with the term, equality up to accents and case,
// equality up to endings, and a comparison of the folded hit with the term's parts (parts.h).
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "engine/engine.h"
#include "engine/words/parts.h"
#include "engine/words/prefixes.h"
#include "text/fold.h"
#include "text/utf8.h"

namespace wordfilter::match::words {

class Verifier {
 public:
  explicit Verifier(const Settings& settings);

  void start(std::string_view text) {
    text_ = text;
    distinguishes_alef_maksura_.reset();
  }

  // `match` spans a hit from its first letter to its last. If the hit spells the entry, sets the match's
  // folded length, `prefixed` and `transforms`, extends it over the entry's edge symbols, and returns true.
  bool verify(Match& match) { return verify(match, match.entry.term()); }
  // Likewise for `term` instead of the entry's term.
  bool verify(Match& match, std::string_view term) {
    return has_word_edges(match) && (is_simple_match(match, term) || is_complex_match(match, term));
  }

  // The fast test, for a hit that differs only in accents and added capitals, and the slow test for any hit.
  bool is_simple_match(Match& match, std::string_view term) const;
  bool is_complex_match(Match& match, std::string_view term);

  // Whether nothing is attached to the hit but a prefix, or Korean titles and particles. Records those in
  // `match`.
  bool has_word_edges(Match& match) {
    return (match.begin == 0 || is_ascii_separator(text_[match.begin - 1]) || begins_word(match)) &&
           (match.end == text_.size() || is_ascii_separator(text_[match.end]) || ends_word(match));
  }

 private:
  static bool is_ascii_separator(char byte) {
    const auto code = static_cast<unsigned char>(byte);
    return code < 0x80 && (code | 0x20) - unsigned{'a'} >= 26 && code - unsigned{'0'} >= 10;
  }

  bool compare_folded(Match& match, std::string_view term);
  bool begins_word(Match& match);
  bool ends_word(Match& match);

  bool compare_parts(std::span<const Part> parts, Match& match, std::size_t skipped_count);
  bool consume_separator(const Part& previous, const Part& part, std::size_t& position, Match& match) const;
  bool consume_part(const Part& part, bool ends_with_word, std::size_t& position, Match& match) const;
  bool consume_unspaced_part(const Part& part, std::size_t& position, Match& match) const;
  bool consume_inflected_form(const Part& part, std::size_t& position, Match& match) const;
  std::size_t find_word_end(std::size_t position) const;

  bool is_common_phrase(std::span<const Part> parts) const;
  bool has_arabic_preposition(std::span<const Part> parts);
  bool consume_edge_symbols(Match& match) const;

  text::LanguageSet inflect_;
  text::Folding folding_;
  PrefixSet prefixes_;

  std::string_view text_;
  std::optional<bool> distinguishes_alef_maksura_;

  Term term_;
  Term hit_;
  Term caseless_hit_{text::Folding::words};
  PartSplitter splitter_;
  Vector<SymbolRange> part_ranges_;  // in `hit_`
  text::FoldedText affix_;
};

// Returns `end`, the offset after a hit's last letter and its marks, moved back over invisible characters.
inline uint32_t trim_invisible_suffix(std::string_view text, uint32_t end) {
  const auto is_invisible = [](char32_t code) {
    return (text::FoldTable(text::Folding::words)[code].flags & text::FoldCell::kInvisible) != 0;
  };
  for (std::size_t offset = end;
       text::is_continuation(text[end - 1]) && is_invisible(text::read_previous_char(text, offset));) {
    end = offset;
  }
  return end;
}

// Verifier::verify with a fast path for exact hits, and a cache of slow results.
class CachedVerifier {
 public:
  explicit CachedVerifier(Verifier& verifier) : verifier_(verifier) {}

  // Most hits equal their term byte for byte. Then only the edges need a check, and the scan's folded length
  // is correct.
  bool verify(Match& match, std::string_view text) {
    const std::string_view hit = get_matched_text(text, match);
    return match.entry.term() == hit ? verifier_.has_word_edges(match) : verify_and_measure(match, hit);
  }

  // For a hit whose folded length is unknown.
  bool verify_and_measure(Match& match, std::string_view hit);

 private:
  // Hits that are slow to verify tend to recur: "will" for the name Will, or one inflected form of a name.
  struct CacheEntry {
    const char* entry;
    uint16_t folded_length;  // 0 if the hit is no candidate
    uint16_t transforms;
    uint8_t size;
    char hit[51];
  };

  Verifier& verifier_;
  Vector<CacheEntry> cache_;
};

}  // namespace wordfilter::match::words
