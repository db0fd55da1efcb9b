// Checks the folding of every character against ICU, and the SIMD code against the scalar code.
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include "test/unit/test_dictionary.h"
#include "text/folded_text.h"
#include "text/utf8.h"

namespace wordfilter::test {
namespace {

using text::Folding;
using text::SymbolKind;

std::u16string fold_string(const icu::UnicodeString& chars, Folding folding) {
  std::string bytes;
  text::FoldedText folded;
  folded.assign(chars.toUTF8String(bytes), folding);
  return std::u16string(folded.view(0, folded.size()));
}

template <class Check>
void for_each_char(Check check) {
  for (UChar32 code = 0; code <= UCHAR_MAX_VALUE; ++code) {
    if ((U_GET_GC_MASK(code) & (U_GC_CN_MASK | U_GC_CO_MASK | U_GC_CS_MASK)) == 0) check(code);
  }
}

TEST(Fold, LettersFoldLikeTheirDecompositionsAndOtherCases) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* nfd = icu::Normalizer2::getNFDInstance(status);
  for_each_char([&](UChar32 code) {
    if (u_isalpha(code) == 0 || text::fold_char(code, Folding::words).kind == SymbolKind::separator) return;
    const std::u16string folded = fold_string(code, Folding::words);
    EXPECT_EQ(fold_string(nfd->normalize(code, status), Folding::words), folded) << std::hex << code;
    EXPECT_EQ(fold_string(u_tolower(code), Folding::words), folded) << std::hex << code;
    EXPECT_EQ(fold_string(u_toupper(code), Folding::words), folded) << std::hex << code;
  });
}

TEST(Fold, SimdEqualsScalar) {
  for (const Folding folding : {Folding::words, Folding::cased_words, Folding::case_only, Folding::none}) {
    std::string all;
    std::u16string symbols;
    std::vector<SymbolKind> kinds;
    std::vector<uint32_t> offsets;
    for_each_char([&](UChar32 code) {
      const text::FoldedChar folded = text::fold_char(code, folding);
      if (folded.may_compose) return;
      symbols.append(folded.symbols.begin(), folded.symbols.end());
      kinds.resize(symbols.size(), folded.kind);
      offsets.resize(symbols.size(), all.size());
      text::append_char(all, code);
    });
    for_each_simd_target([&] {
      text::FoldedText folded;
      folded.assign(all, folding);
      ASSERT_TRUE(folded.view(0, folded.size()) == symbols);
      EXPECT_TRUE(std::equal(kinds.begin(), kinds.end(), folded.kinds()));
      EXPECT_TRUE(std::equal(offsets.begin(), offsets.end(), folded.offsets()));
    });
  }
}

TEST(Utf8, CountsAndTrims) {
  EXPECT_EQ(text::count_chars("aé€😀 and a longer tail, عادل"), 28);
  EXPECT_EQ(text::trim("\uFEFF \u00A0two words\r\n"), "two words");
  EXPECT_EQ(text::trim(" \t"), "");
  std::string longer;
  for (std::size_t copy_count = 0; copy_count < 40; ++copy_count, longer += "aé€😀")
    EXPECT_EQ(text::count_chars(longer), 4 * copy_count);
}

}  // namespace
}  // namespace wordfilter::test
