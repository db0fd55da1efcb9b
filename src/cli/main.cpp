// The entry point: defines the options and help with CLI11, runs a subcommand, and maps errors to exit codes.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <initializer_list>
#include <utility>

#include "base/error.h"
#include "cli/commands/commands.h"
#include "cli/common/errors.h"
#include "cli/common/text.h"

namespace wordfilter::cli {
namespace {

constexpr int kExitFailure = 1;
constexpr int kExitUsage = 2;
constexpr std::size_t kMaxBodySizeOption = std::size_t{256} << 20;
constexpr std::size_t kMinResponseSizeOption = 1024;
constexpr std::size_t kMaxResponseSizeOption = std::size_t{1} << 30;

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::contains(choices, text);
}

// Adapts a command line written for ACOR to CLI11. Adds a second dash to Go's long options (-name), and
// inserts
// "--" before the only argument of a keyword command, which may start with a dash.
std::vector<std::string> translate_go_arguments(std::vector<std::string> arguments) {
  bool is_before_command = true;
  for (auto argument = arguments.begin(); argument != arguments.end() && *argument != "--"; ++argument) {
    const std::string option = argument->substr(0, argument->find('='));
    if (is_one_of(option, {"-addr", "-addrs", "-master-name", "-ring-addrs", "-password"}))
      throw UsageError(option +
                       " is for Redis\nHINT: Name the PostgreSQL servers with --db or the PG* variables.");
    if (is_one_of(option, {"-name", "-db", "-build", "-debug", "-help"})) argument->insert(0, 1, '-');
    const auto remaining_count = arguments.end() - argument - 1;
    if (is_one_of(*argument, {"--name", "--db", "--encoding"}) && remaining_count > 0) {
      ++argument;
    } else if (!argument->starts_with('-') && std::exchange(is_before_command, false)) {
      const Operation* operation = find_operation(*argument);
      if (operation != nullptr && operation->has_argument() && remaining_count == 1 &&
          arguments.back() != "--help") {
        arguments.insert(argument + 1, "--");
        break;
      }
    }
  }
  return arguments;
}

class CommandLine {
 public:
  CommandLine() {
    app_.require_subcommand(0, 1)->fallthrough();
    app_.set_version_flag("--version", "wordfilter " WORDFILTER_VERSION);
    app_.add_option("--db", common_.conninfo,
                    "Database name, connection string or URI (default: PG* variables)");
    app_.add_option("--name", common_.collection_name, "Keyword collection; -name works too")
        ->capture_default_str();
    app_.add_option("--encoding", common_.encoding, "Encoding of files and standard input")
        ->capture_default_str();
    app_.add_flag("--debug")->description("Has no effect; ACOR's command lines may have it");
    add_load_command();
    add_censor_command();
    add_names_command();
    add_spell_command();
    add_backfill_commands();
    add_serve_command();
    for (const Operation& operation : get_operations()) add_keyword_command(operation);
    app_.footer(R"(Examples:
  echo 'well, sh1t!' | wordfilter censor
  wordfilter load wordfilter.names people.csv
  wordfilter --db postgresql://localhost/news names < articles.txt
  wordfilter --name brands add acme
  wordfilter COMMAND --help

Exit codes: 0, 1 for a failure, 2 for wrong usage.)");
  }

  int run(std::vector<std::string> arguments) {
    std::ranges::reverse(arguments);  // CLI11 consumes them from the back
    try {
      app_.parse(arguments);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      throw UsageError(std::string(error.what()) + "\nHINT: See wordfilter --help.");
    }
    if (!app_.get_subcommands().empty()) return 0;
    std::fputs(app_.help().c_str(), stderr);
    return kExitUsage;
  }

 private:
  CLI::App& add_command(const std::string& name, const std::string& summary, const std::string& examples) {
    return *app_.add_subcommand(name, summary)->group("Commands")->footer("Examples:\n" + examples);
  }

  static void add_layout_options(CLI::App& command, LayoutOptions& layout) {
    command.add_option("--format", layout.format, "The file's format (default: by its name and first lines)")
        ->check(CLI::IsMember({"list", "csv", "json", "hunspell"}));
    command.add_option("--columns", layout.columns, "The column for each CSV field; - ignores a field")
        ->delimiter(',')
        ->allow_extra_args(false);
    CLI::Option* header = command.add_flag_callback(
        "--header", [&layout] { layout.has_header = true; }, "The first row is a header");
    command
        .add_flag_callback(
            "--no-header", [&layout] { layout.has_header = false; }, "The first row is data")
        ->excludes(header);
    command.add_option("--skip", layout.skipped_line_count, "Lines to skip at the start")
        ->check(CLI::Range(0, INT32_MAX));
  }

