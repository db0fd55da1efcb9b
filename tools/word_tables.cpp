// Prints one WordTable for each heading of data/*/context.txt and of data/en/identifiers.txt.
#include <unicode/normalizer2.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <string>

#include "data_file.h"
#include "generators.h"
#include "search/context/cues.h"
#include "word_table_builder.h"

namespace wordfilter::generate {
namespace {

// People often leave out the accents of Latin letters.
std::string remove_accents(const std::string& word) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = icu::Normalizer2::getNFDInstance(status);
  if (U_FAILURE(status)) throw std::runtime_error(u_errorName(status));
  std::string result;
  for (std::size_t offset = 0; offset < word.size();) {
    const char32_t code = text::read_next_char(word, offset);
    icu::UnicodeString parts;
    const bool has_accent =
        normalizer->getDecomposition(static_cast<UChar32>(code), parts) && parts[0] < 0x80;
    text::append_char(result, has_accent ? parts[0] : code == U'ł' ? U'l' : code == U'ı' ? U'i' : code);
  }
  return result;
}

// Adds `cue` and all its prefixes, so that a reader can stop at the first letter that continues no cue.
void add_cue(WordTableBuilder& cues, const std::string& cue, uint64_t language_bit) {
  const bool is_prefix = cue.ends_with('*');
  if (is_prefix && cue.size() <= match::context::kMinOpenCueLength &&
      std::ranges::all_of(cue, text::is_ascii))
    throw std::runtime_error("cue \"" + cue + "\" has too few letters before the asterisk");
  for (std::size_t offset = 0; offset < cue.size() - (is_prefix ? 1 : 0);) {
    text::read_next_char(cue, offset);
    cues.add(cue.substr(0, offset) + match::context::kStartOfCue, language_bit);
  }
  cues.add(is_prefix ? cue : cue + match::context::kEndOfCue, language_bit);
}

}  // namespace

void print_context_words() {
  const std::map<std::string, std::string> names{
      {"frequent", "kFrequent"}, {"letters", "kLetters"}, {"you", "kYou"},      {"group", "kGroup"},
      {"abuse", "kAbuse"},       {"article", "kArticle"}, {"denial", "kDenial"}};
  std::map<std::string, WordTableBuilder> tables;
  for (const std::string_view code : text::kLanguageCodes) {
    const text::Language language = text::find_language(code).value_or(text::Language::en);
    for_each_term(language, "context.txt", [&](const Heading& heading, const Term& term) {
      if (!names.contains(heading[0])) throw std::runtime_error("unknown heading " + heading[0]);
      const uint64_t language_bit = text::LanguageSet{language}.bits();
      WordTableBuilder& words = tables[heading[0]];
      if (heading[0] == "frequent" || heading[0] == "letters") return words.add(term.text, language_bit);
      add_cue(words, term.text, language_bit);
      add_cue(words, remove_accents(term.text), language_bit);
    });
  }
  for (const auto& [heading, name] : names) tables[heading].print(name);
}

void print_identifier_words() {
  std::map<std::string, WordTableBuilder> tables;
  std::string heading;
  for_each_line("data/en/identifiers.txt", [&](const std::string& line) {
    if (line.starts_with('[')) {
      heading = line;
    } else {
      for (const std::string& word : split_fields(line)) tables[heading].add(word, 1);
    }
  });
  tables.at("[everyday]").print("kEverydayWords");
  tables.at("[hosts]").print("kHostWords");
}

}  // namespace wordfilter::generate
