#include "pg/triggers/censoring/row_censor.h"

#include "pg/functions/search.h"
#include "pg/server/resources.h"
#include "pg/server/sql.h"
#include "pg/triggers/censoring/column_constraints.h"
#include "pg/triggers/censoring/row_report.h"
#include "text/utf8.h"

extern "C" {
#include <mb/pg_wchar.h>
#include <utils/lsyscache.h>
}

namespace wordfilter::pg {
namespace {

String quote_word(std::string_view word) {
  constexpr std::size_t kMaxWordSize = 100;
  std::size_t size = std::min(word.size(), kMaxWordSize);
  while (size < word.size() && wordfilter::text::is_continuation(word[size])) --size;
  return concat("\"", to_server_encoding(word.substr(0, size)), size < word.size() ? "...\"" : "\"");
}

class CensorPass {
 public:
  CensorPass(const CensorRule& rule, const CensoredRow& row, const CensoredRow* old_row,
             const PassOptions& options)
      : rule_(rule),
        row_(row),
        old_row_(old_row),
        options_(options),
        inputs_(row),
        result_{options.is_first_pass, row.scope} {}

  PassResult run() {
    const std::size_t text_count = rule_.texts.size();
    for (std::size_t i = 0; i < text_count; ++i) {
      if (const TextResult* previous = find_previous_result(i)) inputs_.texts[i] = previous->input;
    }
    const bool is_previous_valid = options_.previous != nullptr && !has_context_changed_since_previous();
    const bool censors_unchanged = old_row_ != nullptr && has_context_changed(*old_row_);
    if (options_.assigns_report && rule_.report) get_report();

    for (std::size_t i = 0; i < text_count; ++i) {
      const TextResult* previous = find_previous_result(i);
      if (previous != nullptr && is_previous_valid && previous->status != Status::provisional) {
        reuse_result(i, *previous);
      } else {
        process_text(i, previous, is_previous_valid, censors_unchanged);
      }
    }
    finish();
    return std::move(result_);
  }

 private:
  using Status = TextResult::Status;

  // Why a text is censored.
  enum class Reason : uint8_t {
    written,
    edited,  // by a user trigger, after the first pass
    stored,  // it is unchanged, and so is never rejected
  };

  bool is_unchanged(std::size_t index, NullableDatum text) const {
    return old_row_ != nullptr && is_same_value(rule_.texts[index], old_row_->texts[index], text);
  }

  // The previous pass's result for a text that is still that pass's output.
  const TextResult* find_previous_result(std::size_t index) const {
    if (options_.previous == nullptr) return nullptr;
    const TextResult& previous = options_.previous->texts[index];
    // In an upsert, a text that equals the old one keeps the old report.
    if (!options_.previous->is_first_pass && is_unchanged(index, row_.texts[index])) return nullptr;
    return is_same_value(rule_.texts[index], previous.output, row_.texts[index]) ? &previous : nullptr;
  }

  // A text's matches depend on the scope and, with short_forms, on the names in the other texts.
  bool has_context_changed(const RowTexts& earlier) const {
    if (rule_.scope && !is_same_value(*rule_.scope, earlier.scope, inputs_.scope)) return true;
    for (std::size_t i = 0; rule_.has_short_forms && i < rule_.texts.size(); ++i) {
      if (!is_same_value(rule_.texts[i], earlier.texts[i], inputs_.texts[i])) return true;
    }
    return false;
  }

  bool has_context_changed_since_previous() const {
    RowTexts earlier = inputs_;
    earlier.scope = options_.previous->scope;
    for (std::size_t i = 0; i < rule_.texts.size(); ++i) earlier.texts[i] = options_.previous->texts[i].input;
    return has_context_changed(earlier);
  }

  void reuse_result(std::size_t index, const TextResult& previous) {
    result_.texts.push_back(previous);
    if (previous.status == Status::skipped) return;
    check_scope();
    if (rule_.report) get_report().set_entry(rule_.texts[index], previous.output_report);
  }

  void process_text(std::size_t index, const TextResult* previous, bool is_previous_valid,
                    bool censors_unchanged) {
    const NullableDatum input = inputs_.texts[index];
    result_.texts.push_back({.input = input, .output = input});
    if (previous != nullptr && previous->status != Status::skipped && rule_.report)
      get_report().set_entry(rule_.texts[index], previous->input_report);

    const bool follows_first_pass = options_.previous != nullptr && options_.previous->is_first_pass;
    if (previous == nullptr && follows_first_pass &&
        options_.previous->texts[index].status != Status::skipped) {
      return censor_edited_text(index, options_.previous->texts[index], is_previous_valid);
    }
    if (!is_unchanged(index, input) || censors_unchanged) return censor_text(index, Reason::written);
    if (options_.is_recensoring) censor_text(index, Reason::stored);
  }

