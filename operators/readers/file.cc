#include <stoker/core/hash.h>
#include <stoker/operators/define.h>
#include <stoker/operators/readers/class_folders.h>
#include <stoker/operators/readers/file_root.h>
#include <stoker/operators/readers/lists/file_list.h>
#include <stoker/operators/readers/read_ahead.h>
#include <stoker/operators/storage/data_file.h>
#include <stoker/operators/storage/location.h>

namespace stoker::operators {
namespace {

const std::vector<std::string>& usual_file_filters() {
  static const std::vector<std::string> kFilters = {
      "*.jpg",  "*.jpeg", "*.jfif", "*.png", "*.bmp",  "*.tif",  "*.tiff",
      "*.pnm",  "*.ppm",  "*.pgm",  "*.pbm", "*.jp2",  "*.webp", "*.gif",
      "*.avif", "*.flac", "*.ogg",  "*.wav", "*.opus", "*.mp3"};
  return kFilters;
}

void check_patterns(std::string_view argument, const std::vector<std::string>& patterns) {
  require(!patterns.empty(), "'", argument, "' is empty. Give a pattern, or \"*\" for every name");
  for (const std::string& pattern : patterns) {
    check_location(argument, pattern);
    require(pattern.find('/') == std::string::npos, "'", argument,
            "' is matched against names, not paths, so \"", pattern, "\" can never match");
  }
}

}  // namespace

struct FileReader : ReaderArguments, ListOptions {
  std::string file_root;
  std::optional<std::vector<std::string>> files;
  std::optional<std::vector<int32_t>> labels;
  std::optional<std::string> file_list;
  std::vector<std::string> file_filters = usual_file_filters();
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
             "are relative to. It may be a URL, a zip archive, or a folder in one, as in "
             "\"data.zip/train\".")
        .arg("files", &FileReader::files, "The paths or URLs to read, in order.")
        .arg("labels", &FileReader::labels,
             "A label for each of `files`. By default a file's label is its position.")
        .arg("file_list", &FileReader::file_list,
             "A text file with a path, a space and an integer label on each line, or a CSV or TSV "
             "table with integers or texts as labels. Without "
             "`file_root`, paths are relative to the list's own folder.")
        .arg("path_column", &FileReader::path_column,
             "The heading of the list's column of paths, if several could be it.")
        .arg("label_column", &FileReader::label_column,
             "The heading of the list's column of labels, if several could be it.")
        .arg("path_suffix", &FileReader::path_suffix,
             "Added to each path in the list, such as \".png\" if it leaves out extensions.")
        .arg("label_names", &FileReader::label_names,
             "The text in the list for each label, from 0. By default its texts are numbered in "
             "bytewise order.")
        .arg("separator", &FileReader::separator,
             "The character between the list's cells, if several could be it. A space means DALI's "
             "format.")
        .arg("encoding", &FileReader::encoding,
             "The list's encoding, as iconv names it, unless it is UTF-8, UTF-16 or Windows-1252.")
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
    require(
        file_list ||
            !(path_column || label_column || path_suffix || label_names || separator || encoding),
        "the arguments that describe a list's columns, separator and encoding need 'file_list'");
    check_location("path_suffix", path_suffix.value_or(""));
    require(!separator ||
                (separator->size() == 1 && separator->find_first_of("\"\r\n") == std::string::npos),
            "'separator' must be one ASCII character, such as \",\" or a tab");
    check_location("file_root", file_root);
    check_location("file_list", file_list.value_or(""));
    check_patterns("file_filters", file_filters);
    check_patterns("dir_filters", dir_filters);
    if (files) {
      require(!files->empty(), "'files' is empty. Give at least one path");
      for (const std::string& path : *files) {
        check_location("files", path);
      }
    }
    if (labels) {
      require(labels->size() == files->size(), "'labels' has ", labels->size(),
              " entries and 'files' has ", files->size(), ". Give one label for each file");
    }
  }

  void prepare() {
    root_ = open_file_root(file_list && file_root.empty() ? parent_location(*file_list)
                                                          : absolute_location(file_root));
    LabelledFiles found = find_files();
    table_ = std::move(found.files);
    class_names = std::move(found.class_names);
    table_.shrink_to_fit();
    root_->settle(table_);
    label_of = [this](int64_t index) { return table_.label(index); };
    for (int64_t index = 0; index < table_.size(); ++index) {
      // Not the folders above, since a dataset may be mounted anywhere.
      const std::string path = table_.path(index);
      if (is_remote(path)) {
        check_location("file_list", path);
      }
      fingerprint =
          derive_key(derive_key(fingerprint, hash_bytes(file_name_of(path))), table_.label(index));
    }
    const std::string first = table_.path(0);
    offer_read_ahead(*this, first.starts_with('/') || is_remote(first) ? first : root_->location(),
                     [this](int64_t index, std::vector<Extent>& extents) {
                       root_->add_extent(index, table_.path(index), extents);
                     });
  }

  std::vector<TensorSpec> infer() const {
    return {{DType::UInt8, {kUnknownExtent}}, {DType::Int32, {1}}};
  }

  int64_t size() const { return table_.size(); }

  void read(Sample& sample, int64_t index) const {
    const std::string path = table_.path(index);
    root_->read(index, path, [&](int64_t size) { return sample.output(0, {size}).bytes(); });
    sample.output(1, {1}).values<int32_t>()[0] = table_.label(index);
    sample.set_source(root_->name_of(path));
  }

 private:
  LabelledFiles find_files() {
    if (file_list) {
      return read_list();
    }
    if (!files) {
      const std::unique_ptr<FolderTree> tree = root_->tree();
      return list_class_folders(
          *tree, root_->name_of(""), NameFilter(dir_filters, case_sensitive_filter),
          NameFilter(file_filters, case_sensitive_filter), file_filters != usual_file_filters());
    }
    LabelledFiles given;
    for (size_t index = 0; index < files->size(); ++index) {
      given.files.add((*files)[index], labels ? (*labels)[index] : static_cast<int32_t>(index));
    }
    // The table holds the same in far less memory.
    files.reset();
    labels.reset();
    return given;
  }

  LabelledFiles read_list() const {
    try {
      return parse_file_list(read_whole_file(*file_list), *this,
                             [&](const std::string& path) { return root_->has_file(path); });
    } catch (const DataError& error) {
      // A bad list is not one bad sample.
      throw ArgumentError("file_list: ", error.what());
    } catch (ArgumentError& error) {
      error.add_context(concat("file_list \"", public_name(*file_list), '"'));
      throw;
    }
  }

  std::unique_ptr<FileRoot> root_;
  FileTable table_;
};

template OperatorSchema schema_of<FileReader>(std::string_view);

}  // namespace stoker::operators
