// Prints the tables of src/text/language from data/*/endings.txt and data/*/names.txt, whose notation
// data/names.md describes.
#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "data_file.h"
#include "generators.h"
#include "text/language/lexicon.h"
#include "text/language/paradigms.h"
#include "word_table_builder.h"

namespace wordfilter::generate {
namespace {

using text::Language;
using text::Paradigms;
using text::Symbol;
using text::WordClass;
using text::WordClasses;
using Word = std::u16string;

// Compiles the rules of all endings.txt files.
class ParadigmsBuilder {
 public:
  ParadigmsBuilder() {
    text::kInflectedLanguages.for_each([this](Language language) {
      classes_.clear();
      for_each_line(get_data_path(language, "endings.txt"),
                    [&](const std::string& line) { parse_line(language, split_fields(line)); });
    });
    std::map<std::set<Change>, uint32_t> first_changes;
    for (const auto& [key, changes] : rules_) {
      const auto [first, is_new] = first_changes.try_emplace(changes, changes_.size());
      if (is_new) pack_changes(changes);
      Word reversed = key;
      std::reverse(reversed.begin() + 1, reversed.end());
      table_.add(reversed, first->second);
      for (std::size_t length = 2; length < reversed.size(); ++length)
        table_.add(reversed.substr(0, length), Paradigms::kHasLongerKeys);
    }
  }

  Paradigms build() { return {table_.build(), changes_.data(), endings_.data()}; }

  void print() {
    table_.print("kRules");
    print_array("constexpr Symbol kEndings[]", endings_);
    std::puts("constexpr Paradigms::Change kChanges[] = {");
    for (const Paradigms::Change change : changes_) {
      std::printf("{%d,%d,%d,%d,%d,%d},\n", change.ending_index, change.ending_length, change.removed_length,
                  change.only_common, change.only_followed, change.is_last);
    }
    std::puts("};\nconstexpr Paradigms kParadigms{kRules, kChanges, kEndings};");
    std::puts("constexpr Symbol kSuffixLetters[][24] = {");
    for (const Word& letters : suffix_letters_) {
      std::printf("{");
      for (const Symbol letter : letters) std::printf("%d,", letter);
      std::puts("0},");
    }
    std::puts("};");
  }

 private:
  struct Change {
    std::size_t removed_length;
    Word ending;
    bool only_common;
    bool only_followed;

    friend auto operator<=>(const Change&, const Change&) = default;
  };

  void parse_line(Language language, const Fields& fields) {
    if (fields.size() == 3 && fields[1] == "=") {
      (fields[0] == "tail" ? suffix_letters_[static_cast<std::size_t>(language)] : classes_[fields[0][0]]) =
          fold_word(fields[2]);
      return;
    }
    if (!fields[0].ends_with(':') || fields.size() < 2)
      throw std::runtime_error("expected a rule of the form \"key: forms\"");
    std::string_view pattern(fields[0].data(), fields[0].size() - 1);
    std::vector<Word> keys{Word(1, static_cast<Symbol>(language))};
    for (; !pattern.empty() && (pattern[0] == '^' || (pattern[0] >= 'A' && pattern[0] <= 'Z'));
         pattern.remove_prefix(1)) {
      if (pattern[0] != '^' && !classes_.contains(pattern[0]))
        throw std::runtime_error(std::string("unknown letter class ") + pattern[0]);
      std::vector<Word> longer_keys;
      for (const Symbol letter : pattern[0] == '^' ? Word{Paradigms::kWordStart} : classes_[pattern[0]]) {
        for (const Word& key : keys) longer_keys.push_back(key + letter);
      }
      keys = longer_keys;
    }
    const Word ending = fold_word(pattern);
    if (keys[0].size() - 1 + ending.size() > Paradigms::kMaxKeyLength)
      throw std::runtime_error("key " + fields[0] + " is too long");

    bool only_common = false;
    for (std::string_view field : std::span(fields).subspan(1)) {
      only_common |= field == "|";
      const bool only_followed = field.starts_with('~');
      const Word form = field == "-" ? Word() : fold_word(field.substr(only_followed ? 1 : 0));
      if (field == "|" || form == ending) continue;
      const std::size_t common_length = std::ranges::mismatch(ending, form).in1 - ending.begin();
      for (const Word& key : keys)
        rules_[key + ending].insert(
            {ending.size() - common_length, form.substr(common_length), only_common, only_followed});
    }
  }

