#include "cli/backend/postgres/connection.h"

#include <arpa/inet.h>
#include <poll.h>

#include <array>
#include <chrono>
#include <cstdlib>

#include "base/bytes.h"
#include "cli/common/errors.h"
#include "cli/common/text.h"

namespace wordfilter::cli {
namespace {

constexpr uint32_t kTextOid = 25;
constexpr std::size_t kArraySizeOffset = 12;
constexpr std::chrono::seconds kCancelTimeout{5};

std::string get_error_field(const Result& result, int code) {
  const char* value = PQresultErrorField(result.get(), code);
  return value == nullptr ? "" : value;
}

void log_notice(void* /*argument*/, const PGresult* notice) {
  for (const char code : {PG_DIAG_MESSAGE_PRIMARY, PG_DIAG_MESSAGE_DETAIL, PG_DIAG_MESSAGE_HINT}) {
    if (const char* text = PQresultErrorField(notice, code)) log_message(text);
  }
}

}  // namespace

TextArray::TextArray() {
  // The header: dimension count, has-NULLs flag, element type, element count and lower bound.
  for (const uint32_t field : {1U, 0U, kTextOid, 0U, 1U}) append_uint32(field);
}

void TextArray::push_back(std::string_view element) {
  append_uint32(static_cast<uint32_t>(element.size()));
  bytes_ += element;
  store(&bytes_[kArraySizeOffset], htonl(++size_));
}

void TextArray::append_uint32(uint32_t value) {
  const uint32_t big_endian = htonl(value);
  bytes_.append(reinterpret_cast<const char*>(&big_endian), sizeof big_endian);
}

Connection::Connection(const std::string& conninfo, Usage usage, const RequestContext* context)
    : usage_(usage), context_(context) {
  std::vector<const char*> keywords;
  std::vector<const char*> values;
  const auto set_option = [&](const char* keyword, const char* value) {
    keywords.push_back(keyword);
    values.push_back(value);
  };
  // `conninfo` overrides the options before it, and not those after it.
  set_option("fallback_application_name", "wordfilter");
  if (std::getenv("PGCONNECT_TIMEOUT") == nullptr) set_option("connect_timeout", "5");
  if (usage == Usage::pooled) {
    set_option("keepalives_idle", "5");
    set_option("keepalives_interval", "2");
    set_option("tcp_user_timeout", "10000");
  }
  set_option("dbname", conninfo.c_str());
  set_option("client_encoding", "UTF8");
  set_option(nullptr, nullptr);
  connection_.reset(PQconnectdbParams(keywords.data(), values.data(), /*expand_dbname=*/1));
  if (PQstatus(get()) != CONNECTION_OK) throw_libpq_error();

  const Result schema = run_query(
      "SELECT extnamespace::regnamespace FROM pg_catalog.pg_extension WHERE extname = 'wordfilter'");
  if (schema.row_count() == 0) {
    throw DatabaseError("the extension is not installed in the database " + add_quotes(PQdb(get())) +
                        "\nHINT: Run CREATE EXTENSION wordfilter there, or choose another with --db.");
  }
  extension_schema_ = schema.get_text(0, 0);
}

Result Connection::run_query(const std::string& sql, const Parameters& parameters) {
  send_query(sql, parameters);
  return receive_result();
}

void Connection::send_query(const std::string& sql, const Parameters& parameters) {
  std::vector<const char*> values;
  std::vector<int> sizes;
  for (const std::string_view parameter : parameters) {
    values.push_back(parameter.empty() ? "" : parameter.data());
    sizes.push_back(static_cast<int>(parameter.size()));
  }
  const int count = static_cast<int>(parameters.size());
  const std::vector<int> formats(parameters.size(), /*binary=*/1);
  const int status = usage_ == Usage::pooled
                         ? PQsendQueryPrepared(get(), prepare_statement(sql).c_str(), count, values.data(),
                                               sizes.data(), formats.data(), 0)
                         : PQsendQueryParams(get(), sql.c_str(), count, nullptr, values.data(), sizes.data(),
                                             formats.data(), 0);
  if (status == 0) throw_libpq_error();
}

Result Connection::receive_result() {
  Result result = wait_for_result();
  if (PQresultStatus(result.get()) == PGRES_COPY_IN) return result;
  // An implicit commit can fail after its statement has succeeded, so the first error takes precedence.
  for (Result next; (next = wait_for_result()).get() != nullptr;) {
    if (PQresultStatus(result.get()) != PGRES_FATAL_ERROR) result = std::move(next);
  }
  return check_result(std::move(result));
}

void Connection::for_each_row(const std::string& sql, const Parameters& parameters,
                              const std::function<void(const Result&)>& visit) {
  send_query(sql, parameters);
  PQsetSingleRowMode(get());
  Result error;
  for (Result result; (result = wait_for_result()).get() != nullptr;) {
    try {
      if (PQresultStatus(result.get()) == PGRES_SINGLE_TUPLE) visit(result);
    } catch (...) {
      cancel_and_close();
      throw;
    }
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR && error.get() == nullptr)
      error = std::move(result);
  }
  if (error.get() != nullptr) check_result(std::move(error));
}

