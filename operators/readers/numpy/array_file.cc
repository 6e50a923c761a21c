#include <stoker/operators/readers/numpy/array_file.h>

#include <stoker/core/accidents.h>
#include <stoker/core/strings.h>

namespace stoker::operators {
namespace {

constexpr size_t kMostKeysShown = 20;

std::string read_npy_head(const DataFile& file, int64_t offset, int64_t size) {
  return file.read(offset, std::min<int64_t>(size, kAccidentHeadBytes));
}

/// Runs `use`, and names the member in any error.
template <class Use>
auto with_array_name(std::string_view key, const Use& use) {
  try {
    return use();
  } catch (DataError& error) {
    error.add_context(concat("array ", excerpt(key)));
    throw;
  }
}

void check_unpacked_size(const ZipMember& member) {
  if (member.size > kMaxSampleBytes) {
    throw DataError("it has ", member.size, " bytes, and the limit for one that is read whole is ",
                    kMaxSampleBytes >> 30,
                    " GiB; save it with `np.save`, and read rows or regions");
  }
}

}  // namespace

ArrayFile::ArrayFile(std::string location, std::span<const std::string> keys, bool read_in_parts)
    : file_(std::move(location)) {
  std::string head = read_npy_head(file_, 0, file_.size());
  is_archive_ = is_npz(head);
  if (!is_archive_) {
    entries_.emplace_back().header = read_header(std::move(head), 0, file_.size());
    if (!keys.empty()) {
      throw DataError("it is a .npy file, whose one array has no name; leave out 'keys'");
    }
    return;
  }
  choose_members(keys);
  for (Entry& entry : entries_) {
    with_array_name(entry.key, [&] {
      const ZipMember member = *entry.packed;
      check_zip_member(member);
      if (!read_in_parts || member.storage != ZipMember::Storage::Plain) {
        check_unpacked_size(member);
        return;
      }
      entry.offset = zip_data_offset(file_, member);
      entry.header =
          read_header(read_npy_head(file_, entry.offset, member.size), entry.offset, member.size);
      entry.packed.reset();
    });
  }
}

NpyHeader ArrayFile::read_header(std::string head, int64_t offset, int64_t size) const {
  if (const int64_t header_size = npy_header_size(head, size); header_size > std::ssize(head)) {
    head = file_.read(offset, header_size);
  }
  return parse_npy_header(head, size);
}

void ArrayFile::choose_members(std::span<const std::string> keys) {
  entries_.resize(std::max<size_t>(keys.size(), 1));
  std::vector<std::string> shown;
  size_t count = 0;
  list_zip(file_, [&](std::string_view name, const ZipMember& member) {
    if (!name.ends_with(".npy") || name.starts_with("__MACOSX/")) {
      return;
    }
    const std::string_view key = name.substr(0, name.size() - 4);
    if (++count <= kMostKeysShown + 1) {
      shown.push_back(count <= kMostKeysShown ? excerpt(key) : "...");
    }
    // Of two members with one name the later counts, as it does for NumPy.
    for (size_t index = 0; index < entries_.size(); ++index) {
      if (keys.empty() || keys[index] == key || keys[index] == name) {
        entries_[index].key = key;
        entries_[index].packed = member;
      }
    }
  });
  if (count == 0) {
    throw DataError("the zip archive has no .npy members, so it is not a .npz file with arrays");
  }
  if (keys.empty() && count > 1) {
    throw DataError("the .npz file has the arrays ", shown, "; choose among them with 'keys'");
  }
  for (size_t index = 0; index < keys.size(); ++index) {
    if (!entries_[index].packed) {
      throw DataError("the .npz file has no array ", excerpt(keys[index]), ", only ", shown,
                      "; check 'keys'");
    }
  }
}

int64_t ArrayFile::packed_size() const {
  int64_t size = 0;
  for (const Entry& entry : entries_) {
    size += entry.packed ? entry.packed->size : 0;
  }
  return size;
}

void ArrayFile::unpack() {
  for (Entry& entry : entries_) {
    if (entry.packed) {
      with_array_name(entry.key, [&] {
        entry.unpacked.resize(entry.packed->size);
        read_zip_member(file_, *entry.packed, entry.unpacked);
        entry.header = NpyArray(entry.unpacked).header();
        entry.packed.reset();
      });
    }
  }
}

std::optional<NpyArray> ArrayFile::array_in_place(int index) const {
  const Entry& entry = entries_[index];
  if (entry.packed) {
    return std::nullopt;
  }
  return entry.unpacked.empty() ? NpyArray(entry.header, file_, entry.offset)
                                : NpyArray(entry.header, entry.unpacked.data());
}

NpyArray ArrayFile::array(int index, Scratchpad& memory) const {
  const Entry& entry = entries_[index];
  if (!entry.packed) {
    return *array_in_place(index);
  }
  return with_array_name(entry.key, [&] {
    const std::span<std::byte> bytes = memory.allocate<std::byte>(entry.packed->size);
    read_zip_member(file_, *entry.packed, bytes);
    return NpyArray(bytes);
  });
}

}  // namespace stoker::operators
