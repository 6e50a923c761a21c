// Trains softmax regression on pooled pixels, fed by the same pipeline as imagenet.py.

#include <stoker/stoker.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <numeric>

namespace {

using stoker::fn;
using stoker::require;

constexpr const char* kUsage = R"(Usage: trainer [--gpu] SOURCE [STEPS [OUTPUT]]

  --gpu   resize and normalize a folder's images on the GPU
  SOURCE  a folder with a subfolder of images for each class, or a pipeline that
          `imagenet.py FOLDER --serialize FILE` saved
  STEPS   how many batches to train on, over as many epochs as that takes; 50 by default
  OUTPUT  a file that receives the bytes of each batch's images, then its labels
)";

constexpr int kSide = 224;

stoker::Pipeline build_pipeline(const std::string& folder, bool uses_gpu) {
  auto [jpegs, labels] =
      fn<2>("readers.file", {{"file_root", folder}, {"random_shuffle", true}, {"name", "Reader"}});
  auto images = fn("decoders.image_random_crop", jpegs,
                   {{"device", uses_gpu ? "mixed" : "cpu"},
                    {"random_area", {0.08, 1.0}},
                    {"random_aspect_ratio", {0.75, 4.0 / 3}}});
  images = fn("resize", images, {{"size", {kSide, kSide}}});
  auto mirror = fn("random.coin_flip", {{"probability", 0.5}});
  images = fn("crop_mirror_normalize", images,
              {{"dtype", stoker::DType::Float32},
               {"output_layout", "CHW"},
               {"mean", {123.675, 116.28, 103.53}},
               {"std", {58.395, 57.12, 57.375}},
               {"mirror", mirror}});
  return stoker::Pipeline({images, labels}, {.batch_size = 64, .seed = 1});
}

stoker::Pipeline load_pipeline(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  require(file.is_open(), "cannot open \"", path, "\": ", std::strerror(errno));
  return stoker::load_pipeline(std::string(std::istreambuf_iterator<char>(file), {}));
}

class SoftmaxRegression {
 public:
  /// Takes a gradient step for each sample. Returns the mean loss before those steps.
  double train(const stoker::TensorList& images, const stoker::TensorList& labels) {
    double loss = 0;
    for (int index = 0; index < images.size(); ++index) {
      const std::span<const int32_t> label = labels[index].values<int32_t>();
      require(label.size() == 1 && label[0] >= 0 && label[0] < kClasses,
              "a label must be one number from 0 to ", kClasses - 1);
      loss += step(pool(images[index]), label[0]);
    }
    return loss / images.size();
  }

 private:
  static constexpr int kClasses = 1000;
  static constexpr int kGrid = 4;
  static constexpr int kCell = kSide / kGrid;
  static constexpr float kLearningRate = 0.01F;

  /// Each channel's mean over each cell of a grid, then a 1 for the bias.
  using Features = std::array<float, 3 * kGrid * kGrid + 1>;

  static Features pool(const stoker::Tensor& image) {
    require(image.shape() == stoker::Shape{3, kSide, kSide}, "the images must be 3 x ", kSide,
            " x ", kSide, ", not ", image.shape());
    const float* pixels = image.values<float>().data();
    Features features{};
    for (int row = 0; row < 3 * kSide; ++row) {
      for (int cell = 0; cell < kGrid; ++cell, pixels += kCell) {
        features[row / kCell * kGrid + cell] +=
            std::reduce(pixels, pixels + kCell) / (kCell * kCell);
      }
    }
    features.back() = 1;
    return features;
  }

  float step(const Features& features, int label) {
    std::array<float, kClasses> scores{};
    for (int k = 0; k < kClasses; ++k) {
      scores[k] = std::transform_reduce(features.begin(), features.end(), weights_[k].begin(), 0.F);
    }
    const float highest = std::ranges::max(scores);
    const float label_score = scores[label] - highest;
    float total = 0;
    for (float& score : scores) {
      score = std::exp(score - highest);
      total += score;
    }
    for (int k = 0; k < kClasses; ++k) {
      const float gradient = scores[k] / total - (k == label ? 1.F : 0.F);
      for (size_t feature = 0; feature < features.size(); ++feature) {
        weights_[k][feature] -= kLearningRate * gradient * features[feature];
      }
    }
    return std::log(total) - label_score;
  }

