#include <stoker/operators/readers/nemo/utterances.h>

#include <stoker/core/hash.h>
#include <stoker/operators/storage/location.h>

#include <bit>
#include <cmath>
#include <filesystem>

namespace stoker::operators {
namespace {

/// How one manifest's paths are meant, as its first relative path shows.
class ManifestPaths {
 public:
  explicit ManifestPaths(const std::string& manifest) : folder_(parent_location(manifest)) {}

  std::string locate(const std::string& path) {
    check_location("audio_filepath", path);
    if (!is_settled_ && !path.starts_with('/') && !is_remote(path) && !is_remote(folder_)) {
      settle(path);
    }
    return join_location(folder_, has_backslashes_ ? with_slashes(path) : path);
  }

 private:
  /// DALI starts from the working directory, and NeMo from the manifest's folder.
  void settle(const std::string& path) {
    is_settled_ = true;
    for (const bool has_backslashes : {false, true}) {
      for (const std::string& folder : {absolute_location(""), folder_}) {
        std::error_code ignored;
        if (std::filesystem::exists(
                join_location(folder, has_backslashes ? with_slashes(path) : path), ignored)) {
          folder_ = folder;
          has_backslashes_ = has_backslashes;
          return;
        }
      }
    }
  }

  std::string folder_;
  bool is_settled_ = false;
  bool has_backslashes_ = false;
};

}  // namespace

void Utterances::add_manifest(const std::string& location, bool keeps_text,
                              FunctionRef<bool(const ManifestEntry&)> wanted) {
  ManifestPaths paths(location);
  read_manifest(location, [&](const ManifestEntry& entry) {
    if (!wanted(entry)) {
      return;
    }
    require(
        !keeps_text || !entry.has_text_elsewhere,
        R"("text_filepath" is not read. Put the transcript in "text", or pass read_text=False)");
    const std::string path = paths.locate(entry.path);
    paths_.add(path, static_cast<int32_t>(manifests_.size()));
    texts_ += keeps_text ? entry.text : "";
    details_.push_back(
        {entry.offset, entry.duration.value_or(HUGE_VAL), texts_.size(), entry.line});
    fingerprint_ = derive_key(derive_key(fingerprint_, hash_bytes(file_name_of(path))),
                              std::bit_cast<uint64_t>(entry.offset));
  });
  manifests_.emplace_back(public_name(location));
}

Utterances::Utterance Utterances::operator[](int64_t index) const {
  const Details& details = details_[index];
  const size_t text_start = index == 0 ? 0 : details_[index - 1].text_end;
  return {paths_.path(index),
          std::string_view(texts_).substr(text_start, details.text_end - text_start),
          details.offset,
          details.duration,
          manifests_[paths_.label(index)],
          details.line};
}

}  // namespace stoker::operators
