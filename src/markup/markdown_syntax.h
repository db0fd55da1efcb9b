// Recognizers for CommonMark's links and raw HTML, which both parsing phases use. Each skip_ function returns
// the offset after its construct, or kNoMatch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/containers.h"

namespace wordfilter::markup::markdown {

// [label]
std::size_t skip_label(std::string_view text, std::size_t offset);

// (destination "title")
std::size_t skip_inline_target(std::string_view text, std::size_t offset);

// <https://example.org> or <ada@example.org>
std::size_t skip_autolink(std::string_view text, std::size_t offset);

// The labels of a document's link reference definitions.
class LinkDefinitions {
 public:
  // Adds the definitions at `offset`, the start of a paragraph that ends with `text`. Returns the offset
  // after them.
  std::size_t read(std::string_view text, std::size_t offset);

  // Must be called between the last read() and the first contains().
  void sort();

  // `label` excludes its brackets.
  bool contains(std::string_view label) const;

 private:
  Vector<uint64_t> hashes_;
};

// Skips a start or end tag. CommonMark is stricter than a browser, and treats a malformed tag as text.
std::size_t skip_tag(std::string_view text, std::size_t offset);

// The specification numbers seven kinds of HTML block. Kinds 2 to 5 (comments, processing instructions,
// declarations and CDATA) can also be inline. Kinds 6 and 7 end at a blank line.
inline constexpr int kKnownTagBlock = 6;
inline constexpr int kAnyTagBlock = 7;

// Returns the kind, from 2 to 5, of the construct at `offset`, or 0.
int get_comment_kind(std::string_view text, std::size_t offset);
std::size_t skip_comment(std::string_view text, std::size_t offset, int kind);

// Returns the kind of HTML block that `line` starts, or 0.
int get_html_block_kind(std::string_view line);
bool ends_html_block(std::string_view line, int kind);

}  // namespace wordfilter::markup::markdown
