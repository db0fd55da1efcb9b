// Lookups in the HTML standard's tables of elements and of character references.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "markup/format.h"

namespace wordfilter::markup {

// The effect of an element on the text around it and inside it.
enum class ElementRole : uint8_t {
  phrasing,  // inline; the role of unknown elements
  empty,     // inline, with no end tag
  link,
  line_break,
  block,
  preformatted,
  hidden,          // its content is parsed, but not rendered
  foreign,         // SVG or MathML
  hidden_raw,      // contains no tags, and is not rendered
  script,          // like hidden_raw, with its own rule for the end tag
  visible_raw,     // contains neither tags nor character references
  visible_rcdata,  // contains character references, but no tags
  plaintext,       // raw to the end of the source
};

struct Element {
  char name[11];
  ElementRole role;
  uint8_t markdown_block = 0;  // the kind of HTML block that it starts in CommonMark: 1, 6, or 0 for none
};

// Looks up the name source[begin, end), ignoring case. An unlisted element has an empty name.
const Element& find_element(std::string_view source, std::size_t begin, std::size_t end);

// A decoded character reference, such as &eacute; or &#233;.
struct Reference {
  std::string_view text() const { return {bytes.data(), size}; }
  void append(const char* source, std::size_t byte_count);

  std::size_t end;  // in the source
  std::array<char, 7> bytes{};
  uint8_t size = 0;
};

// Decodes the reference whose ampersand is at `offset`. Unlike Markdown, HTML allows a missing semicolon.
std::optional<Reference> read_reference(std::string_view source, std::size_t offset, Syntax syntax);

}  // namespace wordfilter::markup
