#include <stoker/operators/define.h>

namespace stoker::operators {

struct RoiRandomCrop {
  using List = PerSample<std::vector<int32_t>>;

  List crop_shape;
  List roi_start;
  List roi_end;
  List roi_shape;
  List in_shape;

  static void describe(Schema<RoiRandomCrop>& schema) {
    using Self = RoiRandomCrop;
    schema
        .doc(
            "Places a window at random so that it covers as much of a region as it can, and gives "
            "its start on every axis, as int64.\n\n"
            "Along each axis, the shorter of the two lies within the longer.")
        .random()
        .optional_input("data", "The window stays within its shape.")
        .elements_unread()
        .required_arg("crop_shape", &Self::crop_shape, "The window's extent on every axis.")
        .required_arg("roi_start", &Self::roi_start, "The region's start on every axis.")
        .arg("roi_end", &Self::roi_end, "The region's end, which is not part of it.")
        .arg("roi_shape", &Self::roi_shape, "The region's extents, instead of `roi_end`.")
        .arg("in_shape", &Self::in_shape,
             "A shape that the window stays within, instead of an input's.");
  }

  void validate() const {
    require(roi_end.given() != roi_shape.given(), "give one of 'roi_end' and 'roi_shape'");
  }

  TensorSpec infer(const InputSpecs& inputs) const {
    require(inputs.size() == 0 || !in_shape.given(), "give an input or 'in_shape', not both");
    int64_t rank = inputs.size() > 0 ? inputs[0].rank() : kUnknownExtent;
    for (const auto& [name, list] : lists()) {
      if (list->given() && list->is_constant()) {
        rank = rank == kUnknownExtent ? std::ssize(list->constant()) : rank;
        check_length(name, list->constant(), rank);
      }
    }
    return {DType::Int64, {rank}};
  }

  void run(Sample& sample) const {
    const bool has_input = sample.input_count() > 0;
    const int64_t inferred = sample.output_spec(0).shape[0];
    const int64_t rank = inferred == kUnknownExtent ? std::ssize(crop_shape(sample)) : inferred;
    std::array<std::span<const int32_t>, 5> values;
    auto* next = values.data();
    for (const auto& [name, list] : lists()) {
      if (list->given()) {
        *next = (*list)(sample);
        check_length(name, *next, rank);
      }
      ++next;
    }
    const auto [lengths, starts, ends, extents, bounds] = values;

    Rng rng = sample.rng();
    const std::span<int64_t> anchor = sample.output(0, {rank}).values<int64_t>();
    for (int axis = 0; axis < rank; ++axis) {
      const int64_t length = lengths[axis];
      const int64_t start = starts[axis];
      const int64_t end = roi_end.given() ? ends[axis] : start + extents[axis];
      require(length >= 0, "'crop_shape' must not be negative, but is ", lengths);
      require(start <= end, "on axis ", axis, " the region ends at ", end, ", before its start at ",
              start);
      int64_t least = std::min(start, end - length);
      int64_t most = std::max(start, end - length);
      if (has_input || in_shape.given()) {
        const int64_t bound = has_input ? sample.input_shape(0)[axis] : bounds[axis];
        require(length <= bound, "on axis ", axis, " the window's extent is ", length,
                ", but the input's is only ", bound, "; pad the input first");
        require(start >= 0 && end <= bound, "on axis ", axis, " the region is from ", start, " to ",
                end, ", but must be within the input's extent of ", bound);
        least = std::max<int64_t>(least, 0);
        most = std::min(most, bound - length);
      }
      anchor[axis] = least + static_cast<int64_t>(rng.below(most - least + 1));
    }
  }

 private:
  std::array<std::pair<std::string_view, const List*>, 5> lists() const {
    return {{{"crop_shape", &crop_shape},
             {"roi_start", &roi_start},
             {"roi_end", &roi_end},
             {"roi_shape", &roi_shape},
             {"in_shape", &in_shape}}};
  }

  static void check_length(std::string_view name, std::span<const int32_t> values, int64_t rank) {
    require(std::ssize(values) == rank, "'", name, "' is ", values, ", but must have ", rank,
            " numbers: one for every axis, the channels included");
  }
};

template OperatorSchema schema_of<RoiRandomCrop>(std::string_view);

}  // namespace stoker::operators
