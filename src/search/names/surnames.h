// Finds the surnames of the people whom a text mentions by their full names.
//
// Each surname has a key: a few letters that all its forms share. The keys are looked up only where a word
// has a capital or, in scripts without case, where a prefilter finds their bytes. A hit is verified like one
// of the index, and then checked against the adjacent words (surname_rules.h).
#pragma once

#include <bitset>
#include <cstdint>
#include <span>
#include <string_view>

#include "engine/engine.h"
#include "engine/words/verifier.h"
#include "search/names/prefilter.h"
#include "search/names/surname_rules.h"
#include "text/fold.h"

namespace wordfilter::match::names {

// A prefilter on a hash of each word's first letters. Rejects most capitalised words as surnames, and most
// mentions as having a surname in the text.
class FirstLetterFilter {
 public:
  using Mentions = Vector<std::span<const Match>>;

  explicit FirstLetterFilter(text::LanguageSet inflect) : inflects_(!inflect.empty()) {}

  // Sets `offsets` to the `capitals` outside `mentions` that may start a word of a mentioned name. Then
  // removes the mentions that have no such word. `mentions` must be in text order.
  void filter(std::string_view text, std::span<const uint32_t> capitals, Mentions& mentions,
              Vector<uint32_t>& offsets);

 private:
  using HashBits = std::bitset<2048>;

  uint16_t hash_word_start(std::string_view text, std::size_t offset) const;
  uint16_t hash_folded_word_start(std::string_view text, std::size_t offset) const;
  void add_name(std::string_view term);

  bool inflects_;
  Vector<uint16_t> hashes_;
  text::FoldTable table_{text::Folding::words};
};

class SurnameFinder {
 public:
  explicit SurnameFinder(const Settings& settings)
      : inflect_(settings.inflect), verifier_(settings), first_letter_filter_(settings.inflect) {}

  // `resolved` is every candidate with its status, sorted; those past the end of the text are in the
  // document's other texts. Appends the surnames to `matches` in order. None overlaps a match or an `allow`
  // row.
  void find(const WordReader& reader, std::span<const uint32_t> capitals, std::span<const Match> resolved,
            Vector<Match>& matches);

 private:
  struct Person {
    explicit Person(std::span<const Match> rows) : rows(rows), name(rows.front().entry.term()) {}

    std::span<const Match> rows;  // the kept matches of one mention
    FullName name;
  };

  struct SurnameKey {
    uint32_t key;
    uint32_t person;
    FullName::Surname surname;
    // For a caseless surname: its letter counts before the key, and from the key on.
    uint16_t letters_before;
    uint16_t letters_after;
  };

  void collect_mentions(std::span<const Match> resolved);
  void collect_people();
  void add_capitalised_surname(SurnameKey surname_key);
  void add_caseless_surname(SurnameKey surname_key, std::string_view text);
  void add_key(SurnameKey surname_key, text::SymbolView letters);
  void add_pattern(std::string_view letters);
  void add_caseless_offsets(const WordReader& reader);

  template <class Visit>
  void for_each_surname_key(const WordReader& reader, std::size_t offset, Visit visit) const;
  bool match_surname(const WordReader& reader, const SurnameKey& surname_key, uint32_t offset, Match& match);
  bool is_other_person(uint32_t person, uint32_t other) const;

  text::LanguageSet inflect_;
  words::Verifier verifier_;
  FirstLetterFilter first_letter_filter_;

  Vector<std::span<const Match>> mentions_;
  Vector<Person> people_;
  Vector<SurnameKey> surname_keys_;  // sorted by `key`
  std::bitset<4096> key_bits_;
  std::bitset<4096> key_prefix_bits_;
  TeddyPrefilter prefilter_;
  std::size_t pattern_count_ = 0;
  Vector<uint32_t> prefilter_hits_;
  Vector<uint32_t> offsets_;
};

}  // namespace wordfilter::match::names
