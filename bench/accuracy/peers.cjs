// Reads lines of [id, text] or [id, text, language], and prints "filter<TAB>id" for each text that a peer flags.
// Each peer has the English set-up that its README recommends. @2toad/profanity adds its list for the language.
"use strict";

const { createInterface } = require("node:readline");
const { RegExpMatcher, englishDataset, englishRecommendedTransformers } = require("obscenity");
const { Profanity, profanity, profaneWords } = require("@2toad/profanity");

const obscenity = new RegExpMatcher({ ...englishDataset.build(), ...englishRecommendedTransformers });

/** @type {Map<string, Profanity>} */
const byLanguage = new Map();
for (const language of profaneWords.keys()) {
  const wholeWord = !["zh", "ja", "ko"].includes(language);
  if (language !== "en")
    byLanguage.set(language, new Profanity({ languages: [language], wholeWord, unicodeWordBoundaries: true }));
}

createInterface({ input: process.stdin }).on("line", (/** @type {string} */ line) => {
  /** @type {[number, string, string?]} */
  const [id, text, language = "en"] = JSON.parse(line);
  if (language === "en" && obscenity.hasMatch(text)) console.log(`obscenity\t${id}`);
  if (profanity.exists(text) || byLanguage.get(language)?.exists(text)) console.log(`2toad\t${id}`);
});
