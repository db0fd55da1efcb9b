// Extracts the visible text of CommonMark, with GitHub's tables and strikethrough, in linear time.
//
// The Markdown libraries that distributions ship take quadratic time on some inputs and cannot be
// interrupted, which is unacceptable for untrusted text in a server. Nor do they report the offsets of
// delimiters.
#pragma once

#include <string_view>

#include "markup/builder.h"

namespace wordfilter::markup::markdown {

void read(std::string_view source, MarkupBuilder& out);

// The class of a character next to a delimiter run, which decides whether the run can open or close.
enum class Flank : uint8_t { space, punctuation, other };

Flank classify_flank(char32_t code);

}  // namespace wordfilter::markup::markdown
