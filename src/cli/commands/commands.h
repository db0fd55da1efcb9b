// The program's subcommands and their options. Each function writes its result to standard output, or throws.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bloom/builder.h"
#include "cli/backend/postgres/dictionary.h"
#include "cli/gateway/gateway.h"
#include "cli/gateway/operations.h"
#include "cli/input/layout.h"

namespace wordfilter::cli {

struct CommonOptions {
  std::string conninfo;
  std::string collection_name = "default";
  std::string encoding = "UTF-8";
};

struct LoadOptions {
  std::string dictionary;
  std::string path;
  LayoutOptions layout;
  std::string create_mode;  // a dictionary mode, "collection", or empty
  bool replace = false;
};
void run_load(const CommonOptions& common, const LoadOptions& options);

// The options that `censor` and `names` share.
struct FilterOptions {
  std::string dictionary;
  MatchArguments match_arguments = {};
  bool split_markup_lines = false;
  bool output_json = false;
};

struct CensorOptions {
  FilterOptions filter{.dictionary = "wordfilter.profanity"};
  std::string mask = "*";
  int min_severity = 1;
  int keep = 0;
};
void run_censor(const CommonOptions& common, const CensorOptions& options);
void run_names(const CommonOptions& common, const FilterOptions& options);

struct SpellOptions {
  std::string filter_path = "words.bf";
  std::vector<std::string> words;
  std::string word_list_path;
  LayoutOptions layout;
  double fp_rate = bloom::kDefaultRate;
  std::optional<int64_t> expected_word_count;
};
void run_spell_build(const CommonOptions& common, const SpellOptions& options);
void run_spell_check(const CommonOptions& common, const SpellOptions& options);

struct BackfillOptions {
  std::string table;
  int batch_size = 10000;
  // Only for retag.
  bool prune = false;
  std::vector<std::string> keys;
  std::string where_clause;
};
void run_retag(const CommonOptions& common, const BackfillOptions& options);
void run_recensor(const CommonOptions& common, const BackfillOptions& options);

struct ServeOptions {
  std::string http_address;
  std::string grpc_address;
  GatewaySettings gateway;
};
// Returns after SIGINT or SIGTERM.
void run_serve(const CommonOptions& common, const ServeOptions& options);

void run_keyword_command(const CommonOptions& common, const Operation& operation,
                         const std::string& argument);

}  // namespace wordfilter::cli
