// Builds the visible text and the source map from what a reader reports, in source order.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstring>
#include <string_view>

#include "base/interruptible.h"
#include "markup/html_tables.h"
#include "markup/scanning.h"
#include "markup/visible_text.h"

namespace wordfilter::markup {

inline ByteRange make_range(std::size_t begin, std::size_t end) {
  return {static_cast<uint32_t>(begin), static_cast<uint32_t>(end)};
}

class MarkupBuilder {
 public:
  MarkupBuilder(std::string_view source, Markup& markup, VisibleText::Tags tags);

  // The context of the text that is added next.
  Syntax syntax = Syntax::html;
  int link_depth = 0;    // enclosing links
  int hidden_depth = 0;  // enclosing elements that are not rendered: scripts, templates, images

  [[gnu::always_inline]] void add_literal(ByteRange source) {
    if (source.begin == source.end || hidden_depth > 0) return;
    // A fixed-size copy has no branch to mispredict.
    if (source.size() <= kPadding && source.begin + kPadding <= source_.size()) {
      std::memcpy(text_ + size_, source_.data() + source.begin, kPadding);
    } else {
      copy_interruptible({source_.data() + source.begin, source.size()}, text_ + size_);
    }
    add_segment(source, source.size(), SourceMapSegment::Kind::literal);
  }
  void add_encoded(ByteRange source, std::string_view text) {
    add_text(source, text, SourceMapSegment::Kind::encoded);
  }

  void add_reference(std::size_t begin, const Reference& reference) {
    if (hidden_depth > 0) return;
    // Editors write &nbsp; for ordinary spaces, and `substring` mode would distinguish the two.
    if (is_ascii_space(reference.bytes[0]) || reference.text() == "\u00A0")
      return add_encoded(make_range(begin, reference.end), " ");
    std::memcpy(text_ + size_, reference.bytes.data(), reference.bytes.size());
    add_segment(make_range(begin, reference.end), reference.size, SourceMapSegment::Kind::encoded);
  }

  // Adds the line ending or tab at `offset` as a space, unless white space precedes it.
  void add_white_space(std::size_t offset) {
    if (size_ > 0 && text_[size_ - 1] != ' ' && text_[size_ - 1] != '\n')
      add_text(make_range(offset, offset + 1), " ", SourceMapSegment::Kind::literal);
  }

  // Adds a space. Two consecutive line breaks become a blank line.
  void add_line_break(std::size_t offset);

  // Adds kBlockBreak.
  void add_block_break(std::size_t offset) {
    if (size_ > 0 && text_[size_ - 1] != '\n')
      add_text(make_range(offset, offset), kBlockBreak, SourceMapSegment::Kind::layout);
  }

  // `name` is empty for Markdown's emphasis.
  void add_tag(ByteRange source, std::string_view name, bool opens) {
    if (records_tags_ && hidden_depth == 0) record_tag(source, name, opens);
  }

  void add_label(Label label) { append(markup_.labels, label); }

  std::string_view finish();

 private:
  struct OpenTag {
    std::string_view name;
    uint32_t index;
  };

  // The number of writable bytes past the end of the text.
  static constexpr std::size_t kPadding = 128;

  [[gnu::always_inline]] void add_text(ByteRange source, std::string_view text, SourceMapSegment::Kind kind) {
    if (hidden_depth > 0) return;
    std::memcpy(text_ + size_, text.data(), text.size());
    add_segment(source, text.size(), kind);
  }

  // Records the `size` bytes that were just written. Adjacent literal segments are merged.
  [[gnu::always_inline]] void add_segment(ByteRange source, std::size_t size, SourceMapSegment::Kind kind) {
    const ByteRange text_range = make_range(size_, size_ + size);
    size_ = text_range.end;
    assert(size_ + kPadding <= markup_.text.size());
    if (kind == SourceMapSegment::Kind::literal && source.begin == literal_end_) {
      next_segment_[-1].text.end = text_range.end;
      next_segment_[-1].source.end = source.end;
    } else {
      if (next_segment_ == segments_end_) [[unlikely]]
        grow_segments();
      *next_segment_++ = {text_range, source, kind, syntax, link_depth > 0};
    }
    literal_end_ = kind == SourceMapSegment::Kind::literal ? source.end : SIZE_MAX;
  }

  void grow_segments();
  void record_tag(ByteRange source, std::string_view name, bool opens);

  std::string_view source_;
  Markup& markup_;
  bool records_tags_;
  char* text_;
  std::size_t size_ = 0;
  SourceMapSegment* next_segment_;
  SourceMapSegment* segments_end_;
  std::size_t literal_end_ = SIZE_MAX;  // source offset, if the last segment is literal
  Vector<OpenTag> open_tags_;
};

}  // namespace wordfilter::markup
