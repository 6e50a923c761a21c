#include "shared_batch.h"

#include <stoker/pipeline/object_layout.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <new>
#include <system_error>
#include <utility>

namespace stoker::python {
namespace {

constexpr size_t kFirstBytes = size_t{1} << 16;
constexpr int kSmallBatchesBeforeShrinking = 8;
constexpr std::string_view kPickledEmptyList = "].";

/// Comes before the elements of each output of each sample.
struct Record {
  Shape shape;
  Layout layout;
  DType dtype = DType::Int64;
  bool is_empty_list = false;
  size_t bytes = 0;

  size_t stride() const {
    return sizeof(Record) + (bytes + alignof(Record) - 1) / alignof(Record) * alignof(Record);
  }
  bool is_object() const { return layout.names() == kObjectLayout; }
};

std::string last_failure() { return std::generic_category().message(errno); }

std::string describe(const Record& record) {
  if (record.is_object()) {
    return "a Python object";
  }
  return concat(record.dtype, " of shape ", record.shape,
                record.layout.empty() ? "" : concat(" and layout ", record.layout));
}

TensorList copy_output(std::span<const Record* const> records, int output, const BufferPool& pool) {
  const auto typed = std::ranges::find(records, false, &Record::is_empty_list);
  const Record& model = typed == records.end() ? *records.front() : **typed;
  std::vector<Shape> shapes;
  shapes.reserve(records.size());
  for (const Record* record : records) {
    const bool is_alike = record->is_empty_list
                              ? model.shape.rank() > 0
                              : record->dtype == model.dtype && record->layout == model.layout &&
                                    record->shape.rank() == model.shape.rank();
    if (!is_alike) {
      throw ArgumentError("output ", output, " is ", describe(model), " in one sample and ",
                          describe(*record), " in another; ",
                          model.is_object() || record->is_object()
                              ? "return numbers in all, or objects in all"
                              : "give all samples one dtype and one number of axes");
    }
    if (record->is_empty_list) {
      const auto extent = model.is_object() ? std::ssize(kPickledEmptyList) : 0;
      shapes.push_back(Shape::filled(model.shape.rank(), extent));
    } else {
      shapes.push_back(record->shape);
    }
  }

  TensorList list = TensorList::allocate(model.dtype, shapes, model.layout, pool);
  for (int index = 0; index < list.size(); ++index) {
    const Record* record = records[index];
    if (record->bytes > 0) {
      std::memcpy(list[index].memory().get(), record + 1, record->bytes);
    } else if (model.is_object() && record->is_empty_list) {
      std::memcpy(list[index].memory().get(), kPickledEmptyList.data(), kPickledEmptyList.size());
    }
  }
  return list;
}

}  // namespace

struct SharedBatch::Header {
  size_t samples_end;
  size_t message_bytes;
  int64_t finished_count;
  bool is_cut;
};

SharedBatch::SharedBatch(int descriptor) : descriptor_(descriptor), end_(sizeof(Header)) {
  try {
    reserve(kFirstBytes);
  } catch (...) {
    if (descriptor_ >= 0) {
      close(descriptor_);
    }
    throw;
  }
}

SharedBatch::~SharedBatch() {
  munmap(memory_, mapped_);
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

void SharedBatch::clear() {
  // What only an outsized batch needed goes back to the system.
  const size_t kept = std::bit_ceil(std::max(kFirstBytes, 2 * end_));
  most_written_ = std::max(most_written_, end_);
  small_batches_ = most_written_ > kept ? small_batches_ + 1 : 0;
  if (small_batches_ == kSmallBatchesBeforeShrinking) {
    madvise(memory_ + kept, mapped_ - kept, descriptor_ < 0 ? MADV_DONTNEED : MADV_REMOVE);
    most_written_ = 0;
  }
  end_ = sizeof(Header);
  header().samples_end = end_;
  header().message_bytes = 0;
  header().is_cut = false;
  std::atomic_ref(header().finished_count).store(0, std::memory_order_relaxed);
}

std::byte* SharedBatch::append(DType dtype, const Shape& shape, const Layout& layout) {
  require(shape.rank() <= kMaxRank, "an array has ", shape.rank(), " axes, but at most ", kMaxRank,
          " are supported");
  const Record record{shape, layout, dtype, false,
                      static_cast<size_t>(shape.volume() * size_of(dtype))};
  reserve(end_ + record.stride());
  std::byte* const place = memory_ + std::exchange(end_, end_ + record.stride());
  new (place) Record(record);
  return place + sizeof(Record);
}

void SharedBatch::append_empty_list() {
  reinterpret_cast<Record*>(append(DType::Int64, {0}, {}) - sizeof(Record))->is_empty_list = true;
}

void SharedBatch::finish_sample() {
  header().samples_end = end_;
  std::atomic_ref(header().finished_count).store(finished_count() + 1, std::memory_order_relaxed);
}

void SharedBatch::abandon_sample() { end_ = header().samples_end; }

void SharedBatch::set_message(std::string_view message) {
  const size_t start = header().samples_end;
  reserve(start + message.size());
  std::memcpy(memory_ + start, message.data(), message.size());
  header().message_bytes = message.size();
}

std::string_view SharedBatch::message() {
  const size_t start = header().samples_end;
  const size_t bytes = header().message_bytes;
  map(start + bytes);
  return {reinterpret_cast<const char*>(memory_ + start), bytes};
}

void SharedBatch::cut() { header().is_cut = true; }

bool SharedBatch::is_cut() { return header().is_cut; }

int64_t SharedBatch::finished_count() {
  return std::atomic_ref(header().finished_count).load(std::memory_order_relaxed);
}

void SharedBatch::discard() const {
  // Unlike closing it, this reaches the copies that unrelated forks have inherited.
  [[maybe_unused]] const int status = ftruncate(descriptor_, 0);
}

std::vector<TensorList> SharedBatch::gather(std::span<SharedBatch* const> parts, int output_count,
                                            const BufferPool& pool) {
  std::vector<std::vector<const Record*>> outputs(output_count);
  for (SharedBatch* part : parts) {
    const size_t end = part->header().samples_end;
    part->map(end);
    for (size_t offset = sizeof(Header), number = 0; offset < end; ++number) {
      const auto* record = reinterpret_cast<const Record*>(part->memory_ + offset);
      outputs[number % outputs.size()].push_back(record);
      offset += record->stride();
    }
  }
  pool.age();
  std::vector<TensorList> lists;
  for (int output = 0; output < output_count && !outputs[output].empty(); ++output) {
    lists.push_back(copy_output(outputs[output], output, pool));
  }
  return lists;
}

void SharedBatch::map(size_t bytes) {
  if (bytes <= mapped_) {
    return;
  }
  const size_t size = std::bit_ceil(bytes);
  const int flags = descriptor_ < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
  void* const memory = memory_ == nullptr
                           ? mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, descriptor_, 0)
                           : mremap(memory_, mapped_, size, MREMAP_MAYMOVE);
  if (memory == MAP_FAILED) {
    throw OutOfMemoryError("cannot map ", size, " bytes for a batch: ", last_failure());
  }
  memory_ = static_cast<std::byte*>(memory);
  mapped_ = size;
}

void SharedBatch::reserve(size_t bytes) {
  if (bytes <= mapped_) {
    return;
  }
  if (descriptor_ >= 0) {
    // The other process may have extended it further already.
    struct stat status{};
    const auto size = static_cast<off_t>(std::bit_ceil(bytes));
    if (fstat(descriptor_, &status) != 0 ||
        (status.st_size < size && ftruncate(descriptor_, size) != 0)) {
      throw OutOfMemoryError("cannot share ", size, " bytes for a batch: ", last_failure());
    }
  }
  map(bytes);
}

}  // namespace stoker::python
