#include <stoker/operators/storage/folder.h>

#include <stoker/core/error.h>
#include <stoker/core/interrupt.h>

#include <dirent.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>

namespace stoker::operators {
namespace {

struct CloseFolder {
  void operator()(DIR* folder) const { closedir(folder); }
};

[[noreturn]] void throw_cannot_list(const std::string& path, int code) {
  throw ArgumentError("cannot list the folder \"", path,
                      "\": ", std::generic_category().message(code));
}

void add_entry(DIR* parent, const dirent& entry, FolderContents& contents) {
  // Most file systems give the type with the name, which saves a system call for each file.
  bool is_folder = entry.d_type == DT_DIR;
  if (entry.d_type == DT_LNK || entry.d_type == DT_UNKNOWN) {
    struct stat status = {};
    if (fstatat(dirfd(parent), entry.d_name, &status, 0) == 0) {
      is_folder = S_ISDIR(status.st_mode);
    } else {
      contents.broken_links.emplace_back(entry.d_name);
    }
  }
  (is_folder ? contents.folders : contents.files).emplace_back(entry.d_name);
}

}  // namespace

bool is_clutter(std::string_view name) {
  return name.starts_with('.') || name == "__MACOSX" || name == "Thumbs.db";
}

FolderId folder_id(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) {
    throw_cannot_list(path, errno);
  }
  return {static_cast<uint64_t>(status.st_dev), static_cast<uint64_t>(status.st_ino)};
}

FolderContents list_folder(const std::string& path) {
  const std::unique_ptr<DIR, CloseFolder> folder(opendir(path.c_str()));
  if (!folder) {
    throw_cannot_list(path, errno);
  }
  poll_interrupt();
  FolderContents contents;
  while (true) {
    errno = 0;
    const dirent* entry = readdir(folder.get());
    if (entry == nullptr) {
      break;
    }
    if (!is_clutter(entry->d_name)) {
      add_entry(folder.get(), *entry, contents);
    }
  }
  if (errno != 0) {
    throw_cannot_list(path, errno);
  }
  std::ranges::sort(contents.folders);
  std::ranges::sort(contents.files);
  std::ranges::sort(contents.broken_links);
  return contents;
}

}  // namespace stoker::operators
