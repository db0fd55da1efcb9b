#include "api/lint.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "api/explain.h"
#include "base/bytes.h"
#include "base/interruptible.h"
#include "engine/engine.h"
#include "engine/words/term.h"
#include "search/image_builder.h"
#include "text/utf8.h"

namespace wordfilter::api {
namespace {

namespace words = match::words;

struct LintRow {
  std::string_view spelling;
  EntryRef entry;
};

String quote_term(std::string_view term) { return '"' + String(term) + '"'; }

// 100% is a number, but foo% is meant for LIKE.
bool is_like_pattern(std::string_view term) {
  if (term.size() < 3) return false;
  const std::size_t last_offset = term.find_last_not_of("% ");
  const char last = term[last_offset == std::string_view::npos ? 0 : last_offset];
  return term.starts_with('%') || (term.ends_with('%') && (last < '0' || last > '9'));
}

bool is_regular_expression(std::string_view term) {
  constexpr std::string_view kIdioms[] = {".*", ".+", "\\b", "\\w", "\\s", "\\d",
                                          "]+", "]*", "]?",  ")?",  "(?"};
  return std::ranges::any_of(kIdioms, [&](std::string_view idiom) { return term.contains(idiom); });
}

// The first symbol that looks significant in `term`, but that matching ignores. Empty if there is none.
String find_ignored_symbol(const words::Term& term) {
  const std::size_t begin = term.token_begin(0);
  const std::size_t end = term.token_end(term.token_count() - 1);
  std::string_view before = term.get_source_range(0, begin);
  std::string_view after = term.get_source_range(end, term.folded().size());
  before.remove_suffix(term.get_edge_symbols(words::Side::before).match_adjacent(before).value_or(0));
  after.remove_prefix(term.get_edge_symbols(words::Side::after).match_adjacent(after).value_or(0));

  // In a one-word term, punctuation looks significant too: Yahoo! also matches yahoo.
  const text::SymbolKind* kinds = term.folded().kinds();
  const bool is_one_word = std::find(kinds + begin, kinds + end, text::SymbolKind::separator) == kinds + end;
  for (const std::string_view chars : {before, term.get_source_range(begin, end), after}) {
    for (std::size_t offset = 0; offset < chars.size();) {
      poll_interrupts(offset);
      const std::size_t start = offset;
      const char32_t code = text::read_next_char(chars, offset);
      if (text::fold_char(code, text::Folding::words).kind != text::SymbolKind::separator) continue;
      if (code == '*' || words::is_edge_symbol(code) ||
          (is_one_word && std::u32string_view(U"!?<>~-:;/^&").contains(code)))
        return String(chars.substr(start, offset - start));
    }
  }
  return {};
}

// Describes a wildcard or a symbol in `term` that does not do what it seems to. Empty if there is none.
String describe_misleading_symbol(const Settings& settings, std::string_view term) {
  if (is_regular_expression(term)) return "looks like a regular expression, but is matched as plain text";
  if (is_like_pattern(term)) return "has a % that is no wildcard";
  if (settings.mode == Mode::profanity) {
    if (!strip_term_wildcards(settings, term).contains('*')) return {};
    return "has a * that matches only itself: a wildcard is one * at the start or the end";
  }
  if (term.size() > 1 && (term.starts_with('*') || term.ends_with('*'))) {
    return settings.mode == Mode::words ? "has a * that is ignored: only profanity mode has wildcards"
                                        : "has a * that matches only itself: substrings need no wildcard";
  }
  if (settings.mode == Mode::substring) return {};

  words::Term folded(words::get_folding(settings));
  folded.assign(term);
  const String symbol = find_ignored_symbol(folded);
  if (symbol.empty()) return {};
  return "has a " + symbol + " that is ignored: it also matches \"" + folded.spelling() + '"';
}

}  // namespace

void Linter::add(const match::Entry& entry) {
  poll_interrupts();
  const std::string_view term = text::trim(entry.term);
  offsets_.push_back(packed_.size());
  append_counted(packed_, settings_.mode == Mode::words || term.empty()
                              ? canonicalizer_.get_canonical_spelling(term)
                              : match::get_engine(settings_.mode).fold_term(settings_, term));
  EntryRef::append(packed_,
                   {.term = entry.term, .key = entry.key, .allow = entry.allow, .scope = entry.scope});
}

Vector<LintProblem> Linter::finish() const {
  Vector<LintRow> rows;
  rows.reserve(offsets_.size());
  for (const std::size_t offset : offsets_) {
    const char* in = &packed_[offset];
    const std::string_view spelling = read_counted(in);
    rows.push_back({spelling, EntryRef(in)});
  }
  // Each tenant's rows are compared only with each other. Within a spelling, `allow` rows come first, then
  // the others as they were added.
  sort_interruptible(rows, [](const LintRow& left, const LintRow& right) {
    return std::tuple(left.spelling, left.entry.scope(), !left.entry.allow(), left.entry.begin()) <
           std::tuple(right.spelling, right.entry.scope(), !right.entry.allow(), right.entry.begin());
  });

  Vector<std::pair<EntryRef, String>> found;
  for (std::size_t index = 0, first = 0; index < rows.size(); ++index) {
    poll_interrupts(index);
    const auto [spelling, entry] = rows[index];
    if (spelling != rows[first].spelling || entry.scope() != rows[first].entry.scope()) first = index;
    const EntryRef first_entry = rows[first].entry;
    if (text::trim(entry.term()).empty()) {
      found.emplace_back(entry, "can never match: it is empty");
    } else if (match::is_term_too_long(text::trim(entry.term()))) {
      static_assert(match::kMaxEntryLength == 1000);
      found.emplace_back(entry, "can never match: it has more than 1000 characters");
    } else if (spelling.empty()) {
      found.emplace_back(entry, "can never match: it has no word");
    } else if (first_entry.allow() && !entry.allow()) {
      found.emplace_back(entry, "can never match: it is allowed by " + quote_term(first_entry.term()));
    } else if (index != first) {
      const bool is_repeat = text::trim(entry.term()) == text::trim(first_entry.term());
      found.emplace_back(entry, (is_repeat ? "repeats " : "folds to the same spelling as ") +
                                    quote_term(first_entry.term()));
    }
    if (spelling.empty()) continue;
    if (String problem = describe_misleading_symbol(settings_, text::trim(entry.term())); !problem.empty())
      found.emplace_back(entry, std::move(problem));
  }

  Vector<std::size_t> order(found.size());
  std::iota(order.begin(), order.end(), 0);
  sort_interruptible(order, [&](std::size_t left, std::size_t right) {
    return std::pair(found[left].first.begin(), left) < std::pair(found[right].first.begin(), right);
  });
  Vector<LintProblem> problems;
  for (const std::size_t index : order) {
    auto& [entry, problem] = found[index];
    problems.push_back({std::optional<String>(entry.key()), String(entry.term()), std::move(problem)});
  }
  return problems;
}

}  // namespace wordfilter::api
