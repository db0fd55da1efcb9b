#include "engine/words/verifier.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <array>

#include "text/fold.h"
#include "text/language/inflection.h"
#include "text/language/orthography.h"
#include "text/utf8.h"

namespace wordfilter::match::words {
namespace {

class SimpleWordReader {
 public:
  explicit SimpleWordReader(std::string_view text) : text_(text) {}

  bool is_done() const { return offset_ == text_.size(); }
  char32_t first_char() const { return first_char_; }

  // Returns the next word, folded. Empty unless it has three or more Latin, Greek or Cyrillic letters, of
  // which only the first may be upper case.
  text::SymbolView read_word() {
    if (offset_ > 0) ++offset_;
    std::size_t size = 0;
    while (!is_done() && text_[offset_] != ' ') {
      const char32_t code = text::read_next_char(text_, offset_);
      const text::FoldCell cell = table_[code];
      if (cell.kind != text::SymbolKind::letter || cell.flags != text::FoldCell::kOneSymbol || code > U'ӿ' ||
          size == letters_.size())
        return {};
      if (size == 0) first_char_ = code;
      if (size > 0 && cell.value != 0 && u_isUUppercase(static_cast<UChar32>(code)) != 0) return {};
      letters_[size++] = static_cast<text::Symbol>(code + cell.value);
    }
    return {letters_.data(), size < 3 ? 0 : size};
  }

 private:
  std::string_view text_;
  std::size_t offset_ = 0;
  char32_t first_char_ = 0;
  std::array<text::Symbol, 32> letters_{};
  text::FoldTable table_{text::Folding::words};
};

// Returns the folded length of `hit` if it and `term` are words separated by single spaces, with the same
// first letters, and at least one word is inflected. Otherwise returns 0, and the slow test decides.
std::size_t measure_inflected_match(std::string_view term, std::string_view hit, text::LanguageSet inflect) {
  SimpleWordReader term_words(term);
  SimpleWordReader hit_words(hit);
  std::size_t folded_length = 0;
  bool is_inflected = false;
  while (!term_words.is_done() && !hit_words.is_done()) {
    poll_interrupts(folded_length);
    const text::SymbolView expected = term_words.read_word();
    const text::SymbolView word = hit_words.read_word();
    if (expected.empty() || word.empty() || term_words.first_char() != hit_words.first_char()) return 0;
    folded_length += word.size() + 1;
    if (word == expected) continue;
    // The forms of a name are a subset of the forms of a common word.
    if (!text::is_inflected_form(word, expected, inflect, {.followed = !term_words.is_done()})) return 0;
    is_inflected = true;
  }
  return is_inflected && term_words.is_done() && hit_words.is_done() ? folded_length - 1 : 0;
}

namespace arabic = text::arabic;
using text::Folding;
using text::SymbolKind;
using text::SymbolView;
using text::WordClass;

bool is_spaced_letter(SymbolKind kind) { return kind == SymbolKind::letter || kind == SymbolKind::syllable; }

struct UnignoredChar {
  char32_t code;
  SymbolKind kind;

