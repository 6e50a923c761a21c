#include <stoker/operators/batch/soft_labels.h>

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/lookup/lookup.h>

#include <cmath>

namespace stoker::operators {

void SoftLabels::validate() const {
  require(!num_classes || (*num_classes >= 2 && *num_classes <= kMaxClasses),
          "'num_classes' must be from 2 to ", kMaxClasses, ", but is ", num_classes.value_or(0));
  require(label_smoothing >= 0 && label_smoothing <= 1,
          "'label_smoothing' must be from 0 to 1, but is ", label_smoothing);
}

TensorSpec SoftLabels::infer_labels(const TensorSpec& labels) const {
  require(labels.rank() <= 1, "a label must be a class number or a vector, but has the shape ",
          labels.shape, "; reshape it");
  const int64_t length = labels.rank() == 0 ? 1 : labels.shape[0];
  if (num_classes) {
    require(length == 1 || length == *num_classes || length == kUnknownExtent, "a label has ",
            length, " values, but must be a class number or have 'num_classes' (", *num_classes,
            ") of them");
    return {DType::Float32, {*num_classes}};
  }
  require(labels.rank() == 1 && (length != 1 || is_floating(labels.dtype)),
          "the labels are class numbers, so give 'num_classes'");
  return {DType::Float32, labels.shape};
}

void SoftLabels::check_label(const ConstTensorView& label, const ConstTensorView& first) const {
  infer_labels({label.dtype, label.shape});
  require(label.shape == first.shape, "the labels of a batch must have one shape, but have ",
          first.shape, " and ", label.shape);
  if (num_classes && label.size() == 1) {
    const auto number = label.get<double>(0);
    if (!(number >= 0 && number < static_cast<double>(*num_classes)) ||
        number != std::floor(number)) {
      kernels::refuse_label(number, *num_classes);
    }
  }
}

TensorView SoftLabels::mixed_label(const ConstTensorView& own, const ConstTensorView& other,
                                   double weight, Scratchpad& storage) const {
  const int64_t classes = num_classes.value_or(own.size());
  const TensorView mixed = storage.tensor(DType::Float32, {classes});
  const std::span<float> out = mixed.values<float>();
  const double floor = label_smoothing / static_cast<double>(std::max<int64_t>(classes, 1));
  const double own_share = weight * (1 - label_smoothing);
  const double other_share = (1 - weight) * (1 - label_smoothing);
  if (own.size() == classes) {
    const std::span<float> others = storage.allocate<float>(classes);
    kernels::to_float(own.data, own.dtype, out.data(), classes);
    kernels::to_float(other.data, other.dtype, others.data(), classes);
    std::ranges::transform(out, others, out.begin(), [&](float a, float b) {
      return convert<float>(floor + own_share * a + other_share * b);
    });
    return mixed;
  }
  const auto own_class = own.get<int64_t>(0);
  const auto other_class = other.get<int64_t>(0);
  std::ranges::fill(out, static_cast<float>(floor));
  out[other_class] = static_cast<float>(floor + other_share);
  out[own_class] =
      static_cast<float>(floor + own_share + (own_class == other_class ? other_share : 0));
  return mixed;
}

}  // namespace stoker::operators
