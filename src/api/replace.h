// replace_terms: replaces each match with a template, such as <a href="/p/{key}">{matched}</a>. An element
// that crosses the edge of a match is split there, so that well-nested markup stays well nested.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "api/rewriter.h"
#include "api/search.h"
#include "markup/rewriting.h"

namespace wordfilter::api {

// The template is trusted markup and {matched} is the source's own text. The other values are escaped.
class Template {
 public:
  struct Replacement {
    ByteRange range;  // of the visible text
    std::string_view term;
    std::string_view key;
    std::string_view category;
  };

  // Points into `pattern`. Throws if that names an unknown field.
  Template(std::string_view pattern, markup::Format format);

  bool uses_key() const;

  // The matches that may be replaced: those outside links, and outside elements that can't hold the
  // template's tags.
  Vector<const Match*> select_replaceable(const VisibleText& visible, std::span<const Match> matches) const;

  // `visible` must list its tags, and the replacements come in order.
  std::string_view apply(const VisibleText& visible, std::span<const Replacement> replacements,
                         const Allocate& allocate, bool has_soft_hyphen = true) const;

 private:
  class Writer;

  enum class Field : uint8_t { none, matched, term, key, category };

  // Literal text of the template, and the field that follows it.
  struct Part {
    std::string_view text;
    Field field;
    bool in_tag;
    markup::Spaces spaces;
  };

  static Field parse_field(std::string_view pattern, std::size_t& offset);

  SmallVector<Part, 8> parts_;
  bool has_tags_ = false;
};

// Where entries share a spelling, the one with the lowest key fills in `pattern`. With `first_only`, only the
// first match of each key is replaced, or of each term if it has no key.
void replace_terms(const Search& search, const Document& document, const Template& pattern, bool first_only,
                   DocumentEditor& editor);

}  // namespace wordfilter::api
