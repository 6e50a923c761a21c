#include <stoker/operators/decoders/numpy.h>

#include <stoker/operators/readers/numpy/npy_array.h>
#include <stoker/pipeline/content_typed.h>

#include <map>

namespace stoker::operators {

struct DecodeNumpy {
  std::optional<DType> dtype;

  static void describe(Schema<DecodeNumpy>& schema) {
    schema
        .doc(
            "Decodes the bytes of NumPy's .npy files.\n\n"
            "Any byte order and Fortran order are read. Pickled objects are refused. An array "
            "whose rank or dtype is not that of most in its batch raises `DataError`.")
        .input("data", "The bytes of a .npy file.")
        .arg("dtype", &DecodeNumpy::dtype,
             "The output's dtype. By default, the arrays' own. Values are rounded and saturated.");
  }

  static std::vector<TensorSpec> infer(const TensorSpec& in) {
    require(in.dtype == DType::UInt8 && in.rank() == 1,
            "expected the bytes of a .npy file, as uint8 with one axis, but got ", in.dtype,
            " with ", in.rank(), " axes");
    return {};
  }

  /// The majority decides, so that one stray file costs only its own sample.
  TensorSpec infer_from(const TensorList& files) const {
    std::map<std::pair<DType, int>, int> votes;
    std::pair<DType, int> winner{DType::UInt8, 0};
    for (const Tensor& file : files) {
      try {
        const NpyHeader header = NpyArray(file.view().bytes()).header();
        const std::pair kind{dtype.value_or(header.dtype), header.shape.rank()};
        const int count = ++votes[kind];
        winner = count > votes[winner] ? kind : winner;
      } catch (const DataError&) {  // NOLINT(bugprone-empty-catch): `run` reports it.
      }
    }
    return {winner.first, Shape::filled(winner.second, kUnknownExtent)};
  }

  void run(Sample& sample) const {
    const std::span<const std::byte> bytes = sample.input(0).bytes();
    if (is_npz({reinterpret_cast<const char*>(bytes.data()), bytes.size()})) {
      throw DataError("the file is a .npz archive, not a .npy file; read it with readers.numpy");
    }
    const NpyArray array(bytes);
    const NpyHeader& header = array.header();
    const TensorSpec& spec = sample.output_spec(0);
    if (header.shape.rank() != spec.rank()) {
      throw DataError("the array has the shape ", header.shape, ", but others in its batch have ",
                      spec.rank(), " axes; decode each kind of array separately");
    }
    if (!dtype && header.dtype != spec.dtype) {
      throw DataError("the array is ", header.dtype, ", but others in its batch are ", spec.dtype,
                      "; give 'dtype' to convert them all");
    }
    array.read(sample.cpu(), Box::whole(header.shape), sample.output(0, header.shape));
  }
};

OperatorSchema decode_numpy_schema(std::string_view name) {
  return ContentTypedAdapter<DecodeNumpy>::schema(name);
}

}  // namespace stoker::operators
