// Trains a linear classifier with LibTorch. It feeds the pipeline an augmentation strength that
// grows with the step, and a run that is stopped and resumed ends with the same weights.

#include <ATen/core/Tensor.h>
#include <ATen/ops/cross_entropy_loss.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/zeros.h>
#include <stoker/stoker.h>

#include <algorithm>
#include <charconv>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace {

using stoker::fn;
using stoker::require;

constexpr const char* kUsage = R"(Usage: train FOLDER STEPS CHECKPOINT

  FOLDER      has a subfolder of images for each class
  STEPS       the step to train up to, over as many epochs as that takes
  CHECKPOINT  a file to resume from if it exists, and to save to
)";

constexpr int kBatchSize = 8;
constexpr int kSide = 32;
constexpr int kStepsAhead = 2;
constexpr int kStepsPerSave = 10;
constexpr double kLearningRate = 0.001;

stoker::Pipeline build_pipeline(const std::string& folder) {
  auto [jpegs, labels] = fn<2>("readers.file", {{"file_root", folder}, {"random_shuffle", true}});
  auto images = fn("resize", fn("decoders.image_random_crop", jpegs), {{"size", {kSide, kSide}}});
  auto strength = fn("external_source", {{"name", "strength"}});
  auto brightness = 1 + strength * fn("random.uniform", {{"range", {-0.5, 0.5}}});
  images = fn("brightness", images, {{"brightness", brightness}});
  images = fn("crop_mirror_normalize", images, {{"mean", 128.0}, {"std", 64.0}});
  return stoker::Pipeline(
      {images, labels}, {.batch_size = kBatchSize, .seed = 1, .prefetch_queue_depth = kStepsAhead});
}

/// It depends on the step alone, since a checkpoint does not hold what was fed.
void feed_strength(stoker::Pipeline& pipeline, int64_t step) {
  const auto strength = stoker::Tensor::allocate(stoker::DType::Float32, {kBatchSize});
  std::ranges::fill(strength.mutable_view().values<float>(), std::min(1.F, 0.1F * step));
  pipeline.feed_input("strength", stoker::TensorList::split(strength));
}

/// No copy: the deleter holds Stoker's memory for as long as LibTorch uses it.
at::Tensor share(const stoker::Tensor& tensor, at::ScalarType dtype) {
  const at::IntArrayRef shape(tensor.shape().begin(), tensor.shape().end());
  return at::from_blob(tensor.mutable_view().data, shape, [tensor](void* /*data*/) {}, dtype);
}

/// Takes a gradient step, and returns the loss before it.
double learn(const at::Tensor& weights, const stoker::Batch& batch) {
  const at::Tensor images = share(batch.tensor(0), at::kFloat);
  const at::Tensor labels = share(batch.tensor(1), at::kInt);
  const at::Tensor scores = images.flatten(1).mm(weights);
  const at::Tensor loss = at::cross_entropy_loss(scores, labels.flatten().to(at::kLong));
  loss.backward();
  weights.detach().sub_(weights.grad(), kLearningRate);
  weights.mutable_grad().reset();
  return loss.item<double>();
}

struct State {
  at::Tensor weights;
  int64_t step = 0;
};

/// Two lines of text, then the weights. The file is whole, or else the one that was there before.
void save(const std::string& path, const State& state, const stoker::Loader& loader) {
  const std::string draft = path + ".partial";
  std::ofstream file(draft, std::ios::binary);
  file << state.step << '\n' << loader.checkpoint() << '\n';
  file.write(static_cast<const char*>(state.weights.data_ptr()), state.weights.nbytes());
  file.close();
  if (!file || std::rename(draft.c_str(), path.c_str()) != 0) {
    const std::string cause = std::strerror(errno);
    std::remove(draft.c_str());
    throw stoker::Error("cannot write \"", path, "\": ", cause);
  }
}

void resume(const std::string& path, State& state, stoker::Loader& loader) {
  std::ifstream file(path, std::ios::binary);
  std::string checkpoint;
  std::getline(file >> state.step >> std::ws, checkpoint);
  file.read(static_cast<char*>(state.weights.data_ptr()), state.weights.nbytes());
  require(file && file.peek() == EOF, "\"", path, "\" is not a checkpoint of this model");
  loader.restore(checkpoint);
}

void train(const std::string& folder, int64_t steps, const std::string& path) {
  stoker::Pipeline pipeline = build_pipeline(folder);
  stoker::Loader loader(pipeline, stoker::LastBatch::Drop);
  require(loader.size() > 0, "\"", folder, "\" has fewer than ", kBatchSize, " images");
  State state{at::zeros({3 * kSide * kSide, std::ssize(pipeline.class_names())})};
  if (std::filesystem::exists(path)) {
    resume(path, state, loader);
  }
  state.weights.requires_grad_();
  for (int ahead = 0; ahead < kStepsAhead; ++ahead) {
    feed_strength(pipeline, state.step + ahead);
  }

  while (state.step < steps) {
    for (const stoker::Batch& batch : loader) {  // One epoch, or the rest of one.
      feed_strength(pipeline, state.step + kStepsAhead);
      const double loss = learn(state.weights, batch);
      std::printf("step %" PRId64 ": loss %.6f\n", ++state.step, loss);
      if (state.step % kStepsPerSave == 0 || state.step == steps) {
        save(path, state, loader);
      }
      if (state.step == steps) {
        break;
      }
    }
  }
}

int64_t parse_steps(std::string_view text) {
  int64_t steps = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), steps).ptr;
  require(end == text.data() + text.size() && steps > 0,
          "STEPS must be a positive whole number, not \"", text, '"');
  return steps;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs(kUsage, stderr);
    return 2;
  }
  try {
    train(argv[1], parse_steps(argv[2]), argv[3]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
