#pragma once

#include <stoker/core/function_ref.h>
#include <stoker/operators/readers/file_table.h>
#include <stoker/operators/readers/folder_tree.h>
#include <stoker/operators/storage/extent.h>

#include <span>

namespace stoker::operators {

/// What a dataset's relative paths start from: a folder, here or remote, or one in a zip archive.
class FileRoot {
 public:
  using Allocate = FunctionRef<std::span<std::byte>(int64_t size)>;

  virtual ~FileRoot() = default;

  /// Of the folder, or of the archive.
  virtual const std::string& location() const = 0;
  /// What messages and `source_info` call the file at `path`. With "" it is the root's own name.
  virtual std::string name_of(const std::string& path) const = 0;

  virtual std::unique_ptr<FolderTree> tree() = 0;
  virtual bool has_file(const std::string& path) const = 0;

  /// Says which files the calls below will be about. Call it once, after those above.
  virtual void settle(const FileTable& /*files*/) {}

  virtual void read(int64_t index, const std::string& path, Allocate allocate) const = 0;
  virtual void add_extent(int64_t index, const std::string& path,
                          std::vector<Extent>& extents) const = 0;
};

/// `location` is absolute. It is in an archive if one of its parts is a file: "data.zip/train".
std::unique_ptr<FileRoot> open_file_root(const std::string& location);

}  // namespace stoker::operators
