#include <stoker/operators/readers/lists/list_layout.h>

#include <stoker/core/error.h>
#include <stoker/core/function_ref.h>
#include <stoker/core/strings.h>
#include <stoker/operators/readers/lists/list_columns.h>
#include <stoker/operators/storage/location.h>

#include <algorithm>

namespace stoker::operators {
namespace {

// In order of preference.
constexpr std::string_view kSeparators = "\t,;| ";
constexpr size_t kRowsSampled = 64;
constexpr size_t kMostColumns = 65536;
// Asking the storage is slow, so it is done for few cells.
constexpr size_t kRowsLookedUp = 6;
constexpr size_t kColumnsLookedUp = 8;

using NamesFile = FunctionRef<bool(const std::string& cell)>;

/// The first rows, as one separator divides them.
struct Reading {
  char separator;
  std::vector<Row> rows;

  Reading(std::string_view text, char its_separator, int64_t first_line)
      : separator(its_separator) {
    RowReader reader(text, separator);
    try {
      for (Row row;
           rows.size() < kRowsSampled && reader.next(row) && row.cells.size() <= kMostColumns;) {
        if (row.line >= first_line) {
          rows.push_back(std::move(row));
        }
      }
    } catch (const ArgumentError&) {
      return;  // If this is the right separator, the whole list's reading will say so.
    }
  }

  /// The first of a row's cells that names a file, if there is a label beside it. Else empty.
  std::string_view file_in(const Row& row, NamesFile names_file, size_t most = kMostColumns) const {
    if (row.cells.size() < 2 ||
        (separator == kLastBlank && row.cells[0].find('\t') != std::string::npos)) {
      return {};
    }
    const auto cells =
        std::span(row.cells).first(separator == kLastBlank ? 1 : std::min(most, row.cells.size()));
    const auto found = std::ranges::find_if(
        cells, [&](const std::string& cell) { return !cell.empty() && names_file(cell); });
    return found == cells.end() ? std::string_view() : *found;
  }

