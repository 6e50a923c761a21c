#pragma once

#include <stoker/operators/readers/shards/shard.h>

namespace stoker::operators {

/// MXNet's RecordIO. Its entries are the records of images. Those with a list of labels and no data
/// are the metadata of face-recognition datasets. An entry may be longer than its record.
extern const ShardFormat kRecordIoFormat;

struct ImageRecord {
  std::vector<float> labels;
  std::string_view data;
};

/// Reads an entry into `room`, which has its size, and joins the parts of a split record.
ImageRecord read_image_record(const Shard& shard, int64_t offset, std::span<char> room);

}  // namespace stoker::operators
