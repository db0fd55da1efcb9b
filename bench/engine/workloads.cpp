#include "workloads.h"

#include <algorithm>
#include <fstream>
#include <random>
#include <set>
#include <span>
#include <sstream>
#include <stdexcept>
#include <unordered_set>

#include "text/fold.h"
#include "text/utf8.h"

namespace wordfilter::bench {
namespace {

using Lines = std::vector<std::string>;
using Path = std::filesystem::path;

constexpr std::size_t kLinesPerArticle = 20;
constexpr std::size_t kNgramCount = 100'000;

Lines read_lines(const Path& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  Lines lines;
  for (std::string line; std::getline(file, line);) {
    if (!text::trim(line).empty()) lines.emplace_back(text::trim(line));
  }
  return lines;
}

Lines join_articles(std::span<const std::string> lines) {
  Lines articles;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (index % kLinesPerArticle == 0) articles.emplace_back();
    articles.back() += lines[index] + ' ';
  }
  return articles;
}

// Forty copies of each article, with other names in each, so that no matcher has them all in its cache.
Lines with_planted_names(const Lines& articles, const Lines& names) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same work in each run
  Lines planted;
  for (std::size_t copy = 0; copy < 40 * articles.size(); ++copy) {
    std::string& article = planted.emplace_back(articles[copy % articles.size()]);
    for (int count = 0; count < 10; ++count) {
      article.insert(article.find(' ', random() % article.size()) + 1, names[random() % names.size()] + ' ');
    }
  }
  return planted;
}

Work names_work(const Path& names_file, const Path& news_file, const Path& other_file) {
  Lines names = read_lines(names_file);
  const Lines articles = join_articles(read_lines(news_file));
  const Lines planted = with_planted_names(articles, names);
  return {std::move(names),
          {{"articles", articles},
           {"ten names planted", planted},
           {"other text", join_articles(read_lines(other_file))}},
          match::Mode::words,
          true};
}

// The pieces that n-grams are made of: words with their space, or characters.
Lines split_into_chunks(const std::string& line, bool by_char) {
  Lines pieces;
  if (by_char) {
    for (std::size_t begin = 0, end = 0; end < line.size(); begin = end) {
      text::read_next_char(line, end);
      pieces.push_back(line.substr(begin, end - begin));
    }
  } else {
    std::istringstream words(line);
    for (std::string word; words >> word;) pieces.push_back(word + ' ');
  }
  return pieces;
}

// With punctuation, many n-grams would be one entry to us and several to the peers.
bool is_plain(std::string_view ngram, bool by_char) {
  for (std::size_t at = 0; at < ngram.size();) {
    const char32_t code = text::read_next_char(ngram, at);
    if ((code != ' ' || by_char) &&
        text::fold_char(code, text::Folding::words).kind == text::SymbolKind::separator)
      return false;
  }
  return true;
}

// The dictionary is n-grams of the first half of the lines, from `shortest` up; the text is the other half.
Work ngram_work(const Lines& lines, bool by_char, std::size_t shortest) {
  const std::size_t half = lines.size() / 2;
  std::set<std::string> ngrams;
  for (std::size_t size = shortest; size < shortest + 16 && ngrams.size() < kNgramCount; ++size) {
    for (std::size_t line = 0; line < half; ++line) {
      const Lines pieces = split_into_chunks(lines[line], by_char);
      for (std::size_t first = 0; first + size <= pieces.size() && ngrams.size() < kNgramCount; ++first) {
        std::string ngram;
        for (const std::string& piece : std::span(pieces).subspan(first, size)) ngram += piece;
        if (is_plain(ngram, by_char)) ngrams.emplace(text::trim(ngram));
      }
    }
  }
  ngrams.erase("");
  return {{ngrams.begin(), ngrams.end()}, {{"articles", join_articles(std::span(lines).subspan(half))}}};
}

