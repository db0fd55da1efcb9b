#include "markup/markdown_blocks.h"

#include <cstddef>
#include <string_view>

#include "markup/builder.h"
#include "markup/markdown_syntax.h"
#include "markup/scanning.h"

namespace wordfilter::markup::markdown {
namespace {

// A cursor in one line. Tab stops are every four columns, and a tab can be consumed partially.
class Line {
 public:
  // `source` must end where the line ends.
  Line(std::string_view source, std::size_t begin) : source_(source), text_begin_(begin) { find_text(); }

  // The columns of white space that remain, and the text after them.
  std::size_t indent() const { return text_column_ - column_; }
  std::string_view text() const { return source_.substr(text_begin_); }
  std::size_t text_begin() const { return text_begin_; }
  std::size_t end() const { return source_.size(); }
  bool is_empty() const { return text_begin_ == source_.size(); }
  char first() const { return peek_byte(source_, text_begin_); }

  void skip_indent(std::size_t columns) { column_ += std::min(columns, indent()); }

  // Skips the indent and the `size` bytes of a block quote's or list item's marker.
  void skip_marker(std::size_t size) {
    text_begin_ += size;
    column_ = text_column_ += size;
    find_text();
  }

 private:
  void find_text() {
    for (; text_begin_ < source_.size() && is_blank(source_[text_begin_]); ++text_begin_) {
      poll_interrupts(text_begin_);
      text_column_ += source_[text_begin_] == '\t' ? 4 - text_column_ % 4 : 1;
    }
  }

  std::string_view source_;
  std::size_t text_begin_;
  std::size_t column_ = 0;
  std::size_t text_column_ = 0;
};

constexpr std::size_t kCodeIndent = 4;

bool has_only_blanks(std::string_view text, std::size_t offset) {
  return skip_while(text, offset, is_blank) == text.size();
}

ByteRange trim_range(std::string_view source, std::size_t begin, std::size_t end) {
  begin = skip_while(source.substr(0, end), begin, is_ascii_space);
  while (end > begin && is_ascii_space(source[end - 1])) --end;
  return make_range(begin, end);
}

// Calls `visit(range)` for each cell of a table's row.
template <class Visit>
void for_each_cell(std::string_view source, ByteRange row, Visit visit) {
  row = trim_range(source, row.begin, row.end);
  source = source.substr(0, row.end);
  std::size_t begin = row.begin + (peek_byte(source, row.begin) == '|');
  for (std::size_t offset = begin, iteration = 0; begin < row.end; ++offset, poll_interrupts(iteration++)) {
    offset = std::min(source.find('|', offset), source.size());
    if (offset < row.end && source[offset - 1] == '\\') continue;
    visit(trim_range(source, begin, offset));
    begin = offset + 1;
  }
}

// Whether `cell` is like :---:
bool is_delimiter_cell(std::string_view cell) {
  if (cell.starts_with(':')) cell.remove_prefix(1);
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return !cell.empty() && skip_run(cell, 0, '-') == cell.size();
}

class BlockParser {
 public:
  explicit BlockParser(Blocks& blocks) : blocks_(blocks), source_(blocks.source) {}

  void read() {
    MetacharScanner line_ends(source_, MetacharSet::line_ends);
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    for (std::size_t offset = source_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
         offset < source_.size();) {
      const std::size_t end = line_ends.find_next(offset, source_.size());
      read_line(Line(source_.substr(0, end), offset));
      offset = skip_line_end(source_, end);
    }
    close_leaf();
  }

 private:
  // A block quote or a list item.
  struct Container {
    uint32_t outer_quote_count;
    uint8_t indent;  // of an item's text; 0 for a block quote
  };

  enum class LeafKind : uint8_t { none, paragraph, table, fence, html };

  void read_line(Line line) {
    match_containers(line);
    if (leaf_kind_ == LeafKind::fence && is_matched()) return continue_fence(line);
    if (leaf_kind_ == LeafKind::html && is_matched()) return continue_html(line);

    for (std::size_t iteration = 0; line.indent() < kCodeIndent && !is_ascii_letter(line.first());
         poll_interrupts(iteration++)) {
      if (try_start_leaf(line)) return;
      if (!try_start_quote(line) && !try_start_item(line)) {
        if (try_start_table(line)) return;
        break;
      }
    }
    if (line.is_empty()) return close_unmatched();
    if (leaf_kind_ == LeafKind::paragraph)
      return extend_leaf(line);  // a lazy continuation line needs no markers
    if (line.indent() >= kCodeIndent) return start_leaf(LeafKind::none, line);
    if (leaf_kind_ == LeafKind::table && is_matched() && add_row(make_range(line.text_begin(), line.end())))
      return;
    start_leaf(LeafKind::paragraph, line);
  }

