#include "search/context/tokens.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/host.h"
#include "text/utf8.h"

namespace wordfilter::match::context {

// ---- Links

namespace {

constexpr std::size_t kMaxNameLength = 64;  // of a mailbox, or of a label in a domain

// A link may contain letters of alphabets, but text in a script without spaces directly follows a link.
bool is_in_token(char32_t code) {
  if (code >= 0x80) return code >= U'À' && code < 0x800;
  return code > ' ' && code != '"' && code != '<' && code != '>' && code != '`';
}

bool is_in_host(char byte) { return is_ascii_alphanumeric(byte) || byte == '-' || byte == '.'; }

std::string_view read_ascii_letters(std::string_view text, std::size_t offset) {
  const std::string_view rest = text.substr(offset, kMaxNameLength);
  return rest.substr(0, std::find_if_not(rest.begin(), rest.end(), is_ascii_letter) - rest.begin());
}

// Without a scheme or a path, only a top-level domain that is not a word distinguishes a host name from a
// missing space.
bool is_common_top_level_domain(std::string_view letters) {
  constexpr auto kDomains = std::to_array<std::string_view>(
      {"com", "org", "net", "edu", "gov", "info", "biz", "io", "dev", "app", "example", "co", "uk", "eu",
       "ch",  "fr",  "nl",  "pl",  "ru",  "br",   "cz",  "dk", "fi",  "hu",  "jp",      "kr", "cn", "nz"});
  return std::ranges::contains(kDomains, letters);
}

// Whether the dot at offset `dot` is that of www.example or of example.org/path.
bool is_dot_of_link(std::string_view token, std::size_t dot) {
  if (dot == 0 || !is_ascii_alphanumeric(token[dot - 1])) return false;
  if (dot >= 3 && dot + 1 < token.size() &&
      std::ranges::equal(token.substr(dot - 3, 3), std::string_view("www"), equals_ignoring_case))
    return (dot == 3 || !is_ascii_letter(token[dot - 4])) && is_ascii_alphanumeric(token[dot + 1]);
  const std::string_view domain = read_ascii_letters(token, dot + 1);
  return (domain.size() == 2 || is_common_top_level_domain(domain)) &&
         token.substr(dot + 1 + domain.size()).starts_with('/');
}

// Whether the hit lies in name@example.org or in example.org.
bool is_in_address(const Hit& hit) {
  // This @ is a letter: dumb@ss.
  if (hit.matched().substr(0, kMaxNameLength).contains('@')) return false;
  const Hit address = extend_hit(hit, kMaxNameLength, [&](std::size_t offset) {
    return is_in_host(hit.text[offset]) || is_one_of(hit.text[offset], "@_+");
  });
  bool has_mailbox = false;
  for (std::size_t offset = address.begin + 1; offset + 1 < address.end; ++offset) {
    poll_interrupts(offset);
    if (!is_ascii_alphanumeric(hit.text[offset - 1])) continue;
    has_mailbox |= hit.text[offset] == '@';
    if (hit.text[offset] != '.') continue;
    const std::string_view domain = read_ascii_letters(hit.text, offset + 1);
    if (has_mailbox ? domain.size() >= 2 : is_common_top_level_domain(domain) && offset > hit.begin)
      return true;
  }
  return false;
}

}  // namespace

TokenContext LinkClassifier::classify_hit(const Hit& hit) {
  if (hit.begin < begin_ || hit.begin >= end_) parse_token(hit.begin);
  if (hit.end > end_) return TokenContext::prose;
  if (hit.begin >= data_begin_) return TokenContext::encoded_data;
  return hit.begin >= link_begin_ || is_in_address(hit) ? TokenContext::link : TokenContext::prose;
}

void LinkClassifier::parse_token(std::size_t inside) {
  std::size_t begin = inside, end = inside;
  for (std::size_t at = begin; at > 0 && is_in_token(text::read_previous_char(text_, at)); begin = at)
    poll_interrupts(at);
  for (std::size_t at = end; at < text_.size() && is_in_token(text::read_next_char(text_, at)); end = at)
    poll_interrupts(at);

  const std::string_view token = text_.substr(begin, end - begin);
  std::size_t link = token.size(), data = token.size();
  for (std::size_t at = 0; at < data; poll_interrupts(++at)) {
    if (token[at] == ';' && token.substr(at).starts_with(";base64,")) data = at;
    if (link < at) continue;
    if (token[at] == ':' && token.substr(at).starts_with("://")) link = at;
    if (token[at] == '.' && is_dot_of_link(token, at)) {
      link = extend_hit({token, at, at}, kMaxNameLength, [&](std::size_t offset) {
               return is_in_host(token[offset]);
             }).begin;
    }
  }
  begin_ = begin;
  end_ = end;
  link_begin_ = begin + link;
  data_begin_ = begin + data;
}

// ---- Opaque tokens

namespace {

constexpr std::size_t kMaxDistance = 32;
constexpr std::size_t kMinHashLength = 6;
constexpr std::size_t kMinIdLength = 7;
// Even megabytes of base64 don't spell an entry of this many letters in one case.
constexpr std::size_t kMinUnambiguousLength = 8;

// For each of a to z, the letters that often follow it in words.
constexpr auto kCommonFollowers = [] {
  constexpr auto kFollowers = std::to_array<std::string_view>({"bcdfghiklmnprstuvwyz",
                                                               "aeilorsuy",
                                                               "aehiklortuy",
                                                               "aeiorsuy",
                                                               "abcdfgilmnprstvwxy",
                                                               "aeilortu",
                                                               "aehilorsu",
                                                               "aeiotuy",
                                                               "abcdefgklmnoprstvz",
                                                               "aeou",
                                                               "aeiosuy",
                                                               "adeikostuy",
                                                               "abeiopsuy",
                                                               "acdegikostuy",
                                                               "abcdfgiklmnprstuvwy",
                                                               "aehilorstu",
                                                               "u",
                                                               "acdegiklmnostuy",
                                                               "acehiklmoptuwy",
                                                               "acehiorsuwy",
                                                               "abcdefgiklmnprsty",
                                                               "aeio",
                                                               "aehinos",
                                                               "y",
                                                               "aeos",
                                                               "aeioy"});
  std::array<uint32_t, kFollowers.size()> sets{};
  for (std::size_t letter = 0; letter < sets.size(); ++letter) {
    for (const char follower : kFollowers[letter]) sets[letter] |= 1U << (follower - 'a');
  }
  return sets;
}();

bool is_common_pair(char first, char second) {
  return (kCommonFollowers[to_ascii_lower(first) - 'a'] >> (to_ascii_lower(second) - 'a') & 1) != 0;
}

bool is_hexadecimal(char byte) {
  return is_ascii_digit(byte) || (to_ascii_lower(byte) >= 'a' && to_ascii_lower(byte) <= 'f');
}

// A colour, a hash, a UUID, or a network address.
bool is_hexadecimal_token(const Hit& hit) {
  const std::string_view text = hit.text;
  const auto belongs = [&](std::size_t offset) {
    return is_hexadecimal(text[offset]) || is_one_of(text[offset], "-:");
  };
  for (std::size_t offset = hit.begin; offset < std::min(hit.end, hit.begin + kMaxDistance); ++offset) {
    if (!belongs(offset)) return false;
  }
  const Hit token =
      extend_hit({text, hit.begin, std::min(hit.end, hit.begin + kMaxDistance)}, kMaxDistance, belongs);
  const std::string_view digits = token.matched();
  if (token.begin > 0 && text[token.begin - 1] == '#' && std::ranges::all_of(digits, is_hexadecimal) &&
      (digits.size() == 3 || digits.size() == 4 || digits.size() == 6 || digits.size() == 8)) {
    return token.end == text.size() || !is_ascii_letter(text[token.end]);
  }
  return static_cast<std::size_t>(std::ranges::count_if(digits, is_hexadecimal)) >= kMinHashLength &&
         std::ranges::any_of(digits, is_ascii_digit);
}

// As printf's %4$s.
bool is_format_directive(const Hit& hit) {
  return hit.begin > 0 && hit.text[hit.begin - 1] == '%' && is_ascii_digit(hit.text[hit.begin]);
}

// Whether `digit` is a plausible vowel between two lower-case letters, as in m0ther.
bool is_leet_vowel(char before, char digit, char after) {
  constexpr std::string_view kDigits = "4310", kVowels = "aeio";
  const std::size_t vowel = kDigits.find(digit);
  return vowel != std::string_view::npos && is_ascii_lower(before) && is_ascii_lower(after) &&
         is_common_pair(before, kVowels[vowel]) && is_common_pair(kVowels[vowel], after);
}

// The randomness score of the character at `offset`, given its neighbors.
int score_randomness(std::string_view token, std::size_t offset) {
  const auto at = [&](std::size_t index) { return index < token.size() ? token[index] : ' '; };
  const char before = at(offset - 1), current = token[offset], after = at(offset + 1);
  if (is_ascii_digit(current)) return is_ascii_letter(before) ? 1 : 0;
  if (is_leet_vowel(at(offset - 2), before, current)) return 0;
  if (!is_ascii_letter(current)) return is_one_of(current, "+=$") ? 2 : 0;
  if (is_ascii_digit(before)) return 3;
  if (!is_ascii_letter(before)) return is_ascii_letter(after) ? 0 : 1;
  if (equals_ignoring_case(before, current)) {
    // Zeros in base64.
    return current == 'A' && after == 'A' && std::ranges::any_of(token, is_ascii_lower) ? 1 : 0;
  }
  if (is_ascii_lower(before) && is_ascii_upper(current))
    return is_ascii_lower(after) && is_common_pair(current, after) ? 1 : 4;
  const bool ends_upper_case_run =
      is_ascii_lower(current) && is_ascii_upper(before) && is_ascii_upper(at(offset - 2));
  return (ends_upper_case_run ? 3 : 0) + (is_common_pair(before, current) ? -1 : 3);
}

// As in w.o.r.d.
bool is_spelled_out(std::string_view word) {
  constexpr std::size_t kMinLength = 7;
  for (std::size_t offset = 1; offset < word.size(); offset += 2) {
    if (is_ascii_alphanumeric(word[offset])) return false;
  }
  return word.size() >= kMinLength;
}

// As in word, WORD and Word.
bool has_regular_case(std::string_view word) {
  return std::ranges::none_of(word.substr(1), is_ascii_upper) || std::ranges::none_of(word, is_ascii_lower);
}

}  // namespace

bool is_opaque_token(const Hit& hit, std::string_view letters, bool has_wildcard, bool in_link,
                     bool is_identifier) {
  const std::string_view text = hit.text;
  // A wildcard's hit is a whole word, of any length.
  const std::string_view start = hit.matched().substr(0, 2 * kMaxDistance);
  const auto found =
      std::search(start.begin(), start.end(), letters.begin(), letters.end(), equals_ignoring_case);
  const bool is_exact = found != start.end();
  const std::string_view spelled = is_exact && has_wildcard ? std::string_view(found, letters.size()) : start;
  if (is_exact && letters.size() >= kMinUnambiguousLength && has_regular_case(spelled)) return false;
  if (is_hexadecimal_token(hit) || is_format_directive(hit)) return true;
  if (is_spelled_out(start)) return false;

  const auto belongs = [&](std::size_t offset) {
    const char byte = text[offset];
    if (is_ascii_alphanumeric(byte) || byte == '-' || byte == '_') return true;
    if (in_link) return false;
    return is_one_of(byte, "+/=$") || (byte == '.' && offset + 1 < text.size() && text[offset + 1] != '.');
  };
  for (std::size_t offset = hit.begin; offset < hit.begin + start.size(); ++offset) {
    if (!belongs(offset)) return false;
  }
  const std::string_view token =
      extend_hit({text, hit.begin, hit.begin + start.size()}, kMaxDistance, belongs).matched();
  if (token.size() < kMinIdLength) return false;
  const bool has_digit = std::ranges::any_of(token, is_ascii_digit);
  // Whole words with punctuation between them, as in this/that.
  if (!has_wildcard && !has_digit && has_regular_case(token)) return false;

  // The entry's own letters are not scored, if their position is known.
  const bool is_located = is_exact || !has_wildcard;
  const std::size_t first = spelled.data() - token.data(), last = first + spelled.size();
  if (is_located && token.size() < spelled.size() + 3) return false;
  int score = is_identifier ? -8 : 0;
  for (std::size_t offset = 0; offset < token.size(); ++offset) {
    if (is_located && offset >= first && offset < last) continue;
    const int randomness = score_randomness(token, offset);
    // Any two letters may be adjacent where words are concatenated.
    score += is_located && offset == last ? std::min(randomness, 1) : randomness;
  }
  if (is_located && !has_regular_case(spelled)) score += 4;
  // Random text matches an obfuscated spelling far more often than the exact one, and more often in a long
  // token.
  if (!is_exact || std::ranges::any_of(letters, is_ascii_digit)) score += 4;
  score += static_cast<int>(token.size() - spelled.size()) / 4;
  // People write leetspeak in lower case, and mostly for vowels.
  if (has_digit && std::ranges::none_of(
                       token, [](char byte) { return is_ascii_upper(byte) || is_one_of(byte, "256789"); }))
    score -= 4;
  return score >= 3 * std::max(static_cast<int>(letters.size()), 3) - 7;
}

}  // namespace wordfilter::match::context
