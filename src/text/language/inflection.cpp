#include "text/language/inflection.h"

#include <algorithm>
#include <array>
#include <utility>

#include "text/language/lexicon.h"
#include "text/language/paradigms.h"

namespace wordfilter::text {
namespace {

// Defines kParadigms and kSuffixLetters.
#define WORDFILTER_PARADIGMS
#include "grammar.inc"
#undef WORDFILTER_PARADIGMS

// Calls `visit(form)` for each WordForm of `word`.
template <class Visit>
void for_each_form(SymbolView word, LanguageSet languages, WordUse use, Visit visit) {
  // Shorter words are initials and function words.
  if (word.size() < (use.common ? 3 : 2)) return;

  std::array<Symbol, Paradigms::kMaxKeyLength> lower{};
  const SymbolView suffix = word.substr(word.size() - std::min(word.size(), lower.size()));
  std::ranges::transform(suffix, lower.begin(), [](Symbol letter) {
    const bool may_be_upper = letter < u'a' || (letter > u'z' && (letter < u'а' || letter > u'я'));
    const CharSymbols folded = may_be_upper ? fold_char(letter, Folding::words).symbols : CharSymbols();
    return folded.size() == 1 ? folded[0] : letter;
  });
  (languages & kInflectedLanguages).for_each([&](Language language) {
    kParadigms.for_each_change(language, {lower.data(), suffix.size()}, [&](auto change, SymbolView ending) {
      if ((change.only_common && !use.common) || (change.only_followed && !use.followed)) return;
      if (change.removed_length >= word.size()) return;
      const std::size_t stem_length = word.size() - change.removed_length;
      if (stem_length + ending.size() > 1) visit(WordForm{stem_length, ending});
    });
  });
}

}  // namespace

void append_inflected_forms(SymbolView word, LanguageSet languages, WordUse use, WordForms& forms) {
  for_each_form(word, languages, use, [&](WordForm form) { forms.push_back(form); });
}

bool is_inflected_form(SymbolView form, SymbolView word, LanguageSet languages, WordUse use) {
  if (form.empty() || !word.starts_with(form.front())) return false;
  bool found = false;
  for_each_form(word, languages, use, [&](WordForm candidate) {
    found |= form.size() == candidate.kept + candidate.ending.size() && form.ends_with(candidate.ending) &&
             form.starts_with(word.substr(0, candidate.kept));
  });
  // "His" is not the plural of "hi".
  return found && !get_word_classes(form).has(WordClass::function);
}

SymbolView get_suffix_letters(Language language) { return kSuffixLetters[std::to_underlying(language)]; }

}  // namespace wordfilter::text
