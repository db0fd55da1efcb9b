#include "engine/words/term.h"

#include <unicode/uchar.h>

#include <algorithm>

#include "base/host.h"
#include "text/ascii.h"
#include "text/fold.h"
#include "text/language/orthography.h"
#include "text/utf8.h"

namespace wordfilter::match::words {
namespace {

using std::string_view_literals::operator""sv;

// `symbol` is the character's ASCII form.
uint16_t classify_char(char32_t code, text::Symbol symbol) {
  if (symbol == ',' && !U"。｡؛؟۔।"sv.contains(code)) return Separator::kComma;
  if (text::is_clause_punctuation(symbol)) return Separator::kOtherStop;
  if (U"\f\u2029"sv.contains(code)) return Separator::kBlankLine;
  if (symbol == '"' || U"“”„‟«»⹂〝〞〟״「」『』｢｣"sv.contains(code)) return Separator::kQuote;
  if (symbol == '|' || U"¦│┃║"sv.contains(code)) return Separator::kBar;
  if (text::chinese::is_middle_dot(code)) return Separator::kMiddleDot;
  if (symbol == '<' || symbol == '>') return Separator::kBracket;
  const uint32_t category = U_GET_GC_MASK(static_cast<UChar32>(code));
  // Unicode counts the low single quotation mark as an opening bracket.
  if ((category & (U_GC_PS_MASK | U_GC_PE_MASK)) != 0 && code != U'‚') return Separator::kBracket;
  return (category & (U_GC_Z_MASK | U_GC_CC_MASK | U_GC_PD_MASK)) != 0 ? Separator::kSpace
                                                                       : Separator::kOtherSymbol;
}

}  // namespace

uint16_t Separator::classify(std::string_view chars) {
  uint16_t flags = 0;
  char32_t previous = 0;
  for (std::size_t offset = 0, step = 0; offset < chars.size(); ++step) {
    poll_interrupts(step);
    const char32_t code = text::read_next_char(chars, offset);
    const text::FoldedChar folded = text::fold_char(code, text::Folding::words);
    if (folded.kind != text::SymbolKind::separator) continue;
    if (U"\n\r\v\u0085\u2028"sv.contains(code)) {
      if (code != '\n' || previous != '\r') flags |= (flags & kLineBreak) != 0 ? kBlankLine : kLineBreak;
    } else if (code == '>' && (flags & kLineBreak) != 0) {
      flags |= kOtherSymbol;  // a quoted line of an email
    } else {
      flags |= flags == 0 && folded.symbols[0] == '.' ? kLeadingDot : classify_char(code, folded.symbols[0]);
    }
    previous = code;
  }
  return flags;
}

namespace {

// Reads a text from the words outwards. It skips invisible characters, and gives symbols in their ASCII form.
class OutwardReader {
 public:
  OutwardReader(std::string_view text, Side side)
      : text_(text), is_forward_(side == Side::after), offset_(is_forward_ ? 0 : text.size()) {}

  // Returns ' ' for any blank, and 0 at the end.
  char32_t read_char() {
    while (consumed_size() < text_.size()) {
      const char32_t code =
          is_forward_ ? text::read_next_char(text_, offset_) : text::read_previous_char(text_, offset_);
      const text::FoldedChar folded = text::fold_char(code, text::Folding::words);
      if (folded.kind == text::SymbolKind::ignored) continue;
      if (u_isblank(static_cast<UChar32>(code)) != 0) return ' ';
      return folded.kind == text::SymbolKind::separator && folded.symbols[0] > ' ' ? folded.symbols[0] : code;
    }
    return 0;
  }

  std::size_t consumed_size() const { return is_forward_ ? offset_ : text_.size() - offset_; }

