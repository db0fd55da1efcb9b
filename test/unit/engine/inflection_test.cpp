// Names in each grammatical case of the languages that `inflect` supports. A language model wrote the forms.
#include <gmock/gmock.h>

#include <sstream>

#include "test/unit/test_dictionary.h"

namespace wordfilter::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using text::Language;

// Each line of `table` is an entry and its forms, separated by commas. A match may end at the last word's
// apostrophe.
void expect_forms_match(Language language, const std::string& table) {
  std::istringstream lines(table);
  for (std::string line; std::getline(lines >> std::ws, line);) {
    std::istringstream fields(line);
    std::string entry;
    std::getline(fields, entry, ',');
    Dictionary dictionary({{entry}}, {.inflect = {language}});
    for (std::string form; std::getline(fields >> std::ws, form, ',');) {
      const std::size_t apostrophe = form.find('\'', form.rfind(' ') + 1);
      EXPECT_THAT(dictionary.find("(" + form + ")"),
                  ElementsAre(testing::AnyOf(form, form.substr(0, apostrophe))))
          << entry;
    }
  }
}

TEST(Inflection, Russian) {
  expect_forms_match(Language::ru, R"(
    Лев Толстой, Льва Толстого, Льву Толстому, Львом Толстым, Льве Толстом, ЛЬВА ТОЛСТОГО
    Фёдор Достоевский, Федора Достоевского, Фёдору Достоевскому, Фёдором Достоевским, Фёдоре Достоевском
    Пётр Первый, Петра Первого, Петром Первым, Петре Первом
    Павел Кравец, Павла Кравца, Павлу Кравцу, Павлом Кравцом, Павлом Кравцем, Павле Кравце
    Илья Коломиец, Ильи Коломийца, Илье Коломийцу, Илью Коломийца, Ильёй Коломийцем
    Любовь Орлова, Любови Орловой, Любовь Орлову, Любовью Орловой
    Мария Крупская, Марии Крупской, Марию Крупскую, Марией Крупской
    Наталья Толстая, Натальи Толстой, Наталье Толстой, Наталью Толстую, Натальей Толстой
    Ксения Собчак, Ксении Собчак, Ксенией Собчак
    Виктор Цой, Виктора Цоя, Виктору Цою, Виктором Цоем, Викторе Цое
    Чарльз Дарвин, Чарльзом Дарвином, Чарльзе Дарвине
    Александр Пушкин, Александром Пушкиным, Александру Пушкину
    Джордж Буш, Джорджа Буша, Джорджем Бушем, Джордже Буше
    Барак Обама, Барака Обамы, Бараку Обаме, Барака Обаму, Бараком Обамой
    Николай Римский-Корсаков, Николая Римского-Корсакова, Николаем Римским-Корсаковым
    Лаврентий Берия, Лаврентия Берии, Лаврентию Берии, Лаврентием Берией, Лаврентии Берии
    Игорь Лебедь, Игоря Лебедя, Игорю Лебедю, Игорем Лебедем, Игоре Лебеде
    Сергей Соловей, Сергея Соловья, Сергею Соловью, Сергеем Соловьём, Сергее Соловье
    Борис Рыжий, Бориса Рыжего, Борису Рыжему, Борисом Рыжим, Борисе Рыжем
    Максим Горький, Максима Горького, Максимом Горьким
    Никита Заяц, Никиты Зайца, Никите Зайцу, Никитой Зайцем
    Ольга Черных, Ольги Черных, Ольге Черных, Ольгой Черных
    Саша Глинка, Саши Глинки, Сашей Глинкой, Сашу Глинку
    Владимир Ильич Ленин, Владимиром Ильичом Лениным, Владимира Ильича Ленина
    Анна Петровна Керн, Анне Петровне Керн, Анной Петровной Керн
    Ян Гус, Яна Гуса, Яном Гусом
    Иван Непомнящий, Ивана Непомнящего, Иваном Непомнящим
    Майя Плисецкая, Майи Плисецкой, Майю Плисецкую, Майей Плисецкой
    Нижний Новгород, Нижнего Новгорода, Нижнем Новгороде
    красная икра, красной икры, красную икру)");
}

