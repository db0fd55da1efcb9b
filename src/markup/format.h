// The formats of a text, and the syntaxes that apply within them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace wordfilter::markup {

enum class Format : uint8_t { text, html, markdown, identifier };

// In the order of Format.
inline constexpr auto kFormatNames =
    std::to_array<std::string_view>({"text", "html", "markdown", "identifier"});

// The syntax at one offset of a source. Markdown can embed HTML.
enum class Syntax : uint8_t {
  plain,
  html,
  html_text,  // as in <title>: character references, but no tags
  markdown,
};

}  // namespace wordfilter::markup
