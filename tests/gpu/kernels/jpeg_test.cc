#include "gpu/support/gpu_test.h"
#include "gpu/support/jpeg_packets.h"
#include "kernels/codecs/jpeg_testing.h"

namespace stoker::kernels::jpeg {
namespace {

using testing::JpegPacket;

ImageWindow whole_of(const JpegRecipe& recipe) {
  return {.height = recipe.height, .width = recipe.width};
}

class GpuJpeg : public testing::GpuTest {
 protected:
  /// Adds a window to the batch.
  void add(const Data& file, int width, const ImageWindow& window,
           PixelFormat format = PixelFormat::Rgb) {
    const J_COLOR_SPACE colour = format == PixelFormat::Bgr ? JCS_EXT_BGR : JCS_RGB;
    const Data whole = reference_decode(file, format == PixelFormat::Gray ? JCS_GRAYSCALE : colour);
    expected.push_back(cropped(whole, width, channel_count(format), window));
    packets.emplace_back(file, window, format);
  }

  std::vector<Data> decode_batch() {
    std::vector<PacketTask> tasks;
    for (const JpegPacket& packet : packets) {
      tasks.emplace_back(packet.task(tensors, between(random, 0, 15))).check();
    }
    run(gpu, tasks);
    std::vector<Data> images;
    for (size_t i = 0; i < tasks.size(); ++i) {
      const TensorView out = tensors.download(
          {reinterpret_cast<std::byte*>(tasks[i].out), DType::UInt8, {packets[i].out_size()}});
      images.emplace_back(out.values<uint8_t>().begin(), out.values<uint8_t>().end());
    }
    return images;
  }

  void expect_libjpegs_pixels() {
    const std::vector<Data> images = decode_batch();
    for (size_t i = 0; i < images.size(); ++i) {
      EXPECT_TRUE(images[i] == expected[i]) << "sample " << i;
    }
  }

