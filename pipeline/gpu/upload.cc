#include <stoker/core/rounding.h>
#include <stoker/pipeline/gpu/gpu_copy.h>
#include <stoker/pipeline/gpu/upload.h>

#include <cstring>

namespace stoker {
namespace {

// What one thread gathers at a time.
constexpr int64_t kPartBytes = int64_t{1} << 20;

/// Whether a sample can share the place of the one before it, as those of a constant do.
bool repeats(const Upload::Item& item, int index) {
  return index > 0 && !item.is_visible &&
         item.batch[index].memory() == item.batch[index - 1].memory() &&
         item.batch[index].shape() == item.batch[index - 1].shape();
}

struct Piece {
  std::byte* to;
  const std::byte* from;
  int64_t bytes;
};

void copy_pieces(CpuContext& cpu, const std::vector<Piece>& pieces, size_t total_bytes) {
  const auto copy = [&](CpuContext& /*context*/, int64_t index) {
    std::memcpy(pieces[index].to, pieces[index].from, pieces[index].bytes);
  };
  if (std::cmp_greater(total_bytes, kPartBytes)) {
    cpu.parallel_for(std::ssize(pieces), copy);
  } else {
    cpu.CpuContext::parallel_for(std::ssize(pieces), copy);
  }
}

}  // namespace

Upload::Upload(const GpuContext& gpu, size_t capacity)
    : pool_(gpu.pinned_buffers()),
      pinned_(capacity > 0 ? pool_.acquire(capacity) : nullptr),
      capacity_(capacity) {}

Buffer Upload::claim(size_t bytes) {
  const size_t room = round_up(bytes, kAlignment);
  size_t start = used_.load();
  do {
    if (!pinned_ || room > capacity_ - start) {
      return nullptr;
    }
  } while (!used_.compare_exchange_weak(start, start + room));
  return {pinned_, pinned_.get() + start};
}

void Upload::gather(CpuContext& cpu, std::vector<Item> items) {
  items_ = std::move(items);
  size_t missing = missing_bytes();
  if (!pinned_ || missing > capacity_ - used_) {
    pinned_ = nullptr;
    used_ = 0;
    missing = missing_bytes();
    capacity_ = capacity_for(missing);
    pinned_ = pool_.acquire(capacity_);
  }
  std::vector<Piece> pieces;
  std::vector<TensorList> gathered;
  for (const Item& item : items_) {
    std::vector<Tensor> samples(item.batch.begin(), item.batch.end());
    size_t end = used_;
    for (int index = 0; index < item.batch.size(); ++index) {
      const Tensor& sample = item.batch[index];
      if (repeats(item, index)) {
        samples[index] = samples[index - 1];
      } else if (!holds(sample)) {
        const int64_t bytes = sample.view().size_bytes();
        samples[index] = sample.moved_to(Buffer(pinned_, pinned_.get() + end), Device{});
        for (int64_t done = 0; done < bytes; done += kPartBytes) {
          pieces.push_back({pinned_.get() + end + done, sample.memory().get() + done,
                            std::min(kPartBytes, bytes - done)});
        }
        end += bytes;
      }
      samples[index].set_source(sample.source());
    }
    used_ = round_up(end, kAlignment);
    gathered.emplace_back(std::move(samples));
  }
  copy_pieces(cpu, pieces, missing);
  for (size_t index = 0; index < items_.size(); ++index) {
    items_[index].batch = std::move(gathered[index]);
  }
}

std::vector<TensorList> Upload::send(GpuContext& gpu) {
  // As large as the pinned buffer, so that its size does not change from batch to batch.
  const Buffer memory = gpu.device_buffers().acquire(capacity_);
  gpu.copy(memory.get(), pinned_.get(), used_);
  std::vector<TensorList> uploaded;
  for (const auto& [batch, is_visible] : items_) {
    std::vector<Tensor> samples;
    samples.reserve(batch.size());
    for (const Tensor& sample : batch) {
      const Buffer place(memory, memory.get() + (sample.memory().get() - pinned_.get()));
      samples.push_back(sample.moved_to(place, gpu.device()));
    }
    TensorList list(std::move(samples));
    // A program that keeps every batch's labels must not thereby keep its images.
    const bool is_minor = std::cmp_less(2 * list.size_bytes(), capacity_);
    const bool is_scattered = list.is_uniform() && !list.is_contiguous();
    uploaded.push_back(is_visible && (is_minor || is_scattered) ? clone_on_gpu(gpu, list) : list);
  }
  items_.clear();
  pinned_ = nullptr;
  return uploaded;
}

bool Upload::holds(const Tensor& sample) const {
  return pinned_ && have_one_owner(sample.memory(), pinned_);
}

size_t Upload::missing_bytes() const {
  size_t total = 0;
  for (const Item& item : items_) {
    for (int index = 0; index < item.batch.size(); ++index) {
      if (!repeats(item, index) && !holds(item.batch[index])) {
        total += item.batch[index].view().size_bytes();
      }
    }
    total = round_up(total, kAlignment);
  }
  return total;
}

}  // namespace stoker
