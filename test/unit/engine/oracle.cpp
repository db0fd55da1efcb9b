#include <unicode/normalizer2.h>
#include <unicode/regex.h>
#include <unicode/uchar.h>
#include <unicode/uniset.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <set>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "oracle.h"

namespace oracle {
namespace {

using icu::UnicodeSet;
using icu::UnicodeString;

UErrorCode status = U_ZERO_ERROR;

struct CharSets {
  UnicodeSet invisible{u"[:DI:]", status};
  UnicodeSet mark{u"[[:M:]-[:DI:]]", status};
  UnicodeSet accent{u"[[[:M:]&[[:sc=Zinh:][:sc=Arab:][:sc=Hebr:][:sc=Cyrl:]]-[:ccc=8:]]\u0640]", status};
  UnicodeSet letter{u"[[:L:][:M:][:Nd:][:Nl:][Ⓐ-ⓩ]-[ʹ-ʿ]]", status};
  UnicodeSet unspaced{u"[[:scx=Hani:][:scx=Hira:][:scx=Kana:][:lb=SA:]]", status};
  UnicodeSet hangul{u"[:sc=Hang:]", status};
  UnicodeSet composite{u"[[:sc=Hang:][:sc=Hira:][:sc=Kana:]йЙўЎїЇӂӁӑӐӗӖ]", status};
};

const CharSets& get_sets() {
  static const CharSets instance;
  return instance;
}

bool is_in_set(const UnicodeSet& set, UChar32 code) { return set.contains(code) != 0; }
UnicodeString to_nfkd(const UnicodeString& text) {
  return icu::Normalizer2::getNFKDInstance(status)->normalize(text, status);
}
UnicodeString to_nfc(const UnicodeString& text) {
  return icu::Normalizer2::getNFCInstance(status)->normalize(text, status);
}

enum class Type { separator, letter, unspaced };

// One code unit of folded text, and the bytes of the character that it came from.
struct Unit {
  Type type;
  std::size_t begin;
  std::size_t end;
  UChar32 code;

  bool is_upper() const { return u_isUUppercase(code) != 0; }
  bool is_lower() const { return u_isULowercase(code) != 0; }
};

struct Folded {
  UnicodeString text;  // separators are normalized by normalize_separator()
  std::vector<Unit> units;

  int32_t size() const { return text.length(); }
  bool is(int32_t position, Type type) const {
    return position >= 0 && position < size() && units[position].type == type;
  }

  void add(const UnicodeString& more, Unit unit) {
    text += more;
    units.resize(size(), unit);
  }