  std::vector<Features> weights_ = std::vector<Features>(kClasses);
};

/// The sum of the running sums of 32-bit words, as in Fletcher's checksum, so order counts.
class Checksum {
 public:
  void add(std::span<const std::byte> bytes) {
    for (size_t offset = 0; offset + sizeof(uint32_t) <= bytes.size(); offset += sizeof(uint32_t)) {
      uint32_t word = 0;
      std::memcpy(&word, &bytes[offset], sizeof(word));
      sum_ += word;
      sum_of_sums_ += sum_;
    }
  }

  uint64_t value() const { return sum_of_sums_; }

 private:
  uint64_t sum_ = 0;
  uint64_t sum_of_sums_ = 0;
};

int parse_steps(std::string_view text) {
  int steps = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), steps).ptr;
  require(end == text.data() + text.size() && steps > 0,
          "STEPS must be a positive whole number, not \"", text, '"');
  return steps;
}

/// A file that gets its name only once it is whole.
class WholeFile {
 public:
  explicit WholeFile(const std::string& path)
      : path_(path), draft_(path + ".partial"), file_(draft_, std::ios::binary) {
    check();
  }
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;
  ~WholeFile() { std::remove(draft_.c_str()); }

  void write(std::span<const std::byte> bytes) {
    file_.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    check();
  }

  void finish() {
    file_.close();
    check();
    std::filesystem::rename(draft_, path_);
  }

 private:
  void check() const {
    require(file_.good(), "cannot write \"", path_, "\": ", std::strerror(errno));
  }

  std::string path_;
  std::string draft_;
  std::ofstream file_;
};

void record(const stoker::TensorList& field, Checksum& checksum, std::optional<WholeFile>& output) {
  const stoker::Tensor tensor = field.as_tensor();
  const std::span<const std::byte> bytes = tensor.view().bytes();
  checksum.add(bytes);
  if (output) {
    output->write(bytes);
  }
}

void train(stoker::Pipeline& pipeline, int steps, std::optional<WholeFile>& output) {
  stoker::Loader loader(pipeline);
  SoftmaxRegression model;
  Checksum checksum;
  int step = 0;
  int64_t seen = 0;
  const auto start = std::chrono::steady_clock::now();
  while (step < steps) {
    const int64_t epoch = loader.epoch();
    for (const stoker::Batch& batch : loader) {
      require(batch.fields.size() == 2, "the pipeline must have two outputs: images and labels");
      const stoker::TensorList images = batch.samples(0).to({});  // This model is on the CPU.
      const stoker::TensorList labels = batch.samples(1).to({});
      const double loss = model.train(images, labels);
      record(images, checksum, output);
      record(labels, checksum, output);
      seen += batch.size();
      ++step;
      if (step == 1 || step % 10 == 0 || step == steps) {
        std::printf("epoch %" PRId64 ", step %d: loss %.4f\n", epoch, step, loss);
      }
      if (step == steps) {
        break;
      }
    }
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("%.0f images per second\n", static_cast<double>(seen) / elapsed.count());
  std::printf("checksum %016" PRIx64 "\n", checksum.value());
}

}  // namespace

int main(int argc, char** argv) {
  const bool uses_gpu = argc > 1 && std::string_view(argv[1]) == "--gpu";
  if (uses_gpu) {
    --argc;
    ++argv;
  }
  if (argc < 2 || argc > 4 || argv[1][0] == '-') {
    std::fputs(kUsage, stderr);
    return 2;
  }
  try {
    const int steps = argc > 2 ? parse_steps(argv[2]) : 50;
    stoker::Pipeline pipeline = std::filesystem::is_directory(argv[1])
                                    ? build_pipeline(argv[1], uses_gpu)
                                    : load_pipeline(argv[1]);
    std::optional<WholeFile> output;
    if (argc > 3) {
      output.emplace(argv[3]);
    }
    train(pipeline, steps, output);
    if (output) {
      output->finish();
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
