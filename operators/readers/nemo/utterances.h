#pragma once

#include <stoker/operators/readers/file_table.h>
#include <stoker/operators/readers/nemo/manifest.h>

namespace stoker::operators {

/// The entries of manifests, in little memory.
class Utterances {
 public:
  struct Utterance {
    std::string location;
    std::string_view text;
    double offset;
    /// Infinite if it goes on to the end of the file.
    double duration;
    /// The manifest that lists it, and the line.
    std::string_view manifest;
    int64_t line;
  };

  /// Appends those entries of the manifest at an absolute `location` that are `wanted`.
  void add_manifest(const std::string& location, bool keeps_text,
                    FunctionRef<bool(const ManifestEntry&)> wanted);

  int64_t size() const { return paths_.size(); }
  Utterance operator[](int64_t index) const;

  /// Of what identifies them, wherever the dataset is stored.
  uint64_t fingerprint() const { return fingerprint_; }

 private:
  struct Details {
    double offset;
    double duration;
    size_t text_end;
    int64_t line;
  };

  /// Each is labelled with its manifest's number.
  FileTable paths_;
  std::vector<Details> details_;
  std::string texts_;
  std::vector<std::string> manifests_;
  uint64_t fingerprint_ = 0;
};

}  // namespace stoker::operators
