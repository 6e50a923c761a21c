#include <stoker/kernels/masks/objects.h>
#include <stoker/operators/define.h>
#include <stoker/operators/segmentation/class_arguments.h>

namespace stoker::operators {

enum class ObjectBoxFormat { AnchorShape, StartEnd, Box };

std::span<const EnumName> enum_names(ObjectBoxFormat /*unused*/) {
  static constexpr EnumName kNames[] = {{ObjectBoxFormat::AnchorShape, "anchor_shape"},
                                        {ObjectBoxFormat::StartEnd, "start_end"},
                                        {ObjectBoxFormat::Box, "box"}};
  return kNames;
}

struct RandomObjectBox : ClassArguments {
  PerSample<float> foreground_prob = 1.0F;
  PerSample<std::vector<int32_t>> threshold;
  std::optional<int64_t> k_largest;
  bool ignore_class = false;
  ObjectBoxFormat format = ObjectBoxFormat::AnchorShape;
  bool output_class = false;

  static void describe(Schema<RandomObjectBox>& schema) {
    using Self = RandomObjectBox;
    schema
        .doc(
            "Picks a class of a mask and then one of its objects, and gives that object's bounding "
            "box, as int32. With no object to pick, it gives the whole mask's.\n\n"
            "An object is the elements of one label that are joined by steps along the axes.")
        .random()
        .input("mask", "Integers or bools, with at least one axis.")
        .output("start", "On every axis. With the format \"box\", the end follows it.")
        .output("shape", "Or the end, as `format` says. The format \"box\" leaves it out.")
        .output("label", "The object's, or else the background's, with `output_class`.")
        .arg("foreground_prob", &Self::foreground_prob, "The chance of picking an object at all.")
        .arg("threshold", &Self::threshold,
             "The least extent of an object's box, for all axes or for each.")
        .arg("k_largest", &Self::k_largest, "Pick among so many of the class's largest boxes.")
        .arg("ignore_class", &Self::ignore_class,
             "Pick among all objects alike, without picking a class first.")
        .arg("format", &Self::format,
             "Give a start and a shape, a start and an end, or both in one.")
        .arg("output_class", &Self::output_class, "Add an output with the label.")
        .hints({"cache_objects"});
    describe_classes(schema);
  }

  void validate() const {
    validate_classes();
    check_chance(foreground_prob.constant());
    require(k_largest.value_or(1) > 0, "'k_largest' must be positive, but is ",
            k_largest.value_or(1));
    require(!ignore_class || (!classes.given() && !class_weights.given() && !output_class),
            "'ignore_class' cannot go with 'classes', 'class_weights' or 'output_class'");
  }

  int output_count() const { return box_outputs() + (output_class ? 1 : 0); }

  std::vector<TensorSpec> infer(const TensorSpec& mask) const {
    require(!is_floating(mask.dtype), "the mask must hold integers, but is ", mask.dtype,
            "; cast it first");
    require(mask.rank() > 0, "the mask must have at least one axis, but is a scalar");
    if (threshold.is_constant()) {
      check_threshold(threshold.constant(), mask.rank());
    }
    std::vector specs(box_outputs(), TensorSpec{DType::Int32, {2 * mask.rank() / box_outputs()}});
    if (output_class) {
      specs.push_back({DType::Int32});
    }
    return specs;
  }

  void run(Sample& sample) const {
    const MaskClasses choices = read_classes(sample);
    const float chance = foreground_prob(sample);
    check_chance(chance);
    Box box = Box::whole(sample.input_shape(0));
    const int rank = box.shape.rank();
    const std::span<const int32_t> least = threshold(sample);
    check_threshold(least, rank);

    int32_t label = choices.background;
    Rng rng = sample.rng();
    if (rng.uniform() < chance) {
      const kernels::MaskObjects objects = kernels::find_objects(sample.input(0), label);
      if (const auto object = pick(objects, large_enough(objects, least), choices, rng)) {
        label = objects.labels[*object];
        for (int axis = 0; axis < rank; ++axis) {
          box.start[axis] = objects.start(*object)[axis];
          box.shape[axis] = objects.end(*object)[axis] - box.start[axis];
        }
      }
    }
    output_box(sample, box);
    if (output_class) {
      sample.output(box_outputs(), {}).set(0, label);
    }
  }

 private:
  struct Candidate {
    size_t object;
    int64_t volume;
  };

  int box_outputs() const { return format == ObjectBoxFormat::Box ? 1 : 2; }

  static void check_chance(float chance) {
    require(chance >= 0 && chance <= 1, "'foreground_prob' must be from 0 to 1, but is ", chance);
  }

  static void check_threshold(std::span<const int32_t> least, int rank) {
    require(least.size() <= 1 || std::ssize(least) == rank, "'threshold' is ", least,
            ", but must be one number, or one for each of the mask's ", rank, " axes");
  }

  static std::vector<Candidate> large_enough(const kernels::MaskObjects& objects,
                                             std::span<const int32_t> least) {
    std::vector<Candidate> candidates;
    candidates.reserve(objects.labels.size());
    for (size_t object = 0; object < objects.labels.size(); ++object) {
      int64_t volume = 1;
      for (int axis = 0; axis < objects.rank; ++axis) {
        const int32_t extent = objects.end(object)[axis] - objects.start(object)[axis];
        volume *= least.empty() || extent >= least[least.size() == 1 ? 0 : axis] ? extent : 0;
      }
      if (volume > 0) {
        candidates.push_back({object, volume});
      }
    }
    return candidates;
  }

  std::optional<size_t> pick(const kernels::MaskObjects& objects, std::vector<Candidate> candidates,
                             const MaskClasses& choices, Rng& rng) const {
    if (!ignore_class) {
      std::set<int32_t> present;
      for (const Candidate& candidate : candidates) {
        present.insert(objects.labels[candidate.object]);
      }
      const std::optional<int32_t> label = choices.pick(present, rng);
      std::erase_if(candidates, [&](const Candidate& candidate) {
        return objects.labels[candidate.object] != label;
      });
    }
    if (candidates.empty()) {
      return std::nullopt;
    }
    const int64_t count = std::ssize(candidates);
    const auto picked = candidates.begin() + rng.below(std::min(count, k_largest.value_or(count)));
    if (k_largest) {
      std::ranges::nth_element(candidates, picked, {}, [](const Candidate& candidate) {
        return std::pair(-candidate.volume, candidate.object);
      });
    }
    return picked->object;
  }

  void output_box(Sample& sample, const Box& box) const {
    const int rank = box.shape.rank();
    const bool is_joined = format == ObjectBoxFormat::Box;
    const TensorView first = sample.output(0, {is_joined ? 2 * rank : rank});
    const TensorView second = is_joined ? first : sample.output(1, {rank});
    for (int axis = 0; axis < rank; ++axis) {
      first.set(axis, box.start[axis]);
      second.set(is_joined ? rank + axis : axis,
                 format == ObjectBoxFormat::AnchorShape ? box.shape[axis] : box.end(axis));
    }
  }
};

template OperatorSchema schema_of<RandomObjectBox>(std::string_view);

}  // namespace stoker::operators
