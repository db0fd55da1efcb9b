#include "text/language/orthography.h"

#include "base/host.h"
#include "text/language/lexicon.h"
#include "text/utf8.h"

namespace wordfilter::text {

namespace arabic {
namespace {

bool is_word_end(std::string_view text, std::size_t offset) {
  while (offset < text.size()) {
    const SymbolKind kind = fold_char(read_next_char(text, offset), Folding::words).kind;
    if (kind != SymbolKind::ignored) return kind != SymbolKind::letter;
  }
  return true;
}

// Whether the letters before `offset` are the stem of one of the most frequent words that end in ي.
bool requires_final_yeh(std::string_view text, std::size_t offset) {
  constexpr std::size_t kMaxStemLength = 4;
  Symbols stem;
  while (offset > 0) {
    const FoldedChar folded = fold_char(read_previous_char(text, offset), Folding::words);
    if (folded.kind == SymbolKind::ignored) continue;
    if (folded.kind != SymbolKind::letter) break;
    if (stem.size() == kMaxStemLength || (stem.empty() && !SymbolView(u"فتذها").contains(folded.symbols[0])))
      return false;
    stem.insert(stem.begin(), folded.symbols[0]);
  }
  const SymbolView bare = SymbolView(stem).substr(stem.starts_with(u'و') ? 1 : 0);
  return bare == u"ف" || bare == u"الت" || bare == u"الذ" || bare == u"ه" || bare == u"ا";
}

// Counts the occurrences of the two-byte `letter` that satisfy `predicate(begin, end)`, up to `max_count`.
template <class Predicate>
std::size_t count_letter(std::string_view text, std::string_view letter, std::size_t max_count,
                         Predicate predicate) {
  std::size_t count = 0;
  // Half of all Arabic letters share the first byte, so search for the second.
  for (std::size_t offset = 0, iteration = 0;
       count < max_count && (offset = text.find(letter[1], offset + 1)) != std::string_view::npos;) {
    poll_interrupts(iteration++);
    count += text[offset - 1] == letter[0] && predicate(offset - 1, offset + 1) ? 1 : 0;
  }
  return count;
}

}  // namespace

bool distinguishes_alef_maksura(std::string_view text) {
  const std::size_t undotted_count =
      count_letter(text, "ى", text.size(), [&](std::size_t begin, std::size_t end) {
        return requires_final_yeh(text, begin) && is_word_end(text, end);
      });
  // A typo or a quotation must not classify a long text as Egyptian.
  constexpr std::size_t kDottedPerUndotted = 20;
  const std::size_t required_count = kDottedPerUndotted * undotted_count + 1;
  const auto is_final = [&](std::size_t /*begin*/, std::size_t end) { return is_word_end(text, end); };
  return count_letter(text, "ي", required_count, is_final) == required_count;
}

bool ends_in_alef_maksura(std::string_view word) {
  for (std::size_t offset = word.size(); offset > 0;) {
    const char32_t code = read_previous_char(word, offset);
    if (fold_char(code, Folding::words).kind != SymbolKind::ignored) return code == u'ى';
  }
  return false;
}

bool starts_with_madda(std::string_view word) {
  return word.starts_with("\u0622") || word.starts_with("\u0627\u0653");
}

}  // namespace arabic

namespace korean {
namespace {

// Jamo outside a syllable, as in ㅋㅋ and ㅠㅠ, are an emoticon.
bool starts_with_emoticon(SymbolView rest) { return rest.front() >= u'\u1100' && rest.front() <= u'\u11A7'; }

// NOLINTNEXTLINE(misc-no-recursion): the depth is at most max_titles + max_particles
bool is_suffix_sequence(SymbolView rest, int max_titles, int max_particles) {
  if (rest.empty() || starts_with_emoticon(rest)) return true;
  for (std::size_t length = 1; length <= rest.size(); ++length) {
    const WordClasses classes = get_word_classes(rest.substr(0, length));
    const SymbolView after = rest.substr(length);
    if (max_particles > 0 && classes.has(WordClass::postposition) &&
        is_suffix_sequence(after, 0, max_particles - 1))
      return true;
    if (max_titles > 0 && classes.has(WordClass::honorific) &&
        is_suffix_sequence(after, max_titles - 1, max_particles))
      return true;
    if (!classes.has(WordClass::partial)) break;
  }
  return false;
}

}  // namespace

bool is_ending(SymbolView rest) { return is_suffix_sequence(rest, 2, 3); }

bool may_follow_name(SymbolView rest, std::size_t name_syllable_count) {
  constexpr std::size_t kMinDistinctNameLength = 3;
  if (is_ending(rest)) return true;
  if (name_syllable_count < kMinDistinctNameLength) return false;
  // One syllable is weak evidence, so a whole word must follow it.
  constexpr std::size_t kMinWordLength = 2;
  for (std::size_t length = 1; length <= rest.size(); ++length) {
    const WordClasses classes = get_word_classes(rest.substr(0, length));
    if (length >= kMinWordLength
            ? classes.has(WordClass::joining, WordClass::honorific, WordClass::postposition)
            : classes.has(WordClass::joining) && rest.size() > kMinWordLength) {
      return true;
    }
    if (!classes.has(WordClass::partial)) break;
  }
  return false;
}

}  // namespace korean

namespace german {

Symbols spell_out_umlauts(std::string_view source, const FoldedText& folded, std::size_t begin,
                          std::size_t end) {
  constexpr std::u32string_view kUmlauts = U"äöüÄÖÜ", kBases = U"aouAOU";
  Symbols word;
  for (std::size_t index = begin; index < end; ++index) {
    word += folded.symbols()[index];
    std::size_t offset = folded.offsets()[index];
    const char32_t code = read_next_char(source, offset);
    if (kUmlauts.contains(code) || (kBases.contains(code) && source.substr(offset).starts_with("\u0308")))
      word += u'e';
  }
  return word;
}

Symbols remove_umlaut_e(SymbolView word) {
  Symbols result;
  for (std::size_t index = 0; index < word.size(); ++index) {
    // In Bauer and Quelle, the u forms a digraph with the letter before it.
    const bool is_umlaut =
        word[index] == u'e' && index > 0 && SymbolView(u"aou").contains(word[index - 1]) &&
        (index < 2 || word[index - 1] != u'u' || !SymbolView(u"aeq").contains(word[index - 2]));
    if (!is_umlaut) result += word[index];
  }
  return result;
}

}  // namespace german

}  // namespace wordfilter::text
