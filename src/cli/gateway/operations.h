// ACOR's keyword operations and their JSON messages. The command line, HTTP and gRPC share this one table.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>

#include "cli/backend/postgres/collection.h"
#include "cli/backend/postgres/connection.h"

namespace wordfilter::cli {

struct Operation {
  using Encoder = std::string (*)(const nlohmann::json& response);

  std::string name;  // the command, and the HTTP path after /v1/
  std::string grpc_method;
  std::string argument_name;  // of the request's only field; empty if it has none
  Access access;
  std::string summary;
  nlohmann::json (*handler)(Collection& collection, std::string_view argument);

  bool has_argument() const { return !argument_name.empty(); }
  // Returns the argument in a JSON request, or throws UsageError.
  std::string parse_json_argument(std::string_view request) const;
  // Returns the encoded response.
  std::string run(Collection& collection, std::string_view argument, Encoder encode) const;
};

std::span<const Operation> get_operations();
// Returns null for an unknown name.
const Operation* find_operation(std::string_view name);

std::string encode_json(const nlohmann::json& response);
std::string encode_json_error(std::string_view message);

}  // namespace wordfilter::cli
