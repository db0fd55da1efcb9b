// Expands each data/LANG/words.txt, and prints its entries as packed records, with a table of their lemmas.
#include <algorithm>
#include <cstdio>
#include <list>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "data_file.h"
#include "dictionary/builtin/attributes.h"
#include "generators.h"
#include "text/word_table.h"

namespace wordfilter::generate {
namespace {

using match::BuiltinAttributes;

// What a heading says of the terms below it.
struct Section {
  std::string category;   // empty for an exception
  unsigned severity = 0;  // 0 for an exception
  uint32_t flags = 0;
};

// Parses [category severity] and [category severity near CUE...].
Section parse_heading(const Heading& heading) {
  const std::set<std::string> default_categories{"swearing", "insult", "sexual", "slur"};
  const std::map<std::string, uint32_t> cues{{"you", BuiltinAttributes::kNearYou},
                                             {"group", BuiltinAttributes::kNearGroup}};

  const bool opt_in = match::is_opt_in_category(heading[0]);
  if (!opt_in && !default_categories.contains(heading[0]))
    throw std::runtime_error("unknown heading " + heading[0]);
  if (heading.size() < 2 || (heading[1] != "1" && heading[1] != "2" && heading[1] != "3"))
    throw std::runtime_error("invalid severity in heading: expected 1, 2 or 3");
  Section section{heading[0], static_cast<unsigned>(heading[1][0] - '0'),
                  opt_in ? BuiltinAttributes::kOptIn : 0};
  for (std::size_t word = 3; word < heading.size() && cues.contains(heading[word]); ++word)
    section.flags |= cues.at(heading[word]);
  if (heading.size() > 2 && (heading[2] != "near" || (section.flags & BuiltinAttributes::kNeedsCue) == 0))
    throw std::runtime_error("only \"near you\", \"near group\" or \"near you group\" may follow a severity");
  return section;
}

// One substitution per spelling is enough, since the engine matches any further ones.
std::vector<std::string> generate_leetspeak(const std::string& word) {
  constexpr std::string_view kLetters = "aeiosas", kSubstitutes = "43105@$";
  std::vector<std::string> spellings;
  for (std::size_t index = 0; index < word.size(); ++index) {
    for (std::size_t substitution = 0; substitution < kSubstitutes.size(); ++substitution) {
      if (word[index] == kLetters[substitution])
        spellings.push_back(std::string(word).replace(index, 1, 1, kSubstitutes[substitution]));
    }
  }
  return spellings;
}

// Returns `word` and its variants with one inner ASCII letter deleted or transposed, or one vowel replaced.
std::vector<std::string> generate_typos(const std::string& word) {
  constexpr std::string_view kVowels = "aeiou";
  std::vector<std::string> spellings{word};
  for (std::size_t index = 1; index + 1 < word.size(); ++index) {
    if (word[index] < 'a' || word[index] > 'z') continue;
    spellings.push_back(std::string(word).erase(index, 1));
    if (index + 2 < word.size() && static_cast<unsigned char>(word[index + 1]) < 0x80)
      spellings.push_back(std::string(word).replace(index, 2, {word[index + 1], word[index]}));
    if (!kVowels.contains(word[index])) continue;
    for (const char vowel : kVowels) spellings.push_back(std::string(word).replace(index, 1, 1, vowel));
  }
  return spellings;
}

// A string and its replacement. A $ matches the end of the word.
using Substitution = std::pair<std::string, std::string>;
using Substitutions = std::vector<Substitution>;

Substitution parse_substitution(const std::string& text) {
  const auto arrow = text.find('>');
  if (arrow == 0 || arrow == std::string::npos)
    throw std::runtime_error("invalid substitution \"" + text + "\": expected the form ck>k");
  return {text.substr(0, arrow), text.substr(arrow + 1)};
}

// Returns `word` and its variants with one of `sounds` applied, or two in a long word. Short variants are
// omitted, since they are often real words.
std::vector<std::string> generate_phonetic_variants(const std::string& word, const Substitutions& sounds) {
  constexpr std::size_t kMinLength = 6, kMinLengthForTwoChanges = 9;
  std::vector<std::string> spellings{word};
  for (std::size_t change = 0, done = 0; change < (word.size() < kMinLengthForTwoChanges ? 1 : 2); ++change) {
    for (const std::size_t count = spellings.size(); done < count; ++done) {
      const std::string terminated = spellings[done] + '$';
      for (const auto& [from, to] : sounds) {
        for (auto offset = terminated.find(from); offset != std::string::npos;
             offset = terminated.find(from, offset + 1)) {
          std::string changed = std::string(terminated).replace(offset, from.size(), to);
          std::erase(changed, '$');
          if (changed.size() >= kMinLength) spellings.push_back(changed);
        }
      }
    }
  }
  return spellings;
}

std::vector<std::string> expand_spellings(const std::string& term, const Substitutions& sounds) {
  if (term.starts_with('~')) return generate_leetspeak(term.substr(1));
  if (term.starts_with('?')) return generate_typos(term.substr(1));
  if (term.starts_with('%')) return generate_phonetic_variants(term.substr(1), sounds);
  return {term};
}

// Whether `term` is a word or prefix so short that another language may have it by chance.
bool is_short_latin_word(std::string_view term) {
  constexpr int kMaxLetterCount = 7;
  if (term.ends_with('*')) term.remove_suffix(1);
  int letters = 0;
  for (std::size_t offset = 0; offset < term.size(); ++letters) {
    const char32_t code = text::read_next_char(term, offset);
    if ((code < U'a' || code > U'z') && (code < U'ß' || code > U'ɏ')) return false;
  }
  return letters <= kMaxLetterCount;
}

// Assigns IDs to the lemmas of all lists. A lemma that two lists share has one ID.
class LemmaRegistry {
 public:
  uint32_t get_lemma_id(const std::string& lemma) {
    return ids_.try_emplace(text::WordHash(lemma).value(), ids_.size() + 1).first->second;
  }

