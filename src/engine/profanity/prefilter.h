// Reduces a window of text to its skeleton with SIMD instructions, and lists the positions that pass the
// SkeletonFilter of any layer. prefilter_kernel.cpp has the vector code, and prefilter.cpp its scalar steps.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/containers.h"
#include "engine/profanity/index.h"
#include "engine/profanity/skeleton_filter.h"

namespace wordfilter::match::profanity {

struct Hit {
  uint16_t offset;  // into the window
  // The size of a word whose candidates don't depend on its context, or 0 if the verifier must read the
  // segment.
  uint16_t word_size;
};

// A chunk of a text. It begins outside any word, or between two CJK letters.
struct Window {
  static constexpr std::size_t kMaxSize = 2048;

  std::string_view bytes;  // not empty
  bool is_first;
  bool is_last;
};

struct Prefilter {
  explicit Prefilter(std::span<const IndexView> layers);

  // The hits are sorted by offset, and valid until the next call.
  std::span<const Hit> find_hits(const Window& window) { return {hits.data(), kernel(*this, window)}; }

  // A copy of the last window, followed by at least kMargin readable bytes.
  const uint8_t* window_copy() const { return &bytes[kMargin]; }

  // ---- The scalar steps of the kernel. An offset is into the window, and an index into its skeleton.

  // A joiner between letters, or a digit after one.
  struct Junction {
    uint16_t offset;
    uint16_t index;
  };

  // The classes of the 128 two-byte characters whose lead byte is `lead` or `lead + 1`, with kBlank for all
  // but simple foreign letters. Precondition: `lead` is even.
  static const CharClass* get_page_classes(uint8_t lead);

  // Encodes the non-ASCII characters that begin at the bits of `leads`, counted from `offset`.
  void encode_non_ascii_chars(std::size_t offset, uint64_t leads);

  // Flags each CJK character that may start an entry for verification.
  void flag_cjk_entries(bool is_last_window);

  // Whether the pieces around the joiner at `index`, concatenated, may spell an entry.
  bool may_join(std::size_t index) const;

  // Whether a digit after a letter may stand for a vowel (f0ck), or begin a number after an entry (dick1).
  bool may_hide_word(Junction junction) const;

  // Whether the foreign word at `index` has only homoglyphs of Latin letters, and may be adjacent to a Latin
  // word.
  bool may_be_read_as_latin(std::size_t index) const;

  // Whether the three isolated classes from `index` on are a contraction such as `I'm a`, and no spaced run.
  bool is_contraction(std::size_t index) const {
    const auto is_apostrophe = [&](std::size_t blank) {
      return window_copy()[source_offsets[blank]] == '\'';
    };
    return is_apostrophe(index + 1) || is_apostrophe(index + 3) ||
           (index > 0 && is_apostrophe(index - 1) && source_offsets[index - 1] + 1 == source_offsets[index]);
  }

  // Flags the last two words for verification, since a word or a phrase may continue in the next window.
  void flag_last_words(std::size_t skeleton_size);

  // ---- The kernel's data

  static constexpr std::size_t kMargin = 64;
  static constexpr unsigned kRoleShift = 5;
  template <class T>
  using Buffer = std::array<T, Window::kMaxSize + 4 * kMargin>;

  std::size_t (*kernel)(Prefilter&, const Window&);
  SmallVector<SkeletonFilter, 3> filters;
  FilterTables tables{};
  std::size_t cjk_count = 0;
  alignas(kCacheLine) std::array<uint8_t, 128> ascii_codes;  // role << kRoleShift | class
  // These four begin at kMargin.
  Buffer<uint8_t> bytes;
  Buffer<CharRole> roles;
  Buffer<CharClass> classes;
  Buffer<CharClass> skeleton;
  Buffer<uint16_t> source_offsets;  // the window offset for each skeleton index
  Buffer<Hit> hits;
  // For each word: its skeleton index, its first four classes, and BloomFilter::mix_key of its key.
  std::array<uint32_t, Window::kMaxSize + 2 * kMargin> word_starts, word_prefixes, word_keys;
  std::array<Junction, Window::kMaxSize> junctions;
  std::array<CjkLetter, Window::kMaxSize / 2 + 1> cjk_letters;

 private:
  std::string_view window_text() const {
    return {reinterpret_cast<const char*>(window_copy()), bytes.size() - kMargin};
  }
  // Whether skeleton[first, end) may match as a word by itself.
  bool may_end_word(std::size_t first, std::size_t end) const;
  void write_code(std::size_t begin, std::size_t end, CharCode code);
};

// Returns the kernel for the active SIMD target. It fills Prefilter::hits and returns their count.
decltype(Prefilter::kernel) get_prefilter_kernel();

}  // namespace wordfilter::match::profanity
