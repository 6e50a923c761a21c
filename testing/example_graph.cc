#include <stoker/core/random.h>
#include <stoker/pipeline/node.h>
#include <stoker/testing/example_graph.h>

#include <png.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace stoker::testing {
namespace {

namespace fs = std::filesystem;

Tensor noise(Rng& rng, DType dtype, const Shape& shape, const Layout& layout, double low,
             double high) {
  Tensor tensor = Tensor::allocate(dtype, shape, layout);
  for (int64_t index = tensor.view().size() - 1; index >= 0; --index) {
    tensor.mutable_view().set(index, rng.uniform(low, high));
  }
  return tensor;
}

Tensor encode_png(const Tensor& image) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.height = image.shape()[0];
  png.width = image.shape()[1];
  png.format = PNG_FORMAT_RGB;
  std::vector<std::byte> bytes(2 * image.view().size() + 1024);
  png_alloc_size_t size = bytes.size();
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, image.view().data, 0, nullptr) == 0) {
    throw InternalError("cannot encode an example: ", png.message);
  }
  return Tensor::copy_of({bytes.data(), DType::UInt8, {static_cast<int64_t>(size)}});
}

}  // namespace

void feed_examples(Pipeline& pipeline, int batch, bool has_empty) {
  std::map<std::string, std::vector<Tensor>> inputs;
  for (int sample = 0; sample < kExampleBatchSize; ++sample) {
    Rng rng(batch, sample);
    const bool is_empty = has_empty && sample == 1;
    const auto extent = [&] { return static_cast<int64_t>(8 + rng.below(40)); };
    const Tensor image = noise(rng, DType::UInt8, {extent(), extent(), 3}, "HWC", 0, 255);
    inputs["encoded"].push_back(is_empty ? Tensor::allocate(DType::UInt8, {0}) : encode_png(image));
    inputs["image"].push_back(is_empty ? Tensor::allocate(DType::UInt8, {0, 9, 3}, "HWC") : image);
    inputs["matrix"].push_back(
        noise(rng, DType::Float32, {4, is_empty ? 0 : extent()}, "ft", -9, 9));
    inputs["ratio"].push_back(noise(rng, DType::Float32, {}, {}, 0.2, 0.8));
    inputs["flag"].push_back(noise(rng, DType::Int32, {}, {}, 0, 1));
  }
  for (const auto& [name, samples] : inputs) {
    pipeline.feed_input(name, TensorList(samples));
  }
}

ExampleFolder::ExampleFolder() : path_(fs::temp_directory_path() / "stoker-examples-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) {
    throw Error("cannot make the folder \"", path_, "\"; set TMPDIR to one that can be written");
  }
  for (int file = 0; file < 7; ++file) {
    const fs::path folder = fs::path(path_) / concat(file % 2);
    fs::create_directories(folder);
    std::ofstream(folder / concat(file, ".jpg")) << std::string(file + 1, 'x');
  }
}

ExampleFolder::~ExampleFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Graph make_example_graph(const Example& example, const ExampleFolder& folder,
                         const std::function<DataNode(const DataNode&)>& change) {
  const auto input = [](const char* name) {
    return fn("external_source", {{"name", name}, {"preserve", true}});
  };
  const std::vector fed{input("image"), input("matrix"), input("encoded"), input("ratio"),
                        input("flag")};
  const std::shared_ptr<const Node> last =
      example({fed[0], fed[1], fed[2], fed[3], fed[4], folder.path()}).producer();
  std::vector<DataNode> outputs;
  outputs.reserve(last->output_count);
  for (int output = 0; output < last->output_count; ++output) {
    outputs.push_back(change({last, output}));
  }
  return Graph::collect(outputs, fed);
}

}  // namespace stoker::testing
