#pragma once

#include <stoker/kernels/warp/patch.h>

namespace stoker::kernels {

/// Adjacent pixels of an output row, as evenly spaced positions in a patch.
struct PatchLine {
  static constexpr int64_t kMaxPixels = 256;

  int64_t start[3];
  int64_t step[3];
  int64_t pixels;
};

/// The vectorized loops for one patch. Each writes a line in the patch's dtype, with the bits that
/// `PixelTaps` gives, and may write `WarpPatch::kSlack` bytes more.
struct LineLoops {
  using Loop = void (*)(const WarpPatch& patch, const PatchLine& line, std::byte* out);

  Loop any = nullptr;
  /// For a line that steps one pixel to the right, and stays within the patch's width.
  Loop along_row = nullptr;
};

/// Both are null on a processor without vectors.
LineLoops line_loops(const WarpPatch& patch, const WarpMap& map);

}  // namespace stoker::kernels
