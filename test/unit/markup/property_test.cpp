// Property tests: reads and rewrites random sources, and compares the results with reference parsers.
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "api/censor.h"
#include "api/replace.h"
#include "base/simd.h"
#include "reference_renderer.h"

namespace wordfilter::test {
namespace {

using markup::Format;
using markup::VisibleText;
using Fragments = std::vector<std::string>;

// WORDFILTER_ROUNDS=100 runs 100 times as many rounds, which also hits rare bugs of the reference parsers.
int scale_round_count(int default_count) {
  const char* factor = std::getenv("WORDFILTER_ROUNDS");
  return default_count * (factor != nullptr ? std::stoi(factor) : 1);
}

// clang-format off
const Fragments kHtml = {
    "ada", "B", "é", "$h", "日本", " ", " ", "\n", "\r\n", "\t", "<", ">", "</", "/", "&", "#", ";", "=", "\"", "'",
    "!", "-", "--", "?", "amp", "&amp;", "&lt", "&notin;", "&not", "&#105;", "&#x27", "&#150;", "&#", "&nbsp;",
    "&fjlig;", "<b>", "</b>", "<i x='>'>", "</I>", "<a href=\"ada\">", "</a>", "<p>", "</p>", "<br>", "<img a=b/>",
    "<div ", "<!--", "-->", "--!>", "<!", "<script>", "</script>", "</script ", "<style>", "</style>",
    "<textarea>", "</textarea>", "<title>", "</title>", "<pre>", "</pre>", "<template>", "</template>",
    "a long stretch of prose, which fills more than one block of the vector code"};

// Separate sets, since cmark-gfm 0.29 departs from the specification where they mix: it skips tildes when it
// classifies delimiter runs, and its cache of failed searches for backticks and "_" has known bugs.
const Fragments kMarkdownBlocks = {
    "ada", "B", " ", "  ", "    ", "\t", "\n", "\n", "\n", "\n\n", "\r\n", "> ", ">", "- ", "-", "* ", "+ ", "1. ", "2) ",
    "# ", "#", "---", "===", "\n```\n", "~~~", "<div>", "<!-- x -->", "[ada]: /u", "[ada]", " 'title'", "\\"};
const Fragments kMarkdownInlines = {
    "ada", "B", "é", "x", " ", " ", "\n", "  \n", "\\\n", "*", "*", "**", "***", "[", "]", "](/u)", "](", ")", "(", "![",
    "[]", "[ada]", "\"", ".", "x!", "\\", "\\*", "&amp;", "&#105;", "&", ";", "`c`", "<b>", "</b>", "<a href='x'>", "</a>",
    "<", "x>", "<auto:ada>", "\n\n[ada]: /u\n\n"};
const Fragments kMarkdownUnderscores = {"ada", "B", " _", "_ ", "a_a", "._.", "a_.", "._a", "\n", "[", "](/u)"};
const Fragments kMarkdownTables = {
    "ada", "B", " ", "|", "|", " | ", "\\|", "\n", "\n", "\n---|:-:\n", "\n|-|\n", "\n\n", "~~ada~~", " ~B~ ", "> ", "`c`"};

const Fragments kMasks = {
    "*", "*", "x", "█", "", "<b>", "&amp;", "amp;", "script>", "[a](b)", "**x**", "`", "\\", "_", "|", "1", "1.", "#", "-",
    " ", "\n\n", "\"", "=", "ada", "~"};
// clang-format on

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  std::size_t draw_below(std::size_t limit) { return engine_() % limit; }
  const std::string& choose(const Fragments& fragments) { return fragments[draw_below(fragments.size())]; }

  std::string generate_source(const Fragments& fragments) {
    std::string source;
    for (std::size_t count = 1 + draw_below(16); count > 0; --count) source += choose(fragments);
    return source;
  }

  // Returns ranges that start and end with a letter, and contain no byte of `stops`.
  std::vector<match::Match> generate_matches(std::string_view text, std::string_view stops) {
    const auto is_letter = [&](std::size_t offset) {
      return std::string_view("adBhx$").find(text[offset]) != text.npos;
    };
    std::vector<match::Match> matches;
    for (uint32_t begin = 0; begin < text.size(); ++begin) {
      if (!is_letter(begin) || draw_below(3) != 0) continue;
      uint32_t end = begin + 1;
      for (uint32_t offset = end;
           offset < text.size() && stops.find(text[offset]) == stops.npos && draw_below(6) != 0; ++offset) {
        if (is_letter(offset)) end = offset + 1;
      }
      matches.emplace_back().begin = begin;
      matches.back().end = end;
      begin = end;
    }
    return matches;
  }

  // Returns words in properly nested elements.
  std::string generate_nested(const Fragments& starts, const Fragments& ends, std::size_t depth = 0) {
    std::string source;
    for (std::size_t count = 1 + draw_below(3); count > 0; --count) {
      const std::size_t kind = depth + draw_below(3);
      source += kind < starts.size() && draw_below(2) == 0
                    ? starts[kind] + generate_nested(starts, ends, kind + 1) + ends[kind]
                    : choose({"ada", "B"});
      if (count > 1) source += " ";
    }
    return source;
  }

 private:
  std::mt19937 engine_;
};

template <class Rewriter, class Changes>
std::string rewrite(const Rewriter& rewriter, const VisibleText& visible, const Changes& changes) {
  std::string result;
  rewriter.apply(visible, changes, [&](std::size_t size) { return result.assign(size, '?').data(); });
  return result;
}

struct Sources {
  const char* name;
  Format format;
  const Fragments& fragments;
};

class MarkupProperty : public testing::TestWithParam<Sources> {
 protected:
  void TearDown() override { active_simd_target = detect_simd_target(); }

