#include <stoker/operators/readers/shards/recordio_file.h>

#include <stoker/core/error.h>
#include <stoker/core/rounding.h>
#include <stoker/operators/readers/archive/little_endian.h>
#include <stoker/operators/readers/shards/scan.h>

#include <algorithm>

// A part is a signature, three bits that say which part it is, 29 bits of length, and its bytes,
// padded to a multiple of four. A writer splits a record wherever it holds the signature at such a
// multiple, and leaves the signature out.
//
// A record is a count of labels, one label to use if that count is 0, two ids, the labels, and
// data.

namespace stoker::operators {
namespace {

constexpr std::string_view kPartSignature = "\x0A\x23\xD7\xCE";
constexpr int64_t kPartHeaderBytes = 8;
constexpr int64_t kImageHeaderBytes = 24;

struct RecordPart {
  int64_t length;
  bool is_first;
  bool is_last;

  int64_t stored_size() const { return kPartHeaderBytes + round_up(length, int64_t{4}); }
};

std::optional<RecordPart> part_at(std::string_view head) {
  constexpr int kLengthBits = 29;
  if (head.size() < kPartHeaderBytes || !head.starts_with(kPartSignature)) {
    return std::nullopt;
  }
  const auto word = little_endian_at<uint32_t>(head, 4);
  const uint32_t place = word >> kLengthBits;
  if (place > 3) {
    return std::nullopt;
  }
  return RecordPart{word & ((1U << kLengthBits) - 1), place <= 1, place == 0 || place == 3};
}

bool begins_record(std::string_view head) {
  const std::optional<RecordPart> part = part_at(head);
  return part && part->is_first;
}

int64_t labels_end(std::string_view record) {
  return kImageHeaderBytes + int64_t{4} * little_endian_at<uint32_t>(record, 0);
}

enum class RecordKind { Sample, Metadata, Corrupt, Truncated };

/// Moves past the record at the scanner's position, or as far as it is sound.
RecordKind pass_record(Scanner& scanner) {
  int64_t length = 0;
  int64_t data_start = -1;
  for (bool is_first = true;; is_first = false) {
    const std::string_view head = scanner.peek(kPartHeaderBytes + 4);
    const std::optional<RecordPart> part = part_at(head);
    if (!part || part->is_first != is_first) {
      return head.size() < kPartHeaderBytes ? RecordKind::Truncated : RecordKind::Corrupt;
    }
    if (is_first && part->length >= 4 && head.size() >= kPartHeaderBytes + 4) {
      data_start = labels_end(head.substr(kPartHeaderBytes));
    }
    length += part->length + (is_first ? 0 : std::ssize(kPartSignature));
    if (scanner.skip(part->stored_size()) < kPartHeaderBytes + part->length) {
      return RecordKind::Truncated;
    }
    if (part->is_last) {
      return length == data_start && length > kImageHeaderBytes ? RecordKind::Metadata
                                                                : RecordKind::Sample;
    }
  }
}

void scan_recordio(Scanner& scanner, ShardContents& contents) {
  while (!scanner.peek(1).empty()) {
    const int64_t start = scanner.position();
    const RecordKind kind = pass_record(scanner);
    if (kind == RecordKind::Truncated) {
      contents.add_truncation(start, "a record");
      return;
    }
    if (kind == RecordKind::Sample) {
      contents.entries.push_back({start, scanner.position() - start});
    } else if (kind == RecordKind::Corrupt) {
      scanner.skip_until(kPartHeaderBytes, begins_record, /*stride=*/4);
      contents.add_fault(
          start, concat("the record at byte ", start, " is corrupt, and ",
                        scanner.position() - start, " bytes are lost; fetch the file again"));
    }
  }
}

/// Each line has a key and an offset. As in DALI, the records are read in the file's order.
void parse_recordio_index(std::string_view text, const DataFile& file, ShardContents& contents) {
  std::vector<int64_t> offsets;
  for_each_index_line(text, [&](std::span<const std::string_view> fields) {
    if (fields.size() != 2) {
      throw DataError("expected a key and an offset, but there are ", fields.size(), " fields");
    }
    offsets.push_back(index_number(fields[1]));
  });
  std::ranges::sort(offsets);
  offsets.erase(std::ranges::unique(offsets).begin(), offsets.end());

  // Only a look tells a small record from metadata, and how much of a long stretch is one record.
  constexpr int64_t kLargestMetadata = 256;
  constexpr int64_t kLargestUnchecked = int64_t{1} << 20;
  Scanner scanner(file);
  for (size_t number = 0; number < offsets.size(); ++number) {
    const bool is_last = number + 1 == offsets.size();
    ByteSpan entry{offsets[number],
                   is_last ? kPartHeaderBytes : offsets[number + 1] - offsets[number]};
    if ((entry.size <= kLargestMetadata || entry.size > kLargestUnchecked) &&
        entry.offset >= scanner.position()) {
      scanner.skip(entry.offset - scanner.position());
      const RecordKind kind = pass_record(scanner);
      if (kind == RecordKind::Metadata) {
        continue;
      }
      entry.size =
          kind == RecordKind::Sample ? scanner.position() - entry.offset : kPartHeaderBytes;
    }
    contents.entries.push_back(entry);
  }
}

bool has_sample_after(const DataFile& file, const ByteSpan& entry) {
  Scanner scanner(file);
  scanner.skip(entry.end());
  while (!scanner.peek(1).empty()) {
    if (pass_record(scanner) != RecordKind::Metadata) {
      return true;
    }
  }
  return false;
}

/// Moves the parts together, over their headers.
std::string_view join_parts(const Shard& shard, std::span<char> room) {
  size_t size = 0;
  std::string_view rest(room.data(), room.size());
  for (bool is_first = true;; is_first = false) {
    const std::optional<RecordPart> part = part_at(rest);
    if (!part || part->is_first != is_first || kPartHeaderBytes + part->length > std::ssize(rest)) {
      throw DataError(explain_mismatch(shard, "no whole record begins there"));
    }
    char* const record = room.data() + kPartHeaderBytes;
    if (!is_first) {
      size += kPartSignature.copy(record + size, kPartSignature.size());
      std::memmove(record + size, rest.data() + kPartHeaderBytes, part->length);
    }
    size += part->length;
    if (part->is_last) {
      return {record, size};
    }
    rest.remove_prefix(std::min<size_t>(part->stored_size(), rest.size()));
  }
}

}  // namespace

constinit const ShardFormat kRecordIoFormat = {
    .description = "an MXNet RecordIO file",
    .recognizes = begins_record,
    .scan = scan_recordio,
    .parse_index = parse_recordio_index,
    .has_entry =
        [](const DataFile& file, const ByteSpan& entry) {
          const std::string head = file.read(entry.offset, std::min(entry.size, kPartHeaderBytes));
          return begins_record(head) && kPartHeaderBytes + part_at(head)->length <= entry.size;
        },
    .goes_on_after = has_sample_after};

ImageRecord read_image_record(const Shard& shard, int64_t offset, std::span<char> room) {
  shard.read(offset, std::as_writable_bytes(room));
  const std::string_view record = join_parts(shard, room);
  if (std::ssize(record) < kImageHeaderBytes || labels_end(record) > std::ssize(record)) {
    throw DataError(
        "the record is too short for its header and labels; only records packed as "
        "im2rec packs them can be read");
  }
  const int64_t count = little_endian_at<uint32_t>(record, 0);
  ImageRecord image{std::vector<float>(std::max<int64_t>(count, 1)),
                    record.substr(labels_end(record))};
  record.copy(reinterpret_cast<char*>(image.labels.data()), image.labels.size() * sizeof(float),
              count == 0 ? 4 : kImageHeaderBytes);
  return image;
}

}  // namespace stoker::operators
