// The API as a host without a server uses it: options, documents of several strings, and each operation.
#include <gmock/gmock.h>

#include <deque>

#include "api/explain.h"
#include "api/find.h"
#include "api/replace.h"
#include "api/report.h"
#include "api/word_list.h"
#include "test/unit/test_dictionary.h"

namespace wordfilter::test {
namespace {

using testing::ElementsAre;

// An array under one member name, which is edited in place.
class ArrayDocument final : public api::Document, public api::DocumentEditor {
 public:
  explicit ArrayDocument(std::vector<std::string> strings, std::string member = "texts")
      : results(strings), strings_(std::move(strings)), member_(std::move(member)) {
    size_ = member_.size();
    for (const std::string& string : strings_) size_ += string.size();
  }

  void for_each_string(const Visitor& visit) const override {
    for (std::size_t index = 0; index < strings_.size(); ++index) {
      const api::PathStep path[] = {{member_, 0}, {std::nullopt, static_cast<int>(index)}};
      if (!visit({.utf8 = strings_[index], .index = index, .path = path})) return;
    }
  }
  char* allocate_string(std::size_t size) override { return buffers_.emplace_back(size, '?').data(); }
  void replace_string(const api::DocumentString& string, std::string_view utf8) override {
    results[string.index] = utf8;
  }
  bool has_soft_hyphen() const override { return can_encode_soft_hyphen; }

  std::vector<std::string> results;
  bool can_encode_soft_hyphen = true;

 private:
  std::vector<std::string> strings_;
  std::string member_;
  std::deque<std::string> buffers_;
};

struct SearchFixture {
  explicit SearchFixture(const std::vector<match::Entry>& entries, const match::Settings& settings = {},
                         markup::Format format = markup::Format::text)
      : compiled(entries, settings) {
    options.set_format(format);
  }

  std::vector<std::string> censor(ArrayDocument document, std::string_view mask = "*") const {
    api::censor(search, document, api::Mask(mask), document);
    return document.results;
  }

  Dictionary compiled;
  api::LocalDictionary dictionary{{&compiled.image}};
  api::Options options;
  api::Search search{dictionary, options};
};

TEST(ApiOptions, RejectInvalidValues) {
  using enum text::Language;
  EXPECT_EQ(api::parse_format("html"), markup::Format::html);
  EXPECT_THROW(api::parse_format("HTML"), Error);
  EXPECT_EQ(api::parse_languages({"EN", "ru"}), (text::LanguageSet{en, ru}));
  EXPECT_EQ(api::parse_languages({"All"}), text::kListedLanguages);
  EXPECT_THROW(api::parse_languages({"ar"}, text::kInflectedLanguages), Error);
  api::Options options;
  EXPECT_THROW(options.set_min_severity(0), Error);
  EXPECT_THROW(options.set_min_severity(4), Error);
  options.set_members(Vector<String>{"title", "body"});
  EXPECT_TRUE(options.is_member("body"));
  EXPECT_FALSE(options.is_member("slug"));
}

TEST(ApiSearch, NoMatchSpansTwoStrings) {
  const SearchFixture fixture({{"Ada Lovelace"}});
  EXPECT_FALSE(fixture.search.has_match(ArrayDocument({"Ada", "Lovelace"})));
  EXPECT_TRUE(fixture.search.has_match(ArrayDocument({"Ada Lovelace", "nobody"})));
  EXPECT_THAT(fixture.censor(ArrayDocument({"Ada", "Lovelace", "by Ada Lovelace"}), "[X]"),
              ElementsAre("Ada", "Lovelace", "by [X]"));
}

TEST(ApiSearch, AFullNameCountsInOtherStringsAndInLaterDocuments) {
  SearchFixture fixture({{"Marie Curie", "1"}, {"Pierre Curie", "2"}}, {.short_forms = true});
  const auto censor = [&](std::vector<std::string> strings) {
    return fixture.censor(ArrayDocument(std::move(strings)), "[X]");
  };
  EXPECT_THAT(censor({"So Curie said"}), ElementsAre("So Curie said"));
  EXPECT_THAT(censor({"So Curie said", "Marie Curie"}), ElementsAre("So [X] said", "[X]"));
  EXPECT_THAT(censor({"So Curie said", "Marie Curie", "Pierre Curie"}),
              ElementsAre("So Curie said", "[X]", "[X]"));
  fixture.search.add_context(api::Document("Marie Curie"));
  EXPECT_THAT(censor({"So Curie said"}), ElementsAre("So [X] said"));
  fixture.search.add_context(ArrayDocument({"nobody", "Pierre Curie"}));
  EXPECT_THAT(censor({"So Curie said"}), ElementsAre("So Curie said"));
}

TEST(ApiCensor, PadsMarkdownInAnyEncoding) {
  const SearchFixture fixture({{"b"}}, {.mode = match::Mode::substring}, markup::Format::markdown);
  ArrayDocument document({"a**b**c", "a **b** c"});
  EXPECT_THAT(fixture.censor(document), ElementsAre("a**\u00AD\\*\u00AD**c", "a **\\*** c"));
  document.can_encode_soft_hyphen = false;
  EXPECT_THAT(fixture.censor(document), ElementsAre("&#97;**&shy;\\*&shy;**&#99;", "a **\\*** c"));
}

TEST(ApiFind, ReturnsEntriesInKeyOrder) {
  const SearchFixture fixture({{"Ann", "3"}, {"ann"}, {"ANN", "1"}, {"Bob", "2"}}, {}, markup::Format::html);
  std::vector<std::string> rows;
  api::find_terms(fixture.search, api::Document("<b>Bob</b> Ann"), [&](auto range, auto entries) {
    for (const match::EntryRef entry : entries)
      rows.push_back(std::to_string(range.begin) + ':' + std::string(entry.term()));
  });
  EXPECT_THAT(rows, ElementsAre("3:Bob", "11:ANN", "11:Ann", "11:ann"));
  const auto decode_key = [](std::string_view key) { return key.front() - '0'; };
  EXPECT_THAT(api::find_integer_keys(fixture.search, ArrayDocument({"Ann Bob Ann", "Ann"}), decode_key),
              ElementsAre(1, 2, 3));
}

TEST(ApiReplace, UsesTheLowestKeyOncePerDocument) {
  const SearchFixture fixture({{"Ann", "3"}, {"Ann", "1"}, {"Bob"}});
  ArrayDocument document({"Ann, Bob, Bob", "Ann"});
  const api::Template pattern("<{key}:{matched}>", markup::Format::text);
  api::replace_terms(fixture.search, document, pattern, /*first_only=*/false, document);
  EXPECT_THAT(document.results, ElementsAre("<1:Ann>, <:Bob>, <:Bob>", "<1:Ann>"));
  api::replace_terms(fixture.search, document, pattern, /*first_only=*/true, document);
  EXPECT_THAT(document.results, ElementsAre("<1:Ann>, <:Bob>, Bob", "Ann"));
}

struct RecordingReportWriter final : api::ReportWriter {
  void begin_string(const api::DocumentString& /*string*/, std::size_t word_count,
                    api::PathFields fields) override {
    path_count += fields.has_path ? word_count : 0;
    string_index_count += fields.has_string_index ? word_count : 0;
  }
  void add_word(const api::ReportWord& word) override { words.push_back(word); }

