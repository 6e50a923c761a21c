#include <stoker/operators/readers/lists/rows.h>

#include <stoker/core/error.h>
#include <stoker/core/strings.h>

#include <algorithm>

namespace stoker::operators {
namespace {

/// Spreadsheets and web pages leave no-break spaces too.
std::string_view trim_cell(std::string_view cell) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  for (size_t before = 0; before != cell.size();) {
    before = cell.size();
    cell = trim_text(cell);
    cell.remove_prefix(cell.starts_with(kNoBreakSpace) ? kNoBreakSpace.size() : 0);
    cell.remove_suffix(cell.ends_with(kNoBreakSpace) ? kNoBreakSpace.size() : 0);
  }
  return cell;
}

/// Removes and returns all before the next `separator` or end of a line.
std::string_view take_until(std::string_view& text, char separator) {
  const auto is_end = [&](char c) { return c == separator || c == '\n' || c == '\r'; };
  const std::string_view taken(text.begin(), std::ranges::find_if(text, is_end));
  text.remove_prefix(taken.size());
  return taken;
}

}  // namespace

bool RowReader::next(Row& row) {
  for (row.cells.clear(); row.cells.empty() && !rest_.empty(); ++line_) {
    const std::string_view start = rest_;
    row.line = line_;
    if (separator_ == kLastBlank) {
      split_at_last_blank(row);
    } else {
      for (read_cell(row.cells.emplace_back()); rest_.starts_with(separator_);) {
        rest_.remove_prefix(1);
        read_cell(row.cells.emplace_back());
      }
    }
    row.text = trim_text(start.substr(0, start.size() - rest_.size()));
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<size_t>(1, rest_.size()));
    row.width = row.cells.size();
    while (!row.cells.empty() && row.cells.back().empty()) {
      row.cells.pop_back();
    }
  }
  return !row.cells.empty();
}

void RowReader::split_at_last_blank(Row& row) {
  const std::string_view line = trim_cell(take_until(rest_, '\n'));
  const size_t blank = std::min(line.find_last_of(" \t\v\f"), line.size());
  for (std::string_view cell : {trim_cell(line.substr(0, blank)), trim_cell(line.substr(blank))}) {
    if (cell.size() >= 2 && cell.starts_with('"') && cell.find('"', 1) == cell.size() - 1) {
      cell = cell.substr(1, cell.size() - 2);
    }
    row.cells.emplace_back(cell);
  }
}

void RowReader::read_cell(std::string& cell) {
  rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
  if (rest_.starts_with('"')) {
    read_quoted(cell);
    cell = std::string(trim_cell(cell.append(take_until(rest_, separator_))));
  } else {
    cell = trim_cell(take_until(rest_, separator_));
  }
}

void RowReader::read_quoted(std::string& cell) {
  for (bool is_first = true; rest_.starts_with('"'); is_first = false) {
    const size_t close = rest_.find('"', 1);
    require(close != std::string::npos, "line ", line_,
            ": a quote is never closed. Inside a quoted cell, write a quote twice");
    const std::string_view piece = rest_.substr(1, close - 1);
    cell.append(is_first ? "" : "\"").append(piece);
    line_ += std::ranges::count(piece, '\n');
    rest_.remove_prefix(close + 1);
  }
}

}  // namespace stoker::operators
