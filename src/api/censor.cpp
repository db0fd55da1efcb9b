#include "api/censor.h"

#include <algorithm>

#include "base/interruptible.h"
#include "markup/markdown_inlines.h"
#include "markup/markdown_rewriting.h"
#include "markup/rewriting.h"
#include "markup/scanning.h"
#include "text/utf8.h"

namespace wordfilter::api {
namespace {

namespace markdown = markup::markdown;
using markup::SourceMapSegment;
using markup::Syntax;

bool is_line_break(char32_t code) {
  return (code >= '\n' && code <= '\r') || code == U'\u0085' || code == U'\u2028' || code == U'\u2029';
}

bool is_printable_ascii(std::string_view text, const Match& match) {
  for (std::size_t offset = match.begin; offset < match.end; offset += 8) {
    // The subtraction borrows only into later bytes, so it flags no earlier byte falsely.
    const uint64_t bytes = text::load_u64_at(text, offset);
    const uint64_t non_printable = (bytes | (bytes - text::broadcast_byte(' '))) & text::broadcast_byte(0x80);
    if ((non_printable & make_low_mask(8 * (match.end - offset))) != 0) return false;
  }
  return true;
}

// `match` without its first `keep` characters, but with at least its last one.
ByteRange skip_kept_chars(std::string_view text, ByteRange match, std::size_t keep) {
  std::size_t last = match.end;
  text::read_previous_char(text, last);
  std::size_t begin = match.begin;
  for (; keep > 0 && begin < last; --keep) text::read_next_char(text, begin);
  return {static_cast<uint32_t>(begin), match.end};
}

bool is_delimiter(char byte) { return text::is_one_of(byte, "*_~"); }

// The character before the run of Markdown delimiters that ends at `offset`. Empty if there is no such run.
ByteRange find_neighbor_before(std::string_view source, std::size_t offset) {
  std::size_t end = offset;
  while (end > 0 && is_delimiter(source[end - 1])) poll_interrupts(--end);
  std::size_t begin = end;
  if (end > 0 && end < offset) text::read_previous_char(source, begin);
  return {static_cast<uint32_t>(begin), static_cast<uint32_t>(end)};
}

// The character after the run of delimiters that begins at `offset`.
ByteRange find_neighbor_after(std::string_view source, std::size_t offset) {
  const std::size_t begin = markup::skip_while(source, offset, is_delimiter);
  std::size_t end = begin;
  if (begin > offset && begin < source.size()) text::read_next_char(source, end);
  return {static_cast<uint32_t>(begin), static_cast<uint32_t>(end)};
}

// A contiguous range of the source that is replaced with `mask_count` copies of the mask.
struct MaskRun {
  ByteRange source;
  Syntax syntax;
  std::size_t mask_count;
};

}  // namespace

Mask::Mask(std::string_view mask, std::size_t keep)
    : mask_(mask), mask_length_(mask.size() == 1 ? 1 : text::count_chars(mask)), keep_count_(keep) {}

template <class Visit>
void Mask::for_each_run(const VisibleText& visible, const Match& match, bool is_padded, Visit&& visit) const {
  const ByteRange range = keep_count_ == 0
                              ? get_match_range(match)
                              : skip_kept_chars(visible.text(), get_match_range(match), keep_count_);
  bool is_first = true;
  const auto add = [&](ByteRange source, Syntax syntax, std::size_t char_count) {
    if (char_count > 0)
      visit(MaskRun{source, syntax, mask_length_ == 1 ? char_count : std::exchange(is_first, false)});
  };
  visible.for_each_segment(range, [&](const SourceMapSegment& segment) {
    if (segment.kind == SourceMapSegment::Kind::layout) return;
    if (segment.kind == SourceMapSegment::Kind::encoded)
      return add(segment.source, segment.syntax, text::count_chars(segment.text.slice(visible.text())));
    uint32_t begin = segment.source.begin;
    std::size_t char_count = 0;
    for (std::size_t offset = begin; offset < segment.source.end; poll_interrupts(char_count)) {
      const auto char_begin = static_cast<uint32_t>(offset);
      const char32_t code = text::read_next_char(visible.source(), offset);
      if (is_line_break(code) || (is_padded && markdown::may_prevent_markup(code))) {
        add({begin, char_begin}, segment.syntax, std::exchange(char_count, 0));
        begin = offset;
      } else {
        ++char_count;
      }
    }
    add({begin, segment.source.end}, segment.syntax, char_count);
  });
}

class Mask::Writer {
 public:
  // See markup/markdown_rewriting.h.
  enum class Padding : uint8_t {
    off,
    soft_hyphen,
    // For an encoding without the soft hyphen. The mask gets &shy;, which is punctuation to a delimiter, so a
    // letter on the delimiter's other side becomes a character reference too.
    references,
    letter,  // where that still changes the markup
  };