  const Format format_ = GetParam().format;
  Random random_{14};
};

TEST_P(MarkupProperty, VisibleTextEqualsRenderedText) {
  for (int round = 0; round < scale_round_count(4000); ++round) {
    active_simd_target = static_cast<SimdTarget>(round % (static_cast<int>(detect_simd_target()) + 1));
    const std::string source = random_.generate_source(GetParam().fragments);
    ASSERT_EQ(remove_white_space(VisibleText(source, format_).text()), render_page(source, format_).text)
        << testing::PrintToString(source);
  }
}

TEST_P(MarkupProperty, MaskChangesOnlyVisibleText) {
  for (int round = 0; round < scale_round_count(3000); ++round) {
    const std::string source = random_.generate_source(GetParam().fragments);
    const VisibleText visible(source, format_);
    // A mask preserves some of the spaces and punctuation in a phrase.
    const bool has_phrases = round % 2 == 0;
    const auto matches = random_.generate_matches(visible.text(), has_phrases ? "\nf" : " \nf[]()<>|\"'");
    const api::Mask mask(random_.choose(kMasks), random_.draw_below(2));
    const std::string result = rewrite(mask, visible, matches);
    SCOPED_TRACE(testing::PrintToString(source) + " became " + testing::PrintToString(result));

    const Page page = render_page(result, format_);
    ASSERT_EQ(page.structure, render_page(source, format_).structure);
    if (has_phrases) continue;
    ASSERT_EQ(page.text, remove_white_space(rewrite(mask, {visible.text(), Format::text}, matches)));
  }
}

INSTANTIATE_TEST_SUITE_P(Formats, MarkupProperty,
                         testing::Values(Sources{"Html", Format::html, kHtml},
                                         Sources{"Blocks", Format::markdown, kMarkdownBlocks},
                                         Sources{"Inlines", Format::markdown, kMarkdownInlines},
                                         Sources{"Underscores", Format::markdown, kMarkdownUnderscores},
                                         Sources{"Tables", Format::markdown, kMarkdownTables}),
                         [](const auto& sources) { return sources.param.name; });

std::string apply_template(std::string_view source, Format format, std::string_view pattern,
                           const std::vector<match::Match>& matches, std::string_view value = {}) {
  std::vector<api::Template::Replacement> replacements;
  replacements.reserve(matches.size());
  for (const match::Match& match : matches)
    replacements.push_back({api::get_match_range(match), value, value, value});
  return rewrite(api::Template(pattern, format), {source, format, VisibleText::Tags::list}, replacements);
}

TEST(TemplateProperty, KeepsASourceWellNested) {
  Random random(7);
  for (int round = 0; round < scale_round_count(2000); ++round) {
    const Format format = round % 2 == 0 ? Format::html : Format::markdown;
    const std::string source =
        format == Format::html
            ? random.generate_nested({"<b class='x'>", "<I>", "<span>"}, {"</b>", "</i>", "</span>"})
            : random.generate_nested({"**", "<u>", "_"}, {"**", "</u>", "_"});
    const Page before = render_page(source, format);
    ASSERT_EQ(before.parse_error_count, 0) << source;
    const VisibleText visible(source, format);
    auto matches = random.generate_matches(visible.text(), "\n");
    // Markdown can't split emphasis inside a word.
    std::erase_if(matches, [&](const match::Match& match) {
      const std::string spaced = " " + std::string(visible.text()) + " ";
      return format == Format::markdown && (spaced[match.begin] != ' ' || spaced[match.end + 1] != ' ');
    });

    for (const char* pattern : {"<mark>{matched}</mark>", "<mark>{key}</mark>"}) {
      const std::string result = apply_template(source, format, pattern, matches, "7");
      const Page after = render_page(result, format);
      ASSERT_EQ(after.parse_error_count, 0) << source << " became " << result;
      ASSERT_EQ(
          after.text,
          render_page(apply_template(visible.text(), Format::text, pattern, matches, "7"), Format::html).text)
          << source << " became " << result;
    }
  }
}

TEST(TemplateProperty, NoValueBecomesMarkup) {
  const std::pair<Format, const char*> patterns[] = {
      {Format::html, "{term}"},
      {Format::html, "<a href=\"/{key}\" title='{term}' id={category}x>{term}</a>"},
      {Format::markdown, "{term}"},
      {Format::markdown, "<a href=\"/{key}\" title='{term}'>{term}</a>"},
      {Format::markdown, "[{term}](/{key} \"x{category}\")"},
      {Format::markdown, "**{term}**"}};
  Random random(9);
  std::vector<match::Match> whole(1);
  whole[0].end = 3;
  for (int round = 0; round < scale_round_count(3000); ++round) {
    const auto& [format, pattern] = patterns[round % std::size(patterns)];
    const std::string value = random.generate_source(
        *std::array{&kHtml, &kMarkdownInlines, &kMarkdownBlocks}[random.draw_below(3)]);
    const std::string result = apply_template("Ada said", format, pattern, whole, value);
    const Page page = render_page(result, format);
    const Page baseline = render_page(apply_template("Ada said", format, pattern, whole, "v"), format);
    ASSERT_EQ(page.text, remove_white_space(value) + "said") << result;
    ASSERT_EQ(page.names, baseline.names) << result;
  }
}

}  // namespace
}  // namespace wordfilter::test
