// Helpers for writing into an HTML or Markdown source: escaping text, and keeping tags balanced.
#pragma once

#include <string_view>

#include "base/containers.h"
#include "markup/format.h"
#include "markup/visible_text.h"

namespace wordfilter::markup {

// Markdown treats the soft hyphen as a letter. Unlike other invisible characters, most encodings have it.
inline constexpr std::string_view kSoftHyphen = "\u00AD";

// A space would end an unquoted attribute, or the target of a Markdown link.
enum class Spaces : bool { keep, encode };

// Appends `text` so that it renders as itself in `syntax`.
void append_escaped(String& out, std::string_view text, Syntax syntax, Spaces spaces = Spaces::keep);

// Appends a numeric character reference, such as &#42;.
void append_reference(String& out, char32_t code);

// Tags as written in the source, the innermost first.
using TagList = SmallVector<std::string_view, 2>;

// Makes a range of a source well nested, so that it can be wrapped in an element or removed. The range grows
// to include the tags that it needs at its edges. Any other element that crosses its boundary is split:
//
//   Conan <b>O'Brien</b>        [Conan <b>O'Brien</b>]
//   Conan <b>O'Brien said</b>   [Conan <b>O'Brien</b>] <b>said</b>
struct BalancedRange {
  // `visible` must list its tags. `range` is in its source.
  BalancedRange(const VisibleText& visible, ByteRange range);

  ByteRange source;
  // `prefix` + `source` + `suffix` is well nested.
  String prefix;
  String suffix;
  // The surrounding text is well nested with `end_tags` before `source`, and `start_tags` after it.
  TagList end_tags;
  TagList start_tags;
};

}  // namespace wordfilter::markup
