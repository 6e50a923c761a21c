#include <stoker/operators/readers/lists/file_list.h>

#include <stoker/core/error.h>
#include <stoker/core/interrupt.h>
#include <stoker/core/strings.h>
#include <stoker/core/warning.h>
#include <stoker/operators/readers/lists/list_labels.h>
#include <stoker/operators/readers/lists/list_layout.h>
#include <stoker/operators/readers/lists/list_text.h>
#include <stoker/operators/storage/location.h>

#include <algorithm>

namespace stoker::operators {
namespace {

/// What Excel saves as plain CSV in western Europe and the Americas.
constexpr const char* kWindowsEncoding = "WINDOWS-1252";

bool is_utf8(std::string_view text) { return is_ascii(text) || to_utf8(text, "UTF-8"); }

class ListParser {
 public:
  ListParser(std::string_view text, const ListOptions& options, const PathExists& exists)
      : text_(text),
        suffix_(options.path_suffix.value_or("")),
        exists_([&exists, suffix = suffix_](const std::string& path) {
          return exists(path + suffix) ||
                 (path.find('\\') != std::string::npos && exists(with_slashes(path + suffix)));
        }),
        exists_as_written_(exists),
        layout_(find_list_layout(text, options, exists_)),
        labels_(options.label_names, /*allows_text=*/layout_.separator != kLastBlank) {}

  LabelledFiles parse() && {
    constexpr int64_t kRowsBetweenPolls = 4096;
    RowReader reader(text_, layout_.separator);
    for (Row row; reader.next(row);) {
      try {
        // Lists that were joined repeat their header.
        if (row.line >= layout_.first_line && row.cells != layout_.header) {
          add(row);
        }
      } catch (ArgumentError& error) {
        error.add_context(concat("line ", row.line));
        throw;
      }
      if (row.line % kRowsBetweenPolls == 0) {
        poll_interrupt();
      }
    }
    require(files_.size() > 0, "it names no files. Give a file name and a label on each line");
    auto [names, labels] = labels_.finish();
    if (!names.empty()) {
      files_.renumber(labels);
    }
    return {std::move(files_), std::move(names)};
  }

 private:
  void add(Row& row) {
    const bool is_table = layout_.separator != kLastBlank;
    if (row.text.starts_with('#') && !exists_(std::string(row.cell(layout_.path_column)))) {
      return;
    }
    if (row.cell(layout_.path_column).empty() || row.cell(layout_.label_column).empty()) {
      throw ArgumentError("expected a file name",
                          is_table ? " and a label" : ", a space and a label, as in \"cat.jpg 3\"",
                          ", but got ", excerpt(row.text));
    }
    if (row.cells.size() > layout_.width) {
      throw ArgumentError(excerpt(row.text), " has ", row.cells.size(), " cells, but the list has ",
                          layout_.width, " columns. Put quotes round a cell that holds ",
                          excerpt({&layout_.separator, 1}));
    }
    std::string& path = row.cells[layout_.path_column];
    if (is_table) {
      check_is_whole(row);
      check_is_sample(path);
    }
    if (path.find('\\') != std::string::npos) {
      convert_windows_path(path);
    }
    if (!is_ascii(path)) {
      respell(path);
    }
    files_.add(path.append(suffix_), labels_.add(row.cells[layout_.label_column]));
  }

  /// Cells that are missing or run together would put something else in the label's place.
  void check_is_whole(const Row& row) const {
    if (row.width < layout_.width && std::max(layout_.path_column, layout_.label_column) > 1) {
      throw ArgumentError(excerpt(row.text), " has ", row.width, " cells, but the list has ",
                          layout_.width, " columns. Give every cell, even if it is empty");
    }
    for (std::string_view rest = row.text; rest.find('\n') != std::string::npos;) {
      rest.remove_prefix(rest.find('\n') + 1);
      const auto cells = split_text(rest.substr(0, rest.find('\n')), layout_.separator);
      const std::string path(trim_text(cells[std::min(layout_.path_column, cells.size() - 1)]));
      require(cells.size() < layout_.width || !(has_extension(path) || exists_(path)),
              "a quote runs on into the row of ", excerpt(path),
              ". Put quotes round a cell that begins with one, and write that one twice");
    }
  }

  /// A row of totals would otherwise pass for a missing file, and its cell for a class.
  void check_is_sample(const std::string& path) {
    if (has_extension(path) || has_bare_names_ || is_remote(path)) {
      return;
    }
    require(exists_(path), excerpt(path),
            " is not a file of the dataset. If the list leaves out extensions, give 'path_suffix'. "
            "Remove rows of totals and notes");
    has_bare_names_ = files_.size() == 0;
  }

  void convert_windows_path(std::string& path) {
    if (!backslashes_separate_) {
      backslashes_separate_ = !exists_as_written_(path + suffix_);
    }
    if (*backslashes_separate_) {
      require(path.size() < 3 || (path.compare(1, 2, ":\\") != 0 && !path.starts_with("\\\\")),
              excerpt(path),
              " is a whole path on Windows. Make the paths relative to the list, or "
              "to 'file_root'");
      path = with_slashes(std::move(path));
    }
  }

  /// The first path that has two spellings, and is found by one, decides for all.
  void respell(std::string& path) {
    using enum UnicodeForm;
    constexpr int kMostLookups = 16;
    if (!form_ && in_form(path, Composed) != in_form(path, Decomposed)) {
      for (const UnicodeForm form : {AsWritten, Composed, Decomposed}) {
        form_ = !form_ && exists_(in_form(path, form)) ? form : form_;
      }
      form_ = !form_ && ++failed_lookups_ == kMostLookups ? AsWritten : form_;
    }
    path = in_form(path, form_.value_or(AsWritten));
  }

  std::string_view text_;
  std::string suffix_;
  PathExists exists_;
  const PathExists& exists_as_written_;
  ListLayout layout_;
  ListLabels labels_;
  FileTable files_;
  bool has_bare_names_ = false;
  std::optional<UnicodeForm> form_;
  int failed_lookups_ = 0;
  std::optional<bool> backslashes_separate_;
};

}  // namespace

LabelledFiles parse_file_list(std::string bytes, const ListOptions& options,
                              const PathExists& exists) {
  const std::string text = decode_list(std::move(bytes), options.encoding);
  if (is_utf8(text)) {
    return ListParser(text, options, exists).parse();
  }
  // Its bytes may be the files' own names, or a spreadsheet's spelling of them. The files decide.
  const std::optional<std::string> recoded = to_utf8(text, kWindowsEncoding);
  if (!recoded) {
    return ListParser(text, options, exists).parse();
  }
  LabelledFiles listed = ListParser(*recoded, options, exists).parse();
  for (int64_t index = 0; index < listed.files.size(); ++index) {
    const std::string path = listed.files.path(index);
    if (is_ascii(path)) {
      continue;
    }
    if (exists(path)) {
      return listed;
    }
    LabelledFiles as_written = ListParser(text, options, exists).parse();
    require(index < as_written.files.size() && exists(as_written.files.path(index)),
            "it is not UTF-8, and there is no file ", excerpt(path),
            " whether its name is read as ", kWindowsEncoding,
            " or as it stands. Save the list as UTF-8, or give its 'encoding'");
    return as_written;
  }
  if (const auto name = std::ranges::find_if_not(listed.class_names, is_ascii);
      name != listed.class_names.end()) {
    warn({concat("readers.file reads a list as ", kWindowsEncoding, ", which gives the class ",
                 excerpt(*name), ". If that is wrong, give its 'encoding'")});
  }
  return listed;
}

}  // namespace stoker::operators
