#include <stoker/kernels/pad/pad.h>
#include <stoker/kernels/pad/row_writer.h>
#include <stoker/operators/define.h>
#include <stoker/operators/tensor/pad_arguments.h>
#include <stoker/pipeline/sample_batch.h>

#include <cstring>

namespace stoker::operators {

/// An end of a sequence. Its first element is on the left.
enum class SequenceSide : uint8_t { Left, Right };

static std::span<const EnumName> enum_names(SequenceSide /*unused*/) {
  static constexpr EnumName kNames[] = {{SequenceSide::Left, "left"},
                                        {SequenceSide::Right, "right"}};
  return kNames;
}

struct PadSequence {
  // A smaller batch is written in less time than it takes to share it between threads.
  static constexpr int64_t kSharedBytes = int64_t{1} << 20;

  std::optional<int64_t> max_length;
  SequenceSide truncation_side = SequenceSide::Right;
  SequenceSide padding_side = SequenceSide::Right;
  std::optional<Tensor> fill_value;
  std::optional<int64_t> align;
  std::optional<int64_t> length;

  static void describe(Schema<PadSequence>& schema) {
    schema
        .doc("Truncates and pads sequences to one length, by default that of the batch's longest.")
        .gpu()
        .input("sequences", "Any dtype. The first axis is the sequence, and the others are kept.")
        .output("padded", "The sequences, with the input's dtype and layout.")
        .output("lengths", "An int64 scalar: the length after truncation, without padding.")
        .output("original_lengths", "An int64 scalar: the length before truncation.")
        .arg("max_length", &PadSequence::max_length,
             "Longer sequences are truncated to this. By default, none is.")
        .arg("truncation_side", &PadSequence::truncation_side,
             "The end that loses elements: \"left\" keeps the last ones.")
        .arg("padding_side", &PadSequence::padding_side, "The end that gains elements.")
        .arg("fill_value", &PadSequence::fill_value,
             "The new elements, which the dtype must hold. By default, 0.")
        .arg("align", &PadSequence::align,
             "A number that the padded length is rounded up to a multiple of, even past "
             "`max_length`.")
        .arg("length", &PadSequence::length,
             "The padded length of every batch. A sequence that is longer after truncation is an "
             "error.");
  }

  void validate() const {
    check_count("max_length", max_length);
    check_count("align", align);
    check_count("length", length);
    require(!align || !length, "give 'align' or 'length', not both");
    if (max_length && length) {
      require(*max_length <= *length, "'max_length' is ", *max_length, ", but 'length' is only ",
              *length, "; lower 'max_length'");
    }
  }

  std::vector<TensorSpec> infer(TensorSpec spec) const {
    require(spec.rank() > 0, "the input is a scalar, but a sequence has at least one axis");
    make_filler(spec);  // Checks the fill value.
    if (length) {
      spec.shape[0] = *length;
    } else if (spec.shape[0] != kUnknownExtent) {
      spec.shape[0] = padded_length(spec.shape[0]);
    }
    const TensorSpec count{DType::Int64, {}};
    return {spec, count, count};
  }

  bool needs_batch() const { return !length; }

  void run(Sample& sample) const {
    write(sample, sample.output_spec(0).shape[0], make_filler(sample.input_spec(0)));
  }

  void run(SampleBatch& batch) const {
    if (batch.size() == 0) {
      return;
    }
    const TensorList& in = batch.input(0);
    int64_t longest = 0;
    for (const Tensor& tensor : in) {
      longest = std::max(longest, tensor.shape()[0]);
    }
    const int64_t target = padded_length(longest);
    std::vector<Shape> shapes;
    shapes.reserve(batch.size());
    for (const Tensor& tensor : in) {
      shapes.emplace_back(tensor.shape())[0] = target;
    }
    batch.reserve_output(0, shapes);

    const Filler filler = make_filler(in.spec());
    const auto write_one = [&](Sample& sample) { write(sample, target, filler); };
    if (shapes.front().volume() * size_of(in.dtype()) > kSharedBytes / batch.size()) {
      batch.for_each_sample([&](Sample& sample, int) { write_one(sample); });
      return;
    }
    for (int index = 0; index < batch.size(); ++index) {
      batch.with_sample(index, write_one);
    }
  }

 private:
  /// What writes the fill value: on a GPU a padding with widths of zero, and on the CPU a writer.
  struct Filler {
    kernels::Padding padding;
    kernels::RowWriter writer;
  };

  static void check_count(std::string_view name, std::optional<int64_t> value) {
    const int64_t count = value.value_or(1);
    require(count >= 1 && count <= kMaxPaddedExtent, "'", name, "' must be from 1 to 2^56, but is ",
            count);
  }

  static void write_length(Sample& sample, int index, int64_t count) {
    const bool is_on_gpu = sample.device().is_gpu();
    const TensorView scalar =
        is_on_gpu ? sample.storage().tensor(DType::Int64, {}) : sample.output(index, {});
    std::memcpy(scalar.data, &count, sizeof(count));
    if (is_on_gpu) {
      sample.output_constant(index, scalar);
    }
  }

  int64_t kept_length(int64_t original) const {
    return std::min(original, max_length.value_or(original));
  }

  int64_t padded_length(int64_t longest) const {
    const int64_t multiple = align.value_or(1);
    return (kept_length(longest) + multiple - 1) / multiple * multiple;
  }

  Filler make_filler(const TensorSpec& in) const {
    kernels::Padding padding{Shape::filled(in.rank(), 0), Shape::filled(in.rank(), 0)};
    if (fill_value) {
      set_fill(fill_value->view(), in.dtype, padding);
    }
    return {padding, {padding.fill, size_of(in.dtype), /*bypass_cache=*/false}};
  }

  void write(Sample& sample, int64_t target, const Filler& filler) const {
    ConstTensorView in = sample.input(0);
    const int64_t original = in.shape[0];
    const int64_t kept = kept_length(original);
    require(kept <= target, "a sequence has ", kept, " elements, but 'length' is ", target,
            "; raise it, or truncate with 'max_length'");
    if (kept < original && truncation_side == SequenceSide::Left) {
      in.data += in.size_bytes() / original * (original - kept);
    }
    in.shape[0] = target;
    const TensorView out = sample.output(0, in.shape);
    in.shape[0] = kept;

    const bool pads_left = padding_side == SequenceSide::Left;
    if (sample.device().is_gpu()) {
      kernels::PadTask task{in, filler.padding, out};
      (pads_left ? task.padding.before : task.padding.after)[0] = target - kept;
      sample.submit(task);
    } else {
      // One copy and one fill, since planning a general padding takes longer than a short sequence.
      const int64_t bytes = in.size_bytes();
      const int64_t rest = out.size_bytes() - bytes;
      std::copy_n(in.data, bytes, out.data + (pads_left ? rest : 0));
      filler.writer.fill({out.data + (pads_left ? 0 : bytes), 1, 0, rest});
    }
    write_length(sample, 1, kept);
    write_length(sample, 2, original);
    sample.count_tokens({original, kept, target});
  }
};

template OperatorSchema schema_of<PadSequence>(std::string_view);

}  // namespace stoker::operators
