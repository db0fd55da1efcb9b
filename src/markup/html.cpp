#include "markup/html.h"

#include "markup/scanning.h"

namespace wordfilter::markup {
namespace {

constexpr bool is_name_terminator(char byte) { return byte == '>' || byte == '/' || is_ascii_space(byte); }

bool hides_content(const Element* raw) {
  return raw != nullptr && (raw->role == ElementRole::hidden_raw || raw->role == ElementRole::script);
}

// Counts a start or end tag in `depth`, which stays non-negative. Returns the change.
int update_depth(int& depth, bool opens) {
  const int change = opens ? 1 : -std::min(depth, 1);
  depth += change;
  return change;
}

}  // namespace

[[gnu::flatten]] void HtmlReader::read(ByteRange fragment) {
  html_ = source_.substr(0, fragment.end);
  out_.syntax = Syntax::html;
  std::size_t offset = raw_element_ != nullptr ? read_raw_content(fragment.begin) : fragment.begin;
  while (offset < html_.size()) {
    const std::size_t metachar = metachars_.find_next(offset, html_.size());
    out_.add_literal(make_range(offset, metachar));
    if (metachar == html_.size()) break;
    offset = html_[metachar] == '<'   ? read_angle_bracket(metachar)
             : html_[metachar] == '&' ? read_ampersand(metachar)
                                      : read_control(metachar);
  }
}

void HtmlReader::close_hidden() {
  set_raw_element(nullptr);
  out_.hidden_depth -= std::exchange(hidden_depth_, 0);
}

std::size_t HtmlReader::read_ampersand(std::size_t offset) {
  if (const auto reference = read_reference(html_, offset, Syntax::html)) {
    out_.add_reference(offset, *reference);
    return reference->end;
  }
  out_.add_literal(make_range(offset, offset + 1));
  return offset + 1;
}

std::size_t HtmlReader::read_control(std::size_t offset) {
  if (!is_ascii_space(html_[offset])) {
    out_.add_literal(make_range(offset, offset + 1));
    return offset + 1;
  }
  out_.add_white_space(offset);
  if (html_[offset] == '\t') return offset + 1;
  if (preformatted_depth_ > 0 || raw_element_ != nullptr) {
    const std::size_t next_line = skip_while(html_, skip_line_end(html_, offset), is_blank);
    if (is_line_end(peek_byte(html_, next_line))) out_.add_block_break(next_line);
  }
  return skip_while(html_, offset + 1, is_ascii_space);
}

std::size_t HtmlReader::read_angle_bracket(std::size_t offset) {
  const char next = peek_byte(html_, offset + 1);
  if (is_ascii_letter(next)) return read_tag(offset, true);
  if (next == '/' && is_ascii_letter(peek_byte(html_, offset + 2))) return read_tag(offset, false);
  if (has_literal(html_, offset, "<!--")) return skip_comment(offset);
  if (constexpr std::string_view kCdata = "<![CDATA[";
      foreign_depth_ > 0 && has_literal(html_, offset, kCdata)) {
    const std::size_t end = skip_past(html_, offset, "]]>");
    read_text(offset + kCdata.size(), end != kNoMatch ? end - 3 : html_.size(), false);
    return end != kNoMatch ? end : html_.size();
  }
  // A doctype, or what the standard calls a bogus comment.
  if (next == '!' || next == '?' || (next == '/' && offset + 2 < html_.size()))
    return skip_through(offset, ">");
  out_.add_literal(make_range(offset, offset + 1));
  return offset + 1;
}

std::size_t HtmlReader::skip_through(std::size_t offset, std::string_view terminator) const {
  const std::size_t end = skip_past(html_, offset, terminator);
  return end != kNoMatch ? end : html_.size();
}

std::size_t HtmlReader::skip_comment(std::size_t offset) const {
  // The dashes that open a comment can also close it, but not with "!>".
  const std::size_t content = offset + 4;
  for (std::size_t end = content, iteration = 0; end < html_.size(); poll_interrupts(iteration++)) {
    end = skip_through(end, ">");
    if (has_literal(html_, end - 3, "-->") || (end >= content + 4 && has_literal(html_, end - 4, "--!>")))
      return end;
  }
  return html_.size();
}

std::size_t HtmlReader::read_tag(std::size_t offset, bool opens) {
  const std::size_t name_begin = offset + (opens ? 1 : 2);
  const std::size_t name_end =
      skip_name(html_, name_begin, [](char byte) { return !is_name_terminator(byte); });
  const TagEnd tag =
      peek_byte(html_, name_end) == '>' ? TagEnd{name_end + 1, false} : skip_attributes(name_end);
  if (tag.end == kNoMatch) return html_.size();
  const std::string_view name = make_range(name_begin, name_end).slice(html_);
  apply_tag(find_element(html_, name_begin, name_end), make_range(offset, tag.end), name, opens,
            tag.is_self_closing);
  return raw_element_ != nullptr ? read_raw_content(tag.end) : tag.end;
}

HtmlReader::TagEnd HtmlReader::skip_attributes(std::size_t offset) const {
  for (std::size_t iteration = 0; offset < html_.size(); poll_interrupts(iteration++)) {
    if (html_[offset] == '>') return {offset + 1, false};
    if (html_[offset] == '/' && peek_byte(html_, offset + 1) == '>') return {offset + 2, true};
    // A name may begin with anything else, even "=".
    if (is_name_terminator(html_[offset++])) continue;
    offset = skip_name(html_, offset,
                       [](char byte) { return byte > '>' || !(byte == '=' || is_name_terminator(byte)); });
    offset = skip_while(html_, offset, is_ascii_space);
    if (peek_byte(html_, offset) != '=') continue;
    offset = skip_while(html_, offset + 1, is_ascii_space);
    if (const char quote = peek_byte(html_, offset); quote == '"' || quote == '\'') {
      offset = std::min(html_.find(quote, offset + 1), html_.size()) + 1;
    } else {
      offset = skip_while(html_, offset, [](char byte) { return byte != '>' && !is_ascii_space(byte); });
    }
  }
  return {kNoMatch, false};
}

void HtmlReader::apply_tag(const Element& element, ByteRange tag, std::string_view name, bool opens,
                           bool is_self_closing) {
  // Only in SVG and MathML does the slash of <name/> end an element.
  const bool is_empty =
      opens && is_self_closing && (foreign_depth_ > 0 || element.role == ElementRole::foreign);
  if (is_empty && element.role != ElementRole::line_break && element.role != ElementRole::block) return;
  switch (element.role) {
    case ElementRole::link:
      out_.link_depth += static_cast<int>(opens) - static_cast<int>(std::exchange(in_link_, opens));
      return;
    case ElementRole::phrasing:
      return out_.add_tag(tag, name, opens);
    case ElementRole::empty:
      return;
    case ElementRole::line_break:
      return out_.add_line_break(tag.begin);
    case ElementRole::hidden:
      out_.hidden_depth += update_depth(hidden_depth_, opens);
      return;
    case ElementRole::hidden_raw:
    case ElementRole::script:
      return set_raw_element(opens ? &element : nullptr);
    case ElementRole::foreign:
      update_depth(foreign_depth_, opens);
      break;
    case ElementRole::preformatted:
      update_depth(preformatted_depth_, opens);
      break;
    case ElementRole::visible_raw:
    case ElementRole::visible_rcdata:
    case ElementRole::plaintext:
      if (opens && foreign_depth_ == 0) set_raw_element(&element);
      break;
    case ElementRole::block:
      break;
  }
  out_.add_block_break(tag.begin);
}

void HtmlReader::set_raw_element(const Element* element) {
  out_.hidden_depth +=
      static_cast<int>(hides_content(element)) - static_cast<int>(hides_content(raw_element_));
  raw_element_ = element;
}

std::size_t HtmlReader::read_raw_content(std::size_t offset) {
  const std::size_t end = raw_element_->role == ElementRole::plaintext ? html_.size()
                          : raw_element_->role == ElementRole::script
                              ? find_script_end(offset)
                              : find_end_tag(offset, raw_element_->name);
  if (!hides_content(raw_element_)) read_text(offset, end, raw_element_->role == ElementRole::visible_rcdata);
  if (end < html_.size()) set_raw_element(nullptr);
  return end;
}

void HtmlReader::read_text(std::size_t offset, std::size_t end, bool has_references) {
  out_.syntax = Syntax::html_text;
  while (offset < end) {
    const std::size_t metachar = metachars_.find_next(offset, end);
    out_.add_literal(make_range(offset, metachar));
    if (metachar == end) break;
    offset = html_[metachar] == '&' && has_references ? read_ampersand(metachar) : read_control(metachar);
  }
  out_.syntax = Syntax::html;
}

bool HtmlReader::has_tag_name(std::size_t offset, std::string_view name) const {
  return has_literal_ignoring_case(html_, offset, name) &&
         is_name_terminator(peek_byte(html_, offset + name.size()));
}

std::size_t HtmlReader::find_end_tag(std::size_t offset, std::string_view name) const {
  for (std::size_t iteration = 0; (offset = skip_past(html_, offset, "</")) != kNoMatch;
       poll_interrupts(iteration++)) {
    if (has_tag_name(offset, name)) return offset - 2;
  }
  return html_.size();
}

// After "<!--", a script may contain "<script>", and the matching "</script>" does not end the element.
std::size_t HtmlReader::find_script_end(std::size_t offset) const {
  enum { plain, escaped, double_escaped } state = plain;
  for (std::size_t iteration = 0;; ++offset, poll_interrupts(iteration++)) {
    offset = state == plain ? html_.find('<', offset)
                            : skip_while(html_, offset, [](char byte) { return byte != '<' && byte != '>'; });
    if (offset >= html_.size()) return html_.size();
    if (html_[offset] == '>') {
      if (has_literal(html_, offset - 2, "--")) state = plain;
    } else if (has_tag_name(offset, "</script")) {
      if (state != double_escaped) return offset;
      state = escaped;
    } else if (state == plain && has_literal(html_, offset, "<!--")) {
      state = escaped;
    } else if (state == escaped && has_tag_name(offset, "<script")) {
      state = double_escaped;
    }
  }
}

}  // namespace wordfilter::markup