  void match_containers(Line& line) {
    for (matched_count_ = 0; matched_count_ < containers_.size(); ++matched_count_) {
      poll_interrupts(matched_count_);
      const Container container = containers_[matched_count_];
      if (container.indent == 0) {
        if (!try_skip_quote_marker(line)) return;
      } else if (line.indent() >= container.indent) {
        line.skip_indent(container.indent);
      } else {
        // A blank line continues all items up to the next block quote. Skip them in constant time.
        if (line.is_empty()) {
          matched_count_ = container.outer_quote_count < quotes_.size()
                               ? quotes_[container.outer_quote_count]
                               : containers_.size() - has_empty_item_;
        }
        return;
      }
    }
  }

  bool is_matched() const { return matched_count_ == containers_.size(); }
  bool is_in_paragraph() const { return leaf_kind_ == LeafKind::paragraph && is_matched(); }

  static bool try_skip_quote_marker(Line& line) {
    if (line.indent() >= kCodeIndent || line.first() != '>') return false;
    line.skip_marker(1);
    line.skip_indent(1);
    return true;
  }

  bool try_start_quote(Line& line) {
    if (!try_skip_quote_marker(line)) return false;
    open_container(0);
    return true;
  }

  bool try_start_item(Line& line) {
    constexpr std::size_t kMaxDigits = 9;
    const std::string_view text = line.text();
    const std::size_t digit_count = skip_while(text.substr(0, kMaxDigits), 0, is_ascii_digit);
    const std::size_t size = digit_count + 1;
    if (!is_one_of(peek_byte(text, digit_count), digit_count > 0 ? ".)" : "-+*")) return false;
    if (size < text.size() && !is_blank(text[size])) return false;
    if (is_in_paragraph()) {
      const bool is_first =
          digit_count == 0 || (skip_run(text, 0, '0') == digit_count - 1 && text[digit_count - 1] == '1');
      if (!is_first || has_only_blanks(text, size)) return false;
    }
    const std::size_t marker_end = line.indent() + size;
    line.skip_marker(size);
    const std::size_t padding = line.is_empty() || line.indent() > kCodeIndent ? 1 : line.indent();
    line.skip_indent(padding);
    open_container(marker_end + padding);
    has_empty_item_ = line.is_empty();
    return true;
  }

  void open_container(std::size_t indent) {
    close_unmatched();
    append(containers_, {static_cast<uint32_t>(quotes_.size()), static_cast<uint8_t>(indent)});
    if (indent == 0) append(quotes_, matched_count_);
    ++matched_count_;
    has_empty_item_ = false;
  }

  void close_unmatched() {
    close_leaf();
    if (is_matched()) return;
    quotes_.resize(containers_[matched_count_].outer_quote_count);
    containers_.resize(matched_count_);
    has_empty_item_ = false;
  }

  void start_leaf(LeafKind kind, const Line& line) {
    close_unmatched();
    has_empty_item_ = false;
    leaf_kind_ = kind;
    leaf_ = last_line_ = make_range(line.text_begin(), line.end());
  }

  bool try_start_leaf(const Line& line) {
    switch (line.first()) {
      case '#':
        return try_start_heading(line);
      case '`':
      case '~':
        return try_start_fence(line);
      case '<':
        return try_start_html(line);
      case '=':
        return try_underline_heading(line);
      case '-':
        return try_underline_heading(line) || try_start_thematic_break(line);
      case '*':
      case '_':
        return try_start_thematic_break(line);
      default:
        return false;
    }
  }

  bool try_start_heading(const Line& line) {
    constexpr std::size_t kMaxLevel = 6;
    const std::size_t level = skip_run(line.text(), 0, '#');
    if (level > kMaxLevel || (level < line.text().size() && !is_blank(line.text()[level]))) return false;
    start_leaf(LeafKind::none, line);
    const ByteRange text = trim_range(source_, line.text_begin() + level, line.end());
    std::size_t closer = text.end;
    while (closer > text.begin && source_[closer - 1] == '#') --closer;
    add_leaf(is_blank(source_[closer - 1]) ? trim_range(source_, text.begin, closer) : text);
    return true;
  }

  bool try_underline_heading(const Line& line) {
    if (!is_in_paragraph() || !has_only_blanks(line.text(), skip_run(line.text(), 0, line.first())))
      return false;
    const std::size_t old_count = blocks_.leaves.size();
    close_leaf();
    // If the paragraph held only definitions, the underline is text.
    if (blocks_.leaves.size() == old_count) start_leaf(LeafKind::paragraph, line);
    return true;
  }