  // Extends the last character over a mark that follows it.
  void extend_last_unit(std::size_t end) {
    if (!units.empty()) units.back().end = end;
  }
};

// Returns one character for each kind of separator that the random texts have.
UChar32 normalize_separator(UChar32 code) {
  static const std::vector<UnicodeString> kinds{u".．…",    u",،、，", u";:!?؛؟。！？：；",
                                                u" \u00A0", u"-",      u"\n",
                                                u"()（",    u"\"«”",   u"|",
                                                u"·・",     u"+＋",    u"#",
                                                u"$",       u"☺😀"};
  const auto kind =
      std::ranges::find_if(kinds, [&](const UnicodeString& chars) { return chars.indexOf(code) >= 0; });
  return kind == kinds.end() ? '~' : (*kind)[0];
}

UChar32 get_base_letter(UChar32 code) {
  const int32_t position = UnicodeString(u"ٱىیةکøØłŁđĐı魯").indexOf(code);
  if (position >= 0) return u"اييهكoOlLdDi鲁"[position];
  return u_isdigit(code) != 0 ? '0' + u_charDigitValue(code) : code;
}

void fold_word_char(UChar32 code, Unit unit, bool case_sensitive, Folded& folded) {
  if (is_in_set(get_sets().invisible, code)) return;
  if (!is_in_set(get_sets().letter, code)) return folded.add(normalize_separator(code), unit);
  const UnicodeString parts = to_nfkd(code);
  for (int32_t position = 0; position < parts.length(); position = parts.moveIndex32(position, 1)) {
    const UChar32 part = parts.char32At(position);
    const UnicodeString joined = to_nfc(folded.text.tempSubString(folded.size() - 1) + part);
    if (folded.size() > 0 && joined.length() == 1 && is_in_set(get_sets().composite, joined[0])) {
      folded.text.setCharAt(folded.size() - 1, joined[0]);
      folded.extend_last_unit(unit.end);
    } else if (is_in_set(get_sets().accent, part)) {
      folded.extend_last_unit(unit.end);
    } else {
      UnicodeString letter(get_base_letter(part));
      unit.type = is_in_set(get_sets().unspaced, letter.char32At(0)) ? Type::unspaced : Type::letter;
      folded.add(case_sensitive ? letter : letter.foldCase(), unit);
    }
  }
}

Folded fold(const std::string& text, const Rules& rules) {
  Folded folded;
  for (int32_t end = 0; end < static_cast<int32_t>(text.size());) {
    const std::size_t begin = end;
    UChar32 code = 0;
    U8_NEXT_UNSAFE(reinterpret_cast<const uint8_t*>(text.data()), end, code);
    if (rules.substring) {
      if (is_in_set(get_sets().mark, code)) {
        for (Unit& unit : folded.units) unit.end = unit.end == begin ? end : unit.end;
      }
      UnicodeString letter(code);
      folded.add(rules.case_sensitive ? letter : letter.foldCase(),
                 {Type::unspaced, begin, std::size_t(end), code});
    } else {
      fold_word_char(code, {Type::separator, begin, std::size_t(end), code}, rules.case_sensitive, folded);
    }
  }
  return folded;
}

std::string trim_term(const std::string& term) {
  static const UnicodeSet padding(u"[[:WSpace:]\uFEFF]", status);
  const std::string rest =
      term.substr(padding.spanUTF8(term.data(), int32_t(term.size()), USET_SPAN_CONTAINED));
  return rest.substr(0, padding.spanBackUTF8(rest.data(), int32_t(rest.size()), USET_SPAN_CONTAINED));
}

std::unique_ptr<icu::RegexMatcher> compile(const UnicodeString& pattern) {
  auto matcher = std::make_unique<icu::RegexMatcher>(pattern, 0, status);
  if (U_FAILURE(status) != 0) throw std::runtime_error(u_errorName(status));
  return matcher;
}

bool matches_whole(icu::RegexMatcher& matcher, const UnicodeString& text) {
  return matcher.reset(text).matches(status) != 0;
}

// A word of an entry, or a piece of one beside an optional space.
struct Part {
  UnicodeString separator;  // before it
  UnicodeString letters;
  int32_t position;
  Type type;
  bool is_hangul;
  bool has_synonyms = false;
  bool joins_as_compound = false;
  bool joins_as_initial = false;

