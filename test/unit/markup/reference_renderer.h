// Renders a source with parsers that share no code with ours: Gumbo and cmark-gfm.
#pragma once

#include <string>
#include <string_view>

#include "markup/format.h"

namespace wordfilter::test {

struct Page {
  std::string text;       // the visible text, after remove_white_space()
  std::string structure;  // everything else: tags, attributes, comments, scripts and code
  std::string names;      // of the elements and attributes
  int parse_error_count = 0;
};

Page render_page(std::string_view source, markup::Format format);

// Also removes soft hyphens.
std::string remove_white_space(std::string_view text);

}  // namespace wordfilter::test
