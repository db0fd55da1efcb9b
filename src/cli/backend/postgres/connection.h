// RAII wrappers for libpq: a UTF-8 connection that throws its errors, a transaction, and a thread-safe pool.
#pragma once

#include <libpq-fe.h>

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "cli/common/request_context.h"

namespace wordfilter::cli {

namespace sqlstate {
inline constexpr std::string_view kUniqueViolation = "23505";
inline constexpr std::string_view kReadOnlyTransaction = "25006";
inline constexpr std::string_view kSerializationFailure = "40001";
inline constexpr std::string_view kDeadlock = "40P01";
inline constexpr std::string_view kDuplicateObject = "42710";
inline constexpr std::string_view kDuplicateTable = "42P07";
}  // namespace sqlstate

class DatabaseError : public std::runtime_error {
 public:
  explicit DatabaseError(const std::string& message, std::string sqlstate = {}, std::string context = {})
      : std::runtime_error(message), sqlstate_(std::move(sqlstate)), context_(std::move(context)) {}

  // Empty for an error that libpq raised.
  const std::string& sqlstate() const { return sqlstate_; }
  // Whether the class is "data exception" or "program limit exceeded".
  bool is_data_error() const { return sqlstate_.starts_with("22") || sqlstate_.starts_with("54"); }
  const std::string& context() const { return context_; }

 private:
  std::string sqlstate_;
  std::string context_;
};

class Result {
 public:
  explicit Result(PGresult* result = nullptr) : result_(result, PQclear) {}

  int row_count() const { return PQntuples(get()); }
  std::size_t affected_row_count() const { return std::stoull(PQcmdTuples(get())); }
  bool is_null(int row, int column) const { return PQgetisnull(get(), row, column) != 0; }
  // Returns an empty string for NULL.
  std::string_view get_text(int row, int column) const {
    return {PQgetvalue(get(), row, column), static_cast<std::size_t>(PQgetlength(get(), row, column))};
  }
  bool get_bool(int row, int column) const { return get_text(row, column) == "t"; }
  std::size_t get_unsigned(int row, int column) const { return std::stoull(PQgetvalue(get(), row, column)); }

  PGresult* get() const { return result_.get(); }

 private:
  std::unique_ptr<PGresult, decltype(&PQclear)> result_;
};

// A text[] parameter in the binary format, which needs no quoting.
class TextArray {
 public:
  TextArray();

  void push_back(std::string_view element);
  std::string_view bytes() const { return bytes_; }

 private:
  void append_uint32(uint32_t value);

  std::string bytes_;
  uint32_t size_ = 0;
};

// Parameters are sent in the binary format, so the query must cast each one to text or text[].
using Parameters = std::vector<std::string_view>;

class Connection {
 public:
  // A pooled connection prepares its statements, and uses TCP keepalives to detect an unreachable server.
  enum class Usage { single_use, pooled };

  // `conninfo` is a database name, a connection string or a URI. The PG* variables supply the defaults.
  explicit Connection(const std::string& conninfo, Usage usage = Usage::single_use,
                      const RequestContext* context = nullptr);

  // While a context is set, a query is cancelled if the request times out or is cancelled. That closes the
  // connection and throws RequestError.
  void set_request_context(const RequestContext* context) { context_ = context; }

  Result run_query(const std::string& sql, const Parameters& parameters = {});
  // Passes each row to `visit` as a result of its own, so that memory use is independent of the row count. If
  // `visit` throws, the query is cancelled and the connection is closed.
  void for_each_row(const std::string& sql, const Parameters& parameters,
                    const std::function<void(const Result&)>& visit);
  // The asynchronous form of run_query.
  void send_query(const std::string& sql, const Parameters& parameters);
  Result receive_result();
  // Runs a statement that has no parameters, without preparing it.
  void run_command(const std::string& sql);

  // Precondition: run_command has started a COPY FROM STDIN.
  void send_copy_data(std::string_view data);
  void end_copy();

  // Logs the server's notices and warnings, regardless of the role's client_min_messages.
  void enable_notices();

  // Prefixes `name` with the extension's schema, which may not be on the search_path.
  std::string qualify_function(std::string_view name) const;
  std::string quote_identifier(std::string_view name);

  // False once the server has closed the connection. Needs no round trip.
  bool is_open();
  bool is_in_transaction() const;

 private:
  // Returns the statement's name.
  const std::string& prepare_statement(const std::string& sql);
  // Returns an empty Result after the query's last one.
  Result wait_for_result();
  // Returns whether a result is available, after waiting for at most RequestContext::kPollInterval.
  bool poll_result();
  void cancel_and_close() noexcept;
  Result check_result(Result result) const;
  [[noreturn]] void throw_libpq_error() const;
  PGconn* get() const { return connection_.get(); }

  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{nullptr, PQfinish};
  Usage usage_;
  const RequestContext* context_;
  std::string extension_schema_;
  std::unordered_map<std::string, std::string> statement_names_;
};

// Rolls back on destruction unless it has been committed.
class Transaction {
 public:
  explicit Transaction(Connection& connection) : connection_(connection) { connection_.run_command("BEGIN"); }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit() { connection_.run_command("COMMIT"); }

 private:
  Connection& connection_;
};

enum class Access { read, write };

// Opens connections on demand, and replaces broken ones.
class ConnectionPool {
 public:
  // Opens the first connection immediately, so that an invalid `conninfo` fails at startup.
  ConnectionPool(std::string conninfo, std::size_t size);

  // Retries `task` once on a new connection if the server has become read-only, or if the connection breaks
  // during a read. A write whose connection breaks is not retried, since it may have been committed.
  std::string run_task(Access access, const RequestContext& context,
                       const std::function<std::string(Connection&)>& task);

 private:
  class Lease;

  std::string conninfo_;
  std::mutex mutex_;
  std::condition_variable slot_released_;
  std::size_t free_slot_count_;
  std::vector<std::unique_ptr<Connection>> idle_connections_;
};

}  // namespace wordfilter::cli
