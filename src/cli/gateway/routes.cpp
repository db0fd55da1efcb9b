#include "cli/gateway/routes.h"

#include <algorithm>
#include <charconv>

#include "cli/common/errors.h"
#include "cli/common/text.h"
#include "text/utf8.h"

namespace wordfilter::cli {
namespace {

using RequestHeader = http::request_header<>;

constexpr std::size_t kMaxUrlSize = 8192;
constexpr std::string_view kOperationPrefix = "/v1/";

// Removes the prefix of `text` through the first `separator`, and returns it without the separator.
std::string_view consume_until(std::string_view& text, char separator) {
  const std::string_view prefix = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), prefix.size() + 1));
  return prefix;
}

std::string decode_url_component(std::string_view text) {
  std::string decoded;
  for (; !text.empty(); text.remove_prefix(1)) {
    unsigned char byte = 0;
    const bool is_escape = text.size() > 2 && text[0] == '%' &&
                           std::from_chars(&text[1], &text[1] + 2, byte, 16).ptr == &text[1] + 2;
    decoded += is_escape ? static_cast<char>(byte) : text[0] == '+' ? ' ' : text[0];
    if (is_escape) text.remove_prefix(2);
  }
  return decoded;
}

void set_report_parameter(ReportRequest& request, const std::string& name, const std::string& value) {
  const auto set_once = [&](std::optional<std::string>& option) {
    if (option && option != value) throw UsageError("the parameter " + name + " is given twice");
    option = value;
  };
  const auto append_to_list = [&](std::optional<std::string>& list) {
    list = list ? *list + ',' + value : value;
  };
  if (name == "censor_character") {
    // Other values are ignored, since clients based on ApiLayer's sample code send its placeholder.
    if (is_valid_text(value) && text::count_chars(value) == 1) request.mask = value;
  } else if (name == "mask") {
    set_once(request.mask);
  } else if (name == "dictionary") {
    set_once(request.dictionary);
  } else if (name == "min_severity") {
    set_once(request.min_severity);
  } else if (name == "format") {
    set_once(request.match_arguments.format);
  } else if (name == "scope") {
    set_once(request.match_arguments.scope);
  } else if (name == "languages") {
    append_to_list(request.match_arguments.languages);
  } else if (name == "categories") {
    append_to_list(request.match_arguments.categories);
  } else if (!name.empty() && !name.starts_with('_') && name != kApiKeyHeader) {
    throw UsageError("unknown parameter " + add_quotes(name) +
                     "\nHINT: The parameters are censor_character, mask, dictionary, min_severity, format, "
                     "scope, languages and categories.");
  }
}

ReportRequest parse_report_request(const Gateway& gateway, std::string_view query) {
  ReportRequest request;
  while (!query.empty()) {
    std::string_view value = consume_until(query, '&');
    const std::string name = decode_url_component(consume_until(value, '='));
    set_report_parameter(request, name, decode_url_component(value));
  }
  if (request.dictionary && !std::ranges::contains(gateway.settings().dictionaries, *request.dictionary)) {
    throw RequestError(RequestStatus::forbidden,
                       "the gateway does not offer the dictionary " + add_quotes(*request.dictionary));
  }
  return request;
}

void require_method(const RequestHeader& request, http::verb method) {
  if (request.method() == method || (method == http::verb::get && request.method() == http::verb::head))
    return;
  throw RequestError(RequestStatus::method_not_allowed, "method not allowed",
                     method == http::verb::get ? "GET" : "POST");
}

std::string_view get_header(const RequestHeader& request, const char* name) {
  const auto value = request[name];
  return {value.data(), value.size()};
}

bool is_cross_origin(const RequestHeader& request) {
  if (request.count(http::field::origin) == 0)
    return get_header(request, "Sec-Fetch-Site").ends_with("-site");
  const std::string_view origin = get_header(request, "Origin");
  const std::string host(get_header(request, "Host"));
  return origin != "http://" + host && origin != "https://" + host;
}

void authorize_client(const Gateway& gateway, const RequestHeader& request) {
  gateway.authenticate(get_header(request, kApiKeyHeader));
  // Prevents DNS rebinding, by which a web site resolves its name to 127.0.0.1 and becomes same-origin.
  if (gateway.settings().api_key.empty() && request.count(http::field::host) > 0 &&
      !is_loopback_host(parse_host(get_header(request, "Host")))) {
    throw RequestError(RequestStatus::forbidden,
                       "without an API key, the Host header must be localhost or a loopback address");
  }
}

}  // namespace

HttpHandler route_request(Gateway& gateway, const RequestHeader& request) {
  std::string_view query(request.target().data(), request.target().size());
  if (query.size() > kMaxUrlSize) throw RequestError(RequestStatus::url_too_long, "the URL is too long");
  const std::string path = decode_url_component(consume_until(query, '?'));
  if (path == "/healthz") {
    require_method(request, http::verb::get);
    return [&gateway](std::string_view /*body*/, const RequestContext& context) {
      return gateway.check_health(context);
    };
  }
  authorize_client(gateway, request);
  if (path == "/bad_words") {
    require_method(request, http::verb::post);
    return [&gateway, report_request = parse_report_request(gateway, query)](std::string_view body,
                                                                             const RequestContext& context) {
      return gateway.report_profanity(body, report_request, context);
    };
  }
  const Operation* operation =
      path.starts_with(kOperationPrefix) ? find_operation(path.substr(kOperationPrefix.size())) : nullptr;
  if (operation == nullptr) throw RequestError(RequestStatus::not_found, "not found");
  const bool is_write = operation->access == Access::write;
  require_method(request, is_write || operation->has_argument() ? http::verb::post : http::verb::get);
  if (is_write && is_cross_origin(request))
    throw RequestError(RequestStatus::forbidden, "a web page of another origin may not write");
  return [&gateway, operation](std::string_view body, const RequestContext& context) {
    const std::string argument = operation->parse_json_argument(body);
    return gateway.run_on_collection(operation->access, context, [&](Collection& collection) {
      return operation->run(collection, argument, encode_json);
    });
  };
}

}  // namespace wordfilter::cli
