#include "search/precedence.h"

#include <algorithm>
#include <climits>
#include <tuple>

#include "base/interruptible.h"
#include "engine/engine.h"

namespace wordfilter::match {
namespace {

// An entry's own spelling has distance 0. Inflected forms follow, then those with inserted words.
int get_form_distance(const Match& match) {
  return match.transforms & (TransformFlags::kInflection | TransformFlags::kShortForm);
}
static_assert(TransformFlags::kInflection < TransformFlags::kShortForm);

}  // namespace

void apply_precedence(std::span<Match> candidates, const Settings& settings) {
  // A user's row covers its inflected forms, even if the built-in list has an entry for one.
  int min_distance = INT_MAX;
  for (const Match& match : candidates) {
    if (!match.entry.builtin()) min_distance = std::min(min_distance, get_form_distance(match));
  }
  const auto get_rank = [min_distance](const Match& match) {
    if (get_form_distance(match) > min_distance) return -2;
    return 2 * get_precedence(match.entry) - (match.via_lemma ? 1 : 0);
  };
  int max_rank = -1;
  for (const Match& match : candidates) max_rank = std::max(max_rank, get_rank(match));

  // An `allow` row is overridden only by a row with the same spelling, not by a wildcard that covers it.
  const auto is_contradicted = [&](const Match& allow_match) {
    const Engine& engine = get_engine(settings.mode);
    const String spelling = engine.fold_term(settings, allow_match.entry.term());
    return std::ranges::any_of(candidates, [&](const Match& match) {
      return get_rank(match) == max_rank && !match.entry.allow() &&
             (match.via_lemma || allow_match.via_lemma ||
              engine.fold_term(settings, match.entry.term()) == spelling);
    });
  };

  bool overrides_builtin = false;
  for (Match& match : candidates) {
    if (get_rank(match) == max_rank) continue;
    if (get_form_distance(match) > min_distance) {
      match.status = MatchStatus::overlapped;
      continue;
    }
    overrides_builtin |= match.entry.builtin() && !match.entry.allow();
    if (match.status == MatchStatus::allow_row && is_contradicted(match))
      match.status = MatchStatus::overridden;
    drop(match, MatchStatus::overridden);
  }

  // A row that only changes a built-in word's severity leaves it in its category.
  for (Match& match : candidates) {
    if (overrides_builtin && match.status == MatchStatus::other_category && !match.entry.category() &&
        get_rank(match) == max_rank) {
      match.status = MatchStatus::kept;
    }
  }
}

void choose_entries(std::span<Match> candidates) {
  uint32_t max_length = 0;
  for (const Match& match : candidates) {
    if (is_kept(match)) max_length = std::max(max_length, match.folded_length);
  }
  for (Match& match : candidates) {
    if (match.folded_length < max_length) drop(match, MatchStatus::overlapped);
  }

  // The term and the key come last only so that the result doesn't depend on the order of the rows.
  const auto is_better = [](const Match& left, const Match& right) {
    const auto get_order = [](const Match& match) {
      // The lists also have some words with a space inside, which must not be reported as the term.
      const bool is_split = match.entry.builtin() && match.entry.term().find(' ') != std::string_view::npos;
      return std::tuple(match.status, -match.entry.severity(), match.deviations, is_split);
    };
    const auto get_identity = [](const Match& match) {
      return std::tuple(match.entry.term(), match.entry.key());
    };
    return get_order(left) != get_order(right) ? get_order(left) < get_order(right)
                                               : get_identity(left) < get_identity(right);
  };
  sort_interruptible(candidates, [&](const Match& left, const Match& right) {
    const auto order = left.entry.key() <=> right.entry.key();
    return order != 0 ? order < 0 : is_better(left, right);
  });
  for (std::size_t index = 1; index < candidates.size(); ++index) {
    Match& match = candidates[index];
    if (!match.is_group && match.entry.key() == candidates[index - 1].entry.key())
      drop(match, MatchStatus::repeated);
  }
  sort_interruptible(candidates, is_better);
}

}  // namespace wordfilter::match