  bool is_letters() const { return type == Type::letter && !is_hangul; }
  bool is_initial() const { return is_letters() && letters.length() == 1 && u_isdigit(letters[0]) == 0; }
};

bool matches_pattern(const UnicodeString& text, const UnicodeString& pattern) {
  static std::map<UnicodeString, std::unique_ptr<icu::RegexMatcher>> compiled;
  auto& matcher = compiled[pattern];
  if (matcher == nullptr) matcher = compile(pattern);
  return matches_whole(*matcher, text);
}

std::vector<Part> split_words(const Folded& term) {
  std::vector<Part> words;
  UnicodeString separator;
  for (int32_t position = 0; position < term.size(); ++position) {
    const Type type = term.units[position].type;
    const bool is_hangul = is_in_set(get_sets().hangul, term.text[position]);
    if (type == Type::separator) {
      separator += term.text[position];
      continue;
    }
    if (words.empty() || separator.length() > 0 || type != words.back().type ||
        is_hangul != words.back().is_hangul)
      words.push_back({std::exchange(separator, {}), {}, position, type, is_hangul});
    words.back().letters += term.text[position];
  }
  return words;
}

std::vector<Part> split_parts(const Folded& term) {
  const std::vector<Part> words = split_words(term);
  std::vector<Part> parts;
  for (Part word : words) {
    const auto split_prefix = [&](int32_t size) {
      parts.push_back(word);
      parts.back().letters.truncate(size);
      word = {{}, UnicodeString(word.letters, size), word.position + size, word.type, false};
    };
    const auto first = term.units.begin() + word.position;
    const bool is_initials =
        word.is_letters() && word.position != words.back().position && word.letters.length() <= 3 &&
        word.letters.countChar32() == word.letters.length() &&
        std::all_of(first, first + word.letters.length(), std::mem_fn(&Unit::is_upper)) &&
        std::ranges::any_of(term.units, &Unit::is_lower);
    while (is_initials && word.letters.length() > 1) split_prefix(1);
    while (matches_pattern(word.letters, u"(عبد|ابو).+")) split_prefix(3);
    if (matches_pattern(word.letters, u".{2,}الله")) split_prefix(word.letters.length() - 4);
    if (matches_pattern(word.letters, u".{2,}الدين")) split_prefix(word.letters.length() - 5);
    parts.push_back(word);
  }

  const auto is_cased_initial = [&](const Part& part) {
    return part.is_initial() &&
           (term.units[part.position].is_upper() || term.units[part.position].is_lower());
  };
  for (std::size_t index = 1; index < parts.size(); ++index) {
    Part& before = parts[index - 1];
    Part& part = parts[index];
    if (!before.is_letters() || !part.is_letters()) continue;
    before.has_synonyms =
        matches_pattern(before.letters, u"ا?بن") ||
        (matches_pattern(before.letters, u"اب[ويا]") && !matches_pattern(part.letters, u"ا?بن"));
    if (part.separator.length() == 0 && matches_pattern(before.letters, u"اب[يان]"))
      before.has_synonyms = false;
    if (before.has_synonyms) before.letters = before.letters.endsWith(u"ن") != 0 ? u"بن" : u"ابو";
    part.joins_as_compound =
        matches_pattern(before.letters, u"عبد|ابو") || matches_pattern(part.letters, u"الله|الدين");
    part.joins_as_initial =
        is_cased_initial(before) && is_cased_initial(part) && matches_pattern(part.separator, u"\\.?[ -]*");
  }
  return parts;
}

UnicodeString make_separator_pattern(const Part& before, const Part& part) {
  UnicodeString chars = u" \\-+#\\$☺~·\\n";
  if (matches_pattern(part.separator, u"(?s).*[.,;].*")) chars += u".,;";
  for (const char16_t barrier : {u'(', u'"', u'|'}) {
    if (part.separator.indexOf(barrier) >= 0) chars += barrier;
  }
  if (matches_pattern(part.letters, u"(?i)jr")) chars += u',';
  UnicodeString pattern = u"[" + chars + u"]+";
  if (before.is_initial()) pattern = u"(?:\\.[" + chars + u"]*|" + pattern + u")";
  if (!matches_pattern(part.separator, u"(?s).*\n.*\n.*"))
    pattern = u"(?![.]?[" + chars + u"]*\\n[" + chars + u"]*\\n)" + pattern;

  const bool is_optional = part.type != before.type || part.joins_as_compound || part.joins_as_initial ||
                           (part.type == Type::unspaced && part.separator.indexOf(u'·') >= 0);
  if (is_optional) return u"(?:" + pattern + u")?";
  return part.separator.length() > 0 ? pattern : UnicodeString();
}

UnicodeString make_letters_pattern(const Part& part, bool is_first, const Rules& rules) {
  UnicodeString pattern = part.letters;
  if (part.has_synonyms) {
    const UnicodeString other = part.letters == u"بن" ? u"ابن" : u"اب[يا]";
    pattern += (is_first ? u"|" : u"|(?<![\\w&&\\P{Mn}])") + other +
               u"(?![\\w--[\\p{Hang}\\p{Hani}\\p{Kana}\\p{Thai}ー]])";
  }
  for (const auto& [word, forms] : rules.forms) {
    if (fold(word, rules).text != part.letters) continue;
    for (const std::string& form : forms) pattern += u"|" + fold(form, rules).text + u"\\b";
    pattern.insert(part.letters.length(), u"\\b");
  }
  // Middle dots, with at least two letters on either side.
  for (int32_t position = part.letters.length() - 2; part.type == Type::unspaced && position >= 2;
       --position) {
    if (!U16_IS_TRAIL(pattern[position])) pattern.insert(position, u"(?:(?<!·[^\\x{10000}-\\x{10FFFF}])·)?");
  }
  return pattern;
}

// The pattern for the edge symbols on one side of an entry's words.
UnicodeString make_edge_symbols_pattern(UnicodeString edge, bool is_before, bool is_one_word) {
  if (is_before && is_one_word && edge == u".") return u"\\.";
  if (is_before) edge.reverse();
  const auto regex = compile(is_one_word ? u"( *)([+#$☺]+)" : is_before ? u"( *)(\\$+)" : u"( *)([+#$]+)");
  if (regex->reset(edge).lookingAt(status) == 0) return {};
  const UnicodeString spaces = regex->end(1, status) > 0 ? u" *" : u"";
  UnicodeString edge_symbols = regex->group(2, status);
  return is_before ? u"\\Q" + edge_symbols.reverse() + u"\\E" + spaces
                   : spaces + u"\\Q" + edge_symbols + u"\\E";
}

// Group n matches part n, counting from 1. The whole match includes the edge symbols.
UnicodeString make_term_pattern(const Folded& term, const std::vector<Part>& parts, const Rules& rules) {
  int32_t end = term.size();
  while (term.is(end - 1, Type::separator)) --end;
  const bool is_one_word = std::all_of(parts.begin() + 1, parts.end(),
                                       [](const Part& part) { return part.separator.length() == 0; });
  UnicodeString pattern = make_edge_symbols_pattern(parts[0].separator, true, is_one_word);
  for (std::size_t index = 0; index < parts.size(); ++index) {
    if (index > 0) pattern += make_separator_pattern(parts[index - 1], parts[index]);
    pattern += u"(" + make_letters_pattern(parts[index], index == 0, rules) + u")";
  }
  return pattern + make_edge_symbols_pattern(UnicodeString(term.text, end), false, is_one_word);
}

bool is_prefix(const UnicodeString& prefix, const Rules& rules) {
  static const auto default_prefixes = compile(u"[وف]?[بلك]?|ו?(?!.*(.).*\\1)[שהבכלמ]{0,4}");
  if (!rules.prefixes) return matches_whole(*default_prefixes, prefix);
  return prefix.length() == 0 || std::ranges::any_of(*rules.prefixes, [&](const std::string& custom_prefix) {
           return fold(custom_prefix, rules).text == prefix;
         });
}

// The particles that the random texts can spell.
bool is_korean_ending(const UnicodeString& name, const UnicodeString& rest) {
  if (matches_pattern(name, u"(?s)(.*\\p{Hang}){3}.*") && matches_pattern(rest, u"([씨님은가]..|에게).*"))
    return true;
  static const auto ending = compile(u"(씨|님){0,2}(은|가|에게|에게서){0,3}");
  return matches_whole(*ending, rest);
}

struct Candidate {
  const Row* row;
  std::size_t begin;
  std::size_t end;
  int folded_length;
  bool prefixed;
  bool inflected;

