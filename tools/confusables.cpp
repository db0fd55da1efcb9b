// Prints the characters that resemble an ASCII letter or symbol, from ICU's confusables and character names.
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/uspoof.h>

#include <array>
#include <cstdio>
#include <stdexcept>
#include <string>

#include "data_file.h"
#include "generators.h"

namespace wordfilter::generate {
namespace {

class ConfusableFinder {
 public:
  bool has_failed() const { return U_FAILURE(status_) != 0; }

  // Returns a lower-case letter, a punctuation mark, or 0.
  char find_ascii_equivalent(UChar32 code) {
    if (const char ascii = to_ascii(remove_marks(icu::UnicodeString(code)))) return ascii;
    if (const char letter = find_by_name_or_skeleton(code)) return letter;
    // Many lower-case Cyrillic letters have the shape of their upper case.
    return u_islower(code) != 0 ? find_by_name_or_skeleton(u_toupper(code)) : '\0';
  }

 private:
  icu::UnicodeString remove_marks(const icu::UnicodeString& text) {
    const icu::UnicodeString decomposed = nfkd_->normalize(text, status_);
    icu::UnicodeString result;
    for (int32_t index = 0; index < decomposed.length(); index = decomposed.moveIndex32(index, 1)) {
      if (u_charType(decomposed.char32At(index)) != U_NON_SPACING_MARK)
        result.append(decomposed.char32At(index));
    }
    return result;
  }

  static char to_ascii(const icu::UnicodeString& text) {
    const bool visible_ascii = text.length() == 1 && text[0] > ' ' && text[0] < 0x7F;
    return visible_ascii && u_isdigit(text[0]) == 0 ? static_cast<char>(u_tolower(text[0])) : '\0';
  }

  char find_by_name_or_skeleton(UChar32 code) {
    if (const char letter = find_by_name(code)) return letter;
    icu::UnicodeString skeleton;
    uspoof_getSkeletonUnicodeString(checker_.getAlias(), 0, icu::UnicodeString(code), skeleton, &status_);
    skeleton = remove_marks(skeleton);
    if (skeleton == "rn") return 'm';
    if (skeleton.countChar32() != 1) return 0;
    const char ascii = to_ascii(skeleton);
    if (ascii == 0) return find_by_name(skeleton.char32At(0));
    const bool is_letter = u_isalpha(code) != 0;
    return u_isalpha(ascii) != 0 || !is_letter ? ascii : '\0';
  }

  // LATIN LETTER SMALL CAPITAL F, NEGATIVE SQUARED LATIN CAPITAL LETTER F, LATIN SMALL LETTER F WITH HOOK
  static char find_by_name(UChar32 code) {
    std::array<char, 128> buffer{};
    UErrorCode status = U_ZERO_ERROR;
    u_charName(code, U_UNICODE_CHAR_NAME, buffer.data(), buffer.size() - 1, &status);
    const std::string name = buffer.data();
    const auto has = [&](const char* words) { return name.contains(words); };
    if (!(has("LATIN ") || has("REGIONAL INDICATOR")) || !has("LETTER ") || has("TURNED")) return 0;
    const std::string last = split_fields(name.substr(0, name.find(" WITH "))).back();
    return last.size() == 1 ? static_cast<char>(u_tolower(last[0])) : '\0';
  }

  UErrorCode status_ = U_ZERO_ERROR;
  const icu::Normalizer2* nfkd_ = icu::Normalizer2::getNFKDInstance(status_);
  icu::LocalUSpoofCheckerPointer checker_{uspoof_open(&status_)};
};

}  // namespace

void print_confusables() {
  constexpr UChar32 kEndOfSecondPlane = 0x20000;
  constexpr uint32_t kSkippedCategories = U_GC_C_MASK | U_GC_M_MASK | U_GC_Z_MASK;
  ConfusableFinder finder;
  for (UChar32 code = 0x80; code < kEndOfSecondPlane && !finder.has_failed(); ++code) {
    if ((U_GET_GC_MASK(code) & kSkippedCategories) != 0 || u_hasBinaryProperty(code, UCHAR_IDEOGRAPHIC) != 0)
      continue;
    if (const char ascii = finder.find_ascii_equivalent(code)) std::printf("{0x%X, %d},\n", code, ascii);
  }
  if (finder.has_failed()) throw std::runtime_error("could not read ICU's confusables");
}

}  // namespace wordfilter::generate
