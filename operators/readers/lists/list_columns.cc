#include <stoker/operators/readers/lists/list_columns.h>

#include <stoker/core/error.h>
#include <stoker/core/function_ref.h>
#include <stoker/core/strings.h>

#include <algorithm>
#include <numeric>

namespace stoker::operators {
namespace {

using Columns = std::vector<size_t>;

// As `heading_key` spells them.
constexpr std::string_view kPathHeadings =
    " path paths file files filename filenames filepath filepaths fname relativepath image images "
    "img imagepath imagename imagefile imageid imgpath imgname audio audiopath wav url ";
constexpr std::string_view kLabelHeadings =
    " label labels labelid labelname class classes classid classidx classindex classname "
    "classlabel category categoryid target ";
// Columns that number the rows or divide them up are never taken for labels unasked.
constexpr std::string_view kBookkeepingHeadings =
    "  id idx index unnamed0 row no nr split set fold width height size ";

/// The same for all spellings of a heading: "File Name", "file_name" and "FILENAME".
std::string heading_key(std::string_view cell) {
  std::string key = lower_case(cell);
  std::erase_if(key, [](unsigned char c) {
    return c < 0x80 && (c < 'a' || c > 'z') && (c < '0' || c > '9');
  });
  return key;
}

bool is_among(std::string_view cell, std::string_view headings) {
  return headings.find(concat(' ', heading_key(cell), ' ')) != std::string::npos;
}

Columns those_of(const Columns& columns, FunctionRef<bool(size_t)> fits) {
  Columns kept;
  std::ranges::copy_if(columns, std::back_inserter(kept), fits);
  return kept;
}

/// Keeps those that fit, unless none does.
void prefer(Columns& columns, FunctionRef<bool(size_t)> fits) {
  if (columns.size() > 1) {
    Columns kept = those_of(columns, fits);
    columns = kept.empty() ? columns : std::move(kept);
  }
}

class ColumnChoice {
 public:
  ColumnChoice(const ListLayout& layout, std::span<const Row> rows)
      : header_{.cells = layout.header}, rows_(rows), all_(layout.width) {
    std::iota(all_.begin(), all_.end(), 0);
  }

  size_t named(std::string_view argument, const std::string& name) const {
    require(!header_.cells.empty(), "'", argument, "' is ", excerpt(name),
            ", but the list has no header. Add one");
    Columns columns = those_of(all_, [&](size_t column) {
      return heading_key(header_.cell(column)) == heading_key(name);
    });
    require(!columns.empty(), "'", argument, "' is ", excerpt(name), ", but the columns are ",
            describe(all_));
    prefer(columns, [&](size_t column) { return header_.cell(column) == name; });
    require(columns.size() == 1, "several columns are called ", excerpt(name), ". Rename one");
    return columns[0];
  }

  size_t of_paths(std::optional<size_t> taken, const PathExists& exists) const {
    Columns columns = those_of(all_, [&](size_t column) { return column != taken; });
    const auto has_names = [&](size_t column) { return mostly(column, has_extension); };
    const auto has_file = [&](size_t column) { return exists(std::string(rows_[0].cell(column))); };
    prefer(columns, has_names);
    prefer(columns, has_file);
    prefer(columns, [&](size_t column) { return is_among(header_.cell(column), kPathHeadings); });
    require(columns.size() <= 1 || has_names(columns[0]) || has_file(columns[0]),
            "none of the columns ", describe(all_),
            " holds names of files. If the list leaves out extensions, give 'path_suffix'");
    return the_one(columns, "paths", "path_column");
  }

  size_t of_labels(size_t taken) const {
    Columns columns = those_of(all_, [&](size_t column) {
      const auto is_filled = [&](const Row& row) { return !row.cell(column).empty(); };
      return column != taken && (is_among(header_.cell(column), kLabelHeadings) ||
                                 std::ranges::any_of(rows_, is_filled));
    });
    prefer(columns, [&](size_t column) { return is_among(header_.cell(column), kLabelHeadings); });
    if (!header_.cells.empty()) {
      std::erase_if(columns, [&](size_t column) {
        return is_among(header_.cell(column), kBookkeepingHeadings) ||
               is_among(header_.cell(column), kPathHeadings);
      });
    }
    return the_one(columns, "labels", "label_column");
  }

 private:
  bool mostly(size_t column, bool (*fits)(std::string_view)) const {
    const auto count =
        std::ranges::count_if(rows_, [&](const Row& row) { return fits(row.cell(column)); });
    return 2 * count >= std::ssize(rows_);
  }

  std::vector<std::string> describe(const Columns& columns) const {
    constexpr size_t kMostShown = 20;
    std::vector<std::string> shown;
    for (const size_t column : std::span(columns).first(std::min(columns.size(), kMostShown))) {
      shown.push_back(excerpt((header_.cells.empty() ? rows_[0] : header_).cell(column)));
    }
    return shown;
  }

  size_t the_one(const Columns& columns, std::string_view what, std::string_view argument) const {
    const std::string_view remedy = header_.cells.empty() ? "Add a header, and give '" : "Give '";
    require(!columns.empty(), "none of the columns ", describe(all_), " seems to hold the ", what,
            ". ", remedy, argument, "'");
    require(columns.size() == 1, "it is ambiguous: any of the columns ", describe(columns),
            " could hold the ", what, ". ", remedy, argument, "'");
    return columns[0];
  }

  Row header_;
  std::span<const Row> rows_;
  Columns all_;
};

}  // namespace

bool is_path_heading(std::string_view cell, const ListOptions& options) {
  return options.path_column ? heading_key(cell) == heading_key(*options.path_column)
                             : is_among(cell, kPathHeadings);
}

void choose_columns(ListLayout& layout, std::span<const Row> rows, const ListOptions& options,
                    const PathExists& exists) {
  const ColumnChoice choice(layout, rows);
  std::optional<size_t> labels;
  if (options.label_column) {
    labels = choice.named("label_column", *options.label_column);
  }
  layout.path_column = options.path_column ? choice.named("path_column", *options.path_column)
                                           : choice.of_paths(labels, exists);
  layout.label_column = labels ? *labels : choice.of_labels(layout.path_column);
}

}  // namespace stoker::operators
