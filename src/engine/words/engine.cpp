// The engine of `words` mode, which matches whole words and phrases after folding.
//
// Two scanners, one for each part of the index (index.h), advance through the text together, a window at a
// time, so that their buffers stay in the cache and do not grow with the text.
#include <algorithm>
#include <span>

#include "engine/engine.h"
#include "engine/words/spaced.h"
#include "engine/words/unspaced.h"

namespace wordfilter::match::words {

namespace {

class WordScanner final : public Scanner {
 public:
  WordScanner(const Settings& settings, std::span<const Index> layers);

  void scan(std::string_view text, CandidateSink& sink) override;

 private:
  void load_indexes();

  IndexSelector selector_;
  SmallVector<WordIndex, IndexSelector::kMaxIndexCount> indexes_;
  Verifier verifier_;
  SpacedScanner spaced_;
  UnspacedScanner unspaced_;
};

WordScanner::WordScanner(const Settings& settings, std::span<const Index> layers)
    : selector_(layers), verifier_(settings), spaced_(settings, verifier_), unspaced_(verifier_) {
  load_indexes();
}

void WordScanner::load_indexes() {
  indexes_.clear();
  for (const auto& [index, layer] : selector_.indexes()) indexes_.emplace_back(index, layer);
  spaced_.set_indexes(as_span(indexes_));
  unspaced_.set_indexes(as_span(indexes_));
}

void WordScanner::scan(std::string_view text, CandidateSink& sink) {
  if (selector_.select_scope(sink.options.scope)) load_indexes();
  verifier_.start(text);
  uint32_t spaced_offset = spaced_.start(text);
  uint32_t unspaced_offset = unspaced_.start(text);
  const bool is_all_spaced = unspaced_offset == kEndOfText;
  for (uint32_t offset = std::min(spaced_offset, unspaced_offset); offset != kEndOfText;) {
    if (spaced_offset == offset) spaced_offset = spaced_.scan_window(sink, is_all_spaced);
    if (unspaced_offset == offset) unspaced_offset = unspaced_.scan_window(sink);
    offset = std::min(spaced_offset, unspaced_offset);
    if (offset == kEndOfText || !sink.advance_watermark(offset)) return;
    poll_interrupts();
  }
}

class WordsEngine final : public Engine {
  std::unique_ptr<IndexBuilder> create_builder(const Settings& settings) const override {
    return create_partitioned_builder(settings, create_index_builder);
  }

  std::unique_ptr<Scanner> create_scanner(const Settings& settings,
                                          std::span<const Index> layers) const override {
    return std::make_unique<WordScanner>(settings, layers);
  }

  void for_each_entry(Index index, const std::function<void(EntryRef)>& visit) const override {
    const PartitionedIndex partitioned(index);
    WordIndex(partitioned.common_index).entries.for_each(visit);
    partitioned.partitioned_entries.for_each(visit);
  }

  String fold_term(const Settings& settings, std::string_view term) const override {
    Term folded(get_folding(settings));
    folded.assign(term);
    return folded.spelling();
  }
};

}  // namespace

}  // namespace wordfilter::match::words

namespace wordfilter::match {

const Engine& get_words_engine() {
  static const words::WordsEngine engine;
  return engine;
}

}  // namespace wordfilter::match
