#include <stoker/operators/readers/archive/zip.h>

#include <stoker/core/accidents.h>
#include <stoker/core/error.h>
#include <stoker/operators/readers/archive/little_endian.h>
#include <stoker/operators/readers/archive/scanner.h>

#include <isa-l/crc.h>

#include <algorithm>

namespace stoker::operators {
namespace {

constexpr std::string_view kMemberSignature = "PK\3\4";
constexpr std::string_view kEntrySignature = "PK\1\2";
constexpr std::string_view kEndSignature = "PK\5\6";
constexpr std::string_view kEnd64Signature = "PK\6\6";
constexpr std::string_view kLocatorSignature = "PK\6\7";

constexpr int64_t kMemberHeaderBytes = 30;
constexpr size_t kEntryBytes = 46;
constexpr size_t kEndBytes = 22;
constexpr size_t kEnd64Bytes = 56;
constexpr size_t kLocatorBytes = 20;
constexpr size_t kLongestComment = 0xFFFF;
constexpr int64_t kUsualExtraBytes = 256;

constexpr uint32_t kSeeZip64 = 0xFFFFFFFF;
constexpr uint16_t kZip64Field = 0x0001;
constexpr uint16_t kUnicodePathField = 0x7075;
constexpr int64_t kBestDeflateRatio = 1032;

uint32_t zip_crc(std::span<const uint8_t> bytes) {
  return crc32_gzip_refl(0, bytes.data(), bytes.size());
}

[[noreturn]] void throw_corrupt_directory() {
  throw DataError("the zip archive's directory is corrupt; fetch the file again");
}

struct ZipDirectory {
  int64_t offset = 0;
  int64_t size = 0;
  uint64_t entry_count = 0;
  /// Bytes in front of the archive, which its offsets do not count.
  int64_t prefix = 0;
};

size_t find_end_record(const DataFile& file, std::string_view tail) {
  for (size_t at = tail.size(); at > 0 && (at = tail.rfind(kEndSignature, at - 1)) != tail.npos;) {
    if (at + kEndBytes <= tail.size() &&
        at + kEndBytes + little_endian_at<uint16_t>(tail, at + 20) <= tail.size()) {
      return at;
    }
  }
  const std::string head = file.read(0, std::min<int64_t>(file.size(), kAccidentHeadBytes));
  if (head.starts_with(kMemberSignature)) {
    throw DataError(
        "the zip archive has no directory at its end, as a partial download has none; "
        "fetch the file again");
  }
  throw DataError(explain_wrong_content(bytes_of(head), "a zip archive"));
}

ZipDirectory find_directory(const DataFile& file) {
  const int64_t tail_size =
      std::min<int64_t>(file.size(), kEnd64Bytes + kLocatorBytes + kEndBytes + kLongestComment);
  const std::string tail = file.read(file.size() - tail_size, tail_size);
  size_t at = find_end_record(file, tail);
  uint32_t disk = little_endian_at<uint16_t>(tail, at + 4);
  uint64_t count = little_endian_at<uint16_t>(tail, at + 10);
  uint64_t size = little_endian_at<uint32_t>(tail, at + 12);
  uint64_t offset = little_endian_at<uint32_t>(tail, at + 16);
  if (at >= kEnd64Bytes + kLocatorBytes &&
      tail.compare(at - kLocatorBytes, 4, kLocatorSignature) == 0) {
    at -= kEnd64Bytes + kLocatorBytes;
    if (tail.compare(at, 4, kEnd64Signature) != 0) {
      throw_corrupt_directory();
    }
    disk = little_endian_at<uint32_t>(tail, at + 16);
    count = little_endian_at<uint64_t>(tail, at + 32);
    size = little_endian_at<uint64_t>(tail, at + 40);
    offset = little_endian_at<uint64_t>(tail, at + 48);
  }
  if (disk != 0) {
    throw DataError(
        "it is one part of a split zip archive; join the parts with `zip -s 0 FILE "
        "--out whole.zip`");
  }
  const uint64_t end = file.size() - tail_size + at;
  if (size > end || offset > end - size) {
    throw_corrupt_directory();
  }
  return {static_cast<int64_t>(end - size), static_cast<int64_t>(size), count,
          static_cast<int64_t>(end - size - offset)};
}

ZipMember::Storage storage_of(std::string_view entry) {
  constexpr uint32_t kTypeMask = 0xF000;
  constexpr uint32_t kLinkType = 0xA000;
  if ((little_endian_at<uint16_t>(entry, 8) & 1) != 0) {
    return ZipMember::Storage::Encrypted;
  }
  if ((little_endian_at<uint32_t>(entry, 38) >> 16 & kTypeMask) == kLinkType) {
    return ZipMember::Storage::Link;
  }
  switch (little_endian_at<uint16_t>(entry, 10)) {
    case 0:
      return ZipMember::Storage::Plain;
    case 8:
      return ZipMember::Storage::Deflated;
    default:
      return ZipMember::Storage::OtherMethod;
  }
}

void apply_extra_fields(std::string_view extra, ZipMember& member, std::string& name) {
  while (extra.size() >= 4) {
    const auto id = little_endian_at<uint16_t>(extra, 0);
    std::string_view field = extra.substr(4, little_endian_at<uint16_t>(extra, 2));
    extra.remove_prefix(4 + field.size());
    if (id == kZip64Field) {
      for (int64_t* value : {&member.size, &member.stored_size, &member.header_offset}) {
        if (*value == kSeeZip64 && field.size() >= 8) {
          *value = little_endian_at<int64_t>(field, 0);
          field.remove_prefix(8);
        }
      }
    } else if (id == kUnicodePathField && field.size() > 5 &&
               little_endian_at<uint32_t>(field, 1) == zip_crc(bytes_of(name))) {
      name = field.substr(5);
    }
  }
}

/// Reads the entry at the scanner's position, and moves past it.
ZipMember read_entry(Scanner& scanner, std::string& name) {
  std::string_view entry = scanner.peek(kEntryBytes);
  if (entry.size() < kEntryBytes || !entry.starts_with(kEntrySignature)) {
    throw_corrupt_directory();
  }
  ZipMember member{.header_offset = little_endian_at<uint32_t>(entry, 42),
                   .stored_size = little_endian_at<uint32_t>(entry, 20),
                   .size = little_endian_at<uint32_t>(entry, 24),
                   .crc = little_endian_at<uint32_t>(entry, 16),
                   .name_size = little_endian_at<uint16_t>(entry, 28),
                   .storage = storage_of(entry)};
  const size_t extra_size = little_endian_at<uint16_t>(entry, 30);
  const size_t whole =
      kEntryBytes + member.name_size + extra_size + little_endian_at<uint16_t>(entry, 32);
  entry = scanner.peek(whole);
  if (entry.size() < whole) {
    throw_corrupt_directory();
  }
  name = entry.substr(kEntryBytes, member.name_size);
  apply_extra_fields(entry.substr(kEntryBytes + member.name_size, extra_size), member, name);
  // Some Windows tools write their own separator, against the format's rules.
  const bool is_from_windows = entry[5] == 0 || entry[5] == 10 || entry[5] == 11 || entry[5] == 14;
  if (is_from_windows && name.find('/') == std::string::npos) {
    std::ranges::replace(name, '\\', '/');
  }
  scanner.skip(static_cast<int64_t>(whole));
  return member;
}

void list_entries(const DataFile& file,
                  FunctionRef<void(std::string_view name, const ZipMember& member)> visit) {
  const ZipDirectory directory = find_directory(file);
  Scanner scanner(file);
  scanner.skip(directory.offset);
  std::string name;
  uint64_t count = 0;
  for (; scanner.position() < directory.offset + directory.size; ++count) {
    ZipMember member = read_entry(scanner, name);
    if (member.size < 0 || member.stored_size < 0 || member.stored_size > file.size() ||
        member.header_offset < 0 || member.header_offset > file.size() - directory.prefix ||
        name.find('\0') != std::string::npos) {
      throw_corrupt_directory();
    }
    member.header_offset += directory.prefix;
    visit(name, member);
  }
  // Writers that do not know Zip64 let the count wrap, or stop it at its largest value.
  if (static_cast<uint16_t>(count) != static_cast<uint16_t>(directory.entry_count) &&
      (directory.entry_count != 0xFFFF || count < 0xFFFF)) {
    throw_corrupt_directory();
  }
}

}  // namespace

void list_zip(const DataFile& file,
              FunctionRef<void(std::string_view name, const ZipMember& member)> visit) {
  try {
    list_entries(file, visit);
  } catch (DataError& error) {
    file.name_in(error);
    throw;
  }
}

void check_zip_member(const ZipMember& member) {
  using enum ZipMember::Storage;
  if (member.storage == Encrypted) {
    throw DataError("the member is encrypted; extract the archive with its password");
  }
  if (member.storage == Link) {
    throw DataError("the member is a symbolic link; extract the archive, or zip it without -y");
  }
  if (member.storage == OtherMethod) {
    throw DataError(
        "the member is compressed by a method other than Deflate; extract the archive "
        "with `7z x`");
  }
  if (member.storage == Plain ? member.size != member.stored_size
                              : member.size / kBestDeflateRatio > member.stored_size) {
    throw DataError("the member declares ", member.size, " bytes, which its ", member.stored_size,
                    " stored bytes cannot hold; fetch the archive again");
  }
}

int64_t zip_data_offset(const DataFile& file, const ZipMember& member) {
  check_zip_member(member);
  const std::string header = file.read(member.header_offset, kMemberHeaderBytes);
  if (!header.starts_with(kMemberSignature)) {
    throw DataError(
        "the member is not where the archive's directory says; fetch the archive again");
  }
  return member.header_offset + kMemberHeaderBytes + little_endian_at<uint16_t>(header, 26) +
         little_endian_at<uint16_t>(header, 28);
}

void read_zip_member(const DataFile& file, const ZipMember& member, std::span<std::byte> bytes) {
  const int64_t offset = zip_data_offset(file, member);
  size_t filled = bytes.size();
  if (member.storage == ZipMember::Storage::Plain) {
    file.read(offset, bytes);
  } else {
    constexpr int64_t kChunk = int64_t{1} << 20;
    Inflater inflater(file, Inflater::Wrapper::None, offset);
    inflater.set_reads(kChunk, offset + member.stored_size);
    filled = inflater.read(bytes);
  }
  if (filled != bytes.size() ||
      zip_crc({reinterpret_cast<const uint8_t*>(bytes.data()), filled}) != member.crc) {
    throw DataError("the member's checksum is wrong, so it is corrupt; fetch the archive again");
  }
}

Extent zip_extent(const DataFile& file, const ZipMember& member) {
  const int64_t size =
      kMemberHeaderBytes + member.name_size + kUsualExtraBytes + member.stored_size;
  return file.extent(member.header_offset, std::min(size, file.size() - member.header_offset));
}

}  // namespace stoker::operators