Result Connection::wait_for_result() {
  while (context_ != nullptr && PQisBusy(get()) != 0) {
    try {
      context_->check_interrupts(RequestStatus::timeout, "the query timed out");
    } catch (const RequestError&) {
      cancel_and_close();
      throw;
    }
    if (poll_result()) break;
  }
  return Result(PQgetResult(get()));
}

bool Connection::poll_result() {
  if (PQisBusy(get()) == 0) return true;
  pollfd socket{.fd = PQsocket(get()), .events = POLLIN, .revents = 0};
  // After a read error, PQgetResult returns that error without blocking.
  return poll(&socket, 1, RequestContext::kPollInterval.count()) > 0 &&
         (PQconsumeInput(get()) == 0 || PQisBusy(get()) == 0);
}

// Waits for the query to end, so that the number of running queries never exceeds the pool's size. The cancel
// request is repeated, since the server ignores one that arrives before the query. The connection is not
// reused, since a late cancel request could abort its next query.
void Connection::cancel_and_close() noexcept {
  using Clock = RequestContext::Clock;
  const std::unique_ptr<PGcancel, decltype(&PQfreeCancel)> cancel(PQgetCancel(get()), PQfreeCancel);
  std::array<char, 256> message{};
  const Clock::time_point deadline = Clock::now() + kCancelTimeout;
  for (Clock::time_point retry_time; Clock::now() < deadline;) {
    if (Clock::now() >= retry_time) {
      if (PQcancel(cancel.get(), message.data(), message.size()) == 0) break;
      retry_time = Clock::now() + RequestContext::kPollInterval;
    }
    if (poll_result() && Result(PQgetResult(get())).get() == nullptr) break;
  }
  connection_.reset();
}

const std::string& Connection::prepare_statement(const std::string& sql) {
  if (const auto entry = statement_names_.find(sql); entry != statement_names_.end()) return entry->second;
  const std::string name = "wordfilter" + std::to_string(statement_names_.size());
  if (PQsendPrepare(get(), name.c_str(), sql.c_str(), 0, nullptr) == 0) throw_libpq_error();
  receive_result();
  return statement_names_[sql] = name;
}

void Connection::run_command(const std::string& sql) {
  if (PQsendQuery(get(), sql.c_str()) == 0) throw_libpq_error();
  receive_result();
}

void Connection::send_copy_data(std::string_view data) {
  if (PQputCopyData(get(), data.data(), static_cast<int>(data.size())) != 1) throw_libpq_error();
}

void Connection::end_copy() {
  if (PQputCopyEnd(get(), nullptr) != 1) throw_libpq_error();
  receive_result();
}

void Connection::enable_notices() {
  run_command("SET client_min_messages = notice");
  PQsetNoticeReceiver(get(), log_notice, nullptr);
}

std::string Connection::qualify_function(std::string_view name) const {
  return extension_schema_ + '.' + std::string(name);
}

std::string Connection::quote_identifier(std::string_view name) {
  const std::unique_ptr<char, decltype(&PQfreemem)> quoted(
      PQescapeIdentifier(get(), name.data(), name.size()), PQfreemem);
  if (!quoted) throw_libpq_error();
  return quoted.get();
}

