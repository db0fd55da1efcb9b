// The second phase of CommonMark: lists the inline markup of each leaf block. The bytes between are text.
//
// https://spec.commonmark.org/0.31.2/#phase-2-inline-structure
#include "markup/markdown_inlines.h"

#include <unicode/uchar.h>

#include <functional>
#include <string>

#include "base/error.h"
#include "base/interruptible.h"
#include "base/maps.h"
#include "markup/html.h"
#include "markup/markdown_blocks.h"
#include "markup/markdown_syntax.h"
#include "markup/scanning.h"
#include "text/utf8.h"

namespace wordfilter::markup::markdown {

Flank classify_flank(char32_t code) {
  if (code < 0x80) {
    const auto byte = static_cast<char>(code);
    return is_ascii_space(byte)         ? Flank::space
           : is_ascii_punctuation(byte) ? Flank::punctuation
                                        : Flank::other;
  }
  const uint32_t category = U_GET_GC_MASK(static_cast<UChar32>(code));
  if ((category & U_GC_ZS_MASK) != 0) return Flank::space;
  return (category & (U_GC_P_MASK | U_GC_S_MASK)) != 0 ? Flank::punctuation : Flank::other;
}

namespace {

// Pairs the runs of *, _ and ~ in a paragraph.
class DelimiterStack {
 public:
  std::size_t size() const { return runs_.size(); }

  // Adds `run` if it can open or close emphasis. Both ranges are in `source`.
  void add(std::string_view source, ByteRange paragraph, ByteRange run);

  // Calls `visit(opener, closer)` for each pair among the runs from `first` on, and removes those runs.
  void pair_runs(std::size_t first, const std::function<void(ByteRange, ByteRange)>& visit);

 private:
  // A single tilde pairs only with a single one.
  enum Kind : uint8_t { star, underscore, tilde, double_tilde, kKindCount };

  struct Run {
    ByteRange unused;
    uint32_t begin;
    Kind kind;
    uint8_t size_mod_3;
    bool can_open;
    bool can_close;
  };

  static bool can_pair(const Run& opener, const Run& closer);

  SmallVector<Run, 16> runs_;
};

void DelimiterStack::add(std::string_view source, ByteRange paragraph, ByteRange run) {
  std::size_t begin = run.begin;
  std::size_t end = run.end;
  const Flank before =
      begin > paragraph.begin ? classify_flank(text::read_previous_char(source, begin)) : Flank::space;
  const Flank after = end < paragraph.end ? classify_flank(text::read_next_char(source, end)) : Flank::space;
  const bool flanks_left = after == Flank::other || (after == Flank::punctuation && before != Flank::other);
  const bool flanks_right = before == Flank::other || (before == Flank::punctuation && after != Flank::other);

  const char delimiter = source[run.begin];
  if (delimiter == '~' && run.size() > 2) return;
  const Kind kind = delimiter == '*'   ? star
                    : delimiter == '_' ? underscore
                    : run.size() == 1  ? tilde
                                       : double_tilde;
  // An underscore does nothing inside a word.
  const bool can_open = flanks_left && (kind != underscore || before != Flank::other);
  const bool can_close = flanks_right && (kind != underscore || after != Flank::other);
  if (can_open || can_close)
    runs_.push_back({run, run.begin, kind, static_cast<uint8_t>(run.size() % 3), can_open, can_close});
}

// Applies the specification's rule of three, by which *a**b**c* nests.
bool DelimiterStack::can_pair(const Run& opener, const Run& closer) {
  if (opener.kind != closer.kind) return false;
  return !(opener.can_close || closer.can_open) || closer.size_mod_3 == 0 ||
         opener.size_mod_3 + closer.size_mod_3 != 3;
}

void DelimiterStack::pair_runs(std::size_t first, const std::function<void(ByteRange, ByteRange)>& visit) {
  // For each class of closer, the offset before which no opener matches it. This keeps the time linear.
  uint32_t opener_bounds[kKindCount][3][2] = {};
  // The runs from `first` to `top` become the stack of openers.
  std::size_t top = first;
  std::size_t iteration = 0;
  for (std::size_t next = first; next < runs_.size(); ++next) {
    poll_interrupts(iteration++);
    Run closer = runs_[next];
    uint32_t& opener_bound = opener_bounds[closer.kind][closer.size_mod_3][closer.can_open];
    for (std::size_t depth = top; closer.can_close && closer.unused.size() > 0;
         poll_interrupts(iteration++)) {
      if (depth == first || runs_[depth - 1].begin < opener_bound) {
        opener_bound = closer.begin;
        break;
      }
      Run& opener = runs_[--depth];
      if (!can_pair(opener, closer)) continue;
      const uint32_t size = std::min<std::size_t>({opener.unused.size(), closer.unused.size(), 2});
      opener.unused.end -= size;
      closer.unused.begin += size;
      visit({opener.unused.end, opener.unused.end + size}, {closer.unused.begin - size, closer.unused.begin});
      top = depth += opener.unused.size() > 0;
    }
    if (closer.can_open && closer.unused.size() > 0) runs_[top++] = closer;
  }
  runs_.resize(first);
}

// Bounds the memory that one paragraph takes.
constexpr std::size_t kMaxMetacharCount = 10'000'000;

struct InlineToken {
  enum class Kind : uint8_t {
    escape,
    reference,
    line_end,
    hard_break,
    excluded,  // code or an autolink
    html,
    emphasis_start,
    emphasis_end,
    link_start,
    link_end,
    image_start,
    image_end,
  };

