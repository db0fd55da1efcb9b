#include "engine/words/parts.h"

#include <algorithm>
#include <array>

#include "text/fold.h"
#include "text/language/orthography.h"

namespace wordfilter::match::words {
namespace {

namespace arabic = text::arabic;
using text::SymbolKind;
using text::SymbolView;

constexpr std::size_t kMaxJoinedInitials = 3;

// Each symbol must be a character of its own.
bool are_all_upper(const Term& term, std::size_t begin, std::size_t end) {
  while (begin < end && term.is_upper(end - 1) && !term.get_source_range(end - 1, end).empty()) --end;
  return begin == end;
}

bool may_be_joined_initials(const Term& term, std::size_t begin, std::size_t end) {
  return end - begin > 1 && end - begin <= kMaxJoinedInitials && are_all_upper(term, begin, end);
}

// Whether `word` may have the prefix or suffix of an Arabic compound, or a synonym. Tests its first and last
// bigram.
bool may_be_arabic_compound(SymbolView word) {
  constexpr auto hash_bigram = [](SymbolView word, std::size_t position) {
    return (word[position] * 43U + word[position + 1]) % 2048;
  };
  constexpr uint8_t kAtStart = 1, kAtEnd = 2;
  static constexpr auto kBigrams = [=] {
    std::array<uint8_t, 2048> bigrams{};
    for (const SymbolView prefix : arabic::kCompoundPrefixes) bigrams[hash_bigram(prefix, 0)] |= kAtStart;
    for (const auto& [other, canonical] : arabic::kSpellingVariants) {
      bigrams[hash_bigram(other, 0)] |= kAtStart;
      bigrams[hash_bigram(canonical, 0)] |= kAtStart;
    }
    for (const SymbolView suffix : arabic::kCompoundSuffixes)
      bigrams[hash_bigram(suffix, suffix.size() - 2)] |= kAtEnd;
    return bigrams;
  }();
  return word.size() > 1 && ((kBigrams[hash_bigram(word, 0)] & kAtStart) |
                             (kBigrams[hash_bigram(word, word.size() - 2)] & kAtEnd)) != 0;
}

bool has_lower_letter(const Term& term) {
  for (std::size_t position = 0; position < term.folded().size(); ++position) {
    if (term.is_lower(position)) return true;
  }
  return false;
}

bool is_cased_initial(const Term& term, const Part& part) {
  return part.is_initial() && (term.is_upper(part.begin) || term.is_lower(part.begin));
}

}  // namespace

text::WordClasses get_word_classes(const Part& part) {
  constexpr std::size_t kMaxLexiconWordLength = 16;
  if (part.letters.size() > kMaxLexiconWordLength) return text::WordClasses();
  text::Symbol word[kMaxLexiconWordLength];
  std::ranges::transform(part.letters, word, [](text::Symbol letter) {
    const text::FoldCell cell = text::FoldTable(text::Folding::words)[letter];
    return (cell.flags & text::FoldCell::kOneSymbol) != 0 ? static_cast<text::Symbol>(letter + cell.value)
                                                          : letter;
  });
  return text::get_word_classes({word, part.letters.size()});
}

bool PartSplitter::may_have_other_tokenizations(const Term& term) {
  for (std::size_t index = 0; index < term.token_count(); ++index) {
    const SymbolView word = term.token(index);
    if (arabic::is_letter(word.front()) || arabic::is_letter(word.back())) {
      if (may_be_arabic_compound(word) &&
          (arabic::get_compound_prefix_length(word) > 0 || arabic::get_compound_suffix_length(word) > 0 ||
           arabic::has_variant_spellings(word)))
        return true;
    } else if (word.size() <= kMaxJoinedInitials && index + 1 < term.token_count()) {
      const std::size_t begin = term.token_begin(index);
      if (term.folded().kinds()[begin] != SymbolKind::letter) continue;
      if (word.size() == 1 ? term.token(index + 1).size() <= kMaxJoinedInitials
                           : may_be_joined_initials(term, begin, term.token_end(index))) {
        return true;
      }
    }
  }
  return false;
}

std::span<const Part> PartSplitter::split(const Term& term) {
  buffer_.clear();
  const SymbolKind* kinds = term.folded().kinds();
  const std::size_t count = term.token_count();
  for (std::size_t index = 0, last_end = term.token_begin(0); index < count;) {
    poll_interrupts(buffer_.size());
    const uint32_t begin = term.token_begin(index);
    uint32_t end = term.token_end(index);
    while (++index < count && term.token_begin(index) == end && kinds[end] == kinds[begin])
      end = term.token_end(index);
    const Separator separator =
        begin > last_end ? Separator(term.get_source_range(last_end, begin)) : Separator();
    add_word(term, {begin, end, term.folded().view(begin, end), kinds[begin], separator}, index == count);
    last_end = end;
  }
  set_spacing_rules(term);
  if (!inflect_.empty()) set_inflection(term);
  return as_span(buffer_);
}

void PartSplitter::add_word(const Term& term, Part word, bool is_last) {
  const auto split_prefix = [&](std::size_t size) {
    Part& piece = buffer_.emplace_back(word);
    piece.end = word.begin += size;
    piece.letters = word.letters.substr(0, size);
    word.letters.remove_prefix(size);
    word.separator = {};
  };
  if (word.kind == SymbolKind::letter) {
    // In an all-uppercase entry, a short word is not a run of initials.
    if (!is_last && may_be_joined_initials(term, word.begin, word.end) && has_lower_letter(term)) {
      while (word.letters.size() > 1) split_prefix(1);
    }
    for (std::size_t size = 0;
         (size = arabic::get_compound_prefix_length(word.letters)) > 0 && size < word.letters.size();)
      split_prefix(size);
    // A single letter before the suffix is a proclitic, not a part.
    const std::size_t suffix = arabic::get_compound_suffix_length(word.letters);
    if (suffix > 0 && word.letters.size() > suffix + 1) split_prefix(word.letters.size() - suffix);
  }
  buffer_.push_back(word);
}

void PartSplitter::set_spacing_rules(const Term& term) {
  for (std::size_t index = 1; index < buffer_.size(); ++index) {
    Part& previous = buffer_[index - 1];
    Part& part = buffer_[index];
    if (is_script_boundary(previous.kind, part.kind) ||
        (part.kind == SymbolKind::unspaced && part.separator.has(Separator::kMiddleDot))) {
      part.spacing = SpacingRule::free;
    }
    if (previous.kind != SymbolKind::letter || part.kind != SymbolKind::letter) continue;

    if (is_cased_initial(term, previous) && is_cased_initial(term, part) &&
        part.separator.has_only(Separator::kSpace | Separator::kLeadingDot)) {
      part.spacing = SpacingRule::initials;
    }
    if (!arabic::is_letter(previous.letters.back()) && !arabic::is_letter(part.letters.front())) continue;
    // آبي is a name of its own, and so is أبي before بن.
    const SymbolView canonical = arabic::get_canonical_spelling(previous.letters);
    previous.has_synonyms =
        canonical == arabic::kSon ||
        (canonical == arabic::kFather && arabic::get_canonical_spelling(part.letters) != arabic::kSon &&
         !arabic::starts_with_madda(term.get_source_range(previous.begin, previous.end)));
    // Only the canonical spelling may be joined to the next word, so an entry that joins another spelling
    // keeps it.
    previous.has_synonyms &= !part.separator.empty() || previous.letters == canonical;
    if (previous.has_synonyms) previous.letters = canonical;
    if (arabic::is_compound_prefix(previous.letters) ||
        arabic::get_compound_suffix_length(part.letters) == part.letters.size())
      part.spacing = SpacingRule::compound;
  }
}

void PartSplitter::set_inflection(const Term& term) {
  if (std::ranges::any_of(buffer_, [](const Part& part) { return part.kind != SymbolKind::letter; })) return;
  // German capitalises every noun, so a single word may be a common noun.
  const bool may_be_noun =
      inflect_.contains(text::Language::de) && (buffer_.size() == 1 || term.is_lower(buffer_[0].begin));
  for (std::size_t index = 0; index < buffer_.size(); ++index) {
    Part& part = buffer_[index];
    const bool is_followed = index + 1 < buffer_.size();
    part.inflects = part.spacing == SpacingRule::fixed &&
                    (!is_followed || buffer_[index + 1].spacing == SpacingRule::fixed);
    part.use = {.common = term.is_lower(part.begin) || (may_be_noun && part.letters[0] < 0x80),
                .followed = is_followed};
  }
}

String NameCanonicalizer::get_canonical_spelling(std::string_view term) {
  term_.assign(term);
  if (term_.token_count() == 0) return {};
  return term_.get_edge_symbols(Side::before).spelling() +
         join_parts(splitter_.split(term_), false, std::size(arabic::kSpellingVariants));
}

SmallVector<String, 4> NameCanonicalizer::get_variant_spellings(std::string_view term) {
  SmallVector<String, 4> spellings;
  term_.assign(term);
  if (term_.token_count() < 1 ||
      !(PartSplitter::may_have_other_tokenizations(term_) ||
        term_.folded().kinds()[term_.token_begin(0)] == text::SymbolKind::unspaced)) {
    return spellings;
  }
  const String term_spelling = term_.spelling();
  const std::span<const Part> parts = splitter_.split(term_);
  const std::size_t last = std::size(arabic::kSpellingVariants);
  for (std::size_t synonym_index = std::ranges::any_of(parts, &Part::has_synonyms) ? 0 : last;
       synonym_index <= last; ++synonym_index) {
    for (const bool with_optional_spaces : {false, true}) {
      String spelling = join_parts(parts, with_optional_spaces, synonym_index);
      if (spelling != term_spelling && !std::ranges::contains(spellings, spelling))
        spellings.push_back(std::move(spelling));
    }
  }
  return spellings;
}

// `synonym_index` selects a row of arabic::kSpellingVariants; an index past the end selects none.
String NameCanonicalizer::join_parts(std::span<const Part> parts, bool with_optional_spaces,
                                     std::size_t synonym_index) const {
  text::Symbols symbols;
  for (const Part& part : parts) {
    // Term::spelling has no space after a compound prefix such as عبد either.
    const bool follows_compound_prefix = &part != parts.data() &&
                                         arabic::is_compound_prefix((&part - 1)->letters) &&
                                         symbols.ends_with((&part - 1)->letters);
    if (part.spacing == SpacingRule::fixed ? !part.separator.empty()
                                           : with_optional_spaces && !follows_compound_prefix)
      symbols += u' ';
    const bool is_replaced = part.has_synonyms && synonym_index < std::size(arabic::kSpellingVariants) &&
                             arabic::kSpellingVariants[synonym_index].second == part.letters;
    symbols += is_replaced ? arabic::kSpellingVariants[synonym_index].first : part.letters;
  }
  return text::to_utf8(symbols) + term_.get_edge_symbols(Side::after).spelling();
}

}  // namespace wordfilter::match::words
