#pragma once

#include <stoker/operators/readers/archive/inflater.h>
#include <stoker/pipeline/fetch.h>

#include <optional>

namespace stoker::operators {

/// Goes through a file from front to back in few reads, however small the steps. Errors are those
/// of `DataFile` and `Inflater`.
class Scanner {
 public:
  /// With a wrapper, it gives the inflated bytes, and notes in `points` where they can be resumed.
  explicit Scanner(const DataFile& file, Inflater::Wrapper wrapper = Inflater::Wrapper::None,
                   std::vector<ResumePoint>* points = nullptr);

  int64_t position() const { return position_; }

  /// At least the next `count` bytes, or all that are left, without moving on. They stay valid
  /// until the next `peek` or `skip` that reaches beyond them.
  std::string_view peek(size_t count);

  /// Moves on, and returns how far: less than `count` only at the end.
  int64_t skip(int64_t count);

  /// Moves on, `stride` bytes at a time, until `matches` accepts the next `width` bytes, or else to
  /// the end. Returns how far.
  int64_t skip_until(size_t width, bool (*matches)(std::string_view), size_t stride = 1);

 private:
  void read_more(size_t least);
  /// Keeps the next few pieces of the file on their way meanwhile.
  void read_remote(int64_t offset, std::span<std::byte> bytes);

  const DataFile& file_;
  const bool is_remote_;
  std::optional<Inflater> inflater_;
  std::string buffer_;
  /// The end of `buffer_`, from `position_` on.
  std::string_view unread_;
  int64_t position_ = 0;
  size_t chunk_ = 0;
  /// Pieces of a remote file, in order, and the number of the one after them.
  Fetches pieces_;
  int64_t next_piece_ = 0;
};

}  // namespace stoker::operators