  text::CharSymbols symbols() const { return text::fold_char(code, Folding::words).symbols; }
};

// These return the nearest character that folding does not ignore, and move `offset` past it. At the text's
// edge they return a space.
UnignoredChar read_next_unignored(std::string_view text, std::size_t& offset) {
  while (offset < text.size()) {
    const char32_t code = text::read_next_char(text, offset);
    if (const SymbolKind kind = text::FoldTable(Folding::words)[code].kind; kind != SymbolKind::ignored)
      return {code, kind};
  }
  return {' ', SymbolKind::separator};
}

UnignoredChar read_previous_unignored(std::string_view text, std::size_t& offset) {
  while (offset > 0) {
    const char32_t code = text::read_previous_char(text, offset);
    if (const SymbolKind kind = text::FoldTable(Folding::words)[code].kind; kind != SymbolKind::ignored)
      return {code, kind};
  }
  return {' ', SymbolKind::separator};
}

// Returns the folded length of `hit` if it equals `term` except for precomposed accents and added capitals,
// in Latin, Greek or Cyrillic letters. Otherwise returns 0.
std::size_t measure_simple_match(std::string_view term, std::string_view hit) {
  using text::FoldCell;
  constexpr char32_t kAlphabetsEnd = U'\u0530';
  constexpr uint8_t kTestedFlags = FoldCell::kOneSymbol | FoldCell::kIrregular;
  const text::FoldTable folded(Folding::words);
  const text::FoldTable cased(Folding::cased_words);
  std::size_t folded_length = 0;
  bool in_word = false;
  std::size_t term_offset = 0;
  std::size_t hit_offset = 0;
  while (term_offset < term.size() && hit_offset < hit.size()) {
    const char32_t expected = text::read_next_char(term, term_offset);
    const char32_t actual = text::read_next_char(hit, hit_offset);
    if (std::max(expected, actual) >= kAlphabetsEnd) return 0;
    const FoldCell cell = folded[expected];
    if ((cell.flags & kTestedFlags) != FoldCell::kOneSymbol) return 0;
    const bool is_letter = cell.kind == SymbolKind::letter;
    if (expected != actual) {
      const FoldCell other = folded[actual];
      const bool loses_capital = cased[expected].value != cell.value && cased[actual].value == other.value;
      if (!is_letter || (other.flags & kTestedFlags) != FoldCell::kOneSymbol || loses_capital ||
          static_cast<text::Symbol>(expected + cell.value) !=
              static_cast<text::Symbol>(actual + other.value)) {
        return 0;
      }
    }
    folded_length += std::exchange(in_word, is_letter) || is_letter ? 1 : 0;
  }
  return term_offset == term.size() && hit_offset == hit.size() ? folded_length : 0;
}

bool is_latin_consonant(text::Symbol letter) {
  return letter >= 'b' && letter <= 'z' && !SymbolView(u"eiouy").contains(letter);
}

}  // namespace

Verifier::Verifier(const Settings& settings)
    : inflect_(settings.inflect),
      folding_(get_folding(settings)),
      prefixes_(settings, folding_),
      term_(folding_),
      hit_(folding_),
      splitter_(inflect_) {}

bool Verifier::is_simple_match(Match& match, std::string_view term) const {
  return folding_ == Folding::words &&
         (match.folded_length = measure_simple_match(term, get_matched_text(text_, match))) != 0;
}

bool Verifier::is_complex_match(Match& match, std::string_view term) {
  const std::string_view hit = get_matched_text(text_, match);
  if (folding_ == Folding::words && !inflect_.empty() &&
      (match.folded_length = measure_inflected_match(term, hit, inflect_)) != 0) {
    match.transforms |= TransformFlags::kInflection;
    return true;
  }

  const bool is_match = compare_folded(match, term);
  constexpr std::size_t kMaxRetainedSize = 1 << 16;
  if (term.size() + hit.size() > kMaxRetainedSize) [[unlikely]] {
    term_ = Term(folding_);
    hit_ = Term(folding_);
    caseless_hit_ = Term(Folding::words);
    splitter_ = PartSplitter(inflect_);
    part_ranges_ = Vector<SymbolRange>();
  }
  return is_match;
}

bool Verifier::compare_folded(Match& match, std::string_view term) {
  poll_interrupts();
  term_.assign(term);
  hit_.assign(get_matched_text(text_, match));
  if (term_.token_count() == 0 || hit_.token_count() == 0) return false;
  const std::span<const Part> parts = splitter_.split(term_);
  // The scan measures every hit after case folding, where ß counts as two.
  if (folding_ != Folding::words) caseless_hit_.assign(get_matched_text(text_, match));
  match.folded_length = (folding_ == Folding::words ? hit_ : caseless_hit_).get_folded_length();
  if (!compare_parts(parts, match, 0)) {
    std::size_t before = match.begin;
    if (!match.prefixed || !parts[0].letters.starts_with(arabic::kArticle)) return false;
    const text::CharSymbols last = read_previous_unignored(text_, before).symbols();
    if (last.empty() || last[last.size() - 1] != arabic::kLam || !compare_parts(parts, match, 1))
      return false;
    ++match.folded_length;
  }
  // An `allow` row applies however the text writes it.
  if (!match.entry.allow() && (is_common_phrase(parts) || has_arabic_preposition(parts))) return false;
  return consume_edge_symbols(match);
}

bool Verifier::begins_word(Match& match) {
  std::size_t first = match.begin;
  const SymbolKind kind = read_next_unignored(text_, first).kind;
  if (!is_spaced_letter(kind)) return true;

  std::size_t begin = match.begin;
  for (std::size_t offset = begin, size = 0;; begin = offset) {
    const SymbolKind before = read_previous_unignored(text_, offset).kind;
    if (!is_spaced_letter(before)) break;
    // A breve is a character of its own, but no symbol, so counting characters never overstates the size.
    if (before != SymbolKind::letter || kind != SymbolKind::letter || ++size > prefixes_.max_length())
      return false;
  }
  if (begin == match.begin) return true;
  affix_.assign(text_.substr(begin, match.begin - begin), folding_);
  match.prefixed = true;
  return prefixes_.contains(affix_.view(0, affix_.size()));
}

bool Verifier::ends_word(Match& match) {
  std::size_t end = match.end;
  const UnignoredChar next = read_next_unignored(text_, end);
  if (next.kind == SymbolKind::separator) return true;
  std::size_t last = match.end;
  if (read_previous_unignored(text_, last).kind == SymbolKind::unspaced) {
    // A Thai vowel or tone mark makes another letter of the one before it.
    return next.kind != SymbolKind::unspaced || !text::is_combining_mark(next.symbols()[0]);
  }
  if (next.kind != SymbolKind::syllable) return next.kind == SymbolKind::unspaced;

  constexpr std::size_t kMaxJamoPerSyllable = 3;
  for (std::size_t offset = end, size = 1; is_spaced_letter(read_next_unignored(text_, offset).kind);
       end = offset) {
    if (++size > kMaxJamoPerSyllable * text::korean::kMaxEndingLength) break;
  }
  affix_.assign(text_.substr(match.end, end - match.end), folding_);
  match.transforms |= TransformFlags::kEnding;
  hit_.assign(get_matched_text(text_, match));
  const SymbolKind* kinds = hit_.folded().kinds();
  return text::korean::may_follow_name(affix_.view(0, affix_.size()),
                                       std::count(kinds, kinds + hit_.folded().size(), SymbolKind::syllable));
}

// The hit lacks the first `skipped_count` letters of the first part.
bool Verifier::compare_parts(std::span<const Part> parts, Match& match, std::size_t skipped_count) {
  part_ranges_.clear();
  std::size_t position = 0;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    poll_interrupts(index);
    Part part = parts[index];
    if (index == 0) part.letters.remove_prefix(skipped_count);
    if (index > 0 && !consume_separator(parts[index - 1], part, position, match)) return false;
    const std::size_t begin = position;
    const bool ends_with_word = index + 1 == parts.size() || parts[index + 1].spacing == SpacingRule::fixed;
    if (!consume_part(part, ends_with_word, position, match)) return false;
    part_ranges_.push_back({begin, position});
  }
  return position == hit_.folded().size();
}