  void print() const {
    std::vector<uint64_t> hashes;
    std::vector<uint64_t> ids;
    uint64_t fingerprint = 0;
    for (const auto& [hash, id] : ids_) {
      hashes.push_back(hash);
      ids.push_back(id);
      fingerprint += hash * id;
    }
    print_array("inline constexpr uint64_t kHeadHashes[]", hashes);
    print_array("inline constexpr uint32_t kHeadFamilies[]", ids);
    std::printf("inline constexpr uint64_t kFingerprint = %juU;\n", uintmax_t{fingerprint});
  }

 private:
  std::map<uint64_t, uint32_t> ids_;
};

// Prints `value` as a varint, inside a C++ string literal.
void print_varint(uint32_t value) {
  for (; value >= 0x80; value >>= 7) std::printf("\\%03o", (value & 0x7F) | 0x80);
  std::printf("\\%03o", value);
}

// Prints `bytes` as a counted string, inside a C++ string literal.
void print_counted(const std::string& bytes) {
  print_varint(bytes.size());
  for (const char byte : std::string_view(bytes)) {
    if (byte == '"' || byte == '\\' || byte == '?') {
      std::printf("\\%03o", byte);
    } else {
      std::putchar(byte);
    }
  }
}

// The list of one language.
class WordList {
 public:
  explicit WordList(text::Language language) : language_(language) {
    for_each_term(language, "words.txt",
                  [&](const Heading& heading, const Term& term) { add_term(heading, term); });
    assign_inflected_lemmas();
  }

  // Prints one string literal for each record: its severity, language, lemma ID, flags and the two halves of
  // its benign languages as varints, then its term and category as counted strings.
  void print_records(LemmaRegistry& lemmas) const {
    for (const auto& [node, section] : records_) {
      const bool is_exception = section->severity == 0;
      // A pattern can generate a real word, which an exception removes again.
      if (!is_exception && node->second.is_exception) continue;
      const TermInfo info = is_exception ? TermInfo() : node->second;
      const uint64_t benign_languages = is_exception ? 0 : get_benign_languages(*node).bits();
      uint32_t flags = section->flags | info.senses | (info.lemma != nullptr ? info.lemma->second.senses : 0);
      if (benign_languages != 0 && info.common_word_languages.empty()) flags |= BuiltinAttributes::kGuessed;

      std::putchar('"');
      print_varint(section->severity);
      print_varint(std::to_underlying(language_));
      print_varint(info.lemma != nullptr ? lemmas.get_lemma_id(info.lemma->first) : 0);
      print_varint(flags);
      print_varint(static_cast<uint32_t>(benign_languages));
      print_varint(benign_languages >> 32);
      print_counted(node->first);
      print_counted(section->category);
      std::puts("\"");
    }
  }

 private:
  struct TermInfo;
  using TermNode = std::pair<const std::string, TermInfo>;

  struct TermInfo {
    const TermNode* lemma = nullptr;
    text::LanguageSet common_word_languages;
    uint32_t covered_cues = 0;  // the cues under which the term has a record; all bits if it needs none
    uint32_t senses = 0;        // flags of BuiltinAttributes
    bool is_exception = false;
    bool is_international = false;
  };

  struct Record {
    const TermNode* term;
    const Section* section;
  };

  TermNode& intern_term(const std::string& term) { return *terms_.try_emplace(term).first; }

