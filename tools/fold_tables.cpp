// Prints the tables of src/text/fold_table.h. All Unicode properties in them come from ICU.
#include <unicode/normalizer2.h>
#include <unicode/translit.h>
#include <unicode/uchar.h>
#include <unicode/uniset.h>
#include <unicode/unistr.h>
#include <unicode/uscript.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <memory>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "generators.h"
#include "text/fold_table.h"
#include "text/utf8.h"

namespace wordfilter::generate {
namespace {

using icu::UnicodeString;
using text::FoldCell;
using text::Folding;
using text::FoldTable;
using text::SymbolKind;

constexpr UChar32 kTatweel = 0x0640, kBreve = 0x0306, kDiaeresis = 0x0308;

UErrorCode icu_status = U_ZERO_ERROR;
const icu::Normalizer2& get_nfkd() { return *icu::Normalizer2::getNFKDInstance(icu_status); }
const icu::Normalizer2& get_nfc() { return *icu::Normalizer2::getNFCInstance(icu_status); }

bool has_category(UChar32 code, uint32_t categories) { return (U_GET_GC_MASK(code) & categories) != 0; }
bool has_script(UChar32 code, UScriptCode script) { return uscript_hasScript(code, script) != 0; }
bool has_property(UChar32 code, UProperty property) { return u_hasBinaryProperty(code, property) != 0; }
bool is_invisible(UChar32 code) { return has_property(code, UCHAR_DEFAULT_IGNORABLE_CODE_POINT); }

// Whether `code` is a mark that does not change a letter's identity. Indic and Thai vowels and kana voicing
// do.
bool is_accent(UChar32 code) {
  constexpr uint8_t kKanaVoicingClass = 8;
  if (!has_category(code, U_GC_M_MASK) || u_getCombiningClass(code) == kKanaVoicingClass) return false;
  static const std::set<UScriptCode> scripts{USCRIPT_INHERITED, USCRIPT_ARABIC, USCRIPT_HEBREW,
                                             USCRIPT_SYRIAC, USCRIPT_CYRILLIC};
  return scripts.contains(uscript_getScript(code, &icu_status));
}

bool is_ignored(UChar32 code) { return is_invisible(code) || is_accent(code) || code == kTatweel; }

bool is_word_char(UChar32 code) {
  // Unicode counts ʼ and ʻ as letters, but people type ' for them.
  if (code >= u'ʹ' && code <= u'ʿ') return false;
  if (has_category(code, U_GC_L_MASK | U_GC_M_MASK | U_GC_ND_MASK | U_GC_NL_MASK)) return true;
  return u_isUAlphabetic(code) != 0 && get_nfkd().isInert(code) == 0;  // circled letters
}

SymbolKind classify_letter(UChar32 code) {
  if (uscript_getScript(code, &icu_status) == USCRIPT_HANGUL) return SymbolKind::syllable;
  const bool unspaced = has_script(code, USCRIPT_HAN) || has_script(code, USCRIPT_HIRAGANA) ||
                        has_script(code, USCRIPT_KATAKANA) ||
                        u_getIntPropertyValue(code, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT;
  return unspaced ? SymbolKind::unspaced : SymbolKind::letter;
}

// Letters such as ø and ł have no decomposition, but their Unicode names contain the base letter.
UChar32 remove_stroke(UChar32 code) {
  if (code == u'ı') return 'i';
  if (code < 0x80 || uscript_getScript(code, &icu_status) != USCRIPT_LATIN) return code;
  std::array<char, 128> buffer{};
  const std::string name(buffer.data(),
                         u_charName(code, U_UNICODE_CHAR_NAME, buffer.data(), 128, &icu_status));
  const std::size_t index = name.find(" LETTER ");
  if (index == std::string::npos || name.find(" WITH ") != index + 9) return code;
  return name.starts_with("LATIN SMALL") ? u_tolower(name[index + 8]) : name[index + 8];
}

// Returns the simplified form of a Chinese character.
UChar32 simplify_ideograph(UChar32 code) {
  static const std::unique_ptr<icu::Transliterator> simplifier(
      icu::Transliterator::createInstance("Hant-Hans", UTRANS_FORWARD, icu_status));
  const auto simplify = [](UChar32 traditional) {
    UnicodeString letter(traditional);
    if (simplifier) simplifier->transliterate(letter);
    return letter.char32At(0);
  };
  // Transliteration is slow, and each ideograph is folded three times.
  static std::vector<UChar32> cache(UCHAR_MAX_VALUE + 1);
  if (cache[code] != 0) return cache[code];
  const UChar32 once = simplify(code);
  // ICU turns 苧 and 苎 into each other.
  return cache[code] = once == code ? code : std::min(once, simplify(once));
}

UChar32 normalize_letter(UChar32 code) {
  static const std::map<UChar32, UChar32> arabic{
      {u'ٱ', u'ا'}, {u'ى', u'ي'}, {u'ی', u'ي'}, {u'ة', u'ه'}, {u'ک', u'ك'}};
  if (const auto variant = arabic.find(code); variant != arabic.end()) return variant->second;
  if (has_category(code, U_GC_ND_MASK)) return '0' + u_charDigitValue(code);
  return has_property(code, UCHAR_UNIFIED_IDEOGRAPH) ? simplify_ideograph(code) : remove_stroke(code);
}

// Returns the composition of `base` and `next` if it is a distinct letter, and otherwise -1.
UChar32 compose_letter(UChar32 base, UChar32 next) {
  const UChar32 composed = get_nfc().composePair(base, next);
  if (composed < 0 || composed > 0xFFFF) return -1;
  if (classify_letter(base) == SymbolKind::syllable || has_script(base, USCRIPT_HIRAGANA) ||
      has_script(base, USCRIPT_KATAKANA)) {
    return composed;
  }
  const bool short_vowel = next == kBreve && has_script(base, USCRIPT_CYRILLIC);
  return short_vowel || (next == kDiaeresis && u_tolower(base) == u'і') ? composed : -1;
}

// Returns the ASCII form of a character that separates words.
UChar32 get_separator_symbol(UChar32 code) {
  const UChar32 first = get_nfkd().normalize(UnicodeString(code), icu_status).char32At(0);
  if (first < 0x80 && u_isalnum(first) == 0) return first;
  return has_property(code, UCHAR_TERMINAL_PUNCTUATION) || has_property(first, UCHAR_TERMINAL_PUNCTUATION)
             ? ','
             : ' ';
}

struct FoldResult {
  UnicodeString symbols;
  SymbolKind kind;
};

FoldResult fold_for_words(UChar32 code, bool fold_case) {
  if (is_ignored(code)) return {{}, SymbolKind::ignored};
  UnicodeString parts = get_nfkd().normalize(UnicodeString(code), icu_status);
  const bool is_separator = parts.indexOf(u' ') >= 0 || (parts.length() == 1 && !is_word_char(parts[0]));
  if (!is_word_char(code) || is_separator)
    return {UnicodeString(get_separator_symbol(code)), SymbolKind::separator};

  UnicodeString symbols;
  for (int32_t index = 0; index < parts.length(); index = parts.moveIndex32(index, 1)) {
    const UChar32 part = parts.char32At(index);
    const int32_t last = symbols.length() - 1;
    if (const UChar32 composed = last < 0 ? -1 : compose_letter(symbols[last], part); composed >= 0) {
      symbols.setCharAt(last, static_cast<char16_t>(composed));
    } else if (is_word_char(part) && !is_ignored(part)) {
      UnicodeString letter(part);
      if (fold_case) letter.foldCase();
      symbols.append(letter.countChar32() == 1 ? UnicodeString(normalize_letter(letter.char32At(0)))
                                               : letter);
    }
  }
  return {symbols, symbols.length() == 0 ? SymbolKind::ignored : classify_letter(symbols.char32At(0))};
}

FoldResult fold_code_point(UChar32 code, Folding folding) {
  if (folding == Folding::none) return {UnicodeString(code), SymbolKind::unspaced};
  if (folding == Folding::case_only) return {UnicodeString(code).foldCase(), SymbolKind::unspaced};
  if (has_category(code, U_GC_CN_MASK | U_GC_CO_MASK) && !is_invisible(code))
    return {u" ", SymbolKind::separator};
  return fold_for_words(code, folding == Folding::words);
}

uint8_t compute_letter_code(UChar32 code) {
  const auto [symbols, kind] = fold_code_point(code, Folding::words);
  if (kind != SymbolKind::letter)
    return kind == SymbolKind::ignored ? text::kIgnoredCode : text::kSeparatorCode;
  return symbols.length() == 1 ? text::get_letter_code(symbols[0]) : text::kExpansionCode;
}

class FoldTableBuilder {
 public:
  FoldTableBuilder() {
    for (UChar32 code = 0; code <= 0xFFFF; ++code) {
      UnicodeString pair;
      if (get_nfc().getRawDecomposition(code, pair) == 0 || pair.length() != 2) continue;
      if (compose_letter(pair[0], pair[1]) != code) continue;
      compositions_[{pair[0], pair[1]}] = code;
      composing_.insert(pair[1]);
    }
  }

  void print() {
    std::puts("const uint32_t FoldTable::kBlockStarts[][FoldTable::kBlockCount] = {");
    for (const Folding folding : {Folding::words, Folding::cased_words, Folding::case_only, Folding::none}) {
      std::printf("{");
      unassigned_block_start_ = 0;
      for (UChar32 first = 0; first < 0x110000; first += FoldTable::kBlockSize)
        std::printf("%zu,", add_block(first, folding));
      std::puts("},");
    }
    std::puts("};");
    print_array("const uint32_t FoldTable::kFoldCells[]", cells_);
    std::vector<uint8_t> letter_codes(0x10000);
    for (UChar32 code = 0; code <= 0xFFFF; ++code) letter_codes[code] = compute_letter_code(code);
    print_array("alignas(64) const uint8_t kLetterCodes[]", letter_codes);
    print_array("constexpr Symbol kExpansions[]", expansions_);
    std::puts("constexpr Composition kCompositions[] = {");
    for (const auto& [pair, composed] : compositions_)
      std::printf("{%d,%d,%d},\n", pair.first, pair.second, composed);
    std::puts("};");
  }

 private:
  // Returns the index in `cells_` of the block of the characters from `first` on.
  std::size_t add_block(UChar32 first, Folding folding) {
    // Most supplementary blocks are unassigned. They are all equal, so only one is computed.
    const bool is_unassigned =
        !U_IS_BMP(first) && unassigned_.contains(first, first + FoldTable::kBlockSize - 1) != 0;
    if (is_unassigned && unassigned_block_start_ != 0) return unassigned_block_start_;

    std::u32string block(FoldTable::kBlockSize, 0);
    UChar32 code = first;
    for (char32_t& cell : block) cell = compute_cell(code++, folding).pack();
    auto [found, is_new] = block_starts_.try_emplace(block, cells_.size());
    const std::size_t start = U_IS_BMP(first) ? cells_.size() : found->second;
    if (is_new || U_IS_BMP(first)) cells_ += block;
    if (is_unassigned) unassigned_block_start_ = start;
    return start;
  }

  FoldCell compute_cell(UChar32 code, Folding folding) {
    // The SIMD decoder yields a surrogate for each four-byte character, which must take the scalar path.
    if (U_IS_SURROGATE(code)) return {0, SymbolKind::separator, FoldCell::kSurrogatePair};

    const auto [symbols, kind] = fold_code_point(code, folding);
    FoldCell cell{0, kind, 0};
    if (symbols.length() == 1 && U_IS_BMP(code)) {
      cell = {static_cast<uint16_t>(symbols[0] - code), kind, FoldCell::kOneSymbol};
    } else if (symbols == UnicodeString(code)) {
      cell.flags = FoldCell::kSurrogatePair;
    } else if (symbols.length() > 0) {
      cell = {add_expansion(code, symbols), kind, FoldCell::kExpands};
    }
    if (is_invisible(code)) {
      cell.flags |= FoldCell::kInvisible;
    } else if (has_category(code, U_GC_M_MASK)) {
      cell.flags |= FoldCell::kMark;
    }
    if ((folding == Folding::words || folding == Folding::cased_words) &&
        composing_.contains(symbols.length() == 1 ? symbols[0] : code)) {
      cell.flags |= FoldCell::kComposes;
    }
    return cell;
  }

  uint16_t add_expansion(UChar32 code, const UnicodeString& symbols) {
    const std::size_t count = symbols.length();
    const auto [found, is_new] = expansion_starts_.try_emplace(symbols, expansions_.size());
    if (is_new) {
      expansions_.push_back(symbols.length());
      expansions_.insert(expansions_.end(), symbols.getBuffer(), symbols.getBuffer() + count);
    }
    if (count > text::kMaxSymbolsPerChar || found->second > UINT16_MAX ||
        count > text::kMaxSymbolsPerByte * U8_LENGTH(code)) {
      icu_status = U_BUFFER_OVERFLOW_ERROR;
    }
    return found->second;
  }

  const icu::UnicodeSet unassigned_{u"[[[:Cn:][:Co:]]-[:Default_Ignorable_Code_Point:]]", icu_status};
  std::size_t unassigned_block_start_ = 0;
  std::u32string cells_;
  std::map<std::u32string, std::size_t> block_starts_;
  std::vector<int> expansions_;
  std::map<UnicodeString, std::size_t> expansion_starts_;
  std::map<std::pair<int, int>, int> compositions_;
  std::set<UChar32> composing_;
};

}  // namespace

std::u16string fold_word(std::string_view utf8) {
  std::u16string word;
  for (std::size_t offset = 0; offset < utf8.size();) {
    const auto code = static_cast<UChar32>(text::read_next_char(utf8, offset));
    const UnicodeString symbols = fold_code_point(code, Folding::words).symbols;
    word.append(symbols.getBuffer(), symbols.length());
  }
  if (U_FAILURE(icu_status) != 0) throw std::runtime_error(u_errorName(icu_status));
  return word;
}

void print_fold_tables() {
  FoldTableBuilder().print();
  if (U_FAILURE(icu_status) != 0) throw std::runtime_error(u_errorName(icu_status));
}

}  // namespace wordfilter::generate
