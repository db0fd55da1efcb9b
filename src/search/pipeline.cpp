#include "search/pipeline.h"

#include "search/context/context.h"
#include "search/identifier/scanner.h"
#include "search/names/surnames.h"
#include "search/names/variants.h"

namespace wordfilter::match {
namespace {

// Drops profanity in opaque tokens, in links and in benign senses.
class ContextScorer final : public Scorer {
 public:
  void start(std::string_view text, const MatchOptions& options) override { context_.start(text, options); }
  MatchStatus evaluate(const Match& candidate) override { return context_.evaluate(candidate); }

 private:
  Context context_;
};

// Implements `short_forms`. Names with inserted words, or in reverse order, are ordinary candidates. Only
// after resolution is it known whom the text names for this caller, and so which surnames may stand alone.
class ShortFormExpander final : public Expander {
 public:
  explicit ShortFormExpander(const Settings& settings) : surnames_(settings) {}

  bool is_enabled(const MatchOptions& options) const override { return !options.identifier; }

  void add_candidates(std::string_view text, const MatchOptions& options, CandidateCollector& collector,
                      Vector<Match>& candidates) override {
    const names::WordReader reader(text);
    capitals_.find(text);
    const auto scan_variants = [&](std::string_view variants) {
      poll_interrupts();
      collector.collect(variants, buffer_);
      for (Match& match : buffer_) {
        if (variants_.map_to_source(reader, match)) append(candidates, match);
      }
    };
    variants_.generate(reader, capitals_, std::ref(scan_variants));

    // The names in the document's other strings are resolved as if they followed the text.
    collector.collect(options.document_names, buffer_);
    for (Match& match : buffer_) {
      match.begin += text.size();
      match.end += text.size();
      append(candidates, match);
    }
  }

  void derive_matches(std::string_view text, std::span<const Match> resolved,
                      Vector<Match>& derived) override {
    surnames_.find(names::WordReader(text), capitals_.all, resolved, derived);
  }

 private:
  names::CapitalFinder capitals_;
  names::NameVariantGenerator variants_;
  names::SurnameFinder surnames_;
  Vector<Match> buffer_;
};

}  // namespace

// The mode's engine, within a scanner that also splits identifiers and hashtags into words.
std::unique_ptr<Scanner> create_scan_stage(const Settings& settings, std::span<const Image* const> images) {
  return identifier::create_scanner(settings, images);
}

Expanders create_expanders(const Settings& settings) {
  Expanders expanders;
  if (settings.mode == Mode::words && settings.short_forms)
    expanders.push_back(std::make_unique<ShortFormExpander>(settings));
  return expanders;
}

Scorers create_scorers(const Settings& settings) {
  Scorers scorers;
  if (settings.mode == Mode::profanity) scorers.push_back(std::make_unique<ContextScorer>());
  return scorers;
}

OverlapPolicy get_overlap_policy(const Settings& settings) {
  return settings.mode == Mode::substring ? OverlapPolicy::leftmost_longest : OverlapPolicy::longest;
}

}  // namespace wordfilter::match
