// The input and output of the API: a document of one or several strings, and an editor that replaces them.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

namespace wordfilter::api {

// An object's member name, or otherwise an array subscript.
struct PathStep {
  std::optional<std::string_view> member;
  int subscript;
};

struct DocumentString {
  std::string_view utf8;
  std::string_view stored_bytes = utf8;  // in the host's encoding; the API does not read them
  std::size_t index = 0;                 // ascending within the document
  std::span<const PathStep> path = {};
};

// This class is a single text. Subclasses are structured values, such as arrays and JSON.
class Document {
 public:
  // Returns false to stop the iteration.
  using Visitor = std::function<bool(const DocumentString&)>;

  explicit Document(std::string_view utf8) : text_({utf8}), size_(utf8.size()) {}
  virtual ~Document() = default;

  // None for a structured value. The hot paths test this, and then need no virtual call.
  const std::optional<DocumentString>& text() const { return text_; }
  // In bytes, with all keys and structure.
  std::size_t size() const { return size_; }

  // Visits the strings to be matched, in the same order on every call.
  virtual void for_each_string(const Visitor& visit) const {
    if (text_) visit(*text_);
  }

 protected:
  Document() = default;

  std::optional<DocumentString> text_;
  std::size_t size_ = 0;
};

// Receives the new strings of a document. They are written directly into the host's memory.
class DocumentEditor {
 public:
  // A buffer for a new string, valid as long as the editor. Throws if the result would be too large.
  virtual char* allocate_string(std::size_t size) = 0;
  // `utf8` is such a buffer, filled. Strings arrive in order of their index.
  virtual void replace_string(const DocumentString& string, std::string_view utf8) = 0;
  // Whether the result's encoding has U+00AD, with which Markdown is padded.
  virtual bool has_soft_hyphen() const { return true; }

 protected:
  ~DocumentEditor() = default;
};

}  // namespace wordfilter::api