TEST(Inflection, Polish) {
  expect_forms_match(Language::pl, R"(
    Lech Wałęsa, Lecha Wałęsy, Lechowi Wałęsie, Lecha Wałęsę, Lechem Wałęsą, Lechu Wałęsie, Lechu Wałęso
    Jarosław Kaczyński, Jarosława Kaczyńskiego, Jarosławowi Kaczyńskiemu, Jarosławem Kaczyńskim, Jarosławie Kaczyńskim
    Donald Tusk, Donalda Tuska, Donaldowi Tuskowi, Donaldem Tuskiem, Donaldzie Tusku
    Andrzej Duda, Andrzeja Dudy, Andrzejowi Dudzie, Andrzeja Dudę, Andrzejem Dudą, Andrzeju Dudzie
    Paweł Kukiz, Pawła Kukiza, Pawłowi Kukizowi, Pawłem Kukizem, Pawle Kukizie
    Jerzy Buzek, Jerzego Buzka, Jerzemu Buzkowi, Jerzym Buzkiem, Jerzym Buzku
    Aleksander Fredro, Aleksandra Fredry, Aleksandrowi Fredrze, Aleksandra Fredrę, Aleksandrem Fredrą, Aleksandrze Fredrze
    Marek Belka, Marka Belki, Markowi Belce, Marka Belkę, Markiem Belką, Marku Belce
    Tadeusz Kościuszko, Tadeusza Kościuszki, Tadeuszowi Kościuszce, Tadeuszem Kościuszką, Tadeuszu Kościuszce
    Władysław Jagiełło, Władysława Jagiełły, Władysławowi Jagielle, Władysława Jagiełłę, Władysławem Jagiełłą
    Karol Wojtyła, Karola Wojtyły, Karolowi Wojtyle, Karolem Wojtyłą, Karolu Wojtyle
    Maria Skłodowska-Curie, Marii Skłodowskiej-Curie, Marię Skłodowską-Curie, Marią Skłodowską-Curie
    Ewa Kopacz, Ewy Kopacz, Ewie Kopacz, Ewę Kopacz, Ewą Kopacz, Ewo Kopacz
    Agnieszka Konieczna, Agnieszki Koniecznej, Agnieszce Koniecznej, Agnieszkę Konieczną
    Olga Sapieha, Olgi Sapiehy, Oldze Sapieże, Olgą Sapiehą
    Maja Gruca, Mai Grucy, Mai Gruce, Maję Grucę, Mają Grucą
    Alicja Mucha, Alicji Muchy, Alicji Musze, Alicją Muchą
    Marta Kania, Marty Kani, Marcie Kani, Martę Kanię
    Barbara Zanussi, Barbarze Zanussi
    Michał Wróbel, Michała Wróbla, Michałowi Wróblowi, Michałem Wróblem, Michale Wróblu
    Piotr Stępień, Piotra Stępnia, Piotrowi Stępniowi, Piotrem Stępniem, Piotrze Stępniu
    Ernest Kozioł, Ernesta Kozła, Ernestem Kozłem, Erneście Koźle, Ernesta Kozioła
    Antoni Gołąb, Antoniego Gołębia, Antoniemu Gołębiowi, Antonim Gołąbem
    Ignacy Niemiec, Ignacego Niemca, Ignacemu Niemcowi, Ignacym Niemcem, Ignacym Niemcu
    Robert Kwiecień, Roberta Kwietnia, Robercie Kwietniu, Robertem Kwietniem
    Kacper Marzec, Kacpra Marca, Kacprze Marcu
    Józef Mróz, Józefa Mroza, Józefie Mrozie
    Jakub Orzeł, Jakuba Orła, Jakubie Orle
    Wojciech Kuroń, Wojciecha Kuronia, Wojciechowi Kuroniowi, Wojciechem Kuroniem, Wojciechu Kuroniu
    Grzegorz Kmieć, Grzegorza Kmiecia, Grzegorzu Kmieciu
    Ludwik Ryś, Ludwika Rysia, Ludwikiem Rysiem
    Jan Paweł II, Jana Pawła II, Janie Pawle II, Janem Pawłem II
    Kazimierz Wielki, Kazimierza Wielkiego, Kazimierzem Wielkim
    Lew Tołstoj, Lwa Tołstoja, Lwem Tołstojem, Lwie Tołstoju
    Barack Obama, Baracka Obamy, Barackowi Obamie, Barackiem Obamą, Baracku Obamie
    George Bush, George'a Busha, George’owi Bushowi, George'em Bushem, George'u Bushu
    Tony Blair, Tony'ego Blaira, Tony'emu Blairowi, Tonym Blairem, Tonym Blairze
    Nicolas Sarkozy, Nicolasa Sarkozy'ego, Nicolasem Sarkozym, Nicolasie Sarkozym
    Jacques Chirac, Jacques'a Chiraca, Jacques'owi Chiracowi, Jacques'iem Chirakiem, Jacques'u Chiracu
    Charles de Gaulle, Charles'a de Gaulle'a, Charlesa de Gaulle'a
    Silvio Berlusconi, Silvia Berlusconiego, Silvio Berlusconiemu, Silviem Berlusconim
    Johann Goethe, Johanna Goethego, Johannowi Goethemu, Johannem Goethem
    Walt Disney, Walta Disneya, Waltem Disneyem, Walcie Disneyu
    Angela Merkel, Angeli Merkel, Angelę Merkel, Angelą Merkel
    Monica Costa, Moniki Costy, Monice Coście, Monikę Costę
    Adam Smith, Adama Smitha, Adamem Smithem, Adamie Smisie
    Alex Ferguson, Aleksa Fergusona, Alexem Fergusonem, Aleksie Fergusonie
    Pablo Picasso, Pabla Picassa, Pablem Picassem, Pablu Picassie
    Hugo Kołłątaj, Hugona Kołłątaja, Hugonem Kołłątajem
    Wiktor Juszczenko, Wiktora Juszczenki, Wiktorowi Juszczence, Wiktorem Juszczenką)");
}