  bool has_same_span(const Candidate& other) const { return begin == other.begin && end == other.end; }
};

int count_folded_chars(const Folded& text, int32_t begin, int32_t end) {
  int length = 0;
  for (int32_t position = begin; position < end; ++position)
    length += text.is(position, Type::separator) && text.is(position - 1, Type::separator)
                  ? 0
                  : UnicodeString(text.text[position]).foldCase().length();
  return length;
}

// A match of an entry's pattern, with the rules that look at the text's own characters.
struct Hit {
  const Folded& term;
  const std::vector<Part>& parts;
  const Folded& text;
  const icu::RegexMatcher& regex;

  int32_t get_part_begin(std::size_t part) const { return regex.start(int32_t(part) + 1, status); }
  int32_t get_part_end(std::size_t part) const { return regex.end(int32_t(part) + 1, status); }

  bool joins_a_word_of_initials() const {
    for (std::size_t index = 1; index < parts.size(); ++index) {
      const int32_t position = get_part_begin(index);
      if (parts[index].joins_as_initial && parts[index].separator.length() > 0 &&
          position == get_part_end(index - 1) &&
          !(text.units[position - 1].is_upper() && text.units[position].is_upper()) &&
          !matches_pattern(text.text.tempSubString(position - 1, 2), u"[[a-z]--[aeiouy]]{2}")) {
        return true;
      }
    }
    return false;
  }