  Writer(const Mask& mask, const VisibleText& visible, std::span<const Match> matches, Padding padding)
      : mask_(mask),
        visible_(visible),
        matches_(matches),
        padding_(padding),
        is_padded_(padding != Padding::off) {}

  void operator()(Rewriter& out) {
    labels_ = visible_.labels();
    replaced_.clear();
    for (std::size_t i = 0; i < matches_.size(); ++i) {
      poll_interrupts(i);
      mask_.for_each_run(visible_, matches_[i], is_padded_, [&](const MaskRun& run) {
        if (run.source.begin < out.position()) return;  // matches share a span, or a character reference
        if (visible_.format() == markup::Format::markdown) return write_in_markdown(out, run);
        out.replace(run.source, run.syntax);
        out.repeat(get_escaped_mask(run.syntax), run.mask_count);
      });
    }
    encode_neighbor(out, std::exchange(next_neighbor_, {}), UINT32_MAX);
    restore_labels(out, visible_.source().size());
  }

  // `result` is the output of this writer, for a Markdown source.
  bool needs_padding(std::string_view result) const {
    const std::string_view mask = mask_.mask_;
    const std::string_view source = visible_.source();
    // A digit could begin an ordered list item.
    const bool may_differ = touches_markup_ || mask.empty() || text::is_ascii_digit(mask.front()) ||
                            (masks_metachars_ && !all_of_interruptible(source, [](char byte) {
                               return byte != '[' && byte != '<' && byte != '|';
                             }));
    return is_ambiguous_ || (may_differ && !keeps_markup(result));
  }

  bool keeps_markup(std::string_view result) const {
    return markdown::has_same_markup(visible_.source(), as_span(replaced_), result);
  }

 private:
  void write_in_markdown(Rewriter& out, const MaskRun& run) {
    const std::string_view source = visible_.source();
    touches_markup_ |= !markdown::is_isolated(source, run.source);
    is_ambiguous_ |= markdown::renderers_may_disagree(source, run.source, mask_.mask_);
    const std::string_view hidden = run.source.slice(source);
    masks_metachars_ |= !all_of_interruptible(hidden, std::not_fn(markdown::may_prevent_markup));
    append(replaced_, run.source);
    encode_neighbor(out, std::exchange(next_neighbor_, {}), run.source.begin);
    restore_labels(out, run.source.begin);
    if (padding_ == Padding::references && run.syntax == Syntax::markdown) {
      encode_neighbor(out, find_neighbor_before(source, run.source.begin), run.source.begin);
      next_neighbor_ = find_neighbor_after(source, run.source.end);
    }
    out.replace(run.source, run.syntax);
    if (is_padded_) write_padding(out, markdown::get_left_padding(source, run.source));
    out.repeat(get_escaped_mask(run.syntax), run.mask_count);
    if (is_padded_ && (run.mask_count == 0 || mask_.mask_.empty())) write_padding(out, markup::kSoftHyphen);
    if (is_padded_) write_padding(out, markdown::get_right_padding(source, run.source));
  }

  void write_padding(Rewriter& out, std::string_view padding) const {
    if (padding == markup::kSoftHyphen && padding_ != Padding::soft_hyphen)
      padding = padding_ == Padding::letter ? "x" : "&shy;";
    out.write(padding);
  }