  ByteRange source;
  Kind kind;
};

class InlineReader {
 public:
  InlineReader(const Blocks& blocks, MarkupBuilder& out)
      : blocks_(blocks),
        out_(out),
        metachars_(blocks.source, MetacharSet::markdown),
        html_(blocks.source, out) {}

  void read(Leaf leaf) {
    out_.add_block_break(leaf.source.begin);
    if (leaf.is_html) {
      html_.read(leaf.source);
    } else {
      leaf_ = leaf.source;
      text_ = blocks_.source.substr(0, leaf_.end);
      find_tokens();
      write_text();
    }
    html_.close_hidden();
  }

 private:
  using enum InlineToken::Kind;

  // A "[" or "![" that may begin a link.
  struct Bracket {
    uint32_t text_begin;
    uint32_t delimiter_count;
    bool is_image;
  };

  void find_tokens() {
    tokens_.clear();
    brackets_.clear();
    last_backticks_.clear();
    has_seen_all_backticks_ = false;
    unclosed_comments_ = 0;
    std::size_t count = 0;
    for (std::size_t offset = leaf_.begin; (offset = metachars_.find_next(offset, leaf_.end)) < leaf_.end;
         offset = read_metachar(offset)) {
      if (++count > kMaxMetacharCount) {
        throw Error(ErrorKind::limit_exceeded, "Markdown paragraph has too much markup",
                    "A paragraph can have at most " + std::to_string(kMaxMetacharCount) +
                        " delimiters, brackets and lines.");
      }
    }
    pair_delimiters(0);
    const auto precedes = [](const InlineToken& left, const InlineToken& right) {
      return left.source.begin < right.source.begin;
    };
    if (!std::is_sorted(tokens_.begin(), tokens_.end(), precedes)) sort_interruptible(tokens_, precedes);
  }

  // Each read_ function takes the offset of a metacharacter, and returns the offset at which to resume.
  std::size_t read_metachar(std::size_t offset) {
    switch (text_[offset]) {
      case '\n':
      case '\r':
        return read_line_end(offset);
      case '\\':
        if (is_line_end(peek_byte(text_, offset + 1)))
          return add_token(hard_break, offset, skip_while(text_, offset + 1, is_ascii_space));
        return is_ascii_punctuation(peek_byte(text_, offset + 1)) ? add_token(escape, offset, offset + 2)
                                                                  : offset + 1;
      case '&': {
        const auto found = read_reference(text_, offset, Syntax::markdown);
        return found ? add_token(reference, offset, found->end) : offset + 1;
      }
      case '`':
        return read_backticks(offset);
      case '<':
        return read_angle_bracket(offset);
      case '[':
        return open_bracket(offset);
      case ']':
        return close_bracket(offset);
      default:
        const std::size_t end = skip_run(text_, offset, text_[offset]);
        delimiters_.add(text_, leaf_, make_range(offset, end));
        return end;
    }
  }

  std::size_t add_token(InlineToken::Kind kind, std::size_t begin, std::size_t end) {
    tokens_.push_back({make_range(begin, end), kind});
    return end;
  }

  std::size_t read_line_end(std::size_t offset) {
    std::size_t begin = offset;
    while (is_blank(text_[begin - 1])) --begin;
    return add_token(has_literal(text_, offset - 2, "  ") ? hard_break : line_end, begin,
                     skip_while(text_, offset, is_ascii_space));
  }

  void pair_delimiters(std::size_t first) {
    if (delimiters_.size() == first) return;
    delimiters_.pair_runs(first, [this](ByteRange opener, ByteRange closer) {
      tokens_.push_back({opener, emphasis_start});
      tokens_.push_back({closer, emphasis_end});
    });
  }

  // A code span ends at the next run of as many backticks. Only the first search in a leaf can fail.
  std::size_t read_backticks(std::size_t offset) {
    const std::size_t opener_end = skip_run(text_, offset, '`');
    const std::size_t size = opener_end - offset;
    if (has_seen_all_backticks_ && last_backticks_[size] < opener_end) return opener_end;
    for (std::size_t end = opener_end, iteration = 0;; poll_interrupts(iteration++)) {
      const std::size_t begin = text_.find('`', end);
      if (begin == std::string_view::npos) break;
      end = skip_run(text_, begin, '`');
      if (end - begin == size) return add_token(excluded, offset, end);
      if (!has_seen_all_backticks_) last_backticks_[end - begin] = begin;
    }
    has_seen_all_backticks_ = true;
    return opener_end;
  }

