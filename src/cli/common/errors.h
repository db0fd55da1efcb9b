// The program's exception types. Any other exception means exit code 1, HTTP 500 or gRPC's INTERNAL.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace wordfilter::cli {

// An invalid option or request: exit code 2, HTTP 400 or gRPC's INVALID_ARGUMENT.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An invalid line in a file or in standard input.
class LineError : public std::runtime_error {
 public:
  LineError(std::size_t line_number, const std::string& reason)
      : std::runtime_error("line " + std::to_string(line_number) + ": " + reason),
        line_number_(line_number),
        reason_(reason) {}

  std::size_t line_number() const { return line_number_; }
  const std::string& reason() const { return reason_; }

 private:
  std::size_t line_number_;
  std::string reason_;
};

// The values are HTTP status codes, which the gRPC listener translates.
enum class RequestStatus {
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  too_large = 413,
  url_too_long = 414,
  header_too_large = 431,
  client_closed = 499,
  unavailable = 503,
  timeout = 504,
};

// A request that the gateway rejects or aborts.
class RequestError : public std::runtime_error {
 public:
  RequestError(RequestStatus status, const std::string& message, const char* allowed_method = nullptr)
      : std::runtime_error(message), status_(status), allowed_method_(allowed_method) {}

  RequestStatus status() const { return status_; }
  // The value of the Allow header, or null.
  const char* allowed_method() const { return allowed_method_; }

 private:
  RequestStatus status_;
  const char* allowed_method_;
};

}  // namespace wordfilter::cli
