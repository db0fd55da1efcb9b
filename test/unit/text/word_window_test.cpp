// Checks the SIMD word splitter on every target against a scalar one.
#include "text/word_window.h"

#include <unicode/uchar.h>

#include "test/unit/test_dictionary.h"
#include "text/folded_text.h"
#include "text/utf8.h"

namespace wordfilter::test {
namespace {

using text::SymbolKind;

struct Word {
  std::string codes;
  uint32_t begin;
  uint32_t end;

  friend bool operator==(const Word&, const Word&) = default;
};

std::vector<Word> split_scalar(std::string_view text) {
  std::vector<Word> words;
  bool in_word = false;
  for (std::size_t next = 0; next < text.size();) {
    const auto offset = static_cast<uint32_t>(next);
    const text::FoldedChar folded = text::fold_char(text::read_next_char(text, next), text::Folding::words);
    if (folded.kind == SymbolKind::letter) {
      if (!in_word) words.push_back({{}, offset, 0});
      for (const text::Symbol letter : folded.symbols)
        words.back().codes += char(text::get_letter_code(letter));
    }
    if (folded.kind != SymbolKind::ignored) in_word = folded.kind == SymbolKind::letter;
    if (in_word) words.back().end = next;
  }
  return words;
}

std::vector<Word> split_simd(std::string_view text) {
  text::WordWindow window;
  window.split(text, 0, text.size());
  std::vector<Word> words;
  for (std::size_t word = 0; word < window.size(); ++word) {
    const uint32_t begin = window.get_word_begin(word);
    const uint32_t end = window.get_word_end(word);
    words.push_back({{window.letters() + begin, window.letters() + end},
                     window.get_source_offset(begin),
                     window.get_source_offset(end)});
  }
  return words;
}

// Tests each character alone, and then repeated to fill a block.
TEST(WordWindow, EveryCharacter) {
  for (const std::size_t copy_count : {1, 24}) {
    std::string all;
    for (char32_t code = 1; code < (copy_count == 1 ? 0x110000 : 0x10000); ++code) {
      if ((U_GET_GC_MASK(code) & (U_GC_CN_MASK | U_GC_CO_MASK | U_GC_CS_MASK)) != 0) continue;
      for (std::size_t copy = 0; copy < copy_count; ++copy) text::append_char(all, code);
      if (code % 5 == 0) all += ' ';
    }
    const std::vector<Word> expected = split_scalar(all);
    for_each_simd_target([&] { EXPECT_TRUE(split_simd(all) == expected); });
  }
}

TEST(WordWindow, EveryTextLength) {
  for (const std::string_view fragment :
       {"Ab c", "é, Z", "نور ", "林a林林林林林林林林林林林林林林林林林林林林林林林林"}) {
    std::string all;
    while (all.size() < 300) all += fragment;
    for_each_simd_target([&] {
      for (std::size_t size = 0; size < all.size(); text::read_next_char(all, size)) {
        const std::string text = all.substr(0, size);
        ASSERT_TRUE(split_simd(text) == split_scalar(text)) << text;
      }
    });
  }
}

TEST(Letters, DetectsEveryUnspacedLetter) {
  for (char32_t code = 1; code < 0x110000; ++code) {
    if (U_IS_SURROGATE(code)) continue;
    std::string text;
    text::append_char(text, code);
    const SymbolKind kind = text::fold_char(code, text::Folding::words).kind;
    ASSERT_EQ(text::has_unspaced_letter(text), kind == SymbolKind::unspaced || kind == SymbolKind::syllable)
        << text;
  }
}

}  // namespace
}  // namespace wordfilter::test
