#include "cli/gateway/operations.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "cli/common/errors.h"
#include "cli/common/text.h"

namespace wordfilter::cli {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kMaxJsonValues = 10000;

// Bounds the memory needed to parse `request`. The parser allocates up to 100 bytes for each value, so this
// limits their count, and thereby the nesting depth. Its error messages expand each control character to 8
// bytes, so this also replaces the tabs and line breaks between tokens with spaces.
std::string sanitize_json(std::string_view request) {
  std::string json(request);
  std::size_t value_count = 0;
  bool is_in_string = false;
  for (std::size_t i = 0; i < json.size(); ++i) {
    const char byte = json[i];
    if (byte == '"') {
      is_in_string = !is_in_string;
    } else if (is_in_string) {
      if (byte == '\\') ++i;
    } else if (byte == '\t' || byte == '\n' || byte == '\r') {
      json[i] = ' ';
    } else if ((byte == '[' || byte == '{' || byte == ',') && ++value_count > kMaxJsonValues) {
      throw UsageError("the request has over " + std::to_string(kMaxJsonValues) + " JSON values");
    }
  }
  return json;
}

Json make_object(const char* name, Json value) {
  Json object;
  object[name] = std::move(value);
  return object;
}

Json handle_add(Collection& collection, std::string_view keyword) {
  return make_object("count", collection.add_keyword(keyword));
}

Json handle_remove(Collection& collection, std::string_view keyword) {
  return make_object("count", collection.remove_keyword(keyword));
}

Json handle_find(Collection& collection, std::string_view input) {
  Json keywords = Json::array();
  for (auto& match : collection.find_matches(input)) keywords.push_back(std::move(match.keyword));
  return make_object("matches", std::move(keywords));
}

Json handle_find_index(Collection& collection, std::string_view input) {
  Json offsets = Json::object();
  for (const auto& match : collection.find_matches(input)) offsets[match.keyword].push_back(match.start);
  return make_object("matches", std::move(offsets));
}

Json handle_suggest(Collection& collection, std::string_view input) {
  return make_object("matches", collection.suggest_keywords(input));
}

Json handle_suggest_index(Collection& collection, std::string_view input) {
  Json offsets = Json::object();
  for (const std::string& keyword : collection.suggest_keywords(input)) offsets[keyword].push_back(0);
  return make_object("matches", std::move(offsets));
}

Json handle_info(Collection& collection, std::string_view /*argument*/) {
  const Collection::Statistics statistics = collection.compute_statistics();
  return {{"keywords", statistics.keyword_count}, {"nodes", statistics.node_count}};
}

Json handle_flush(Collection& collection, std::string_view /*argument*/) {
  collection.clear();
  return make_object("status", "ok");
}

}  // namespace

std::span<const Operation> get_operations() {
  using enum Access;
  static const auto operations = std::to_array<Operation>({
      {"add", "Add", "keyword", write, "Add a keyword", handle_add},
      {"remove", "Remove", "keyword", write, "Remove a keyword", handle_remove},
      {"find", "Find", "input", read, "List the keywords in a text", handle_find},
      {"find-index", "FindIndex", "input", read, "List them with their offsets", handle_find_index},
      {"suggest", "Suggest", "input", read, "List the keywords that start with a text", handle_suggest},
      {"suggest-index", "SuggestIndex", "input", read, "List them, each at offset 0", handle_suggest_index},
      {"info", "Info", "", read, "Count the keywords", handle_info},
      {"flush", "Flush", "", write, "Remove all keywords", handle_flush},
  });
  return operations;
}

const Operation* find_operation(std::string_view name) {
  const auto operation = std::ranges::find(get_operations(), name, &Operation::name);
  return operation == get_operations().end() ? nullptr : &*operation;
}

std::string Operation::parse_json_argument(std::string_view request) const {
  if (!has_argument()) return {};
  require_valid_text(request, "the request");
  Json fields = Json::parse(sanitize_json(request), nullptr, /*allow_exceptions=*/false);
  if (fields.is_discarded()) throw UsageError("the request is not valid JSON");
  auto field = fields.find(argument_name);
  // Go's encoding/json, which ACOR uses, matches keys in any case.
  for (auto other = fields.begin(); fields.is_object() && field == fields.end() && other != fields.end();
       ++other) {
    if (equals_ignoring_ascii_case(other.key(), argument_name)) field = other;
  }
  if (field == fields.end() || !field->is_string())
    throw UsageError("the request must be a JSON object with the string " + add_quotes(argument_name));
  return std::move(field->get_ref<std::string&>());
}

std::string Operation::run(Collection& collection, std::string_view argument, Encoder encode) const {
  require_valid_text(argument, "the " + argument_name);
  return encode(handler(collection, argument));
}

// Replaces invalid UTF-8, since a message from the operating system may be in another encoding.
std::string encode_json(const Json& response) {
  return response.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// ACOR's clients read "error", and ApiLayer's read "message".
std::string encode_json_error(std::string_view message) {
  return encode_json({{"error", message}, {"message", message}});
}

}  // namespace wordfilter::cli
