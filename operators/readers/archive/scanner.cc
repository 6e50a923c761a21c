#include <stoker/operators/readers/archive/scanner.h>

#include <stoker/core/interrupt.h>
#include <stoker/operators/storage/downloads.h>
#include <stoker/operators/storage/location.h>
#include <stoker/pipeline/fetch_scope.h>

#include <algorithm>

namespace stoker::operators {
namespace {

// After a jump a disk is asked for little, and for more and more while all of it is used.
constexpr size_t kFirstChunk = size_t{4} << 10;
constexpr size_t kLargestChunk = size_t{256} << 10;
// A round trip to a server costs as much as several megabytes.
constexpr int64_t kRemoteChunk = int64_t{2} << 20;
constexpr int64_t kRemoteChunksAhead = 4;

// Each point holds 32 KiB, and a random read inflates half of this on average.
constexpr int64_t kPointSpacing = int64_t{1} << 20;

}  // namespace

Scanner::Scanner(const DataFile& file, Inflater::Wrapper wrapper, std::vector<ResumePoint>* points)
    : file_(file), is_remote_(is_remote(file.location())) {
  if (wrapper != Inflater::Wrapper::None) {
    inflater_.emplace(file, wrapper);
    inflater_->set_reads(is_remote_ ? kRemoteChunksAhead * kRemoteChunk : int64_t{kLargestChunk},
                         0);
    inflater_->record_points(*points, kPointSpacing);
  }
}

std::string_view Scanner::peek(size_t count) {
  if (unread_.size() < count) {
    read_more(count - unread_.size());
  }
  return unread_;
}

void Scanner::read_more(size_t least) {
  poll_interrupt();
  const size_t kept = unread_.size();
  const int64_t offset = position_ + std::ssize(unread_);
  // Inflating ahead would meet damage before the intact records in front of it are seen.
  size_t count = least;
  if (!inflater_) {
    chunk_ = std::clamp(2 * chunk_, kFirstChunk, kLargestChunk);
    count = std::min<size_t>(std::max(least, chunk_), file_.size() - offset);
  }
  buffer_.erase(0, buffer_.size() - kept);
  buffer_.resize(kept + count);
  const std::span room = std::as_writable_bytes(std::span(buffer_)).subspan(kept);
  if (inflater_) {
    buffer_.resize(kept + inflater_->read(room));
  } else if (is_remote_) {
    read_remote(offset, room);
  } else {
    file_.read(offset, room);
  }
  unread_ = buffer_;
}

void Scanner::read_remote(int64_t offset, std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const int64_t number = offset / kRemoteChunk;
    // After a long jump, what follows may not be wanted either.
    const int64_t wanted = number <= next_piece_ ? kRemoteChunksAhead : 1;
    const int64_t passed =
        std::min(number - (next_piece_ - std::ssize(pieces_)), std::ssize(pieces_));
    pieces_.erase(pieces_.begin(), pieces_.begin() + passed);
    for (next_piece_ = std::max(next_piece_, number); next_piece_ < number + wanted;
         ++next_piece_) {
      const int64_t start = next_piece_ * kRemoteChunk;
      pieces_.push_back(
          start_downloads({file_.extent(start, std::min(kRemoteChunk, file_.size() - start))})[0]);
    }
    const FetchScope scope(pieces_);
    const size_t count = std::min<size_t>(bytes.size(), (number + 1) * kRemoteChunk - offset);
    file_.read(offset, bytes.first(count));
    offset += static_cast<int64_t>(count);
    bytes = bytes.subspan(count);
  }
}

int64_t Scanner::skip(int64_t count) {
  const int64_t start = position_;
  const int64_t buffered = std::min(count, std::ssize(unread_));
  unread_.remove_prefix(buffered);
  position_ += buffered;
  if (const int64_t rest = count - buffered; rest > 0) {
    position_ += inflater_ ? inflater_->skip(rest) : std::min(rest, file_.size() - position_);
    if (rest > static_cast<int64_t>(kFirstChunk)) {
      chunk_ = 0;
    }
  }
  return position_ - start;
}

int64_t Scanner::skip_until(size_t width, bool (*matches)(std::string_view), size_t stride) {
  const int64_t start = position_;
  for (std::string_view bytes; (bytes = peek(kFirstChunk)).size() >= width;) {
    size_t at = 0;
    while (at + width <= bytes.size() && !matches(bytes.substr(at))) {
      at += stride;
    }
    skip(static_cast<int64_t>(at));
    if (at + width <= bytes.size()) {
      return position_ - start;
    }
  }
  skip(std::ssize(unread_));
  return position_ - start;
}

}  // namespace stoker::operators