  // The function words that the random texts can spell.
  bool is_function_word(std::size_t index) const {
    const bool is_followed = index + 1 < parts.size();
    if (is_followed && !matches_pattern(parts[index + 1].separator, u"(?s).*[ -].*")) return false;
    if (is_followed && parts[index].is_initial() &&
        matches_pattern(parts[index + 1].separator, u"(?s).*[.,;].*"))
      return false;
    return matches_pattern(parts[index].letters, u"(?i)a|the|who|علي|الي");
  }

  bool lacks_capital(std::size_t index, int32_t letter) const {
    return letter < parts[index].letters.length() && term.units[parts[index].position + letter].is_upper() &&
           text.units[get_part_begin(index) + letter].is_lower();
  }

  bool is_common_phrase() const {
    std::vector<std::size_t> others;
    for (std::size_t index = 0; index < parts.size(); ++index) {
      if (!is_function_word(index)) others.push_back(index);
    }
    if (others.empty()) return lacks_capital(parts.size() - 1, 0) || lacks_capital(parts.size() - 1, 1);
    const Part& other = parts[others[0]];
    return others.size() == 1 && parts.size() > 1 && lacks_capital(others[0], 0) &&
           !term.units[other.position + other.letters.length() - 1].is_upper();
  }

  bool has_preposition_for_ali() const {
    int dotted = 0;
    int undotted = 0;
    for (const Part& word : split_words(text)) {
      const UChar32 last = text.units[word.position + word.letters.length() - 1].code;
      dotted += last == u'ي' ? 1 : 0;
      undotted += last == u'ى' && matches_pattern(word.letters, u"و?(ف|الت|الذ|ه|ا)ي") ? 1 : 0;
    }
    for (std::size_t index = 0; index < parts.size() && dotted > 20 * undotted; ++index) {
      if (is_ali(index)) return true;
    }
    return false;
  }

  bool is_ali(std::size_t index) const {
    return matches_pattern(parts[index].letters, u"علي|الي") &&
           term.units[parts[index].position + 2].code != u'ى' &&
           text.units[get_part_end(index) - 1].code == u'ى';
  }

  bool breaks_a_rule(bool is_allow_row) const {
    if (joins_a_word_of_initials()) return true;
    bool may_be_ali = false;
    for (std::size_t index = 0; index < parts.size(); ++index) may_be_ali |= is_ali(index);
    return !is_allow_row && (is_common_phrase() || (may_be_ali && has_preposition_for_ali()));
  }

