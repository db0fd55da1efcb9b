// The text that a browser renders from an HTML or Markdown source, with a source map.
//
//   source     <p>Ada&nbsp;<b>Love</b>lace</p><p>Hi
//   segments      ---======   ----    ----       --      - literal   = encoded
//   text       Ada Lovelace\n\nHi
//
// The engines match only the visible text, so they are independent of the format. Plain text is not copied.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/bytes.h"
#include "base/containers.h"
#include "markup/format.h"

namespace wordfilter::markup {

// Separates blocks in the visible text. No match crosses a blank line.
inline constexpr std::string_view kBlockBreak = "\n\n";

// A range of the visible text, and the range of the source that produces it.
struct SourceMapSegment {
  enum class Kind : uint8_t {
    literal,  // the same bytes, except that a line break or a tab may become a space
    encoded,  // a character reference or an escape, which is indivisible
    layout,   // the space or blank line that represents a break; rewriters preserve it
  };

  ByteRange text;
  ByteRange source;
  Kind kind;
  Syntax syntax;
  bool in_link;
};

// An inline element's start or end tag, or a delimiter of emphasis.
struct Tag {
  static constexpr uint32_t kUnpaired = UINT32_MAX;

  ByteRange source;
  uint32_t partner;  // the index of the element's other tag
  bool opens;
};

// The text of a Markdown link that also names its target, as in [label] and [label][].
struct Label {
  ByteRange source;  // inside the brackets
  bool has_empty_brackets;
};

// The output of the HTML and Markdown readers. Each list is in source order.
struct Markup {
  SmallVector<char, 1024> text;
  SmallVector<SourceMapSegment, 32> segments;  // they partition `text`
  Vector<Tag> tags;
  Vector<Label> labels;
};

class VisibleText {
 public:
  // Only templates need tags().
  enum class Tags : bool { skip, list };

  VisibleText(std::string_view source, Format format, Tags tags = Tags::skip)
      : source_(source), text_(source), format_(format) {
    if (has_markup()) read(tags);
  }
  VisibleText(const VisibleText&) = delete;

  std::string_view source() const { return source_; }
  std::string_view text() const { return text_; }
  Format format() const { return format_; }
  bool has_markup() const { return format_ == Format::html || format_ == Format::markdown; }

  std::span<const SourceMapSegment> segments() const { return as_span(markup_.segments); }
  std::span<const Tag> tags() const { return as_span(markup_.tags); }
  std::span<const Label> labels() const { return as_span(markup_.labels); }

  // Maps a non-empty `range` of text() to the source, including any markup inside it.
  ByteRange get_source_range(ByteRange range) const {
    if (!has_markup()) return range;
    return {clip_segment(*find_segment(range.begin), range).source.begin,
            clip_segment(*find_segment(range.end - 1), range).source.end};
  }

  Syntax get_syntax(uint32_t offset) const {
    return has_markup() ? find_segment(offset)->syntax : Syntax::plain;
  }

  // Calls `visit(segment)` for each segment of the non-empty `range`. Literal segments are clipped to
  // `range`.
  template <class Visit>
  void for_each_segment(ByteRange range, Visit&& visit) const {
    if (!has_markup())
      return visit(SourceMapSegment{range, range, SourceMapSegment::Kind::literal, Syntax::plain, false});
    assert(range.begin < range.end && range.end <= text_.size());
    for (const SourceMapSegment* segment = find_segment(range.begin);; ++segment) {
      poll_interrupts(segment - markup_.segments.data());
      visit(clip_segment(*segment, range));
      if (segment->text.end >= range.end) return;
    }
  }

 private:
  void read(Tags tags);
  const SourceMapSegment* find_segment(uint32_t offset) const;

  static SourceMapSegment clip_segment(SourceMapSegment segment, ByteRange range) {
    if (segment.kind != SourceMapSegment::Kind::literal) return segment;
    const ByteRange text{std::max(segment.text.begin, range.begin), std::min(segment.text.end, range.end)};
    const uint32_t shift = segment.source.begin - segment.text.begin;
    return {text, {text.begin + shift, text.end + shift}, segment.kind, segment.syntax, segment.in_link};
  }

  std::string_view source_;
  std::string_view text_;
  Format format_;
  Markup markup_;
};

}  // namespace wordfilter::markup
