#include <stoker/operators/readers/shards/shard.h>

#include <stoker/core/error.h>
#include <stoker/core/process.h>

#include <algorithm>
#include <list>
#include <mutex>

namespace stoker::operators {
namespace {

/// Inflaters left where their last read ended, so that reading in order inflates each byte once.
class IdleInflaters {
 public:
  /// The one of that shard that is furthest on, between `first` and `last`.
  std::optional<Inflater> take(uint64_t shard, int64_t first, int64_t last) {
    const std::lock_guard lock(mutex_);
    auto best = idle_.end();
    for (auto entry = idle_.begin(); entry != idle_.end(); ++entry) {
      const int64_t position = entry->second.position();
      if (entry->first == shard && position >= first && position <= last) {
        best = entry;
        first = position;
      }
    }
    if (best == idle_.end()) {
      return std::nullopt;
    }
    std::optional<Inflater> taken = std::move(best->second);
    idle_.erase(best);
    return taken;
  }

  void put(uint64_t shard, Inflater inflater) {
    const std::lock_guard lock(mutex_);
    idle_.emplace_front(shard, std::move(inflater));
    if (idle_.size() > kMostIdle) {
      idle_.pop_back();
    }
  }

 private:
  // Twice the default number of blocks that a shuffle reads in turn. Each takes about 100 KiB.
  static constexpr size_t kMostIdle = 128;

  std::mutex mutex_;
  std::list<std::pair<uint64_t, Inflater>> idle_;
};

constexpr int64_t kCompressedChunk = int64_t{64} << 10;

std::atomic<uint64_t> shards_made = 0;

}  // namespace

Shard::Shard(DataFile file, ShardContents& contents, bool is_from_index)
    : file_(std::move(file)),
      is_from_index_(is_from_index),
      faults_(std::move(contents.faults)),
      wrapper_(contents.wrapper),
      points_(std::move(contents.points)),
      id_(shards_made++) {}

void Shard::check(const ByteSpan& entry) const {
  if (entry.size < 0) {
    throw DataError(faults_.at(-1 - entry.size));
  }
  if (entry.size > kMaxSampleBytes) {
    throw DataError("it has ", entry.size, " bytes, and the limit for a sample is ",
                    kMaxSampleBytes >> 30, " GiB");
  }
}

const ResumePoint& Shard::point_before(int64_t offset) const {
  // The first is at position 0.
  return *std::prev(std::ranges::upper_bound(points_, offset, {}, &ResumePoint::position));
}

int64_t Shard::file_offset_after(int64_t offset) const {
  const auto next = std::ranges::upper_bound(points_, offset, {}, &ResumePoint::position);
  return next == points_.end() ? file_.size() : next->file_offset;
}

void Shard::read(int64_t offset, std::span<std::byte> bytes) const {
  std::optional<InputFile> opened;
  read(offset, bytes, opened);
}

void Shard::read(int64_t offset, std::span<std::byte> bytes,
                 std::optional<InputFile>& opened) const {
  if (wrapper_ == Inflater::Wrapper::None) {
    file_.read(offset, bytes, opened);
    return;
  }
  IdleInflaters& idle = per_process<IdleInflaters>();
  const ResumePoint& point = point_before(offset);
  std::optional<Inflater> inflater = idle.take(id_, point.position, offset);
  if (!inflater) {
    inflater.emplace(file_, wrapper_, point);
  }
  inflater->set_reads(kCompressedChunk, file_offset_after(offset + std::ssize(bytes)));
  inflater->skip(offset - inflater->position());
  if (inflater->read(bytes) != bytes.size()) {
    throw DataError("the compressed data ends too soon; fetch the file again");
  }
  idle.put(id_, *std::move(inflater));
}

std::string Shard::read(const ByteSpan& span) const {
  std::string bytes(span.size, '\0');
  read(span.offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

void Shard::add_extent(const ByteSpan& span, std::vector<Extent>& extents) const {
  if (span.size <= 0) {
    return;
  }
  ByteSpan stored = span;
  if (wrapper_ != Inflater::Wrapper::None) {
    stored.offset = point_before(span.offset).file_offset - 1;
    stored.size = file_offset_after(span.end()) - stored.offset;
  }
  if (stored.offset >= 0 && stored.end() <= file_.size()) {
    extents.push_back(file_.extent(stored.offset, stored.size));
  }
}

std::string explain_mismatch(const Shard& shard, std::string_view cause) {
  return concat(cause, shard.is_from_index()
                           ? "; either the index is stale and should be left out, or the file is "
                             "corrupt and should be fetched again"
                           : "; the file is corrupt, so fetch it again");
}

}  // namespace stoker::operators
