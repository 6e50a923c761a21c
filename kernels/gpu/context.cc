#include <stoker/core/rounding.h>
#include <stoker/kernels/gpu/context.h>

#include <bit>

namespace stoker {
namespace {

constexpr size_t kLeastStagingBytes = size_t{256} << 10;

}  // namespace

void GpuFaults::check() const {
  for (int64_t task = 0; task < count; ++task) {
    if (words()[task] != 0) {
      raise(task, words()[task]);
    }
  }
}

GpuContext::Turn::Turn(GpuContext& gpu)
    : gpu_(gpu),
      lock_(gpu.mutex_),
      device_scope_(gpu.scratchpad_),
      host_scope_(gpu.host_scratchpad_) {}

GpuContext::Turn::~Turn() { gpu_.end_turn(); }

GpuContext::GpuContext(int device_index, Pooling pooling)
    : hardware_(GpuDevice::at(device_index)),
      stream_(hardware_.make_stream()),
      device_buffers_(device_pool(hardware_, stream_, pooling)),
      pinned_buffers_(pinned_pool(hardware_, stream_, pooling)),
      scratch_buffers_(device_pool(hardware_, stream_, pooling)),
      scratchpad_(scratch_buffers_),
      staging_chunk_bytes_(kLeastStagingBytes) {}

void GpuContext::age() const {
  for (const BufferPool* pool : {&device_buffers_, &pinned_buffers_, &scratch_buffers_}) {
    pool->age();
  }
}

void GpuContext::stop_caching() const {
  for (const BufferPool* pool : {&device_buffers_, &pinned_buffers_, &scratch_buffers_}) {
    pool->stop_caching();
  }
}

void GpuContext::launch(const void* kernel, const LaunchShape& shape, void** arguments) {
  if (shape.blocks > 0) {
    send_staged();
    hardware_.launch(*stream_, kernel, shape, arguments);
  }
}

void GpuContext::copy(void* to, const void* from, size_t bytes) {
  if (bytes > 0) {
    send_staged();
    hardware_.copy(*stream_, to, from, bytes);
  }
}

uint64_t* GpuContext::fault_words(int64_t tasks, GpuFaults::Raise raise) {
  const Staged<uint64_t> words = stage<uint64_t>(tasks);
  std::ranges::fill(words.host, 0);
  faults_.emplace_back(words.device, GpuFaults{nullptr, tasks, std::move(raise)});
  return words.device;
}

std::vector<GpuFaults> GpuContext::take_faults() {
  std::vector<GpuFaults> taken;
  for (auto& [words, faults] : std::exchange(faults_, {})) {
    const size_t bytes = faults.count * sizeof(uint64_t);
    faults.memory = pinned_buffers_.acquire(bytes);
    copy(faults.memory.get(), words, bytes);
    taken.push_back(std::move(faults));
  }
  return taken;
}

void GpuContext::drain() const noexcept {
  try {
    record()->wait();
  } catch (...) {  // NOLINT(bugprone-empty-catch): after a failure of CUDA's, nothing is running.
  }
}

GpuContext::Staged<std::byte> GpuContext::stage_bytes(size_t bytes) {
  const bool is_exact = scratch_buffers_.is_pass_through();
  if (is_exact || staging_.empty() ||
      round_up(staging_.back().used, kStagingAlignment) + bytes > staging_.back().size) {
    const size_t least = staging_.empty() ? staging_chunk_bytes_ : 2 * staging_.back().size;
    const size_t size = is_exact ? bytes : std::max(bytes, least);
    staging_.push_back({pinned_buffers_.acquire(size), scratch_buffers_.acquire(size), size});
  }
  StagingChunk& chunk = staging_.back();
  const size_t start = round_up(chunk.used, kStagingAlignment);
  chunk.used = start + bytes;
  return {{chunk.pinned.get() + start, bytes}, chunk.device.get() + start};
}

void GpuContext::send_staged() {
  for (StagingChunk& chunk : staging_) {
    if (chunk.sent < chunk.used) {
      hardware_.copy(*stream_, chunk.device.get() + chunk.sent, chunk.pinned.get() + chunk.sent,
                     chunk.used - chunk.sent);
      chunk.sent = chunk.used;
    }
  }
}

void GpuContext::end_turn() {
  size_t used = 0;
  for (const StagingChunk& chunk : staging_) {
    used += chunk.used;
  }
  // So that a turn like this one fits in one chunk, and an outsized one is forgotten.
  if (used > staging_chunk_bytes_ || (used > 0 && used < staging_chunk_bytes_ / 16)) {
    staging_chunk_bytes_ = std::max(kLeastStagingBytes, std::bit_ceil(used + used / 4));
  }
  staging_.clear();
  faults_.clear();
}

}  // namespace stoker
