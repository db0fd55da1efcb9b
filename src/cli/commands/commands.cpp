// The subcommands that only delegate to the backend or the gateway: load, retag, recensor, serve, and ACOR's
// keyword commands.

#include "cli/commands/commands.h"

#include <algorithm>
#include <csignal>

#include "cli/common/errors.h"
#include "cli/common/text.h"
#include "cli/input/term_file.h"

namespace wordfilter::cli {
namespace {

constexpr const char* kDefaultHttpAddress = "127.0.0.1:8080";

// Applies --create. Returns the table's name as in SQL.
std::string ensure_dictionary(Connection& connection, const LoadOptions& options) {
  if (options.create_mode == "collection") return Collection(connection, options.dictionary).ensure_table();
  if (!options.create_mode.empty()) {
    connection.run_query(
        "SELECT wordfilter.create_dictionary($1::text, $2::text) WHERE to_regclass($1::text) IS NULL",
        {options.dictionary, options.create_mode});
  }
  return options.dictionary;
}

// $1 is the table. The procedure commits each batch, and reports its progress in a notice.
void call_backfill_procedure(const CommonOptions& common, const std::string& procedure,
                             const BackfillOptions& options, const std::string& extra_arguments,
                             const Parameters& parameters) {
  require_valid_text(options.table, "the table's name");
  Connection connection(common.conninfo);
  connection.enable_notices();
  connection.run_query("CALL wordfilter." + procedure + "($1::text::regclass, batch_size => " +
                           std::to_string(options.batch_size) + extra_arguments + ")",
                       parameters);
  write_output(procedure + " of " + options.table + " is done\n");
}

std::optional<Address> resolve_listen_address(const std::string& text, const GatewaySettings& settings) {
  if (text.empty()) return std::nullopt;
  Address address = resolve_address(text);
  if (!is_loopback_host(address.host) && settings.api_key.empty()) {
    throw UsageError("listening on " + text +
                     " needs an API key, since it is not a loopback address"
                     "\nHINT: Set WORDFILTER_API_KEY or --api-key.");
  }
  return address;
}

}  // namespace

void run_load(const CommonOptions& common, const LoadOptions& options) {
  require_valid_text(options.dictionary, "the dictionary's name");
  Connection connection(common.conninfo);
  Transaction transaction(connection);
  const DictionaryInfo dictionary = describe_dictionary(connection, ensure_dictionary(connection, options));
  const TermFile file(options.path, common.encoding, dictionary.table, options.layout,
                      TermFile::Purpose::dictionary);
  try {
    const std::size_t row_count = load_term_file(connection, dictionary, file, options.replace);
    transaction.commit();
    write_output("loaded " + format_count(row_count, "row") + " into " + dictionary.table.name + '\n');
  } catch (const LineError& error) {
    file.rethrow_error(error);
  }
}

void run_retag(const CommonOptions& common, const BackfillOptions& options) {
  TextArray keys;
  for (const std::string& key : options.keys) keys.push_back(key);
  const std::string arguments = std::string(options.prune ? ", prune => true" : "") +
                                ", keys => nullif($2::text[], '{}'), where_clause => nullif($3::text, '')";
  call_backfill_procedure(common, "retag", options, arguments,
                          {options.table, keys.bytes(), options.where_clause});
}

void run_recensor(const CommonOptions& common, const BackfillOptions& options) {
  call_backfill_procedure(common, "recensor", options, "", {options.table});
}

void run_serve(const CommonOptions& common, const ServeOptions& options) {
  // gRPC metadata must be ASCII, and some HTTP software decodes %XX in headers.
  if (!std::ranges::all_of(options.gateway.api_key, [](char c) { return c > ' ' && c <= '~' && c != '%'; }))
    throw UsageError("the API key must be printable ASCII, with no space or percent sign");
  require_valid_text(common.collection_name, "the collection's name");
  const bool has_address = !options.http_address.empty() || !options.grpc_address.empty();
  auto http =
      resolve_listen_address(has_address ? options.http_address : kDefaultHttpAddress, options.gateway);
  auto grpc = resolve_listen_address(options.grpc_address, options.gateway);
  Gateway gateway(common.conninfo, common.collection_name, options.gateway);

  // The listeners' threads inherit this mask, so only sigwait receives these signals.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGINT);
  sigaddset(&stop_signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);

  const auto http_listener = http ? start_http_listener(gateway, *http) : nullptr;
  const auto grpc_listener = grpc ? start_grpc_listener(gateway, *grpc) : nullptr;
  if (http) log_message("HTTP on " + http->to_string());
  if (grpc) log_message("gRPC on " + grpc->to_string());

  int signal_number = 0;
  sigwait(&stop_signals, &signal_number);
  // A second signal terminates the program without waiting for the requests in progress.
  pthread_sigmask(SIG_UNBLOCK, &stop_signals, nullptr);
}

void run_keyword_command(const CommonOptions& common, const Operation& operation,
                         const std::string& argument) {
  require_valid_text(argument, "the " + operation.argument_name);
  require_valid_text(common.collection_name, "the collection's name");
  Connection connection(common.conninfo);
  Collection collection(connection, common.collection_name);
  write_output(operation.run(collection, argument, encode_json) + '\n');
}

}  // namespace wordfilter::cli
