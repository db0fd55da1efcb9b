// The built-in lists of Arabic, Russian, Polish, Turkish, Hindi, Indonesian, Chinese, Japanese and Korean.
#include "profanity_dictionary.h"
#include "search/builtin_images.h"

namespace wordfilter::test {
namespace {

using text::Language;

struct Sample {
  std::string_view text;
  std::string_view category;  // of the first match
};

// One language's list, with every category.
class LanguageList {
 public:
  explicit LanguageList(Language language) : language_(language) {}

  void expect_categories(std::initializer_list<Sample> samples) const {
    for (const auto& [text, category] : samples) EXPECT_EQ(get_first_category(text), category) << text;
  }

  void expect_no_match(std::initializer_list<std::string_view> texts) const {
    for (const std::string_view text : texts) EXPECT_EQ(get_first_category(text), "") << text;
  }

 private:
  std::string get_first_category(std::string_view text) const {
    static constexpr std::string_view kAll[] = {match::kAllCategories};
    const auto matches =
        ProfanityDictionary::get_builtin().matcher.find(text, {.languages = {language_}, .categories = kAll});
    return std::string(matches.empty() ? "" : matches.front().entry.category().value_or("none"));
  }

  Language language_;
};

TEST(Languages, Arabic) {
  const LanguageList list(Language::ar);
  list.expect_categories({{"والشرموطة", "insult"},
                          {"كسمك", "insult"},
                          {"ولد القحبة", "insult"},
                          {"kess emmak", "insult"},
                          {"بطيزك", "sexual"},
                          {"بلد خرا", "swearing"},
                          {"مخانيث", "slur"},
                          {"ياكلب", "rude"},
                          {"انت كلب", "rude"},
                          {"افلام سكس", "explicit"},
                          {"هقتلك", "threat"},
                          {"اللاجئين صراصير", "hate"}});
  list.expect_no_match({"عندي كلب صغير", "في المطبخ صراصير", "لا أكره اللاجئين", "كزبرة وكسكس", "فخراً لنا",
                        "خولة تقود السيارة", "بكرة نيجي", "هنيك مطعم", "نجمة لامعة", "إخوتي", "ألكس وإيريك"});
}

// Model-written and model-labelled, like every sample here.
TEST(Languages, ArabicDialects) {
  const LanguageList list(Language::ar);
  list.expect_categories({{"يالحمار", "rude"},
                          {"يغبي", "rude"},
                          {"حقارتن", "rude"},
                          {"ما اغباك", "rude"},
                          {"كفاكم نباحا", "rude"},
                          {"هاظ واحد هامل", "rude"},
                          {"#بشار_الكلب", "hate"},
                          {"الله يحرقكن", "threat"},
                          {"ya mtakhalef", "rude"}});
}

TEST(Languages, NoArabicAllowEntryHidesATerm) {
  static constexpr std::string_view kAll[] = {match::kAllCategories};
  const match::MatchOptions options{.languages = {Language::ar}, .categories = kAll};
  for (const match::Entry& entry : match::get_builtin_entries()) {
    if (entry.allow || !entry.attributes.languages.contains(Language::ar) ||
        (entry.attributes.flags & match::BuiltinAttributes::kNeedsCue) != 0)
      continue;
    EXPECT_TRUE(ProfanityDictionary::get_builtin().matcher.has_match(entry.term, options)) << entry.term;
  }
}

// An affix makes each of these of a listed word, or a cue stands near a word of the news.
TEST(Languages, IgnoreFalseInflections) {
  LanguageList(Language::ar)
      .expect_no_match({"الثورة مستمرة يا شباب", "كافة اللبنانيين", "خدمة الحجاج شرف للسعوديين", "عاش كسجين",
                        "لا تتفوه", "نهر دجلة", "عاد إلى بلاده", "اللهم اشف مرضى المسلمين",
                        "وباء الكوليرا يهدد اليمنيين", "حديقة الحيوان"});
  LanguageList(Language::ru)
      .expect_no_match({"ты вступишь в клуб", "она начертила схему", "президент Нигера", "гомосексуализм",
                        "Козлов забил гол", "надо кастрировать кота"});
  LanguageList(Language::zh).expect_no_match({"三系杂种", "服装比赛", "弱智儿童", "日杂商店", "中国男篮"});
  LanguageList(Language::ja).expect_no_match({"いやがる子供", "禿山の一夜", "ちりめん雑魚", "金糞岳"});
}

TEST(Languages, Russian) {
  const LanguageList list(Language::ru);
  list.expect_categories({{"заебали", "swearing"},
                          {"распиздяй", "swearing"},
                          {"idi nahui", "swearing"},
                          {"cyka", "insult"},
                          {"Сукин сын", "insult"},
                          {"дрочить", "sexual"},
                          {"пидорасы", "slur"},
                          {"ты баран", "rude"},
                          {"порнуха", "explicit"},
                          {"убью тебя", "threat"},
                          {"мигранты это паразиты", "hate"}});
  list.expect_no_match({"три рубля", "оскорблять", "застрахуй", "хлеба", "учёба", "педикюр", "скипидар",
                        "укроп", "хулиган", "баран пасётся", "Уссурийск", "жиденький", "синдром Дауна"});
}

TEST(Languages, Polish) {
  const LanguageList list(Language::pl);
  list.expect_categories({{"kurwy", "swearing"},
                          {"wypierdalaj", "swearing"},
                          {"gowno", "swearing"},
                          {"ty dziwko", "insult"},
                          {"kutasa", "sexual"},
                          {"ciapaci", "slur"},
                          {"jesteś świnią", "rude"},
                          {"pornosy", "explicit"},
                          {"zabiję cię", "threat"},
                          {"nienawidzę imigrantów", "hate"}});
  list.expect_no_match({"pedał gazu", "sól i pieprz", "dwa żółtka", "ciocia", "sukienka",
                        "nienawidzę poniedziałków", "nie nienawidzę imigrantów", "świnia je"});
}

TEST(Languages, Turkish) {
  const LanguageList list(Language::tr);
  list.expect_categories({{"siktir git", "swearing"},
                          {"amına koyayım", "swearing"},
                          {"orospu çocuğu", "insult"},
                          {"götüne", "sexual"},
                          {"ibneler", "slur"},
                          {"serefsizler", "rude"},
                          {"mal mısın", "rude"},
                          {"pornosu", "explicit"},
                          {"seni öldürürüm", "threat"},
                          {"mülteciler parazit", "hate"}});
  list.expect_no_match({"sık sık", "canım sıkıldı", "canim sikildi", "eve götür", "amin", "sikke",
                        "mal ve hizmet", "çok şık", "defolu ürün", "boks"});
}

TEST(Languages, Hindi) {
  const LanguageList list(Language::hi);
  list.expect_categories({{"madarchod", "insult"},
                          {"मादरचोद", "insult"},
                          {"भोसड़ीके", "insult"},
                          {"लण्ड", "sexual"},
                          {"tatti", "swearing"},
                          {"कटुए", "slur"},
                          {"tu pagal hai", "rude"},
                          {"हस्तमैथुन", "explicit"},
                          {"जान से मार दूँगा", "threat"},
                          {"शरणार्थी दीमक हैं", "hate"}});
  list.expect_no_match({"गांधी", "छक्का मारा", "बाल कटवा लिए", "मेरे साले की शादी", "ghar chod do",
                        "kal chutti hai", "Bhosale", "दीवार में दीमक है"});
}

TEST(Languages, Indonesian) {
  const LanguageList list(Language::id);
  list.expect_categories({{"bangsat", "swearing"},
                          {"anjg", "swearing"},
                          {"gobloknya", "insult"},
                          {"ngentot", "sexual"},
                          {"bencong", "slur"},
                          {"kamu babi", "rude"},
                          {"bugil", "explicit"},
                          {"gue bunuh lu", "threat"},
                          {"imigran itu parasit", "hate"}});
  list.expect_no_match(
      {"anjing saya lucu", "sate babi", "kontrol", "pantai", "bangsa", "bakteri E. coli", "tetek bengek"});
}

TEST(Languages, Chinese) {
  const LanguageList list(Language::zh);
  list.expect_categories({{"他媽的", "swearing"},
                          {"nmsl", "swearing"},
                          {"真是个傻逼", "insult"},
                          {"鸡巴", "sexual"},
                          {"黑鬼", "slur"},
                          {"你真是垃圾", "rude"},
                          {"做爱", "explicit"},
                          {"我要弄死你", "threat"},
                          {"移民都是寄生虫", "hate"}});
  list.expect_no_match({"他妈妈的朋友", "我操作电脑", "路口交通", "你去倒垃圾", "有几把椅子", "印度支那",
                        "肠道寄生虫", "爆发骚乱"});
}

TEST(Languages, Japanese) {
  const LanguageList list(Language::ja);
  list.expect_categories({{"くそったれ", "swearing"},
                          {"このクズ野郎", "insult"},
                          {"ちんぽ", "sexual"},
                          {"キチガイ", "slur"},
                          {"バカじゃないの", "rude"},
                          {"お前は豚だ", "rude"},
                          {"オナニー", "explicit"},
                          {"死ね", "threat"},
                          {"移民はゴキブリだ", "hate"}});
  list.expect_no_match({"バカンス", "見てください", "始めたばかり", "体を動かす", "カステラ", "まだ死ねない",
                        "ぱちんこ", "被害人数", "豚を飼う"});
}

TEST(Languages, Korean) {
  const LanguageList list(Language::ko);
  list.expect_categories({{"아씨발진짜", "swearing"},
                          {"ㅅㅂ", "swearing"},
                          {"병신은", "insult"},
                          {"딸딸이", "sexual"},
                          {"짱깨들", "slur"},
                          {"너 돼지야", "rude"},
                          {"야동", "explicit"},
                          {"죽여버린다", "threat"},
                          {"난민은 기생충", "hate"}});
  list.expect_no_match({"시발점", "새끼손가락", "강아지 새끼", "보지 마세요", "자지 않고", "십 년",
                        "껌을 씹다", "5개년 계획", "에밀 졸라"});
}

}  // namespace
}  // namespace wordfilter::test
