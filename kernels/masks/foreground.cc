#include <stoker/kernels/masks/foreground.h>

#include <stoker/core/rounding.h>
#include <stoker/kernels/convert/convert.h>

namespace stoker::kernels {
namespace {

constexpr int64_t kCountedTile = 1024;
// A guess costs about as much as counting this many elements.
constexpr int64_t kElementsPerGuess = 4096;

/// The values of `T` that lie between two doubles.
template <class T>
struct ValueRange {
  ValueRange(double from, double to) : least(convert<T>(from)), most(convert<T>(to)) {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::integral<T>) {
      least = convert<T>(std::ceil(from));
      most = convert<T>(std::floor(to));
      if (from > Limits::max() || to < Limits::min()) {
        least = Limits::max();
        most = Limits::min();
      }
    } else {
      least = least < from ? std::nextafter(least, Limits::infinity()) : least;
      most = most > to ? std::nextafter(most, -Limits::infinity()) : most;
    }
  }

  // Without a branch, so that the compiler vectorizes the count.
  bool contains(T value) const { return (value >= least) & (value <= most); }

  uint16_t count(std::span<const T> values) const {
    std::conditional_t<sizeof(T) == 1, uint16_t, uint32_t> sum = 0;
    for (const T value : values) {
      sum += contains(value) ? 1 : 0;
    }
    return static_cast<uint16_t>(sum);
  }

  T least;
  T most;
};

/// Counts the elements in range as `T`, a tile at a time, and then finds one of them again.
template <class T>
std::optional<int64_t> pick_by_count(Scratchpad& scratchpad, const ConstTensorView& mask,
                                     const ValueRange<T>& range, Rng& rng) {
  const int64_t size = mask.size();
  alignas(64) T converted[kCountedTile];
  const auto tile = [&](int64_t index) {
    const int64_t length = std::min(kCountedTile, size - index * kCountedTile);
    const std::byte* first = mask.data + index * kCountedTile * size_of(mask.dtype);
    if (mask.dtype == dtype_of<T>) {
      return std::span(reinterpret_cast<const T*>(first), length);
    }
    convert(first, mask.dtype, converted, dtype_of<T>, length);
    return std::span<const T>(converted, length);
  };

  const std::span<uint16_t> counts = scratchpad.allocate<uint16_t>(divide_up(size, kCountedTile));
  uint64_t total = 0;
  for (int64_t index = 0; index < std::ssize(counts); ++index) {
    counts[index] = range.count(tile(index));
    total += counts[index];
  }
  if (total == 0) {
    return std::nullopt;
  }
  uint64_t skipped = rng.below(total);
  int64_t index = 0;
  for (; skipped >= counts[index]; ++index) {
    skipped -= counts[index];
  }
  const std::span<const T> values = tile(index);
  const auto is_picked = [&](T value) { return range.contains(value) && skipped-- == 0; };
  return index * kCountedTile + (std::ranges::find_if(values, is_picked) - values.begin());
}

}  // namespace

std::optional<int64_t> pick_in_range(CpuContext& cpu, const ConstTensorView& mask, double least,
                                     double most, Rng& rng) {
  // A guess that hits is uniform too, and unless the foreground is rare one soon does.
  const int64_t size = mask.size();
  for (int64_t guess = 0; guess < size / kElementsPerGuess; ++guess) {
    const auto index = static_cast<int64_t>(rng.below(size));
    if (const auto value = mask.get<double>(index); value >= least && value <= most) {
      return index;
    }
  }
  Scratchpad& scratchpad = cpu.scratchpad();
  const Scratchpad::Scope scope(scratchpad);
  if (mask.dtype == DType::UInt8 || mask.dtype == DType::Bool) {
    return pick_by_count<uint8_t>(scratchpad, mask, {least, most}, rng);
  }
  if (fits_float(mask.dtype)) {
    return pick_by_count<float>(scratchpad, mask, {least, most}, rng);
  }
  if (mask.dtype == DType::Int32) {
    return pick_by_count<int32_t>(scratchpad, mask, {least, most}, rng);
  }
  return pick_by_count<double>(scratchpad, mask, {least, most}, rng);
}

}  // namespace stoker::kernels
