#include <stoker/operators/readers/shards/feature_spec.h>

#include <stoker/core/strings.h>
#include <stoker/operators/storage/extent.h>

#include <algorithm>

namespace stoker::operators {
namespace {

using FeatureKind = ExampleFeature::Kind;

constexpr int64_t kMostFeatureValues = int64_t{1} << 31;

}  // namespace

FeatureSpec::FeatureSpec(const std::string& text) {
  const size_t colon = text.rfind(':');
  const size_t open = text.rfind('[');
  const size_t close = text.rfind(']');
  const auto check = [&](bool condition) {
    require(condition, "the feature ", excerpt(text),
            " must be a name, a colon, \"string\", \"int64\" or \"float32\", up to 7 positive "
            "extents in square brackets, of which the first may be -1, and perhaps \"=\" and a "
            "number");
  };
  check(colon < open && open < close && close != std::string::npos);
  const std::string_view whole = text;
  name_ = whole.substr(0, colon);
  for (const FeatureKind kind : {FeatureKind::Bytes, FeatureKind::Float, FeatureKind::Int64}) {
    kind_ = to_string(kind) == whole.substr(colon + 1, open - colon - 1) ? kind : kind_;
  }
  check(kind_ != FeatureKind::None);
  if (close > open + 1) {
    for (const std::string_view field : split_text(whole.substr(open + 1, close - open - 1), ',')) {
      const int64_t extent = parse_number<int64_t>(trim_text(field)).value_or(0);
      is_list_ = is_list_ || (extent == -1 && shape_.rank() == 0);
      check(shape_.rank() < kMaxRank - 1 &&
            ((extent == -1 && shape_.rank() == 0) ||
             (extent > 0 && extent <= kMostFeatureValues / per_row_)));
      per_row_ *= std::abs(extent);
      shape_.push_back(extent);
    }
  }
  if (const std::string_view rest = whole.substr(close + 1); !rest.empty()) {
    default_integer_ = parse_number<int64_t>(rest.substr(1));
    default_float_ = parse_number<float>(rest.substr(1));
    check(rest[0] == '=' && (kind_ == FeatureKind::Int64 ? default_integer_.has_value()
                                                         : default_float_.has_value()));
  }
}

TensorSpec FeatureSpec::tensor_spec() const {
  Shape shape = is_one_string() ? Shape{} : shape_;
  if (shape.rank() > 0) {
    shape[0] = kUnknownExtent;
  }
  if (kind_ == FeatureKind::Bytes) {
    shape.push_back(kUnknownExtent);
    return {DType::UInt8, shape};
  }
  return {kind_ == FeatureKind::Float ? DType::Float32 : DType::Int64, shape};
}

Shape FeatureSpec::shape_for(int64_t count) const {
  Shape shape = shape_;
  if (is_list_ ? count % per_row_ != 0 : count != per_row_ && (count > 0 || shape.rank() == 0)) {
    throw DataError("the feature ", excerpt(name_), " has ", count, " values, but the shape in ",
                    "'features' needs ", is_list_ ? "a multiple of " : "", per_row_,
                    "; correct it, or use VarLenFeature");
  }
  if (is_list_ || count == 0) {
    shape[0] = count / per_row_;
  }
  return shape;
}

template <class T>
void FeatureSpec::write_numbers(std::vector<T> values, std::optional<T> fallback, Sample& sample,
                                int output) const {
  if (values.empty() && shape_.rank() == 0 && fallback) {
    values.push_back(*fallback);
  }
  const TensorView out = sample.output(output, shape_for(std::ssize(values)));
  std::ranges::copy(values, out.values<T>().begin());
}

void FeatureSpec::write_strings(const std::vector<std::string_view>& values, Sample& sample,
                                int output) const {
  if (is_one_string() && values.size() <= 1) {
    const std::string_view text = values.empty() ? "" : values[0];
    sample.output_constant(
        output,
        {reinterpret_cast<const std::byte*>(text.data()), DType::UInt8, {std::ssize(text)}});
    return;
  }
  Shape shape = shape_for(std::ssize(values));
  const auto longest = static_cast<int64_t>(
      values.empty() ? 0 : std::ranges::max(values, {}, &std::string_view::size).size());
  if (longest * std::ssize(values) > kMaxSampleBytes) {
    throw DataError("the strings of the feature ", excerpt(name_), " would take more than ",
                    kMaxSampleBytes >> 30, " GiB when padded to the longest, which is the limit");
  }
  shape.push_back(longest);
  const std::span<std::byte> rows = sample.output(output, shape).bytes();
  std::ranges::fill(rows, std::byte{0});
  for (size_t row = 0; row < values.size(); ++row) {
    std::ranges::copy(std::as_bytes(std::span(values[row])), rows.subspan(row * longest).begin());
  }
}

void FeatureSpec::write(const ExampleFeature& feature, Sample& sample, int output) const {
  if (feature.kind != kind_ && feature.kind != FeatureKind::None) {
    throw DataError("the feature ", excerpt(name_), " holds ", feature.kind,
                    ", but 'features' says ", kind_, "; use tfrecord.", feature.kind);
  }
  if (kind_ == FeatureKind::Bytes) {
    write_strings(feature.strings(), sample, output);
  } else if (kind_ == FeatureKind::Float) {
    write_numbers(feature.floats(), default_float_, sample, output);
  } else {
    write_numbers(feature.integers(), default_integer_, sample, output);
  }
}

}  // namespace stoker::operators