  // For a text that a user trigger has changed since the first pass, whose result is `first`.
  void censor_edited_text(std::size_t index, const TextResult& first, bool is_first_valid) {
    const TextColumn& column = rule_.texts[index];
    const bool is_first_final = is_first_valid && first.status == Status::censored;
    if (rule_.action == Action::reject && !is_first_final && !first.input.isnull &&
        !is_unchanged(index, first.input) && get_search().has_match({first.input.value, column.body_type})) {
      reject_text(index, {first.input.value, column.body_type});
    }
    if (rule_.action != Action::mask || inputs_.texts[index].isnull)
      return censor_text(index, Reason::written);

    if (first.is_masked && !is_first_final && rule_.scope &&
        (first.status == Status::provisional ||
         !is_same_value(*rule_.scope, options_.previous->scope, inputs_.scope))) {
      require_same_masks(column, first);
    }
    if (rule_.report) get_report().set_entry(column, first.output_report);
    censor_text(index, Reason::edited);
    result_.texts[index].is_masked |= first.is_masked;
  }

  // The trigger's edit can't be replayed on the original text, so the first pass's masks can't be undone.
  void require_same_masks(const TextColumn& column, const TextResult& first) {
    const auto censor = [&](NullableDatum text) {
      return NullableDatum{
          get_search().censor({text.value, column.body_type}, rule_.mask).value_or(text.value), false};
    };
    if (is_same_value(column, censor(first.input), censor(first.output))) return;
    const String label = column.label();
    WORDFILTER_ERROR(errcode(ERRCODE_TRIGGERED_DATA_CHANGE_VIOLATION),
                     errmsg("cannot censor %s for the row's final tenant", label.c_str()),
                     errdetail("BEFORE triggers changed both the masked text and column \"%s\".",
                               rule_.scope->name.c_str()),
                     errhint("Set the tenant in the statement, or with a column default."));
  }

  void censor_text(std::size_t index, Reason reason) {
    const TextColumn& column = rule_.texts[index];
    TextResult& result = result_.texts[index];
    result.status = Status::censored;
    if (rule_.report) {
      if (reason != Reason::edited && is_unchanged(index, result.input)) get_report().restore_entry(column);
      result.input_report = get_report().get_entry(column);
    }
    if (!result.input.isnull) censor_value(index, reason);
    if (rule_.report) get_report().set_entry(column, result.output_report);
  }

  void censor_value(std::size_t index, Reason reason) {
    const TextColumn& column = rule_.texts[index];
    TextResult& result = result_.texts[index];
    const InputValue body{result.input.value, column.body_type};
    // A user trigger may still change the scope, and a rejection can't be undone.
    const bool defers = options_.is_first_pass && rule_.scope && rule_.action == Action::reject;
    if (defers || !check_scope()) result.status = Status::provisional;
    if (rule_.action == Action::reject && !defers && get_search().has_match(body)) {
      if (reason != Reason::stored) reject_text(index, body);
      result_.has_rejected_words = true;
    }
    if (rule_.action != Action::mask && !rule_.report) return;

    const Report report = mask_to_fit(column, body);
    const NullableDatum masked{report.censored.value_or(body.value), false};
    const bool is_changed = !is_same_value(column, masked, result.input);
    if (rule_.report) result.output_report = merge_reports(result, body, report.json, reason, is_changed);
    if (rule_.action == Action::mask && is_changed) {
      result.output = masked;
      result.is_masked = true;
    }
  }

  Report apply_mask(InputValue body, const api::Mask& mask) {
    if (!rule_.report) return {Json(), get_search().censor(body, mask)};
    return profanity_report(get_search(), body, mask,
                            rule_.keeps_original ? Originals::keep : Originals::omit);
  }

  // A mask of one character keeps the length of a text, unless markup needs it escaped, as * is in Markdown.
  // If the escapes overflow the column, a character that needs none is used. `x` needs no padding either.
  Report mask_to_fit(const TextColumn& column, InputValue body) {
    const Report report = apply_mask(body, rule_.mask);
    if (!report.censored || rule_.action != Action::mask || !has_type_constraints(column) ||
        rule_.options.format() == wordfilter::markup::Format::text ||
        wordfilter::text::count_chars(rule_.mask_text) != 1) {
      return report;
    }
    const auto fits = [&](const Report& candidate) {
      search_.reset();  // a domain constraint may run SQL, which invalidates the open dictionary
      return candidate.censored && satisfies_type_constraints(column, *candidate.censored);
    };
    if (fits(report)) return report;
    for (const std::string_view fallback : {"\N{ASTERISK OPERATOR}", "x"}) {
      if (fallback.size() > 1 && GetDatabaseEncoding() != PG_UTF8) continue;
      if (const Report candidate = apply_mask(body, api::Mask(fallback)); fits(candidate)) return candidate;
    }
    return report;
  }