  static void add_filter_options(CLI::App& command, FilterOptions& options) {
    MatchArguments& match_arguments = options.match_arguments;
    command.add_option("-d,--dictionary", options.dictionary, "The dictionary's table")
        ->capture_default_str();
    command.add_option("--format", match_arguments.format, "The text's format")
        ->check(CLI::IsMember({"text", "html", "markdown", "identifier"}));
    command.add_flag("--lines", options.split_markup_lines,
                     "Treat each line of HTML or Markdown as a separate text");
    command.add_option("--scope", match_arguments.scope, "The tenant");
    const auto add_list_option = [&](const char* name, std::optional<std::string>& list,
                                     const char* description) {
      command.add_option(name, list, description)
          ->multi_option_policy(CLI::MultiOptionPolicy::Join)
          ->delimiter(',');
    };
    add_list_option("--languages", match_arguments.languages, "The built-in lists, as in en,de or all");
    add_list_option("--categories", match_arguments.categories,
                    "Only entries of these categories, as in slur,threat or all");
  }

  void add_backfill_commands() {
    const auto add_backfill_command = [this](const std::string& name, const std::string& summary,
                                             const std::string& examples) -> CLI::App& {
      CLI::App& command = add_command(name, summary, examples);
      command.add_option("TABLE", backfill_.table, "A table's name, as in SQL")->required();
      command.add_option("--batch-size", backfill_.batch_size, "The rows in one transaction")
          ->capture_default_str()
          ->check(CLI::Range(1, INT32_MAX));
      return command;
    };
    CLI::App& command = add_backfill_command("retag", "Tag a table's stored articles, and show the progress",
                                             R"(  wordfilter retag articles --prune
  wordfilter retag articles --keys 7,12 --where "published > '2020-01-01'")");
    command.add_flag("--prune", backfill_.prune, "Delete the links that no longer match the text");
    command.add_option("--keys", backfill_.keys, "Only links to these keys")
        ->delimiter(',')
        ->allow_extra_args(false);
    command.add_option("--where", backfill_.where_clause, "Only articles that meet this SQL condition");
    command.callback([this] { run_retag(common_, backfill_); });
    add_backfill_command("recensor", "Apply auto_censor to a table's stored rows, and show the progress",
                         "  wordfilter recensor messages")
        .callback([this] { run_recensor(common_, backfill_); });
  }

  void add_load_command() {
    CLI::App& command =
        add_command("load", "Load a list, CSV, JSON or .dic file into a dictionary, all or nothing",
                    R"(  wordfilter load wordfilter.profanity extra_words.txt
  wordfilter load wordfilter.names people.csv --replace
  wordfilter load brands export.csv --create words --columns=-,term,category)");
    command.add_option("DICTIONARY", load_.dictionary, "A table's name, as in SQL")->required();
    command.add_option("FILE", load_.path, "A file, or - for standard input")->required();
    command.add_option("--create", load_.create_mode, "Create the dictionary in this mode, if it is missing")
        ->check(CLI::IsMember({"profanity", "words", "substring", "collection"}));
    command.add_flag("--replace", load_.replace, "Delete the dictionary's rows first");
    add_layout_options(command, load_.layout);
    command.callback([this] { run_load(common_, load_); });
  }

  void add_censor_command() {
    CLI::App& command = add_command("censor", "Mask the profanity in each line of standard input",
                                    R"(  echo 'well, sh1t!' | wordfilter censor
  tail -f chat.log | wordfilter censor --mask '[removed]' --min-severity 2)");
    command.add_option("--mask", censor_.mask, "One character for each, or a text for all")
        ->capture_default_str();
    command.add_option("--min-severity", censor_.min_severity, "1 mild, 2 strong, 3 severe")
        ->check(CLI::Range(1, 3));
    CLI::Option* keep = command.add_option("--keep", censor_.keep, "Leading characters to leave unmasked")
                            ->check(CLI::Range(0, INT32_MAX));
    command.add_flag("--json", censor_.filter.output_json, "Print a report for each line")->excludes(keep);
    add_filter_options(command, censor_.filter);
    command.callback([this] { run_censor(common_, censor_); });
  }

  void add_names_command() {
    CLI::App& command =
        add_command("names", "List the names in standard input: line, ID, name, start, length, text",
                    R"(  wordfilter names < articles.txt
  wordfilter names --dictionary people --json < articles.txt)");
    command.add_flag("--json", names_.output_json, "Print an array of matches for each line");
    add_filter_options(command, names_);
    command.callback([this] { run_names(common_, names_); });
  }

