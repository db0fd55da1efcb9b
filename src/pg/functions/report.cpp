// Serializes the API's report as jsonb.
#include "api/report.h"

#include <boost/container/static_vector.hpp>

#include "pg/functions/search.h"
#include "pg/server/positions.h"

namespace wordfilter::pg {
namespace {

Json make_json_text(std::string_view utf8) { return make_json_string(to_server_encoding(utf8)); }

Json make_json_path(std::span<const api::PathStep> path) {
  SmallVector<Json, 8> steps;
  for (const auto& [member, subscript] : path)
    steps.push_back(member ? make_json_string(*member) : make_json_number(subscript));
  return make_json_array(as_span(steps));
}

class JsonbReportWriter final : public api::ReportWriter {
 public:
  JsonbReportWriter(ValueEditor& editor, bool keeps_originals)
      : editor_(editor), keeps_originals_(keeps_originals) {}

  std::span<const Json> words() const { return as_span(words_); }

  // Refuses a list that cannot fit before any of this string's words is built.
  void begin_string(const api::DocumentString& string, std::size_t word_count,
                    api::PathFields fields) override {
    constexpr std::size_t kMinWordSize = 140;
    fields_ = fields;
    path_ = fields.has_path ? make_json_path(string.path) : Json();
    if (fields.has_string_index) string_index_ = make_json_number(static_cast<int64_t>(string.index));
    positions_.emplace(string.stored_bytes, string.utf8);
    word_count_ += word_count;
    const std::size_t min_size = word_count * (kMinWordSize + path_.bytes.size());
    check_list_size(size_ + min_size);
    editor_.reserve_in_jsonb(min_size);
  }

  // The members are in jsonb's order.
  void add_word(const api::ReportWord& word) override {
    const Position position = positions_->of(word.source.begin, word.source.end);
    boost::container::static_vector<JsonMember, 10> members;
    members.push_back({"end", make_json_number(position.offset + position.length)});
    members.push_back({"info", make_json_number(word.info)});
    if (fields_.has_path) members.push_back({"path", path_});
    members.push_back({"word", make_json_text(word.word)});
    members.push_back({"start", make_json_number(position.offset)});
    members.push_back({"category", word.category ? make_json_text(*word.category) : Json()});
    if (keeps_originals_) members.push_back({"original", make_json_text(word.original)});
    members.push_back({"deviations", make_json_number(word.deviations)});
    members.push_back({"replacedLen", make_json_number(static_cast<int64_t>(word.replaced_length))});
    if (fields_.has_string_index) members.push_back({"string_index", string_index_});
    words_.push_back(make_json_object(as_span(members)));
    check_list_size(size_ += words_.back().bytes.size());
  }

 private:
  void check_list_size(std::size_t size) const {
    if (size <= kMaxJsonbSize) return;
    WORDFILTER_ERROR(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED), errmsg("report is too large for jsonb"),
                     errdetail("The text has %zu matches.", word_count_),
                     errhint("Use find_terms, which returns them as rows."));
  }

  ValueEditor& editor_;
  bool keeps_originals_;
  SmallVector<Json, 8> words_;
  std::size_t size_ = 0;        // of words_, in bytes
  std::size_t word_count_ = 0;  // up to the end of the current string

  // Of the current string.
  api::PathFields fields_{};
  Json path_, string_index_;
  std::optional<Positions> positions_;
};

}  // namespace

Report profanity_report(const Search& search, InputValue input, const api::Mask& mask, Originals originals) {
  const bool keeps_originals = originals == Originals::keep;
  const ValueDocument document = search.open_document(input);
  const Json content = keeps_originals ? convert_to_json(document.input()) : Json();
  ValueEditor editor(document);
  editor.reserve_in_jsonb(content.bytes.size());
  JsonbReportWriter writer(editor, keeps_originals);
  api::write_report(search, document, mask, editor, writer);

  const std::optional<Datum> censored = editor.finish();
  JsonMember members[] = {
      {"content", content},
      {"bad_words_list", make_json_array(writer.words())},
      {"bad_words_total", make_json_number(std::ssize(writer.words()))},
      {"censored_content", censored || !keeps_originals
                               ? convert_to_json({censored.value_or(document.input().value), input.type})
                               : content}};
  return {make_json_object(std::span(members).subspan(keeps_originals ? 0 : 1)), censored};
}

}  // namespace wordfilter::pg
