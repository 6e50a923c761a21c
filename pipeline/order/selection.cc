#include <stoker/core/hash.h>
#include <stoker/core/permutation.h>
#include <stoker/pipeline/order/sampler_parts.h>

#include <algorithm>
#include <cmath>

namespace stoker {
namespace {

class InOrder final : public Sampler {
 public:
  explicit InOrder(int64_t size) : size_(size) {}

  int64_t length() const override { return size_; }
  int64_t index_at(int64_t /*epoch*/, int64_t position) const override { return position; }
  bool interleaves_shards() const override { return false; }
  uint64_t fingerprint() const override { return derive_key(size_, "in order"); }

 private:
  int64_t size_;
};

class Listed final : public Sampler {
 public:
  explicit Listed(std::vector<int64_t> indices)
      : indices_(std::move(indices)),
        fingerprint_(derive_key_from_all(derive_key(0, "listed"), indices_)) {}

  int64_t length() const override { return std::ssize(indices_); }
  int64_t index_at(int64_t /*epoch*/, int64_t position) const override {
    return indices_[position];
  }
  bool interleaves_shards() const override { return true; }
  uint64_t fingerprint() const override { return fingerprint_; }

 private:
  std::vector<int64_t> indices_;
  uint64_t fingerprint_;
};

/// One stretch of a permutation that is the same for all parts of a split.
class Part final : public Sampler {
 public:
  Part(SamplerPtr whole, int64_t start, int64_t end, int64_t seed)
      : whole_(std::move(whole)),
        permutation_(whole_->length(), derive_key(seed, "split")),
        start_(start),
        end_(end),
        seed_(seed) {}

  int64_t length() const override { return end_ - start_; }
  int64_t index_at(int64_t /*epoch*/, int64_t position) const override {
    return whole_->index_at(0, permutation_[start_ + position]);
  }
  bool interleaves_shards() const override { return true; }
  uint64_t fingerprint() const override {
    return derive_key_from_all(derive_key(whole_->fingerprint(), "split"), {{start_, end_, seed_}});
  }

 private:
  SamplerPtr whole_;
  Permutation permutation_;
  int64_t start_;
  int64_t end_;
  int64_t seed_;
};

void check_distinct(std::vector<int64_t> indices) {
  std::ranges::sort(indices);
  const auto repeated = std::ranges::adjacent_find(indices);
  if (repeated != indices.end()) {
    throw ArgumentError("'indices' has ", *repeated,
                        " more than once, so it could fall in two parts of 'split'; list it once");
  }
}

SamplerPtr whole_selection(int64_t size, const ReaderArguments& arguments) {
  if (!arguments.indices) {
    return std::make_shared<InOrder>(size);
  }
  require(arguments.indices->shape().volume() > 0, "'indices' is empty; give at least one");
  std::vector<int64_t> indices = read_integers("indices", *arguments.indices, size - 1);
  if (arguments.split) {
    check_distinct(indices);
  }
  return std::make_shared<Listed>(std::move(indices));
}

int64_t cut_at(double fraction, int64_t count) {
  const double cut = std::round(fraction * static_cast<double>(count));
  return cut < static_cast<double>(count) ? static_cast<int64_t>(cut) : count;
}

}  // namespace

SamplerPtr in_stored_order(const Sampler& selection) {
  std::vector<int64_t> indices(selection.length());
  for (int64_t position = 0; position < selection.length(); ++position) {
    indices[position] = selection.index_at(0, position);
  }
  std::ranges::sort(indices);
  return std::make_shared<Listed>(std::move(indices));
}

SamplerPtr select_samples(int64_t size, const ReaderArguments& arguments) {
  SamplerPtr whole = whole_selection(size, arguments);
  if (!arguments.split) {
    return whole;
  }
  const int64_t start = cut_at(arguments.split->front(), whole->length());
  const int64_t end = cut_at(arguments.split->back(), whole->length());
  require(start < end, "the 'split' ", *arguments.split, " holds none of the ", whole->length(),
          " samples; widen it");
  return std::make_shared<Part>(std::move(whole), start, end, arguments.split_seed.value_or(0));
}

}  // namespace stoker
