#include <stoker/core/hash.h>
#include <stoker/operators/define.h>
#include <stoker/operators/readers/class_folders.h>
#include <stoker/operators/readers/file_list.h>
#include <stoker/operators/storage/data_file.h>
#include <stoker/pipeline/reader_arguments.h>

#include <filesystem>

namespace stoker::operators {
namespace {

/// The system would stop reading such a name at the NUL, and so open some other file.
void check_name(std::string_view argument, const std::string& name) {
  require(name.find('\0') == std::string::npos, "'", argument, "' has a NUL byte after \"",
          name.c_str(), "\", which no file name can contain");
}

void check_patterns(std::string_view argument, const std::vector<std::string>& patterns) {
  require(!patterns.empty(), "'", argument, "' is empty. Give a pattern, or \"*\" for every name");
  for (const std::string& pattern : patterns) {
    check_name(argument, pattern);
    require(pattern.find('/') == std::string::npos, "'", argument,
            "' is matched against names, not paths, so \"", pattern, "\" can never match");
  }
}

/// Later changes of the working directory must not move the dataset.
std::filesystem::path absolute_path(const std::string& path) {
  std::error_code failure;
  auto absolute = path.empty() ? std::filesystem::current_path(failure)
                               : std::filesystem::absolute(path, failure);
  require(!failure, "cannot find the working directory: ", failure.message());
  return absolute;
}

}  // namespace

struct FileReader : ReaderArguments {
  std::string file_root;
  std::optional<std::vector<std::string>> files;
  std::optional<std::vector<int32_t>> labels;
  std::optional<std::string> file_list;
  std::vector<std::string> file_filters = {"*.jpg",  "*.jpeg", "*.png",  "*.bmp", "*.tif",
                                           "*.tiff", "*.pnm",  "*.ppm",  "*.pgm", "*.pbm",
                                           "*.jp2",  "*.webp", "*.flac", "*.ogg", "*.wav"};
  std::vector<std::string> dir_filters = {"*"};
  bool case_sensitive_filter = false;

  static void describe(Schema<FileReader>& schema) {
    schema
        .doc(
            "Reads whole files and gives each a label.\n\n"
            "The files are those in `files`, those in `file_list`, or else those under "
            "`file_root`. There, each folder is a class, labelled from 0 in bytewise order of its "
            "name, and holds its files at any depth. A `file_root` with no folders is all class 0. "
            "Hidden names, `__MACOSX` and `Thumbs.db` are ignored.\n\n"
            "A file that is missing, unreadable, empty, not a regular file or larger than 4 GiB "
            "raises `DataError` when its turn comes.")
        .output("contents", "The file's bytes, as uint8.")
        .output("labels", "The file's label, as int32 of shape (1,).")
        .arg("file_root", &FileReader::file_root,
             "The folder of class folders, or the folder that the paths in `files` or `file_list` "
             "are relative to.")
        .arg("files", &FileReader::files, "The paths to read, in order.")
        .arg("labels", &FileReader::labels,
             "A label for each of `files`. By default a file's label is its position.")
        .arg("file_list", &FileReader::file_list,
             "A text file with a path, a space and an integer label on each line. Without "
             "`file_root`, paths are relative to the list's own folder.")
        .arg("file_filters", &FileReader::file_filters,
             "Shell patterns, one of which a file's name must match. Not applied to `files` or "
             "`file_list`.")
        .arg("dir_filters", &FileReader::dir_filters,
             "Shell patterns, one of which a class folder's name must match. Other folders take no "
             "label. Not applied to `files` or `file_list`.")
        .arg("case_sensitive_filter", &FileReader::case_sensitive_filter,
             "Whether the patterns tell upper case from lower.");
    ReaderArguments::describe(schema);
  }

  void validate() const {
    require(!file_root.empty() || files || file_list,
            "give 'file_root', 'files' or 'file_list' to say which files to read");
    require(!files || !file_list, "give 'files' or 'file_list', not both");
    require(!labels || files, "'labels' needs 'files', whose labels they are");
    check_name("file_root", file_root);
    check_name("file_list", file_list.value_or(""));
    check_patterns("file_filters", file_filters);
    check_patterns("dir_filters", dir_filters);
    if (files) {
      require(!files->empty(), "'files' is empty. Give at least one path");
      for (const std::string& path : *files) {
        check_name("files", path);
      }
    }
    if (labels) {
      require(labels->size() == files->size(), "'labels' has ", labels->size(),
              " entries and 'files' has ", files->size(), ". Give one label for each file");
    }
  }

  void prepare() {
    root_ = absolute_path(file_root);
    if (files) {
      for (size_t index = 0; index < files->size(); ++index) {
        table_.add((*files)[index], labels ? (*labels)[index] : static_cast<int32_t>(index));
      }
      // The table holds the same in far less memory.
      files.reset();
      labels.reset();
    } else if (file_list) {
      table_ = read_file_list(*file_list);
      if (file_root.empty()) {
        root_ = absolute_path(*file_list).parent_path();
      }
    } else {
      table_ = list_class_folders(root_, NameFilter(dir_filters, case_sensitive_filter),
                                  NameFilter(file_filters, case_sensitive_filter));
    }
    table_.shrink_to_fit();
    label_of = [this](int64_t index) { return table_.label(index); };
    for (int64_t index = 0; index < table_.size(); ++index) {
      // Not the folders above, since a dataset may be mounted anywhere.
      const std::string path = table_.path(index);
      const std::string_view name = std::string_view(path).substr(path.rfind('/') + 1);
      fingerprint = derive_key(derive_key(fingerprint, hash_bytes(name)), table_.label(index));
    }
  }

  std::vector<TensorSpec> infer() const {
    return {{DType::UInt8, {kUnknownExtent}}, {DType::Int32, {1}}};
  }

  int64_t size() const { return table_.size(); }

  void read(Sample& sample, int64_t index) const {
    std::string path = root_ / table_.path(index);
    read_whole_file(path, [&](int64_t size) { return sample.output(0, {size}).bytes(); });
    sample.output(1, {1}).values<int32_t>()[0] = table_.label(index);
    sample.set_source(std::move(path));
  }

 private:
  std::filesystem::path root_;
  FileTable table_;
};

template OperatorSchema schema_of<FileReader>(std::string_view);

}  // namespace stoker::operators
