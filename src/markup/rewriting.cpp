#include "markup/rewriting.h"

#include <string>

#include "markup/scanning.h"

namespace wordfilter::markup {
namespace {

void append_html(String& out, char byte) {
  switch (byte) {
    case '&':
      return void(out += "&amp;");
    case '<':
      return void(out += "&lt;");
    case '>':
      return void(out += "&gt;");
    case '"':
      return void(out += "&quot;");
    case '\'':
      return append_reference(out, byte);
    default:
      out += byte;
  }
}

// Other punctuation is markup only at the start of a line, or after the number of a list item.
void append_markdown(String& out, char byte, bool follows_only_digits) {
  // Even after a backslash, a backtick would close a code span that an earlier one opened.
  if (byte == '`') return append_reference(out, byte);
  constexpr std::string_view kInlineMetachars = R"(\*_~[]()<>&|!#"')";
  if (is_ascii_punctuation(byte) && (follows_only_digits || kInlineMetachars.contains(byte))) out += '\\';
  out += byte;
}

}  // namespace

void append_escaped(String& out, std::string_view text, Syntax syntax, Spaces spaces) {
  if (syntax == Syntax::plain) return void(out += text);
  bool follows_only_digits = true;
  for (std::size_t index = 0; index < text.size(); ++index) {
    poll_interrupts(index);
    const char byte = text[index];
    // In Markdown, spaces at an edge can indent a line, break it or undo emphasis.
    const bool is_at_edge = syntax == Syntax::markdown && (index == 0 || index + 1 == text.size());
    if (is_ascii_space(byte) && (byte != ' ' || spaces == Spaces::encode || is_at_edge)) {
      append_reference(out, byte);
    } else if (syntax == Syntax::markdown) {
      append_markdown(out, byte, follows_only_digits);
    } else {
      append_html(out, byte);
    }
    follows_only_digits &= is_ascii_digit(byte);
  }
}

void append_reference(String& out, char32_t code) {
  out.append("&#").append(std::to_string(static_cast<uint32_t>(code))).append(";");
}

namespace {

void append_end_tag(String& out, std::string_view start_tag) {
  if (start_tag.front() != '<') return void(out += start_tag);  // emphasis
  const std::size_t name_end =
      skip_while(start_tag, 1, [](char byte) { return !is_ascii_space(byte) && !is_one_of(byte, "/>"); });
  out.append("</").append(start_tag.substr(1, name_end - 1)).append(">");
}

}  // namespace

BalancedRange::BalancedRange(const VisibleText& visible, ByteRange range) : source(range) {
  const std::span<const Tag> tags = visible.tags();
  const auto count_tags_before = [&](uint32_t offset) -> std::size_t {
    return std::partition_point(tags.begin(), tags.end(),
                                [&](const Tag& tag) { return tag.source.begin < offset; }) -
           tags.begin();
  };
  const std::size_t first = count_tags_before(source.begin);
  const std::size_t last = count_tags_before(source.end);
  if (first == last) return;
  const std::string_view text = visible.source();

  // Elements that start before the range and end inside it.
  TagList reopened;
  for (std::size_t index = first; index < last; ++index) {
    poll_interrupts(index);
    if (tags[index].opens || tags[index].partner >= first) continue;
    const ByteRange start = tags[tags[index].partner].source;
    if (start.end == source.begin) {
      source.begin = start.begin;
    } else {
      append(reopened, start.slice(text));
      append(end_tags, tags[index].source.slice(text));
    }
  }
  for (std::size_t index = reopened.size(); index-- > 0; poll_interrupts(index)) prefix += reopened[index];

  // Elements that start inside the range and end after it.
  for (std::size_t index = last; index-- > first;) {
    poll_interrupts(index);
    const Tag& tag = tags[index];
    if (!tag.opens || tag.partner < last) continue;
    if (start_tags.empty() && tag.partner != Tag::kUnpaired && tags[tag.partner].source.begin == source.end) {
      source.end = tags[tag.partner].source.end;
    } else {
      append(start_tags, tag.source.slice(text));
      append_end_tag(suffix, start_tags.back());
    }
  }
}

}  // namespace wordfilter::markup
