// Each script's forms and obfuscations, on test dictionaries.
#include "profanity_dictionary.h"

namespace wordfilter::test {
namespace {

using text::Language;

TEST(ProfanityDiacritics, MayMakeAnotherWord) {
  ProfanityDictionary({"coño", "ano", "sik", "cặc", "soktuğum"})
      .expect_matches({"‹coño›", "‹COÑO›", "‹con\u0303o›", "‹coñoooo›", "cono", "conooo", "año", "‹ano›",
                       "sık", "şıkşık", "các", "söktüğüm"});
}

TEST(ProfanityDiacritics, MayBeAddedOrOmitted) {
  ProfanityDictionary({"frak", "cabrón", "pédale", "möpse"})
      .expect_matches({"‹fräk›", "‹fräääk›", "‹cabron›", "‹pedale›", "‹moepse›", "‹c4brón›"});
  ProfanityDictionary::get_builtin().expect_matches({"you ‹fäg›"});
}

TEST(ProfanityInArabic, Affixes) {
  ProfanityDictionary({"كلب", "حمارة", "زب", "ابن الوسخة"})
      .expect_matches({"‹الكلب› ‹وكلب› ‹للكلب› ‹فبالكلب› ‹ياكلب› ‹يالكلب› ‹هالكلب›", "‹كلبك› ‹وكلبهم›",
                       "‹حماره› ‹حمارتك› ‹الحمارات›", "حمار", "مكلب كلبش", "‹الزب›", "لزب حزب زبون",
                       "يا ‹ابن الوسخه›", "‹ياابن الوسخة›", "‹وابن  الوسخات›", "ابن الوسخ"});
}

TEST(ProfanityInArabic, Obfuscation) {
  ProfanityDictionary({"كلب", "حمار", "مخل"})
      .expect_matches({"‹كـــلـــب›", "‹الكَلْب›", "‹كللللب›", "‹كللب›", "‹حماار›", "‹يا\u200cحمااااار›",
                       "مخلل", "انت ‹ك ل ب›", "‹ا ل ك ل ب›", "‹ك.ل.ب›", "‹حم.ار›", "‹ح*ار›", "‹ﻛﻠﺐ›", "‹کلب›",
                       "#يا_‹حمار›"});
}

TEST(ProfanityInRussian, VerbsTakePrefixes) {
  ProfanityDictionary({"ебать", "сраться", "тварь"})
      .expect_matches({"‹заебать› ‹отъебать› ‹Обосраться›", "хлебать", "колебать", "утварь"});
}

TEST(ProfanityInRussian, LatinLettersAndDigits) {
  ProfanityDictionary({"хуй", "сука", "пизда", "рот", "*бляд*"})
      .expect_matches({"‹xуй›", "‹xyй›", "‹cyka›", "‹CYKA›", "‹пи3да›", "‹пиzда›", "‹сук@›", "‹сукаа›",
                       "‹вы6лядок›", "a pot of tea", "закрой ‹pot› уже"});
}

TEST(ProfanityInRussian, APhraseMayHaveLatinLetters) {
  ProfanityDictionary({"сукин сын"}).expect_matches({"‹сукин cын›", "‹cукин сын›"});
}

TEST(ProfanityInKorean, EndingsJamoAndFillers) {
  ProfanityDictionary({"병신", "씨발", "시발", "ㅅㅂ"})
      .expect_matches({"‹병신은›", "‹병신들아›", "‹병신같은›", "‹병신›ㅋㅋ", "시발점", "도시발전",
                       "‹ㅆㅣㅂㅏㄹ›", "‹씨바ㄹ›", "‹씨1발›", "아 ‹씨 발›", "‹씨이이발›", "김씨 발표",
                       "다시 발을", "‹ㅅㅂ›", "‹ㅅ.ㅂ›"});
}

TEST(ProfanityInChinese, FillersAndTraditionalForms) {
  ProfanityDictionary({"他妈的", "傻逼", "幹"})
      .expect_matches({"真‹他媽的›", "‹他 妈 的›", "‹傻1逼›", "‹傻*逼›", "‹傻😂逼›", "很傻，逼我",
                       "很傻。逼我", "很傻 逼我", "傻12345逼", "‹幹›", "干净"});
}

TEST(ProfanityInJapanese, EitherKana) {
  ProfanityDictionary({"ばか", "カス", "ダサい", "クソ*"})
      .expect_matches({"‹バカ›!", "‹ﾊﾞｶ›", "‹バ・カ›", "バカンス", "この‹カス›が", "‹かす›", "かすか",
                       "動かす", "ください", "‹ダサい›", "‹クソ›ガキ"});
}

TEST(ProfanityInDevanagari, NuktasAndNasals) {
  ProfanityDictionary({"गांड", "हरामज़ादा"})
      .expect_matches({"‹गाँड›", "‹गाण्ड›", "‹गांड़›", "‹हरामजादा›", "गांडीव"});
}

TEST(ProfanityEntries, InflectWhereTheDictionarySaysSo) {
  const std::vector<match::Entry> entries{
      {.term = "мудак"}, {.term = "kurwa"}, {.term = "wanker"}, {.term = "тупая овца"}};
  ProfanityDictionary(entries, {.mode = kProfanity, .inflect = {Language::ru, Language::pl, Language::en}})
      .expect_matches({"‹мудаками›", "‹мудaку›", "мудакович", "‹kurwy›", "‹kurwie›", "‹w4nkers›", "wankerish",
                       "‹тупую овцу›", "тупую шутку"});
  ProfanityDictionary(entries, {.mode = kProfanity}).expect_matches({"мудаками", "kurwy", "wankers"});
}

TEST(ProfanityEntries, AnExactSpellingWinsOverAForm) {
  ProfanityDictionary dictionary(
      std::vector<match::Entry>{{.term = "dog", .severity = 3}, {.term = "dogs", .severity = 1}},
      {.mode = kProfanity, .inflect = {Language::en}});
  const auto matches = dictionary.matcher.find("dogs");
  ASSERT_EQ(matches.size(), 1U);
  EXPECT_EQ(matches[0].entry.term(), "dogs");
}

}  // namespace
}  // namespace wordfilter::test
