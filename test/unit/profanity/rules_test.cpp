// The rules of `profanity` mode, on test dictionaries.
#include "api/explain.h"
#include "profanity_dictionary.h"

namespace wordfilter::test {
namespace {

using Entries = std::vector<match::Entry>;

TEST(ProfanityEntries, MatchAsWritten) {
  ProfanityDictionary({"butt"}).expect_matches(
      {"a ‹butt›", "butter, butts, rebutt, but", "‹butt›'s", "my_‹butt›_x", "‹butt2›"});
}

TEST(ProfanityEntries, WildcardsTakeTheWholeWord) {
  ProfanityDictionary({"*frak*", "smeg*", "*gorram"})
      .expect_matches({"‹motherfrakker›!", "‹frak›", "@‹frakface›", "‹smeghead› but not asmeg",
                       "‹ungorram›, gorrams", "‹motherfr*kker›", "‹unfr4aaaked›", "‹fr.ak.ker›",
                       "‹f r a k k e r›", "a ‹f r a k›", "a ‹f.r.a.k.e.r›", "sofr-ak", "**‹frak›**",
                       "x7Fr4k20b9"});
}

TEST(ProfanityEntries, RunsOfStarsAreLiteral) {
  ProfanityDictionary({"f**k", "sh**"}).expect_matches({"‹f**k›", "fuck", "oh ‹sh**› no", "shop"});
  ProfanityDictionary stars({"*", "**", "***", "* *", "\u200b"});
  EXPECT_EQ(stars.image.term_count(), 0U);
  stars.expect_matches({"any *** text"});
}

TEST(ProfanityEntries, MayBePhrases) {
  ProfanityDictionary({"blow job", "g-spot", "a very longwinded phrase", "longwinded talk*", "*ing hell"})
      .expect_matches({"a ‹blow job›.", "‹BLOW  \n j0b›", "‹blow-job›", "‹blow_job›", "‹blow.job›",
                       "blow. Job", "blow, job", "blow jobs", "‹g spot›", "‹b l o w j o b›",
                       "‹a very longwinded phrase›", "‹longwinded talkers›", "‹flipping hell›",
                       "blow *** job"});
}

TEST(ProfanityEntries, MayBePunctuationAndNumbers) {
  ProfanityDictionary({"🖕", "69", "s&m", ":-P", "2g1c", "a$$", "c++"})
      .expect_matches({"you‹🖕›too", "‹🖕🏽›‹🖕›", "‹69› but not 169, 690 or 699", "‹S&M›", "it's m",
                       "so ‹:-P›", "‹2G1C›", "‹a$$› but not ass", "‹c++›"});
}

TEST(ProfanityEntries, MayBeInAnyScript) {
  ProfanityDictionary(
      {"сука", "хуй", "рот", "μαλάκας", "كلب", "씨발", "他妈的", "バカ", "ควย", "scheiße", "चूतिया"})
      .expect_matches({"ну ты ‹СУКА›",
                       "‹суууука›",
                       "барсука",
                       "‹cукa›",
                       "‹с*ка›",
                       "‹с у к а›",
                       "‹хуи\u0306›",
                       "хуи",
                       "a pot",
                       "‹ΜΑΛΑΚΑΣ›",
                       "يا ‹كَلْب›",
                       "아 ‹씨발› 진짜",
                       "‹\u110a\u1175\u1107\u1161\u11af›",
                       "你‹他妈的›好",
                       "他*的",
                       "この‹ハ\u3099カ›が",
                       "このハカが",
                       "ไอ้‹ควย›นี่",
                       "‹SCHEISSE›",
                       "‹Scheiße›",
                       "तू ‹चूतिया› है"});
}

TEST(ProfanityObfuscation, Characters) {
  ProfanityDictionary({"frak", "slime"})
      .expect_matches({"‹FrAk›", "‹fräk›", "‹f̷r̴͓a̶k̵̡›", "\u200b‹fr\u200ba\u00adk›\u200b", "‹frаk›", "‹ｆｒａｋ›",
                       "‹𝐟𝐫𝐚𝐤›", "‹ⓕⓡⓐⓚ›", "‹🅵🆁🅰🅺›", "‹ꜰʀᴀᴋ›", "‹ᶠʳᵃᵏ›", "‹🇫🇷🇦🇰›", "‹FRΑΚ›", "‹sliмe›",
                       "‹sIime›", "‹frak›🇬🇧", "‹frak›™", "ⓐⓕⓡⓐⓚ", "frakè"});
}

TEST(ProfanityObfuscation, Leetspeak) {
  ProfanityDictionary({"slime", "boost", "cunt"})
      .expect_matches({"‹5l1m3›", "‹$l!me›", "‹s1ime›", "‹s|ime›", "‹800$t›", "‹boos+›", "‹boos7›!", "‹cvnt›",
                       "‹c@nt›", "$‹slime›", "‹slime›!!!", "‹slim€›", "x$lime", "boos+er"});
}

TEST(ProfanityObfuscation, LongerRunsButNoShorterOnes) {
  ProfanityDictionary({"boner", "ass", "fuck", "shite", "loser"})
      .expect_matches({"‹booooner›", "‹bonnner›", "‹bboner›", "‹asss›", "‹fuuck›", "‹fuckk›", "‹fucck›",
                       "‹a$$$›", "‹b00ner›", "as", "Bonner", "bonner", "Shiite", "looser"});
}

TEST(ProfanityObfuscation, RepeatedWords) {
  ProfanityDictionary({"twat", "damn", "ho"})
      .expect_matches({"‹twattwat›", "‹damnd4mnDAMN›", "damntwat", "damndam", "hoho"});
}

TEST(ProfanityObfuscation, StarsForInnerLetters) {
  ProfanityDictionary({"shit", "bastard"})
      .expect_matches({"‹sh*t›", "‹s**t›", "‹s##t›", "‹b*st#rd›", "‹$h*t›", "#hit", "*hit*", "shi*", "s***",
                       "s*t", "s***t", "#‹shit›", "*‹shit›*"});
}

TEST(ProfanityObfuscation, SpacedLetters) {
  ProfanityDictionary({"shit", "ass"})
      .expect_matches({"oh ‹s h i t› no",
                       "‹s.h.i.t›.",
                       "‹s-h_i t›",
                       "‹s*h*i*t›",
                       "‹s/h/i/t›",
                       "‹S. H. I. T›.",
                       "‹s h * t›",
                       "‹s h ! t› !",
                       "‹a $ $›",
                       "a ‹s h i t›",
                       "I ‹s h i t›",
                       "it's ‹s h i t›",
                       "‹s h i t› I'm late",
                       "u r a ‹s.h.i.t›",
                       "‹a s s›",
                       "c l a s s",
                       "a s s e t",
                       "a, s, s",
                       "4 5 5",
                       "a + s - s"});
}

TEST(ProfanityObfuscation, SplitWords) {
  ProfanityDictionary({"bastard", "shit", "ass", "asshole"})
      .expect_matches({"‹bas.tard›", "‹bas-ta_rd›", "‹ass›-hole", "‹bas.tard›.‹shit›", "bas. tard",
                       "bas'tard", "it's-hit", "a.55", "cl-as-s", "finish-it", "sh.1.t", "bas—tard"});
}

TEST(ProfanityNonMatches, NumbersAndCodes) {
  ProfanityDictionary({"ass", "shit", "faggot", "tits", "hoe"})
      .expect_matches({"455", "$455", "@55", "A55", "a55", "45s", "7175", "SH17", "HO3", "fa6607", "‹sh17›",
                       "‹T1T5›", "‹4ss›", "‹@$$›"});
}

TEST(ProfanityNonMatches, OtherScripts) {
  ProfanityDictionary({"cop", "ass"})
      .expect_matches({"это сор какой-то", "сор", "iPhone сор и пыль", "kiss my ‹аѕѕ› now", "‹сop›"});
}

TEST(ProfanityRows, CaseCanCount) {
  ProfanityDictionary(Entries{{.term = "Frak"}, {.term = "Сука"}},
                      {.mode = kProfanity, .case_sensitive = true})
      .expect_matches({"‹Frak›", "frak", "FRAK", "‹Fr4aak›", "‹F*ak›", "‹Ｆrak›", "‹Сука›", "сука"});
}

TEST(ProfanityRows, AllowRowsMatchObfuscatedText) {
  ProfanityDictionary(Entries{{.term = "damn", .allow = true}, {.term = "cock lane", .allow = true}},
                      {.mode = kProfanity, .include_builtin = true})
      .expect_matches({"damn, d*mn, daaamn", "damned, ‹goddamn›", "Cock Lane", "‹cock› road"});
}

TEST(ProfanityRows, OwnRowsSetTheSeverity) {
  ProfanityDictionary dictionary(Entries{{.term = "fuck", .severity = 1}, {.term = "damn", .severity = 3}},
                                 {.mode = kProfanity, .include_builtin = true});
  EXPECT_EQ(dictionary.censor("fuck damn shit crap", 2), "fuck **** **** crap");
}

TEST(ProfanityRows, AnOverlayIsScannedToo) {
  const ProfanityDictionary base({"frak", "*smeg*"}), overlay({"gorram", "*zark*", "holy cow", "💩"});
  match::Matcher matcher({&base.image, &overlay.image});
  EXPECT_EQ(matcher.find("frak smegs gorram zarking holy cow 💩 gor.ram fine").size(), 7U);
}

TEST(ProfanityReports, CountDeviations) {
  ProfanityDictionary dictionary({"shit", "café", "сука"});
  const std::pair<std::string_view, unsigned> cases[] = {
      {"SHIT", 0}, {"Sh1t", 1}, {"$h1t", 2},       {"shiiit", 2}, {"s h i t", 3}, {"s**t", 2},
      {"shït", 1}, {"café", 0}, {"sh\u200bit", 1}, {"сука", 0},   {"sh.it", 1},   {"shitshit", 4}};
  for (const auto& [text, deviations] : cases) {
    const auto matches = dictionary.matcher.find(text);
    ASSERT_EQ(matches.size(), 1U) << text;
    EXPECT_EQ(matches[0].deviations, deviations) << text;
  }
}

TEST(ProfanityMasks, FollowWhatTheCallSees) {
  ProfanityDictionary dictionary(
      Entries{{.term = "bastard"}, {.term = "ass", .scope = "one"}, {.term = "frak", .scope = "two"}},
      {.mode = kProfanity});
  const auto matched = [&](std::string_view scope) {
    constexpr std::string_view kText = "b*ass*d frak";
    std::string all;
    for (const match::Match& match : dictionary.matcher.find(kText, {.scope = scope}))
      all.append(get_matched_text(kText, match)).append(";");
    return all;
  };
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(matched("one"), "b*ass*d;");
    EXPECT_EQ(matched("two"), "frak;");
  }
}

TEST(ProfanityEntries, CrossNoBlankLine) {
  ProfanityDictionary({"blow job", "shit"})
      .expect_matches({"‹blow\r\njob›", "blow\n\njob", "blow \r\n \r\njob", "‹s\nh\ni\nt›", "s h\n\ni t"});
}

TEST(ProfanityEntries, MayBeginWithPunctuation) {
  ProfanityDictionary({"'tis", "#gate*", "2货"})
      .expect_matches({"so ‹'tis›", "tis", "‹#gateway›", "gate", "你个‹2货›", "百货"});
}

TEST(ProfanityObfuscation, PunctuationBetweenWordsRepeatsNoLetter) {
  ProfanityDictionary({"shit*", "*hole*"}).expect_matches({"‹shit›+run", "‹asshole›@example", "‹shi++y›"});
}

TEST(ProfanityObfuscation, Digits) {
  ProfanityDictionary({"dick", "ass", "fuck"})
      .expect_matches({"‹dick1›", "‹Dick2000›", "dick12345", "dick1x", "‹ass69›", "ass1", "ASS69", "‹f0ck›",
                       "‹f4ck›", "f2ck", "f0ck1ng"});
}

TEST(ProfanityReports, NameTheTransformsThatWereUsed) {
  ProfanityDictionary dictionary({"shit", "*frak*", "كلب", "сука", "他妈的", "ばか"});
  const std::pair<std::string_view, std::string_view> cases[] = {{"frak", ""},
                                                                 {"unfrak", "wildcard;"},
                                                                 {"Sh1t", "case;leetspeak;"},
                                                                 {"SHIT", "case;"},
                                                                 {"shït", "accents;"},
                                                                 {"s h * t", "masked letters;separators;"},
                                                                 {"shit12", "digits after;"},
                                                                 {"shitshit", "repeated word;"},
                                                                 {"cyka", "look-alikes;"},
                                                                 {"وكلبك", "prefix;ending;"},
                                                                 {"他媽1的", "Chinese variants;separators;"},
                                                                 {"バカ", "variant spelling;"}};
  for (const auto& [text, expected] : cases) {
    const auto matches = dictionary.matcher.find(text);
    ASSERT_EQ(matches.size(), 1U) << text;
    std::string names;
    for (const std::string_view name : api::list_foldings(dictionary.image.settings(), text, matches[0]))
      names.append(name).append(";");
    EXPECT_EQ(names, expected);
  }
}

TEST(ProfanityMasks, CompleteNoFurtherMatch) {
  ProfanityDictionary({"ass", "bastard", "fuck", "🖕"})
      .expect_matches({"‹b*ass*d›", "‹f🖕🖕k›", "oh*‹ass›*no"});
}

// With backtracking, each of these would take hours.
TEST(ProfanityLongInput, TakesLinearTime) {
  for (const std::string_view unit :
       {"f",   "*",    "f*",   "a ", "f.",  "\u0301", "$",  "@a", "s!",     "1",     "as",
        "ass", "fuck", "ass,", "a-", "ab-", "с",      "他", " ",  "\u200b", "blow ", "аѕ",
        "ال",  "ㅆㅣ", "씨1",  "バ", "f0",  "a1.",    "ˇ",  "ß",  "\n"}) {
    std::string text = "f";
    while (text.size() < 200'000) text += unit;
    const std::string censored = ProfanityDictionary::get_builtin().censor(text + " shit");
    EXPECT_TRUE(censored.ends_with(" ****")) << unit;
  }
}

TEST(ProfanityObfuscation, DigitsAfterAnyKindOfEntry) {
  ProfanityDictionary({"*frak", "smeg", "yeti"})
      .expect_matches({"‹bigfrak7›", "‹smegsmeg22›", "‹yeti1›", "@‹smeg2›", "bigfrank7", "yet1x"});
}

TEST(ProfanityNonMatches, RunsOfPunctuationAndStars) {
  ProfanityDictionary({"lcdl"}).expect_matches({"||##||", "‹l**l›"});
}

}  // namespace
}  // namespace wordfilter::test
