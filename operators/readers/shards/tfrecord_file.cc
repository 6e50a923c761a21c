#include <stoker/operators/readers/shards/tfrecord_file.h>

#include <stoker/core/error.h>
#include <stoker/operators/readers/archive/little_endian.h>
#include <stoker/operators/readers/shards/scan.h>

#include <isa-l/crc.h>

namespace stoker::operators {
namespace {

constexpr int64_t kLengthBytes = 12;
constexpr int64_t kFrameBytes = 16;

/// CRC-32C, rotated and offset as the format stores it.
uint32_t masked_crc(std::string_view bytes) {
  constexpr size_t kLargestStep = size_t{1} << 30;
  uint32_t crc = ~uint32_t{0};
  for (std::string_view step; !(step = bytes.substr(0, kLargestStep)).empty();
       bytes.remove_prefix(step.size())) {
    // It only reads, whatever its signature says.
    crc = crc32_iscsi(const_cast<uint8_t*>(bytes_of(step).data()), static_cast<int>(step.size()),
                      crc);
  }
  return std::rotr(~crc, 15) + 0xA282EAD8U;
}

/// The size of the whole record that begins so, if it does begin one.
std::optional<int64_t> record_size(std::string_view head) {
  constexpr int kLengthBits = 48;
  if (head.size() < kLengthBytes || little_endian_at<uint64_t>(head, 0) >> kLengthBits != 0 ||
      masked_crc(head.substr(0, 8)) != little_endian_at<uint32_t>(head, 8)) {
    return std::nullopt;
  }
  return little_endian_at<int64_t>(head, 0) + kFrameBytes;
}

void scan_tfrecords(Scanner& scanner, ShardContents& contents) {
  for (std::string_view head; !(head = scanner.peek(kLengthBytes)).empty();) {
    const int64_t start = scanner.position();
    const std::optional<int64_t> size = record_size(head);
    if (size && scanner.skip(*size) == *size) {
      contents.entries.push_back({start, *size});
    } else if (size || head.size() < kLengthBytes) {
      contents.add_truncation(start, "a record");
      return;
    } else {
      // The checksum makes it safe to look for the next record.
      const int64_t lost = scanner.skip_until(kLengthBytes, [](std::string_view next) {
        return little_endian_at<uint64_t>(next, 0) != 0 && record_size(next);
      });
      contents.add_fault(start, concat("the record at byte ", start, " has a corrupt length, and ",
                                       lost, " bytes are lost; fetch the file again"));
    }
  }
}

void parse_tfrecord_index(std::string_view text, const DataFile& /*file*/,
                          ShardContents& contents) {
  for_each_index_line(text, [&](std::span<const std::string_view> fields) {
    if (fields.size() != 2) {
      throw DataError("expected an offset and a size, but there are ", fields.size(), " fields");
    }
    contents.entries.push_back({index_number(fields[0]), index_number(fields[1])});
  });
}

}  // namespace

constinit const ShardFormat kTfRecordFormat = {
    .description = "a TFRecord file",
    .recognizes = [](std::string_view head) { return record_size(head).has_value(); },
    .scan = scan_tfrecords,
    .parse_index = parse_tfrecord_index,
    .has_entry =
        [](const DataFile& file, const ByteSpan& entry) {
          return record_size(file.read(entry.offset, std::min(entry.size, kLengthBytes))) ==
                 entry.size;
        },
    .goes_on_after = [](const DataFile& file,
                        const ByteSpan& entry) { return entry.end() < file.size(); },
    .may_be_empty = true,
    .has_checksums = true};

std::string_view read_tfrecord(const Shard& shard, int64_t offset, std::span<char> room) {
  shard.read(offset, std::as_writable_bytes(room));
  const std::string_view record(room.data(), room.size());
  if (record_size(record) != std::ssize(record)) {
    throw DataError(
        explain_mismatch(shard, concat("no record of ", record.size(), " bytes begins there")));
  }
  const std::string_view data = record.substr(kLengthBytes, record.size() - kFrameBytes);
  if (masked_crc(data) != little_endian_at<uint32_t>(record, kLengthBytes + data.size())) {
    throw DataError("the record's checksum is wrong, so it is corrupt; fetch the file again");
  }
  return data;
}

}  // namespace stoker::operators
