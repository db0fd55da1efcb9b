// The gateway's HTTP listener, on Boost.Beast.
//
// One thread does all socket I/O asynchronously, so a slow client occupies only its socket. Complete requests
// go to a thread pool with one worker for each database connection. Each stage of a request has a size limit
// and a deadline.

// clang-format off: Asio of Boost 1.74 uses <utility> without including it.
#include <utility>
// clang-format on

#include <poll.h>
#include <sys/resource.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <list>
#include <thread>

#include "cli/common/errors.h"
#include "cli/common/text.h"
#include "cli/gateway/routes.h"

namespace wordfilter::cli {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;
using Socket = asio::basic_stream_socket<tcp, asio::io_context::executor_type>;
using HttpResponse = http::response<http::string_body>;

constexpr std::size_t kMaxHeaderSize = std::size_t{32} << 10;
constexpr std::size_t kReadSize = std::size_t{16} << 10;
constexpr std::size_t kMaxClients = 4096;
// A client that only shuts down its sending side, as nc does, is indistinguishable from one that has
// disconnected. So a request is not cancelled before it has reached this age.
constexpr std::chrono::seconds kDisconnectGracePeriod{1};
// Closing a socket with unread input resets it, and the client may lose the error response. So up to this
// many bytes beyond max_body_size are read and discarded first.
constexpr std::size_t kMaxDiscardedSize = std::size_t{64} << 20;

HttpResponse make_json_response(http::status status, std::string json) {
  HttpResponse response(status, 11, std::move(json));
  response.body() += '\n';
  response.set(http::field::content_type, "application/json");
  response.prepare_payload();
  return response;
}

HttpResponse make_error_response(const std::exception& error) {
  HttpResponse response = make_json_response(http::status::bad_request, encode_json_error(error.what()));
  if (const auto* request_error = dynamic_cast<const RequestError*>(&error)) {
    response.result(std::to_underlying(request_error->status()));
    if (const char* method = request_error->allowed_method()) response.set(http::field::allow, method);
  } else if (dynamic_cast<const UsageError*>(&error) == nullptr) {
    log_message(error.what());
    response.result(http::status::internal_server_error);
  }
  return response;
}

bool has_peer_closed(int socket) {
  pollfd descriptor{.fd = socket, .events = POLLRDHUP, .revents = 0};
  return poll(&descriptor, 1, 0) > 0;
}

class Session;

// State that the sessions share. Only the I/O thread may access the members after `workers`.
struct HttpServerState {
  Gateway& gateway;
  asio::thread_pool workers;
  std::list<Session*> sessions = {};  // sorted by deadline
  bool is_stopping = false;
};

// One client connection. Its pending asynchronous operation owns it.
class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(HttpServerState& server, Socket socket)
      : server_(server),
        socket_(std::move(socket)),
        list_entry_(server.sessions.insert(server.sessions.end(), this)) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { server_.sessions.erase(list_entry_); }

  void read_header() {
    parser_.emplace();
    parser_->header_limit(kMaxHeaderSize);
    parser_->body_limit(max_body_size());
    enter_stage(Stage::header);
    http::async_read_header(socket_, buffer_, *parser_, bind_callback(&Session::on_header));
  }

  bool is_idle() const { return stage_ == Stage::header; }
  bool is_waiting_for_client() const { return stage_ != Stage::database && socket_.is_open(); }
  bool is_expired(Clock::time_point now) const { return now > deadline_; }

  void close() {
    error_code ignored;
    socket_.close(ignored);
  }

 private:
  enum class Stage { header, body, database, response };
  using Callback = void (Session::*)(error_code, std::size_t);

  // One handler type for all callbacks, so that each of Beast's operations is instantiated once.
  struct BoundCallback {
    std::shared_ptr<Session> session;
    Callback callback;

    void operator()(error_code error, std::size_t size) const { ((*session).*callback)(error, size); }
  };
  BoundCallback bind_callback(Callback callback) { return {shared_from_this(), callback}; }

  std::size_t max_body_size() const { return server_.gateway.settings().max_body_size; }

  void enter_stage(Stage stage) {
    stage_ = stage;
    deadline_ = Clock::now() + server_.gateway.timeout();
    server_.sessions.splice(server_.sessions.end(), server_.sessions, list_entry_);
  }

