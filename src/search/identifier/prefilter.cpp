#include "search/identifier/prefilter.h"

#include <algorithm>

#include "index/bloom_prefilter.h"
#include "index/sections.h"

namespace wordfilter::match::identifier {

Skeleton make_skeleton(std::span<const Letter> letters) {
  Skeleton skeleton;
  for (const Letter& letter : letters) {
    if (letter.lower != U'*') skeleton.add(letter.lower);
  }
  return skeleton;
}

void PrefilterBuilder::add(std::string_view term) {
  constexpr std::size_t kMaxTermSize = 256;  // bytes; far above the longest substring that is probed
  if (term.size() > kMaxTermSize) return;
  read_letters(term, letters_);
  const auto words = std::ranges::count(letters_, BoundaryKind::separator, &Letter::boundary);
  const Skeleton whole = make_skeleton(as_span(letters_));
  append(keys_, {whole.hash(), words > 1 ? Prefilter::phrase : Prefilter::word});
  Skeleton start;
  for (const Letter& letter : letters_) {
    if (letter.boundary == BoundaryKind::separator && &letter != letters_.data())
      append(keys_, {whole.hash_separator(start), Prefilter::separator});
    if (letter.lower != U'*') start.add(letter.lower);
    if (start.is_indexed_prefix()) append(keys_, {start.hash(), Prefilter::prefix});
  }
}

void PrefilterBuilder::write(Vector<char>& image) const {
  // Many prefixes are duplicates, which leaves two or three distinct keys for each 64-bit word.
  const std::size_t count = std::bit_ceil(keys_.size() / 5 + 1);
  const std::span<uint64_t> words = append_section<uint64_t>(image, count);
  for_each_prefetched(
      keys_, [&](Key key) { return &words[Prefilter::get_word_index(key.hash) & (count - 1)]; },
      [](Key key, uint64_t* word) { *word |= Prefilter::get_bits(key.hash, key.kind); });
}

}  // namespace wordfilter::match::identifier
