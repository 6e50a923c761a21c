#include <stoker/operators/readers/shards/scan.h>

#include <stoker/core/accidents.h>
#include <stoker/core/error.h>
#include <stoker/core/strings.h>
#include <stoker/operators/readers/shards/scan_cache.h>
#include <stoker/operators/storage/location.h>

#include <algorithm>

namespace stoker::operators {
namespace {

using namespace std::string_view_literals;
using Wrapper = Inflater::Wrapper;

struct OtherCompression {
  std::string_view signature;
  std::string_view program;
};

constexpr OtherCompression kOtherCompressions[] = {{"BZh", "bzip2"},
                                                   {"\xFD"
                                                    "7zXZ\0"sv,
                                                    "xz"},
                                                   {"\x28\xB5\x2F\xFD", "zstd"},
                                                   {"\x04\x22\x4D\x18", "lz4"}};

std::string head_of(const DataFile& file) {
  return file.read(0, std::min<int64_t>(file.size(), kAccidentHeadBytes));
}

Wrapper wrapper_of(std::string_view head) {
  if (head.starts_with("\x1F\x8B")) {
    return Wrapper::Gzip;
  }
  const bool is_zlib =
      head.size() >= 2 && head[0] == '\x78' && (0x7800 + static_cast<uint8_t>(head[1])) % 31 == 0;
  return is_zlib ? Wrapper::Zlib : Wrapper::None;
}

std::string why_not(const ShardFormat& format, const DataFile& file, std::string_view head) {
  for (const auto& [signature, program] : kOtherCompressions) {
    if (head.starts_with(signature)) {
      return concat("it is compressed with ", program,
                    ", which cannot be read from the middle; decompress it with: ", program,
                    " -d '", file.name(), "'");
    }
  }
  if (head.starts_with("PK\3\4")) {
    return concat("it is a zip archive, not ", format.description,
                  "; if it holds class folders, give it to readers.file as 'file_root'");
  }
  return explain_wrong_content(bytes_of(head), format.description);
}

ShardContents scan_afresh(const DataFile& file, const ShardFormat& format, std::string_view head) {
  ShardContents contents;
  contents.wrapper = format.recognizes(head) ? Wrapper::None : wrapper_of(head);
  Scanner scanner(file, contents.wrapper, &contents.points);
  if (contents.wrapper != Wrapper::None) {
    head = scanner.peek(kAccidentHeadBytes);
  }
  if (head.empty() && format.may_be_empty) {
    contents.doubt = "is empty. If it should hold samples, fetch it again";
    return contents;
  }
  if (!format.recognizes(head)) {
    throw DataError(why_not(format, file, head));
  }
  try {
    format.scan(scanner, contents);
  } catch (const DataError& error) {
    // Damage is for keeps, unlike a file that has changed or gone meanwhile.
    const bool taints_all =
        !format.has_checksums && dynamic_cast<const CorruptStream*>(&error) != nullptr;
    if (taints_all || contents.entries.empty() ||
        DataFile(file.location()).version() != file.version()) {
      throw;
    }
    contents.add_fault(scanner.position(), error.what());
  }
  return contents;
}

}  // namespace

void ShardContents::add_truncation(int64_t offset, std::string_view what) {
  add_fault(offset, concat("the file ends inside ", what,
                           ", as a partial download does, and whatever followed is missing; fetch "
                           "it again"));
}

ShardContents scan_shard(const DataFile& file, const ShardFormat& format) {
  try {
    const std::string head = head_of(file);
    const ScanCache cache(file, format.description, head);
    if (std::optional<ShardContents> recalled = cache.load()) {
      return *std::move(recalled);
    }
    ShardContents contents = scan_afresh(file, format, head);
    cache.store(contents);
    return contents;
  } catch (DataError& error) {
    file.name_in(error);
    throw;
  }
}

ShardContents read_shard_index(const DataFile& file, const ShardFormat& format,
                               const std::string& index_location) {
  if (!format.recognizes(head_of(file))) {
    return scan_shard(file, format);
  }
  const std::string text = read_whole_file(index_location);
  const std::string label = concat("the index \"", public_name(index_location), '"');
  ShardContents contents;
  try {
    if (const std::optional<std::string> accident = explain_accident(bytes_of(text), "an index")) {
      throw DataError(*accident);
    }
    format.parse_index(text, file, contents);
  } catch (DataError& error) {
    throw DataError(label, ": ", error.what(), ". No index is needed, so it can be left out");
  }
  if (contents.entries.empty()) {
    throw DataError(label, " lists nothing. No index is needed, so it can be left out");
  }
  // The rest are verified as they are read.
  const ByteSpan last = std::ranges::max(contents.entries, {}, &ByteSpan::end);
  for (const ByteSpan& entry : {contents.entries.front(), last}) {
    if (entry.end() > file.size() || !format.has_entry(file, entry)) {
      throw DataError(label, " does not fit \"", file.name(), "\", which has ", file.size(),
                      " bytes and no entry of ", entry.size, " at byte ", entry.offset,
                      ". The index is stale or another file's, or the file is a partial download. "
                      "No index is needed, so it can be left out");
    }
  }
  if (format.goes_on_after(file, last)) {
    contents.doubt = concat("goes on after byte ", last.end(), ", where ", label,
                            " ends. If the index is stale, leave it out");
  }
  return contents;
}

void for_each_index_line(std::string_view text,
                         FunctionRef<void(std::span<const std::string_view> fields)> parse) {
  constexpr std::string_view kBlanks = " \t\r";
  std::vector<std::string_view> fields;
  for (int64_t number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    for (fields.clear(); !(line = trim_text(line)).empty();
         line.remove_prefix(fields.back().size())) {
      fields.push_back(line.substr(0, line.find_first_of(kBlanks)));
    }
    try {
      if (!fields.empty()) {
        parse(fields);
      }
    } catch (DataError& error) {
      error.add_context(concat("line ", number));
      throw;
    }
  }
}

int64_t index_number(std::string_view field) {
  constexpr int64_t kLargest = int64_t{1} << 60;
  const int64_t value = parse_number<int64_t>(field).value_or(-1);
  if (value < 0 || value > kLargest) {
    throw DataError(excerpt(field), " is not a number of bytes");
  }
  return value;
}

}  // namespace stoker::operators
