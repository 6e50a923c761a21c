#pragma once

#include <stoker/operators/storage/data_file.h>

// Zip libraries do not say where a member's bytes are without reading each member's own header, and
// their handles serve one thread. Reading ahead needs the first, and the pool needs neither.

namespace stoker::operators {

/// One entry of a zip archive's directory.
struct ZipMember {
  enum class Storage : uint8_t { Plain, Deflated, OtherMethod, Encrypted, Link };

  int64_t header_offset = 0;
  int64_t stored_size = 0;
  int64_t size = 0;
  uint32_t crc = 0;
  uint16_t name_size = 0;
  Storage storage = Storage::Plain;
};

/// Calls `visit` for each entry, in the directory's order. A folder's name ends in a slash. Throws
/// `DataError`, with the file's name, if it is not a whole zip archive.
void list_zip(const DataFile& file,
              FunctionRef<void(std::string_view name, const ZipMember& member)> visit);

// The errors of these are `DataError`s that leave naming the archive and the member to the caller.

/// Throws unless the member is plain or deflated, and its stored bytes could hold its size.
void check_zip_member(const ZipMember& member);

/// Where the member's stored bytes begin. It reads the member's header.
int64_t zip_data_offset(const DataFile& file, const ZipMember& member);

/// Fills `bytes`, which has `member.size`, and verifies their checksum.
void read_zip_member(const DataFile& file, const ZipMember& member, std::span<std::byte> bytes);

/// What `read_zip_member` reads, unless the member's header is unusually long.
Extent zip_extent(const DataFile& file, const ZipMember& member);

}  // namespace stoker::operators
