#pragma once

#include <stoker/core/error.h>
#include <stoker/operators/storage/remote/target.h>

namespace stoker::operators {

/// An answer that has neither the file nor a redirect.
struct Refusal {
  int status = 0;
  /// S3's name for the error, or empty.
  std::string code;

  bool is_temporary() const;
};

/// The status 403, with which web servers also refuse to list a folder.
class ForbiddenError : public Error {
 public:
  using Error::Error;
};

std::string to_string(const Refusal& refusal);

/// A `DataError` if just this file is missing, and otherwise an `Error` with a remedy.
[[noreturn]] void throw_refusal(const RemoteTarget& target, const Refusal& refusal);

}  // namespace stoker::operators