 private:
  std::string_view text_;
  bool is_forward_;
  std::size_t offset_;
};

bool is_in_categories(char32_t code, uint32_t categories) {
  return (U_GET_GC_MASK(static_cast<UChar32>(code)) & categories) != 0;
}

bool is_required_in_phrase(char32_t code, Side side) {
  return is_in_categories(code, U_GC_SC_MASK) ||
         (side == Side::after && (code == '+' || code == '#' || code == '%'));
}

}  // namespace

bool is_edge_symbol(char32_t code) {
  if (U"™℠®©|<>~\uFFFC\uFFFD"sv.contains(code)) return false;
  return code == '#' || code == '%' || code == '@' ||
         is_in_categories(code, U_GC_SC_MASK | U_GC_SM_MASK | U_GC_SO_MASK);
}

EdgeSymbols::EdgeSymbols(std::string_view edge, Side side, bool is_one_word) : side_(side) {
  OutwardReader reader(edge, side);
  char32_t code = reader.read_char();
  if (is_one_word && side == Side::before && code == '.') {
    if (reader.read_char() == 0) codes_.push_back(code);
    return;
  }
  for (; code == ' '; code = reader.read_char()) is_spaced_ = true;
  for (; is_one_word ? is_edge_symbol(code) : is_required_in_phrase(code, side); code = reader.read_char())
    codes_.push_back(code);
}

std::optional<std::size_t> EdgeSymbols::match_adjacent(std::string_view adjacent_text) const {
  OutwardReader reader(adjacent_text, side_);
  for (std::size_t index = 0; index < codes_.size(); ++index) {
    char32_t code = reader.read_char();
    while (index == 0 && is_spaced_ && code == ' ') code = reader.read_char();
    if (code != codes_[index]) return std::nullopt;
  }
  return reader.consumed_size();
}

String EdgeSymbols::spelling() const {
  String spelling(is_spaced_ && !empty() ? " " : "");
  for (const char32_t code : codes_) {
    String bytes;
    text::append_char(bytes, code);
    spelling.insert(side_ == Side::after ? spelling.size() : 0, bytes);
  }
  return spelling;
}

using text::SymbolKind;

text::Folding get_folding(const Settings& settings) {
  return settings.case_sensitive ? text::Folding::cased_words : text::Folding::words;
}

void Term::assign(std::string_view term) {
  source_ = term;
  folded_.clear();
  for (std::size_t previous_size = 0; !folded_.read_next_chunk(term, folding_);
       previous_size = folded_.size()) {
    poll_interrupts();
    // Drop the middle of a long separator, to bound memory. Its source range stays complete.
    constexpr std::size_t kKeptGapLength = 2;
    const SymbolKind* const kinds = folded_.kinds();
    if (previous_size >= kKeptGapLength &&
        std::all_of(kinds + previous_size - kKeptGapLength, kinds + folded_.size(),
                    [](SymbolKind kind) { return kind == SymbolKind::separator; }))
      folded_.truncate(previous_size);
  }
  tokens_.assign(folded_);
}

char32_t Term::get_char(std::size_t position) const {
  std::size_t offset = folded_.offsets()[position];
  return text::read_next_char(source_, offset);
}

bool Term::is_upper(std::size_t position) const {
  const char32_t code = get_char(position);
  return code < 0x80 ? text::is_ascii_upper(static_cast<char>(code))
                     : u_isUUppercase(static_cast<UChar32>(code)) != 0;
}

bool Term::is_lower(std::size_t position) const {
  const char32_t code = get_char(position);
  return code < 0x80 ? text::is_ascii_lower(static_cast<char>(code))
                     : u_isULowercase(static_cast<UChar32>(code)) != 0;
}

std::size_t Term::get_folded_length() const {
  std::size_t folded_length = 0;
  for (std::size_t index = 0; index < token_count(); ++index)
    folded_length += token(index).size() + (index > 0 && token_begin(index) > token_end(index - 1) ? 1 : 0);
  return folded_length;
}

EdgeSymbols Term::get_edge_symbols(Side side) const {
  const std::size_t begin = token_begin(0);
  const std::size_t end = token_end(token_count() - 1);
  const std::string_view edge =
      side == Side::before ? get_source_range(0, begin) : get_source_range(end, folded_.size());
  if (edge.empty()) return {};
  const SymbolKind* kinds = folded_.kinds();
  return {edge, side, std::find(kinds + begin, kinds + end, SymbolKind::separator) == kinds + end};
}

String Term::spelling() const {
  if (token_count() == 0) return {};
  text::Symbols symbols;
  symbols.reserve(token_end(token_count() - 1) + token_count());
  for (std::size_t index = 0; index < token_count(); ++index) {
    for (std::size_t offset = 0; offset < token(index).size(); offset += kBytesBetweenPolls) {
      poll_interrupts();
      symbols += token(index).substr(offset, kBytesBetweenPolls);
    }
    if (index + 1 == token_count()) break;
    const std::size_t end = token_end(index);
    const std::size_t next = token_begin(index + 1);
    const SymbolKind kind = folded_.kinds()[end - 1];
    if (kind == SymbolKind::letter && text::arabic::is_compound_prefix(token(index))) continue;
    if (next > end || is_script_boundary(kind, folded_.kinds()[next])) symbols += u' ';
  }
  return text::to_utf8(symbols) + get_edge_symbols(Side::after).spelling();
}

}  // namespace wordfilter::match::words
