// Builds a dictionary from the input, and matches the rest of the input against it.
//
// The input is a line of flags, one line for each entry, a blank line, and the text. An entry that starts
// with
// "!" is an exception, and one that starts with "=" belongs to a tenant. The flags are letters:
//
//   p  profanity mode    c  case_sensitive    d  identifier format    t  match as the tenant
//   s  substring mode    i  inflect           h  hashtags             v  put half the entries in an overlay
//   b  include_builtin   f  short_forms       o  overlapping          r  repeat the text beyond one window
//   x  custom prefixes   l  all languages     a  all categories       0 to 3  the SIMD target
#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "api/censor.h"
#include "api/explain.h"
#include "api/lint.h"
#include "api/suggest.h"
#include "harness.h"
#include "search/image_builder.h"
#include "search/matcher.h"

namespace wordfilter::fuzz {
namespace {

using match::Match;
using match::Mode;

constexpr std::string_view kTenant = "tenant";

// Ignores the flags that do not apply to the mode.
match::Settings parse_settings(std::string_view flags) {
  match::Settings settings;
  settings.mode = flags.contains('p') ? Mode::profanity : flags.contains('s') ? Mode::substring : Mode::words;
  settings.include_builtin = settings.mode == Mode::profanity && flags.contains('b');
  settings.case_sensitive = settings.mode != Mode::profanity && flags.contains('c');
  if (settings.mode != Mode::substring && flags.contains('i')) settings.inflect = text::kInflectedLanguages;
  if (settings.mode == Mode::words) {
    settings.short_forms = flags.contains('f');
    if (flags.contains('x')) settings.prefixes = Vector<String>{"l", "al", "ال"};
  }
  return settings;
}

match::MatchOptions parse_options(std::string_view flags) {
  match::MatchOptions options;
  options.overlapping = flags.contains('o');
  options.identifier = flags.contains('d');
  options.hashtags = !options.identifier && flags.contains('h');
  if (flags.contains('t')) options.scope = kTenant;
  if (flags.contains('l')) options.languages = text::kListedLanguages;
  if (flags.contains('a')) options.categories = std::span(&match::kAllCategories, 1);
  return options;
}

match::Entry parse_entry(std::string_view line, std::size_t index) {
  constexpr std::string_view kKeys = "0123456789abcdef";
  match::Entry entry{.term = line, .key = kKeys.substr(index % kKeys.size(), 1)};
  entry.severity = 1 + static_cast<int>(index % 3);
  entry.allow = line.starts_with('!');
  if (line.starts_with('=')) entry.scope = kTenant;
  if (entry.allow || entry.scope) entry.term.remove_prefix(1);
  return entry;
}

Vector<char> build_image(const match::Settings& settings, std::span<const match::Entry> entries) {
  match::ImageBuilder builder(settings);
  for (const match::Entry& entry : entries) builder.add(entry);
  return builder.finish();
}

std::string_view as_view(const Vector<char>& bytes) { return {bytes.data(), bytes.size()}; }

// Requires that `matches` are non-empty ranges of `text`, and sorted. Returns their distinct ranges.
std::vector<ByteRange> check_ranges(std::string_view text, std::span<const Match> matches) {
  std::vector<ByteRange> ranges;
  for (const Match& match : matches) {
    const ByteRange range{match.begin, match.end};
    require_valid_range(text, range);
    require(range.size() > 0);
    require(ranges.empty() ||
            std::tie(ranges.back().begin, ranges.back().end) <= std::tie(range.begin, range.end));
    if (ranges.empty() || ranges.back() != range) ranges.push_back(range);
  }
  return ranges;
}

void check_matching(const match::DictionaryView& dictionary, const match::MatchOptions& options,
                    std::string_view text) {
  match::Matcher matcher(dictionary);
  const std::vector<ByteRange> ranges = check_ranges(text, matcher.find(text, options));
  require(matcher.has_match(text, options) == !ranges.empty());

  const std::span<const Match> spans = matcher.find_spans(text, options);
  require(check_ranges(text, spans) == ranges);
  if (!options.overlapping) {
    for (std::size_t index = 1; index < ranges.size(); ++index)
      require(ranges[index - 1].end <= ranges[index].begin);
    std::unique_ptr<char[]> buffer;
    require_valid_utf8(api::Mask("█").apply({text, markup::Format::text}, spans, [&](std::size_t size) {
      buffer = std::make_unique<char[]>(size);
      return buffer.get();
    }));
  }

  const match::Settings& settings = dictionary.base->settings();
  const std::span<const Match> candidates = matcher.explain(text, options);
  const std::vector<ByteRange> candidate_ranges = check_ranges(text, candidates);
  require(candidate_ranges.size() >= ranges.size());
  for (const Match& candidate : candidates.first(std::min<std::size_t>(candidates.size(), 64))) {
    api::list_foldings(settings, text, candidate);
  }

  // The result does not depend on the SIMD target.
  active_simd_target = detect_simd_target();
  require(check_ranges(text, matcher.find(text, options)) == ranges);
}

void check_dictionary(std::string_view flags, std::span<const match::Entry> entries, std::string_view text) {
  const match::Settings settings = parse_settings(flags);
  const match::MatchOptions options = parse_options(flags);
  const std::size_t base_count = flags.contains('v') ? entries.size() / 2 : entries.size();
  const Vector<char> base_bytes = build_image(settings, entries.first(base_count));
  const Vector<char> overlay_bytes = build_image(settings, entries.subspan(base_count));
  const match::Image base(as_view(base_bytes));
  const match::Image overlay(as_view(overlay_bytes));
  require(base.is_intact() && overlay.is_intact());
  check_matching({&base, flags.contains('v') ? &overlay : nullptr}, options, text);

  api::Linter linter(settings);
  for (const match::Entry& entry : entries) linter.add(entry);
  for (const api::LintProblem& problem : linter.finish()) require_valid_utf8(problem.problem);

  constexpr std::size_t kLimit = 3;
  const Vector<char> suggest_index = api::build_suggest_index(base);
  require(api::suggest({&base}, as_view(suggest_index), {}, text.substr(0, text.find(' ')), kLimit, options)
              .size() <= kLimit);
}

}  // namespace

void run_fuzz_case(std::string_view input) {
  const std::string repaired = repair_utf8(input);
  std::string_view rest = repaired;
  const std::string_view flags = consume_line(rest);
  const std::size_t target_offset = flags.find_first_of("0123");
  select_simd_target(target_offset == std::string_view::npos ? 0 : flags[target_offset] - '0');

  std::vector<ExactString> lines;
  for (std::string_view line; !(line = consume_line(rest)).empty();) lines.emplace_back(line);
  std::vector<match::Entry> entries;
  entries.reserve(lines.size());
  for (const ExactString& line : lines) entries.push_back(parse_entry(line.view(), entries.size()));

  constexpr std::size_t kRepeatedSize = 7000;
  std::string text(rest);
  while (flags.contains('r') && !rest.empty() && text.size() < kRepeatedSize) text += rest;
  tolerate_error([&] { check_dictionary(flags, entries, ExactString(text).view()); });
}

}  // namespace wordfilter::fuzz
