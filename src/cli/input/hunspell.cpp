#include "cli/input/hunspell.h"

#include <unicode/unistr.h>

#include <algorithm>
#include <filesystem>
#include <hunspell/hunspell.hxx>
#include <sstream>
#include <unordered_map>
#include <vector>

#include "cli/common/errors.h"
#include "cli/common/text.h"
#include "cli/input/reader.h"
#include "text/utf8.h"

namespace wordfilter::cli {
namespace {

// The affixes of Hungarian, Korean and a few other languages generate billions of forms.
constexpr std::size_t kMaxFormCount = 100'000'000;

struct FlaggedWord {
  std::string word;
  std::string flags;
};

// Parses "word/flags", where \/ is a literal slash. Drops morphological fields such as po:noun.
FlaggedWord parse_flagged_word(std::string_view line) {
  line = line.substr(0, line.find_first_of("\t\r\n"));
  for (std::size_t colon = 3; (colon = line.find(':', colon)) != std::string_view::npos; ++colon) {
    if (line[colon - 3] == ' ') line = line.substr(0, colon - 3);
  }
  FlaggedWord parsed;
  for (; !line.empty() && line.front() != '/'; line.remove_prefix(1)) {
    if (line.starts_with("\\/")) line.remove_prefix(1);
    parsed.word += line.front();
  }
  parsed.word.erase(parsed.word.find_last_not_of(' ') + 1);
  if (!line.empty()) parsed.flags = line.substr(1, line.find(' ') - 1);
  return parsed;
}

void for_each_entry(std::string_view text,
                    const std::function<void(std::size_t, const FlaggedWord&)>& visit) {
  consume_line(text);  // the entry count
  for (std::size_t line_number = 2; !text.empty(); ++line_number) {
    const FlaggedWord entry = parse_flagged_word(consume_line(text));
    if (!entry.word.empty() && !entry.word.starts_with('#')) visit(line_number, entry);
  }
}

class AffixTable {
 public:
  explicit AffixTable(std::string_view text) {
    while (!text.empty()) {
      std::istringstream line{std::string(consume_line(text))};
      std::string keyword, flag, strip, addition;
      line >> keyword >> flag >> strip >> addition;
      if (keyword == "FLAG") flag_type_ = flag;
      if (keyword == "AF") aliases_.push_back(flag);  // element 0 is the count, so aliases start at 1
      if (keyword != "PFX" && keyword != "SFX") continue;
      // The first line for a flag is a header, not a rule.
      const auto [rules, is_first] = (keyword == "PFX" ? prefixes_ : suffixes_).try_emplace(flag);
      FlaggedWord affix = parse_flagged_word(addition);
      if (affix.word == "0") affix.word.clear();
      if (!is_first) rules->second.push_back({strip == "0" ? "" : strip, std::move(affix)});
    }
  }

  // Returns the distinct candidates with up to two suffixes and one prefix.
  std::vector<std::string> generate_forms(const FlaggedWord& stem) const {
    std::vector<std::string> forms;
    append_inflected_forms(stem.word, parse_flags(stem.flags), {}, 2, forms);
    std::ranges::sort(forms);
    forms.erase(std::unique(forms.begin(), forms.end()), forms.end());
    return forms;
  }

 private:
  struct Rule {
    std::string strip;
    FlaggedWord addition;
  };
  using Flags = std::vector<std::string>;
  using RulesByFlag = std::unordered_map<std::string, std::vector<Rule>>;

  static void for_each_rule(const RulesByFlag& rules_by_flag, const Flags& flags, const auto& visit) {
    for (const std::string& flag : flags) {
      if (const auto found = rules_by_flag.find(flag); found != rules_by_flag.end())
        std::ranges::for_each(found->second, visit);
    }
  }

