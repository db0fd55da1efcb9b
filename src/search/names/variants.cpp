#include "search/names/variants.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "text/ascii.h"
#include "text/language/orthography.h"
#include "text/utf8.h"

namespace wordfilter::match::names {
namespace {

using text::WordClass;

constexpr std::size_t kMaxMiddleNames = 3;

bool is_joined(SeparatorKind separator) {
  return separator == SeparatorKind::hyphen || separator == SeparatorKind::apostrophe;
}

bool is_known_middle_name(const Word& word) {
  return word.is_initial() || word.classes().has(WordClass::given, WordClass::patronymic);
}

// Whether `word` continues the name that it is adjacent to.
bool continues_name(const Word& word) {
  return word.is_capitalised &&
         (is_joined(word.separator) || (word.separator == SeparatorKind::space && !word.is_non_name_word()));
}

// Reduces the folded length, so that the match wins over one of its words alone, but loses to any other name
// of two words.
void lower_priority(Match& match) { match.folded_length = (match.folded_length + 1) * 2 / 3; }

// John F. Kennedy. Returns whether `given` and `surname` belong to one name, and sets the range and folded
// length of `match`.
bool accept_middle_names(const WordReader& reader, ByteRange given, ByteRange surname, Match& match) {
  match.begin = given.begin;
  match.end = surname.end;
  const Word first = reader.read_word(given.begin);
  std::size_t count = 0;
  std::size_t unknown_count = 0;  // middle words that are not known names
  bool has_line_break = false;
  for (Word last = reader.read_word_ending(given.end); first.is_capitalised;) {
    const Word word = reader.read_next_word(last.end);
    has_line_break |= word.separator == SeparatorKind::line_break;
    if (word.separator != SeparatorKind::space && word.separator != SeparatorKind::line_break &&
        !is_joined(word.separator) && !(word.separator == SeparatorKind::dot && last.is_initial())) {
      return false;
    }
    if (word.begin >= surname.begin) break;
    if (!is_joined(word.separator)) {
      // King and Pope are names too, after a given name.
      const bool may_be_name =
          word.is_initial() || !word.is_non_name_word() ||
          (word.classes().has(WordClass::title) && first.classes().has(WordClass::given));
      if (!word.is_capitalised || !may_be_name) return false;
      ++count;
      unknown_count += is_known_middle_name(word) ? 0 : 1;
    }
    last = word;
  }
  if (!first.is_capitalised && !first.is_caseless()) return false;

  const Word before = reader.read_previous_word(given.begin);
  const Word after = reader.read_next_word(surname.end);
  const bool is_given = first.classes().has(WordClass::given) || before.classes().has(WordClass::title);
  const bool has_neighbour = continues_name(before) || continues_name(after);
  // A heading or a list may lie on either side of a line break, and in a headline any word has a capital.
  if (unknown_count > 0 &&
      (has_line_break || (!is_given && has_neighbour && reader.is_in_headline(given.begin))))
    return false;
  // These may be two names in a row.
  if (unknown_count > 0 && (count > 1 || continues_name(after) || (continues_name(before) && !is_given))) {
    lower_priority(match);
  } else {
    match.folded_length += text::count_chars(reader.text().substr(given.end, surname.begin - given.end)) - 1;
  }
  return true;
}

// Likewise for Kennedy, John. In a list of full names, the words around a comma belong to two people, so no
// other name may be adjacent, except the person's middle names.
bool accept_inverted_name(const WordReader& reader, ByteRange given, ByteRange surname, Match& match) {
  const Word first = reader.read_next_word(surname.end);
  const Word surname_word = reader.read_word(surname.begin);
  if (first.begin != given.begin || !first.is_capitalised || !surname_word.is_capitalised) return false;
  const bool has_comma = first.separator == SeparatorKind::comma;
  // Chinese and Korean names need no comma, nor do Russian ones in lists and official papers.
  if (!has_comma &&
      (first.separator != SeparatorKind::space ||
       !(surname_word.classes().has(WordClass::family) || first.classes().has(WordClass::given)))) {
    return false;
  }

  const Word before = reader.read_previous_word(surname.begin);
  if (before.is_initial() && before.separator == SeparatorKind::dot) return false;
  if (continues_name(before) && (has_comma || before.classes().has(WordClass::given))) return false;

  match.begin = surname.begin;
  match.end = given.end;
  Word after = reader.read_next_word(given.end);
  for (std::size_t count = 0; count < kMaxMiddleNames && after.is_capitalised; ++count) {
    const bool is_initial = after.is_initial() && reader.text().substr(after.end).starts_with('.');
    const bool is_adjacent =
        after.separator == SeparatorKind::space || (after.separator == SeparatorKind::dot && is_initial &&
                                                    reader.read_word_ending(match.end).is_initial());
    if (!is_adjacent || !(is_initial || (after.size > 1 && is_known_middle_name(after)))) break;
    match.folded_length += 1 + after.size;
    match.end = after.end;
    after = reader.read_next_word(after.end);
  }
  if (continues_name(after) && !surname_word.classes().has(WordClass::family)) return false;
  if (!has_comma && match.end == given.end) lower_priority(match);
  return true;
}

namespace arabic = text::arabic;

constexpr std::size_t kMaxPartWordCount = 3;                       // on either side of the omitted words
constexpr std::size_t kMaxVariantWordSize = 4 * Word::kMaxLength;  // bytes

constexpr std::size_t kBatchBytes = 1 << 12;
constexpr std::size_t kFixedCopySize = 32;

constexpr std::string_view kNoBreakSpace = "\u00A0";

bool is_punctuation(char byte) { return byte > ' ' && byte < 'A' && (byte < '0' || byte > '9'); }
bool is_cyrillic(char byte) { return byte == '\xD0'; }

// The commonest particles begin so: de, da, van, von.
bool may_be_particle(std::string_view after) {
  return after.size() > 4 && after[0] == ' ' && (after[1] == 'd' || after[1] == 'v') &&
         (after[3] == ' ' || after[4] == ' ');
}

}  // namespace

void NameVariantGenerator::generate(const WordReader& reader, const CapitalFinder& capitals,
                                    const Scan& scan) {
  scan_ = &scan;
  text_ = reader.text();
  variants_.clear();
  buffer_.reserve(kBatchBytes + (kMaxPartWordCount + 1) * kMaxVariantWordSize);
  size_ = 0;
  const uint32_t* capital = capitals.all.data();
  run_starts_.clear();
  for (std::size_t index = 0; index < capitals.consecutive.size(); ++index) {
    poll_interrupts(index);
    const uint32_t next = capitals.consecutive[index];
    while (*capital < next) ++capital;
    // The first capital of the word before: Jean-Paul
    const uint32_t* first = capital - 1;
    while (first != capitals.all.data() && text_[*first - 1] != ' ' &&
           (run_starts_.empty() || *first > run_starts_.back()) && find_word_end(first[-1]) > *first)
      --first;
    if (run_starts_.empty() || run_starts_.back() != *first) {
      add_run_variants(as_span(run_starts_));
      run_starts_.clear();
      append(run_starts_, *first);
    }
    append(run_starts_, next);
    // A full stop ends the run, unless it is an initial's.
    const std::string_view word = text_.substr(*first, next - *first);
    if (word.size() > sizeof "Ж. " && word.ends_with(". ")) {
      add_run_variants(as_span(run_starts_).first(run_starts_.size() - 1));
      run_starts_.erase(run_starts_.begin(), run_starts_.end() - 1);
    }
  }
  add_run_variants(as_span(run_starts_));
  for (const uint32_t offset : capitals.patronymic_markers) add_patronymic_variant(reader, offset);
  flush();
}

uint32_t NameVariantGenerator::find_word_end(uint32_t offset) const {
  const std::size_t limit = std::min(text_.size(), offset + kMaxVariantWordSize);
  // Eight bytes at a time, to the first that is a space or may begin one.
  using text::broadcast_byte;
  for (; offset + sizeof(uint64_t) <= limit; offset += sizeof(uint64_t)) {
    const auto bytes = load<uint64_t>(&text_[offset]);
    const uint64_t leads = bytes ^ broadcast_byte(kNoBreakSpace[0]);
    const uint64_t stops =
        ((bytes - broadcast_byte(' ' + 1)) & ~bytes & broadcast_byte(0x80)) | text::flag_zero_bytes(leads);
    if (stops == 0) continue;
    offset += std::countr_zero(stops) / 8;
    if (text::is_space_or_control(text_[offset])) return offset;
    break;
  }
  while (offset < limit && !text::is_space_or_control(text_[offset]) &&
         !(text_[offset] == kNoBreakSpace[0] && text_[offset + 1] == kNoBreakSpace[1]))
    ++offset;
  while (offset < text_.size() && text::is_continuation(text_[offset])) ++offset;
  return offset;
}

// Returns the end of the word before the one that starts at `offset`.
uint32_t NameVariantGenerator::find_previous_word_end(uint32_t offset) const {
  while (text::is_space_or_control(text_[offset - 1]) || text_.substr(0, offset).ends_with(kNoBreakSpace))
    offset -= text::is_space_or_control(text_[offset - 1]) ? 1 : kNoBreakSpace.size();
  return offset;
}

// `starts` are the offsets of consecutive capitalised words.
void NameVariantGenerator::add_run_variants(std::span<const uint32_t> starts) {
  const std::size_t count = starts.size();
  if (count < 2) return;
  const uint32_t end = find_word_end(starts.back());
  // Most runs are a given name and a surname.
  if (count == 2 && text::is_ascii_letter(text_[starts[1] - 2]) && !may_be_particle(text_.substr(end)))
    return;

  uint32_t* const ends = ends_.reserve(count);
  for (std::size_t index = 0; index + 1 < count; ++index)
    ends[index] = find_previous_word_end(starts[index + 1]);
  ends[count - 1] = end;
  const auto get_range = [&](std::size_t first, std::size_t last) {
    return ByteRange{starts[first], ends[std::min(last, count - 1)]};
  };
  const auto ends_in_comma = [&](std::size_t index) { return text_[ends[index] - 1] == ','; };

  // `first` is the first word since the last comma.
  for (std::size_t next = 1, first = 0; next < count; ++next) {
    poll_interrupts(next);
    if (!ends_in_comma(next - 1)) {
      for (std::size_t middle = next - 1; middle > first && next - middle <= kMaxMiddleNames; --middle)
        add_variant(get_range(middle - 1, middle - 1), get_range(next, next + kMaxPartWordCount - 1));
      // Иванов Иван Иванович, Ху Цзиньтао
      if (is_cyrillic(text_[starts[next]]) &&
          (next + 1 < count || starts[next] - starts[next - 1] <= sizeof "Хвана"))
        add_variant(get_range(next, next), get_range(next - 1, next - 1));
      continue;
    }
    for (std::size_t surname = next; surname > first && next - surname < kMaxPartWordCount; --surname) {
      ByteRange surname_range = get_range(surname - 1, next - 1);
      --surname_range.end;
      for (std::size_t last = next; last < std::min(count, next + kMaxPartWordCount); ++last) {
        add_variant(get_range(next, last), surname_range);
        if (ends_in_comma(last)) break;
      }
    }
    first = next;
  }

  if (!may_be_particle(text_.substr(end))) return;
  ByteRange surname_range{end + 1, end};
  for (std::size_t word = 0; word < kMaxPartWordCount && surname_range.end < text_.size(); ++word)
    surname_range.end = find_word_end(surname_range.end + 1);
  for (std::size_t middle = count - 1; middle > 0 && count - middle <= kMaxMiddleNames; --middle)
    add_variant(get_range(middle - 1, middle - 1), surname_range);
}

// The father's and the grandfather's names may come between a given name and the family's.
void NameVariantGenerator::add_patronymic_variant(const WordReader& reader, uint32_t offset) {
  poll_interrupts();
  if (text::is_continuation(text_[offset])) return;
  Word word = reader.read_word(offset);
  if (!arabic::is_patronymic_marker(word.letters())) return;
  const Word given = reader.read_previous_word(word.begin);
  if (given.separator != SeparatorKind::space) return;
  ByteRange given_range{given.begin, given.end};
  if (const Word before = reader.read_previous_word(given.begin); before.separator == SeparatorKind::space) {
    if (arabic::is_patronymic_marker(before.letters())) return;
    if (arabic::is_compound_prefix(before.letters())) given_range.begin = before.begin;
  }

  for (std::size_t name_count = 0; arabic::is_patronymic_marker(word.letters());) {
    word = reader.read_next_word(word.end);
    if (word.separator == SeparatorKind::space && arabic::is_compound_prefix(word.letters()))
      word = reader.read_next_word(word.end);
    if (word.separator != SeparatorKind::space || ++name_count > kMaxMiddleNames) return;
    word = reader.read_next_word(word.end);
    if (word.separator != SeparatorKind::space) return;
  }
  const Word next = reader.read_next_word(word.end);
  add_variant(given_range, {word.begin, next.separator == SeparatorKind::space ? next.end : word.end});
}

void NameVariantGenerator::add_variant(ByteRange given_range, ByteRange surname_range) {
  if (given_range.size() + surname_range.size() > kMaxPartWordCount * kMaxVariantWordSize) return;
  // Punctuation after the given name belongs to neither part.
  while (given_range.size() > 1 && is_punctuation(text_[given_range.end - 1])) --given_range.end;
  append(variants_, {size_, given_range, surname_range});
  append_words(given_range, " ");
  append_words(surname_range, "\n\n");
  if (size_ > kBatchBytes) flush();
}

inline void NameVariantGenerator::append_words(ByteRange words, std::string_view separator) {
  char* const out = buffer_.data() + size_;
  // A copy of a fixed size needs no call.
  if (words.size() <= kFixedCopySize && text_.size() - words.begin >= kFixedCopySize) {
    std::memcpy(out, &text_[words.begin], kFixedCopySize);
  } else {
    std::memcpy(out, &text_[words.begin], words.size());
  }
  std::memcpy(out + words.size(), separator.data(), separator.size());
  size_ += words.size() + separator.size();
}

void NameVariantGenerator::flush() {
  if (size_ > 0) (*scan_)({buffer_.data(), size_});
  variants_.clear();
  size_ = 0;
}

bool NameVariantGenerator::map_to_source(const WordReader& reader, Match& candidate) const {
  const auto& [offset, given_range, surname_range] =
      *std::prev(std::partition_point(variants_.begin(), variants_.end(), [&](const Variant& variant) {
        return variant.offset <= candidate.begin;
      }));
  const uint32_t surname_offset = offset + given_range.size() + 1;
  const bool has_whole_given_name =
      candidate.begin == offset || (candidate.prefixed && candidate.begin < surname_offset);
  if (!has_whole_given_name || candidate.end <= surname_offset ||
      candidate.end > surname_offset + surname_range.size())
    return false;

  const ByteRange given{given_range.begin + (candidate.begin - offset), given_range.end};
  const ByteRange surname{surname_range.begin, surname_range.begin + (candidate.end - surname_offset)};
  candidate.transforms |= TransformFlags::kShortForm;
  return given.begin < surname.begin ? accept_middle_names(reader, given, surname, candidate)
                                     : accept_inverted_name(reader, given, surname, candidate);
}

}  // namespace wordfilter::match::names
