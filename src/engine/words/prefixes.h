// The prefixes that may be attached to a match: those of Arabic and Hebrew, or the dictionary's `prefixes`.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "dictionary/settings.h"
#include "text/fold.h"

namespace wordfilter::match::words {

class PrefixSet {
 public:
  PrefixSet(const Settings& settings, text::Folding folding);

  std::size_t max_length() const { return max_length_; }
  bool is_default() const { return is_default_; }
  // A bit for each position at which some prefix has this get_letter_code(). A prefilter for contains().
  uint32_t get_position_mask(uint8_t code) const { return position_masks_[code]; }
  static uint32_t get_position_bit(std::size_t position) { return 1U << position % 32; }
  bool contains(text::SymbolView prefix) const;

 private:
  void add_letter(text::Symbol letter, std::size_t position);

  bool is_default_ = false;
  Vector<text::Symbols> custom_prefixes_;  // sorted
  std::array<uint32_t, 256> position_masks_{};
  std::size_t max_length_ = 0;
};

}  // namespace wordfilter::match::words