  std::vector<api::ReportWord> words;
  std::size_t path_count = 0, string_index_count = 0;
};

TEST(ApiReport, DescribesEachWord) {
  const SearchFixture fixture({{.term = "frak*", .category = "fiction", .severity = 3}},
                              {.mode = match::Mode::profanity});
  ArrayDocument document({"clean", "oh Fr4k"});
  RecordingReportWriter writer;
  api::write_report(fixture.search, document, api::Mask("[x]"), document, writer);
  EXPECT_THAT(document.results, ElementsAre("clean", "oh [x]"));
  EXPECT_THAT(writer.words,
              ElementsAre(testing::FieldsAre(testing::FieldsAre(3, 7), "Fr4k", "frak", "fiction", 2, 1, 3)));
}

TEST(ApiReport, LongPathsShareALinearBudget) {
  const SearchFixture fixture({{"frak"}});
  const auto count_fields = [&](std::size_t member_size) {
    ArrayDocument document(std::vector<std::string>(5000, "frak"), std::string(member_size, 'k'));
    RecordingReportWriter writer;
    api::write_report(fixture.search, document, api::Mask("*"), document, writer);
    return std::pair(writer.path_count, writer.string_index_count);
  };
  EXPECT_THAT(count_fields(240), testing::Pair(5000, 0));
  EXPECT_THAT(count_fields(25'000), testing::Pair(4, 5000));
}

TEST(ApiExplain, ListsABuiltInExceptionOnlyWhereItProtectsAnEntry) {
  const SearchFixture fixture({{"where is apollo"}},
                              {.mode = match::Mode::profanity, .include_builtin = true});
  std::vector<std::string_view> terms;
  for (const std::string_view text : {"where is ares", "moby dick"})
    api::explain(fixture.search, text,
                 [&](const auto& candidate) { terms.push_back(candidate.entry.term()); });
  EXPECT_THAT(terms, ElementsAre("moby dick", "dick"));
}

TEST(ApiWordLists, TheCacheEvictsTheLeastRecentlyUsed) {
  const std::string_view words[] = {"darn"};
  api::WordListCache cache;
  for (int index = 0; index <= 32; ++index) {
    cache.insert(std::make_shared<api::WordList>(std::to_string(index), words));
    ASSERT_NE(cache.find("0"), nullptr);
  }
  EXPECT_EQ(cache.find("1"), nullptr);
  ArrayDocument document({"oh d4rn"});
  cache.censor_words(*cache.find("32"), document, markup::Format::text, api::Mask("*"), document);
  EXPECT_THAT(document.results, ElementsAre("oh ****"));
  EXPECT_THROW(api::WordList::check_size(1'000'001, 0), Error);
}

}  // namespace
}  // namespace wordfilter::test
