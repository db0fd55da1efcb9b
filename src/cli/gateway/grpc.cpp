// The gateway's gRPC listener: a synchronous server, with one thread for each call in progress.
//
// ACOR's messages are JSON before its version 0.9, and protocol buffers (docs/acor.proto) from then on. The
// service accepts both as raw bytes, and responds in the request's encoding.

// Abseil 20220623 includes <ciso646>, which has a #warning since C++20.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wcpp"
#include <grpcpp/impl/rpc_service_method.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/method_handler.h>
#pragma GCC diagnostic pop

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <deque>
#include <nlohmann/json.hpp>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "cli/common/errors.h"
#include "cli/common/text.h"
#include "cli/gateway/gateway.h"

namespace wordfilter::cli {
namespace {

constexpr const char* kServicePath = "/acor.server.v1.Acor/";
constexpr std::chrono::seconds kShutdownTimeout{30};
constexpr int kMaxIdleThreads = 32;
constexpr int kMaxThreads = 4096;
constexpr int kMaxConnectionAgeInTimeouts = 10;
constexpr int kMaxCallsPerConnection = 100;
// gRPC's memory quota, in multiples of max_body_size.
constexpr std::size_t kMaxBufferedMessages = 64;
constexpr std::size_t kMinMemoryQuota = std::size_t{64} << 20;

// Returns string field 1, which is empty if it is omitted, or nullopt if `request` is not such a message.
std::optional<std::string_view> parse_protobuf_argument(std::string_view request) {
  std::string_view argument;
  try {
    for (protozero::pbf_reader message(request.data(), request.size()); message.next(1);) {
      if (message.wire_type() != protozero::pbf_wire_type::length_delimited) return std::nullopt;
      const protozero::data_view value = message.get_view();
      argument = {value.data(), value.size()};
    }
  } catch (const protozero::exception&) {
    return std::nullopt;
  }
  return argument;
}

// Relies on acor.proto numbering each response's fields alphabetically, which is the order of JSON members.
std::string encode_protobuf(const nlohmann::json& response) {
  std::string bytes;
  protozero::pbf_writer message(bytes);
  protozero::pbf_tag_type field_number = 0;
  for (const nlohmann::json& value : response) {
    ++field_number;
    if (value.is_number()) {
      message.add_int64(field_number, value.get<int64_t>());
    } else if (value.is_object()) {
      for (const auto& [keyword, json_offsets] : value.items()) {
        const auto offsets = json_offsets.get<std::vector<int64_t>>();
        protozero::pbf_writer entry(message, field_number);
        entry.add_string(1, keyword);
        protozero::pbf_writer(entry, 2).add_packed_int64(1, offsets.begin(), offsets.end());
      }
    } else {
      // An array of strings, or one string, which iterates as a single element.
      for (const nlohmann::json& string : value)
        message.add_string(field_number, string.get_ref<const std::string&>());
    }
  }
  return bytes;
}

std::string_view get_api_key(const grpc::ServerContext& context) {
  const auto entry = context.client_metadata().find(kApiKeyHeader);
  if (entry == context.client_metadata().end()) return {};
  return {entry->second.data(), entry->second.size()};
}

grpc::StatusCode convert_status(RequestStatus status) {
  switch (status) {
    case RequestStatus::unauthorized:
      return grpc::StatusCode::UNAUTHENTICATED;
    case RequestStatus::too_large:
      return grpc::StatusCode::RESOURCE_EXHAUSTED;
    case RequestStatus::client_closed:
      return grpc::StatusCode::CANCELLED;
    case RequestStatus::timeout:
      return grpc::StatusCode::DEADLINE_EXCEEDED;
    default:
      return grpc::StatusCode::UNAVAILABLE;
  }
}

// The first byte of gzip's and zlib's formats starts neither a JSON object nor a field of acor.proto.
bool is_compressed(std::string_view message) {
  return message.starts_with('\x1F') || message.starts_with('\x78');
}

// Returns a slice that owns `bytes`, and counts against `budget` until gRPC has sent it.
grpc::Slice make_response_slice(std::string bytes, MemoryBudget& budget) {
  struct Buffer {
    Buffer(std::string data, MemoryBudget& budget) : bytes(std::move(data)), reservation(budget) {}

    std::string bytes;
    MemoryBudget::Reservation reservation;
  };
  auto buffer = std::make_unique<Buffer>(std::move(bytes), budget);
  buffer->reservation.resize(buffer->bytes.size());
  std::string& data = buffer->bytes;
  return {data.data(), data.size(), [](void* pointer) { delete static_cast<Buffer*>(pointer); },
          buffer.release()};
}

// Registers its methods in the same way as a service that protoc generates.
class AcorService : public grpc::Service {
 public:
  explicit AcorService(Gateway& gateway) : gateway_(gateway) {
    using MethodHandler = grpc::internal::RpcMethodHandler<AcorService, grpc::ByteBuffer, grpc::ByteBuffer>;
    for (const Operation& operation : get_operations()) {
      const auto callback = [&operation](AcorService* service, grpc::ServerContext* context,
                                         const grpc::ByteBuffer* request, grpc::ByteBuffer* response) {
        return service->handle_call(operation, *context, *request, *response);
      };
      const std::string& path = method_paths_.emplace_back(kServicePath + operation.grpc_method);
      AddMethod(new grpc::internal::RpcServiceMethod(path.c_str(), grpc::internal::RpcMethod::NORMAL_RPC,
                                                     new MethodHandler(callback, this)));
    }
  }

