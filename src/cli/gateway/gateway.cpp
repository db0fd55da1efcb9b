#include "cli/gateway/gateway.h"

#include <arpa/inet.h>
#include <netdb.h>
#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <utility>

#include "cli/common/text.h"

namespace wordfilter::cli {
namespace {

// A mask is written once for each match, so its size multiplies that of the response.
constexpr std::size_t kMaxMaskSize = 256;
// The capacities of the memory budgets, in multiples of max_body_size and max_response_size.
constexpr std::size_t kMaxBufferedRequests = 64;
constexpr std::size_t kMaxBufferedResponses = 8;
// Buffers up to this size are never rejected. The limit on clients bounds their total size.
constexpr std::size_t kSmallBufferSize = std::size_t{16} << 10;

// Prefers the first IPv4 address, which every client can reach.
std::string resolve_host(const std::string& host) {
  addrinfo* first = nullptr;
  if (const int error = getaddrinfo(host.c_str(), nullptr, nullptr, &first); error != 0)
    throw UsageError("cannot resolve " + add_quotes(host) + ": " + gai_strerror(error));
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> cleanup(first, freeaddrinfo);
  const addrinfo* entry = first;
  while (entry->ai_family != AF_INET && entry->ai_next != nullptr) entry = entry->ai_next;
  std::array<char, NI_MAXHOST> numeric_host{};
  getnameinfo(entry->ai_addr, entry->ai_addrlen, numeric_host.data(), numeric_host.size(), nullptr, 0,
              NI_NUMERICHOST);
  return numeric_host.data();
}

}  // namespace

void MemoryBudget::Reservation::resize(std::size_t size) {
  const std::size_t used_size = budget_.used_size_ += size - std::exchange(size_, size);
  if (size <= kSmallBufferSize || used_size <= budget_.capacity_) return;
  release();
  throw RequestError(RequestStatus::unavailable, "too many large requests at once");
}

void MemoryBudget::Reservation::release() noexcept { budget_.used_size_ -= std::exchange(size_, 0); }

Gateway::Gateway(const std::string& conninfo, std::string collection_name, GatewaySettings settings)
    : collection_name_(std::move(collection_name)),
      settings_(std::move(settings)),
      pool_(conninfo, settings_.max_connections),
      request_budget_(kMaxBufferedRequests * settings_.max_body_size),
      response_budget_(kMaxBufferedResponses * settings_.max_response_size) {
  if (settings_.dictionaries.empty()) settings_.dictionaries = {"wordfilter.profanity"};
  // An invalid dictionary fails at startup.
  for (const std::string& dictionary : settings_.dictionaries)
    report_profanity("", {.dictionary = dictionary}, {});
}

std::string Gateway::run_on_collection(Access access, const RequestContext& context,
                                       const std::function<std::string(Collection&)>& task) {
  return pool_.run_task(access, context, [&](Connection& connection) {
    Collection collection(connection, collection_name_, settings_.max_response_size);
    return task(collection);
  });
}

std::string Gateway::report_profanity(std::string_view body, const ReportRequest& request,
                                      const RequestContext& context) {
  require_valid_text(body, "the body");
  const std::string mask = request.mask.value_or("*");
  require_valid_text(mask, "the mask");
  if (mask.size() > kMaxMaskSize)
    throw UsageError("the mask is over the limit of " + format_count(kMaxMaskSize, "byte"));
  const std::string severity = request.min_severity.value_or("1");
  if (severity != "1" && severity != "2" && severity != "3")
    throw UsageError("min_severity must be 1, 2 or 3");
  Parameters parameters{body, request.dictionary ? *request.dictionary : settings_.dictionaries.front(),
                        mask};
  const std::string arguments = "($1::text, $2::text::regclass, $3::text, " + severity +
                                request.match_arguments.build_sql(parameters) + ")";
  try {
    return pool_.run_task(Access::read, context, [&](Connection& connection) {
      // The server checks the size, so that an oversized report is never transferred.
      const std::string sql = "SELECT report FROM (SELECT " +
                              connection.qualify_function("profanity_report") + arguments +
                              "::text OFFSET 0) r (report) WHERE pg_catalog.octet_length(report) <= " +
                              std::to_string(settings_.max_response_size);
      const Result report = connection.run_query(sql, parameters);
      if (report.row_count() == 0) throw_response_size_error(settings_.max_response_size);
      return std::string(report.get_text(0, 0));
    });
  } catch (const DatabaseError& error) {
    if (error.is_data_error()) throw UsageError(error.what());
    throw;
  }
}

std::string Gateway::check_health(const RequestContext& context) {
  try {
    return pool_.run_task(Access::read, context, [](Connection& connection) {
      connection.run_query("SELECT");
      return R"({"status":"ok"})";
    });
  } catch (const DatabaseError& error) {
    // The client is not authenticated, so only the log gets the details.
    log_message(error.what());
    throw DatabaseError("the database is unavailable");
  }
}

void Gateway::authenticate(std::string_view api_key) const {
  const std::string& expected = settings_.api_key;
  if (expected.empty()) return;
  // A constant-time comparison: the duration must not reveal the length of the matching prefix.
  std::size_t difference = api_key.size() ^ expected.size();
  for (std::size_t i = 0; i < api_key.size(); ++i)
    difference |= static_cast<unsigned char>(api_key[i] ^ expected[i % expected.size()]);
  if (difference != 0)
    throw RequestError(RequestStatus::unauthorized, "the apikey header is missing or wrong");
}

std::string Gateway::decompress_body(std::string_view body) const {
  constexpr int kDetectGzipOrZlib = MAX_WBITS + 32;
  z_stream stream{};
  if (inflateInit2(&stream, kDetectGzipOrZlib) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> cleanup(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(body.data());
  stream.avail_in = static_cast<uInt>(body.size());

  std::string output;
  std::array<char, 16384> chunk{};
  int status = Z_OK;
  while (status == Z_OK) {
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = chunk.size();
    status = inflate(&stream, Z_NO_FLUSH);
    const std::size_t size = chunk.size() - stream.avail_out;
    if (output.size() + size > settings_.max_body_size) throw make_body_size_error();
    output.append(chunk.data(), size);
  }
  if (status != Z_STREAM_END || stream.avail_in > 0)
    throw UsageError("the body is encoded, but not as one stream of gzip or deflate");
  return output;
}

RequestError Gateway::make_body_size_error() const {
  return {RequestStatus::too_large,
          "the body is over the limit of " + format_count(settings_.max_body_size, "byte")};
}

std::string Address::to_string() const {
  return (host.contains(':') ? '[' + host + ']' : host) + ':' + std::to_string(port);
}

Address resolve_address(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const std::string_view digits = text.substr(colon + 1);
  uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), port);
  if (error != std::errc() || end != digits.end())
    throw UsageError(add_quotes(text) + " is not an address such as 127.0.0.1:8080");
  const bool has_host = colon != std::string_view::npos && colon > 0;
  return {.host = has_host ? resolve_host(parse_host(text)) : "127.0.0.1", .port = port};
}

std::string parse_host(std::string_view authority) {
  if (authority.starts_with('[')) return std::string(authority.substr(1, authority.find(']') - 1));
  return std::string(authority.substr(0, authority.rfind(':')));
}

bool is_loopback_host(const std::string& host) {
  if (in_addr ipv4{}; inet_pton(AF_INET, host.c_str(), &ipv4) == 1)
    return ntohl(ipv4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  if (in6_addr ipv6{}; inet_pton(AF_INET6, host.c_str(), &ipv6) == 1) return IN6_IS_ADDR_LOOPBACK(&ipv6);
  return equals_ignoring_ascii_case(host, "localhost");
}

}  // namespace wordfilter::cli
