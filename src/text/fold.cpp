#include "text/fold.h"

#include <unicode/utf16.h>

#include <algorithm>
#include <utility>

#include "text/fold_table.h"
#include "text/utf8.h"

namespace wordfilter::text {

// Defines the arrays of FoldTable, kLetterCodes, kExpansions and kCompositions, which is sorted.
#include "fold_tables.inc"

FoldedChar fold_char(char32_t code, Folding folding) {
  const FoldCell cell = FoldTable(folding)[code];
  FoldedChar folded{.symbols = {}, .kind = cell.kind, .may_compose = (cell.flags & FoldCell::kComposes) != 0};
  if ((cell.flags & FoldCell::kOneSymbol) != 0) {
    folded.symbols.push_back(static_cast<Symbol>(code + cell.value));
  } else if ((cell.flags & FoldCell::kExpands) != 0) {
    const Symbol* expansion = &kExpansions[cell.value];
    for (const Symbol symbol : SymbolView(expansion + 1, *expansion)) folded.symbols.push_back(symbol);
  } else if ((cell.flags & FoldCell::kSurrogatePair) != 0) {
    folded.symbols.push_back(U16_LEAD(code));
    folded.symbols.push_back(U16_TRAIL(code));
  }
  return folded;
}

Symbol compose(Symbol base, char32_t next) {
  const auto get_key = [](const Composition& row) { return std::pair<Symbol, char32_t>(row.base, row.next); };
  const std::pair key(base, next);
  const auto* found = std::partition_point(std::begin(kCompositions), std::end(kCompositions),
                                           [&](const Composition& row) { return get_key(row) < key; });
  return found != std::end(kCompositions) && get_key(*found) == key ? found->composed : 0;
}

bool is_combining_mark(char32_t code) {
  return (FoldTable(Folding::none)[code].flags & FoldCell::kMark) != 0;
}

bool is_invisible(char32_t code) {
  return (FoldTable(Folding::none)[code].flags & FoldCell::kInvisible) != 0;
}

String to_utf8(SymbolView symbols) {
  String bytes;
  if (symbols.size() > kBytesBetweenPolls) bytes.reserve(3 * symbols.size());
  for (std::size_t index = 0, iteration = 0; index < symbols.size(); poll_interrupts(iteration++)) {
    UChar32 code = 0;
    U16_NEXT_UNSAFE(symbols, index, code);
    append_char(bytes, code);
  }
  return bytes;
}

}  // namespace wordfilter::text
