// The types and the layout of the folding tables, shared by their generator in tools/ and their readers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

namespace wordfilter::text {

using Symbol = char16_t;
using SymbolView = std::u16string_view;

enum class Folding : uint8_t {
  words,        // case, compatibility forms, accents, Arabic and Chinese variants; non-letters are separators
  cased_words,  // like `words`, but preserves case
  case_only,    // case; every character has the kind `unspaced`
  none,         // identity; every character has the kind `unspaced`
};

enum class SymbolKind : uint8_t {
  separator,  // separates words; its symbol is its ASCII form, or a space if it has none
  letter,     // a letter or digit of a script that puts spaces between words
  unspaced,   // a letter of a script that does not: Chinese, Japanese, Thai, Lao, Khmer, Burmese
  syllable,   // a Hangul letter: words have spaces, but particles are attached to them
  ignored,    // an accent or an invisible character; it has no symbols
};

// Bounds on the expansion of one character, and of one byte of UTF-8. The generator checks both.
inline constexpr std::size_t kMaxSymbolsPerChar = 7, kMaxSymbolsPerByte = 2;

// The folding of one character. Most fold to one symbol, which is stored as a delta from the code point.
struct FoldCell {
  static constexpr uint8_t kOneSymbol = 1;      // the symbol is the code point plus `value`
  static constexpr uint8_t kExpands = 2;        // `value` indexes kExpansions: a count, then the symbols
  static constexpr uint8_t kSurrogatePair = 4;  // the symbols are the character's UTF-16 encoding
  static constexpr uint8_t kComposes = 8;
  static constexpr uint8_t kMark = 16;
  static constexpr uint8_t kInvisible = 32;
  static constexpr uint8_t kIrregular = kExpands | kSurrogatePair | kComposes;

  uint16_t value;
  SymbolKind kind;
  uint8_t flags;

  // Tables hold packed cells, so that SIMD code can gather them.
  static constexpr int kKindShift = 16, kFlagsShift = 24;
  uint32_t pack() const {
    return value | static_cast<uint32_t>(kind) << kKindShift | uint32_t{flags} << kFlagsShift;
  }
  static FoldCell unpack(uint32_t packed) {
    return {static_cast<uint16_t>(packed), static_cast<SymbolKind>(packed >> kKindShift & 0xFF),
            static_cast<uint8_t>(packed >> kFlagsShift)};
  }
};

struct Composition {
  Symbol base;
  Symbol next;
  Symbol composed;
};

// A two-stage table. The blocks of the Basic Multilingual Plane are contiguous; the rest are deduplicated.
class FoldTable {
 public:
  static constexpr std::size_t kBlockSize = 256;
  static constexpr std::size_t kBlockCount = 0x110000 / kBlockSize;

  explicit FoldTable(Folding folding) : block_starts_(kBlockStarts[std::to_underlying(folding)]) {}

  const uint32_t* basic_plane() const { return kFoldCells + block_starts_[0]; }

  FoldCell operator[](char32_t code) const {
    return FoldCell::unpack(kFoldCells[block_starts_[code / kBlockSize] + code % kBlockSize]);
  }

 private:
  static const uint32_t kBlockStarts[][kBlockCount];
  static const uint32_t kFoldCells[];

  const uint32_t* block_starts_;
};

// Returns the lossy one-byte code of a `letter` in Folding::words, for search keys. ASCII letters and digits
// map to themselves. Codes are distinct within an alphabet, except that a composed letter has its base's.
constexpr uint8_t get_letter_code(Symbol letter) {
  constexpr SymbolView kComposed = u"йўїӂӑӗ", kBases = u"иуіжае";
  if (letter < 0x80) return letter;
  if (letter >= u'ء' && letter <= u'ي') return 1 + (letter - u'ء');
  if (letter >= u'א' && letter <= u'ת') return 'A' + (letter - u'א');
  for (std::size_t index = 0; letter <= kComposed.back() && index < kComposed.size(); ++index) {
    if (letter == kComposed[index]) letter = kBases[index];
  }
  return 0x80 | (letter & 0x7F);
}

// Maps each character of the Basic Multilingual Plane to its letter code, or to one of the values below.
alignas(64) extern const uint8_t kLetterCodes[0x10000];
inline constexpr uint8_t kSeparatorCode = 0, kExpansionCode = 0x7E, kIgnoredCode = 0x7F;

}  // namespace wordfilter::text
