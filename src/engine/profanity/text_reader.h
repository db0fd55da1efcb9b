// Decodes a text for the verifier. TextReader reads one character in either direction, attaching combining
// marks and skipping invisible characters. Cursor iterates over those, optionally across the separators of
// `bas.tard` or `f u c k`. find_segment divides the text into the units that are verified.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <new>
#include <optional>
#include <span>
#include <string_view>

#include "base/bytes.h"
#include "base/host.h"
#include "engine/profanity/char_info.h"
#include "text/utf8.h"

namespace wordfilter::match::profanity {

// A character with its byte offsets in the text.
struct DecodedChar : CharInfo {
  uint32_t begin = 0;
  uint32_t end = 0;   // after its combining marks
  uint32_t next = 0;  // where the following character begins
  uint8_t part = 0;
  uint8_t non_ascii_count = 0;  // the number of its non-ASCII code points
  bool is_composed = false;     // composed of separate letters, such as jamo
};

class TextReader {
 public:
  explicit TextReader(std::string_view text) : text_(text) {}

  std::string_view text() const { return text_; }

  // Characters in `masked` read as stars from now on. Precondition: the ranges are sorted and disjoint.
  void set_masks(std::span<const ByteRange> masked) {
    assert(std::ranges::is_sorted(masked, {}, &ByteRange::end));
    masked_ = masked;
  }

  bool has_masks() const { return !masked_.empty(); }

  // A reader that sees only `range` of the text, widened to whole characters. Offsets stay the same.
  TextReader clip(ByteRange range) const {
    TextReader clipped = *this;
    while (range.end < text_.size() && text::is_continuation(text_[range.end])) ++range.end;
    clipped.text_ = text_.substr(0, range.end);
    clipped.min_offset_ = range.begin;
    return clipped;
  }

  // The first character at or after `offset`.
  DecodedChar get_at(uint32_t offset) const {
    return is_unmasked_ascii(offset) ? make_ascii_char(offset) : decode(offset);
  }

  // Like get_next, but writes `next` in place. Building the result elsewhere and copying it causes a
  // store-forwarding stall.
  void read_next_into(const DecodedChar& character, DecodedChar& next) const {
    const uint32_t offset = character.next;
    if (character.extra_part_count != 0 || !is_unmasked_ascii(offset)) {
      new (&next) DecodedChar(character.part < character.extra_part_count ? get_next_part(character)
                                                                          : decode(offset));
      return;
    }
    static_cast<CharInfo&>(next) = kAsciiCharInfo[static_cast<uint8_t>(text_[offset])];
    next.begin = offset;
    next.end = next.next = offset + 1;
    next.part = next.non_ascii_count = 0;
    next.is_composed = false;
  }

  DecodedChar get_next(const DecodedChar& character) const {
    return character.part < character.extra_part_count ? get_next_part(character) : get_at(character.next);
  }

  // The last character that begins before `offset`.
  DecodedChar get_previous(uint32_t offset) const;

  // Whether `character` is a line break with only white space since the previous one. No match crosses it.
  bool ends_blank_line(const DecodedChar& character) const {
    if (character.symbol != '\n' || character.begin == 0) return false;
    const std::size_t last = text_.find_last_not_of(" \t\r", character.begin - 1);
    return last != std::string_view::npos && text_[last] == '\n';
  }

 private:
  bool is_unmasked_ascii(uint32_t offset) const {
    return offset + 1 < text_.size() && ((text_[offset] | text_[offset + 1]) & 0x80) == 0 &&
           is_unmasked(offset);
  }
  bool is_unmasked(std::size_t offset) const {
    if (masked_.empty()) return true;
    const auto mask = std::ranges::upper_bound(masked_, offset, {}, &ByteRange::end);
    return mask == masked_.end() || mask->begin > offset;
  }
  DecodedChar make_ascii_char(uint32_t offset) const {
    return {kAsciiCharInfo[static_cast<uint8_t>(text_[offset])], offset, offset + 1, offset + 1};
  }
  DecodedChar decode(uint32_t offset) const;
  char32_t compose_letter(const DecodedChar& character, std::size_t& offset) const;
  DecodedChar get_next_part(DecodedChar character) const;
  const CharInfo& consume_char(std::size_t& offset) const;

  std::string_view text_;
  std::span<const ByteRange> masked_;
  uint32_t min_offset_ = 0;
};

// ---- Reading across separators

enum class SeparatorMode : uint8_t {
  written,  // nothing is skipped
  split,    // skips . - and _ between pieces that have letters: bas.tard
  spaced,   // visits only the letters of a spaced run: f u c k
};

// Whether `character` can be part of a spaced run: it is letter-like, and its neighbors are not.
bool is_isolated_letter(const TextReader& reader, const DecodedChar& before, const DecodedChar& character);

// The element of a spaced run after `piece`. Inside a run, ! * and # are elements too.
std::optional<DecodedChar> find_next_in_run(const TextReader& reader, const DecodedChar& piece);

// Iterates over a text in one SeparatorMode, with one character of lookahead and one of lookbehind.
class Cursor {
 public:
  // In `spaced` mode the text ends at `end`. The other modes ignore `end`.
  Cursor(const TextReader& reader, SeparatorMode separator_mode, uint32_t begin, uint32_t end);

  void step() {
    previous = current;
    current = next;
    read_next();
    ++index;
  }

  SeparatorMode separator_mode() const { return separator_mode_; }
  const TextReader& reader() const { return *reader_; }
  bool has_skipped_before() const { return has_skipped(previous, current); }
  bool has_skipped_after() const { return has_skipped(current, next); }

  DecodedChar previous, current, next;
  uint32_t index = 0;  // of the current character

 private:
  static bool has_skipped(const DecodedChar& first, const DecodedChar& second) {
    return first.kind != CharKind::out_of_text && second.kind != CharKind::out_of_text &&
           second.begin > first.next;
  }
  void read_next() {
    reader_->read_next_into(current, next);
    if (separator_mode_ != SeparatorMode::written)
      separator_mode_ == SeparatorMode::split ? skip_joiner() : skip_run_separator();
  }
  void skip_run_separator();
  void skip_joiner();

  const TextReader* reader_;
  SeparatorMode separator_mode_;
  uint32_t end_;
  bool piece_has_letter_ = false;
  bool piece_is_suffix_ = false;  // it follows an apostrophe, as the s of it's does
};

// ---- Segments

// The unit of verification. Segments end at ASCII white space and between unspaced letters, but a spaced run
// is one segment.
using Segment = ByteRange;

// Returns the segment that contains `offset`, clipped at `min_begin`. Precondition: text[offset] is not white
// space.
Segment find_segment(std::string_view text, uint32_t offset, uint32_t min_begin);

}  // namespace wordfilter::match::profanity