  // `inherited_flags` come from the stem and the previous suffixes, and may also select prefixes.
  void append_inflected_forms(const std::string& word, const Flags& flags, Flags inherited_flags,
                              int max_suffix_count, std::vector<std::string>& forms) const {
    forms.push_back(word);
    inherited_flags.insert(inherited_flags.end(), flags.begin(), flags.end());
    for_each_rule(prefixes_, inherited_flags, [&](const Rule& rule) {
      if (word.starts_with(rule.strip)) forms.push_back(rule.addition.word + word.substr(rule.strip.size()));
    });
    if (max_suffix_count == 0 || forms.size() > kMaxFormCount / 100) return;
    for_each_rule(suffixes_, flags, [&](const Rule& rule) {
      if (!word.ends_with(rule.strip)) return;
      append_inflected_forms(word.substr(0, word.size() - rule.strip.size()) + rule.addition.word,
                             parse_flags(rule.addition.flags), inherited_flags, max_suffix_count - 1, forms);
    });
  }

  Flags parse_flags(const std::string& flag_field) const {
    const std::size_t alias = std::strtoul(flag_field.c_str(), nullptr, 10);
    std::string_view remaining = alias > 0 && alias < aliases_.size() ? aliases_[alias] : flag_field;
    Flags flags;
    while (!remaining.empty()) {
      std::size_t size = flag_type_ == "num" ? remaining.find(',') : flag_type_ == "long" ? 2 : 1;
      while (flag_type_ == "UTF-8" && size < remaining.size() && text::is_continuation(remaining[size]))
        ++size;
      flags.emplace_back(remaining.substr(0, size));
      remaining.remove_prefix(
          std::min(remaining.size(), flags.back().size() + (flag_type_ == "num" ? 1 : 0)));
    }
    return flags;
  }

  std::string flag_type_;
  std::vector<std::string> aliases_;
  RulesByFlag prefixes_;
  RulesByFlag suffixes_;
};

}  // namespace

std::string find_affix_file(const std::string& dic_path) {
  auto affix_path = std::filesystem::path(dic_path);
  std::error_code ignored;
  const bool is_found = exists(affix_path.replace_extension(".aff"), ignored) ||
                        exists(affix_path.replace_extension(".AFF"), ignored);
  return is_found ? affix_path.string() : "";
}

bool starts_with_entry_count(std::string_view text) {
  return is_digit_string(text::trim(consume_line(text)));
}

void for_each_stem(std::string_view text, const WordVisitor& visit) {
  for_each_entry(text,
                 [&](std::size_t line_number, const FlaggedWord& entry) { visit(line_number, entry.word); });
}

void for_each_hunspell_word(const std::string& dic_path, bool expand_affixes, const WordVisitor& visit) {
  const std::string stems = read_binary_file(dic_path), affix_file = find_affix_file(dic_path);
  if (!starts_with_entry_count(strip_bom(stems)))
    throw LineError(1, "expected the entry count of a Hunspell .dic file");
  const std::string rules = expand_affixes ? read_binary_file(affix_file) : "";
  const AffixTable affixes(strip_bom(rules));
  Hunspell hunspell(affix_file.c_str(), dic_path.c_str());
  std::string encoding = hunspell.get_dict_encoding();
  if (encoding.starts_with("microsoft-")) encoding.erase(0, encoding.find('-') + 1);

  const std::string encoding_error = "not valid " + encoding + ", which " + affix_file + " names";
  std::size_t form_count = 0;
  for_each_entry(stems, [&](std::size_t line_number, const FlaggedWord& stem) {
    for (const std::string& form : affixes.generate_forms(stem)) {
      if (++form_count > kMaxFormCount)
        throw std::runtime_error(
            dic_path +
            " has over 100 million forms\nHINT: Build the filter from a list of the words in use.");
      if (!hunspell.spell(form)) continue;
      std::string word;
      icu::UnicodeString(form.data(), static_cast<int32_t>(form.size()), encoding.c_str()).toUTF8String(word);
      if (word.empty() || word.contains("\uFFFD")) throw LineError(line_number, encoding_error);
      visit(line_number, word);
    }
  });
}

}  // namespace wordfilter::cli