  std::size_t read_angle_bracket(std::size_t offset) {
    if (const std::size_t end = skip_tag(text_, offset)) return add_token(html, offset, end);
    if (const std::size_t end = skip_autolink(text_, offset)) return add_token(excluded, offset, end);
    const int kind = get_comment_kind(text_, offset);
    if (kind == 0 || (unclosed_comments_ >> kind & 1) != 0) return offset + 1;
    if (const std::size_t end = skip_comment(text_, offset, kind)) return add_token(html, offset, end);
    unclosed_comments_ |= 1U << kind;
    return offset + 1;
  }

  std::size_t open_bracket(std::size_t offset) {
    const bool follows_token = !tokens_.empty() && tokens_.back().source.end == offset;
    const bool is_image = offset > leaf_.begin && text_[offset - 1] == '!' && !follows_token;
    last_text_begin_ = offset + 1;
    brackets_.push_back(
        {static_cast<uint32_t>(offset + 1), static_cast<uint32_t>(delimiters_.size()), is_image});
    return offset + 1;
  }

  std::size_t close_bracket(std::size_t offset) {
    if (brackets_.empty()) return offset + 1;
    const Bracket bracket = brackets_.back();
    brackets_.pop_back();
    // Links do not nest.
    if (!bracket.is_image && bracket.text_begin < last_link_end_) return offset + 1;
    std::size_t end = skip_inline_target(text_, offset + 1);
    if (end == kNoMatch) end = read_label(bracket, offset);
    if (end == kNoMatch) return offset + 1;

    pair_delimiters(bracket.delimiter_count);
    if (!bracket.is_image) last_link_end_ = end;
    add_token(bracket.is_image ? image_start : link_start, bracket.text_begin - 1 - bracket.is_image,
              bracket.text_begin);
    return add_token(bracket.is_image ? image_end : link_end, offset, end);
  }

  // [text][label], [label][] or [label].
  std::size_t read_label(const Bracket& bracket, std::size_t offset) {
    const std::size_t end = skip_label(text_, offset + 1);
    if (end > offset + 3)
      return blocks_.definitions.contains(make_range(offset + 2, end - 1).slice(text_)) ? end : kNoMatch;
    const ByteRange label = make_range(bracket.text_begin, offset);
    if (bracket.text_begin != last_text_begin_ || !blocks_.definitions.contains(label.slice(text_)))
      return kNoMatch;
    if (!bracket.is_image) out_.add_label({label, end != kNoMatch});
    return std::max(end, offset + 1);
  }

  void write_text() {
    out_.syntax = Syntax::markdown;
    uint32_t offset = leaf_.begin;
    for (std::size_t index = 0; index < tokens_.size(); ++index) {
      poll_interrupts(index);
      out_.add_literal({offset, tokens_[index].source.begin});
      write_token(tokens_[index]);
      offset = tokens_[index].source.end;
    }
    out_.add_literal({offset, leaf_.end});
  }

  void write_token(const InlineToken& token) {
    const ByteRange source = token.source;
    switch (token.kind) {
      case escape:
        return out_.add_encoded(source, text_.substr(source.begin + 1, 1));
      case reference:
        if (const auto found = read_reference(text_, source.begin, Syntax::markdown))
          out_.add_reference(source.begin, *found);
        return;
      case line_end:
        return out_.add_white_space(skip_while(text_, source.begin, is_blank));
      case hard_break:
        return out_.add_line_break(source.begin);
      case excluded:
        return out_.add_block_break(source.begin);
      case html:
        // In an image's description, HTML is part of an attribute.
        if (image_depth_ == 0) html_.read(source);
        out_.syntax = Syntax::markdown;
        return;
      case emphasis_start:
      case emphasis_end:
        return out_.add_tag(source, "", token.kind == emphasis_start);
      case link_start:
      case link_end:
        out_.link_depth += token.kind == link_start ? 1 : -1;
        return;
      case image_start:
      case image_end:
        image_depth_ += token.kind == image_start ? 1 : -1;
        out_.hidden_depth += token.kind == image_start ? 1 : -1;
        return;
    }
  }

  const Blocks& blocks_;
  MarkupBuilder& out_;
  MetacharScanner metachars_;
  HtmlReader html_;

  ByteRange leaf_{};
  std::string_view text_;  // the source, truncated at the end of the leaf
  SmallVector<InlineToken, 32> tokens_;
  DelimiterStack delimiters_;
  SmallVector<Bracket, 8> brackets_;
  std::size_t last_text_begin_ = 0;  // of the last bracket that was opened
  std::size_t last_link_end_ = 0;
  int image_depth_ = 0;

  // The results of failed searches, which keep the time linear.
  FlatMap<std::size_t, std::size_t> last_backticks_;  // the offset of the last run of each size
  bool has_seen_all_backticks_ = false;
  unsigned unclosed_comments_ = 0;  // a bit for each kind
};

}  // namespace

void read(std::string_view source, MarkupBuilder& out) {
  const Blocks blocks(source);
  InlineReader reader(blocks, out);
  for (const Leaf& leaf : blocks.leaves) reader.read(leaf);
}

}  // namespace wordfilter::markup::markdown
