// Folds a text to one byte per letter and splits it into words, one window at a time.
//
// The bytes are lossy letter codes: good for a search key, but a hit must be verified against the text.
// Every character other than a letter of a spaced script becomes a separator (0), and marks are dropped:
//
//   text       É  m  i  l  e  ,     Z  o  l  a  ◌́  !
//   letters    e  m  i  l  e  0  0  z  o  l  a  0
//   edges      0              5     7           11
//
// A position is an index into letters(). A segment of the text is direct if each of its bytes yields one
// position, so that offsets follow by addition. Other segments store the low 16 bits of each offset.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/containers.h"

namespace wordfilter::text {

class WordWindow {
 public:
  // letters() is readable for this many bytes before its start, and twice as many past its end.
  static constexpr std::size_t kPadding = 64;
  // A word may lose letters after this many, to bound memory.
  static constexpr std::size_t kMaxExactWordLength = 1024;

  // Reads a few kilobytes from the offset `begin`, which must not be inside a word, and more until the window
  // has `min_word_count` complete words or `text` ends.
  void split(std::string_view text, std::size_t begin, std::size_t min_word_count);

  std::size_t size() const { return state_.word_count; }
  bool reaches_text_end() const { return state_.reaches_text_end; }
  // True only if all segments are direct, which implies that all letters are ASCII.
  bool has_only_ascii_letters() const { return state_.is_direct; }

  const uint8_t* letters() const { return state_.letters.data() + kPadding; }
  // The begin and end position of each word, interleaved. A separator follows each word. After the last word
  // come one more, possibly empty or incomplete, and then a SIMD vector of empty ones.
  const uint32_t* edges() const { return state_.edges.data(); }
  uint32_t get_word_begin(std::size_t word_index) const { return state_.edges[2 * word_index]; }
  uint32_t get_word_end(std::size_t word_index) const { return state_.edges[2 * word_index + 1]; }

  bool follows_letter(uint32_t position) const { return (letters() + position)[-1] != 0; }

  // Returns the source offset of the character that produced `position`. The search is branch-free.
  uint32_t get_source_offset(uint32_t position) const {
    assert(state_.segment_count > 0);
    const Segment* segment = state_.segments.data();
    for (std::size_t count = state_.segment_count; count > 1; count -= count / 2)
      segment += segment[count / 2].position <= position ? count / 2 : 0;
    if (segment->is_direct) return segment->offset + (position - segment->position);
    return segment->offset + static_cast<uint16_t>(state_.low_offsets[position] - segment->offset);
  }

  // The start of a part of the text that is at most a few kilobytes long.
  struct Segment {
    uint32_t offset;
    uint32_t position;
    bool is_direct;
  };

  // The output of the SIMD kernel.
  struct State {
    AlignedBuffer<uint8_t> letters;
    AlignedBuffer<uint32_t> edges;
    Vector<uint16_t> low_offsets;
    Vector<Segment> segments;
    std::size_t segment_count = 0;
    std::size_t word_count = 0;
    bool reaches_text_end = false;
    bool is_direct = true;
  };

 private:
  State state_;
};

}  // namespace wordfilter::text