  void pack_changes(const std::set<Change>& changes) {
    for (const Change& change : changes) {
      if (endings_.find(change.ending) == Word::npos) endings_ += change.ending;
      changes_.push_back({uint16_t(endings_.find(change.ending)), uint8_t(change.ending.size()),
                          uint8_t(change.removed_length), change.only_common, change.only_followed, false});
    }
    changes_.back().is_last = true;
  }

  std::map<char, Word> classes_;
  std::array<Word, text::kLanguageCodes.size()> suffix_letters_;
  std::map<Word, std::set<Change>> rules_;
  std::vector<Paradigms::Change> changes_{1};  // index 0 is unused, since it means no rule
  Word endings_;
  WordTableBuilder table_;
};

// Compiles the words of all names.txt files.
class LexiconBuilder {
 public:
  explicit LexiconBuilder(const Paradigms& paradigms) : paradigms_(paradigms) {
    for (const auto& directory : std::filesystem::directory_iterator("data")) {
      language_ = text::find_language(directory.path().filename().string());
      for_each_line(directory.path() / "names.txt",
                    [this](const std::string& line) { parse_line(split_fields(line)); });
    }
  }

  void print() {
    words_.print("kWords");
    suffixes_.print("kWordSuffixes");
  }

 private:
  void parse_line(const Fields& fields) {
    if (fields[0].starts_with('[')) {
      const auto* name = std::ranges::find(text::kWordClassNames, fields[0].substr(1, fields[0].size() - 2));
      if (name == text::kWordClassNames.end()) throw std::runtime_error("unknown heading " + fields[0]);
      class_ = static_cast<WordClass>(name - text::kWordClassNames.begin());
      is_inflected_ = fields.back() == "inflected";
      return;
    }
    for (const std::string& field : fields) {
      const bool is_suffix = field.starts_with('-');
      const Word word = fold_word(field.substr(is_suffix ? 1 : 0));
      add_word(word, class_, is_suffix);
      if (class_ == WordClass::honorific || class_ == WordClass::postposition ||
          class_ == WordClass::joining) {
        for (std::size_t length = 1; length < word.size(); ++length)
          add_word(word.substr(0, length), WordClass::partial, is_suffix);
      }
      if (!is_inflected_) continue;
      paradigms_.for_each_change(
          language_.value(), word, [&](Paradigms::Change change, text::SymbolView ending) {
            if (!change.only_common && !change.only_followed)
              add_word(word.substr(0, word.size() - change.removed_length).append(ending), class_, is_suffix);
          });
    }
  }

  void add_word(text::SymbolView word, WordClass word_class, bool is_suffix) {
    (is_suffix ? suffixes_ : words_).add(word, WordClasses::get_bit(word_class));
    for (std::size_t begin = 1; is_suffix && begin < word.size(); ++begin)
      suffixes_.add(word.substr(begin), WordClasses::get_bit(WordClass::partial));
  }

  Paradigms paradigms_;
  std::optional<Language> language_;
  WordClass class_{};
  bool is_inflected_ = false;
  WordTableBuilder words_;
  WordTableBuilder suffixes_;
};

}  // namespace

void print_grammar() {
  ParadigmsBuilder paradigms;
  std::puts("#ifdef WORDFILTER_PARADIGMS");
  paradigms.print();
  std::puts("#endif\n#ifdef WORDFILTER_LEXICON");
  LexiconBuilder(paradigms.build()).print();
  std::puts("#endif");
}

}  // namespace wordfilter::generate
