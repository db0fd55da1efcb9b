#include "pg/triggers/censoring/row_report.h"

#include <ranges>
#include <utility>

#include "base/maps.h"
#include "pg/server/text.h"

extern "C" {
#include <mb/pg_wchar.h>
}

namespace wordfilter::pg {
namespace {

// A word's character offsets in the input, and the length of its mask. A missing or invalid number is -1.
struct MaskedSpan {
  explicit MaskedSpan(Json word)
      : start(get_json_count(find_json_member(word, "start")).value_or(-1)),
        end(get_json_count(find_json_member(word, "end")).value_or(-1)),
        mask_length(get_json_count(find_json_member(word, "replacedLen")).value_or(-1)) {}

  int64_t start;
  int64_t end;
  int64_t mask_length;
};

// Removes `count` characters from the front of `text` and returns them. None if `text` is shorter.
std::optional<std::string_view> consume_chars(std::string_view& text, int64_t count) {
  std::size_t size = 0;
  for (; count > 0 && size < text.size(); --count)
    size += pg_encoding_mblen(GetDatabaseEncoding(), &text[size]);
  if (count != 0 || size > text.size()) return std::nullopt;
  return std::exchange(text, text.substr(size)).substr(0, size);
}

// Identifies the string of an array or a jsonb value that contains the word. A word with a long path has a
// "string_index", and may lack the path.
std::string_view get_word_path(Json word) {
  return find_json_member(word, "string_index")
      .or_else([&] { return find_json_member(word, "path"); })
      .value_or(Json())
      .bytes;
}

Json shift_word(Json word, int64_t shift) {
  if (shift == 0) return word;
  Vector<JsonMember> members = get_json_members(word).value();
  for (auto& [key, value] : members) {
    if (key == "start" || key == "end") value = make_json_number(get_json_count(value).value_or(0) + shift);
  }
  return make_json_object(as_span(members));
}

// Compares strings, or arrays of them, without trailing spaces: char(n) pads a value after it is reported.
bool equals_ignoring_padding(Json left, Json right) {
  if (left == right) return true;
  if (left.type == JENTRY_ISSTRING && right.type == JENTRY_ISSTRING) {
    const auto trim = [](std::string_view text) { return text.substr(0, text.find_last_not_of(' ') + 1); };
    return trim(left.bytes) == trim(right.bytes);
  }
  const auto left_elements = get_json_elements(left);
  const auto right_elements = get_json_elements(right);
  return left_elements && right_elements &&
         std::ranges::equal(*left_elements, *right_elements, equals_ignoring_padding);
}

std::optional<Vector<JsonMember>> read_entries(const CensoredRow& row) {
  return row.report.isnull ? std::nullopt : get_json_members(read_jsonb(row.report.value));
}

std::optional<Json> find_entry(const Vector<JsonMember>& members, std::string_view name) {
  const auto member = std::ranges::find(members, name, &JsonMember::key);
  return member != members.end() ? std::optional(member->value) : std::nullopt;
}

// Renaming, swapping or dropping a column rewrites no row, so an entry's key may be out of date. This finds
// each entry's column by content, in any of `rows`, and removes the entries that are left over, since they
// hold text that the row no longer has. Members that aren't reports belong to the user. Returns whether it
// removed any.
bool rekey_entries(Vector<JsonMember>& members, const CensorRule& rule,
                   std::initializer_list<const CensoredRow*> rows) {
  const Vector<ReportedColumn>& columns = rule.reported_columns;
  const auto has_value = [&](std::size_t index, auto predicate) {
    return std::ranges::any_of(rows, [&](const CensoredRow* row) {
      return row != nullptr && !row->reported_texts[index].isnull &&
             predicate(InputValue{row->reported_texts[index].value, columns[index].body_type});
    });
  };
  const auto describes = [&](const ColumnReport& entry, std::size_t index) {
    return has_value(index, [&](InputValue body) { return entry.describes(body); });
  };
  const auto find_column_index = [&](std::string_view key) -> std::optional<std::size_t> {
    const auto column =
        std::ranges::find(columns, key, [](auto& each) -> std::string_view { return each.name; });
    return column != columns.end() ? std::optional<std::size_t>(column - columns.begin()) : std::nullopt;
  };

  Vector<JsonMember> result;
  Vector<std::pair<std::string_view, ColumnReport>> unmatched;
  for (const JsonMember& member : members) {
    poll_interrupts();
    std::optional<ColumnReport> entry = ColumnReport::parse(member.value);
    const std::optional<std::size_t> index = find_column_index(member.key);
    if (entry && !(index && describes(*entry, *index))) {
      unmatched.emplace_back(member.key, *std::move(entry));
    } else {
      result.push_back(member);
    }
  }
  if (unmatched.empty()) return false;

  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (find_entry(result, columns[index].name)) continue;
    const auto moved =
        std::ranges::find_if(unmatched, [&](auto& each) { return describes(each.second, index); });
    if (moved == unmatched.end()) continue;
    result.push_back({columns[index].name, moved->second.json()});
    unmatched.erase(moved);
  }