  bool try_start_thematic_break(const Line& line) {
    // Without this bound, each marker of "* * * * text" would rescan the line.
    if (line.text_begin() < min_thematic_break_offset_) return false;
    std::size_t marker_count = 0;
    min_thematic_break_offset_ = skip_while(source_.substr(0, line.end()), line.text_begin(), [&](char byte) {
      marker_count += byte == line.first();
      return byte == line.first() || is_blank(byte);
    });
    if (min_thematic_break_offset_ < line.end() || marker_count < 3) return false;
    start_leaf(LeafKind::none, line);
    return true;
  }

  bool try_start_fence(const Line& line) {
    const std::size_t size = skip_run(line.text(), 0, line.first());
    if (size < 3 || (line.first() == '`' && line.text().find('`', size) != std::string_view::npos))
      return false;
    start_leaf(LeafKind::fence, line);
    fence_ = line.text().substr(0, size);
    return true;
  }

  void continue_fence(const Line& line) {
    const std::size_t size = skip_run(line.text(), 0, fence_.front());
    if (line.indent() < kCodeIndent && size >= fence_.size() && has_only_blanks(line.text(), size))
      close_leaf();
  }

  bool try_start_html(const Line& line) {
    const int kind = get_html_block_kind(line.text());
    if (kind == 0 || (kind == kAnyTagBlock && leaf_kind_ == LeafKind::paragraph)) return false;
    start_leaf(LeafKind::html, line);
    html_kind_ = kind;
    if (ends_html_block(line.text(), kind)) close_leaf();
    return true;
  }

  void continue_html(const Line& line) {
    if (line.is_empty() && html_kind_ >= kKnownTagBlock) return close_leaf();
    extend_leaf(line);
    if (ends_html_block(line.text(), html_kind_)) close_leaf();
  }

  // Tests for a table's delimiter row. The header row is the paragraph's last line.
  bool try_start_table(const Line& line) {
    if (!is_in_paragraph() || !is_one_of(line.first(), "|:-")) return false;
    std::size_t column_count = 0;
    std::size_t header_cell_count = 0;
    bool is_delimiter_row = true;
    for_each_cell(source_, make_range(line.text_begin(), line.end()), [&](ByteRange cell) {
      ++column_count;
      is_delimiter_row &= is_delimiter_cell(cell.slice(source_));
    });
    if (!is_delimiter_row || column_count == 0) return false;
    for_each_cell(source_, last_line_, [&](ByteRange /*cell*/) { ++header_cell_count; });
    if (header_cell_count != column_count) return false;
    leaf_.end = last_line_.begin;
    close_leaf();
    leaf_kind_ = LeafKind::table;
    column_count_ = column_count;
    return add_row(last_line_);
  }

  // Cells beyond the header's are not rendered. Returns whether `row` has any cell.
  bool add_row(ByteRange row) {
    std::size_t cell_count = 0;
    for_each_cell(source_, row, [&](ByteRange cell) {
      if (cell_count++ < column_count_) add_leaf(cell);
    });
    return cell_count > 0;
  }

  void extend_leaf(const Line& line) {
    if (!quotes_.empty()) {
      if (blocks_.unquoted.empty()) blocks_.source = blocks_.unquoted = source_;
      std::replace(&blocks_.unquoted[leaf_.end], &blocks_.unquoted[line.text_begin()], '>', ' ');
    }
    last_line_ = make_range(line.text_begin(), line.end());
    leaf_.end = last_line_.end;
  }

  void close_leaf() {
    if (leaf_kind_ == LeafKind::html) append(blocks_.leaves, {leaf_, true});
    if (leaf_kind_ == LeafKind::paragraph) {
      if (source_[leaf_.begin] == '[')
        leaf_.begin = blocks_.definitions.read(blocks_.source.substr(0, leaf_.end), leaf_.begin);
      add_leaf(trim_range(blocks_.source, leaf_.begin, leaf_.end));
    }
    leaf_kind_ = LeafKind::none;
  }

  void add_leaf(ByteRange text) {
    if (text.size() > 0) append(blocks_.leaves, {text, false});
  }

  Blocks& blocks_;
  std::string_view source_;  // the original

  SmallVector<Container, 8> containers_;  // the outermost first
  SmallVector<uint32_t, 8> quotes_;       // the indexes of the block quotes in `containers_`
  std::size_t matched_count_ = 0;         // the containers that the current line continues
  bool has_empty_item_ = false;           // the innermost container is an item without content

  LeafKind leaf_kind_ = LeafKind::none;
  ByteRange leaf_{};
  ByteRange last_line_{};
  std::string_view fence_;
  int html_kind_ = 0;
  std::size_t column_count_ = 0;
  std::size_t min_thematic_break_offset_ = 0;
};

}  // namespace

Blocks::Blocks(std::string_view original) : source(original) {
  BlockParser(*this).read();
  definitions.sort();
}

}  // namespace wordfilter::markup::markdown
