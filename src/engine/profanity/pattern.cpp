#include "engine/profanity/pattern.h"

#include <algorithm>
#include <vector>

#include "engine/profanity/candidate.h"
#include "engine/profanity/scripts.h"
#include "engine/profanity/text_reader.h"
#include "text/language/orthography.h"

namespace wordfilter::match::profanity {

// ---- Affixes

namespace {

using text::SymbolView;

// Each list has a space after every item.
constexpr SymbolView kArabicVocatives = u"يا ويا يال ياال هال وهال بهال لهال عال ";
constexpr SymbolView kArabicPronouns = u"ه ها هم هن ك كم كن كي ي نا ";
constexpr SymbolView kArabicPlurals = u"ات ين ون ";

constexpr SymbolView kVerbPrefixes =
    u"в вз вс вы до за из ис на над недо о об обо от ото пере по под подо при про раз рас с у "
    u"повы поза пона попере ";
constexpr SymbolView kVerbEndings = u"ть ал ял ил ел ыл ул ет ит ут ют ат ят ешь ишь ете ите ";

// Endings that chat messages use in addition to the particles of text/language/orthography.h.
constexpr SymbolView kKoreanChatEndings =
    u"들 아 야 이 가 네 냐 임 여 요 다 지 고 짓 질 놈 년 새끼 인가 인데 이라 라 같은 같이 같다 같네 같아 "
    u"같냐 스럽다 하네 하냐 하고 ";

template <class Visit>
void for_each_item(SymbolView list, Visit visit) {
  for (; !list.empty(); list.remove_prefix(list.find(' ') + 1)) visit(list.substr(0, list.find(' ')));
}

bool is_arabic_word(std::u32string_view word) {
  return !word.empty() && std::ranges::all_of(word, text::arabic::is_letter);
}

// Only verbs accept prefixes. On other words they would produce too many ordinary ones: у + тварь.
bool looks_like_russian_verb(std::u32string_view word) {
  if (word.size() < 4 || !is_cyrillic(word.front())) return false;
  if (word.ends_with(U"ся") || word.ends_with(U"сь")) word.remove_suffix(2);
  if (word.ends_with(U"ла") || word.ends_with(U"ло") || word.ends_with(U"ли")) word.remove_suffix(1);
  bool found = false;
  for_each_item(kVerbEndings, [&](SymbolView ending) {
    found |= word.size() > ending.size() && std::equal(ending.rbegin(), ending.rend(), word.rbegin());
  });
  return found;
}

bool is_korean_ending(SymbolView rest, int max_count) {  // NOLINT(misc-no-recursion): `max_count` bounds it
  if (rest.empty() || text::korean::is_ending(rest)) return true;
  bool found = false;
  for_each_item(kKoreanChatEndings, [&](SymbolView ending) {  // NOLINT(misc-no-recursion)
    found = found || (max_count > 0 && rest.starts_with(ending) &&
                      is_korean_ending(rest.substr(ending.size()), max_count - 1));
  });
  return found;
}

std::vector<Affix> sort_affixes(std::vector<Affix> table) {
  std::ranges::sort(table, {}, &Affix::letters);
  return table;
}

std::vector<Affix> list_prefixes() {
  using namespace text::arabic;
  std::vector<Affix> prefixes;
  const auto add = [&](SymbolView first, SymbolView second, AffixFlags flags) {
    prefixes.push_back({std::u16string(first).append(second), flags});
  };
  for (std::size_t conjunction = 0; conjunction <= kConjunctions.size(); ++conjunction) {
    for (std::size_t preposition = 0; preposition <= kPrepositions.size(); ++preposition) {
      const auto clitics =
          std::u16string(kConjunctions.substr(conjunction, 1)).append(kPrepositions.substr(preposition, 1));
      if (!clitics.empty()) add(clitics, u"", kArabicClitic);
      add(clitics, kArticle.substr(clitics.ends_with(kLam) ? 1 : 0), kArabicArticle);
    }
  }
  for_each_item(kArabicVocatives, [&](SymbolView prefix) { add(prefix, u"", kArabicArticle); });
  for_each_item(kVerbPrefixes, [&](SymbolView prefix) {
    add(prefix, u"", kVerbPrefix);
    if (SymbolView(u"аеиоуы").contains(prefix.back())) return;
    add(prefix, u"ъ", kVerbPrefix);
    add(prefix, u"ь", kVerbPrefix);  // a common misspelling
  });
  return sort_affixes(std::move(prefixes));
}

std::vector<Affix> list_suffixes() {
  std::vector<Affix> suffixes;
  for_each_item(kArabicPronouns, [&](SymbolView pronoun) {
    suffixes.push_back({std::u16string(pronoun), kArabicSuffix});
    suffixes.push_back({std::u16string(u"ت").append(pronoun), kFeminineSuffix});
  });
  for_each_item(kArabicPlurals, [&](SymbolView plural) {
    suffixes.push_back({std::u16string(plural),
                        plural == u"ات" ? AffixFlags{kArabicSuffix | kFeminineSuffix} : kArabicSuffix});
  });
  suffixes.push_back({u"تين", kFeminineSuffix});
  return sort_affixes(std::move(suffixes));
}

AffixFlags find_affix(std::span<const Affix> table, SymbolView letters) {
  const auto found = std::partition_point(table.begin(), table.end(),
                                          [&](const Affix& affix) { return affix.letters < letters; });
  return found != table.end() && found->letters == letters ? found->flags : 0;
}

}  // namespace

// A two-letter Arabic word with a one-letter clitic is usually another word.
AffixFlags get_allowed_prefixes(std::u32string_view word) {
  if (is_arabic_word(word) && word.size() > 1) return kArabicArticle | (word.size() > 2 ? kArabicClitic : 0);
  return looks_like_russian_verb(word) ? kVerbPrefix : 0;
}

AffixFlags get_allowed_suffixes(std::u32string_view word) {
  if (is_arabic_word(word)) return word.size() > 2 ? kArabicSuffix : 0;
  return !word.empty() && (is_syllable(word.back()) || is_consonant_jamo(word.back())) ? kKoreanEnding : 0;
}

AffixFlags classify_prefix(SymbolView letters) { return find_affix(get_all_prefixes(), letters); }

AffixFlags classify_suffix(SymbolView letters) {
  constexpr int kMaxChatEndings = 3;
  if (!is_syllable(letters.front())) return find_affix(get_all_suffixes(), letters);
  return is_korean_ending(letters, kMaxChatEndings) ? kKoreanEnding : 0;
}

std::span<const Affix> get_all_prefixes() {
  static const std::vector<Affix> prefixes = list_prefixes();
  return prefixes;
}

std::span<const Affix> get_all_suffixes() {
  static const std::vector<Affix> suffixes = list_suffixes();
  return suffixes;
}

// ---- Inflection

namespace {

using text::Symbols;
using text::SymbolView;

// If the rest of the word spells `letters`, with or without substitutions, advances `cursor` to its last
// letter.
bool read_to_word_end(Cursor& cursor, SymbolView letters) {
  Cursor ahead = cursor;
  for (const char32_t letter : letters) {
    ahead.step();
    const DecodedChar& character = ahead.current;
    if (character.symbol != letter && (get_substitutes(ahead) & get_letter_bit(letter)) == 0 &&
        get_cyrillic_homoglyph(character.symbol) != letter)
      return false;
  }
  if (ahead.next.is_word_char()) return false;
  cursor = ahead;
  return true;
}

}  // namespace

Inflection::Inflection(std::string_view term, text::LanguageSet languages)
    : words_(1), languages_(languages) {
  const TextReader reader(term);
  for (DecodedChar character = reader.get_at(0); character.kind != CharKind::out_of_text;
       character = reader.get_next(character)) {
    if (character.kind == CharKind::letter && character.symbol <= 0xFFFF) {
      words_.back() += static_cast<text::Symbol>(character.symbol);
    } else if (!character.is_separator() || words_.front().empty()) {
      words_.assign(1, {});
      return;
    } else if (!words_.back().empty()) {
      words_.emplace_back();
    }
  }
  if (words_.back().empty()) words_.assign(1, {});
}

Vector<Symbols> Inflection::list_forms(std::size_t word) const {
  const Symbols& base = words_[word];
  text::WordForms changes;
  text::append_inflected_forms(base, languages_, {.common = true, .followed = word + 1 < words_.size()},
                               changes);
  Vector<Symbols> forms{base};
  for (const text::WordForm& change : changes) {
    if (!change.ending.contains('\'')) forms.push_back(base.substr(0, change.kept).append(change.ending));
  }
  return forms;
}

Vector<Symbols> Inflection::list_stems() const {
  if (words_.front().empty()) return {};
  Vector<Symbols> forms = list_forms(0);
  if (forms.size() == 1 && words_.size() == 1) return {};

  // A shorter stem would let too many words through the prefilter.
  constexpr std::ptrdiff_t kMinStemLength = 4;
  std::sort(forms.begin(), forms.end());
  const Symbols &first = forms.front(), &last = forms.back();
  const std::ptrdiff_t shared =
      std::mismatch(first.begin(), first.end(), last.begin(), last.end()).first - first.begin();
  Vector<Symbols> stems;
  for (const Symbols& form : forms) {
    if (stems.empty() || !form.starts_with(stems.back()))
      stems.push_back(form.substr(0, std::max(shared, kMinStemLength)));
  }
  return stems;
}

bool Inflection::read_rest(Cursor& cursor, std::size_t stem_size, char32_t last) const {
  for (std::size_t word = 0; word < words_.size(); ++word) {
    if (word > 0 && !cursor.next.is_separator()) return false;
    while (word > 0 && cursor.next.is_separator()) {
      cursor.step();
      poll_interrupts(cursor.index);
      if (cursor.reader().ends_blank_line(cursor.current)) return false;
    }
    const Vector<Symbols> forms = list_forms(word);
    const bool found = std::any_of(forms.begin(), forms.end(), [&](SymbolView form) {
      if (word > 0) return read_to_word_end(cursor, form);
      return form.size() >= stem_size && form[stem_size - 1] == last &&
             read_to_word_end(cursor, form.substr(stem_size));
    });
    if (!found) return false;
  }
  return true;
}

// ---- Patterns

namespace {

bool read_symbols(std::string_view term, bool case_sensitive, Pattern& pattern) {
  auto& symbols = pattern.symbols;
  const TextReader reader(term);
  DecodedChar previous;
  for (DecodedChar character = reader.get_at(0); character.kind != CharKind::out_of_text;) {
    const DecodedChar next = reader.get_next(character);
    if (character.kind == CharKind::space || (character.is_separator() && are_in_one_word(previous, next))) {
      if (!symbols.empty() && symbols.back() != kWordSeparator) symbols.push_back(kWordSeparator);
    } else {
      symbols.push_back(character.symbol | (case_sensitive && character.is_upper ? kUpperCaseFlag : 0));
      if (pattern.is_transliterated && character.diacritics == kUmlaut) symbols.push_back('e');
      pattern.foreign |= character.foreign;
      pattern.katakana |= character.katakana;
      pattern.diacritics |= character.diacritics;
      pattern.non_ascii_count += pattern.is_transliterated ? 0 : character.non_ascii_count;
    }
    if (symbols.size() > kMaxPatternSize) return false;
    previous = character;
    character = next;
  }
  if (!symbols.empty() && symbols.back() == kWordSeparator) symbols.pop_back();
  // Stars alone would match every mask.
  return !std::ranges::all_of(symbols,
                              [](char32_t symbol) { return symbol == '*' || symbol == kWordSeparator; });
}

std::u32string_view get_symbols(const Pattern& pattern) {
  return {pattern.symbols.data(), pattern.symbols.size()};
}
std::u32string_view get_last_word(const Pattern& pattern) {
  return get_symbols(pattern).substr(get_symbols(pattern).rfind(kWordSeparator) + 1);
}

}  // namespace

Pattern parse_pattern(std::string_view term, bool case_sensitive) {
  Pattern pattern;
  const StrippedTerm stripped = split_wildcards(term);
  pattern.open_start = stripped.open_start;
  pattern.open_end = stripped.open_end;
  if (!read_symbols(stripped.letters, case_sensitive, pattern)) return {};

  const std::u32string_view first_word =
      get_symbols(pattern).substr(0, get_symbols(pattern).find(kWordSeparator));
  pattern.is_phrase = first_word.size() < pattern.symbols.size();
  if (pattern.non_ascii_count == 0) return pattern;
  if (!pattern.open_start) pattern.affixes |= get_allowed_prefixes(first_word);
  if (!pattern.open_end) pattern.affixes |= get_allowed_suffixes(get_last_word(pattern));
  // The last letters of a wildcard's stem don't show whether it is a verb.
  if (pattern.open_end && !pattern.is_phrase) pattern.affixes &= ~kVerbPrefix;
  return pattern;
}

void for_each_variant(const Pattern& pattern, std::string_view term, text::LanguageSet inflect,
                      const std::function<void(const Pattern&)>& visit) {
  constexpr std::size_t kMinTransliteratedLength = 4, kMinFeminineLength = 4;
  if (pattern.diacritics == kUmlaut && pattern.symbols.size() >= kMinTransliteratedLength) {
    Pattern variant{.symbols = {},
                    .open_start = pattern.open_start,
                    .open_end = pattern.open_end,
                    .is_phrase = pattern.is_phrase,
                    .is_transliterated = true};
    const bool has_upper_case =
        *std::max_element(pattern.symbols.begin(), pattern.symbols.end()) >= kUpperCaseFlag;
    if (read_symbols(strip_wildcards(term), has_upper_case, variant)) visit(variant);
  }
  if ((pattern.affixes & kArabicSuffix) != 0 && get_last_word(pattern).size() >= kMinFeminineLength &&
      pattern.symbols.back() == U'ه') {
    Pattern stem = pattern;
    stem.symbols.pop_back();
    stem.affixes = (pattern.affixes & kPrefixes) | kFeminineSuffix;
    visit(stem);
  }
  if (inflect.empty() || pattern.open_start || pattern.open_end) return;
  for (const text::Symbols& letters : Inflection(term, inflect).list_stems()) {
    Pattern stem = pattern;
    stem.symbols.assign(letters.begin(), letters.end());
    for (std::size_t index = 0; index < std::min(letters.size(), pattern.symbols.size()); ++index)
      stem.symbols[index] |= pattern.symbols[index] & kUpperCaseFlag;
    stem.affixes = (pattern.affixes & kVerbPrefix) | kInflection;
    visit(stem);
  }
}

}  // namespace wordfilter::match::profanity