  void on_header(error_code error, std::size_t /*size*/) {
    if (error && error != http::error::body_limit) return handle_read_error(error);
    try {
      handler_ = route_request(server_.gateway, parser_->get());
    } catch (const std::exception& routing_error) {
      return send_error(routing_error);
    }
    if (error) return handle_read_error(error);
    enter_stage(Stage::body);
    if (parser_->is_done() || !boost::beast::iequals(parser_->get()[http::field::expect], "100-continue"))
      return on_body({}, 0);
    constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";
    asio::async_write(socket_, asio::buffer(kContinue), bind_callback(&Session::on_body));
  }

  void on_body(error_code error, std::size_t /*size*/) {
    // Parses the bytes that arrived with the header, without another asynchronous read.
    if (!error && !parser_->is_done() && buffer_.size() > 0) {
      parser_->eager(true);
      buffer_.consume(parser_->put(buffer_.data(), error));
      if (error == http::error::need_more) error = {};
    }
    if (error) return handle_read_error(error);
    try {
      body_reservation_.resize(parser_->get().body().size());
    } catch (const RequestError& budget_error) {
      return send_error(budget_error);
    }
    if (parser_->is_done()) return dispatch_request();
    buffer_.reserve(kReadSize);
    http::async_read_some(socket_, buffer_, *parser_, bind_callback(&Session::on_body));
  }

  void dispatch_request() {
    enter_stage(Stage::database);
    asio::post(server_.workers, [self = shared_from_this(),
                                 io = asio::make_work_guard(socket_.get_executor())]() mutable {
      HttpResponse response = self->run_handler();
      // `self` is moved, since the session must be destroyed on the I/O thread.
      asio::post(io.get_executor(), [self = std::move(self), response = std::move(response)]() mutable {
        self->send_response(std::move(response));
      });
    });
  }

  // Runs on a worker thread. The I/O thread neither uses nor closes the socket meanwhile.
  HttpResponse run_handler() {
    const auto is_cancelled = [this] {
      const Clock::time_point dispatch_time = deadline_ - server_.gateway.timeout();
      return Clock::now() > dispatch_time + kDisconnectGracePeriod &&
             has_peer_closed(socket_.native_handle());
    };
    const RequestContext context{.deadline = deadline_, .is_cancelled = is_cancelled};
    try {
      context.check_interrupts(RequestStatus::unavailable, "timed out waiting for a database connection");
      const auto& request = parser_->get();
      const auto encoding = request[http::field::content_encoding];
      std::string json = encoding.empty() || encoding == "identity"
                             ? handler_(request.body(), context)
                             : handler_(server_.gateway.decompress_body(request.body()), context);
      response_reservation_.resize(json.size());
      return make_json_response(http::status::ok, std::move(json));
    } catch (const std::exception& error) {
      return make_error_response(error);
    }
  }

  // A socket error ends the session without a response.
  void handle_read_error(error_code error) {
    if (error == http::error::body_limit) return send_error(server_.gateway.make_body_size_error());
    if (error == http::error::header_limit || error == http::error::buffer_overflow)
      return send_error(RequestError(RequestStatus::header_too_large, "the header is too long"));
    const bool is_parse_error = error.category() == make_error_code(http::error::bad_method).category();
    if (is_parse_error && error != http::error::end_of_stream)
      send_error(UsageError("the request is malformed: " + error.message()));
  }

  void send_error(const std::exception& error) { send_response(make_error_response(error)); }

  void send_response(HttpResponse response) {
    // Closes after an early rejection, so that the unread body is not parsed as the next request.
    const bool keep_alive = stage_ == Stage::database && parser_->keep_alive() && !server_.is_stopping;
    response_ = std::move(response);
    if (parser_->get().version() == 10) response_.version(10);
    response_.keep_alive(keep_alive);
    if (parser_->get().method() == http::verb::head) response_.body().clear();
    parser_.reset();
    body_reservation_.release();
    enter_stage(Stage::response);
    http::async_write(socket_, response_, bind_callback(&Session::on_response_sent));
  }

