#include "api/explain.h"

#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <algorithm>
#include <array>
#include <boost/container_hash/hash.hpp>
#include <utility>

#include "api/find.h"
#include "base/interruptible.h"
#include "engine/profanity/pattern.h"
#include "text/fold.h"
#include "text/utf8.h"

namespace wordfilter::api {
namespace {

using match::MatchStatus;
using match::TransformFlags;
using text::fold_char;
using text::Folding;
using text::SymbolKind;

// The transforms that an engine records in Match::transforms.
constexpr std::pair<uint16_t, std::string_view> kTransformNames[] = {
    {TransformFlags::kEnding, "ending"},
    {TransformFlags::kInflection, "inflection"},
    {TransformFlags::kVariant, "variant spelling"},
    {TransformFlags::kShortForm, "short form"},
    {TransformFlags::kDigitsAfter, "digits after"},
    {TransformFlags::kLeetspeak, "leetspeak"},
    {TransformFlags::kLookAlikes, "look-alikes"},
    {TransformFlags::kMaskedLetters, "masked letters"},
    {TransformFlags::kSeparators, "separators"},
    {TransformFlags::kRepeatedLetters, "repeated letters"},
    {TransformFlags::kRepeatedWord, "repeated word"},
};

// Engines see only folded text, so foldings are inferred from the characters of the text and of the entry.
enum Change : uint8_t { letter_case, invisible, compatibility, arabic, chinese, accent, separator, none };
constexpr std::string_view kChangeNames[] = {"case",
                                             "invisible characters",
                                             "compatibility forms",
                                             "Arabic spelling",
                                             "Chinese variants",
                                             "accents",
                                             "separators"};

bool has_same_folding(char32_t code, Folding first, Folding second) {
  return std::ranges::equal(fold_char(code, first).symbols, fold_char(code, second).symbols);
}

// The folding, other than letter case, that changes `code`.
Change classify_change(char32_t code) {
  const auto character = static_cast<UChar32>(code);
  if (text::is_invisible(code)) return invisible;
  if (fold_char(code, Folding::words).kind == SymbolKind::separator) return separator;
  if (has_same_folding(code, Folding::words, Folding::case_only)) return none;
  if (u_getIntPropertyValue(character, UCHAR_DECOMPOSITION_TYPE) > U_DT_CANONICAL) return compatibility;
  if (uscript_hasScript(character, USCRIPT_ARABIC) != 0) return arabic;
  return u_hasBinaryProperty(character, UCHAR_IDEOGRAPHIC) != 0 ? chinese : accent;
}

// For each Change, a hash of the characters to which it applies. With `includes_offsets`, the hash also
// covers the number of letters before each.
using ChangeHashes = std::array<std::size_t, none + 1>;

ChangeHashes hash_changes(std::string_view text, bool includes_offsets) {
  ChangeHashes changes{};
  char32_t letter_count = 0;
  const auto add_to_hash = [&](Change change, char32_t code) {
    boost::hash_combine(changes[change], uint64_t{letter_count} << 32 | code);
  };
  char32_t last_case = 'a';
  for (std::size_t offset = 0, step = 0; offset < text.size(); poll_interrupts(step++)) {
    const char32_t code = text::read_next_char(text, offset);
    const text::FoldedChar folded = fold_char(code, Folding::words);
    const auto lower_case =
        static_cast<char32_t>(u_foldCase(static_cast<UChar32>(code), U_FOLD_CASE_DEFAULT));
    add_to_hash(classify_change(code), lower_case);
    // Hash each transition between upper and lower case.
    const char32_t current_case = u_isUUppercase(static_cast<UChar32>(code)) != 0 ? 'A' : 'a';
    if (u_hasBinaryProperty(static_cast<UChar32>(code), UCHAR_CASED) != 0 &&
        std::exchange(last_case, current_case) != current_case)
      add_to_hash(letter_case, current_case);
    if (includes_offsets && folded.kind != SymbolKind::separator && !folded.may_compose)
      letter_count += folded.symbols.size();
  }
  return changes;
}

// Returns `candidates`, which are sorted by span, without the built-in exceptions that contain no other
// entry. The prefilter has no keys for most exceptions, so a scan finds such a one only where some row,
// possibly a hidden one, sends its word to the verifier.
Vector<const Match*> select_listed_candidates(std::span<const Match> candidates) {
  const auto is_exception = [](const Match& match) { return match.entry.builtin() && match.entry.allow(); };
  Vector<const Match*> listed;
  uint32_t min_end = UINT32_MAX;  // of the other candidates that begin at or after `match`
  auto scanned = candidates.rbegin();
  for (auto match = candidates.rbegin(); match != candidates.rend(); ++match) {
    poll_interrupts(match - candidates.rbegin());
    for (; scanned != candidates.rend() && scanned->begin >= match->begin; ++scanned) {
      if (!is_exception(*scanned)) min_end = std::min(min_end, scanned->end);
    }
    if (!is_exception(*match) || min_end <= match->end) append(listed, &*match);
  }
  std::reverse(listed.begin(), listed.end());
  return listed;
}

std::string_view describe_status(MatchStatus status) {
  switch (status) {
    case MatchStatus::kept:
      return "matches";
    case MatchStatus::allow_row:
      return "is an allow row, which protects what is inside it";
    case MatchStatus::allowed:
      return "lies inside an allow row";
    case MatchStatus::overridden:
      return "is built in, and a row of the dictionary takes its place";
    case MatchStatus::repeated:
      return "repeats a key that matches here already";
    case MatchStatus::other_category:
      return "is in none of the chosen categories";
    case MatchStatus::below_min_severity:
      return "is below the least severity";
    case MatchStatus::overlapped:
      return "overlaps a better match";
    case MatchStatus::opaque_token:
      return "lies in a token that no person wrote";
    case MatchStatus::in_link:
      return "lies in a link or an address, where it could be innocent";
    case MatchStatus::other_language:
      return "is an everyday word in the language of the text around it";
    case MatchStatus::benign_sense:
      return "has an everyday sense here, or is a name";
    case MatchStatus::missing_cue:
      return "counts only where it is aimed at a person or a group";
    case MatchStatus::hidden:
      break;
  }
  return {};
}

}  // namespace

void explain(const Search& search, std::string_view source,
             const std::function<void(const ExplainedCandidate&)>& visit) {
  const VisibleText visible(source, search.options.format());
  Vector<const Match*> candidates =
      select_listed_candidates(search.dictionary.explain(visible.text(), search.matching));
  sort_interruptible(candidates, [&](const Match* left, const Match* right) {
    if (left->begin != right->begin || left->end != right->end) return left < right;
    return KeyOrder{search.dictionary}(left->entry, right->entry);
  });
  for (const Match* match : candidates) {
    poll_interrupts();
    visit({match->entry, visible.get_source_range(get_match_range(*match)),
           list_foldings(search.dictionary.settings(), visible.text(), *match),
           match->status == MatchStatus::kept, describe_status(match->status)});
  }
}

Vector<std::string_view> list_foldings(const Settings& settings, std::string_view text, const Match& match) {
  const auto has_transform = [&](uint16_t transforms) { return (match.transforms & transforms) != 0; };
  Vector<std::string_view> names;
  if (match.prefixed || has_transform(TransformFlags::kPrefix)) names.push_back("prefix");
  if (has_transform(TransformFlags::kWildcard)) names.push_back("wildcard");

  // A variant or a short form has other words than the entry, so their characters cannot be compared.
  if (settings.mode == Mode::profanity ||
      !has_transform(TransformFlags::kVariant | TransformFlags::kShortForm)) {
    const bool is_aligned = match.transforms == 0;
    const ChangeHashes in_term = hash_changes(strip_term_wildcards(settings, match.entry.term()), is_aligned);
    const ChangeHashes in_text = hash_changes(get_matched_text(text, match), is_aligned);
    // In a disguised word, a symbol may stand for a letter, so separators are not compared.
    const Change end = has_transform(TransformFlags::kAltered | TransformFlags::kWildcard) ? separator : none;
    for (std::size_t change = 0; change < end; ++change) {
      if (in_term[change] != in_text[change]) names.push_back(kChangeNames[change]);
    }
  }
  for (const auto& [flag, name] : kTransformNames) {
    if (has_transform(flag)) names.push_back(name);
  }
  return names;
}

std::string_view strip_term_wildcards(const Settings& settings, std::string_view term) {
  return settings.mode == Mode::profanity ? match::profanity::strip_wildcards(term) : term;
}

}  // namespace wordfilter::api