  bool has_removed = false;
  for (const auto& [key, entry] : unmatched) {
    bool is_kept = false;
    if (const std::optional<std::size_t> index = find_column_index(key)) {
      is_kept = !columns[*index].is_verifiable && entry.word_count() > 0 && !find_entry(result, key) &&
                has_value(*index, [](InputValue) { return true; });
    } else if (key.size() < NAMEDATALEN) {  // no rule writes the entry of such a column
      const std::optional<Column> column = find_column(rule.table, String(key).c_str());
      is_kept = column && find_body_type(*column);
    }
    if (is_kept) result.push_back({key, entry.json()});
    has_removed |= !is_kept;
  }
  members = std::move(result);
  return has_removed;
}

}  // namespace

std::optional<ColumnReport> ColumnReport::parse(std::optional<Json> json) {
  const std::optional<Json> output = find_json_member(json, "censored_content");
  auto words = get_json_elements(find_json_member(json, "bad_words_list").value_or(Json()));
  if (!json || !output || !words ||
      get_json_count(find_json_member(json, "bad_words_total")) != std::ssize(*words))
    return std::nullopt;
  return ColumnReport(*json, *std::move(words), *output);
}

bool ColumnReport::has_output(InputValue body) const {
  const Json value = convert_to_json(body);
  return body.type == InputType::jsonb ? output_ == value : equals_ignoring_padding(output_, value);
}

bool ColumnReport::has_input(InputValue body) const {
  if (const std::optional<Json> input = find_json_member(json_, "content"))
    return *input == convert_to_json(body);
  if (body.type != InputType::text || output_.type != JENTRY_ISSTRING) return false;
  // The text between the words must be the same in the input and in the output.
  std::string_view input = get_varlena_bytes(body.value);
  std::string_view output = output_.bytes;
  int64_t offset = 0;
  for (const Json word : words_) {
    poll_interrupts();
    const auto [start, end, mask_length] = MaskedSpan(word);
    const auto unmasked = consume_chars(input, start - offset);
    if (!unmasked || unmasked != consume_chars(output, start - offset) ||
        !consume_chars(input, end - start) || !consume_chars(output, mask_length))
      return false;
    offset = end;
  }
  return input == output;
}

Json ColumnReport::compose(const ColumnReport& next) const {
  // Iterates over this report's words in one string.
  struct Cursor {
    Vector<std::size_t> word_indexes;
    std::size_t position = 0;
    int64_t shift = 0;  // from an offset in the output to one in the input, at `position`
  };
  HashMap<std::string_view, Cursor> cursors;
  for (std::size_t i = 0; i < words_.size(); ++i) cursors[get_word_path(words_[i])].word_indexes.push_back(i);

  Vector<Json> merged;
  Vector<bool> is_merged(words_.size());
  for (const Json word : next.words_) {
    poll_interrupts();
    const int64_t start = MaskedSpan(word).start;
    auto& [word_indexes, position, shift] = cursors[get_word_path(word)];
    for (; position < word_indexes.size(); ++position) {
      const std::size_t index = word_indexes[position];
      const MaskedSpan span(words_[index]);
      if (span.start - shift > start) break;
      shift += span.end - span.start - span.mask_length;
      merged.push_back(words_[index]);
      is_merged[index] = true;
    }
    merged.push_back(shift_word(word, shift));
  }
  for (std::size_t i = 0; i < words_.size(); ++i) {
    if (!is_merged[i]) merged.push_back(words_[i]);
  }

  SmallVector<JsonMember, 4> report{{"bad_words_list", make_json_array(as_span(merged))},
                                    {"bad_words_total", make_json_number(std::ssize(merged))},
                                    {"censored_content", next.output_}};
  std::optional<Json> input = find_json_member(json_, "content");
  if (!input && words_.empty()) input = find_json_member(next.json_, "content");
  if (input) report.push_back({"content", *input});
  return make_json_object(as_span(report));
}

RowReport::RowReport(const CensorRule& rule, const CensoredRow& row, const CensoredRow* old_row) {
  if (auto entries = old_row != nullptr ? read_entries(*old_row) : std::nullopt) {
    old_members_ = *std::move(entries);
    has_removed_entry_ = rekey_entries(old_members_, rule, {old_row});
    members_ = old_members_;
    exists_ = true;
    if (is_same_value(*rule.report, old_row->report, row.report)) return;
  }
  if (auto entries = read_entries(row)) {
    members_ = *std::move(entries);
    rekey_entries(members_, rule, {&row, old_row});
    exists_ = true;
  }
}

std::optional<Json> RowReport::get_entry(const Column& column) const {
  return find_entry(members_, column.name);
}

void RowReport::set_entry(const Column& column, std::optional<Json> entry) {
  const auto member = std::ranges::find(members_, std::string_view(column.name), &JsonMember::key);
  if (member != members_.end()) members_.erase(member);
  if (entry) members_.push_back({column.name, *entry});
  exists_ = true;
}

bool RowReport::restore_entry(const Column& column) {
  const std::optional<ColumnReport> old_entry = ColumnReport::parse(find_entry(old_members_, column.name));
  if (!old_entry) return !has_removed_entry_;
  const std::optional<ColumnReport> entry = ColumnReport::parse(get_entry(column));
  if (!entry || !entry->has_same_output(*old_entry) || entry->word_count() < old_entry->word_count())
    set_entry(column, old_entry->json());
  return true;
}

std::optional<Datum> RowReport::to_datum() {
  return exists_ ? std::optional(get_jsonb_datum(make_json_object(as_span(members_)))) : std::nullopt;
}

}  // namespace wordfilter::pg
