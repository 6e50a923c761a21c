#include <stoker/operators/storage/data_file.h>

#include <stoker/core/error.h>
#include <stoker/operators/storage/downloads.h>
#include <stoker/operators/storage/input_file.h>
#include <stoker/operators/storage/location.h>
#include <stoker/operators/storage/remote/remote.h>

#include <algorithm>

namespace stoker::operators {
namespace {

/// Null if the extent is local and has not been read ahead.
std::shared_ptr<Download> download_of(const Extent& extent) {
  std::shared_ptr<Download> download = find_download(extent);
  if (!download && is_remote(extent.location)) {
    download = std::make_shared<Download>(extent);
    start_remote_download(download);
  }
  return download;
}

}  // namespace

void read_whole_file(const std::string& location,
                     FunctionRef<std::span<std::byte>(int64_t size)> allocate) {
  if (const std::shared_ptr<Download> download = download_of({location})) {
    const std::span<const std::byte> bytes = download->bytes();
    std::ranges::copy(bytes, allocate(std::ssize(bytes)).begin());
    return;
  }
  InputFile file(location);
  file.read_all(allocate(file.whole_size()));
}

std::string read_whole_file(const std::string& location) {
  std::string text;
  read_whole_file(location, [&](int64_t size) {
    text.resize(size);
    return std::as_writable_bytes(std::span(text));
  });
  return text;
}

DataFile::DataFile(std::string location)
    : location_(std::move(location)),
      version_(is_remote(location_) ? remote_version(location_) : InputFile(location_).version()) {}

std::string_view DataFile::name() const { return public_name(location_); }

void DataFile::name_in(Error& error) const {
  if (std::string_view(error.what()).find(name()) == std::string::npos) {
    error.add_context(name());
  }
}

void DataFile::check_range(int64_t offset, int64_t count) const {
  if (offset < 0 || count < 0 || count > size() - offset) {
    throw DataError("cannot read \"", name(), "\": it ends after ", size(), " bytes, but ", count,
                    " more should follow byte ", offset,
                    ". If it is a partial download, fetch it again");
  }
}

void DataFile::read(int64_t offset, std::span<std::byte> bytes) const {
  std::optional<InputFile> opened;
  read(offset, bytes, opened);
}

void DataFile::read(int64_t offset, std::span<std::byte> bytes,
                    std::optional<InputFile>& opened) const {
  check_range(offset, std::ssize(bytes));
  if (bytes.empty()) {
    return;
  }
  if (const std::shared_ptr<Download> download = download_of(extent(offset, std::ssize(bytes)))) {
    std::ranges::copy(download->bytes().subspan(offset - download->extent().offset, bytes.size()),
                      bytes.begin());
  } else {
    (opened ? *opened : opened.emplace(location_)).read_part(version_, offset, bytes);
  }
}

std::string DataFile::read(int64_t offset, int64_t count) const {
  check_range(offset, count);
  std::string text(count, '\0');
  read(offset, std::as_writable_bytes(std::span(text)));
  return text;
}

}  // namespace stoker::operators