bool Verifier::consume_separator(const Part& previous, const Part& part, std::size_t& position,
                                 Match& match) const {
  const text::FoldedText& hit = hit_.folded();
  const std::size_t begin = position;
  while (position < hit.size() && hit.kinds()[position] == SymbolKind::separator) ++position;
  if (position == hit.size()) return false;
  const Separator separator =
      position > begin ? Separator(hit_.get_source_range(begin, position)) : Separator();

  if (separator.empty() != part.separator.empty()) {
    if (part.spacing == SpacingRule::fixed) return false;
    if (!is_script_boundary(previous.kind, part.kind)) match.transforms |= TransformFlags::kVariant;
    // "Al Gore" is not A. L. Gore, but "jk" can be nothing else than initials.
    if (part.spacing == SpacingRule::initials && separator.empty() &&
        !(hit_.is_upper(position - 1) && hit_.is_upper(position)) &&
        !(is_latin_consonant(hit.symbols()[position - 1]) && is_latin_consonant(hit.symbols()[position]))) {
      return false;
    }
  }
  uint16_t barriers = Separator::kBarriers & ~part.separator.get_crossable_barriers();
  if (previous.is_initial()) barriers &= ~Separator::kLeadingDot;
  if (separator.has(Separator::kComma) && get_word_classes(part).has(WordClass::generation))
    barriers &= ~Separator::kComma;
  return !separator.has(barriers);
}