bool Connection::is_open() {
  // A server that shuts down sends an error message before the end of the stream, so one read is not enough.
  while (PQstatus(get()) == CONNECTION_OK) {
    pollfd socket{.fd = PQsocket(get()), .events = POLLIN, .revents = 0};
    if (poll(&socket, 1, 0) <= 0) return true;
    if (PQconsumeInput(get()) == 0) break;
  }
  return false;
}

bool Connection::is_in_transaction() const { return PQtransactionStatus(get()) != PQTRANS_IDLE; }

Result Connection::check_result(Result result) const {
  if (PQresultStatus(result.get()) != PGRES_FATAL_ERROR) return result;
  std::string message = get_error_field(result, PG_DIAG_MESSAGE_PRIMARY);
  if (message.empty()) throw_libpq_error();
  for (const auto& [code, label] :
       {std::pair{PG_DIAG_MESSAGE_DETAIL, "\nDETAIL: "}, std::pair{PG_DIAG_MESSAGE_HINT, "\nHINT: "}}) {
    if (const std::string field = get_error_field(result, code); !field.empty()) message += label + field;
  }
  throw DatabaseError(message, get_error_field(result, PG_DIAG_SQLSTATE),
                      get_error_field(result, PG_DIAG_CONTEXT));
}

void Connection::throw_libpq_error() const {
  std::string message = PQerrorMessage(get());
  if (message.ends_with('\n')) message.pop_back();
  throw DatabaseError(message);
}

Transaction::~Transaction() {
  try {
    if (connection_.is_in_transaction()) connection_.run_command("ROLLBACK");
  } catch (const std::exception&) {
    return;  // The connection is lost, so the server rolls back.
  }
}

// Holds one of the pool's slots, and its connection.
class ConnectionPool::Lease {
 public:
  Lease(ConnectionPool& pool, const RequestContext& context) : pool_(pool), context_(context) {
    std::unique_lock lock(pool_.mutex_, std::defer_lock);
    for (;; lock.unlock()) {
      context.check_interrupts(RequestStatus::unavailable, "timed out waiting for a database connection");
      lock.lock();
      if (pool_.slot_released_.wait_for(lock, RequestContext::kPollInterval,
                                        [&] { return pool_.free_slot_count_ > 0; }))
        break;
    }
    --pool_.free_slot_count_;
    if (pool_.idle_connections_.empty()) return;
    connection_ = std::move(pool_.idle_connections_.back());
    pool_.idle_connections_.pop_back();
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  ~Lease() {
    if (connection_) connection_->set_request_context(nullptr);
    {
      const std::lock_guard lock(pool_.mutex_);
      if (connection_ && !connection_->is_in_transaction())
        pool_.idle_connections_.push_back(std::move(connection_));
      ++pool_.free_slot_count_;
    }
    pool_.slot_released_.notify_one();
  }

  Connection& ensure_connection() {
    if (!connection_ || !connection_->is_open()) {
      close_connection();
      connection_ = std::make_unique<Connection>(pool_.conninfo_, Connection::Usage::pooled, &context_);
    }
    connection_->set_request_context(&context_);
    return *connection_;
  }

  void close_connection() { connection_.reset(); }

 private:
  ConnectionPool& pool_;
  const RequestContext& context_;
  std::unique_ptr<Connection> connection_;
};

ConnectionPool::ConnectionPool(std::string conninfo, std::size_t size)
    : conninfo_(std::move(conninfo)), free_slot_count_(size) {
  idle_connections_.reserve(size);  // so that ~Lease never allocates
  Lease(*this, {}).ensure_connection();
}

std::string ConnectionPool::run_task(Access access, const RequestContext& context,
                                     const std::function<std::string(Connection&)>& task) {
  Lease lease(*this, context);
  Connection& connection = lease.ensure_connection();
  try {
    return task(connection);
  } catch (const DatabaseError& error) {
    // After a switchover, the old primary may still be reachable but read-only.
    const bool is_read_only = error.sqlstate() == sqlstate::kReadOnlyTransaction;
    if (!is_read_only && (access == Access::write || connection.is_open())) throw;
  }
  lease.close_connection();
  return task(lease.ensure_connection());
}

}  // namespace wordfilter::cli
