// Hashes an item with XXH64, after the word rule of docs/ccbf.md for a word filter: trim, NFKC_Casefold,
// normalise apostrophes, trim again. Two fast paths give the same result without ICU: SWAR lower-casing for
// ASCII, and a table for characters below U+0800. Stored filters depend on this rule.
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <stdexcept>

#include "base/bytes.h"
#include "base/containers.h"
#include "bloom/filter.h"
#include "text/utf8.h"

namespace wordfilter::bloom {
namespace {

// Sorting a run of combining marks takes quadratic time, so longer words are normalised in segments.
constexpr std::size_t kMaxSegmentSize = 1024;
constexpr std::size_t kMaxShortWordSize = 128;

uint64_t hash_exact(std::string_view bytes) { return XXH64(bytes.data(), bytes.size(), 0); }

// Lower-cases the ASCII letters in sizeof(Chunk) bytes. Returns whether all the bytes are ASCII.
template <class Chunk>
bool lower_chunk(const char* from, char* to) {
  constexpr auto kOnes = static_cast<Chunk>(0x0101010101010101);
  const auto bytes = load<Chunk>(from);
  const Chunk upper_case = (bytes + kOnes * (0x80 - 'A')) & ~(bytes + kOnes * (0x7F - 'Z')) & kOnes * 0x80;
  store<Chunk>(to, bytes | upper_case >> 2);
  return (bytes & kOnes * 0x80) == 0;
}

// The last chunk overlaps the one before it.
template <class Chunk>
bool lower_chunks(std::string_view word, char* out) {
  assert(word.size() >= sizeof(Chunk));
  const std::size_t last = word.size() - sizeof(Chunk);
  bool is_ascii = true;
  for (std::size_t offset = 0; offset < last; offset += sizeof(Chunk))
    is_ascii &= lower_chunk<Chunk>(&word[offset], out + offset);
  return lower_chunk<Chunk>(&word[last], out + last) && is_ascii;
}

// Applies the word rule to a non-empty, trimmed ASCII word. Returns false for any other word.
bool lower_ascii_word(std::string_view word, char* out) {
  const auto is_graphic = [](char byte) { return byte > ' ' && byte <= '~'; };
  if (!is_graphic(word.front()) || !is_graphic(word.back())) return false;
  if (word.size() >= sizeof(uint64_t)) return lower_chunks<uint64_t>(word, out);
  if (word.size() >= sizeof(uint32_t)) return lower_chunks<uint32_t>(word, out);
  return lower_chunks<uint8_t>(word, out);
}

void check_icu_status(UErrorCode status) {
  if (U_FAILURE(status) != 0) throw std::runtime_error(u_errorName(status));
}

using NormalForm = const icu::Normalizer2* (*)(UErrorCode&);

const icu::Normalizer2& get_normalizer(NormalForm form) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = form(status);
  check_icu_status(status);
  return *normalizer;
}

void append_normalized(NormalForm form, std::string_view segment, String& out) {
  UErrorCode status = U_ZERO_ERROR;
  icu::StringByteSink<String> sink(&out);
  get_normalizer(form).normalizeUTF8(0, {segment.data(), static_cast<int32_t>(segment.size())}, sink, nullptr,
                                     status);
  check_icu_status(status);
}

// Appends toNFKC_Casefold(NFD(segment)). Decomposing first matters only to the Greek iota subscript, a
// mark that folds to a letter: U+0345, and its compounds from U+1F80 to U+1FFF.
void append_folded(std::string_view segment, String& out) {
  String decomposed;
  if (std::ranges::any_of(segment, [](char byte) { return byte == '\xCD' || byte == '\xE1'; })) {
    append_normalized(icu::Normalizer2::getNFDInstance, segment, decomposed);
    segment = decomposed;
  }
  append_normalized(icu::Normalizer2::getNFKCCasefoldInstance, segment, out);
}

void normalize_apostrophes(String& word) {
  // These are the lead bytes of the apostrophes that survive NFKC.
  if (std::ranges::none_of(word, [](char byte) { return byte == '\xCA' || byte == '\xE2'; })) return;
  String normalized;
  for (std::size_t offset = 0, step = 0; offset < word.size(); poll_interrupts(step++)) {
    const char32_t code = text::read_next_char(word, offset);
    text::append_char(normalized, kApostrophes.contains(code) ? U'\'' : code);
  }
  word.swap(normalized);
}

// The result may point into `buffer`.
std::string_view normalize_word(String& buffer, std::string_view word) {
  word = text::trim(word);
  buffer.reserve(word.size());
  while (word.size() > kMaxSegmentSize) {
    std::size_t size = kMaxSegmentSize;
    while (text::is_continuation(word[size])) --size;
    append_folded(word.substr(0, size), buffer);
    word.remove_prefix(size);
    poll_interrupts();
  }
  append_folded(word, buffer);
  normalize_apostrophes(buffer);
  // An invisible character may have hidden a space from the first trim.
  return text::trim(buffer);
}

// The folding of a character below U+0800, if it fits and is independent of the preceding characters.
struct FoldedChar {
  std::array<char, 3> bytes;
  uint8_t size;  // 0 otherwise
};
using FoldTable = std::array<FoldedChar, 0x800>;

FoldTable build_fold_table() {
  const icu::Normalizer2& normalizer = get_normalizer(icu::Normalizer2::getNFKCCasefoldInstance);
  FoldTable table{};
  for (char32_t code = 0; code < table.size(); ++code) {
    String character;
    String folded;
    text::append_char(character, code);
    append_folded(character, folded);
    normalize_apostrophes(folded);
    FoldedChar& entry = table[code];
    if (folded.size() <= entry.bytes.size() &&
        normalizer.hasBoundaryBefore(static_cast<UChar32>(code)) != 0) {
      entry.size = folded.copy(entry.bytes.data(), entry.bytes.size());
    }
  }
  return table;
}

// Applies the word rule to most Latin, Greek, Cyrillic, Hebrew and Arabic words. Returns an empty view if the
// table lacks a character.
std::string_view fold_by_table(std::string_view word, char* out) {
  static const FoldTable table = build_fold_table();
  char* end = out;
  for (std::size_t offset = 0; offset < word.size();) {
    const char32_t code = text::read_next_char(word, offset);
    if (code >= table.size() || table[code].size == 0) return {};
    store(end, table[code]);
    end += table[code].size;
  }
  return text::trim({out, end});
}

}  // namespace

std::optional<uint64_t> hash_item(std::string_view item, bool words) {
  if (!words) return hash_exact(item);
  if (!item.empty() && item.size() <= kMaxShortWordSize) {
    std::array<char, kMaxShortWordSize * sizeof(FoldedChar)> folded;
    if (lower_ascii_word(item, folded.data())) return hash_exact({folded.data(), item.size()});
    if (const std::string_view word = fold_by_table(item, folded.data()); !word.empty())
      return hash_exact(word);
  }
  String buffer;
  const std::string_view word = normalize_word(buffer, item);
  if (word.empty()) return std::nullopt;
  return hash_exact(word);
}

}  // namespace wordfilter::bloom
