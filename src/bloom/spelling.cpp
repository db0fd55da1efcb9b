#include "bloom/spelling.h"

#include <unicode/uchar.h>

#include <array>
#include <cstdint>
#include <optional>

#include "base/host.h"
#include "bloom/filter.h"
#include "text/utf8.h"

namespace wordfilter::bloom {
namespace {

enum class CharClass : uint8_t {
  separator,
  letter,
  digit,
  mark,        // belongs to the letter before it
  invisible,   // soft hyphens, joiners and the like
  apostrophe,  // joins two letters into one word
  hyphen,      // joins two words into a compound
};

CharClass classify_char(char32_t code) {
  constexpr std::u32string_view kHyphens = U"-\u2010\u2011";
  // The Catalan middle dot and the Hebrew geresh and gershayim occur inside words as apostrophes do.
  constexpr std::u32string_view kInnerMarks = U"\u00B7\u05F3\u05F4";
  if (kApostrophes.contains(code) || kInnerMarks.contains(code)) return CharClass::apostrophe;
  if (kHyphens.contains(code)) return CharClass::hyphen;
  const uint32_t category = U_GET_GC_MASK(static_cast<UChar32>(code));
  if ((category & U_GC_L_MASK) != 0) return CharClass::letter;
  if ((category & U_GC_ND_MASK) != 0) return CharClass::digit;
  if ((category & U_GC_M_MASK) != 0) return CharClass::mark;
  if ((category & U_GC_CF_MASK) != 0 && code != U'\u200B') return CharClass::invisible;
  return CharClass::separator;
}

// The classes of the characters below U+0800.
using CharClassTable = std::array<CharClass, 0x800>;

const CharClassTable& get_char_class_table() {
  static const CharClassTable table = [] {
    CharClassTable classes{};
    for (char32_t code = 0; code < classes.size(); ++code) classes[code] = classify_char(code);
    return classes;
  }();
  return table;
}

struct Word {
  std::size_t begin;
  std::size_t end;
  bool is_number;
};

class WordSplitter {
 public:
  explicit WordSplitter(std::string_view text) : text_(text) {}

  // The first word at or after `offset`.
  std::optional<Word> find_next_word(std::size_t offset) {
    while (offset < text_.size()) {
      const std::size_t begin = offset;
      const CharClass char_class = read_char(offset);
      if (starts_word(char_class)) return Word{begin, find_word_end(offset), char_class == CharClass::digit};
    }
    return std::nullopt;
  }

  // The end of the hyphenated compound that includes the word ending at `end`.
  std::size_t find_compound_end(std::size_t end) {
    for (std::size_t offset = end; read_char(offset) == CharClass::hyphen && starts_word(read_char(offset));
         offset = end) {
      end = find_word_end(offset);
    }
    return end;
  }

  // These two widen a word by an adjacent apostrophe.
  std::size_t extend_end(std::size_t end) {
    std::size_t offset = end;
    return read_char(offset) == CharClass::apostrophe ? offset : end;
  }

  std::size_t extend_begin(std::size_t begin) const {
    std::size_t offset = begin;
    return begin > 0 && get_char_class(text::read_previous_char(text_, offset)) == CharClass::apostrophe
               ? offset
               : begin;
  }

 private:
  static bool starts_word(CharClass char_class) {
    return char_class == CharClass::letter || char_class == CharClass::digit;
  }

  CharClass get_char_class(char32_t code) const {
    return code < classes_.size() ? classes_[code] : classify_char(code);
  }

  CharClass read_char(std::size_t& offset) {
    poll_interrupts(char_count_++);
    return offset < text_.size() ? get_char_class(text::read_next_char(text_, offset)) : CharClass::separator;
  }

  std::size_t find_word_end(std::size_t end) {
    bool after_apostrophe = false;
    for (std::size_t offset = end;;) {
      const CharClass char_class = read_char(offset);
      if (starts_word(char_class) || (char_class == CharClass::mark && !after_apostrophe)) {
        end = offset;
        after_apostrophe = false;
      } else if (char_class == CharClass::apostrophe && !after_apostrophe) {
        after_apostrophe = true;
      } else if (char_class != CharClass::invisible) {
        return end;
      }
    }
  }

  std::string_view text_;
  const CharClassTable& classes_ = get_char_class_table();
  std::size_t char_count_ = 0;
};

}  // namespace

void for_each_misspelling(std::string_view text, const std::function<bool(std::string_view)>& is_known,
                          const std::function<void(std::string_view)>& report) {
  WordSplitter splitter(text);
  const auto get_slice = [&](std::size_t begin, std::size_t end) { return text.substr(begin, end - begin); };
  const auto is_known_as_written = [&](std::size_t begin, std::size_t end) {
    if (is_known(get_slice(begin, end))) return true;
    const std::size_t extended_begin = splitter.extend_begin(begin);
    const std::size_t extended_end = splitter.extend_end(end);
    return (extended_begin != begin || extended_end != end) &&
           is_known(get_slice(extended_begin, extended_end));
  };

  std::size_t compound_begin = 0;
  std::size_t compound_end = 0;
  bool is_compound_unchecked = false;
  for (std::size_t offset = 0; const std::optional<Word> word = splitter.find_next_word(offset);) {
    offset = word->end;
    if (word->begin >= compound_end) {
      compound_begin = word->begin;
      compound_end = splitter.find_compound_end(word->end);
      is_compound_unchecked = compound_end != word->end;
    }
    if (word->is_number || is_known_as_written(word->begin, word->end)) continue;
    if (is_compound_unchecked && is_known_as_written(compound_begin, compound_end)) {
      offset = compound_end;
    } else {
      report(get_slice(word->begin, word->end));
    }
    is_compound_unchecked = false;
  }
}

}  // namespace wordfilter::bloom
