// Builds a text::WordTable, and prints it as C++.
#pragma once

#include <cstdint>
#include <cstdio>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "text/word_table.h"

namespace wordfilter::generate {

class WordTableBuilder {
 public:
  // The values of equal words are combined by bitwise OR.
  void add(std::string_view word, uint64_t bits) { values_[text::WordHash(word).value()] |= bits; }
  void add(std::u16string_view folded_word, uint64_t bits) {
    values_[text::WordTable::hash(folded_word)] |= bits;
  }

  // The result is valid until the next call.
  text::WordTable build() {
    // Cuckoo hashing with two choices needs a load factor below one half.
    for (std::size_t slot_count = 2 * values_.size() + 1; !try_insert_all(slot_count);)
      slot_count += slot_count / 16 + 1;
    return {slots_};
  }

  void print(const std::string& name) {
    std::printf("constexpr wordfilter::text::WordTable::Slot %sSlots[] = {\n", name.c_str());
    for (const auto& [hash, value] : build().slots)
      std::printf("{%juU,%juU},\n", uintmax_t{hash}, uintmax_t{value});
    std::printf("};\nconstexpr wordfilter::text::WordTable %s{%sSlots};\n", name.c_str(), name.c_str());
  }

 private:
  bool try_insert_all(std::size_t slot_count) {
    constexpr int kMaxEvictions = 1000;
    slots_.assign(slot_count, {});
    for (const auto& [hash, value] : values_) {
      text::WordTable::Slot pending{hash, value};
      std::size_t index = slot_count;
      for (int eviction_count = 0; pending.value != 0; ++eviction_count) {
        if (eviction_count > kMaxEvictions) return false;
        const auto [first, second] = text::WordTable::get_candidate_slots(pending.hash, slot_count);
        index = index == first ? second : first;
        std::swap(pending, slots_[index]);
      }
    }
    return true;
  }

  std::map<uint64_t, uint64_t> values_;
  std::vector<text::WordTable::Slot> slots_;
};

}  // namespace wordfilter::generate
