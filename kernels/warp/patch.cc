#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/warp/patch.h>

#include <cstring>

namespace stoker::kernels {
namespace {

DType patch_dtype(const WarpTask& task) {
  const bool stays_bytes =
      task.in.dtype == DType::UInt8 && task.out.dtype == DType::UInt8 && task.in.shape[3] <= 4;
  return task.copies() || stays_bytes ? task.in.dtype : DType::Float32;
}

template <class Word>
void repeat_word(std::byte* out, uint64_t value, int64_t count) {
  for (int64_t index = 0; index < count; ++index) {
    std::memcpy(out + index * sizeof(Word), &value, sizeof(Word));
  }
}

/// Copies pixels of the input into a patch.
class PatchWriter {
 public:
  PatchWriter(const WarpTask& task, const WarpPatch& patch)
      : task_(task),
        patch_(patch),
        fill_(patch.dtype == DType::Float32 ? std::bit_cast<uint32_t>(task.fill_as_float())
                                            : task.fill_as_output()),
        element_bytes_(size_of(patch.dtype)),
        is_dense_(task.in.strides[2] == patch.channels * size_of(task.in.dtype)) {}

  void write_row(int64_t z, int64_t y, std::byte* out) const {
    const StridedView& in = task_.in;
    const int64_t start = patch_.box.start[2];
    const int64_t end = patch_.box.end(2);
    const int64_t inside_z = std::clamp<int64_t>(z, 0, in.shape[0] - 1);
    const int64_t inside_y = std::clamp<int64_t>(y, 0, in.shape[1] - 1);
    if (task_.has_fill && (inside_z != z || inside_y != y)) {
      fill(out, end - start);
      return;
    }
    const std::byte* row = in.data + inside_z * in.strides[0] + inside_y * in.strides[1];
    for (int64_t x = start, count = 1; x < end; x += count, out += count * patch_.pixel_bytes) {
      const int64_t inside_x = std::clamp<int64_t>(x, 0, in.shape[2] - 1);
      count = inside_x == x && is_dense_ ? std::min(end, in.shape[2]) - x : 1;
      if (task_.has_fill && inside_x != x) {
        fill(out, count);
      } else {
        copy(row + inside_x * in.strides[2], out, count);
      }
    }
  }

 private:
  void fill(std::byte* out, int64_t pixels) const {
    repeat_element(out, fill_, element_bytes_, pixels * patch_.channels);
  }

  void copy(const std::byte* in, std::byte* out, int64_t pixels) const {
    if (patch_.dtype == task_.in.dtype) {
      std::memcpy(out, in, pixels * patch_.pixel_bytes);
    } else {
      to_float(in, task_.in.dtype, reinterpret_cast<float*>(out), pixels * patch_.channels);
    }
  }

  const WarpTask& task_;
  const WarpPatch& patch_;
  uint64_t fill_;
  int64_t element_bytes_;
  bool is_dense_;
};

}  // namespace

WarpPatch::WarpPatch(const WarpTask& task, const Box& out)
    : box(task.map.footprint(out)),
      dtype(patch_dtype(task)),
      channels(task.in.shape[3]),
      pixel_bytes(channels * size_of(dtype)) {
  for (int axis = 0; axis < 3; ++axis) {
    const int64_t taps = task.map.blends(axis) ? 2 : 1;
    const int64_t least = std::clamp(box.start[axis], -taps, task.in.shape[axis]);
    const int64_t most = std::clamp(box.end(axis) - taps, -taps, task.in.shape[axis]);
    box.start[axis] = least;
    box.shape[axis] = most - least + taps;
  }
}

double WarpPatch::size_bytes() const {
  auto bytes = static_cast<double>(pixel_bytes);
  for (const int64_t extent : box.shape) {
    bytes *= static_cast<double>(extent);
  }
  return bytes;
}

void WarpPatch::load(const WarpTask& task, Scratchpad& scratchpad) {
  int64_t bytes = pixel_bytes;
  for (int axis = 2; axis >= 0; --axis) {
    strides[axis] = static_cast<int32_t>(bytes);
    last[axis] = static_cast<int32_t>(box.shape[axis] - (task.map.blends(axis) ? 2 : 1));
    bytes *= box.shape[axis];
  }
  std::byte* out = scratchpad.allocate_bytes(bytes + kSlack);
  data = out;
  const PatchWriter writer(task, *this);
  for (int64_t z = box.start[0]; z < box.end(0); ++z) {
    for (int64_t y = box.start[1]; y < box.end(1); ++y, out += strides[1]) {
      writer.write_row(z, y, out);
    }
  }
  std::memset(out, 0, kSlack);
}

void repeat_element(std::byte* out, uint64_t value, int64_t size, int64_t count) {
  if (size == 1 || value == 0) {
    std::memset(out, static_cast<uint8_t>(value), count * size);
  } else if (size == 2) {
    repeat_word<uint16_t>(out, value, count);
  } else if (size == 4) {
    repeat_word<uint32_t>(out, value, count);
  } else {
    repeat_word<uint64_t>(out, value, count);
  }
}

}  // namespace stoker::kernels