  // Combines the row's entry with `fresh_json`, the report on `body`. The text is matched in any case, so an
  // entry that a writer supplies can hide no word.
  Json merge_reports(const TextResult& result, InputValue body, Json fresh_json, Reason reason,
                     bool is_changed) const {
    const std::optional<ColumnReport> stored = ColumnReport::parse(result.input_report);
    if (!stored) return fresh_json;
    const ColumnReport fresh = ColumnReport::parse(fresh_json).value();
    const bool has_words = stored->word_count() > 0;
    if (reason == Reason::edited) return has_words ? stored->compose(fresh) : fresh_json;
    if (stored->has_output(body)) {
      if (has_words) return is_changed ? stored->compose(fresh) : stored->json();
      return fresh.word_count() == 0 && reason != Reason::stored ? stored->json() : fresh_json;
    }
    if (rule_.action == Action::mask || stored->word_count() <= fresh.word_count()) return fresh_json;
    // A restore may insert flagged rows before the dictionary's rows.
    const bool keeps_flag =
        reason == Reason::stored ? options_.keeps_flags : old_row_ == nullptr && stored->has_input(body);
    return keeps_flag ? stored->json() : fresh_json;
  }

  void finish() {
    // Restoring an entry may censor a text, so this comes first.
    for (std::size_t i = 0; report_ && old_row_ != nullptr && i < rule_.texts.size(); ++i) {
      if (result_.texts[i].status == Status::skipped && !report_->restore_entry(rule_.texts[i]))
        censor_text(i, Reason::stored);
    }
    if (report_) result_.report = report_->to_datum();
    if (options_.is_first_pass) return;

    for (std::size_t i = 0; i < rule_.texts.size(); ++i) {
      TextResult& text = result_.texts[i];
      if (!text.is_masked) continue;
      // ON CONFLICT would treat another row with the same masked value as a duplicate.
      if (OidIsValid(rule_.unique_indexes[i]) && old_row_ == nullptr && !options_.is_partition_move) {
        const bool is_masked_by_first_pass = text.input.value == text.output.value;
        const TextResult& masked = is_masked_by_first_pass ? options_.previous->texts[i] : text;
        reject_text(i, {masked.input.value, rule_.texts[i].body_type});
      }
      search_.reset();
      text.output.value = coerce_to_column(rule_.texts[i], text.output.value);
    }
    if (result_.report) result_.report = coerce_to_column(*rule_.report, *result_.report);
  }

  // The error quotes the row's own words, since the entries that they match may be secret.
  [[noreturn]] void reject_text(std::size_t index, InputValue body) {
    constexpr std::size_t kMaxWords = 5;
    Vector<String> words;
    get_search().for_each_matched_string(body, [&](const StringMatches& passage) {
      for (const match::Match& match : passage.matches) {
        if (words.size() == kMaxWords) return;
        poll_interrupts();
        String word = quote_word(get_matched_text(passage.visible.text(), match));
        if (!std::ranges::contains(words, word)) words.push_back(std::move(word));
      }
    });
    const String word_list = join(words, ", ", std::identity());
    const String label = rule_.texts[index].label();
    const Oid unique_index = rule_.unique_indexes[index];
    const OpenRelation table(rule_.table, NoLock);
    WORDFILTER_ERROR(
        errcode(ERRCODE_CHECK_VIOLATION), errmsg("%s contains words that are not allowed", label.c_str()),
        errdetail("The text contains %s.", word_list.c_str()),
        OidIsValid(unique_index)
            ? errhint("The words cannot be masked, because the column is in the key of index \"%s\".",
                      get_rel_name(unique_index))
            : 0,
        errtablecol(table.get(), rule_.texts[index].number),
        err_generic_string(PG_DIAG_CONSTRAINT_NAME, rule_.constraint_name.c_str()));
  }

  bool check_scope() {
    if (!may_use_scope_) may_use_scope_ = options_.check_scope();
    return *may_use_scope_;
  }

  const Search& get_search() {
    if (search_) return *search_;
    RowTexts texts = inputs_;
    if (!check_scope()) texts.scope.isnull = true;
    search_.emplace(rule_, texts);
    // A longer mask can contain a listed word, and would grow each time that its text is censored.
    if (rule_.action == Action::mask && rule_.mask_text.size() > 1 &&
        wordfilter::text::count_chars(rule_.mask_text) > 1)
      search_->ignored_mask = rule_.mask_text;
    return *search_;
  }

  RowReport& get_report() { return report_ ? *report_ : report_.emplace(rule_, row_, old_row_); }

  const CensorRule& rule_;
  const CensoredRow& row_;
  const CensoredRow* old_row_;
  const PassOptions& options_;
  RowTexts inputs_;  // the row's texts, with the previous pass's masks undone where that is possible
  PassResult result_;
  std::optional<bool> may_use_scope_;
  std::optional<RowSearch> search_;
  std::optional<RowReport> report_;
};

}  // namespace

PassResult run_censor_pass(const CensorRule& rule, const CensoredRow& row, const CensoredRow* old_row,
                           const PassOptions& options) {
  return CensorPass(rule, row, old_row, options).run();
}

}  // namespace wordfilter::pg
