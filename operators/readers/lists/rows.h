#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace stoker::operators {

/// One row of a list, with its cells unquoted and trimmed. Empty cells at its end are dropped.
struct Row {
  /// Of its first line, counting from 1.
  int64_t line = 0;
  std::string_view text;
  std::vector<std::string> cells;
  /// With those that were dropped.
  size_t width = 0;

  /// Empty past the end.
  std::string_view cell(size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : std::string_view();
  }
};

/// DALI's way of separating: a row is all before its last white space, and all after.
constexpr char kLastBlank = ' ';

/// Splits text into rows as spreadsheets write them. LF, CRLF and CR all end a line.
class RowReader {
 public:
  RowReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  /// Reads the next row that has a cell, or returns false. Throws `ArgumentError`, with the line,
  /// if a quote is never closed.
  bool next(Row& row);

 private:
  void split_at_last_blank(Row& row);
  void read_cell(std::string& cell);
  void read_quoted(std::string& cell);

  std::string_view rest_;
  char separator_;
  int64_t line_ = 1;
};

}  // namespace stoker::operators
