#include "markup/markdown_rewriting.h"

#include "markup/markdown_blocks.h"
#include "markup/markdown_inlines.h"
#include "markup/rewriting.h"
#include "markup/scanning.h"
#include "text/utf8.h"

namespace wordfilter::markup::markdown {
namespace {

bool follows_space(std::string_view source, std::size_t offset) {
  return offset == 0 || is_ascii_space(source[offset - 1]);
}
bool precedes_space(std::string_view source, std::size_t offset) {
  return offset == source.size() || is_ascii_space(source[offset]);
}

std::string_view get_padding(char32_t code) {
  return classify_flank(code) == Flank::other ? kSoftHyphen : "&shy;";
}

// Returns a signature of the markup of `source`: its markup punctuation, literal delimiters and backslashes,
// blocks, link and HTML boundaries, and tag nesting. It omits brackets, which masking adds to a label.
String compute_signature(std::string_view source, std::span<const ByteRange> replaced) {
  const VisibleText visible(source, Format::markdown, VisibleText::Tags::list);
  MetacharScanner metachars(source, MetacharSet::markdown);
  String signature(Blocks(source).leaves.size(), 'b');
  std::size_t offset = 0;
  const auto add_markup = [&](std::size_t end) {
    for (; offset < end; ++offset) {
      poll_interrupts(offset);
      if (is_ascii_punctuation(source[offset]) && !is_one_of(source[offset], "[]"))
        signature += source[offset];
    }
  };
  const auto add_unpaired_delimiters = [&](std::size_t end) {
    for (; (offset = metachars.find_next(offset, end)) < end; ++offset) {
      while (!replaced.empty() && replaced.front().end <= offset) replaced = replaced.subspan(1);
      if (is_one_of(source[offset], "*_~\\") && (replaced.empty() || offset < replaced.front().begin))
        signature += 'd';
    }
  };
  bool in_link = false;
  Syntax syntax = Syntax::plain;
  for (const SourceMapSegment& segment : visible.segments()) {
    poll_interrupts(&segment - visible.segments().data());
    add_markup(segment.source.begin);
    if (segment.kind == SourceMapSegment::Kind::literal && segment.syntax == Syntax::markdown)
      add_unpaired_delimiters(segment.source.end);
    offset = segment.source.end;
    if (segment.kind == SourceMapSegment::Kind::layout) signature += segment.text.slice(visible.text());
    if (std::exchange(in_link, segment.in_link) != segment.in_link) signature += 'l';
    if (std::exchange(syntax, segment.syntax) != segment.syntax) signature += 's';
  }
  add_markup(source.size());
  for (const Tag& tag : visible.tags())
    signature.append(tag.source.slice(source)).push_back(tag.opens ? 'o' : 'c');
  return signature;
}

}  // namespace

bool is_isolated(std::string_view source, ByteRange range) {
  return follows_space(source, range.begin) &&
         precedes_space(source,
                        skip_while(source, range.end, [](char byte) { return is_one_of(byte, ".,;:?!"); }));
}

bool renderers_may_disagree(std::string_view source, ByteRange range, std::string_view text) {
  std::size_t begin = range.begin;
  std::size_t end = range.end;
  const auto is_delimiter = [&](std::size_t offset) { return is_one_of(peek_byte(source, offset), "*_~"); };
  if (text.empty()) return false;
  return (!text::is_ascii(text.front()) && is_delimiter(begin - 1) &&
          classify_flank(text::read_next_char(source, begin)) != Flank::other) ||
         (!text::is_ascii(text.back()) && is_delimiter(end) &&
          classify_flank(text::read_previous_char(source, end)) != Flank::other);
}

bool may_prevent_markup(char32_t code) {
  return code < 0x80 && is_one_of(static_cast<char>(code), " \t[]()<>|\"'");
}

bool has_same_markup(std::string_view source, std::span<const ByteRange> replaced, std::string_view result) {
  return compute_signature(source, replaced) == compute_signature(result, {});
}

std::string_view get_left_padding(std::string_view source, ByteRange range) {
  std::size_t offset = range.begin;
  return follows_space(source, offset) ? "" : get_padding(text::read_next_char(source, offset));
}

std::string_view get_right_padding(std::string_view source, ByteRange range) {
  std::size_t offset = range.end;
  return precedes_space(source, offset) ? "" : get_padding(text::read_previous_char(source, offset));
}

}  // namespace wordfilter::markup::markdown