TEST(Inflection, Ukrainian) {
  expect_forms_match(Language::uk, R"(
    Тарас Шевченко, Тараса Шевченка, Тарасові Шевченку, Тарасу Шевченкові, Тарасом Шевченком, Тарасе Шевченку
    Володимир Зеленський, Володимира Зеленського, Володимиру Зеленському, Володимиром Зеленським
    Леся Українка, Лесі Українки, Лесі Українці, Лесю Українку, Лесею Українкою, Лесю Українко
    Юлія Тимошенко, Юлії Тимошенко, Юлію Тимошенко, Юлією Тимошенко, Юліє Тимошенко
    Ольга Кобилянська, Ольги Кобилянської, Ользі Кобилянській, Ольгу Кобилянську, Ольгою Кобилянською
    Ігор Коваль, Ігоря Коваля, Ігореві Ковалю, Ігорем Ковалем, Ігорю Ковалеві
    Федір Кравець, Федора Кравця, Федорові Кравцю, Федором Кравцем, Федорі Кравці
    Андрій Швець, Андрія Шевця, Андрієві Швецю, Андрієм Шевцем, Андрію Швецеві
    Олег Ковальчук, Олега Ковальчука, Олегові Ковальчуку, Олегом Ковальчуком, Олеже Ковальчуку
    Леонід Кучма, Леоніда Кучми, Леонідові Кучмі, Леоніда Кучму, Леонідом Кучмою
    Ілля Заєць, Іллі Зайця, Іллю Зайця, Іллею Зайцем
    Микола Азаров, Миколи Азарова, Миколі Азарову, Миколою Азаровим
    Яків Ковалів, Якова Ковалева, Якову Коваліву, Яковом Ковалевим
    Петро Сагайдачний, Петра Сагайдачного, Петрові Сагайдачному, Петром Сагайдачним, Петре Сагайдачний
    Любов Гуща, Любові Гущі, Любов'ю Гущею, Любов’ю Гущею
    Василь Симоненко, Василя Симоненка, Василеві Симоненку, Василем Симоненком
    Віктор Янукович, Віктора Януковича, Вікторові Януковичу, Віктором Януковичем
    Антін Кіт, Антона Кота, Антоном Котом
    Сергій Соловей, Сергія Солов'я, Сергієм Солов'єм
    Олександр Береза, Олександра Берези, Олександром Березою, Олександре Березо
    Марія Задня, Марії Задньої, Марії Задній, Марією Задньою
    Михайло Гаврилишин, Михайла Гаврилишина, Михайлом Гаврилишиним)");
}

