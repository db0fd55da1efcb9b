#include "markup/visible_text.h"

#include "base/error.h"
#include "markup/builder.h"
#include "markup/html.h"
#include "markup/markdown_inlines.h"
#include "markup/scanning.h"

namespace wordfilter::markup {

MarkupBuilder::MarkupBuilder(std::string_view source, Markup& markup, VisibleText::Tags tags)
    : source_(source), markup_(markup), records_tags_(tags == VisibleText::Tags::list) {
  // The worst expansion is the table row "a|b|c", in which each bar becomes a blank line.
  markup.text.resize(source.size() + source.size() / 2 + kPadding + 2 * kBlockBreak.size(), uninitialized);
  text_ = markup.text.data();
  markup.segments.resize(std::max(markup.segments.capacity(), source.size() / 32), uninitialized);
  next_segment_ = markup.segments.data();
  segments_end_ = next_segment_ + markup.segments.size();
}

void MarkupBuilder::grow_segments() {
  const std::size_t count = markup_.segments.size();
  reserve_interruptible(markup_.segments, 2 * count);
  markup_.segments.resize(2 * count, uninitialized);
  next_segment_ = markup_.segments.data() + count;
  segments_end_ = next_segment_ + count;
}

void MarkupBuilder::add_line_break(std::size_t offset) {
  if (size_ == 0 || text_[size_ - 1] == '\n') return;
  const bool follows_break = next_segment_[-1].kind == SourceMapSegment::Kind::layout;
  add_text(make_range(offset, offset), follows_break ? kBlockBreak : " ", SourceMapSegment::Kind::layout);
}

void MarkupBuilder::record_tag(ByteRange source, std::string_view name, bool opens) {
  const auto index = static_cast<uint32_t>(markup_.tags.size());
  append(markup_.tags, {source, Tag::kUnpaired, opens});
  if (opens) return append(open_tags_, {name, index});

  // An end tag also closes up to this many unclosed descendants.
  constexpr std::size_t kMaxUnclosed = 8;
  const auto equals_ignoring_case = [](char left, char right) {
    return to_ascii_lower(left) == to_ascii_lower(right);
  };
  for (std::size_t depth = open_tags_.size(); depth-- > 0 && open_tags_.size() - depth <= kMaxUnclosed;) {
    const OpenTag& open = open_tags_[depth];
    if (!std::equal(name.begin(), name.end(), open.name.begin(), open.name.end(), equals_ignoring_case))
      continue;
    markup_.tags[open.index].partner = index;
    markup_.tags[index].partner = open.index;
    return open_tags_.resize(depth);
  }
}

std::string_view MarkupBuilder::finish() {
  constexpr std::size_t kMaxSize = (std::size_t{1} << 30) - 1;
  if (size_ > kMaxSize) throw Error(ErrorKind::limit_exceeded, "visible text is longer than 1 GB");
  markup_.segments.resize(next_segment_ - markup_.segments.data());
  return {text_, size_};
}

void VisibleText::read(Tags tags) {
  MarkupBuilder builder(source_, markup_, tags);
  if (format_ == Format::html) {
    HtmlReader(source_, builder).read(make_range(0, source_.size()));
  } else {
    markdown::read(source_, builder);
  }
  text_ = builder.finish();
}

const SourceMapSegment* VisibleText::find_segment(uint32_t offset) const {
  assert(offset < text_.size());
  const SourceMapSegment* first = markup_.segments.data();
  return std::partition_point(first, first + markup_.segments.size(),
                              [&](const SourceMapSegment& segment) { return segment.text.end <= offset; });
}

}  // namespace wordfilter::markup
