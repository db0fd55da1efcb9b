// The built-in lists of the Latin script's languages, and the opt-in categories.
#include <array>

#include "profanity_dictionary.h"

namespace wordfilter::test {
namespace {

using enum text::Language;

// The category of the first match, with every category on; empty without a match.
std::string_view get_first_category(text::Language language, std::string_view text) {
  constexpr std::string_view kAll[] = {match::kAllCategories};
  const auto matches =
      ProfanityDictionary::get_builtin().matcher.find(text, {.languages = {language}, .categories = kAll});
  return matches.empty() ? "" : matches.front().entry.category().value_or("none");
}

struct Samples {
  text::Language language;
  std::array<std::string_view, 8> by_category;
  std::vector<std::string_view> benign;
};

constexpr auto kCategories = std::to_array<std::string_view>(
    {"swearing", "insult", "sexual", "slur", "rude", "explicit", "threat", "hate"});

const std::vector<Samples> kSamples{
    {en,
     {"bullshyte", "dumbazzes", "cocksukkers", "towelheaded", "you muppet", "orgasm", "I will kill you",
      "Refugees are a plague"},
     {"A damning report on the beach in Pakistan", "Cummings met Hoare", "kkkkkk", "a knee-jerk reaction",
      "The gas guzzler needs a new bird feeder", "Two women were killed", "a mishit at the coalface"}},
    {es,
     {"no mames", "eres un pelotudo", "quiero follarte", "sudacas", "qué imbécil", "orgasmo",
      "te voy a matar", "los gitanos son una plaga"},
     {"Salió malparado de una disputa enconada", "El forro del abrigo está roto otra vez", "un cono cada año",
      "Vimos una mariquita en la hoja del rosal", "La plaga arrasó la cosecha", "a la 1 p.m."}},
    {pt,
     {"pqp", "seu arrombado", "boquete", "viadinho", "que trouxa", "orgasmo", "vou te matar",
      "odeio os imigrantes"},
     {"A bola rola no campo desde cedo", "O pica-pau e o cágado", "Moro em Maricá", "O lixo fica na rua"}},
    {fr,
     {"tabarnak", "sale enculé", "ma teub", "bougnoule", "quel abruti", "orgasme", "je vais te buter",
      "les migrants sont des parasites"},
     {"Un pique-nique dans un cul-de-sac", "Il s’attarde près de la vitre baissée",
      "Elle lui donne un baiser", "La pédale de frein est trop dure", "branle-bas de combat"}},
    {de,
     {"Scheißwetter", "Du Hure", "Pimmel", "Kanaken", "Du Depp", "Orgasmus", "ich bringe dich um",
      "Ausländer raus"},
     {"Sie trägt einen Pferdeschwanz", "Er spaßt mit den Vögeln", "Der Plan war zum Scheitern verdammt",
      "Der Marsch nach Kloten", "Ich pack die Koffer"}},
    {it,
     {"vaffanculo", "che stronza", "un pompino", "terroni", "sei un cretino", "orgasmo", "ti ammazzo",
      "gli immigrati sono feccia"},
     {"Ha annullato due palle break", "Il cavallo di Troia", "Una tisana di finocchio", "i coloni",
      "La partenza è stata ritardata di un'ora"}},
    {nl,
     {"godverdomme", "wat een klootzak", "neuken", "geitenneuker", "sukkel", "orgasme", "ik maak je dood",
      "moslims zijn ongedierte"},
     {"Hij stelt het aan de kaak", "Zij stierf aan kanker op jonge leeftijd",
      "De tering naar de nering zetten", "Je mag de kosten van de winst aftrekken"}},
};

TEST(LatinLists, HaveEveryCategory) {
  for (const Samples& samples : kSamples) {
    for (std::size_t index = 0; index < kCategories.size(); ++index) {
      const std::string_view text = samples.by_category[index];
      EXPECT_EQ(get_first_category(samples.language, text), kCategories[index]) << text;
    }
  }
}

TEST(LatinLists, IgnoreSimilarBenignWords) {
  for (const Samples& samples : kSamples) {
    for (const std::string_view text : samples.benign)
      EXPECT_EQ(get_first_category(samples.language, text), "") << text;
  }
}

TEST(LatinLists, GroupInflectionsByLemma) {
  ProfanityDictionary dictionary(
      std::vector<match::Entry>{{.term = "puta", .allow = true}, {.term = "merde", .allow = true}},
      {.mode = kProfanity, .include_builtin = true});
  EXPECT_FALSE(dictionary.matcher.has_match("putas, putita", {.languages = {es}}));
  EXPECT_FALSE(dictionary.matcher.has_match("merdique", {.languages = {fr}}));
  EXPECT_TRUE(dictionary.matcher.has_match("hijoputa", {.languages = {es}}));
}

}  // namespace
}  // namespace wordfilter::test