  void add_spell_command() {
    CLI::App& command = add_command("spell", "List the words that are probably misspelt; needs no server",
                                    R"(  wordfilter spell --build /usr/share/dict/words
  wordfilter spell hello wrold
  wordfilter spell < letter.txt)");
    CLI::Option* words = command.add_option("WORD", spell_.words, "Words to check (default: standard input)");
    command.add_option("--filter", spell_.filter_path, "The filter's file")->capture_default_str();
    CLI::Option* build = command
                             .add_option("--build", spell_.word_list_path,
                                         "Build the filter from this word list, or Hunspell .dic file")
                             ->excludes(words);
    command
        .add_option("--fp-rate", spell_.fp_rate,
                    "The false-positive rate: the fraction of misspellings that pass")
        ->capture_default_str()
        ->needs(build);
    command
        .add_option("--expected", spell_.expected_word_count,
                    "Size for this many words (default: the list's)")
        ->needs(build);
    add_layout_options(command, spell_.layout);
    command.callback([this, build] { (*build ? run_spell_build : run_spell_check)(common_, spell_); });
  }

  void add_serve_command() {
    CLI::App& command = add_command("serve", "Serve the keyword commands and /bad_words over HTTP and gRPC",
                                    R"(  wordfilter serve --http :8080 --grpc :50051
  WORDFILTER_API_KEY=... wordfilter serve --http 0.0.0.0:8080
  wordfilter serve --db 'host=db1,db2 target_session_attrs=read-write')");
    GatewaySettings& gateway = serve_.gateway;
    command.add_option("--http", serve_.http_address,
                       "[HOST]:PORT for HTTP (default without --grpc: 127.0.0.1:8080)");
    command.add_option("--grpc", serve_.grpc_address, "[HOST]:PORT for gRPC");
    command.add_option("--api-key", gateway.api_key, "Require this apikey header")
        ->envname("WORDFILTER_API_KEY");
    command
        .add_option(
            "-d,--dictionary", gateway.dictionaries,
            "A dictionary for /bad_words; repeat it to let callers choose (default: wordfilter.profanity)")
        ->allow_extra_args(false);
    command
        .add_option("--timeout", gateway.timeout_seconds,
                    "Seconds for each stage of a request: header, body, database and response")
        ->capture_default_str()
        ->check(CLI::Range(1, 86400));
    command
        .add_option("--connections", gateway.max_connections, "The maximum number of database connections")
        ->capture_default_str()
        ->check(CLI::Range(1, 1000));
    command.add_option("--max-body", gateway.max_body_size, "The maximum size of a request body, in bytes")
        ->capture_default_str()
        ->check(CLI::Range(std::size_t{1}, kMaxBodySizeOption));
    command
        .add_option("--max-response", gateway.max_response_size, "The maximum size of a response, in bytes")
        ->capture_default_str()
        ->check(CLI::Range(kMinResponseSizeOption, kMaxResponseSizeOption));
    command.callback([this] { run_serve(common_, serve_); });
  }

  void add_keyword_command(const Operation& operation) {
    CLI::App& command = add_command(
        operation.name, operation.summary,
        "  wordfilter --name brands " + operation.name + (operation.has_argument() ? " acme" : ""));
    command.group("Keyword commands, as in ACOR");
    if (operation.has_argument()) command.add_option(operation.argument_name, argument_)->required();
    command.callback([this, &operation] { run_keyword_command(common_, operation, argument_); });
  }

  CLI::App app_{"Censors text, finds names and searches for keywords with PostgreSQL's wordfilter extension.",
                "wordfilter"};
  CommonOptions common_;
  LoadOptions load_;
  CensorOptions censor_;
  FilterOptions names_{.dictionary = "wordfilter.names"};
  SpellOptions spell_;
  BackfillOptions backfill_;
  ServeOptions serve_;
  std::string argument_;
};

int report_error(const Error& error) {
  std::string message = error.what();
  if (!error.detail().empty()) message += "\nDETAIL: " + error.detail();
  if (!error.hint().empty()) message += "\nHINT: " + error.hint();
  log_message(message);
  return error.kind() == ErrorKind::invalid_parameter ? kExitUsage : kExitFailure;
}

}  // namespace
}  // namespace wordfilter::cli

int main(int argc, char** argv) {
  using namespace wordfilter::cli;
  try {
    return CommandLine().run(translate_go_arguments({argv + 1, argv + argc}));
  } catch (const UsageError& error) {
    log_message(error.what());
    return kExitUsage;
  } catch (const wordfilter::Error& error) {
    return report_error(error);
  } catch (const std::exception& error) {
    log_message(error.what());
    return kExitFailure;
  }
}
