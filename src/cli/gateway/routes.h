// HTTP routing: authorizes a request, parses its URL, and selects its handler. http.cpp does the I/O.
#pragma once

// Boost.Beast 1.74 uses <cstdint> without including it.
#include <cstdint>

#include <boost/beast/http/message.hpp>
#include <functional>
#include <string>
#include <string_view>

#include "cli/gateway/gateway.h"

namespace wordfilter::cli {

namespace http = boost::beast::http;

// Returns the response as JSON. Blocks on the database.
using HttpHandler = std::function<std::string(std::string_view body, const RequestContext& context)>;

// Needs only the header, so that the body of a rejected request is never buffered.
HttpHandler route_request(Gateway& gateway, const http::request_header<>& request);

}  // namespace wordfilter::cli
