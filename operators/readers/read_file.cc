#include <stoker/core/strings.h>
#include <stoker/operators/define.h>
#include <stoker/operators/storage/data_file.h>
#include <stoker/operators/storage/location.h>

namespace stoker::operators {

struct ReadFile {
  static void describe(Schema<ReadFile>& schema) {
    schema
        .doc(
            "Reads the file that each sample names.\n\n"
            "A URL works too, but is not read ahead as it is by `readers.file`.")
        .moves_axes()
        .input("filepaths", "The bytes of a path, as uint8. Zeros after it are padding.")
        .hints({"use_o_direct", "dont_use_mmap"});
  }

  static TensorSpec infer(const TensorSpec& in) {
    require(in.dtype == DType::UInt8 && in.rank() == 1, "a path must be a list of uint8, but is ",
            in.dtype, " with ", in.rank(),
            " axes; use np.frombuffer(os.fsencode(path), \"uint8\")");
    return {DType::UInt8, {kUnknownExtent}};
  }

  static void run(Sample& sample) {
    const ConstTensorView bytes = sample.input(0);
    std::string path(reinterpret_cast<const char*>(bytes.data), bytes.size());
    path.resize(path.find_last_not_of('\0') + 1);
    if (path.empty() || path.find('\0') != std::string::npos) {
      throw DataError(excerpt(public_name(path)), " is not a path: it is empty or has a NUL byte");
    }
    read_whole_file(path, [&](int64_t size) { return sample.output(0, {size}).bytes(); });
    sample.set_source(std::string(public_name(path)));
  }
};

template OperatorSchema schema_of<ReadFile>(std::string_view);

}  // namespace stoker::operators
