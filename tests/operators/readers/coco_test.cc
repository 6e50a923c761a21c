#include <stoker/operators/readers/coco/dataset.h>

#include "support/mutations.h"

namespace stoker::operators {
namespace {

constexpr std::string_view kCocoText = R"({"annotations":[
{"segmentation":[[1,1.5,7,-2,9.25,5,3,4e0],[[0,0],[2,0],[2,3]]],"image_id":"a","category_id":7,
 "bbox":[1,1,5,4],"iscrowd":false,"area":NaN},
{"image_id":2,"category_id":"x","bbox":[0,0,"2",2],"iscrowd":1,
 "segmentation":{"size":[4,5],"counts":"5220003"}},
{"image_id":2.0,"category_id":7,"bbox":[0,0,2,2],
 "segmentation":[{"counts":[1,13,6],"size":[4,5]}]}],
"info":{"a":[null,{"b":"\u732b"}]},"categories":[{"id":7,"name":"cat"},{"id":"x","name":"dog"}],
"images":[{"id":"a","file_name":"a.jpg","width":8,"height":6},
{"id":2,"file_name":"b.jpg","width":5.0,"height":4}]})";

/// Returns how many pixels its good samples paint.
int64_t read_coco_text(const std::string& text, CocoMasks masks) {
  const auto read = [&](int64_t offset, std::span<std::byte> bytes) {
    std::ranges::copy(std::as_bytes(std::span(text)).subspan(offset, bytes.size()), bytes.begin());
  };
  const CocoDataset dataset({"x.json", std::ssize(text), read}, masks, {});
  int64_t painted = 0;
  for (int64_t index = 0; index < dataset.size() && masks == CocoMasks::Pixels; ++index) {
    const double area = double{dataset.image(index).width} * dataset.image(index).height;
    if (dataset.fault(index) == nullptr && area < 1e5) {
      std::vector<int32_t> pixels(static_cast<size_t>(area));
      dataset.paint(index, pixels);
      painted += std::ssize(pixels) - std::ranges::count(pixels, 0);
    }
  }
  return painted;
}

TEST(FuzzCoco, AnnotationsAreReadOrRefused) {
  // More than the smaller image holds, so both are good.
  ASSERT_GT(read_coco_text(std::string(kCocoText), CocoMasks::Pixels), 20);
  for (const CocoMasks masks : {CocoMasks::Vertices, CocoMasks::Pixels}) {
    testing::fuzz(std::string(kCocoText), 1500,
                  [&](const std::string& text) { read_coco_text(text, masks); });
  }
}

// Most edits of bytes end at the JSON parser. These keep the syntax, and so reach what follows.
TEST(FuzzCoco, AnyValueMayStandInAnyPlace) {
  constexpr std::string_view kValues[] = {"null",      "true",
                                          "-1",        "0",
                                          "1e8",       "-1e8",
                                          "1e300",     "NaN",
                                          "[]",        "{}",
                                          "[[[1]]]",   "\"ooo0\"",
                                          "268435456", "18446744073709551615",
                                          "3.5",       "\"\"",
                                          "[1,2,3]",   R"({"size":[4,5],"counts":[20]})"};
  std::mt19937_64 random(1);
  int64_t painted = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string text(kCocoText);
    const size_t start = text.find_first_of("0123456789", random() % (text.size() - 4));
    const size_t stop = text.find_first_not_of("0123456789.e", start);
    text.replace(start, stop - start, kValues[random() % std::size(kValues)]);
    try {
      painted += read_coco_text(text, CocoMasks::Pixels);
    } catch (const DataError&) {
      continue;
    }
  }
  EXPECT_GT(painted, 10000);
}

}  // namespace
}  // namespace stoker::operators
