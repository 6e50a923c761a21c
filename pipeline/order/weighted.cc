#include <stoker/core/hash.h>
#include <stoker/core/random.h>
#include <stoker/pipeline/constant.h>
#include <stoker/pipeline/order/sampler_parts.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

namespace stoker {
namespace {

/// One column of an alias table. Until the table is levelled, `share` is the weight of `index`.
struct Column {
  double share = 0;
  int64_t index = 0;
  /// Drawn instead of `index`, with probability 1 - `share`.
  int64_t alias = 0;
};

/// Vose's method: each column below the mean is filled up from one above it.
void level(std::vector<Column>& columns) {
  double total = 0;
  for (const Column& column : columns) {
    total += column.share;
  }
  std::vector<Column*> low;
  std::vector<Column*> high;
  for (Column& column : columns) {
    column.share *= static_cast<double>(columns.size()) / total;
    (column.share < 1 ? low : high).push_back(&column);
  }
  // A column that rounding leaves over is still its own alias.
  while (!low.empty() && !high.empty()) {
    Column& taker = *low.back();
    Column& giver = *high.back();
    low.pop_back();
    taker.alias = giver.index;
    giver.share = (giver.share + taker.share) - 1;
    if (giver.share < 1) {
      high.pop_back();
      low.push_back(&giver);
    }
  }
}

class Weighted final : public Sampler {
 public:
  Weighted(std::vector<Column> columns, int64_t length, uint64_t key)
      : columns_(std::move(columns)),
        length_(length),
        key_(derive_key(key, "weighted")),
        fingerprint_(derive_key(key_, length)) {
    for (const Column& column : columns_) {
      fingerprint_ =
          derive_key(derive_key(fingerprint_, column.index), std::bit_cast<uint64_t>(column.share));
    }
    level(columns_);
  }

  int64_t length() const override { return length_; }
  int64_t index_at(int64_t epoch, int64_t position) const override {
    Rng rng(derive_key(key_, epoch), position);
    const Column& column = columns_[rng.below(columns_.size())];
    return rng.uniform() < column.share ? column.index : column.alias;
  }
  bool interleaves_shards() const override { return true; }
  uint64_t fingerprint() const override { return fingerprint_; }

 private:
  std::vector<Column> columns_;
  int64_t length_;
  uint64_t key_;
  uint64_t fingerprint_;
};

/// A column for each selected sample that can be drawn. The greatest weight becomes 1, so that no
/// sum overflows.
std::vector<Column> weigh(const Sampler& selection, const std::optional<Tensor>& weights) {
  std::vector<Column> columns;
  columns.reserve(selection.length());
  double greatest = 0;
  for (int64_t position = 0; position < selection.length(); ++position) {
    const int64_t index = selection.index_at(0, position);
    const double weight = weights ? real_at(weights->view(), index) : 1;
    require(std::isfinite(weight) && weight >= 0,
            "'sample_weights' must be finite and not negative, but entry ", index, " is ", weight);
    columns.push_back({weight, index, index});
    greatest = std::max(greatest, weight);
  }
  require(greatest > 0, "'sample_weights' is 0 for every sample that is read; make one positive");
  for (Column& column : columns) {
    column.share /= greatest;
  }
  std::erase_if(columns, [](const Column& column) { return column.share == 0; });
  return columns;
}

void balance(std::vector<Column>& columns, const ReaderArguments& arguments) {
  require(arguments.label_of != nullptr,
          "'balance_classes' needs each sample's class, which this reader does not know; give "
          "'labels' or 'sample_weights'");
  std::unordered_map<int64_t, double> totals;
  for (const Column& column : columns) {
    totals[arguments.label_of(column.index)] += column.share;
  }
  for (Column& column : columns) {
    column.share /= totals[arguments.label_of(column.index)];
  }
}

}  // namespace

SamplerPtr draw_by_weight(const Sampler& selection, int64_t size, const ReaderArguments& arguments,
                          uint64_t key) {
  if (arguments.sample_weights) {
    check_one_per_sample("sample_weights", *arguments.sample_weights, size);
  }
  std::vector<Column> columns = weigh(selection, arguments.sample_weights);
  if (arguments.balance_classes) {
    balance(columns, arguments);
  }
  const int64_t length = arguments.samples_per_epoch.value_or(selection.length());
  return std::make_shared<Weighted>(std::move(columns), length, key);
}

}  // namespace stoker
