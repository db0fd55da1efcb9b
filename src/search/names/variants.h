// Finds full names that are written with middle names, or with the surname first.
//
// The index has none of these forms. Instead, each run of capitalised words is rewritten as the names that it
// may stand for, one a paragraph, and that short text is scanned like any other:
//
//   President John F. Kennedy   →   President F. Kennedy ¶ President Kennedy ¶ John Kennedy
//   Kennedy, John               →   John Kennedy
//   خالد بن محمد العطية           →   خالد العطية
//
// Few variants are entries, so generation reads only bytes. Words are classified only where the scan has a
// hit.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "base/bytes.h"
#include "base/containers.h"
#include "engine/engine.h"
#include "search/names/prefilter.h"
#include "search/names/reader.h"

namespace wordfilter::match::names {

class NameVariantGenerator {
 public:
  // Calls `scan(variants)` for each batch of variants.
  using Scan = std::function<void(std::string_view)>;
  void generate(const WordReader& reader, const CapitalFinder& capitals, const Scan& scan);

  // Call only inside `scan`, with a candidate in its batch. If the source text is a form of the candidate's
  // entry, sets the candidate's range to that text and returns true.
  bool map_to_source(const WordReader& reader, Match& candidate) const;

 private:
  // A paragraph of `buffer_`: the text of `given`, a space, and the text of `surname`.
  struct Variant {
    uint32_t offset;  // in `buffer_`
    ByteRange given;
    ByteRange surname;
  };

  void add_run_variants(std::span<const uint32_t> starts);
  void add_patronymic_variant(const WordReader& reader, uint32_t offset);
  void add_variant(ByteRange given, ByteRange surname);
  void append_words(ByteRange words, std::string_view separator);
  void flush();
  uint32_t find_previous_word_end(uint32_t offset) const;
  uint32_t find_word_end(uint32_t offset) const;

  std::string_view text_;
  const Scan* scan_ = nullptr;
  Vector<uint32_t> run_starts_;  // of the words of the current run
  AlignedBuffer<uint32_t> ends_;
  Vector<Variant> variants_;
  AlignedBuffer<char> buffer_;
  uint32_t size_ = 0;  // of `buffer_`
};

}  // namespace wordfilter::match::names