  // With --gtest_shuffle, each --gtest_repeat has other files.
  std::mt19937 random{static_cast<unsigned>(::testing::UnitTest::GetInstance()->random_seed() *
                                            (GTEST_FLAG_GET(shuffle) ? 1 : 0))};
  std::vector<JpegPacket> packets;
  std::vector<Data> expected;
};

TEST_F(GpuJpeg, AnyWindowEqualsLibjpegs) {
  constexpr std::array kFormats = {PixelFormat::Rgb, PixelFormat::Bgr, PixelFormat::Gray};
  for (int i = 0; i < 60; ++i) {
    const JpegRecipe recipe = baseline_recipe(random);
    add(encode_jpeg(recipe, random), recipe.width,
        i % 4 == 0 ? whole_of(recipe) : random_window(random, recipe.height, recipe.width),
        kFormats[i % kFormats.size()]);
  }
  expect_libjpegs_pixels();
}

TEST_F(GpuJpeg, TheSmallestImagesAreExact) {
  for (const int luma_sampling : {0x11, 0x21, 0x22}) {
    for (const auto& [height, width] : {std::pair{1, 1}, {2, 6}, {3, 7}, {16, 8}, {17, 17}}) {
      const JpegRecipe recipe{.height = height,
                              .width = std::max(width, luma_sampling == 0x11 ? 1 : 5),
                              .sampling = {luma_sampling, 0x11, 0x11}};
      add(encode_jpeg(recipe, random), recipe.width, whole_of(recipe));
    }
  }
  expect_libjpegs_pixels();
}

TEST_F(GpuJpeg, RestartMarkersMayFallAnywhereInACell) {
  for (const int interval : {1, 2, 3, 4, 5, 8, 11}) {
    const JpegRecipe recipe{.height = 40,
                            .width = 170,
                            .sampling = {interval % 2 == 0 ? 0x22 : 0x11, 0x11, 0x11},
                            .restart_interval = interval};
    add(encode_jpeg(recipe, random), recipe.width, {17, 70, 23, 100});
  }
  expect_libjpegs_pixels();
}

TEST_F(GpuJpeg, ChromaIsInterpolatedAcrossCellsAndTiles) {
  const JpegRecipe recipe{.height = 250, .width = 300, .noise = 30};
  const Data file = encode_jpeg(recipe, random);
  add(file, recipe.width, whole_of(recipe));
  add(file, recipe.width, {16, 64, 16, 64});
  add(file, recipe.width, {17, 65, 14, 62});
  expect_libjpegs_pixels();
}

TEST_F(GpuJpeg, BlocksThatOverflowDoSoAsInLibjpegTurbo) {
#ifndef __x86_64__
  GTEST_SKIP() << "each of libjpeg-turbo's targets overflows in its own way";
#endif
  for (int i = 0; i < 16; ++i) {
    // Those with one row have nothing below the first row of any block.
    const JpegRecipe recipe{.height = i % 4 == 0 ? 1 : 24,
                            .width = 24,
                            .quality = i < 8 ? 100 : 1,
                            .noise = i % 3 == 0 ? 0 : 255,
                            .wide_quantizers = true};
    Data file = encode_jpeg(recipe, random);
    const auto name = std::ranges::search(file, Data{0xFF, 0xDB}).begin() + 4;
    std::generate_n(name + 1, *name < 16 ? 64 : 128, [&] { return between(random, 40, 255); });
    add(file, recipe.width, whole_of(recipe));
  }
  expect_libjpegs_pixels();
}

// The stand-in, or compute-sanitizer, objects to any access out of bounds.
TEST_F(GpuJpeg, AnyBytesInAPacketStayInBounds) {
  for (int i = 0; i < 18; ++i) {
    const JpegRecipe recipe = baseline_recipe(random);
    add(encode_jpeg(recipe, random), recipe.width,
        random_window(random, recipe.height, recipe.width));
    Data& bytes = packets.back().bytes;
    const auto first = bytes.begin() + (i % 2 == 0 ? 0 : sizeof(PacketTables));
    const std::array<std::function<uint8_t(uint8_t)>, 3> spoilers = {
        [&](uint8_t) { return random(); }, [](uint8_t) { return 0xFF; },
        [&](uint8_t byte) { return random() % 16 == 0 ? random() : byte; }};
    std::transform(first, bytes.end(), first, spoilers[i % spoilers.size()]);
  }
  decode_batch();
}

TEST_F(GpuJpeg, AHeaderMustFitItsPacket) {
  const JpegPacket packet(encode_jpeg({}, random), whole_of({}), PixelFormat::Rgb);
  const std::vector<void (*)(PacketTask&)> forgeries = {
      [](PacketTask& task) { task.header.window.left = 1; },
      [](PacketTask& task) { task.header.window.top = -1; },
      [](PacketTask& task) { task.header.sampling.across = 4; },
      [](PacketTask& task) { task.header.format = PixelFormat::Rgba; },
      [](PacketTask& task) { task.header.window.height = task.header.image_height = 60000; },
      [](PacketTask& task) { task.packet = task.packet.first(sizeof(PacketTables)); },
      [](PacketTask& task) { task.packet = task.packet.subspan(1, task.packet.size() - 16); }};
  for (const auto& forge : forgeries) {
    PacketTask task = packet.task(tensors, 0);
    forge(task);
    EXPECT_THROW(task.check(), ArgumentError);
  }
}

TEST_F(GpuJpeg, AWrongIndexGivesNoPacketOrOneThatStaysInBounds) {
  for (int i = 0; i < 40; ++i) {
    const JpegRecipe recipe = baseline_recipe(random);
    const Data file = encode_jpeg(recipe, random);
    const ImageWindow window = random_window(random, recipe.height, recipe.width);
    const Scan scan = read_scan(file).value_or(Scan{});
    std::vector<IndexEntry> index(scan.cell_count());
    for (IndexEntry& entry : index) {
      entry.set_position(random() % 8 == 0 ? random() : random() % (8 * file.size()));
    }
    if (const auto writer = PacketWriter::plan(scan, index, window, PixelFormat::Rgb)) {
      add(file, recipe.width, window);
      packets.back().bytes = Data(writer->size());
      writer->write(packets.back().bytes.data());
    }
  }
  ASSERT_FALSE(packets.empty());
  decode_batch();
}

}  // namespace
}  // namespace stoker::kernels::jpeg
