// The first phase of CommonMark: reads the source line by line, and finds the leaf blocks that hold text.
// It supports GitHub's tables.
//
// https://spec.commonmark.org/0.31.2/#phase-1-block-structure
#pragma once

#include <string_view>

#include "markup/markdown_syntax.h"
#include "markup/visible_text.h"

namespace wordfilter::markup::markdown {

// A paragraph, a heading, a table cell or an HTML block.
struct Leaf {
  ByteRange source;
  bool is_html;
};

struct Blocks {
  explicit Blocks(std::string_view original);
  Blocks(const Blocks&) = delete;

  // The source, with the ">" markers of continuation lines replaced by spaces, so that each leaf is one
  // range.
  std::string_view source;
  SmallVector<Leaf, 16> leaves;
  LinkDefinitions definitions;
  String unquoted;  // owns `source`, if that differs from the original
};

}  // namespace wordfilter::markup::markdown