TEST(Inflection, Czech) {
  expect_forms_match(Language::cs, R"(
    Václav Havel, Václava Havla, Václavu Havlovi, Václave Havle, Václavem Havlem
    Miloš Zeman, Miloše Zemana, Miloši Zemanovi, Milošovi Zemanovi, Milošem Zemanem, Miloši Zemane
    Andrej Babiš, Andreje Babiše, Andreji Babišovi, Andrejem Babišem
    Karel Čapek, Karla Čapka, Karlu Čapkovi, Karle Čapku, Karlem Čapkem
    Zdeněk Svoboda, Zdeňka Svobody, Zdeňku Svobodovi, Zdeňka Svobodu, Zdeňkem Svobodou, Zdeňku Svobodo
    Jiří Černý, Jiřího Černého, Jiřímu Černému, Jiřím Černém, Jiřím Černým
    Petr Němec, Petra Němce, Petru Němcovi, Petře Němče, Petrem Němcem
    Petra Kvitová, Petry Kvitové, Petře Kvitové, Petru Kvitovou, Petrou Kvitovou, Petro Kvitová
    Marie Veselá, Marii Veselé, Marií Veselou
    Olga Krejčí, Olgy Krejčí, Olze Krejčí, Olgou Krejčí
    Lenka Horáková, Lenky Horákové, Lence Horákové, Lenkou Horákovou
    Dagmar Havlová, Dagmar Havlové, Dagmary Havlové, Dagmaře Havlové
    Ivo Procházka, Iva Procházky, Ivovi Procházkovi, Ivem Procházkou
    Jan Purkyně, Jana Purkyněho, Janu Purkyněmu, Janem Purkyněm, Jana Purkyně
    Vojtěch Mucha, Vojtěcha Muchy, Vojtěchu Muchovi, Vojtěchem Muchou
    Tomáš Baťa, Tomáše Bati, Tomáši Baťovi, Tomášem Baťou
    George Bush, George Bushe, Georgi Bushovi, Georgem Bushem
    Tony Blair, Tonyho Blaira, Tonymu Blairovi, Tonym Blairem
    Julius Caesar, Julia Caesara, Juliu Caesarovi, Juliem Caesarem
    Alexander Dubček, Alexandra Dubčeka, Alexandrem Dubčekem)");
}

TEST(Inflection, GermanAndEnglish) {
  expect_forms_match(Language::de, R"(
    Erwin Schrödinger, Erwin Schrödingers, Erwin Schroedinger, ERWIN SCHROEDINGERS
    Gerd Mueller, Gerd Müller, Gerd Müllers
    Deutsche Bank, Deutschen Bank, Deutscher Bank
    Rotes Kreuz, Roten Kreuzes, Rote Kreuz
    Krankenhaus, Krankenhäuser, Krankenhauses, Krankenhäusern
    Lehrerin, Lehrerinnen)");
  expect_forms_match(Language::en, R"(
    brain tumour, brain tumours, BRAIN TUMOURS
    allergy, allergies
    knife, knives
    child, children
    diagnosis, diagnoses
    stop, stops, stopped, stopping
    attorney general, attorneys general)");
}

TEST(Inflection, OtherNamesDoNotMatch) {
  const std::vector<std::tuple<Language, std::string, std::string>> cases{
      {Language::ru, "Иван Петров", "Иван Петровский"},  {Language::ru, "Иван Петров", "Ивана Петренко"},
      {Language::ru, "Анна Петрова", "Анна Петров"},     {Language::ru, "Олег Кот", "Олега Котова"},
      {Language::pl, "Jan Kowalski", "Janina Kowalska"}, {Language::pl, "Jan Nowak", "Jana Nowakowskiego"},
      {Language::cs, "Jan Novák", "Jana Nováková"},      {Language::uk, "Іван Коваль", "Івана Коваленка"},
      {Language::en, "Bill Gate", "Billed Gating"},      {Language::de, "Hans Bauer", "Hans Baur"}};
  for (const auto& [language, entry, text] : cases)
    EXPECT_THAT(Dictionary({{entry}}, {.inflect = {language}}).find(text), IsEmpty()) << entry;
  EXPECT_THAT(Dictionary({{"Лев Толстой"}}).find("Льва Толстого"), IsEmpty());
}

TEST(Inflection, AnExactSpellingWins) {
  Dictionary dictionary({{"Александр Петров", "he"}, {"Александра Петрова", "she"}},
                        {.inflect = {Language::ru}});
  const auto find_keys = [&](std::string_view text) {
    std::vector<std::string_view> found;
    for (const match::Match& match : dictionary.matcher.find(text))
      found.push_back(match.entry.key().value());
    return found;
  };
  EXPECT_THAT(find_keys("Александра Петрова"), ElementsAre("she"));
  EXPECT_THAT(find_keys("Александром Петровым"), ElementsAre("he"));
  EXPECT_THAT(find_keys("Александру Петрову"), ElementsAre("he", "she"));
}

}  // namespace
}  // namespace wordfilter::test
