#pragma once

#include <stoker/operators/storage/data_file.h>

#include <memory>
#include <vector>

struct z_stream_s;  // NOLINT(readability-identifier-naming): the name is zlib's.

namespace stoker::operators {

/// A place in a compressed stream from which it can be inflated.
struct ResumePoint {
  /// Bytes of output before it.
  int64_t position = 0;
  /// The file's next whole byte, and how many bits of the byte before are still unread.
  int64_t file_offset = 0;
  int64_t spare_bits = 0;
  /// The output that later data may refer to.
  std::string window;
};

/// The output so far may be wrong too, since damage can go unnoticed until the checksum.
class CorruptStream : public DataError {
 public:
  using DataError::DataError;
};

/// Reads deflated data from a file, front to back. Corrupt or truncated data is a `DataError` that
/// leaves naming the file to the caller.
class Inflater {
 public:
  enum class Wrapper { None, Zlib, Gzip };

  /// For the stream that begins at `offset`. Gzip streams may follow one another.
  Inflater(DataFile file, Wrapper wrapper, int64_t offset = 0);
  /// Goes on from a point that `record_points` noted. Checksums are not verified.
  Inflater(DataFile file, Wrapper wrapper, const ResumePoint& point);

  /// Bytes of output so far.
  int64_t position() const { return position_; }

  /// Returns how much of `bytes` it filled, which is all unless the stream has ended.
  size_t read(std::span<std::byte> bytes);
  /// The same, but the output is dropped.
  int64_t skip(int64_t count);

  /// Takes the file in pieces of `chunk` bytes, of which none straddles `boundary`.
  void set_reads(int64_t chunk, int64_t boundary);
  /// From now on, appends a point to `points` after about every `spacing` bytes of output.
  void record_points(std::vector<ResumePoint>& points, int64_t spacing);

 private:
  struct EndStream {
    void operator()(z_stream_s* stream) const;
  };

  void start(int window_bits);
  int64_t file_offset() const;
  void refill();
  void note_point();
  void end_stream();

  DataFile file_;
  Wrapper wrapper_;
  std::unique_ptr<z_stream_s, EndStream> stream_;
  std::string input_;
  int64_t next_read_;
  int64_t chunk_ = int64_t{64} << 10;
  int64_t boundary_ = 0;
  int64_t position_ = 0;
  /// Whether zlib does not know of the wrapper, since it began in the middle.
  bool is_resumed_ = false;
  bool has_ended_ = false;
  std::vector<ResumePoint>* points_ = nullptr;
  int64_t spacing_ = 0;
};

}  // namespace stoker::operators
