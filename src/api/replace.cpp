#include "api/replace.h"

#include <string>

#include "api/find.h"
#include "base/error.h"
#include "base/maps.h"
#include "markup/rewriting.h"
#include "markup/scanning.h"

namespace wordfilter::api {
namespace {

using markup::SourceMapSegment;
using markup::Syntax;

// Tracks whether an offset of a template is inside a tag, a link target or quotes, which decides the
// escaping.
class TemplateContext {
 public:
  explicit TemplateContext(markup::Format format) : is_markdown_(format == markup::Format::markdown) {}

  void advance(std::string_view pattern, std::size_t offset) {
    const char byte = pattern[offset];
    if (quote_ != '\0') {
      if (byte == quote_) quote_ = '\0';
    } else if (closing_char_ == '\0') {
      if (byte == '<' && text::is_ascii_letter(markup::peek_byte(pattern, offset + 1))) closing_char_ = '>';
      if (is_markdown_ && byte == ']' && markup::peek_byte(pattern, offset + 1) == '(') closing_char_ = ')';
    } else if (byte == closing_char_) {
      closing_char_ = '\0';
    } else if (byte == '"' || byte == '\'') {
      quote_ = byte;
    }
  }

  bool in_tag() const { return closing_char_ == '>'; }
  markup::Spaces spaces() const {
    return closing_char_ != '\0' && quote_ == '\0' ? markup::Spaces::encode : markup::Spaces::keep;
  }

 private:
  bool is_markdown_;
  char closing_char_ = '\0';  // of the tag or the link's target that is open
  char quote_ = '\0';
};

// Tests whether offsets lie in a bare URL, in linear total time. The offsets must ascend.
class UrlDetector {
 public:
  explicit UrlDetector(std::string_view text) : text_(text) {}

  bool contains(std::size_t offset) {
    std::size_t begin = offset;
    while (begin > last_offset_ && is_url_byte(text_[begin - 1])) --begin;
    const std::string_view before = text_.substr(begin, offset - begin);
    is_in_url_ = (is_in_url_ && begin == last_offset_) ||
                 markup::skip_past(before, 0, "://") != markup::kNoMatch ||
                 markup::skip_past(before, 0, "www.") != markup::kNoMatch;
    last_offset_ = offset;
    return is_in_url_;
  }

 private:
  static bool is_url_byte(char byte) { return byte > ' ' && byte < 0x7F && !text::is_one_of(byte, "\"<>"); }

  std::string_view text_;
  std::size_t last_offset_ = 0;
  bool is_in_url_ = false;
};

}  // namespace

Template::Template(std::string_view pattern, markup::Format format) {
  TemplateContext context(format);
  std::size_t begin = 0;
  for (std::size_t offset = 0, step = 0; offset < pattern.size(); poll_interrupts(step++)) {
    context.advance(pattern, offset);
    has_tags_ |= context.in_tag();
    if (markup::has_literal(pattern, offset, "{{") || markup::has_literal(pattern, offset, "}}")) {
      parts_.push_back({pattern.substr(begin, offset + 1 - begin), Field::none, false, {}});
      begin = offset += 2;
    } else if (pattern[offset] == '{') {
      const std::string_view before = pattern.substr(begin, offset - begin);
      parts_.push_back({before, parse_field(pattern, offset), context.in_tag(), context.spaces()});
      begin = offset;
    } else {
      ++offset;
    }
  }
  parts_.push_back({pattern.substr(begin), Field::none, false, {}});
}

Template::Field Template::parse_field(std::string_view pattern, std::size_t& offset) {
  constexpr std::pair<std::string_view, Field> kFields[] = {{"{matched}", Field::matched},
                                                            {"{term}", Field::term},
                                                            {"{key}", Field::key},
                                                            {"{category}", Field::category}};
  for (const auto& [name, field] : kFields) {
    if (!markup::has_literal(pattern, offset, name)) continue;
    offset += name.size();
    return field;
  }
  constexpr std::size_t kMaxQuotedLength = 40;
  const std::string_view rest = pattern.substr(offset, kMaxQuotedLength);
  std::size_t end = markup::skip_while(rest, 1, text::is_ascii_alphanumeric);
  end += markup::peek_byte(rest, end) == '}';
  throw Error(ErrorKind::invalid_parameter,
              "unknown field \"" + std::string(rest.substr(0, end)) + "\" in template", "",
              "Use {matched}, {term}, {key} or {category}, and {{ for a brace.");
}

bool Template::uses_key() const {
  return std::any_of(parts_.begin(), parts_.end(), [](const Part& part) { return part.field == Field::key; });
}

Vector<const Match*> Template::select_replaceable(const VisibleText& visible,
                                                  std::span<const Match> matches) const {
  Vector<const Match*> found;
  found.reserve(matches.size());
  UrlDetector urls(visible.text());
  for (const Match& match : matches) {
    poll_interrupts(&match - matches.data());
    bool is_replaceable = !urls.contains(match.begin);
    visible.for_each_segment(get_match_range(match), [&](const SourceMapSegment& segment) {
      is_replaceable &= !segment.in_link && !(has_tags_ && segment.syntax == Syntax::html_text);
    });
    if (is_replaceable) found.push_back(&match);
  }
  return found;
}

class Template::Writer {
 public:
  Writer(const Template& pattern, const VisibleText& visible, std::span<const Replacement> replacements,
         bool has_soft_hyphen)
      : parts_(pattern.parts_.data(), pattern.parts_.size()),
        visible_(visible),
        replacements_(replacements),
        has_soft_hyphen_(has_soft_hyphen) {}

