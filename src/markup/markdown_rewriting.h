// Checks that replacing text in a Markdown source preserves its markup.
//
// Escaping is not enough, since a delimiter depends on the adjacent characters: a**b** has emphasis, and
// a**\*** has none. So the caller parses a doubtful result again, and pads the replacement if it differs.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "markup/visible_text.h"

namespace wordfilter::markup::markdown {

// Whether white space or sentence punctuation separates `range` from all possible markup.
bool is_isolated(std::string_view source, ByteRange range);

// Whether replacing `range` by `text` could undo emphasis in some renderers only. Next to a delimiter,
// CommonMark 0.31 treats a symbol such as █ as punctuation, and GitHub as a letter.
bool renderers_may_disagree(std::string_view source, ByteRange range, std::string_view text);

// Whether `code` may be what keeps text from being markup, as the space does in "[a](b c)".
bool may_prevent_markup(char32_t code);

// `result` is `source` with the sorted ranges `replaced` rewritten.
bool has_same_markup(std::string_view source, std::span<const ByteRange> replaced, std::string_view result);

// Returns invisible text of the same Flank as the first or last character of `range`, or "" next to a space.
std::string_view get_left_padding(std::string_view source, ByteRange range);
std::string_view get_right_padding(std::string_view source, ByteRange range);

}  // namespace wordfilter::markup::markdown
