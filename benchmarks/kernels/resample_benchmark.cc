// Each iteration includes setting up the geometry and the filters, as an operator must.

#include <stoker/core/random.h>
#include <stoker/kernels/resample/resample.h>

#include <benchmark/benchmark.h>

namespace stoker::kernels {
namespace {

struct Job {
  Shape in = {375, 500, 3};  // Channels come last.
  Shape out = {224, 224};
  Interp filter = Interp::Linear;
  DType in_dtype = DType::UInt8;
  DType out_dtype = DType::UInt8;
  int64_t centre_crop = 0;
};

void resize(benchmark::State& state, const Job& job) {
  Scratchpad memory;
  const TensorView in = memory.tensor(job.in_dtype, job.in);
  Rng rng(0, 0);
  for (int64_t i = 0, size = in.size(); i < size; ++i) {
    in.set(i, rng.next_u32() % 256);
  }

  std::array<ResampleAxis, Resampling::kMaxAxes> axes;
  const int count = job.out.rank();
  Box box = Box::whole(job.in);
  for (int i = 0; i < count; ++i) {
    axes[i] = {job.in[i], job.out[i], 0, static_cast<float>(job.in[i]), job.filter};
    box.shape[i] = job.centre_crop > 0 ? job.centre_crop : job.out[i];
    box.start[i] = (job.out[i] - box.shape[i]) / 2;
  }
  const TensorView out = memory.tensor(job.out_dtype, box.shape);

  CpuContext cpu;
  for ([[maybe_unused]] auto iteration : state) {
    const Resampling resampling(job.in, 0, std::span(axes).first(count));
    run(cpu, ResampleTask{&resampling, box, StridedView(in).crop(resampling.input_box(box)), out});
    benchmark::ClobberMemory();
  }
}

constexpr DType kFloat = DType::Float32;

[[maybe_unused]] const bool kRegistered = [] {
  const std::pair<const char*, Job> jobs[] = {
      {"whole_image", {}},
      {"typical_random_crop", {.in = {270, 300, 3}}},
      {"small_random_crop", {.in = {120, 140, 3}}},
      {"shorter_256_centre_224", {.out = {256, 341}, .centre_crop = 224}},
      {"nearest", {.filter = Interp::Nearest}},
      {"cubic", {.filter = Interp::Cubic}},
      {"lanczos3", {.filter = Interp::Lanczos3}},
      {"1_channel", {.in = {375, 500, 1}}},
      {"4_channels", {.in = {375, 500, 4}}},
      {"13_channels", {.in = {375, 500, 13}}},
      {"to_float", {.out_dtype = kFloat}},
      {"float", {.in_dtype = kFloat, .out_dtype = kFloat}},
      {"uint16", {.in_dtype = DType::UInt16, .out_dtype = DType::UInt16}},
      {"thumbnail", {.in = {32, 32, 3}, .out = {40, 40}}},
      {"full_hd_to_720", {.in = {1080, 1920, 3}, .out = {720, 1280}}},
      {"12_megapixels", {.in = {3000, 4000, 3}}},
      {"volume",
       {.in = {128, 128, 128, 1}, .out = {96, 96, 96}, .in_dtype = kFloat, .out_dtype = kFloat}},
  };
  for (const auto& [name, job] : jobs) {
    benchmark::RegisterBenchmark(concat("resample/", name).c_str(), resize, job)
        ->Unit(benchmark::kMicrosecond);
  }
  return true;
}();

}  // namespace
}  // namespace stoker::kernels
