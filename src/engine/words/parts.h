// Splits a term into the parts that a text may vary independently. The builder derives a term's spellings
// from the parts, and the verifier compares a hit with them.
//
// A part is a word, or a piece of one beside an optional space: "JK Rowling" has the parts J, K and Rowling,
// as "J. K. Rowling" has, and عبدالله has عبد and الله.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "engine/words/term.h"
#include "text/language/inflection.h"
#include "text/language/lexicon.h"

namespace wordfilter::match::words {

// Whether a text must have a separator before a part.
enum class SpacingRule : uint8_t {
  fixed,     // if and only if the entry has one
  free,      // optional, in a script that is indexed without separators
  compound,  // optional, in an Arabic compound
  initials,  // optional, between initials
};

struct Part {
  uint32_t begin;  // positions in the folded term
  uint32_t end;
  text::SymbolView letters;  // in the canonical spelling, if `has_synonyms`
  text::SymbolKind kind;
  Separator separator;  // before this part
  SpacingRule spacing = SpacingRule::fixed;
  bool has_synonyms = false;  // see arabic::kSpellingVariants
  bool inflects = false;
  text::WordUse use = {};

  bool is_initial() const {
    return letters.size() == 1 && kind == text::SymbolKind::letter && (letters[0] < '0' || letters[0] > '9');
  }
};

class PartSplitter {
 public:
  explicit PartSplitter(text::LanguageSet inflect) : inflect_(inflect) {}

  // Whether a text may spell `term` with other tokens, ignoring inflection. Fast, with no false negatives.
  static bool may_have_other_tokenizations(const Term& term);

  // Requires a token. The result is valid while `term` is, and until the next call.
  std::span<const Part> split(const Term& term);

 private:
  void add_word(const Term& term, Part word, bool is_last);
  void set_spacing_rules(const Term& term);
  void set_inflection(const Term& term);

  text::LanguageSet inflect_;
  Vector<Part> buffer_;
};

// The word's classes in the lexicon, whichever folding the term has.
text::WordClasses get_word_classes(const Part& part);

// Compares terms with each other rather than with a text, for `lint` and `suggest_terms`.
class NameCanonicalizer {
 public:
  explicit NameCanonicalizer(const Settings& settings) : term_(get_folding(settings)) {}

  // The spelling that all variants of a name share: without optional spaces, with canonical Arabic synonyms,
  // and with the edge symbols. Empty if `term` has no word.
  String get_canonical_spelling(std::string_view term);

  // The spellings that a user may type for `term`, other than Term::spelling.
  SmallVector<String, 4> get_variant_spellings(std::string_view term);

 private:
  String join_parts(std::span<const Part> parts, bool with_optional_spaces, std::size_t synonym_index) const;

  Term term_;
  PartSplitter splitter_{{}};
};

}  // namespace wordfilter::match::words
