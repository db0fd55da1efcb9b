#include "markup/markdown_syntax.h"

#include <unicode/stringoptions.h>
#include <unicode/ustring.h>

#include "base/bytes.h"
#include "base/interruptible.h"
#include "markup/html_tables.h"
#include "markup/scanning.h"

namespace wordfilter::markup::markdown {
namespace {

constexpr std::size_t kMaxLabelSize = 1000;

// The specification allows a limit, without which "[a](b[a](b..." would take quadratic time.
constexpr int kMaxParentheses = 32;

bool is_escape(std::string_view text, std::size_t offset) {
  return text[offset] == '\\' && is_ascii_punctuation(peek_byte(text, offset + 1));
}

constexpr bool is_space_or_ascii_control(char byte) {
  return static_cast<uint8_t>(byte) <= ' ' || byte == 0x7F;
}

// Skips from the opening delimiter at `offset` past `closer`. Fails at an unescaped byte of `forbidden`.
std::size_t skip_enclosed(std::string_view text, std::size_t offset, char closer,
                          std::string_view forbidden) {
  for (std::size_t iteration = 0; ++offset < text.size() && !is_one_of(text[offset], forbidden);
       poll_interrupts(iteration++)) {
    if (text[offset] == closer) return offset + 1;
    offset += is_escape(text, offset);
  }
  return kNoMatch;
}

// The destination may be empty.
std::size_t skip_destination(std::string_view text, std::size_t offset) {
  if (peek_byte(text, offset) == '<') return skip_enclosed(text, offset, '>', "<\n\r");
  int depth = 0;
  for (std::size_t iteration = 0; offset < text.size() && !is_space_or_ascii_control(text[offset]);
       ++offset, poll_interrupts(iteration++)) {
    if (text[offset] == '(' && ++depth > kMaxParentheses) return kNoMatch;
    if (text[offset] == ')' && depth-- == 0) return offset;
    offset += is_escape(text, offset);
  }
  return depth == 0 ? offset : kNoMatch;
}

// `space` is the offset of the white space that must precede the title.
std::size_t skip_title(std::string_view text, std::size_t space) {
  const std::size_t offset = skip_while(text, space, is_ascii_space);
  const char opener = peek_byte(text, offset);
  if (offset == space || !is_one_of(opener, "\"'(")) return kNoMatch;
  return opener == '(' ? skip_enclosed(text, offset, ')', "(") : skip_enclosed(text, offset, opener, "");
}

// Skips to the text of the next line. Fails unless the rest of this line is blank.
std::size_t skip_rest_of_line(std::string_view text, std::size_t offset) {
  offset = skip_while(text, offset, is_blank);
  return offset == text.size() || is_line_end(text[offset]) ? skip_while(text, offset, is_ascii_space)
                                                            : kNoMatch;
}

// Skips the part of a definition after its label.
std::size_t skip_definition(std::string_view text, std::size_t offset) {
  if (peek_byte(text, offset) != ':') return kNoMatch;
  offset = skip_while(text, offset + 1, is_ascii_space);
  const std::size_t destination_end = skip_destination(text, offset);
  if (destination_end <= offset) return kNoMatch;
  const std::size_t title_end = skip_title(text, destination_end);
  const std::size_t end = title_end != kNoMatch ? skip_rest_of_line(text, title_end) : kNoMatch;
  return end != kNoMatch ? end : skip_rest_of_line(text, destination_end);
}

// The hash ignores case and collapses white space.
uint64_t hash_label(std::string_view label) {
  // Case folding can expand one character to three.
  constexpr auto kCapacity = static_cast<int32_t>(3 * kMaxLabelSize);
  UChar buffer[kCapacity];
  UChar folded[kCapacity];
  int32_t size = 0;
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8Lenient(buffer, kCapacity, &size, label.data(), static_cast<int32_t>(label.size()), &status);
  size = u_strFoldCase(folded, kCapacity, buffer, size, U_FOLD_CASE_DEFAULT, &status);

  std::size_t length = 0;
  bool follows_space = false;
  for (int32_t offset = 0; offset < size; ++offset) {
    if (folded[offset] <= ' ' && is_ascii_space(static_cast<char>(folded[offset]))) {
      follows_space = length > 0;
      continue;
    }
    if (std::exchange(follows_space, false)) buffer[length++] = ' ';
    buffer[length++] = folded[offset];
  }
  return hash_bytes({reinterpret_cast<const char*>(buffer), length * sizeof(UChar)});
}

std::size_t skip_uri(std::string_view text, std::size_t offset) {
  const std::size_t colon = skip_while(
      text, offset, [](char byte) { return is_ascii_alphanumeric(byte) || is_one_of(byte, "+.-"); });
  if (!is_ascii_letter(peek_byte(text, offset)) || colon - offset < 2 || colon - offset > 32 ||
      peek_byte(text, colon) != ':')
    return kNoMatch;
  return skip_while(text, colon,
                    [](char byte) { return !is_space_or_ascii_control(byte) && !is_one_of(byte, "<>"); });
}

std::size_t skip_email_address(std::string_view text, std::size_t offset) {
  std::size_t end = skip_while(text, offset, [](char byte) {
    return is_ascii_alphanumeric(byte) || is_one_of(byte, ".!#$%&'*+/=?^_`{|}~-");
  });
  if (end == offset || peek_byte(text, end) != '@') return kNoMatch;
  do {
    poll_interrupts();
    offset = end + 1;
    end = skip_while(text, offset, [](char byte) { return is_ascii_alphanumeric(byte) || byte == '-'; });
    if (end == offset || end - offset > 63 || text[offset] == '-' || text[end - 1] == '-') return kNoMatch;
  } while (peek_byte(text, end) == '.');
  return end;
}

}  // namespace

std::size_t skip_label(std::string_view text, std::size_t offset) {
  if (peek_byte(text, offset) != '[') return kNoMatch;
  return skip_enclosed(text.substr(0, offset + kMaxLabelSize + 2), offset, ']', "[");
}

std::size_t skip_inline_target(std::string_view text, std::size_t offset) {
  if (peek_byte(text, offset) != '(') return kNoMatch;
  offset = skip_destination(text, skip_while(text, offset + 1, is_ascii_space));
  if (offset == kNoMatch) return kNoMatch;
  offset = skip_while(text, std::max(offset, skip_title(text, offset)), is_ascii_space);
  return peek_byte(text, offset) == ')' ? offset + 1 : kNoMatch;
}

std::size_t skip_autolink(std::string_view text, std::size_t offset) {
  const std::size_t end = std::max(skip_uri(text, offset + 1), skip_email_address(text, offset + 1));
  return end != kNoMatch && peek_byte(text, end) == '>' ? end + 1 : kNoMatch;
}

std::size_t LinkDefinitions::read(std::string_view text, std::size_t offset) {
  while (const std::size_t label_end = skip_label(text, offset)) {
    poll_interrupts();
    const std::size_t end = skip_definition(text, label_end);
    if (end == kNoMatch || skip_while(text, offset + 1, is_ascii_space) == label_end - 1) break;
    append(hashes_, hash_label(text.substr(offset + 1, label_end - offset - 2)));
    offset = end;
  }
  return offset;
}

void LinkDefinitions::sort() { sort_interruptible(hashes_); }

bool LinkDefinitions::contains(std::string_view label) const {
  return !hashes_.empty() && label.size() <= kMaxLabelSize &&
         std::binary_search(hashes_.begin(), hashes_.end(), hash_label(label));
}

namespace {

constexpr std::string_view kCommentEnds[] = {"", "", "-->", "?>", ">", "]]>"};

std::size_t skip_tag_name(std::string_view text, std::size_t offset) {
  if (!is_ascii_letter(peek_byte(text, offset))) return offset;
  return skip_while(text, offset, [](char byte) { return is_ascii_alphanumeric(byte) || byte == '-'; });
}

// `space` is the offset of the white space that must precede the attribute.
std::size_t skip_attribute(std::string_view text, std::size_t space) {
  std::size_t offset = skip_while(text, space, is_ascii_space);
  if (offset == space ||
      !(is_ascii_letter(peek_byte(text, offset)) || is_one_of(peek_byte(text, offset), "_:")))
    return kNoMatch;
  const std::size_t name_end = skip_while(
      text, offset, [](char byte) { return is_ascii_alphanumeric(byte) || is_one_of(byte, "_.:-"); });
  offset = skip_while(text, name_end, is_ascii_space);
  if (peek_byte(text, offset) != '=') return name_end;
  offset = skip_while(text, offset + 1, is_ascii_space);
  if (is_one_of(peek_byte(text, offset), "\"'")) return skip_past(text, offset + 1, text.substr(offset, 1));
  const std::size_t end = skip_while(
      text, offset, [](char byte) { return !is_ascii_space(byte) && !is_one_of(byte, "\"'=<>`"); });
  return end > offset ? end : kNoMatch;
}

const Element& read_element_name(std::string_view text, std::size_t offset, std::size_t& end) {
  end = skip_tag_name(text, offset);
  return find_element(text, std::min(offset, text.size()), std::min(end, text.size()));
}

}  // namespace

std::size_t skip_tag(std::string_view text, std::size_t offset) {
  const bool opens = peek_byte(text, offset + 1) != '/';
  const std::size_t name = offset + (opens ? 1 : 2);
  offset = skip_tag_name(text, name);
  if (offset == name) return kNoMatch;
  for (std::size_t end = 0, iteration = 0; opens && (end = skip_attribute(text, offset)) != kNoMatch;
       offset = end) {
    poll_interrupts(iteration++);
  }
  offset = skip_while(text, offset, is_ascii_space);
  offset += opens && peek_byte(text, offset) == '/';
  return peek_byte(text, offset) == '>' ? offset + 1 : kNoMatch;
}

int get_comment_kind(std::string_view text, std::size_t offset) {
  if (has_literal(text, offset, "<!--")) return 2;
  if (has_literal(text, offset, "<?")) return 3;
  if (has_literal(text, offset, "<!") && is_ascii_letter(peek_byte(text, offset + 2))) return 4;
  return has_literal(text, offset, "<![CDATA[") ? 5 : 0;
}

std::size_t skip_comment(std::string_view text, std::size_t offset, int kind) {
  return skip_past(text, offset + 2, kCommentEnds[kind]);
}

int get_html_block_kind(std::string_view line) {
  if (const int kind = get_comment_kind(line, 0)) return kind;
  const bool opens = peek_byte(line, 1) != '/';
  std::size_t end = 0;
  const int kind = read_element_name(line, opens ? 1 : 2, end).markdown_block;
  const bool name_ends = end == line.size() || is_blank(line[end]) || line[end] == '>';
  if (kind == 1 && opens && name_ends) return kind;
  if (kind == kKnownTagBlock && (name_ends || has_literal(line, end, "/>"))) return kind;
  end = skip_tag(line, 0);
  return end != kNoMatch && skip_while(line, end, is_blank) == line.size() ? kAnyTagBlock : 0;
}

bool ends_html_block(std::string_view line, int kind) {
  if (kind >= kKnownTagBlock) return false;
  if (kind > 1) return skip_past(line, 0, kCommentEnds[kind]) != kNoMatch;
  for (std::size_t offset = 0, iteration = 0; (offset = skip_past(line, offset, "</")) != kNoMatch;
       poll_interrupts(iteration++)) {
    if (read_element_name(line, offset, offset).markdown_block == 1 && peek_byte(line, offset) == '>')
      return true;
  }
  return false;
}

}  // namespace wordfilter::markup::markdown
