#pragma once

#include <stoker/core/function_ref.h>

#include <cstdint>
#include <optional>
#include <string>

namespace stoker::operators {

/// One JSON object of a NeMo manifest. Times are in seconds, and are finite and not negative.
struct ManifestEntry {
  /// Where it starts.
  int64_t line = 0;
  /// As it is written.
  std::string path;
  std::string text;
  double offset = 0;
  std::optional<double> duration;
  /// Whether it has a `text_filepath` and no `text`.
  bool has_text_elsewhere = false;
};

/// Calls `visit` with each entry of a file of JSON objects, which may be in an array, and may take
/// several lines each. Throws `ArgumentError` that names the file, and the line if it can. So may
/// `visit`, without naming them.
void read_manifest(const std::string& location, FunctionRef<void(const ManifestEntry&)> visit);

}  // namespace stoker::operators
