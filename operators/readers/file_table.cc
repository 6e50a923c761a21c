#include <stoker/operators/readers/file_table.h>

#include <algorithm>
#include <limits>

namespace stoker::operators {

void FileTable::add(std::string_view path, int32_t label) {
  if (size() % kGroupSize == 0) {
    group_starts_.push_back(records_.size());
    last_path_.clear();
  }
  const std::string_view head = path.substr(0, std::numeric_limits<uint8_t>::max());
  const auto shared =
      static_cast<size_t>(std::ranges::mismatch(head, last_path_).in1 - head.begin());
  records_.push_back(static_cast<char>(shared));
  records_.append(path.substr(shared));
  records_.push_back('\0');
  labels_.push_back(label);
  last_path_ = path;
}

void FileTable::renumber(std::span<const int32_t> labels) {
  for (int32_t& label : labels_) {
    label = labels[label];
  }
}

void FileTable::shrink_to_fit() {
  records_.shrink_to_fit();
  group_starts_.shrink_to_fit();
  labels_.shrink_to_fit();
}

std::string FileTable::path(int64_t index) const {
  std::string path;
  size_t offset = group_starts_[static_cast<size_t>(index / kGroupSize)];
  for (int64_t i = 0; i <= index % kGroupSize; ++i) {
    const std::string_view rest(&records_[offset + 1]);
    path.resize(static_cast<uint8_t>(records_[offset]));
    path.append(rest);
    offset += rest.size() + 2;
  }
  return path;
}

}  // namespace stoker::operators
