#include <stoker/kernels/copy/strided_copy.h>
#include <stoker/kernels/lookup/lookup.h>
#include <stoker/operators/define.h>
#include <stoker/operators/tensor/exact_values.h>

#include <algorithm>

namespace stoker::operators {

struct LookupTable {
  // The table has an entry for every key up to the largest.
  static constexpr int64_t kMaxKey = 65535;

  std::vector<int64_t> keys;
  Tensor values;
  std::optional<Tensor> default_value;
  DType dtype = DType::Float32;
  /// Ends with the default.
  Tensor table;

  static void describe(Schema<LookupTable>& schema) {
    schema.doc("Replaces each element by its value in a table.")
        .gpu()
        .in_place()
        .input("data", "Integers, in any layout.")
        .arg("keys", &LookupTable::keys,
             "Numbers from 0 to 65535. Of a repeated key, the last counts.")
        .arg("values", &LookupTable::values, "One for each key.")
        .arg("default_value", &LookupTable::default_value,
             "The value for elements that are not keys. By default, 0.")
        .arg("dtype", &LookupTable::dtype,
             "The output's dtype. The values are rounded to it, and must fit.")
        .alias("output_dtype", "dtype");
  }

  void validate() {
    require(values.view().size() == std::ssize(keys) && values.shape().rank() <= 1, "there are ",
            keys.size(), " keys, but 'values' has the shape ", values.shape(),
            "; give a list with one value for each");
    int64_t size = 1;
    for (const int64_t key : keys) {
      require(key >= 0 && key <= kMaxKey, "'keys' must be from 0 to ", kMaxKey, ", but has ", key);
      size = std::max(size, key + 2);
    }
    const Tensor others =
        exact_scalar(default_value, 0, dtype, "'default_value'", Fractions::Round);
    const Tensor entries = Tensor::allocate(dtype, values.shape());
    convert_exactly(values.view(), entries.mutable_view(), "the value", Fractions::Round);

    table = Tensor::allocate(dtype, {size});
    kernels::copy({others.view().data, dtype, {size}, {0}}, table.mutable_view());
    const int64_t bytes = size_of(dtype);
    for (int64_t index = 0; index < std::ssize(keys); ++index) {
      std::copy_n(entries.view().data + index * bytes, bytes,
                  table.mutable_view().data + keys[index] * bytes);
    }
  }

  bool reorder_axes(const Shape& /*order*/) { return true; }

  TensorSpec infer(const TensorSpec& in) const {
    require(!is_floating(in.dtype), "the input must hold integers, but is ", in.dtype,
            "; cast it first");
    return {dtype, in.shape, in.layout};
  }

  void run(Sample& sample) const {
    const ConstTensorView in = sample.input(0);
    sample.submit(kernels::LookupTask{in, table.view(), sample.output(0, in.shape)});
  }
};

template OperatorSchema schema_of<LookupTable>(std::string_view);

}  // namespace stoker::operators
