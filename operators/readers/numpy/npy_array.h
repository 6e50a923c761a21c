#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>
#include <stoker/operators/readers/numpy/npy_header.h>
#include <stoker/operators/storage/data_file.h>

#include <vector>

namespace stoker::operators {

/// An array in the .npy format, in a file or in memory that outlives this. Boxes lie inside it.
class NpyArray {
 public:
  /// Throws `DataError` unless `bytes` are a whole .npy file.
  explicit NpyArray(std::span<const std::byte> bytes);
  /// The same, when their header is known.
  NpyArray(const NpyHeader& header, const std::byte* bytes)
      : header_(header), memory_(bytes), offset_(header.size) {}
  /// The one that starts at `offset`.
  NpyArray(const NpyHeader& header, const DataFile& file, int64_t offset)
      : header_(header), file_(&file), offset_(offset + header.size) {}

  const NpyHeader& header() const { return header_; }

  /// Reads `box` and little else into `out`, which has its shape and any dtype.
  void read(CpuContext& cpu, const Box& box, const MutableStridedView& out) const;

  /// Appends what `read` will ask the file for.
  void add_extents(const Box& box, std::vector<Extent>& extents) const;

 private:
  /// Some of a box's elements, and the bytes from the first of them to the last.
  struct Piece {
    Box box;
    int64_t offset;
    int64_t size;
  };

  Piece piece_of(const Box& box) const;
  /// Whether its bytes are the box in row-major order, with nothing between.
  bool is_dense(const Piece& piece) const;
  /// Divides a box among reads, so that none is large or takes in a long gap.
  void for_each_piece(const Box& box, FunctionRef<void(const Piece&)> visit) const;
  /// `out` has the array's dtype, and gets its byte order too.
  void gather(CpuContext& cpu, const Box& box, const TensorView& out) const;

  NpyHeader header_;
  const DataFile* file_ = nullptr;
  const std::byte* memory_ = nullptr;
  /// Of the first element.
  int64_t offset_ = 0;
};

}  // namespace stoker::operators
