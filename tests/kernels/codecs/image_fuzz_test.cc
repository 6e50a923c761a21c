#include <stoker/kernels/codecs/image.h>

#include <map>

#include "support/mutations.h"

namespace stoker::kernels {
namespace {

using stoker::testing::fuzz;

std::string little_endian(size_t size, std::initializer_list<uint32_t> values) {
  std::string bytes;
  for (const uint32_t value : values) {
    for (size_t i = 0; i < size; ++i) {
      bytes += static_cast<char>(value >> (8 * i));
    }
  }
  return bytes;
}

std::string bytes_of_hex(std::string_view digits) {
  std::string bytes;
  for (size_t i = 0; i < digits.size(); i += 2) {
    bytes += static_cast<char>(std::stoi(std::string(digits.substr(i, 2)), nullptr, 16));
  }
  return bytes;
}

// Of 5 by 4 pixels. `table` is the palette or the masks.
std::string small_bmp(uint32_t bits, uint32_t compression, const std::string& table,
                      const std::string& data) {
  return "BM" + little_endian(4, {0, 0, static_cast<uint32_t>(54 + table.size()), 40, 5, 4}) +
         little_endian(2, {1, bits}) + little_endian(4, {compression, 0, 0, 0, 0, 0}) + table +
         data;
}

// Of 5 by 4 pixels, in one block. Each of `tags` is a count and a value or an offset.
std::string small_tiff(std::map<uint32_t, std::pair<uint32_t, uint32_t>> tags) {
  const bool is_tiled = tags.contains(322);
  tags.insert({{256, {1, 5}}, {257, {1, 4}}, {274, {1, 6}}});
  tags.insert({{is_tiled ? 324U : 273U, {1, 200}}, {is_tiled ? 325U : 279U, {1, 256}}});
  std::string file = "II*" + little_endian(1, {0, 8, 0, 0, 0}) +
                     little_endian(2, {static_cast<uint32_t>(tags.size())});
  for (const auto& [number, field] : tags) {
    file += little_endian(2, {number, 3}) + little_endian(4, {field.first, field.second});
  }
  file.resize(200);
  return file + std::string(256, 1);
}

// Decodes the middle of a file in each way, into memory of just the right size.
void decode_in_every_way(const std::string& contents) {
  static CpuContext cpu;
  const std::vector<uint8_t> file(contents.begin(), contents.end());
  const ImageHeader header = read_image_header(file);
  if (header.height() * header.width() > 1 << 16) {
    return;  // Only for the time that it would take.
  }
  const ImageWindow window = {header.height() / 3, header.width() / 3, (header.height() + 1) / 2,
                              (header.width() + 1) / 2};
  const ImageContent all = header.bands > 0 ? ImageContent::Bands : ImageContent::Colors;
  for (DecodeTask task : {DecodeTask{.format = header.format, .content = all},
                          DecodeTask{.format = PixelFormat::Bgr, .dtype = DType::Float32},
                          DecodeTask{.content = ImageContent::Indices, .dtype = DType::Int32}}) {
    task.file = file;
    task.header = header;
    task.window = window;
    std::vector<uint8_t> out(window.height * window.width * task.pixel_bytes());
    task.out = out.data();
    decode_image(cpu, task);
  }
}

// For a format that the build may lack.
void fuzz_if_built(const std::string& file, int64_t rounds) {
  try {
    decode_in_every_way(file);
  } catch (const DataError& error) {
    if (std::string_view(error.what()).find("was built without") != std::string_view::npos) {
      GTEST_SKIP() << error.what();
    }
  }
  fuzz(file, rounds, decode_in_every_way);
}

TEST(FuzzImages, Bmp) {
  const std::string palette(64, 7);
  const std::string rows(80, 0);
  const std::string runs = bytes_of_hex("050700000003010203000002010101090001");
  for (const std::string& file :
       {small_bmp(4, 0, palette, rows), small_bmp(24, 0, "", rows), small_bmp(8, 1, palette, runs),
        small_bmp(4, 2, palette, bytes_of_hex("05120000000534567000000000000001")),
        small_bmp(32, 6, little_endian(4, {0x3FF00000, 0xFFC00, 0x3FF, 0xC0000000}), rows)}) {
    fuzz(file, 400, decode_in_every_way);
  }
}

TEST(FuzzImages, Pnm) {
  for (const char* file : {"P1 3 2 010\n1 1 0", "P2\n# x\n2 2\n300\n1 20 300 4\n", "P3 1 1 7 5 5 5",
                           "P4 9 2 abcd", "P5\r\n2 2\r\n200\r\nabcd", "P6 1 1 65535 ababab"}) {
    fuzz(file, 300, decode_in_every_way);
  }
}

TEST(FuzzImages, Tiff) {
  for (const std::string& file :
       {small_tiff({{258, {1, 16}}, {262, {1, 2}}, {277, {1, 4}}, {338, {1, 1}}, {339, {1, 1}}}),
        small_tiff({{258, {1, 2}}, {262, {1, 3}}, {284, {1, 2}}, {320, {12, 200}}}),
        small_tiff({{258, {1, 8}}, {259, {1, 32773}}, {262, {1, 0}}, {278, {1, 4}}}),
        small_tiff({{258, {1, 6}}, {262, {1, 1}}, {322, {1, 16}}, {323, {1, 16}}})}) {
    fuzz(file, 300, decode_in_every_way);
  }
}

// The files below are a grey ramp of 5 by 4 pixels, as Pillow saves it.

TEST(FuzzImages, Gif) {
  fuzz(
      bytes_of_hex(
          "47494638396105000400810000dededea1a1a15e5e5e21212121f90401000001002c00000000050004000008"
          "100007081428a060c10008110258b83020003b"),
      500, decode_in_every_way);
}

TEST(FuzzImages, Webp) {
  fuzz(
      bytes_of_hex(
          "52494646c400000057454250565038580a00000002000000040000030000414e494d06000000000000000000"
          "414e4d4648000000000000000000040000030000000000025650384c300000002f04c000001f20164c432c81"
          "ec4a2c98865802d99558300db104b2abf98f2afc0004021461a3934eba11d1ff806a7e00414e4d4648000000"
          "000000000000040000030000000000005650384c300000002f04c000001f20164c432c81ec4a2c98865802d9"
          "9558300db104b2abf98f2afc0004021461a3934eba11d1ff78e60a00"),
      500, decode_in_every_way);
}

TEST(FuzzImages, Jpeg2000) {
  fuzz_if_built(
      bytes_of_hex(
          "0000000c6a5020200d0a870a00000014667479706a703220000000006a7032200000002d6a70326800000016"
          "6968647200000004000000050003070700000000000f636f6c7201000000000010000000966a703263ff4fff"
          "51002f0000000000050000000400000000000000000000000500000004000000000000000000030701010701"
          "01070101ff52000c00000001000104040001ff5c00074040484850ff640005000178ff90000a00000000003b"
          "0001ff93cfb40c0680a6cfb40c0680a6cfb40c0680a6a1f502800b3997a597a1f502800b3997a597a1f50280"
          "0b3997a597ffd9"),
      300);
}

TEST(FuzzImages, Avif) {
  fuzz_if_built(
      bytes_of_hex(
          "00000020667479706176696600000000617669666d6966316d6961664d413142000000eb6d65746100000000"
          "0000002168646c72000000000000000070696374000000000000000000000000000000000e7069746d000000"
          "0000010000001e696c6f63000000004400000100010000000100000113000000260000002869696e66000000"
          "0000010000001a696e6665020000000001000061763031436f6c6f72000000006a697072700000004b697063"
          "6f0000001469737065000000000000000500000004000000107069786900000000030808080000000c617631"
          "4381000c0000000013636f6c726e636c780001000d0006800000001769706d61000000000000000100010401"
          "0283040000002e6d64617412000a08180866d1010d0684321814c78786650208209e50000000f66f634408fe"
          "ba4a614e04"),
      100);
}

}  // namespace
}  // namespace stoker::kernels
