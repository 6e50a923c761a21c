#include <filesystem>
#include <fstream>

#include "operators/examples.h"
#include "support/npy_bytes.h"

namespace stoker::testing {
namespace {

DataNode constant_file(std::string_view bytes) {
  const ConstTensorView view{
      reinterpret_cast<const std::byte*>(bytes.data()), DType::UInt8, {std::ssize(bytes)}};
  return fn("constant", {{"value", Tensor::copy_of(view)}});
}

/// 16-bit stereo at 8 kHz, of a length that its header leaves open.
std::string streamed_wave() {
  using namespace std::string_literals;
  std::string file =
      "RIFF\0\0\0\0WAVEfmt \x10\0\0\0\1\0\2\0\x40\x1F\0\0\0\x7D\0\0\4\0\x10\0data\0\0\0\0"s;
  for (int byte = 0; byte < 400; ++byte) {
    file += static_cast<char>(byte * 7);
  }
  return file;
}

/// Hidden, so that the readers of the folder's classes pass it over.
std::string array_file_in(const std::string& folder) {
  std::string path = folder + "/.rows.npy";
  if (!std::filesystem::exists(path)) {
    std::ofstream(path) << npy_bytes(">i2", false, "(7, 4, 3)", 168);
  }
  return path;
}

}  // namespace

Examples audio_and_numpy_examples() {
  return {
      {"audio_resample", [](In x) { return fn("audio_resample", x.matrix, {{"scale", x.ratio}}); }},
      {"decoders.audio",
       [](In x) {
         return fn<2>("decoders.audio", constant_file(streamed_wave()),
                      {{"sample_rate", x.ratio * 16000}, {"downmix", true}})[0];
       }},
      {"decoders.numpy",
       [](In) {
         return fn("decoders.numpy", constant_file(npy_bytes(">i2", true, "(2, 3)", 12)));
       }},
      {"readers.numpy",
       [](In x) {
         return fn("readers.numpy", {{"files", array_file_in(x.folder)},
                                     {"rows", true},
                                     {"rel_roi_start", x.ratio},
                                     {"random_shuffle", true}});
       }},
  };
}

}  // namespace stoker::testing
