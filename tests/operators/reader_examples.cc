#include "operators/examples.h"
#include "operators/readers/sample_shards.h"

namespace stoker::testing {
namespace {

/// A pipeline that is built already would notice a second time.
std::string written_once(const std::string& path, const std::string& bytes) {
  return std::ifstream(path) ? path : written(path, bytes);
}

}  // namespace

Examples reader_examples() {
  return {
      {"get_property", [](In x) { return fn("get_property", x.image, {{"key", "layout"}}); }},
      {"io.file.read",
       [](In x) {
         const DataNode contents = fn<2>("readers.file", {{"file_root", x.folder}})[0];
         return fn("io.file.read", fn("get_property", contents, {{"key", "source_info"}}));
       }},
      {"readers.file",
       [](In x) {
         return fn<2>("readers.file", {{"file_root", x.folder},
                                       {"random_shuffle", true},
                                       {"shuffle_block_size", 2},
                                       {"read_ahead", true}})[0];
       }},
      {"readers.mxnet",
       [](In x) {
         return fn<2>("readers.mxnet",
                      {{"path", written_once(x.folder + "/a.rec", sample_recordio())}})[0];
       }},
      {"readers.tfrecord",
       [](In x) {
         return fn<2>("readers.tfrecord",
                      {{"path", written_once(x.folder + "/a.tfrecord", sample_tfrecords())},
                       {"features", {"s:string[]", "i:int64[-1]"}}})[0];
       }},
      {"readers.webdataset",
       [](In x) {
         return fn<2>("readers.webdataset",
                      {{"paths", written_once(x.folder + "/a.tar", sample_tar())},
                       {"ext", {"jpg", "cls"}},
                       {"read_ahead", true}})[0];
       }},
  };
}

}  // namespace stoker::testing
