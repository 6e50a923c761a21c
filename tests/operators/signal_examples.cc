#include <filesystem>
#include <fstream>

#include "operators/examples.h"

namespace stoker::testing {
namespace {

/// From -0.5 to 0.5, and 32 to 188 elements long.
DataNode example_clip(In x) { return fn("reshape", x.matrix, {{"shape", {-1}}}) / 18.0F; }

/// Hidden, so that the readers of the folder's classes pass it over.
std::string manifest_in(const std::string& folder) {
  using namespace std::string_literals;
  std::string path = folder + "/.manifest.json";
  if (!std::filesystem::exists(path)) {
    std::ofstream(folder + "/.clip.au")
        << ".snd\0\0\0\x18\0\0\0\x10\0\0\0\2\0\0\0\x08\0\0\0\1"s << "sixteen elements";
    std::ofstream manifest(path);
    for (int entry = 0; entry < 7; ++entry) {
      manifest << R"({"audio_filepath": ".clip.au", "text": "a", "offset": )" << entry / 4.0
               << "}\n";
    }
  }
  return path;
}

}  // namespace

Examples signal_examples() {
  return {
      {"mel_filter_bank",
       [](In x) {
         return fn("mel_filter_bank", x.matrix, {{"nfilter", 3}, {"normalize", false}});
       }},
      {"mfcc", [](In x) { return fn("mfcc", x.matrix, {{"n_mfcc", 3}, {"lifter", 2}}); }},
      {"mfcc", [](In x) { return fn("mfcc", x.matrix, {{"axis", 1}, {"normalize", true}}); }},
      {"nonsilent_region",
       [](In x) {
         return fn<2>("nonsilent_region", example_clip(x),
                      {{"window_length", 5}, {"cutoff_db", x.ratio * -4}})[0];
       }},
      {"power_spectrum", [](In x) { return fn("power_spectrum", x.matrix); }},
      {"preemphasis_filter",
       [](In x) {
         return fn("preemphasis_filter", example_clip(x), {{"preemph_coeff", x.ratio}});
       }},
      {"readers.nemo_asr",
       [](In x) {
         return fn<3>("readers.nemo_asr",
                      {{"manifest_filepaths", manifest_in(x.folder)}, {"random_shuffle", true}})[0];
       }},
      {"spectrogram",
       [](In x) {
         return fn("spectrogram", example_clip(x), {{"window_length", 24}, {"window_step", 5}});
       }},
      {"to_decibels", [](In x) { return fn("to_decibels", x.matrix); }},
  };
}

}  // namespace stoker::testing
