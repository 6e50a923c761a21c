#include <fstream>

#include "operators/examples.h"

namespace stoker::testing {
namespace {

/// Hidden, so that the readers of folders do not count it.
std::string write_coco_file(const std::string& folder) {
  std::string path = folder + "/.instances.json";
  std::ofstream(path) << R"({
    "images": [{"id": 4, "file_name": "0/0.jpg", "width": 8, "height": 6},
               {"id": 2, "file_name": "1/1.jpg", "width": 3, "height": 2},
               {"id": 9, "file_name": "0/2.jpg", "width": 5, "height": 5}],
    "categories": [{"id": 7, "name": "cat"}],
    "annotations": [
      {"image_id": 4, "category_id": 7, "bbox": [1, 1, 5, 4], "segmentation": [[1, 1, 6, 1, 6, 5]]},
      {"image_id": 2, "category_id": 7, "bbox": [0, 0, 2, 2],
       "segmentation": {"size": [2, 3], "counts": [1, 3, 2]}}]})";
  return path;
}

}  // namespace

Examples coco_examples() {
  return {
      {"readers.coco",
       [](In x) {
         return fn<5>("readers.coco", {{"annotations_file", write_coco_file(x.folder)},
                                       {"polygon_masks", true},
                                       {"random_shuffle", true}})[0];
       }},
      {"readers.coco",
       [](In x) {
         return fn<5>("readers.coco", {{"annotations_file", write_coco_file(x.folder)},
                                       {"pixelwise_masks", true},
                                       {"image_ids", true}})[0];
       }},
  };
}

}  // namespace stoker::testing
