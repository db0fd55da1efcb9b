// The rules that examine the text around a candidate.
#include <random>

#include "profanity_dictionary.h"

namespace wordfilter::test {
namespace {

constexpr std::string_view kAll[] = {match::kAllCategories};
constexpr std::string_view kBase64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

class TokenGenerator {
 public:
  std::string next() {
    constexpr std::string_view kHex = "0123456789abcdef", kBase32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
    const std::string base36 = "0123456789abcdefghijklmnopqrstuvwxyz";
    const std::string base62 = base36 + "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    switch (random_() % 10) {
      case 0:
        return generate(kHex, 8) + '-' + generate(kHex, 4) + '-' + generate(kHex, 4) + '-' +
               generate(kHex, 4) + '-' + generate(kHex, 12);
      case 1:
        return generate(kHex, 7 + random_() % 58);
      case 2:
        return '#' + generate(kHex, random_() % 2 == 0 ? 3 : 6);
      case 3:
        return generate(base62 + "+/", 22 + random_() % 400) + "==";
      case 4:
        return generate(base62 + "-_", 11 + random_() % 12);
      case 5:
        return "https://video.example/watch?v=" + generate(base62 + "-_", 11);
      case 6:
        return "eyJ" + generate(base62 + "-_", 33) + ".eyJ" + generate(base62 + "-_", 80) + '.' +
               generate(base62 + "-_", 43);
      case 7:
        return "cus_" + generate(base62, 14 + random_() % 20);
      case 8:
        return generate(kBase32, 26);
      default:
        return generate(base36, 12 + random_() % 14);
    }
  }

  std::string generate(std::string_view alphabet, std::size_t size) {
    std::string token(size, ' ');
    for (char& byte : token) byte = alphabet[random_() % alphabet.size()];
    return token;
  }

