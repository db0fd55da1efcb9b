// Reads a source, checks its source map, and then masks and replaces ranges of its visible text.
//
// The input's first line is the mask, which also serves as a template's value. The rest is the source.
#pragma once

#include <memory>
#include <random>
#include <string_view>
#include <vector>

#include "api/censor.h"
#include "api/replace.h"
#include "harness.h"
#include "markup/visible_text.h"

namespace wordfilter::fuzz {

using markup::SourceMapSegment;
using markup::VisibleText;

inline void check_source_map(const VisibleText& visible) {
  require_valid_utf8(visible.text());
  uint32_t text_end = 0;
  uint32_t source_end = 0;
  for (const SourceMapSegment& segment : visible.segments()) {
    require_valid_range(visible.text(), segment.text);
    require_valid_range(visible.source(), segment.source);
    require(segment.text.begin == text_end && segment.text.size() > 0 && segment.source.begin >= source_end);
    require(segment.kind != SourceMapSegment::Kind::literal || segment.text.size() == segment.source.size());
    text_end = segment.text.end;
    source_end = segment.source.end;
  }
  require(text_end == visible.text().size());

  source_end = 0;
  const auto tags = visible.tags();
  for (const markup::Tag& tag : tags) {
    require_valid_range(visible.source(), tag.source);
    require(tag.source.begin >= source_end);
    source_end = tag.source.end;
    if (tag.partner == markup::Tag::kUnpaired) continue;
    require(tag.partner < tags.size() && &tags[tags[tag.partner].partner] == &tag);
    require(tag.opens == (&tag < &tags[tag.partner]));
  }
  for (const markup::Label& label : visible.labels()) require_valid_range(visible.source(), label.source);
}

// Returns sorted, disjoint matches such as an engine may report: none has a line break, or white space at an
// edge.
inline std::vector<match::Match> generate_matches(std::string_view text, std::minstd_rand& random) {
  std::vector<match::Match> matches;
  bool is_in_match = false;
  for (std::size_t offset = 0; offset < text.size();) {
    const auto begin = static_cast<uint32_t>(offset);
    const char32_t code = text::read_next_char(text, offset);
    if (code == '\n' || random() % 5 == 0) is_in_match = false;
    if (code <= ' ' || (!is_in_match && random() % 3 != 0)) continue;
    if (!is_in_match) matches.emplace_back().begin = begin;
    matches.back().end = offset;
    is_in_match = true;
  }
  return matches;
}

template <class Rewriter, class Changes>
void check_rewriting(const Rewriter& rewriter, const VisibleText& visible, const Changes& changes) {
  std::unique_ptr<char[]> buffer;
  const std::string_view result = rewriter.apply(visible, changes, [&](std::size_t size) {
    buffer = std::make_unique<char[]>(size);
    return buffer.get();
  });
  require(!changes.empty() || result == visible.source());
  require_valid_utf8(result);
  check_source_map(VisibleText(result, visible.format(), VisibleText::Tags::list));
}

inline void check_markup(std::string_view input, markup::Format format) {
  std::minstd_rand random(hash_bytes(input));
  const ExactString mask(repair_utf8(consume_line(input).substr(0, 16)));
  const ExactString source(repair_utf8(input));

  select_simd_target(random());
  const VisibleText visible(source.view(), format, VisibleText::Tags::list);
  check_source_map(visible);
  select_simd_target(random());
  require(VisibleText(source.view(), format).text() == visible.text());

  const std::vector<match::Match> matches = generate_matches(visible.text(), random);
  for (const match::Match& match : matches)
    require_valid_range(source.view(), visible.get_source_range({match.begin, match.end}));
  tolerate_error([&] { check_rewriting(api::Mask(mask.view(), random() % 3), visible, matches); });

  for (const char* pattern : {"<a href=\"/{key}\">{matched}</a>", "[{term}](/{key})"}) {
    const api::Template replacer(pattern, format);
    std::vector<api::Template::Replacement> replacements;
    for (const match::Match* match : replacer.select_replaceable(visible, matches))
      replacements.push_back({{match->begin, match->end}, mask.view(), mask.view(), mask.view()});
    tolerate_error([&] { check_rewriting(replacer, visible, replacements); });
  }
}

}  // namespace wordfilter::fuzz
