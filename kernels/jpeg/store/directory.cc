#include <stoker/kernels/jpeg/store/directory.h>

#include <stoker/core/function_ref.h>
#include <stoker/kernels/jpeg/store/lmdb_writer.h>
#include <stoker/kernels/jpeg/store/record.h>

#include <sys/file.h>

#include <thread>

namespace stoker::kernels::jpeg {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFormatName = "stoker-jpeg-index ";

std::string format_line() { return concat(kFormatName, kStoreVersion, '\n'); }

/// The system releases it when its process dies, and what its file holds does not matter.
class WriteLock {
 public:
  WriteLock(const fs::path& path, std::chrono::milliseconds patience)
      : file_(path, O_RDWR | O_CREAT) {
    // Polled, since a process that is stopped while it writes must not hold up the others.
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (flock(file_.number(), LOCK_EX | LOCK_NB) != 0) {
      check_system(errno == EWOULDBLOCK || errno == EINTR);
      if (std::chrono::steady_clock::now() > deadline) {
        throw IndexDirectory::Busy("another process has been writing to it for too long");
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }

  // Closing would not be enough, if a forked child has inherited the descriptor.
  ~WriteLock() { flock(file_.number(), LOCK_UN); }

 private:
  Descriptor file_;
};

/// Makes a file aside, so that no reader sees a part of it and a full disk leaves none. The caller
/// has the `WriteLock`.
void replace_whole(const fs::path& path, FunctionRef<void(const fs::path& draft)> make) {
  const fs::path draft = concat(path.native(), ".new");
  unlink(draft.c_str());  // A killed writer's.
  try {
    make(draft);
    check_system(rename(draft.c_str(), path.c_str()) == 0);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace

IndexDirectory::IndexDirectory(fs::path path) : path_(std::move(path)), data_(path_ / "data.mdb") {}

bool IndexDirectory::check_format() const {
  // In the opposite order to their making, since another process may be at it.
  const bool has_data = Descriptor(data_, O_RDONLY).exists();
  const Descriptor format(path_ / "format", O_RDONLY);
  if (!format.exists()) {
    require(!has_data, "it has a database that is not Stoker's");
    return false;
  }
  std::string line(64, '\0');
  line.resize(format.read(line.data(), line.size(), 0));
  if (line != format_line()) {
    int version = 0;
    require(line.starts_with(kFormatName), "its \"format\" file is damaged, or is not Stoker's");
    std::from_chars(line.data() + kFormatName.size(), line.data() + line.size(), version);
    require(version > kStoreVersion, "its \"format\" file is damaged");
    throw Error("it has version ", version, " of the format, and this Stoker reads version ",
                kStoreVersion);
  }
  return true;
}

KnownFile IndexDirectory::find(const FileKey& key) const {
  const lmdb::Key stored_key = record_key(key);
  for (int attempt = 0; attempt < 3; ++attempt) {
    const lmdb::Snapshot snapshot(data_);
    try {
      const std::optional<lmdb::Value> value = snapshot.find(stored_key);
      return value ? decode_record(stored_key, *value) : nullptr;
    } catch (const DataError&) {
      if (snapshot.is_current()) {
        throw;
      }
    }
  }
  return nullptr;
}

IndexDirectory::Size IndexDirectory::size() const {
  const lmdb::Snapshot snapshot(data_);
  return {.files = snapshot.record_count(), .bytes = snapshot.file_size()};
}

std::optional<std::string> IndexDirectory::write(const KnownFiles& files,
                                                 std::chrono::milliseconds patience) const {
  std::vector<lmdb::Key> keys;
  std::vector<lmdb::Value> values;
  for (const auto& [key, known] : files) {
    keys.push_back(record_key(key));
    values.push_back(encode_record(keys.back(), *known));
  }

  if (std::error_code error; !check_format() && !fs::create_directories(path_, error) && error) {
    throw Error(error.message());
  }
  const WriteLock lock(path_ / "lock", patience);
  if (!check_format()) {
    write_format();
  }
  std::optional<std::string> damage;
  try {
    if (const lmdb::Snapshot snapshot(data_); snapshot.exists()) {
      snapshot.check_for_writing(keys);
      lmdb::put(data_, keys, values);
      return std::nullopt;
    }
  } catch (const DataError& error) {
    damage = error.what();
  }
  replace_whole(data_, [&](const fs::path& draft) { lmdb::put(draft, keys, values); });
  return damage;
}

void IndexDirectory::write_format() const {
  replace_whole(path_ / "format", [](const fs::path& draft) {
    const Descriptor file(draft, O_WRONLY | O_CREAT | O_TRUNC);
    const std::string line = format_line();
    errno = ENOSPC;  // A short write sets none.
    check_system(::write(file.number(), line.data(), line.size()) == std::ssize(line) &&
                 fsync(file.number()) == 0);
  });
}

}  // namespace stoker::kernels::jpeg
