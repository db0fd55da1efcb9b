#include "engine/words/prefixes.h"

#include <algorithm>
#include <functional>

#include "text/folded_text.h"
#include "text/language/orthography.h"
#include "text/utf8.h"

namespace wordfilter::match::words {

using text::SymbolView;
namespace arabic = text::arabic;
namespace hebrew = text::hebrew;

PrefixSet::PrefixSet(const Settings& settings, text::Folding folding) {
  if (!settings.prefixes) {
    is_default_ = true;
    max_length_ = std::max(arabic::kMaxPrefixLength, hebrew::kMaxPrefixLength);
    const auto add_letters = [this](SymbolView letters, std::size_t position_count) {
      for (const text::Symbol letter : letters) {
        for (std::size_t position = 0; position < position_count; ++position) add_letter(letter, position);
      }
    };
    add_letters(arabic::kConjunctions, 1);
    add_letters(arabic::kPrepositions, arabic::kMaxPrefixLength);
    add_letters(hebrew::kConjunction, 1);
    add_letters(hebrew::kPrefixLetters, hebrew::kMaxPrefixLength);
    return;
  }
  text::FoldedText folded;
  for (const String& prefix : *settings.prefixes) {
    folded.assign(text::trim(prefix), folding);
    const SymbolView letters = custom_prefixes_.emplace_back(folded.view(0, folded.size()));
    max_length_ = std::max(max_length_, letters.size());
    for (std::size_t position = 0; position < letters.size(); ++position)
      add_letter(letters[position], position);
  }
  std::ranges::sort(custom_prefixes_);
}

void PrefixSet::add_letter(text::Symbol letter, std::size_t position) {
  position_masks_[text::get_letter_code(letter)] |= get_position_bit(position);
}

bool PrefixSet::contains(SymbolView prefix) const {
  if (is_default_) return arabic::is_prefix(prefix) || hebrew::is_prefix(prefix);
  return std::binary_search(custom_prefixes_.begin(), custom_prefixes_.end(), prefix,
                            std::less<SymbolView>());
}

}  // namespace wordfilter::match::words