  std::vector<std::string_view> files(NamesFile names_file, size_t row_count,
                                      size_t columns) const {
    std::vector<std::string_view> found;
    for (const Row& row : std::span(rows).first(std::min(row_count, rows.size()))) {
      if (const std::string_view file = file_in(row, names_file, columns); !file.empty()) {
        found.push_back(file);
      }
    }
    return found;
  }
};

/// Keeps the readings with the highest score, and returns it.
size_t keep_best(std::vector<Reading>& readings, FunctionRef<size_t(const Reading&)> score) {
  std::vector<Reading> best;
  size_t highest = 0;
  for (Reading& reading : readings) {
    const size_t own = score(reading);
    if (own > highest) {
      highest = own;
      best.clear();
    }
    if (own == highest) {
      best.push_back(std::move(reading));
    }
  }
  readings = std::move(best);
  return highest;
}

/// Whether it is a list of DALI's, in which as many tabs as it takes line the labels up.
bool is_aligned_with_tabs(const Reading& reading) {
  const auto has_two_cells = [](const Row& row) {
    return row.cells.size() - std::ranges::count(row.cells, "") == 2 && !row.cells[0].empty() &&
           parse_number<int64_t>(row.cells.back());
  };
  const auto is_padded = [](const Row& row) { return row.cells.size() > 2; };
  return reading.separator == '\t' && std::ranges::all_of(reading.rows, has_two_cells) &&
         std::ranges::any_of(reading.rows, is_padded);
}

/// The separator that leaves the names of files in the most rows. Without a sign of one, DALI's.
Reading choose_reading(std::string_view text, std::string_view separators, int64_t first_line,
                       const ListOptions& options, const PathExists& exists) {
  std::vector<Reading> readings;
  for (const char separator : separators) {
    readings.emplace_back(text, separator, first_line);
    if (separators.size() > 1 && is_aligned_with_tabs(readings.back())) {
      readings.pop_back();
    }
  }
  const auto named = [](const Reading& reading) {
    return reading.files([](const std::string& cell) { return has_extension(cell); }, kRowsSampled,
                         kMostColumns);
  };
  const auto agree = [&] {
    return std::ranges::all_of(
        readings, [&](const Reading& reading) { return named(reading) == named(readings[0]); });
  };
  const bool has_names =
      keep_best(readings, [&](const Reading& reading) { return named(reading).size(); }) > 0;
  if (readings.size() == 1 || (has_names && agree())) {
    return std::move(readings[0]);
  }
  const bool has_files = keep_best(readings, [&](const Reading& reading) {
                           return reading.files(exists, kRowsLookedUp, kColumnsLookedUp).size();
                         }) > 0;
  if (has_names || has_files) {
    if (!agree()) {
      throw ArgumentError("it is ambiguous: its cells could be separated by ",
                          excerpt({&readings[0].separator, 1}), " or by ",
                          excerpt({&readings.back().separator, 1}), ". Give 'separator'");
    }
    return std::move(readings[0]);
  }
  const bool has_heading = keep_best(readings, [&](const Reading& reading) {
                             const auto is_heading = [&](const std::string& cell) {
                               return is_path_heading(cell, options);
                             };
                             return reading.files(is_heading, kRowsLookedUp, kMostColumns).size();
                           }) > 0;
  if (!has_heading) {
    keep_best(readings, [](const Reading& reading) {
      return std::ranges::count_if(reading.rows,
                                   [](const Row& row) { return row.cells.size() >= 2; });
    });
  }
  return std::move(has_heading ? readings.front() : readings.back());
}

/// pandas numbers the columns that have no names, after an empty heading for its index.
bool is_numbering(const Row& row) {
  const size_t first = row.cells[0].empty() ? 1 : 0;
  return row.cell(first) == "0" && row.cells.back() == concat(row.cells.size() - 1 - first);
}

/// Whether a row that names no file by its looks is a sample all the same.
bool is_plain_sample(const Reading& reading, const Row& row, const PathExists& exists) {
  if (row.cells.size() < 2) {
    return exists(row.cells[0]) ||
           (has_extension(row.cells[0]) && row.cells[0].find(' ') == std::string::npos);
  }
  return !reading.file_in(row, exists, kColumnsLookedUp).empty() ||
         (reading.separator == kLastBlank && !is_numbering(row) &&
          parse_number<int64_t>(row.cells[1]));
}

/// The number of rows before the first sample. The last of them may be a header.
size_t count_preamble(const Reading& reading, const ListOptions& options,
                      const PathExists& exists) {
  const auto is_heading = [&](const std::string& cell) { return is_path_heading(cell, options); };
  const auto is_file = [&](const std::string& cell) {
    return has_extension(cell) && !is_heading(cell);
  };
  const std::vector<Row>& rows = reading.rows;
  for (size_t number = 0; number < rows.size(); ++number) {
    const std::string file(reading.file_in(rows[number], is_file));
    // A heading such as "class.name" looks like a file, but stands above none.
    const size_t column =
        std::ranges::find_if(rows[number].cells, is_heading) - rows[number].cells.begin();
    const bool heads_files =
        number + 1 < rows.size() && has_extension(rows[number + 1].cell(column));
    if ((file.empty() || heads_files) && !reading.file_in(rows[number], is_heading).empty() &&
        !is_plain_sample(reading, rows[number], exists)) {
      return number + 1;
    }
    // A title may mention a file, but not one of the dataset's.
    if (!file.empty() && (number >= kRowsLookedUp || exists(file))) {
      break;
    }
  }
  const auto first = std::ranges::find_if(rows, [&](const Row& row) {
    return !reading.file_in(row, is_file).empty() ||
           (!row.text.starts_with('#') && is_plain_sample(reading, row, exists));
  });
  return first == rows.end() ? 0 : first - rows.begin();
}

/// Whether what was taken for a header has a label where its heading should be.
bool is_sample_in_disguise(const ListLayout& layout, std::span<const Row> samples,
                           const ListOptions& options) {
  const Row header{.cells = layout.header};
  const std::string_view heading = header.cell(layout.label_column);
  const auto repeats_it = [&](const Row& row) {
    return row.cell(layout.label_column) == heading && row.cells != header.cells;
  };
  return !options.label_column && !is_path_heading(header.cell(layout.path_column), options) &&
         !is_numbering(header) &&
         (parse_number<int64_t>(heading) || std::ranges::any_of(samples, repeats_it));
}

}  // namespace

bool has_extension(std::string_view cell) {
  constexpr size_t kLongestExtension = 5;
  const std::string_view name = public_name(cell);
  const size_t dot = name.rfind('.');
  if (dot == std::string::npos || dot == 0 || name.size() - dot - 1 > kLongestExtension) {
    return false;
  }
  const std::string extension = lower_case(name.substr(dot + 1));
  return extension.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789") == std::string::npos &&
         extension.find_first_not_of("0123456789") != std::string::npos;
}

ListLayout find_list_layout(std::string_view text, const ListOptions& options,
                            const PathExists& exists) {
  // Excel's way of naming the separator.
  const bool has_hint =
      text.size() > 5 && text.starts_with("sep=") && (text[5] == '\r' || text[5] == '\n');
  std::string_view separators = has_hint ? text.substr(4, 1) : kSeparators;
  if (options.separator) {
    separators = *options.separator;
  }
  const Reading reading = choose_reading(text, separators, has_hint ? 2 : 1, options, exists);
  ListLayout layout{.separator = reading.separator};
  if (reading.rows.empty()) {
    return layout;
  }
  const size_t preamble = count_preamble(reading, options, exists);
  require(preamble < reading.rows.size(), "it has a header, but names no files");
  const auto samples = std::span(reading.rows).subspan(preamble);
  layout.width = samples[0].cells.size();
  // Only a header can have a title. Without one, whatever comes first must be a sample.
  layout.first_line = reading.rows[0].line;
  if (preamble > 0 && reading.rows[preamble - 1].cells.size() >= 2) {
    layout.first_line = samples[0].line;
    layout.header = reading.rows[preamble - 1].cells;
    layout.width = layout.header.size();
  }
  layout.width = std::max<size_t>(layout.width, 2);
  const bool is_dalis =
      reading.separator == kLastBlank && !options.path_column && !options.label_column;
  if (!is_dalis) {
    choose_columns(layout, samples, options, exists);
  }
  if (!layout.header.empty() && is_sample_in_disguise(layout, samples, options)) {
    layout.header.clear();
    layout.first_line = reading.rows[0].line;
  }
  return layout;
}

}  // namespace stoker::operators