 private:
  grpc::Status handle_call(const Operation& operation, const grpc::ServerContext& call,
                           const grpc::ByteBuffer& request, grpc::ByteBuffer& response) {
    try {
      gateway_.authenticate(get_api_key(call));
      MemoryBudget::Reservation request_reservation(gateway_.request_budget());
      request_reservation.resize(request.Length());
      const RequestContext context{.deadline = RequestContext::Clock::now() + gateway_.timeout(),
                                   .is_cancelled = [&call] { return call.IsCancelled(); }};
      // The task decodes the message, so that there is at most one decoded message for each connection.
      const auto task = [&](Collection& collection) { return run_operation(operation, collection, request); };
      const grpc::Slice slice = make_response_slice(
          gateway_.run_on_collection(operation.access, context, task), gateway_.response_budget());
      response = grpc::ByteBuffer(&slice, 1);
      return grpc::Status::OK;
    } catch (const RequestError& error) {
      return {convert_status(error.status()), error.what()};
    } catch (const UsageError& error) {
      return {grpc::StatusCode::INVALID_ARGUMENT, error.what()};
    } catch (const std::exception& error) {
      log_message(error.what());
      return {grpc::StatusCode::INTERNAL, error.what()};
    }
  }

  std::string run_operation(const Operation& operation, Collection& collection,
                            const grpc::ByteBuffer& request) const {
    grpc::Slice slice;
    if (!request.DumpToSingleSlice(&slice).ok()) throw UsageError("the call has no message");
    std::string_view message(reinterpret_cast<const char*>(slice.begin()), slice.size());
    std::string decompressed;
    if (is_compressed(message)) message = decompressed = gateway_.decompress_body(message);
    // Both encodings may have the same content type. A JSON object is never a valid message of acor.proto.
    if (const std::optional<std::string_view> argument = parse_protobuf_argument(message))
      return operation.run(collection, *argument, encode_protobuf);
    return operation.run(collection, operation.parse_json_argument(message), encode_json);
  }

  Gateway& gateway_;
  std::deque<std::string> method_paths_;  // gRPC keeps pointers to them
};

class GrpcListener : public Listener {
 public:
  GrpcListener(Gateway& gateway, Address& address) : service_(gateway) {
    const GatewaySettings& settings = gateway.settings();
    const std::string requested_address = address.to_string();
    grpc::ServerBuilder builder;
    builder.AddListeningPort(requested_address, grpc::InsecureServerCredentials(), &address.port);
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.SetMaxReceiveMessageSize(static_cast<int>(settings.max_body_size));
    // gRPC 1.51 would check that size only after decompressing the whole message.
    builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
    // The maximum age ends a call whose message never arrives. Clients reconnect automatically.
    const int timeout_ms = static_cast<int>(std::chrono::milliseconds(gateway.timeout()).count());
    builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, timeout_ms);
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS, kMaxConnectionAgeInTimeouts * timeout_ms);
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_GRACE_MS, 2 * timeout_ms);
    builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, kMaxCallsPerConnection);
    grpc::ResourceQuota quota;
    quota.Resize(std::max(kMinMemoryQuota, kMaxBufferedMessages * settings.max_body_size));
    quota.SetMaxThreads(kMaxThreads);
    builder.SetResourceQuota(quota);
    // With the default of two, each burst of calls would start new threads.
    builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, kMaxIdleThreads);
    builder.RegisterService(&service_);
    server_ = builder.BuildAndStart();
    if (!server_) throw std::runtime_error("cannot listen on " + requested_address);
  }

  ~GrpcListener() override { server_->Shutdown(std::chrono::system_clock::now() + kShutdownTimeout); }

 private:
  AcorService service_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

std::unique_ptr<Listener> start_grpc_listener(Gateway& gateway, Address& address) {
  return std::make_unique<GrpcListener>(gateway, address);
}

}  // namespace wordfilter::cli
