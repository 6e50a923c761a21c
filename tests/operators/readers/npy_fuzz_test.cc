#include <stoker/operators/readers/numpy/npy_array.h>

#include "support/mutations.h"
#include "support/npy_bytes.h"

namespace stoker::testing {
namespace {

void read_whole_npy(const std::string& text) {
  // Exactly its size, so that a sanitizer sees a read past the end.
  const std::vector<char> bytes(text.begin(), text.end());
  const operators::NpyArray array(std::as_bytes(std::span(bytes)));
  const operators::NpyHeader& header = array.header();
  CpuContext cpu;
  const TensorView out = cpu.scratchpad().tensor(header.dtype, header.shape);
  ASSERT_LE(header.size + out.size_bytes(), std::ssize(bytes));
  array.read(cpu, Box::whole(header.shape), out);
}

TEST(FuzzNpy, MutatedFilesAreReadOrRefused) {
  fuzz(npy_bytes("<f4", false, "(2, 3, 4)", 96), 3000, read_whole_npy);
  fuzz(npy_bytes(">i2", true, "(3L, 10L)", 60), 3000, read_whole_npy);
  fuzz(npy_bytes("|b1", false, "(0, 99999999, 99999999)", 0), 2000, read_whole_npy);
}

}  // namespace
}  // namespace stoker::testing
