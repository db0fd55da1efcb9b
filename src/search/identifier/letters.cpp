#include "search/identifier/letters.h"

#include <unicode/uchar.h>

#include "text/utf8.h"

namespace wordfilter::match::identifier {
namespace {

enum class Kind : uint8_t { separator, mark, digit, punctuation, lower, upper, caseless };

Kind classify_char(char32_t code) {
  if (code - U'a' < 26) return Kind::lower;
  if (code - U'A' < 26) return Kind::upper;
  if (code - U'0' < 10) return Kind::digit;
  if (code < 0x80) return std::u32string_view(U"@$!*+").contains(code) ? Kind::punctuation : Kind::separator;
  const uint32_t category = U_GET_GC_MASK(static_cast<UChar32>(code));
  if ((category & U_GC_LL_MASK) != 0) return Kind::lower;
  if ((category & (U_GC_LU_MASK | U_GC_LT_MASK)) != 0) return Kind::upper;
  if ((category & U_GC_L_MASK) != 0) return Kind::caseless;
  if ((category & U_GC_ND_MASK) != 0) return Kind::digit;
  return (category & (U_GC_M_MASK | U_GC_CF_MASK)) != 0 ? Kind::mark : Kind::separator;
}

bool is_alphabetic(Kind kind) { return kind >= Kind::lower; }

BoundaryKind classify_boundary(Kind before, Kind kind) {
  if (before == Kind::separator) return BoundaryKind::separator;
  if (before == kind) return BoundaryKind::none;
  if (!is_alphabetic(before) || !is_alphabetic(kind)) return BoundaryKind::digit;
  return before == Kind::upper && kind == Kind::lower ? BoundaryKind::none : BoundaryKind::case_change;
}

}  // namespace

void read_letters(std::string_view identifier, Vector<Letter>& letters) {
  letters.clear();
  Kind before = Kind::separator;
  for (std::size_t offset = 0; offset < identifier.size();) {
    const auto begin = static_cast<uint32_t>(offset);
    const char32_t code = text::read_next_char(identifier, offset);
    const Kind kind = classify_char(code);
    if (kind == Kind::mark) {
      if (before != Kind::separator) letters.back().end = offset;
      continue;
    }
    // The last of several upper-case letters begins a word: XMLFile.
    if (kind == Kind::lower && before == Kind::upper && letters.back().boundary == BoundaryKind::none)
      letters.back().boundary = BoundaryKind::case_change;
    if (kind != Kind::separator) {
      const char32_t lower = kind != Kind::upper ? code
                             : code < 0x80       ? code + ('a' - 'A')
                                                 : u_tolower(static_cast<UChar32>(code));
      append(letters, {begin, static_cast<uint32_t>(offset), lower, classify_boundary(before, kind),
                       is_alphabetic(kind)});
    }
    before = kind;
  }
}

std::size_t measure_hashtag(std::string_view text, std::size_t offset) {
  // Not in C#, &#39; or a link's page/#anchor.
  if (std::size_t before = offset; before > 0) {
    const char32_t code = text::read_previous_char(text, before);
    const Kind kind = classify_char(code);
    if (code == U'&' || code == U'/' || kind == Kind::digit || kind == Kind::lower || kind == Kind::upper)
      return 0;
  }
  std::size_t end = offset + 1;
  bool has_letter = false;
  for (std::size_t next = end; next < text.size(); end = next) {
    poll_interrupts(next);
    const char32_t code = text::read_next_char(text, next);
    const Kind kind = classify_char(code);
    if ((kind == Kind::separator && code != U'_') || kind == Kind::punctuation) break;
    has_letter |= is_alphabetic(kind);
  }
  return has_letter ? end - offset - 1 : 0;
}

}  // namespace wordfilter::match::identifier