// If `ends_with_word`, the part must end where the text's word does.
bool Verifier::consume_part(const Part& part, bool ends_with_word, std::size_t& position,
                            Match& match) const {
  if (part.kind == SymbolKind::unspaced) return consume_unspaced_part(part, position, match);
  const text::FoldedText& hit = hit_.folded();
  const std::size_t end =
      part.kind == SymbolKind::letter ? find_word_end(position) : position + part.letters.size();
  const SymbolView word = hit.view(position, std::min(end, hit.size()));
  if (part.has_synonyms && (position == 0 || hit.kinds()[position - 1] == SymbolKind::separator) &&
      arabic::get_canonical_spelling(word) == part.letters) {
    if (word != term_.folded().view(part.begin, part.end)) match.transforms |= TransformFlags::kVariant;
    return !arabic::starts_with_madda(hit_.get_source_range(std::exchange(position, end), end));
  }
  if (part.inflects && consume_inflected_form(part, position, match)) return true;
  position += part.letters.size();
  return ends_with_word ? word == part.letters : word.starts_with(part.letters);
}

// The text may have a middle dot where the entry has none.
bool Verifier::consume_unspaced_part(const Part& part, std::size_t& position, Match& match) const {
  const text::FoldedText& hit = hit_.folded();
  for (std::size_t index = 0, run_length = 0; index < part.letters.size();
       ++index, ++run_length, ++position) {
    if (position + 1 < hit.size() && hit.kinds()[position] == SymbolKind::separator &&
        std::min(run_length, part.letters.size() - index) >= text::chinese::kMinNamePartLength &&
        Separator(hit_.get_source_range(position, position + 1)).has(Separator::kMiddleDot)) {
      match.transforms |= TransformFlags::kVariant;
      run_length = 0;
      ++position;
    }
    if (position == hit.size() || hit.symbols()[position] != part.letters[index]) return false;
  }
  return true;
}

// Consumes an inflected form of `part`, or `part` with its umlauts written the other way.
bool Verifier::consume_inflected_form(const Part& part, std::size_t& position, Match& match) const {
  const text::FoldedText& hit = hit_.folded();
  const auto consume = [&](std::size_t end, uint16_t transforms) {
    match.transforms |= TransformFlags::kInflection | transforms;
    position = end;
    return true;
  };
  const std::size_t end = find_word_end(position);
  const SymbolView word = hit.view(position, end);
  // Polish puts an apostrophe before some endings: George'a Busha.
  if (end < hit.size() &&
      (hit.symbols()[end] == u'\'' || hit_.get_source_range(end, end + 1).starts_with("’"))) {
    const std::size_t ending_end = find_word_end(end + 1);
    const text::Symbols form = (text::Symbols(word) += u'\'') += hit.view(end + 1, ending_end);
    if (text::is_inflected_form(form, part.letters, inflect_, part.use)) return consume(ending_end, 0);
  }
  if (word == part.letters) return false;
  if (text::is_inflected_form(word, part.letters, inflect_, part.use)) return consume(end, 0);
  if (!inflect_.contains(text::Language::de)) return false;

  const text::Symbols expected =
      text::german::spell_out_umlauts(term_.source(), term_.folded(), part.begin, part.end);
  const text::Symbols actual = text::german::spell_out_umlauts(hit_.source(), hit, position, end);
  return (actual == expected || text::is_inflected_form(actual, expected, inflect_, part.use)) &&
         consume(end, TransformFlags::kVariant);
}

std::size_t Verifier::find_word_end(std::size_t position) const {
  while (hit_.folded().kinds()[position] == SymbolKind::letter) ++position;
  return position;
}

// An entry such as The Game or The Who has function words, and at most one other word. Only capitals make it
// a name, so the hit must have those of the other word, or else of the last word. Returns true if it lacks
// them.
bool Verifier::is_common_phrase(std::span<const Part> parts) const {
  const auto lacks_capital = [&](std::size_t index, std::size_t letter) {
    return term_.is_upper(parts[index].begin + letter) && hit_.is_lower(part_ranges_[index].begin + letter);
  };
  bool lacks_any = false;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const std::size_t size =
        std::min(parts[index].letters.size(), part_ranges_[index].end - part_ranges_[index].begin);
    lacks_any |= lacks_capital(index, 0) || (size > 1 && lacks_capital(index, 1));
  }
  if (!lacks_any) return false;

  std::optional<std::size_t> other;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    // The A of "A. Smith" is no article, and the O of O'Neil no preposition.
    const bool is_word = index + 1 == parts.size() || parts[index + 1].separator.has(Separator::kSpace);
    if (is_word &&
        !(parts[index].is_initial() && index + 1 < parts.size() &&
          parts[index + 1].separator.has(Separator::kStops)) &&
        get_word_classes(parts[index]).has(WordClass::function)) {
      continue;
    }
    if (other || parts.size() == 1) return false;
    other = index;
  }
  if (!other) {
    const std::size_t last = parts.size() - 1;
    const bool has_second =
        std::min(parts[last].letters.size(), part_ranges_[last].end - part_ranges_[last].begin) > 1;
    return lacks_capital(last, 0) || (has_second && lacks_capital(last, 1));
  }
  // The case of an all-uppercase entry is no evidence.
  const Part& word = parts[*other];
  return lacks_capital(*other, 0) && !term_.is_upper(word.end - 1);
}

