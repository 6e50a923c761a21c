#include <stoker/pipeline/constant.h>
#include <stoker/pipeline/executor/parcel.h>

#include <algorithm>
#include <limits>

namespace stoker {
namespace {

void check_parcel(bool is_intact) {
  if (!is_intact) {
    throw Error("a message between the trainer and an actor is damaged; install the same build of ",
                "Stoker on every node");
  }
}

std::string_view bytes_of_part(const TensorList& parcel, int part) {
  check_parcel(part < parcel.size() && !parcel.device().is_gpu());
  const ConstTensorView view = parcel[part].view();
  return {reinterpret_cast<const char*>(view.data), static_cast<size_t>(view.size_bytes())};
}

/// What the header says of a sample, besides its shape.
struct SampleNote {
  /// Its place among the samples that were sent.
  size_t original = 0;
  bool is_read_only = false;
  SourceInfo source;
};

}  // namespace

void ParcelWriter::number(int64_t value) {
  header_.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

void ParcelWriter::text(std::string_view value) {
  numbers(value.size());
  header_.append(value);
}

void ParcelWriter::batch(const TensorList& list) {
  numbers(list.size());
  if (list.size() == 0) {
    return;
  }
  text(to_string(list.dtype()));
  text(list.layout().names());
  numbers(list.rank());
  std::vector<Tensor> originals;
  for (const Tensor& sample : list) {
    const bool is_repeat = !originals.empty() && sample.memory() == originals.back().memory() &&
                           sample.shape() == originals.back().shape();
    numbers(is_repeat);
    if (!is_repeat) {
      std::ranges::for_each(sample.shape(), [&](int64_t extent) { number(extent); });
      originals.push_back(sample);
    }
    numbers(sample.is_read_only(), sample.source() != nullptr);
    if (sample.source()) {
      text(*sample.source());
    }
  }
  TensorList sent = TensorList(std::move(originals)).to(Device{});
  if (!sent.is_contiguous()) {
    sent = sent.clone(pool_);
  }
  parts_.push_back(sent[0].alias(0, DType::UInt8, {sent.size_bytes()}, {}));
}

TensorList ParcelWriter::finish() && {
  parts_[0] = Tensor::copy_of(
      {reinterpret_cast<const std::byte*>(header_.data()), DType::UInt8, {std::ssize(header_)}});
  return TensorList(std::move(parts_));
}

ParcelReader::ParcelReader(TensorList parcel)
    : parcel_(std::move(parcel)), header_(bytes_of_part(parcel_, 0)) {}

std::string_view ParcelReader::take(size_t bytes) {
  check_parcel(bytes <= header_.size());
  const std::string_view taken = header_.substr(0, bytes);
  header_.remove_prefix(bytes);
  return taken;
}

int64_t ParcelReader::number() {
  int64_t value = 0;
  std::ranges::copy(take(sizeof(value)), reinterpret_cast<char*>(&value));
  return value;
}

int ParcelReader::count(int64_t most) {
  const int64_t value = number();
  check_parcel(value >= 0 && value <= std::min<int64_t>(most, std::numeric_limits<int>::max()));
  return static_cast<int>(value);
}

std::string ParcelReader::text() { return std::string(take(number())); }

std::vector<Tensor> ParcelReader::batch(Allocate allocate) {
  std::vector<SampleNote> notes(count(std::ssize(header_)));
  if (notes.empty()) {
    return {};
  }
  DType dtype{};
  read_constant(text(), dtype);
  const Layout layout(text());
  const int rank = count(kMaxRank);
  std::vector<Shape> shapes;
  for (SampleNote& note : notes) {
    if (count(shapes.empty() ? 0 : 1) == 0) {
      std::ranges::generate(shapes.emplace_back(Shape::filled(rank, 0)), [&] { return number(); });
    }
    note.original = shapes.size() - 1;
    note.is_read_only = number() != 0;
    note.source = number() != 0 ? std::make_shared<const std::string>(text()) : nullptr;
  }

  std::string_view elements = bytes_of_part(parcel_, next_part_++);
  check_parcel(Shape{total_volume(shapes), size_of(dtype)}.volume() == std::ssize(elements));
  const std::vector<Tensor> originals = allocate(dtype, shapes, layout);
  for (const Tensor& sample : originals) {
    const TensorView view = sample.mutable_view();
    std::copy_n(elements.begin(), view.size_bytes(), reinterpret_cast<char*>(view.data));
    elements.remove_prefix(view.size_bytes());
  }
  std::vector<Tensor> samples;
  samples.reserve(notes.size());
  for (SampleNote& note : notes) {
    Tensor& sample = samples.emplace_back(originals[note.original]);
    sample.set_source(std::move(note.source));
    if (note.is_read_only) {
      sample.set_read_only();
    }
  }
  return samples;
}

}  // namespace stoker
