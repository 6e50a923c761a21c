#include <stoker/operators/readers/numpy/npy_array.h>

#include <stoker/kernels/copy/copy_task.h>
#include <stoker/kernels/copy/swap_bytes.h>
#include <stoker/operators/storage/downloads.h>
#include <stoker/operators/storage/location.h>

namespace stoker::operators {
namespace {

// Reading across a gap this small costs less than another read.
constexpr int64_t kLargestLocalGap = int64_t{16} << 10;
constexpr int64_t kLargestRemoteGap = int64_t{256} << 10;
// A piece is still in cache when its elements are picked out.
constexpr int64_t kLargestPiece = int64_t{1} << 20;

bool has_dense_strides(const Shape& shape, const Strides& strides, DType dtype) {
  const Strides dense = dense_strides(shape, size_of(dtype));
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] > 1 && strides[axis] != dense[axis]) {
      return false;
    }
  }
  return true;
}

}  // namespace

NpyArray::NpyArray(std::span<const std::byte> bytes)
    : header_(parse_npy_header({reinterpret_cast<const char*>(bytes.data()), bytes.size()},
                               std::ssize(bytes))),
      memory_(bytes.data()),
      offset_(header_.size) {}

NpyArray::Piece NpyArray::piece_of(const Box& box) const {
  const Strides strides = header_.strides();
  Piece piece{box, offset_, size_of(header_.dtype)};
  for (int axis = 0; axis < strides.rank(); ++axis) {
    piece.offset += box.start[axis] * strides[axis];
    piece.size += (box.shape[axis] - 1) * strides[axis];
  }
  return piece;
}

bool NpyArray::is_dense(const Piece& piece) const {
  return has_dense_strides(piece.box.shape, header_.strides(), header_.dtype);
}

void NpyArray::for_each_piece(const Box& box, FunctionRef<void(const Piece&)> visit) const {
  if (const Piece whole = piece_of(box); is_dense(whole)) {
    visit(whole);
    return;
  }
  const int rank = box.shape.rank();
  const auto inner_axis = [&](int count) { return header_.is_fortran ? count : rank - 1 - count; };
  const Strides strides = header_.strides();
  const int64_t largest_gap = is_remote(file_->location()) ? kLargestRemoteGap : kLargestLocalGap;

  // A piece grows from the innermost axis outwards.
  Shape steps = Shape::filled(rank, 1);
  int64_t size = size_of(header_.dtype);
  for (int count = 0; count < rank; ++count) {
    const int axis = inner_axis(count);
    if (strides[axis] - size <= largest_gap) {
      steps[axis] = std::min(box.shape[axis], (kLargestPiece - size) / strides[axis] + 1);
    }
    if (steps[axis] < box.shape[axis]) {
      break;
    }
    size += (steps[axis] - 1) * strides[axis];
  }

  Box part = box;
  for (int count = 0; count < rank;) {
    for (int axis = 0; axis < rank; ++axis) {
      part.shape[axis] = std::min(steps[axis], box.end(axis) - part.start[axis]);
    }
    visit(piece_of(part));
    for (count = 0; count < rank; ++count) {
      const int axis = inner_axis(count);
      part.start[axis] += steps[axis];
      if (part.start[axis] < box.end(axis)) {
        break;
      }
      part.start[axis] = box.start[axis];
    }
  }
}

void NpyArray::add_extents(const Box& box, std::vector<Extent>& extents) const {
  if (file_ != nullptr && box.shape.volume() > 0) {
    for_each_piece(box, [&](const Piece& piece) {
      extents.push_back(file_->extent(piece.offset, piece.size));
    });
  }
}

void NpyArray::gather(CpuContext& cpu, const Box& box, const TensorView& out) const {
  const auto copy = [&](const std::byte* first, Box part) {
    const StridedView in(first, header_.dtype, part.shape, header_.strides());
    for (int axis = 0; axis < box.shape.rank(); ++axis) {
      part.start[axis] -= box.start[axis];
    }
    kernels::run(cpu, kernels::CopyTask{in, MutableStridedView(out).crop(part)});
  };
  const Piece whole = piece_of(box);
  if (file_ == nullptr) {
    copy(memory_ + whole.offset, box);
  } else if (is_dense(whole)) {
    file_->read(whole.offset, out.bytes());
  } else {
    // A region that differs per sample was not read ahead, but its requests can still overlap.
    Fetches requests;
    if (is_remote(file_->location())) {
      std::vector<Extent> extents;
      add_extents(box, extents);
      requests = start_downloads(std::move(extents));
    }
    const std::span<std::byte> buffer =
        cpu.scratchpad().allocate<std::byte>(std::min(whole.size, kLargestPiece));
    for_each_piece(box, [&](const Piece& piece) {
      file_->read(piece.offset, buffer.first(piece.size));
      copy(buffer.data(), piece.box);
    });
  }
}

void NpyArray::read(CpuContext& cpu, const Box& box, const MutableStridedView& out) const {
  if (box.shape.volume() == 0) {
    return;
  }
  const Scratchpad::Scope scope(cpu.scratchpad());
  const bool is_direct =
      out.dtype == header_.dtype && has_dense_strides(out.shape, out.strides, out.dtype);
  const TensorView stored = is_direct ? TensorView{out.data, out.dtype, out.shape}
                                      : cpu.scratchpad().tensor(header_.dtype, box.shape);
  gather(cpu, box, stored);
  if (header_.is_swapped) {
    kernels::swap_bytes(stored);
  }
  if (!is_direct) {
    kernels::run(cpu, kernels::CopyTask{stored, out});
  }
}

}  // namespace stoker::operators
