#include <stoker/core/rounding.h>
#include <stoker/kernels/normalize/gpu_apply.h>

#include <numeric>

namespace stoker::kernels {
namespace {

constexpr int64_t kWarp = 32;
constexpr int64_t kCacheLine = 128;

struct Piece {
  const std::byte* in;
  std::byte* out;
  int64_t first_group;
  Segments segments;

  int64_t size() const { return segments.count * segments.rows * segments.columns; }

  // Takes in the next piece if it only adds segments or rows, so that small samples share blocks.
  bool absorb(const Piece& next, int64_t in_bytes, int64_t out_bytes) {
    if (next.in != in + size() * in_bytes || next.out != out + size() * out_bytes ||
        next.segments.columns != segments.columns || segments.outer_axes != nullptr ||
        next.segments.outer_axes != nullptr || size() + next.size() > INT32_MAX) {
      return false;
    }
    if (next.first_group == first_group && segments.count == 1 && next.segments.count == 1) {
      segments.rows += next.segments.rows;
      return true;
    }
    if (next.first_group == first_group + segments.count * segments.columns &&
        next.segments.rows == segments.rows) {
      segments.count += next.segments.count;
      return true;
    }
    return false;
  }
};

ApplyRun plan_run(const Piece& piece, int64_t out_bytes) {
  const Segments& segments = piece.segments;
  const int64_t period = segments.columns / std::gcd(segments.columns, ApplyRun::kPacketElements);
  const bool keeps_columns = period <= ApplyRun::kThreads;
  int64_t team = keeps_columns ? std::lcm(period, kWarp) : kWarp;
  if (ApplyRun::kThreads % team != 0) {
    team = ApplyRun::kThreads / period * period;
  }
  return {piece.in,
          piece.out,
          piece.first_group,
          segments.outer_axes,
          static_cast<uint32_t>(piece.size()),
          FastDivisor(segments.rows * segments.columns),
          FastDivisor(segments.columns),
          static_cast<uint16_t>(team),
          static_cast<uint8_t>(reinterpret_cast<uintptr_t>(piece.out) % kCacheLine / out_bytes),
          keeps_columns};
}

}  // namespace

GpuApply::GpuApply(GpuContext& gpu, std::span<const ApplyJob> jobs, DType out_dtype)
    : gpu_(gpu), in_dtype_(jobs[0].in->dtype), out_dtype_(out_dtype) {
  const int64_t in_bytes = size_of(in_dtype_);
  const int64_t out_bytes = size_of(out_dtype);
  std::vector<Piece> pieces;
  for (const ApplyJob& job : jobs) {
    if (std::ranges::count(job.in->shape, 0) > 0) {
      continue;
    }
    const ReducePlan plan(job.in->shape, *job.kept);
    if (plan.size > INT32_MAX) {
      check_gpu_sample_size(job.in->shape);
    }
    const Piece piece{job.in->data, job.out, job.first_group, find_segments(gpu, plan)};
    if (pieces.empty() || !pieces.back().absorb(piece, in_bytes, out_bytes)) {
      pieces.push_back(piece);
    }
  }

  const GpuContext::Staged<ApplyRun> runs = gpu.stage<ApplyRun>(std::ssize(pieces));
  std::vector<int64_t> tiles(pieces.size());
  for (size_t index = 0; index < pieces.size(); ++index) {
    const ApplyRun run = plan_run(pieces[index], out_bytes);
    runs.host[index] = run;
    tiles[index] = divide_up(run.size + run.lead, run.tile_size());
  }
  runs_ = runs.device;
  tiles_.emplace(gpu, tiles);
}

}  // namespace stoker::kernels
