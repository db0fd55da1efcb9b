#include "pg/functions/arguments.h"

#include "pg/server/languages.h"

extern "C" {
#include <nodes/pg_list.h>
#include <nodes/primnodes.h>
}

namespace wordfilter::pg {
namespace {

// Argument positions, relative to that of `format`. Only the jsonb functions have `members`.
constexpr int kScopeOffset = 1, kLanguagesOffset = 2, kCategoriesOffset = 3, kMembersOffset = 4;

struct OptionsCallSite {
  Options options;
  std::optional<Vector<String>> language_codes;  // of the previous call
  bool is_constant = false;
};

std::optional<Vector<String>> get_strings_arg(FunctionCallInfo fcinfo, int position, const char* name) {
  if (position >= PG_NARGS() || PG_ARGISNULL(position)) return std::nullopt;
  return get_array_strings(PG_GETARG_DATUM(position), name);
}

void read_options(OptionsCallSite& site, FunctionCallInfo fcinfo, int format_position) {
  site.options.set_format(get_format_arg(fcinfo, format_position));
  Vector<String> codes = get_array_strings(
      get_required_arg(fcinfo, format_position + kLanguagesOffset, "languages"), "languages");
  if (codes != site.language_codes) {
    site.options.set_languages(parse_language_codes(codes, wordfilter::text::kListedLanguages));
    site.language_codes = std::move(codes);
  }
  site.options.set_categories(get_strings_arg(fcinfo, format_position + kCategoriesOffset, "categories"));
  site.options.set_members(get_strings_arg(fcinfo, format_position + kMembersOffset, "members"));
  site.is_constant = true;
  for (int position = format_position; position < PG_NARGS(); ++position)
    site.is_constant &= position == format_position + kScopeOffset || is_constant_arg(fcinfo, position);
}

}  // namespace

bool is_constant_arg(FunctionCallInfo fcinfo, int position) {
  const Node* expression = fcinfo->flinfo->fn_expr;
  if (expression == nullptr || !IsA(expression, FuncExpr)) return false;
  const List* arguments = reinterpret_cast<const FuncExpr*>(expression)->args;
  return position < list_length(arguments) && IsA(list_nth(arguments, position), Const);
}

wordfilter::markup::Format get_format_arg(FunctionCallInfo fcinfo, int position) {
  return parse_format(get_varlena_bytes(get_required_arg(fcinfo, position, "format")));
}

std::optional<std::string_view> get_scope_arg(FunctionCallInfo fcinfo, int position, Dictionary& dictionary) {
  if (PG_ARGISNULL(position)) return std::nullopt;
  const Oid type = call_postgres([&] { return get_fn_expr_argtype(fcinfo->flinfo, position); });
  return dictionary.encode_scope(fcinfo->args[position], type);
}

Search open_search(FunctionCallInfo fcinfo, int format_position, int min_severity) {
  auto& site = get_call_site_state<OptionsCallSite>(fcinfo);
  if (!site.is_constant) read_options(site, fcinfo, format_position);
  Dictionary& dictionary = open_dictionary(get_dictionary_arg(fcinfo, 1));
  Search search(dictionary, site.options, get_scope_arg(fcinfo, format_position + kScopeOffset, dictionary));
  search.matching.min_severity = min_severity;
  return search;
}

}  // namespace wordfilter::pg
