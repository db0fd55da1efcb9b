// The protocol-independent part of the gateway: settings, authentication and request handlers.
// http.cpp and grpc.cpp implement the listeners.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/backend/postgres/connection.h"
#include "cli/backend/postgres/dictionary.h"
#include "cli/common/errors.h"
#include "cli/common/request_context.h"
#include "cli/gateway/operations.h"

namespace wordfilter::cli {

inline constexpr const char* kApiKeyHeader = "apikey";

struct GatewaySettings {
  std::vector<std::string> dictionaries;  // for /bad_words; the first is the default
  std::string api_key;
  std::size_t max_connections = 10;
  std::size_t max_body_size = std::size_t{4} << 20;
  std::size_t max_response_size = std::size_t{32} << 20;
  int timeout_seconds = 30;  // for each stage of a request
};

// The arguments of profanity_report that the client has specified.
struct ReportRequest {
  std::optional<std::string> dictionary = {};
  std::optional<std::string> mask = {};
  std::optional<std::string> min_severity = {};
  MatchArguments match_arguments = {};
};

// A limit on the total size of the buffers that wait for clients or for the database. Thread-safe.
class MemoryBudget {
 public:
  // A share of the budget, which is released on destruction.
  class Reservation {
   public:
    explicit Reservation(MemoryBudget& budget) : budget_(budget) {}
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;
    ~Reservation() { release(); }

    // Throws RequestError if the budget is exceeded. A small size always succeeds.
    void resize(std::size_t size);
    void release() noexcept;

   private:
    MemoryBudget& budget_;
    std::size_t size_ = 0;
  };

  explicit MemoryBudget(std::size_t capacity) : capacity_(capacity) {}

 private:
  std::size_t capacity_;
  std::atomic<std::size_t> used_size_ = 0;
};

// All methods are thread-safe. Those that return a response block on the database.
class Gateway {
 public:
  Gateway(const std::string& conninfo, std::string collection_name, GatewaySettings settings);

  std::string run_on_collection(Access access, const RequestContext& context,
                                const std::function<std::string(Collection&)>& task);
  std::string report_profanity(std::string_view body, const ReportRequest& request,
                               const RequestContext& context);
  std::string check_health(const RequestContext& context);

  // Throws RequestError unless `api_key` is correct, or none is configured.
  void authenticate(std::string_view api_key) const;
  // Accepts the gzip and zlib formats. Throws as soon as the result exceeds max_body_size.
  std::string decompress_body(std::string_view body) const;
  RequestError make_body_size_error() const;

  MemoryBudget& request_budget() { return request_budget_; }
  MemoryBudget& response_budget() { return response_budget_; }
  const GatewaySettings& settings() const { return settings_; }
  std::chrono::seconds timeout() const { return std::chrono::seconds(settings_.timeout_seconds); }

 private:
  std::string collection_name_;
  GatewaySettings settings_;
  ConnectionPool pool_;
  MemoryBudget request_budget_;
  MemoryBudget response_budget_;
};

struct Address {
  std::string host;  // numeric
  int port = 0;      // 0 lets the system choose

  std::string to_string() const;
};

// Accepts HOST:PORT, [HOST]:PORT, :PORT and PORT. The default host is 127.0.0.1.
Address resolve_address(std::string_view text);
// Returns the host in HOST[:PORT] or [HOST][:PORT].
std::string parse_host(std::string_view authority);
// Whether `host` is "localhost" or a numeric loopback address. No DNS record can affect the result.
bool is_loopback_host(const std::string& host);

// Serves requests in its own threads. The destructor waits for the requests in progress.
class Listener {
 public:
  Listener() = default;
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  virtual ~Listener() = default;
};

// Each sets `address.port` to the port that it has bound.
std::unique_ptr<Listener> start_http_listener(Gateway& gateway, Address& address);
std::unique_ptr<Listener> start_grpc_listener(Gateway& gateway, Address& address);

}  // namespace wordfilter::cli