  void on_response_sent(error_code error, std::size_t /*size*/) {
    response_reservation_.release();
    if (error || server_.is_stopping) return;
    if (std::exchange(response_, {}).keep_alive()) return read_header();
    socket_.shutdown(tcp::socket::shutdown_send, error);
    discard_input(error, 0);
  }

  void discard_input(error_code error, std::size_t size) {
    discarded_size_ += size;
    buffer_.clear();
    stage_ = Stage::header;
    if (!error && discarded_size_ <= max_body_size() + kMaxDiscardedSize)
      socket_.async_read_some(buffer_.prepare(kReadSize), bind_callback(&Session::discard_input));
  }

  HttpServerState& server_;
  Socket socket_;
  std::list<Session*>::iterator list_entry_;
  Stage stage_ = Stage::header;
  Clock::time_point deadline_;

  // Its capacity also limits chunk headers and the trailer.
  boost::beast::flat_buffer buffer_{2 * kMaxHeaderSize};
  std::optional<http::request_parser<http::string_body>> parser_;
  MemoryBudget::Reservation body_reservation_{server_.gateway.request_budget()};
  MemoryBudget::Reservation response_reservation_{server_.gateway.response_budget()};
  std::size_t discarded_size_ = 0;
  HttpHandler handler_;
  HttpResponse response_;
};

// Raises the soft limit on file descriptors to the hard limit, and returns it.
std::size_t raise_file_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

class HttpListener : public Listener {
 public:
  HttpListener(Gateway& gateway, Address& address)
      : server_{gateway, asio::thread_pool(gateway.settings().max_connections)} {
    try {
      acceptor_ = Acceptor(io_, tcp::endpoint(asio::ip::make_address(address.host), address.port));
    } catch (const boost::system::system_error& error) {
      throw std::runtime_error("cannot listen on " + address.to_string() + ": " + error.code().message());
    }
    address.port = acceptor_.local_endpoint().port();
    accept_client();
    on_timer();
    io_thread_ = std::jthread([this] { io_.run(); });
  }

  ~HttpListener() override {
    asio::post(io_, [this] {
      server_.is_stopping = true;
      acceptor_.close();
      timer_.cancel();
    });
  }

 private:
  using Acceptor = asio::basic_socket_acceptor<tcp, asio::io_context::executor_type>;

  void accept_client() {
    is_accepting_ = true;
    acceptor_.async_accept([this](error_code error, Socket socket) {
      // After an error such as EMFILE, on_timer retries.
      is_accepting_ = false;
      if (error || server_.is_stopping) return;
      if (server_.sessions.size() < max_clients_ || evict_oldest_session()) {
        socket.set_option(tcp::no_delay(true), error);
        std::make_shared<Session>(server_, std::move(socket))->read_header();
      }
      accept_client();
    });
  }

  // Returns false if no session is waiting for its client.
  bool evict_oldest_session() {
    const auto session = std::ranges::find_if(server_.sessions, &Session::is_waiting_for_client);
    if (session == server_.sessions.end()) return false;
    (*session)->close();
    return true;
  }

  // Closes expired sessions. One periodic scan is cheaper than a timer for each stage of each request.
  void on_timer() {
    const Clock::time_point now = Clock::now();
    for (Session* session : server_.sessions) {
      if (session->is_waiting_for_client() &&
          (session->is_expired(now) || (server_.is_stopping && session->is_idle())))
        session->close();
    }
    if (server_.is_stopping && server_.sessions.empty()) return;
    if (!is_accepting_ && !server_.is_stopping) accept_client();
    timer_.expires_after(std::chrono::milliseconds(server_.is_stopping ? 10 : 500));
    timer_.async_wait([this](error_code /*cancelled*/) { on_timer(); });
  }

  asio::io_context io_{1};
  HttpServerState server_;
  Acceptor acceptor_{io_};
  asio::steady_timer timer_{io_};
  // At least half of the file descriptors remain for the database and gRPC.
  std::size_t max_clients_ = std::min(kMaxClients, raise_file_limit() / 2);
  bool is_accepting_ = false;
  std::jthread io_thread_;
};

}  // namespace

std::unique_ptr<Listener> start_http_listener(Gateway& gateway, Address& address) {
  return std::make_unique<HttpListener>(gateway, address);
}

}  // namespace wordfilter::cli