  void operator()(Rewriter& out) {
    markup::TagList start_tags;
    for (const Replacement& replacement : replacements_) {
      out.check_size();
      markup::BalancedRange balanced(visible_, visible_.get_source_range(replacement.range));
      if (balanced.source.begin < out.position()) continue;  // two matches share a character reference
      const Syntax syntax = visible_.get_syntax(replacement.range.begin);
      write_between(out, start_tags, balanced.source.begin, balanced.end_tags);
      const bool would_join = syntax == Syntax::markdown && joins_template(balanced.source.begin);
      out.replace(balanced.source, syntax);
      if (would_join) out.write(choose_separator(balanced.source.begin));
      for (const Part& part : parts_) {
        poll_interrupts();
        out.write(part.text);
        write_field(out, part, replacement, balanced, syntax);
      }
      start_tags = std::move(balanced.start_tags);
    }
    write_between(out, start_tags, visible_.source().size(), {});
  }

 private:
  // Puts the tags of split elements around the source up to `end`. White space stays outside them, since
  // emphasis can neither begin nor end with it.
  void write_between(Rewriter& out, const markup::TagList& start_tags, std::size_t end,
                     const markup::TagList& end_tags) const {
    if (start_tags.empty() && end_tags.empty()) return;
    const std::string_view source = visible_.source().substr(0, end);
    const std::size_t begin = markup::skip_while(source, out.position(), markup::is_ascii_space);
    const std::size_t empty_elements = begin == end ? std::min(start_tags.size(), end_tags.size()) : 0;
    if (start_tags.size() > empty_elements) out.copy_to(begin);
    for (std::size_t index = start_tags.size(); index-- > empty_elements; poll_interrupts(index))
      out.write(start_tags[index]);
    if (end_tags.size() == empty_elements) return;
    while (end > out.position() && markup::is_ascii_space(source[end - 1])) poll_interrupts(--end);
    out.copy_to(end);
    for (std::size_t index = empty_elements; index < end_tags.size(); poll_interrupts(index++))
      out.write(end_tags[index]);
  }

  // A "!" would make an image of the template's link, and a backslash would escape its first character.
  bool joins_template(std::size_t offset) const {
    const char previous = offset > 0 ? visible_.source()[offset - 1] : ' ';
    return previous == '\\' || (previous == '!' && parts_.front().text.starts_with('['));
  }

  // Invisible text to put between the source before `offset` and a template that it would join.
  std::string_view choose_separator(std::size_t offset) const {
    if (has_soft_hyphen_) return markup::kSoftHyphen;
    const std::string_view before = visible_.source().substr(0, offset);
    const std::size_t backslash_count = offset - (before.find_last_not_of('\\') + 1);
    return backslash_count % 2 == 1 ? "\\" : "&shy;";
  }

  void write_field(Rewriter& out, const Part& part, const Replacement& replacement,
                   const markup::BalancedRange& balanced, Syntax syntax) {
    if (part.field == Field::none) return;
    if (part.field == Field::matched) {
      out.write(balanced.prefix);
      out.write(balanced.source.slice(visible_.source()));
      return out.write(balanced.suffix);
    }
    const std::string_view value = part.field == Field::term  ? replacement.term
                                   : part.field == Field::key ? replacement.key
                                                              : replacement.category;
    if (syntax == Syntax::plain) return out.write(value);
    escaped_.clear();
    markup::append_escaped(escaped_, value, part.in_tag ? Syntax::html : syntax, part.spaces);
    out.write(escaped_);
  }

  std::span<const Part> parts_;
  const VisibleText& visible_;
  std::span<const Replacement> replacements_;
  bool has_soft_hyphen_;
  String escaped_;
};

std::string_view Template::apply(const VisibleText& visible, std::span<const Replacement> replacements,
                                 const Allocate& allocate, bool has_soft_hyphen) const {
  return Rewriter::rewrite(visible.source(), allocate, Writer(*this, visible, replacements, has_soft_hyphen));
}

void replace_terms(const Search& search, const Document& document, const Template& pattern, bool first_only,
                   DocumentEditor& editor) {
  const bool uses_key = pattern.uses_key();
  HashMap<std::string_view, std::string_view> formatted_keys;  // of the keys seen so far
  HashMap<std::string_view, bool> seen_keyless_terms;
  const auto replace_in_string = [&](const StringMatches& found) {
    EntrySorter sorter(search.dictionary);
    Vector<Template::Replacement> replacements;
    for (const Match* match : pattern.select_replaceable(found.visible, found.matches)) {
      poll_interrupts();
      const EntryRef entry = sorter.get_sorted_entries(*match).front();
      std::string_view formatted_key;
      if (const auto key = entry.key(); key && (uses_key || first_only)) {
        const auto [cached, is_new] = formatted_keys.try_emplace(*key);
        if (!is_new && first_only) continue;
        if (is_new && uses_key) cached->second = search.dictionary.format_key(*key);
        formatted_key = cached->second;
      } else if (first_only && !seen_keyless_terms.try_emplace(entry.term()).second) {
        continue;
      }
      append(replacements,
             {get_match_range(*match), entry.term(), formatted_key, entry.category().value_or("")});
    }
    const auto allocate = [&](std::size_t size) { return editor.allocate_string(size); };
    editor.replace_string(found.string, pattern.apply(found.visible, as_span(replacements), allocate,
                                                      editor.has_soft_hyphen()));
  };
  search.for_each_matched_string(document, replace_in_string, VisibleText::Tags::list);
}

}  // namespace wordfilter::api