 private:
  std::mt19937_64 random_{static_cast<uint64_t>(GTEST_FLAG_GET(random_seed))};
};

TEST(Context, IgnoresRandomTokens) {
  TokenGenerator generator;
  for (int count = 0; count < 100'000; ++count) {
    const std::string text = "see " + generator.next() + " there";
    EXPECT_FALSE(ProfanityDictionary::get_builtin().matcher.has_match(text, {.hashtags = true})) << text;
    EXPECT_FALSE(ProfanityDictionary::get_builtin().matcher.has_match(
        text, {.hashtags = true, .languages = text::kListedLanguages, .categories = kAll}))
        << text;
  }
}

TEST(Context, IgnoresDataUris) {
  TokenGenerator generator;
  for (int count = 0; count < 200; ++count) {
    const std::string uri = "data:image/png;base64," + generator.generate(kBase64, 20'000);
    EXPECT_FALSE(ProfanityDictionary::get_builtin().matcher.has_match(
        uri, {.languages = text::kListedLanguages, .categories = kAll}));
  }
}

TEST(Context, IgnoresMegabytesOfBase64) {
  const std::string data = TokenGenerator().generate(kBase64, 4'000'000);
  EXPECT_EQ(ProfanityDictionary::get_builtin().find("shit: data:image/png;base64," + data + " damn").size(),
            2U);
  EXPECT_EQ(ProfanityDictionary::get_builtin().find("shit: " + data + " damn").size(), 2U);
}

TEST(Context, DistinguishesOpaqueTokensFromWords) {
  ProfanityDictionary::get_builtin().expect_matches({"550e8400-e29b-41d4-afa6-446655440000",
                                                     "color:#fa9;",
                                                     "fe80::fa9:1c2b",
                                                     "q9Shit_x7Tz",
                                                     "got %4$s",
                                                     "my_‹shit›_day",
                                                     "‹sh1t›-d4y",
                                                     "‹FuCkInG›",
                                                     "#‹fuckyou›",
                                                     "‹fuckyou2›",
                                                     "‹ass›-kicking",
                                                     "omg/‹shit›/lol",
                                                     "‹bitch›...lmfao",
                                                     "‹FuckThisShit123›",
                                                     "‹damnd4mnDAMN›",
                                                     "‹m0therfuck3rzzz›",
                                                     "‹m0th3rfvck3r5›",
                                                     "‹j1zz1ng›",
                                                     "‹mthrfcker›",
                                                     "#‹fag›",
                                                     "‹f.u.c.k.e.r›",
                                                     "‹xXfuckXx›",
                                                     "‹hoes›/‹sluts›",
                                                     "NITrW_uFCUK",
                                                     "JTHYD-90WNJ-S3MEN-KAIEB"});
}

TEST(Context, MatchesOnlyUnambiguousWordsInLinks) {
  ProfanityDictionary::get_builtin().expect_matches(
      {"https://example.org/wiki/Dick_Grayson", "example.org/birds/cock", "info@hos.example",
       "dick.smith@example.de", "www.ass.example", "https://example.org/a?b=sh1t", "www.‹fuck›-you.example",
       "https://‹gofuckyourself›.example", "https://example.org/‹bitch›/1", "‹fuck›@example.com",
       "‹dick›:https://example.org/", "https://example.org/ ‹dick›", "you ‹dick›.go away", "‹dumb@ss›.lol",
       "@‹dick›"});
  ProfanityDictionary({"spam.example", "cock"})
      .expect_matches({"https://‹spam.example›/x7Tq9Zp3k", "example.org/birds/‹cock›"});
}

TEST(Context, MatchesAUsersEntryThatIsAWholeToken) {
  ProfanityDictionary({"9f86d081", "1488"})
      .expect_matches({"‹9f86d081›", "(‹1488›)", "550e8400-1488-41d4-afa6-446655440000"});
}

TEST(Context, IgnoresCommonWordsOfOtherLanguages) {
  ProfanityDictionary::get_builtin().expect_matches(
      {"Filmen är slut nu.", "Ik weet niet hoe het werkt.", "Nu știu cum să fac asta.",
       "Das Buch ist sehr dick.", "Le train est en retard.", "Bu çok hoş bir yer.",
       "she is a ‹slut› and a ‹hoe›", "‹slut›", "Di Fox, ‹crap›", "hos mig", "dat ‹hoe›", "die ‹slut›",
       "Ik weet het, ‹h0e›", "Das ist doch ‹shit›, ‹fuck›",
       "Ik weet het niet. But she is such a ‹hoe› to me"});
}

TEST(Context, ResolvesHomographsOfChosenLanguages) {
  const auto has = [](std::string_view text, text::LanguageSet languages) {
    return ProfanityDictionary::get_builtin().matcher.has_match(text, {.languages = languages});
  };
  using enum text::Language;
  EXPECT_TRUE(has("il est vraiment con", {fr, es}));
  EXPECT_FALSE(has("un café con leche", {fr, es}));
  EXPECT_FALSE(has("the pros and cons of it", {fr, en}));
  EXPECT_TRUE(has("un con", {fr}));
  EXPECT_TRUE(has("quello è un negro", {it, es}));
  EXPECT_FALSE(has("el gato es muy negro", {it, es}));
  EXPECT_FALSE(has("ela fica em casa", {it, pt}));
  EXPECT_TRUE(has("this is such a mierda", {en, es}));
}

TEST(Context, IgnoresLiteralSensesAndNames) {
  ProfanityDictionary::get_builtin().expect_matches(
      {"Dry my wet back.", "Grandad was a pipe smoker for years.", "‹wet back›", "go home you ‹wet back›",
       "he is nothing but a stupid ‹wet back›", "We met Dick Halloran there", "Don't be a ‹Dick›",
       "Suck My ‹Dick› Harry"});
}

TEST(Context, MatchesSomeWordsOnlyNearACue) {
  const auto has = [](std::string_view text) {
    return ProfanityDictionary::get_builtin().matcher.has_match(text, {.categories = kAll});
  };
  EXPECT_TRUE(has("you are such a pig"));
  EXPECT_TRUE(has("Pig, you!"));
  EXPECT_FALSE(has("the pig is fed"));
  EXPECT_FALSE(has("Thank you. The pig is fed"));
  EXPECT_TRUE(has("Immigrants are nothing but vermin"));
  EXPECT_FALSE(has("The barn is full of vermin"));
  EXPECT_FALSE(has("Immigrants are not vermin"));
  EXPECT_FALSE(has("I don't hate immigrants"));
  EXPECT_TRUE(has("No, you pig"));
}

}  // namespace
}  // namespace wordfilter::test
