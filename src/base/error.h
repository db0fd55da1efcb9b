// The exception for input that the core refuses. The server reports it with a matching SQLSTATE.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace wordfilter {

enum class ErrorKind {
  invalid_parameter,  // 22023
  invalid_format,     // 22P03
  limit_exceeded,     // 54000
  corrupt_data,       // XX001
};

class Error : public std::runtime_error {
 public:
  // The three texts follow PostgreSQL's message style guide.
  Error(ErrorKind kind, const std::string& message, std::string detail = {}, std::string hint = {})
      : std::runtime_error(message), kind_(kind), detail_(std::move(detail)), hint_(std::move(hint)) {}

  ErrorKind kind() const { return kind_; }
  const std::string& detail() const { return detail_; }
  const std::string& hint() const { return hint_; }

 private:
  ErrorKind kind_;
  std::string detail_;
  std::string hint_;
};

}  // namespace wordfilter
