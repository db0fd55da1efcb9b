#include "engine/profanity/prefilter.h"

#include <algorithm>
#include <bit>

#include "engine/profanity/char_info.h"
#include "engine/profanity/scripts.h"
#include "text/utf8.h"

namespace wordfilter::match::profanity {
namespace {

// The prefilter's properties of a non-ASCII character.
struct NonAsciiCode {
  enum class Type : uint8_t {
    letter,
    cjk,
    punctuation,
    skipped,    // an accent, a virama or an invisible character
    irregular,  // may combine with the previous letter, or folds to several CJK letters
  };

  char32_t symbol : 24;
  Type type : 8;
  CharCode code;
  CharClass last_class = code.char_class;  // differs for a ligature such as æ
};

NonAsciiCode compute_non_ascii_code(char32_t character) {
  using enum NonAsciiCode::Type;
  const CharInfo info = get_char_info(character);
  CharCode code = get_char_code(info);
  // The rules for these roles assume single-byte characters.
  if (code.role == CharRole::joiner || code.role == CharRole::leading_punctuation)
    code = kNeedsVerificationCode;
  const bool is_final = is_consonant_jamo(info.symbol) && !is_emoticon_jamo(info.symbol);
  if (info.may_compose || is_final || info.is_star() || (info.is_cjk() && info.extra_part_count > 0))
    return {info.symbol, irregular, info.is_star() ? code : kNeedsVerificationCode};
  if (info.is_ignored() || info.symbol == kVirama) return {0, skipped, {}};
  if (info.extra_part_count == 1 && character < 0x800) {
    const CharInfo second = compute_char_info(character, 1);
    if (get_letter_bit(info.symbol) != 0 && get_letter_bit(second.symbol) != 0)
      return {info.symbol, letter, {CharRole::letter, get_char_class(info)}, get_char_class(second)};
  }
  return {info.symbol, info.is_cjk() ? cjk : info.is_word_char() ? letter : punctuation, code};
}

constinit CharTable<NonAsciiCode, compute_non_ascii_code> non_ascii_codes;

constexpr uint8_t pack_code(CharCode code) {
  return std::to_underlying(code.role) << Prefilter::kRoleShift | code.char_class;
}

}  // namespace

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the buffers are written before they are read
Prefilter::Prefilter(std::span<const IndexView> layers) : kernel(get_prefilter_kernel()) {
  static const auto default_codes = [] {
    std::array<uint8_t, 128> codes{};
    std::ranges::transform(kAsciiCharInfo, codes.begin(),
                           [](const CharInfo& info) { return pack_code(get_char_code(info)); });
    return codes;
  }();
  for (const IndexView& layer : layers) {
    filters.push_back(layer.filter);
    tables.merge(*layer.tables);
  }
  ascii_codes = default_codes;
  for (char32_t code = 0; tables.has(FilterTables::kAsciiOpeningPunctuation) && code < ascii_codes.size();
       ++code) {
    if (kAsciiCharInfo[code].kind == CharKind::punctuation && tables.opening_punctuation.has(code))
      ascii_codes[code] = pack_code(kNeedsVerificationCode);
  }
  bytes[kMargin - 1] = 0;
  roles[kMargin - 1] = CharRole::blank;
  classes[kMargin - 1] = kBlank;
  std::fill_n(skeleton.begin(), kMargin, kBlank);
}

const CharClass* Prefilter::get_page_classes(uint8_t lead) {
  struct Page {
    std::array<CharClass, 128> classes;
    bool is_known;
  };
  static constinit std::array<Page, 16> pages{};
  Page& page = pages[lead / 2 % pages.size()];
  for (std::size_t index = 0; !page.is_known && index < page.classes.size(); ++index) {
    const NonAsciiCode& entry = non_ascii_codes[(lead & 0x1F) << 6 | index];
    page.classes[index] = entry.code.role == CharRole::foreign ? entry.code.char_class : kBlank;
  }
  page.is_known = true;
  return page.classes.data();
}

// A non-ASCII character has two to four bytes, which two overlapping 16-bit stores cover.
inline void Prefilter::write_code(std::size_t begin, std::size_t end, CharCode code) {
  for (const std::size_t offset : {kMargin + begin, kMargin + end - 2}) {
    store<uint16_t>(&roles[offset], std::to_underlying(code.role) * 0x101);
    store<uint16_t>(&classes[offset], code.char_class * 0x101);
  }
}

void Prefilter::encode_non_ascii_chars(std::size_t offset, uint64_t leads) {
  using enum NonAsciiCode::Type;
  CjkLetter* letters_end = &cjk_letters[cjk_count];
  for (; leads != 0; leads &= leads - 1) {
    const std::size_t begin = offset + std::countr_zero(leads);
    std::size_t end = begin;
    const NonAsciiCode entry = non_ascii_codes[text::read_next_char(window_text(), end)];
    if (entry.type == cjk) {
      // Its bytes already have the code of a blank.
      const bool is_masked =
          (window_copy()[end] == '*' || window_copy()[end] == '#') && is_hangul(entry.symbol);
      *letters_end++ = {is_masked ? CjkLetter::kAnySymbol : entry.symbol, static_cast<uint16_t>(begin),
                        static_cast<uint16_t>(end)};
      continue;
    }
    CharCode code = entry.code;
    if (entry.type == punctuation || entry.type == irregular) {
      if (tables.opening_punctuation.has(entry.symbol)) code = kNeedsVerificationCode;
    } else if (entry.type == skipped) {
      // Repeating the previous class removes it from the skeleton.
      code = {roles[kMargin + begin - 1], classes[kMargin + begin - 1]};
      if (code.role > CharRole::needs_verification) code = kNeedsVerificationCode;
    }
    if (entry.type >= skipped && letters_end != cjk_letters.data()) {
      // A jamo after fillers may continue an entry, and a combining mark may precede a star.
      CjkLetter& last = letters_end[-1];
      if (last.end == begin || entry.type == irregular) last.symbol = CjkLetter::kAnySymbol;
    }
    write_code(begin, end, code);
    if (entry.type == letter) classes[kMargin + end - 1] = entry.last_class;
  }
  cjk_count = letters_end - cjk_letters.data();
}

void Prefilter::flag_cjk_entries(bool is_last_window) {
  const std::span letters(cjk_letters.data(), std::exchange(cjk_count, 0));
  if (letters.empty() || !tables.has(FilterTables::kCjk)) return;
  if (!is_last_window) letters.back().symbol = CjkLetter::kAnySymbol;
  cjk_letters[letters.size()] = {' ', 0, 0};
  for (std::size_t first = 0; first < letters.size(); first += 64) {
    uint64_t found = 0;
    for (const SkeletonFilter& filter : filters) found |= find_cjk_entries(filter, tables, letters, first);
    for (; found != 0; found &= found - 1) {
      const CjkLetter& letter = letters[first + std::countr_zero(found)];
      write_code(letter.begin, letter.end, kNeedsVerificationCode);
    }
  }
}

void Prefilter::flag_last_words(std::size_t skeleton_size) {
  int words = 0;
  for (std::size_t index = kMargin + skeleton_size; index > kMargin && words < 2; --index) {
    if (skeleton[index] != kBlank || skeleton[index - 1] == kBlank) continue;
    skeleton[index - 1] = kNeedsVerification;
    ++words;
  }
}

bool Prefilter::may_join(std::size_t index) const {
  const CharClass* const first = &skeleton[kMargin];
  const CharClass* const junction = first + index;
  const CharClass* position = junction;
  while (position[-1] != kBlank && *position != kNeedsVerification) --position;
  if (*position <= kNeedsVerification) return true;

  const auto passes = [&](uint64_t key) {
    return std::ranges::any_of(filters,
                               [&](const SkeletonFilter& filter) { return filter.bloom.may_contain(key); });
  };
  const bool is_foreign = *position >= kFirstForeign;
  uint64_t key = 0;
  CharClass last = kBlank;
  for (std::size_t size = 0; size < kKeySize; ++position) {
    if (*position == kBlank) {
      if (position == junction) continue;
      if (passes(key)) return true;
      const CharRole* blank = &roles[kMargin + source_offsets[position - first]];
      if (blank[0] != CharRole::joiner || blank[1] < CharRole::letter || blank[1] > CharRole::foreign)
        return false;
    } else if (*position <= kNeedsVerification || (*position >= kFirstForeign) != is_foreign) {
      return true;
    } else if (*position != last) {
      last = *position;
      key |= uint64_t{last} << 8 * size++;
    }
  }
  return passes(key);
}

bool Prefilter::may_end_word(std::size_t first, std::size_t end) const {
  std::array<CharClass, 4 * kMargin> isolated{};
  if (end - first > kMargin) return true;
  const CharClass* word = &isolated[kMargin];
  std::copy(&skeleton[kMargin + first], &skeleton[kMargin + end], &isolated[kMargin]);
  for (const SkeletonFilter& filter : filters) {
    if (filter.bloom.may_contain(load_key(word))) return true;
    for (const CharClass* position = word; *position != kBlank; ++position) {
      if (filter.stem_sizes[position] != 0 && filter.find_stem(position) != HitKind::none) return true;
    }
  }
  return false;
}

bool Prefilter::may_hide_word(Junction junction) const {
  const std::size_t offset = junction.offset;
  if (window_copy()[offset] >= 0x80) return true;
  const CharRole *const digit = &roles[kMargin + offset], *before = digit - 1, *after = digit;
  while (*before == CharRole::letter) --before;
  if (*before == CharRole::digit) return false;
  while (*after == CharRole::digit) ++after;
  if (*after != CharRole::letter) {
    // The digit may have the last letter's class, and so its skeleton index.
    const std::size_t end = junction.index + (source_offsets[junction.index] < offset ? 1 : 0);
    std::size_t first = end;
    while (first > 0 && &roles[kMargin + source_offsets[first - 1]] > before) --first;
    return *before == CharRole::foreign || *before == CharRole::needs_verification ||
           may_end_word(first, end);
  }
  if (after - digit > 1) return window_copy()[offset + 1] >= 0x80;
  while (*after == CharRole::letter) ++after;
  return *after != CharRole::digit && (kAsciiCharInfo[window_copy()[offset]].substitutes & kVowels) != 0;
}

bool Prefilter::may_be_read_as_latin(std::size_t index) const {
  while (skeleton[kMargin + index - 1] >= kFirstForeign) --index;
  const std::size_t first = index;
  for (; skeleton[kMargin + index] >= kFirstForeign; ++index) {
    std::size_t offset = source_offsets[index];
    // After kNeedsVerification, a source offset may point inside a character.
    while (text::is_continuation(window_text()[offset])) --offset;
    if (get_char_info(text::read_next_char(window_text(), offset)).substitutes == 0) return false;
  }
  if (skeleton[kMargin + first - 1] != kBlank || skeleton[kMargin + index] != kBlank)
    return false;  // flagged already
  const auto is_latin = [&](std::size_t neighbor, std::size_t offset) {
    const CharClass char_class = skeleton[kMargin + neighbor];
    return char_class != kBlank && char_class < kFirstForeign && roles[kMargin + offset] != CharRole::digit;
  };
  return (first < 2 ? skeleton[kMargin + first - 2] != kBlank
                    : is_latin(first - 2, source_offsets[first - 1] - 1)) ||
         (skeleton[kMargin + index + 1] != kBlank && is_latin(index + 1, source_offsets[index + 1]));
}

}  // namespace wordfilter::match::profanity
