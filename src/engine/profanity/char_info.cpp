#include "engine/profanity/char_info.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/utf16.h>

#include <algorithm>

#include "engine/profanity/scripts.h"
#include "text/fold.h"

namespace wordfilter::match::profanity {
namespace {

struct Homoglyph {
  char32_t code;
  char32_t ascii;
};

constexpr Homoglyph kHomoglyphs[] = {
#include "look_alikes.inc"
};

char32_t find_ascii_homoglyph(char32_t code) {
  const auto* found = std::ranges::lower_bound(kHomoglyphs, code, {}, &Homoglyph::code);
  return found != std::end(kHomoglyphs) && found->code == code ? found->ascii : 0;
}

LetterSet compute_substitutes(char32_t code) {
  const char32_t ascii = find_ascii_homoglyph(code);
  // Unicode's confusables data maps every vertical bar to l.
  return get_leetspeak_letters(code) | (ascii == 'l' ? make_letter_set("il") : get_letter_bit(ascii));
}

// A diacritic's bit number is its index here. The first three mostly show stress; the others form distinct
// letters.
constexpr std::u16string_view kOrthographicMarks =
    u"\u0301\u0300\u0302\u0308\u0303\u0327\u0328\u030C\u0306\u030A\u0323\u0309\u031B";

DiacriticSet get_diacritic_bit(char32_t mark) {
  if (mark == 0x304 || mark == 0x307 || mark == 0x30B) return kLength;
  if (mark == 0x326) mark = 0x327;  // ș is typed as ş too
  const std::size_t index =
      mark <= 0xFFFF ? kOrthographicMarks.find(static_cast<char16_t>(mark)) : std::u16string_view::npos;
  return index != std::u16string_view::npos ? 1 << index : kDecorative;
}

// `code` is a Latin letter or a combining mark.
DiacriticSet get_diacritics(char32_t code) {
  if (std::u32string_view(U"ıłŁøØđĐħĦ").contains(code)) return kStroke;
  if (code == U'İ') return 0;
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* nfd = icu::Normalizer2::getNFDInstance(status);
  icu::UnicodeString parts(static_cast<UChar32>(code));
  if (nfd != nullptr) nfd->getDecomposition(static_cast<UChar32>(code), parts);
  DiacriticSet diacritics = 0;
  for (int32_t at = 0; at < parts.length(); at = parts.moveIndex32(at, 1)) {
    if ((U_GET_GC_MASK(parts.char32At(at)) & U_GC_M_MASK) != 0)
      diacritics |= get_diacritic_bit(parts.char32At(at));
  }
  return diacritics;
}

bool has_property(char32_t code, UProperty property) {
  return u_hasBinaryProperty(static_cast<UChar32>(code), property) != 0;
}

bool is_foreign(char32_t code) {
  const auto script = u_getIntPropertyValue(static_cast<UChar32>(code), UCHAR_SCRIPT);
  return script != USCRIPT_LATIN && script != USCRIPT_COMMON;
}

// Whether a character beyond ASCII ends a clause or a line, or encloses a quotation.
bool is_clause_separator(char32_t code) {
  constexpr uint32_t kCategories =
      U_GC_PS_MASK | U_GC_PE_MASK | U_GC_PI_MASK | U_GC_PF_MASK | U_GC_ZL_MASK | U_GC_ZP_MASK | U_GC_CC_MASK;
  return has_property(code, UCHAR_TERMINAL_PUNCTUATION) || code == U'…' || code == U'—' ||
         (U_GET_GC_MASK(static_cast<UChar32>(code)) & kCategories) != 0;
}

CharInfo compute_punctuation_info(char32_t code) {
  if (has_property(code, UCHAR_WHITE_SPACE)) return {.symbol = ' ', .kind = CharKind::space};
  const char32_t ascii = find_ascii_homoglyph(code);
  if (ascii != 0 && get_letter_bit(ascii) == 0 && get_leetspeak_letters(code) == 0) {
    // A long dash separates two words, whereas a hyphen joins them.
    const bool long_dash = ascii == '-' && code != U'‐' && code != U'‑' && code != U'－';
    if (!long_dash) return kAsciiCharInfo[ascii];
  }
  // Circled and squared letters are letters, but the regional indicators of flags are not.
  const bool enclosed = has_property(code, UCHAR_ALPHABETIC) || (code >= U'⒜' && code <= U'⒵');
  if (ascii != 0 && enclosed) {
    CharInfo info = kAsciiCharInfo[ascii];
    info.is_upper = has_property(code, UCHAR_UPPERCASE);
    return info;
  }
  return {.symbol = code, .substitutes = compute_substitutes(code), .kind = CharKind::punctuation};
}

}  // namespace

CharInfo compute_char_info(char32_t code, unsigned part) {
  if (has_property(code, UCHAR_EMOJI_MODIFIER) || has_property(code, UCHAR_VARIATION_SELECTOR) ||
      code == kNukta)
    return {.kind = CharKind::accent};
  const text::FoldedChar folded = text::fold_char(code, text::Folding::words);
  if (folded.kind == text::SymbolKind::separator) {
    CharInfo punctuation = compute_punctuation_info(code);
    punctuation.filler = punctuation.kind != CharKind::letter && !is_clause_separator(code);
    return punctuation;
  }
  if (folded.symbols.empty()) {
    return {.diacritics = get_diacritics(code),
            .kind = text::is_combining_mark(code) ? CharKind::accent : CharKind::invisible,
            .may_compose = folded.may_compose};
  }

  char32_t symbol = 0;
  uint8_t parts = 0;
  for (std::size_t i = 0; i < folded.symbols.size();) {
    UChar32 next = 0;
    U16_NEXT_UNSAFE(folded.symbols.begin(), i, next);
    if (next != kNukta && parts++ == part) symbol = static_cast<char32_t>(next);
  }

  CharInfo info{
      .symbol = fold_script_variants(symbol), .kind = CharKind::unspaced, .katakana = is_katakana(symbol)};
  if (symbol < 0x80) {
    info = kAsciiCharInfo[symbol];
    info.diacritics = get_diacritics(code);
  } else if (folded.kind == text::SymbolKind::syllable) {
    if (!is_emoticon_jamo(symbol)) info.kind = CharKind::syllable;
  } else if (folded.kind != text::SymbolKind::unspaced) {
    info.kind = CharKind::letter;
    info.substitutes = compute_substitutes(symbol) | (parts == 1 ? compute_substitutes(code) : 0);
    info.foreign = is_foreign(symbol);
  }
  info.extra_part_count = parts - 1;
  info.may_compose = folded.may_compose;
  info.is_upper =
      !std::ranges::equal(folded.symbols, text::fold_char(code, text::Folding::cased_words).symbols) &&
      !has_property(code, UCHAR_LOWERCASE);
  return info;
}

constinit CharTable<CharInfo, compute_first_part_info> non_ascii_char_info;

}  // namespace wordfilter::match::profanity
