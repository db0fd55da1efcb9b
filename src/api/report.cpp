#include "api/report.h"

#include <unicode/uchar.h>

#include "api/explain.h"
#include "text/fold.h"
#include "text/utf8.h"

namespace wordfilter::api {
namespace {

// Charges `word_count` copies of a long `path` to `budget`. The first path that does not fit empties the
// budget, so that each later one is measured only up to kMaxShortPathSize.
PathFields choose_path_fields(std::span<const PathStep> path, std::size_t word_count, std::size_t& budget) {
  constexpr std::size_t kStepSize = 8, kMaxShortPathSize = 256;
  std::size_t size = 0;
  for (const PathStep& step : path) {
    size += kStepSize + step.member.value_or("").size();
    if (size > kMaxShortPathSize && size * word_count > budget) {
      budget = 0;
      return {.has_path = false, .has_string_index = true};
    }
  }
  if (size > kMaxShortPathSize) budget -= size * word_count;
  return {.has_path = true, .has_string_index = size > kMaxShortPathSize};
}

// Whether `code` has no counterpart in `other`: it folds to nothing, or is an additional separator.
bool is_inserted_char(char32_t code, char32_t other) {
  using text::SymbolKind;
  const SymbolKind kind = text::fold_char(code, text::Folding::words).kind;
  const SymbolKind other_kind = text::fold_char(other, text::Folding::words).kind;
  return kind != other_kind && (kind == SymbolKind::ignored ||
                                (kind == SymbolKind::separator && other_kind != SymbolKind::ignored));
}

}  // namespace

void write_report(const Search& search, const Document& document, const Mask& mask, DocumentEditor& editor,
                  ReportWriter& writer) {
  constexpr std::size_t kMinPathBudget = 64 << 10;
  std::size_t path_budget = kMinPathBudget + document.size();
  const Settings& settings = search.dictionary.settings();
  search.for_each_matched_string(document, [&](const StringMatches& found) {
    const auto& [string, visible, matches] = found;
    writer.begin_string(
        string, matches.size(),
        document.text() ? PathFields{} : choose_path_fields(string.path, matches.size(), path_budget));
    mask_string(found, mask, editor);
    for (const Match& match : matches) {
      poll_interrupts();
      const ByteRange source = visible.get_source_range(get_match_range(match));
      writer.add_word({.source = source,
                       .original = source.slice(string.utf8),
                       .word = strip_term_wildcards(settings, match.entry.term()),
                       .category = match.entry.category(),
                       .info = match.entry.severity() - 1,
                       .deviations = count_deviations(settings, visible.text(), match),
                       .replaced_length = mask.count_written_chars(visible, match)});
    }
  });
}

// Only the profanity engine counts them itself. For the others, the text is aligned with the term greedily.
unsigned count_deviations(const Settings& settings, std::string_view text, const Match& match) {
  if (settings.mode == Mode::profanity) return match.deviations;

  std::string_view matched = get_matched_text(text, match), term = match.entry.term();
  if (matched == term) return 0;
  const auto fold_case = [](char32_t code) {
    return u_foldCase(static_cast<UChar32>(code), U_FOLD_CASE_DEFAULT);
  };
  unsigned deviations = 0;
  for (std::size_t step = 0; !matched.empty() && !term.empty(); poll_interrupts(step++)) {
    std::size_t text_char_size = 0, term_char_size = 0;
    const char32_t text_char = text::read_next_char(matched, text_char_size);
    const char32_t term_char = text::read_next_char(term, term_char_size);
    if (fold_case(text_char) != fold_case(term_char)) ++deviations;
    if (!is_inserted_char(term_char, text_char)) matched.remove_prefix(text_char_size);
    if (!is_inserted_char(text_char, term_char)) term.remove_prefix(term_char_size);
  }
  return deviations + text::count_chars(matched);
}

}  // namespace wordfilter::api
