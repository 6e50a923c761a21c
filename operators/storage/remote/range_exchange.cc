#include <stoker/operators/storage/remote/exchanges.h>
#include <stoker/operators/storage/remote/io_thread.h>
#include <stoker/operators/storage/remote/url.h>

#include <algorithm>
#include <utility>

namespace stoker::operators {
namespace {

// Where a server ignores ranges, each read fetches all that lies before it, which is bearable only
// for a small file.
constexpr int64_t kLargestWithoutRanges = int64_t{256} << 20;
// Reading this much more costs less than a new connection.
constexpr int64_t kLargestLeftover = int64_t{64} << 10;
constexpr int64_t kTellingProgress = int64_t{64} << 10;

/// Gets some bytes of a file, from answers that may each hold less or more than was asked for.
class RangeExchange final : public Exchange {
 public:
  RangeExchange(RemoteTarget target, Recipient recipient, const FileVersion& version,
                int64_t offset, int64_t size)
      : Exchange(std::move(target), std::move(recipient)),
        version_(version),
        offset_(offset),
        end_(offset + size) {}

 private:
  int64_t next_wanted() const { return offset_ + std::ssize(bytes_); }

  void prepare(HttpRequest& request) override {
    bytes_.resize(trusted_);
    if (next_wanted() == end_) {
      bytes_.pop_back();  // The last answer broke off after all that is wanted.
    }
    if (std::ssize(bytes_) >= size_at_request_ + kTellingProgress) {
      note_progress();
    }
    trusted_ = size_at_request_ = std::ssize(bytes_);
    request.range = asks_for_range_ ? concat(next_wanted(), '-', end_ - 1) : "";
  }

  bool begin() override {
    if (head().status == 416 || stamps_differ(head().stamp(), version_.stamp)) {
      throw_changed();
    }
    is_skipped_ = head().status == 206 && is_decoded();
    if (is_skipped_) {
      // A part of a compressed stream cannot be decoded.
      if (!std::exchange(asks_for_range_, false)) {
        throw FaultyAnswer("the server answered with a part of it, though all was asked for");
      }
      return false;
    }
    length_ = is_decoded() ? std::nullopt : head().length();
    const std::optional<ContentRange>& range = head().range;
    // Some servers send a range under the status 200.
    is_part_ = head().status == 206 || (range && length_ == range->end - range->first);
    if (is_part_) {
      begin_part();
    } else {
      begin_whole();
    }
    bytes_.reserve(end_ - offset_);
    may_be_cached_ = may_be_cached_ && may_be_cached() && head().stamp() == version_.stamp;
    return true;
  }

  void begin_part() {
    const std::optional<ContentRange>& range = head().range;
    if (!range || (length_ && *length_ != range->end - range->first)) {
      throw FaultyAnswer("the server sent a part of it without saying truly which");
    }
    if (range->end > version_.size || range->total.value_or(version_.size) != version_.size) {
      throw_changed();
    }
    if (range->first > next_wanted() || range->end <= next_wanted() ||
        next_wanted() - range->first > kLargestWithoutRanges) {
      throw FaultyAnswer("the server answered with another range than was asked for: bytes ",
                         range->first, " to ", range->end - 1, " instead of ", next_wanted(),
                         " to ", end_ - 1);
    }
    position_ = range->first;
    answer_end_ = range->end;
  }

  void begin_whole() {
    if (length_ && *length_ != version_.size) {
      throw_changed();
    }
    if (version_.size > kLargestWithoutRanges && (offset_ > 0 || !length_)) {
      throw Error(target().failure,
                  "the server ignores range requests, which a file of more than 256 MiB needs. "
                  "Use a server that supports them, or copy the file to a local folder");
    }
    position_ = 0;
    answer_end_ = version_.size;
  }

  bool receive(std::string_view bytes) override {
    const int64_t count = std::ssize(bytes);
    if (count > answer_end_ - position_) {
      throw_wrong_length();
    }
    const int64_t skipped = next_wanted() - position_;
    if (skipped < count && next_wanted() < end_) {
      bytes_ += bytes.substr(skipped, end_ - next_wanted());
    }
    position_ += count;
    if (!length_) {
      return true;  // Only its end will show whether it is the answer that it should be.
    }
    trusted_ = std::ssize(bytes_);
    return next_wanted() < end_ || answer_end_ - position_ <= kLargestLeftover;
  }

  std::optional<Received> finish() override {
    if (is_skipped_) {
      return std::nullopt;
    }
    if (!was_stopped() && position_ != answer_end_) {
      throw_wrong_length();
    }
    trusted_ = std::ssize(bytes_);
    if (next_wanted() < end_) {
      return std::nullopt;
    }
    if (!is_part_ && offset_ > kLargestWithoutRanges / 64) {
      warn_of_ignored_ranges();
    }
    return Received{
        .bytes = std::move(bytes_), .version = version_, .may_be_cached = may_be_cached_};
  }

  void warn_of_ignored_ranges() const {
    const std::optional<UrlParts> parts = split_url(target().url);
    warn_once(concat(parts ? "the server at " + parts->host : "the S3 server",
                     " ignores range requests, so each read fetches all of the file before it. A "
                     "server that supports them is much faster"));
  }

  [[noreturn]] void throw_wrong_length() const {
    if (!is_part_ && (head().marks_its_end() || head().is_html)) {
      throw_changed();
    }
    throw FaultyAnswer("the server sent another number of bytes than it should have");
  }

  [[noreturn]] void throw_changed() const {
    if (head().is_html && head().status == 200) {
      throw DataError(target().failure,
                      "the server sent an HTML page in its place. Check that the URL leads to the "
                      "file itself, and needs no login");
    }
    throw DataError(target().failure,
                    "the file has changed on the server since it was opened. Build the pipeline "
                    "again once it no longer changes");
  }

  const FileVersion version_;
  const int64_t offset_;
  const int64_t end_;
  std::string bytes_;
  /// How many of `bytes_` to keep if the answer breaks off.
  int64_t trusted_ = 0;
  int64_t size_at_request_ = 0;
  bool asks_for_range_ = true;
  bool may_be_cached_ = true;

  // Of the current answer.
  bool is_skipped_ = false;
  bool is_part_ = false;
  std::optional<int64_t> length_;
  /// Where in the file its next byte is, and where it ends.
  int64_t position_ = 0;
  int64_t answer_end_ = 0;
};

}  // namespace

void request_range(RemoteTarget target, const FileVersion& version, int64_t offset, int64_t size,
                   Recipient recipient) {
  start_exchange(std::make_unique<RangeExchange>(std::move(target), std::move(recipient), version,
                                                 offset, size));
}

}  // namespace stoker::operators