// English with an accent on every fourth vowel, or with an emoji after every sixth word.
Lines decorated(Lines lines, bool with_emoji) {
  const Lines accented{"á", "é", "ï", "ö", "ù"};
  const Lines emoji{" 😂 ", " 🔥 ", " ❤️ ", " 👍🏽 "};
  for (std::string& line : lines) {
    std::string plain = std::exchange(line, {});
    std::size_t seen = 0;
    for (const char byte : plain) {
      const std::size_t vowel = std::string_view("aeiou").find(byte);
      if (with_emoji && byte == ' ' && ++seen % 6 == 0) {
        line += emoji[seen / 6 % emoji.size()];
      } else if (!with_emoji && vowel != std::string_view::npos && ++seen % 4 == 0) {
        line += accented[vowel];
      } else {
        line += byte;
      }
    }
  }
  return lines;
}

Work decorated_work(const Path& names_file, const Lines& news) {
  return {
      read_lines(names_file),
      {{"accents", join_articles(decorated(news, false))}, {"emoji", join_articles(decorated(news, true))}}};
}

Work plain_words_work(const Path& data) {
  Lines tweets = read_lines(data / "messages/tweets.tsv");
  for (std::string& tweet : tweets) tweet.erase(0, tweet.find('\t') + 1);
  return {read_lines(data / "wordlists/ldnoobw/en"),
          {{"tweets", tweets}, {"comments", read_lines(data / "messages/comments.txt")}}};
}

// A block list: words of two characters or more, none of which is in the first half of the lines.
Work block_list_work(Lines words, const Lines& lines) {
  constexpr std::size_t kKeywordCount = 50'000, kLongestWord = 16;
  const std::size_t half = lines.size() / 2;
  std::unordered_set<std::string> seen;
  for (const std::string& line : std::span(lines).first(half)) {
    const Lines chars = split_into_chunks(line, true);
    for (std::size_t first = 0; first < chars.size(); ++first) {
      std::string run;
      for (const std::string& next :
           std::span(chars).subspan(first, std::min(kLongestWord, chars.size() - first)))
        seen.insert(run += next);
    }
  }
  std::erase_if(words,
                [&](const std::string& word) { return text::count_chars(word) < 2 || seen.contains(word); });
  std::shuffle(words.begin(), words.end(), std::mt19937(1));  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  words.resize(kKeywordCount);
  return {std::move(words), {{"articles", join_articles(lines)}}, match::Mode::substring};
}

}  // namespace

std::vector<Workload> workloads(const Path& data, const Path& names) {
  const auto news = [data](const std::string& language) {
    return read_lines(data / "news" / (language + ".txt"));
  };
  const auto on_articles = [](const Path& dictionary, const Lines& lines,
                              match::Mode mode = match::Mode::words) {
    return Work{read_lines(dictionary), {{"articles", join_articles(lines)}}, mode};
  };
  return {
      {"Arabic names",
       [=] { return names_work(names / "ar.txt", data / "news/ar.txt", names / "ar_text.txt"); }},
      {"Latin names",
       [=] { return names_work(names / "en.txt", data / "news/en.txt", names / "en_text.txt"); }},
      {"Plain words", [=] { return plain_words_work(data); }},
      {"Chinese substrings",
       [=] { return on_articles(data / "wordlists/zh_keywords.txt", news("zh"), match::Mode::substring); }},
      {"Chinese block list",
       [=] { return block_list_work(read_lines(data / "wordlists/zh_keywords.txt"), news("zh")); }},
      {"Hebrew names", [=] { return on_articles(data / "names/he_full.txt", news("he")); }},
      {"Korean names", [=] { return on_articles(data / "names/ko_full.txt", news("ko")); }},
      {"Persian n-grams", [=] { return ngram_work(news("fa"), false, 2); }},
      {"Russian n-grams", [=] { return ngram_work(news("ru"), false, 2); }},
      {"Thai n-grams", [=] { return ngram_work(news("th"), true, 8); }},
      {"Japanese n-grams", [=] { return ngram_work(news("ja"), true, 4); }},
      {"Decorated Latin, composed names", [=] { return decorated_work(names / "en.txt", news("en")); }},
      {"Decorated Latin, real names", [=] { return decorated_work(data / "names/en_full.txt", news("en")); }},
  };
}

}  // namespace wordfilter::bench