  void add_term(const Heading& heading, const Term& term) {
    if (heading != heading_) {
      if (try_add_attribute(heading, term.text)) return;
      sections_.push_back(parse_heading(heading));
      heading_ = heading;
    }
    for (const std::string& spelling : expand_spellings(term.text, sounds_)) add_entry(spelling);
    if (term.lemma != term.text && term.text.find_first_of("~?%*") == std::string::npos)
      assign_lemma(intern_term(term.text), intern_term(term.lemma));
  }

  // Returns false if `heading` names a category instead of an attribute.
  bool try_add_attribute(const Heading& heading, const std::string& term) {
    const std::string_view name = heading[0];
    if (name == "allow") {
      TermNode& node = intern_term(term);
      if (!std::exchange(node.second.is_exception, true)) records_.push_back({&node, &exception_section_});
    } else if (name == "ambiguous") {
      terms_[term].senses |= BuiltinAttributes::kBenignSense;
    } else if (name == "literal") {
      terms_[term].senses |= BuiltinAttributes::kLiteral;
    } else if (name == "names") {
      terms_[term].senses |= BuiltinAttributes::kName;
    } else if (name == "international") {
      terms_[term].is_international = has_international_terms_ = true;
    } else if (name == "sounds") {
      sounds_.push_back(parse_substitution(term));
    } else if (name == "inflections") {
      inflections_.push_back(parse_substitution(term));
    } else if (name == "everyday") {
      for (std::size_t index = 1; index < heading.size(); ++index) add_common_word(term, heading[index]);
    } else {
      return false;
    }
    return true;
  }

  // A term gets a record under its first heading, and another under each that needs fewer or other cues.
  void add_entry(const std::string& term) {
    const uint32_t required_cues = sections_.back().flags & BuiltinAttributes::kNeedsCue;
    const uint32_t cues = required_cues == 0 ? UINT32_MAX : required_cues;
    TermNode& node = intern_term(term);
    if ((cues & ~node.second.covered_cues) == 0) return;
    node.second.covered_cues |= cues;
    records_.push_back({&node, &sections_.back()});
  }

  // A term keeps the first lemma that is assigned to it.
  static void assign_lemma(TermNode& term, TermNode& lemma) {
    if (lemma.second.lemma == nullptr) lemma.second.lemma = &lemma;
    if (term.second.lemma == nullptr) term.second.lemma = lemma.second.lemma;
  }

  // A term without a lemma takes that of the term which it inflects. The order of terms affects the result.
  void assign_inflected_lemmas() {
    if (inflections_.empty()) return;
    std::vector<TermNode*> entries;
    for (TermNode& node : terms_) {
      if (node.second.covered_cues != 0 && !node.first.contains('*')) entries.push_back(&node);
    }
    std::sort(
        entries.data(), entries.data() + entries.size(),
        [](const TermNode* left, const TermNode* right) { return left->first.compare(right->first) < 0; });
    for (TermNode* node : entries) {
      const std::string_view term = node->first;
      for (const auto& [ending, base_ending] : inflections_) {
        if (!term.ends_with(ending)) continue;
        const auto base = terms_.find(std::string(term.substr(0, term.size() - ending.size())) + base_ending);
        if (base != terms_.end() && base->second.covered_cues != 0) assign_lemma(*node, *base);
      }
    }
  }

  void add_common_word(const std::string& term, const std::string& code) {
    const auto language = text::find_language(code);
    if (!language || language == language_)
      throw std::runtime_error("invalid language \"" + code + "\": expected the code of another language");
    terms_[term].common_word_languages.add(*language);
  }

  // The common short words of all languages cannot be listed, so a list may name its safe terms instead.
  text::LanguageSet get_benign_languages(const TermNode& node) const {
    const auto& [term, info] = node;
    if (!info.common_word_languages.empty()) return info.common_word_languages;
    if (!has_international_terms_ || info.is_international || !is_short_latin_word(term)) return {};
    const auto all =
        text::LanguageSet::make_range_through(static_cast<text::Language>(text::kLanguageCodes.size() - 1));
    return text::LanguageSet::from_bits(all.bits() & ~text::LanguageSet{language_}.bits());
  }

  text::Language language_;
  Heading heading_;  // of sections_.back()
  std::list<Section> sections_;
  const Section exception_section_{};
  std::unordered_map<std::string, TermInfo> terms_;
  std::vector<Record> records_;
  bool has_international_terms_ = false;
  Substitutions sounds_;
  Substitutions inflections_;
};

}  // namespace

void print_builtin_list() {
  LemmaRegistry lemmas;
  std::puts("inline constexpr char kRecords[] =");
  text::kListedLanguages.for_each([&](text::Language language) { WordList(language).print_records(lemmas); });
  std::puts(";");
  lemmas.print();
}

}  // namespace wordfilter::generate
