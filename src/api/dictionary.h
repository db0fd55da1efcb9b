// The dictionary as the API sees it: a matcher, and the order and text form of its keys.
//
// src/api is all that the SQL functions do, without server types. A host implements Dictionary, Document and
// DocumentEditor, and calls censor, replace_terms, write_report, find_terms or explain with a Search.
#pragma once

#include <span>
#include <string_view>

#include "base/containers.h"
#include "search/matcher.h"

namespace wordfilter::api {

using match::EntryRef;
using match::Match;
using match::MatchOptions;
using match::Mode;
using match::Settings;

class Dictionary {
 public:
  using Matches = std::span<const Match>;

  virtual const Settings& settings() const = 0;

  // As in match::Matcher. The results are valid until the next of these calls.
  virtual Matches find_spans(std::string_view text, const MatchOptions& options) = 0;
  virtual bool has_match(std::string_view text, const MatchOptions& options) = 0;
  virtual Matches explain(std::string_view text, const MatchOptions& options) = 0;
  std::span<const EntryRef> get_entries(const Match& match) {
    return match.is_group ? get_shared_entries(match) : std::span(&match.entry, 1);
  }

  // A three-way comparison in the order of the key's type. Keys with different bytes may be equal: 1.0, 1.00.
  virtual int compare_keys(std::string_view left, std::string_view right) const = 0;
  // The key as UTF-8 text, valid until the API call returns.
  virtual std::string_view format_key(std::string_view key) const = 0;

 protected:
  ~Dictionary() = default;

  virtual std::span<const EntryRef> get_shared_entries(const Match& match) = 0;
};

// A dictionary in this process. Its keys are UTF-8 text, ordered by their bytes.
class LocalDictionary final : public Dictionary {
 public:
  explicit LocalDictionary(const match::DictionaryView& view)
      : settings_(view.base->settings()), matcher_(view) {}

  const Settings& settings() const override { return settings_; }
  Matches find_spans(std::string_view text, const MatchOptions& options) override {
    return matcher_.find_spans(text, options);
  }
  bool has_match(std::string_view text, const MatchOptions& options) override {
    return matcher_.has_match(text, options);
  }
  Matches explain(std::string_view text, const MatchOptions& options) override {
    return matcher_.explain(text, options);
  }
  int compare_keys(std::string_view left, std::string_view right) const override {
    return left.compare(right);
  }
  std::string_view format_key(std::string_view key) const override { return key; }

  void release_memory() { matcher_.release_memory(); }

 private:
  std::span<const EntryRef> get_shared_entries(const Match& match) override {
    return matcher_.get_entries(match);
  }

  const Settings& settings_;
  match::Matcher matcher_;
};

}  // namespace wordfilter::api
