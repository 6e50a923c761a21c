#include <stoker/operators/readers/shards/tar.h>

#include <stoker/core/error.h>
#include <stoker/core/rounding.h>
#include <stoker/core/strings.h>
#include <stoker/operators/readers/shards/scan.h>
#include <stoker/operators/readers/shards/tar_scan.h>

#include <algorithm>
#include <charconv>

namespace stoker::operators {
namespace {

constexpr size_t kSizeField = 124;
constexpr size_t kChecksumField = 148;
constexpr size_t kChecksumBytes = 8;

int64_t octal_of(std::string_view field) {
  field = trim_text(field);
  int64_t value = -1;
  std::from_chars(std::to_address(field.begin()), std::to_address(field.end()), value, 8);
  return value;
}

bool has_tar_checksum(std::string_view block) {
  if (block.size() < kTarBlock) {
    return false;
  }
  int64_t unsigned_sum = 0;
  int64_t signed_sum = 0;  // As some old archivers added.
  for (size_t at = 0; at < kTarBlock; ++at) {
    const char byte = at - kChecksumField < kChecksumBytes ? ' ' : block[at];
    unsigned_sum += static_cast<uint8_t>(byte);
    signed_sum += static_cast<int8_t>(byte);
  }
  const int64_t stored = octal_of(block.substr(kChecksumField, kChecksumBytes));
  return stored == unsigned_sum || stored == signed_sum;
}

bool is_zero_block(std::string_view block) {
  return block.size() >= kTarBlock && block.find_first_not_of('\0') >= kTarBlock;
}

/// "v1.2 COUNT", and then a line for each sample: extension, offset, size and name of each member.
/// Version 1.1 has no names.
void parse_tar_index(std::string_view text, const DataFile& /*file*/, ShardContents& contents) {
  size_t width = 0;
  int64_t declared = 0;
  int64_t count = 0;
  for_each_index_line(text, [&](std::span<const std::string_view> fields) {
    if (width == 0) {
      if (fields.size() != 2 || (fields[0] != "v1.1" && fields[0] != "v1.2")) {
        throw DataError("expected \"v1.2\" and a number of samples, but got ", excerpt(fields[0]));
      }
      width = fields[0] == "v1.1" ? 3 : 4;
      declared = index_number(fields[1]);
      return;
    }
    if (fields.size() % width != 0) {
      throw DataError("expected ", width, " fields for each member, but there are ", fields.size());
    }
    for (; !fields.empty(); fields = fields.subspan(width)) {
      contents.entries.push_back({index_number(fields[1]), index_number(fields[2])});
      const std::string name = width == 4 ? std::string(fields[3]) : concat(count, '.', fields[0]);
      contents.names.append(name.c_str()).push_back('\0');
    }
    ++count;
  });
  if (count != declared) {
    throw DataError("it declares ", declared, " samples, but has ", count);
  }
}

bool has_tar_member(const DataFile& file, const ByteSpan& entry) {
  return entry.offset >= kTarBlock &&
         is_tar_header_of(file.read(entry.offset - kTarBlock, kTarBlock), entry.size);
}

bool has_member_after(const DataFile& file, const ByteSpan& entry) {
  // Folders and links have no data, and DALI's indexes leave them out.
  Scanner scanner(file);
  scanner.skip(round_up(entry.end(), kTarBlock));
  while (is_tar_header_of(scanner.peek(kTarBlock), 0)) {
    scanner.skip(kTarBlock);
  }
  return has_tar_checksum(scanner.peek(kTarBlock));
}

}  // namespace

constinit const ShardFormat kTarFormat = {
    .description = "a tar archive",
    .recognizes =
        [](std::string_view head) { return has_tar_checksum(head) || is_zero_block(head); },
    .scan = scan_tar,
    .parse_index = parse_tar_index,
    .has_entry = has_tar_member,
    .goes_on_after = has_member_after};

bool is_tar_header_of(std::string_view block, int64_t size) {
  return has_tar_checksum(block) && octal_of(block.substr(kSizeField, 12)) == size;
}

bool may_have_extension(std::string_view block, std::span<const std::string> extensions) {
  constexpr size_t kNameBytes = 100;
  const std::string name = lower_case(block.substr(0, std::min(block.find('\0'), kNameBytes)));
  // A longer name is cut short here, and what is not ASCII may be replaced.
  return name.size() >= kNameBytes - 1 || name.find('?') != std::string::npos ||
         std::ranges::any_of(extensions, [&](const std::string& extension) {
           return name.ends_with('.' + lower_case(extension));
         });
}

}  // namespace stoker::operators