// Whether the hit has على ("on") for the entry's علي (Ali), or the like.
bool Verifier::has_arabic_preposition(std::span<const Part> parts) {
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const Part& part = parts[index];
    if (part.letters.back() != u'ي' ||
        !arabic::ends_in_alef_maksura(
            hit_.get_source_range(part_ranges_[index].begin, part_ranges_[index].end)) ||
        arabic::ends_in_alef_maksura(term_.get_source_range(part.begin, part.end)) ||
        !get_word_classes(part).has(WordClass::function)) {
      continue;
    }
    if (!distinguishes_alef_maksura_) distinguishes_alef_maksura_ = arabic::distinguishes_alef_maksura(text_);
    return *distinguishes_alef_maksura_;
  }
  return false;
}

bool Verifier::consume_edge_symbols(Match& match) const {
  const EdgeSymbols leading = term_.get_edge_symbols(Side::before);
  const EdgeSymbols trailing = term_.get_edge_symbols(Side::after);
  const std::optional<std::size_t> before = leading.match_adjacent(text_.substr(0, match.begin));
  const std::optional<std::size_t> after = trailing.match_adjacent(text_.substr(match.end));
  if (!before || !after) return false;
  match.begin -= *before;
  match.end += *after;
  match.folded_length += leading.size() + trailing.size();
  // Include the combining marks of the last symbol, as for a letter.
  for (std::size_t offset = match.end; !trailing.empty() && offset < text_.size();) {
    const char32_t code = text::read_next_char(text_, offset);
    if (text::fold_char(code, Folding::words).kind != SymbolKind::ignored) break;
    if (!text::is_invisible(code)) match.end = offset;
  }
  return true;
}

namespace {

constexpr std::size_t kCacheSize = 256;

bool is_letter_char(char32_t code) {
  const text::SymbolKind kind = text::FoldTable(text::Folding::words)[code].kind;
  return kind != text::SymbolKind::separator && kind != text::SymbolKind::ignored;
}

// Whether the result can be cached. The rules read beyond a hit only for edge symbols, and to distinguish على
// from علي.
bool is_context_free(std::string_view term, std::string_view hit) {
  std::size_t first = 0;
  std::size_t last = term.size();
  return is_letter_char(text::read_next_char(term, first)) &&
         is_letter_char(text::read_previous_char(term, last)) && !hit.contains("ى");
}

}  // namespace

[[gnu::noinline]] bool CachedVerifier::verify_and_measure(Match& match, std::string_view hit) {
  const std::string_view term = match.entry.term();
  if (!verifier_.has_word_edges(match)) return false;
  if (verifier_.is_simple_match(match, term)) return true;
  if (match.prefixed || match.transforms != 0 || hit.size() > sizeof(CacheEntry::hit))
    return verifier_.is_complex_match(match, term);

  cache_.resize(kCacheSize);
  const char* const entry = match.entry.begin();
  CacheEntry& cached = cache_[hash_bytes(hit, reinterpret_cast<uintptr_t>(entry)) % kCacheSize];
  if (cached.entry == entry && std::string_view(cached.hit, cached.size) == hit) {
    match.folded_length = cached.folded_length;
    match.transforms = cached.transforms;
    return cached.folded_length != 0;
  }

  const bool is_candidate = verifier_.is_complex_match(match, term);
  if (is_context_free(term, hit)) {
    cached = {entry,
              static_cast<uint16_t>(is_candidate ? match.folded_length : 0),
              match.transforms,
              static_cast<uint8_t>(hit.size()),
              {}};
    hit.copy(cached.hit, hit.size());
  }
  return is_candidate;
}

}  // namespace wordfilter::match::words
