// Extracts the visible text of HTML in one pass. It follows the standard's tokenizer, and builds no tree.
//
// https://html.spec.whatwg.org/multipage/parsing.html#tokenization
#pragma once

#include <cstddef>
#include <string_view>

#include "markup/builder.h"
#include "markup/html_tables.h"
#include "markup/scanning.h"

namespace wordfilter::markup {

class HtmlReader {
 public:
  HtmlReader(std::string_view source, MarkupBuilder& out)
      : source_(source), out_(out), metachars_(source, MetacharSet::html) {}

  // The Markdown reader calls this for each tag and HTML block. Elements stay open between calls.
  void read(ByteRange fragment);

  // Closes any open element that hides its content, such as a script.
  void close_hidden();

 private:
  struct TagEnd {
    std::size_t end;  // or kNoMatch
    bool is_self_closing;
  };

  // Each of these takes the offset of a construct, and returns the offset after it.
  std::size_t read_ampersand(std::size_t offset);
  std::size_t read_control(std::size_t offset);
  std::size_t read_angle_bracket(std::size_t offset);
  std::size_t read_tag(std::size_t offset, bool opens);
  std::size_t read_raw_content(std::size_t offset);
  std::size_t skip_comment(std::size_t offset) const;
  std::size_t skip_through(std::size_t offset, std::string_view terminator) const;
  TagEnd skip_attributes(std::size_t offset) const;

  void read_text(std::size_t offset, std::size_t end, bool has_references);
  void apply_tag(const Element& element, ByteRange tag, std::string_view name, bool opens,
                 bool is_self_closing);
  void set_raw_element(const Element* element);
  bool has_tag_name(std::size_t offset, std::string_view name) const;
  std::size_t find_end_tag(std::size_t offset, std::string_view name) const;
  std::size_t find_script_end(std::size_t offset) const;

  std::string_view source_;
  std::string_view html_;  // the source, truncated at the end of the current fragment
  MarkupBuilder& out_;
  MetacharScanner metachars_;
  const Element* raw_element_ = nullptr;  // the open element that cannot contain tags, if any
  bool in_link_ = false;
  int preformatted_depth_ = 0, hidden_depth_ = 0, foreign_depth_ = 0;
};

}  // namespace wordfilter::markup
