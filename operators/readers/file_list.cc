#include <stoker/operators/readers/file_list.h>

#include <stoker/core/error.h>
#include <stoker/core/strings.h>
#include <stoker/operators/storage/data_file.h>

#include <algorithm>
#include <charconv>

namespace stoker::operators {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kBlanks = " \t\v\f";

std::string read_text(const std::string& path) {
  try {
    return read_whole_file(path);
  } catch (const DataError& error) {
    // A bad list is not one bad sample, so it must not be skipped as one.
    throw ArgumentError("file_list: ", error.what());
  }
}

/// Removes the first line from `text` and returns it. LF, CRLF and CR all end a line.
std::string_view take_line(std::string_view& text) {
  const auto end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line(text.begin(), end);
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  return line;
}

int32_t parse_label(std::string_view text) {
  int32_t label = 0;
  const char* const last = std::to_address(text.end());
  const auto [end, status] = std::from_chars(std::to_address(text.begin()), last, label);
  if (end != last) {
    throw ArgumentError("the label ", excerpt(text),
                        " is not an integer. End each line with a label, as in \"cat.jpg 3\"");
  }
  if (status != std::errc()) {
    throw ArgumentError("the label ", excerpt(text), " does not fit in int32");
  }
  return label;
}

void add_line(std::string_view line, FileTable& files) {
  const size_t blank = line.find_last_of(kBlanks);
  if (blank == std::string_view::npos) {
    throw ArgumentError("expected a file name, a space and a label, as in \"cat.jpg 3\", but got ",
                        excerpt(line));
  }
  files.add(trim_text(line.substr(0, blank)), parse_label(line.substr(blank + 1)));
}

}  // namespace

FileTable read_file_list(const std::string& path) {
  const std::string contents = read_text(path);
  require(contents.find('\0') == std::string::npos, "file_list \"", path,
          "\" has NUL bytes, so it is UTF-16 or not text at all. Save it as UTF-8");
  std::string_view text = contents;
  if (text.starts_with(kByteOrderMark)) {
    text.remove_prefix(kByteOrderMark.size());
  }

  FileTable files;
  for (int64_t number = 1; !text.empty(); ++number) {
    const std::string_view line = trim_text(take_line(text));
    try {
      if (!line.empty()) {
        add_line(line, files);
      }
    } catch (ArgumentError& error) {
      error.add_context(concat("file_list \"", path, "\", line ", number));
      throw;
    }
  }
  require(files.size() > 0, "file_list \"", path,
          "\" names no files. Give a file name and a label on each line");
  return files;
}

}  // namespace stoker::operators
