#include <filesystem>
#include <fstream>

#include "kernels/codecs/jpeg_misbehaviour.h"
#include "support/simd_targets.h"

namespace {

using stoker::kernels::Data;

void write_seeds(const std::filesystem::path& folder) {
  using namespace stoker::kernels;
  for (unsigned seed = 0; seed < 120; ++seed) {
    std::mt19937 random(seed);
    JpegRecipe recipe = baseline_recipe(random);
    recipe.height = std::min(recipe.height, 34);
    recipe.width = std::min(recipe.width, 140);
    recipe.scans = seed % 12 == 0 ? Scans::Progressive : Scans::One;
    const Data file = encode_jpeg(recipe, random);
    std::ofstream(folder / std::to_string(seed), std::ios::binary)
        .write(reinterpret_cast<const char*>(file.data()), std::ssize(file));
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  if (const std::filesystem::path last = (*arguments)[*count - 1]; is_directory(last)) {
    write_seeds(last);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  static const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  hwy::SetSupportedTargetsForTest(targets[size % targets.size()]);
  hwy::GetChosenTarget().DeInit();
  const std::string problem = stoker::kernels::find_misbehaviour(Data(bytes, bytes + size));
  if (!problem.empty()) {
    std::fprintf(stderr, "%s\n", problem.c_str());
    std::abort();
  }
  return 0;
}

// NOLINTEND(readability-identifier-naming)
