#include "text/language/lexicon.h"

#include "text/word_table.h"

namespace wordfilter::text {
namespace {

// Defines kWords and kWordSuffixes.
#define WORDFILTER_LEXICON
#include "grammar.inc"
#undef WORDFILTER_LEXICON

}  // namespace

WordClasses get_word_classes(SymbolView word) { return WordClasses(kWords[word]); }

WordClasses get_suffix_classes(SymbolView word) {
  constexpr std::size_t kMinStemLength = 3;
  constexpr uint32_t kPartial = WordClasses::get_bit(WordClass::partial);
  uint32_t classes = 0;
  for (std::size_t length = 1; length + kMinStemLength <= word.size(); ++length) {
    const uint32_t bits = kWordSuffixes[word.substr(word.size() - length)];
    if ((bits & ~kPartial) != 0) classes = bits & ~kPartial;
    if ((bits & kPartial) == 0) break;
  }
  return WordClasses(classes);
}

}  // namespace wordfilter::text
