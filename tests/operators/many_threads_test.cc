#include <stoker/core/hash.h>
#include <stoker/operators/stoker.h>
#include <stoker/pipeline/trace.h>

#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>

#include "kernels/codecs/jpeg_testing.h"

namespace stoker {
namespace {

/// Image training with all that threads share: reading ahead, the JPEG index, regions, bad
/// samples, a batch operator between two stages, and ragged outputs.
class ManyThreads : public ::testing::Test {
 protected:
  static constexpr int kFiles = 100;

  ManyThreads() {
    std::filesystem::create_directories(folder_ / "photos/class");
    std::mt19937 random(1);  // NOLINT(cert-msc51-cpp,cert-msc32-c)
    for (int index = 0; index < kFiles; ++index) {
      const kernels::JpegRecipe recipe{
          .height = 24 + index % 17,
          .width = 40 + index % 50,
          .scans = index % 9 == 0 ? kernels::Scans::Progressive : kernels::Scans::One,
          .noise = 30};
      const auto file = kernels::encode_jpeg(recipe, random);
      const bool is_cut = index % 23 == 5;
      std::ofstream(folder_ / concat("photos/class/", index, ".jpg"), std::ios::binary)
          .write(reinterpret_cast<const char*>(file.data()), std::ssize(file) / (is_cut ? 2 : 1));
    }
  }
  ~ManyThreads() override { std::filesystem::remove_all(folder_); }

  /// Each sample's index and a hash of each of its outputs, over two epochs.
  std::vector<uint64_t> run(int threads, int depth) const {
    const auto [jpegs, labels] =
        fn<2>("readers.file", {{"file_root", (folder_ / "photos").native()},
                               {"random_shuffle", true},
                               {"read_ahead", true}});
    const DataNode crops =
        fn("resize", fn("decoders.image_random_crop", jpegs), {{"resize_longer", 16}});
    const DataNode images = fn("crop_mirror_normalize", fn("pad", crops),
                               {{"mirror", fn("random.coin_flip")}, {"mean", 128.0}});
    Pipeline pipeline({images, crops, labels}, {.batch_size = 80,
                                                .num_threads = threads,
                                                .seed = 7,
                                                .prefetch_queue_depth = depth,
                                                .on_error = OnError::Substitute});
    Loader loader(pipeline);
    std::vector<uint64_t> digests;
    for (int epoch = 0; epoch < 2; ++epoch) {
      for (const Batch& batch : loader) {
        digests.insert(digests.end(), batch.indices.begin(), batch.indices.end());
        for (int output = 0; output < 3; ++output) {
          for (const Tensor& sample : batch.samples(output)) {
            const std::span<const std::byte> bytes = sample.view().bytes();
            digests.push_back(
                hash_bytes({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
          }
        }
      }
    }
    EXPECT_EQ(pipeline.bad_samples().count, 2 * 5);
    return digests;
  }

  const std::filesystem::path folder_ = concat(::testing::TempDir(), "stoker-threads-", getpid());
};

TEST_F(ManyThreads, GiveTheOutputOfOneWithAndWithoutATrace) {
  // First, so that they race to index the files.
  const std::vector<uint64_t> plain = run(64, 4);
  Trace trace(folder_ / "trace.json");
  const std::vector<uint64_t> traced = run(64, 2);
  trace.finish();

  const std::vector<uint64_t> expected = run(1, 1);
  EXPECT_EQ(expected.size(), 2 * 4 * kFiles);
  EXPECT_EQ(plain, expected);
  EXPECT_EQ(traced, expected);
  std::ifstream file(folder_ / "trace.json");
  const std::string text(std::istreambuf_iterator<char>(file), {});
  for (const char* name : {"decoders.image_random_crop", "pad", "download", "stage 2"}) {
    EXPECT_NE(text.find(concat(R"("name":")", name, '"')), std::string::npos) << name;
  }
}

}  // namespace
}  // namespace stoker
