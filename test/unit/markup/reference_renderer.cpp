#include "reference_renderer.h"

#include <cmark-gfm-core-extensions.h>
#include <cmark-gfm.h>
#include <gumbo.h>

#include <cstdlib>
#include <span>

namespace wordfilter::test {
namespace {

// Code and autolinks are not visible text. Replaces each by a delimited hash, which render_page() moves to
// the structure.
void mark_excluded_nodes(cmark_node* document) {
  cmark_iter* nodes = cmark_iter_new(document);
  while (cmark_iter_next(nodes) != CMARK_EVENT_DONE) {
    cmark_node* node = cmark_iter_get_node(nodes);
    cmark_node* parent = cmark_node_parent(node);
    const cmark_node_type type = cmark_node_get_type(node);
    const bool is_address = type == CMARK_NODE_TEXT && cmark_node_get_type(parent) == CMARK_NODE_LINK &&
                            std::string_view(cmark_node_get_url(parent)).starts_with("auto:");
    if (type != CMARK_NODE_CODE && type != CMARK_NODE_CODE_BLOCK && !is_address) continue;
    const std::size_t hash = std::hash<std::string_view>()(cmark_node_get_literal(node));
    cmark_node_set_literal(node, ("\uE000" + std::to_string(hash) + "\uE001").c_str());
  }
  cmark_iter_free(nodes);
}

std::string render_markdown(std::string_view markdown) {
  cmark_gfm_core_extensions_ensure_registered();
  cmark_parser* parser = cmark_parser_new(CMARK_OPT_UNSAFE);
  for (const char* name : {"table", "strikethrough"}) {
    cmark_parser_attach_syntax_extension(parser, cmark_find_syntax_extension(name));
  }
  cmark_parser_feed(parser, markdown.data(), markdown.size());
  cmark_node* document = cmark_parser_finish(parser);
  mark_excluded_nodes(document);
  char* rendered = cmark_render_html(document, CMARK_OPT_UNSAFE, cmark_parser_get_syntax_extensions(parser));
  std::string html = rendered;
  std::free(rendered);
  cmark_node_free(document);
  cmark_parser_free(parser);
  return html;
}

template <class T>
std::span<T*> get_items(const GumboVector& vector) {
  return {reinterpret_cast<T**>(vector.data), vector.length};
}

void append_node(Page& page, const GumboNode& node, bool is_visible) {
  if (node.type == GUMBO_NODE_DOCUMENT) {
    for (const GumboNode* child : get_items<GumboNode>(node.v.document.children))
      append_node(page, *child, true);
  } else if (node.type == GUMBO_NODE_ELEMENT || node.type == GUMBO_NODE_TEMPLATE) {
    const GumboElement& element = node.v.element;
    page.structure += std::string("<") + gumbo_normalized_tagname(element.tag);
    page.names += std::string("<") + gumbo_normalized_tagname(element.tag);
    for (const GumboAttribute* attribute : get_items<GumboAttribute>(element.attributes)) {
      page.names += std::string(" ") + attribute->name;
      page.structure += std::string(" ") + attribute->name + "=" + attribute->value;
    }
    page.structure += ">";
    is_visible &= element.tag != GUMBO_TAG_SCRIPT && element.tag != GUMBO_TAG_STYLE &&
                  element.tag != GUMBO_TAG_IFRAME && element.tag != GUMBO_TAG_TEMPLATE;
    for (const GumboNode* child : get_items<GumboNode>(element.children))
      append_node(page, *child, is_visible);
    page.structure += "</>";
  } else {
    (is_visible && node.type != GUMBO_NODE_COMMENT ? page.text : page.structure) += node.v.text.text;
  }
}

}  // namespace

Page render_page(std::string_view source, markup::Format format) {
  const std::string html =
      "<!DOCTYPE html><body>" +
      (format == markup::Format::markdown ? render_markdown(source) : std::string(source));
  GumboOutput* output = gumbo_parse_with_options(&kGumboDefaultOptions, html.data(), html.size());
  Page page;
  append_node(page, *output->document, true);
  page.parse_error_count = static_cast<int>(output->errors.length);
  gumbo_destroy_output(&kGumboDefaultOptions, output);

  for (std::size_t begin = 0; (begin = page.text.find("\uE000")) != std::string::npos;) {
    const std::size_t size = page.text.find("\uE001") + std::string_view("\uE001").size() - begin;
    page.structure += page.text.substr(begin, size);
    page.text.erase(begin, size);
  }
  page.text = remove_white_space(page.text);
  return page;
}

std::string remove_white_space(std::string_view text) {
  std::string result;
  for (const char byte : text) {
    if (!std::string_view(" \t\n\r\f").contains(byte)) result += byte;
    if (result.ends_with("\u00AD") || result.ends_with("\u00A0")) result.resize(result.size() - 2);
  }
  return result;
}

}  // namespace wordfilter::test