  bool is_inflected() const {
    for (std::size_t index = 0; index < parts.size(); ++index) {
      if (!parts[index].has_synonyms && parts[index].is_letters() &&
          parts[index].letters.endsWith(regex.group(int32_t(index) + 1, status)) == 0) {
        return true;
      }
    }
    return false;
  }
};

bool has_word_edges(const Folded& text, int32_t begin, int32_t end, const Rules& rules,
                    UnicodeString& prefix) {
  const auto splits_char = [&](int32_t position) {
    return position > 0 && position < text.size() &&
           text.units[position - 1].begin == text.units[position].begin;
  };
  if (splits_char(begin) || splits_char(end)) return false;
  int32_t word_begin = begin;
  int32_t word_end = end;
  while (text.is(begin, Type::letter) && text.is(word_begin - 1, Type::letter)) --word_begin;
  while (text.is(end - 1, Type::letter) && text.is(word_end, Type::letter)) ++word_end;
  prefix = text.text.tempSubStringBetween(word_begin, begin);
  if (prefix.length() > 0 && (!is_prefix(prefix, rules) || is_in_set(get_sets().hangul, text.text[begin])))
    return false;
  if (!is_korean_ending(text.text.tempSubStringBetween(begin, end),
                        text.text.tempSubStringBetween(end, word_end)))
    return false;
  return rules.substring || !text.is(end - 1, Type::unspaced) || !text.is(end, Type::unspaced) ||
         !is_in_set(get_sets().mark, text.text[end]);
}

// `after_lam`: `pattern` omits the alef of its article.
void add_matches(const Row& row, const Folded& term, const std::vector<Part>& parts,
                 const UnicodeString& pattern, bool after_lam, const Folded& text, const Rules& rules,
                 std::vector<Candidate>& candidates) {
  const auto regex = compile(pattern);
  regex->reset(text.text);
  const Hit hit{term, parts, text, *regex};
  for (int32_t from = 0; from < text.size() && regex->find(from, status) != 0;) {
    const int32_t begin = hit.get_part_begin(0);
    const int32_t end = hit.get_part_end(regex->groupCount() - 1);
    from = text.text.moveIndex32(regex->start(status), 1);
    UnicodeString prefix;
    if (!has_word_edges(text, begin, end, rules, prefix) || (after_lam && prefix.endsWith(u"ل") == 0))
      continue;
    if (!rules.substring && hit.breaks_a_rule(row.allow)) continue;
    UnicodeString edge_symbols = text.text.tempSubStringBetween(regex->start(status), begin) +
                                 text.text.tempSubStringBetween(end, regex->end(status));
    candidates.push_back({&row, text.units[regex->start(status)].begin,
                          text.units[regex->end(status) - 1].end,
                          count_folded_chars(text, begin, end) +
                              edge_symbols.findAndReplace(u" ", u"").length() + (after_lam ? 1 : 0),
                          prefix.length() > 0, hit.is_inflected()});
  }
}

std::vector<Candidate> find_candidates(const std::vector<Row>& rows, const Folded& text, const Rules& rules) {
  std::vector<Candidate> candidates;
  for (const Row& row : rows) {
    const Folded term = fold(trim_term(row.term), rules);
    if (rules.substring && term.size() > 0)
      add_matches(row, term, {}, u"(\\Q" + term.text + u"\\E)", false, text, rules, candidates);
    const std::vector<Part> parts = rules.substring ? std::vector<Part>() : split_parts(term);
    if (parts.empty()) continue;
    UnicodeString pattern = make_term_pattern(term, parts, rules);
    add_matches(row, term, parts, pattern, false, text, rules, candidates);
    if (parts[0].letters.startsWith(u"ال") != 0)
      add_matches(row, term, parts, pattern.remove(pattern.indexOf(u"(ال") + 1, 1), true, text, rules,
                  candidates);
  }

  const std::vector<Candidate> all = candidates;
  std::erase_if(candidates, [&](const Candidate& candidate) {
    return candidate.inflected && std::ranges::any_of(all, [&](const Candidate& other) {
             return !other.inflected && other.has_same_span(candidate);
           });
  });
  return candidates;
}

}  // namespace

std::vector<Result> find(const std::vector<Row>& rows, const std::string& text, const Rules& rules) {
  const std::vector<Candidate> all = find_candidates(rows, fold(text, rules), rules);
  std::vector<Candidate> eligible;
  std::ranges::copy_if(all, std::back_inserter(eligible), [&](const Candidate& candidate) {
    return candidate.row->severity >= rules.min_severity &&
           std::ranges::none_of(all, [&](const Candidate& other) {
             return other.row->allow && other.begin <= candidate.begin && candidate.end <= other.end;
           });
  });
  std::ranges::sort(eligible, {}, [&](const Candidate& candidate) {
    return std::tuple(rules.substring ? candidate.begin : 0, -candidate.folded_length, candidate.prefixed,
                      candidate.begin, candidate.end);
  });

  std::vector<Candidate> winners;
  std::set<Result> found;
  for (const Candidate& candidate : eligible) {
    const auto wins_overlap = [&](const Candidate& other) {
      if (other.has_same_span(candidate)) return other.folded_length > candidate.folded_length;
      return !rules.overlapping && other.begin < candidate.end && candidate.begin < other.end;
    };
    if (std::ranges::any_of(winners, wins_overlap)) continue;
    winners.push_back(candidate);
    found.insert({candidate.begin, candidate.end, candidate.row->key});
  }
  return {found.begin(), found.end()};
}

}  // namespace oracle