  // Writes `neighbor` as a character reference, if it is a letter that lies between the output and `limit`.
  void encode_neighbor(Rewriter& out, ByteRange neighbor, uint32_t limit) const {
    if (neighbor.size() == 0 || neighbor.begin < out.position() || neighbor.end > limit) return;
    std::size_t offset = neighbor.begin;
    const char32_t code = text::read_next_char(visible_.source(), offset);
    if (markdown::classify_flank(code) != markdown::Flank::other) return;
    String reference;
    markup::append_reference(reference, code);
    out.replace(neighbor, Syntax::plain);
    out.write(reference);
  }

  // A masked [label] would lose its target, so it becomes [*****][label].
  void restore_labels(Rewriter& out, std::size_t offset) {
    for (; !labels_.empty() && labels_.front().source.end <= offset; labels_ = labels_.subspan(1)) {
      const auto [label, has_brackets] = labels_.front();
      if (out.position() <= label.begin) continue;
      out.copy_to(label.end + (has_brackets ? 2 : 1));
      if (!has_brackets) out.write("[");
      out.write(label.slice(visible_.source()));
      if (!has_brackets) out.write("]");
    }
  }

  std::string_view get_escaped_mask(Syntax syntax) {
    if (syntax == Syntax::plain) return mask_.mask_;
    String& escaped = syntax == Syntax::markdown ? markdown_mask_ : html_mask_;
    if (escaped.empty()) markup::append_escaped(escaped, mask_.mask_, syntax);
    return escaped;
  }

  const Mask& mask_;
  const VisibleText& visible_;
  std::span<const Match> matches_;
  Padding padding_;
  bool is_padded_;
  ByteRange next_neighbor_{};  // the letter after the last mask, which is yet to be encoded
  bool touches_markup_ = false;
  bool masks_metachars_ = false;
  bool is_ambiguous_ = false;
  std::span<const markup::Label> labels_;  // those that are not yet passed
  SmallVector<ByteRange, 8> replaced_;     // only in Markdown
  String html_mask_, markdown_mask_;
};

std::string_view Mask::apply(const VisibleText& visible, std::span<const Match> matches,
                             const Allocate& allocate, bool has_soft_hyphen) const {
  // Fast path: a one-byte mask over ASCII keeps every offset, so no measuring pass is needed.
  constexpr std::size_t kMaxFastPathSize = 1 << 20;
  const std::string_view source = visible.source();
  const auto is_bytewise = [&](const Match& match) { return is_printable_ascii(source, match); };
  if (mask_.size() == 1 && keep_count_ == 0 && !visible.has_markup() && source.size() <= kMaxFastPathSize &&
      std::ranges::all_of(matches, is_bytewise)) {
    char* out = allocate(source.size());
    source.copy(out, source.size());
    for (const Match& match : matches) std::fill(out + match.begin, out + match.end, mask_.front());
    return {out, source.size()};
  }

  Writer writer(*this, visible, matches, Writer::Padding::off);
  const std::string_view masked = Rewriter::rewrite(source, allocate, writer);
  if (visible.format() != markup::Format::markdown || !writer.needs_padding(masked)) return masked;
  if (has_soft_hyphen)
    return Rewriter::rewrite(source, allocate, Writer(*this, visible, matches, Writer::Padding::soft_hyphen));
  Writer encoder(*this, visible, matches, Writer::Padding::references);
  const std::string_view encoded = Rewriter::rewrite(source, allocate, encoder);
  if (encoder.keeps_markup(encoded)) return encoded;
  return Rewriter::rewrite(source, allocate, Writer(*this, visible, matches, Writer::Padding::letter));
}

std::size_t Mask::count_written_chars(const VisibleText& visible, const Match& match) const {
  std::size_t mask_count = 0;
  for_each_run(visible, match, false, [&](const MaskRun& run) { mask_count += run.mask_count; });
  return mask_count * mask_length_;
}

void mask_string(const StringMatches& found, const Mask& mask, DocumentEditor& editor) {
  const auto allocate = [&](std::size_t size) { return editor.allocate_string(size); };
  editor.replace_string(found.string,
                        mask.apply(found.visible, found.matches, allocate, editor.has_soft_hyphen()));
}

}  // namespace wordfilter::api
