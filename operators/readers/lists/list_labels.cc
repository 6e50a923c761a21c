#include <stoker/operators/readers/lists/list_labels.h>

#include <stoker/core/error.h>
#include <stoker/core/strings.h>
#include <stoker/core/warning.h>
#include <stoker/operators/readers/lists/list_text.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace stoker::operators {
namespace {

constexpr std::string_view kNamesRemedy = "If the labels are names, list them in 'label_names'";

/// What programs and spreadsheets write for a value that is missing.
bool stands_for_nothing(std::string_view cell) {
  constexpr std::string_view kWords[] = {"NA",   "N/A",  "n/a",  "NaN",    "nan", "NULL",
                                         "null", "#N/A", "<NA>", "#NAME?", "?",   "-"};
  return std::ranges::count(kWords, cell) > 0 || (cell.starts_with('#') && cell.ends_with('!'));
}

/// Also as spreadsheets write one: "+3", "3.0" and "3,0", and with a true minus sign.
std::optional<double> number_in(std::string cell) {
  constexpr std::string_view kMinusSign = "\xE2\x88\x92";
  if (cell.starts_with(kMinusSign)) {
    cell.replace(0, kMinusSign.size(), "-");
  }
  if (const std::optional<int64_t> plain = parse_number<int64_t>(cell)) {
    return static_cast<double>(*plain);
  }
  if (cell.find_first_not_of("+-.,0123456789") != std::string::npos &&
      cell.find_first_of(".,+") == std::string::npos) {
    return std::nullopt;
  }
  std::ranges::replace(cell, ',', '.');
  return parse_number<double>(std::string_view(cell).substr(cell.starts_with('+') ? 1 : 0));
}

/// "1,000" is one, or a thousand.
bool may_be_thousands(std::string_view cell) {
  const size_t mark = cell.find_first_of(".,");
  return mark != std::string::npos && mark + 4 == cell.size() && cell[0] != '0';
}

/// The same for labels that differ only as a slip of the hand makes them.
std::string likeness_of(const std::string& label) {
  std::string folded = in_form(label, UnicodeForm::Folded);
  std::erase_if(folded, [](char c) { return c == ' ' || c == '.' || c == '_'; });
  return folded;
}

}  // namespace

ListLabels::ListLabels(const std::optional<std::vector<std::string>>& names, bool allows_text)
    : is_given_(names.has_value()), allows_text_(allows_text) {
  for (const std::string& name : names.value_or(std::vector<std::string>())) {
    require(numbers_.emplace(in_form(name, UnicodeForm::Composed), texts_.size()).second,
            "'label_names' has ", excerpt(name), " twice");
    texts_.push_back(in_form(name, UnicodeForm::Composed));
  }
}

int32_t ListLabels::add(const std::string& written) {
  const std::string cell = is_ascii(written) ? written : in_form(written, UnicodeForm::Composed);
  if (const auto known = numbers_.find(cell); known != numbers_.end()) {
    return known->second;
  }
  if (is_given_) {
    throw ArgumentError("the label ", excerpt(cell), " is not among 'label_names'");
  }
  const std::optional<double> number = number_in(cell);
  if (!number && allows_text_) {
    return add_text(cell);
  }
  if (!number || *number != std::floor(*number) || may_be_thousands(cell)) {
    throw ArgumentError("the label ", excerpt(cell), " is not an integer. ",
                        allows_text_ ? "Write whole numbers with digits alone. "
                                     : "End each line with a label, as in \"cat.jpg 3\". ",
                        kNamesRemedy);
  }
  using Limits = std::numeric_limits<int32_t>;
  if (*number < Limits::min() || *number > Limits::max()) {
    throw ArgumentError("the label ", excerpt(cell), " does not fit in int32. ", kNamesRemedy);
  }
  if (!texts_.empty()) {
    throw ArgumentError("the label ", excerpt(cell), " is a number, but ", excerpt(texts_[0]),
                        " before it is not. ", kNamesRemedy);
  }
  if (!first_integer_) {
    first_integer_ = cell;
  }
  return static_cast<int32_t>(*number);
}

int32_t ListLabels::add_text(const std::string& cell) {
  if (first_integer_) {
    throw ArgumentError("the label ", excerpt(cell), " is not an integer, but ",
                        excerpt(*first_integer_), " before it is. ", kNamesRemedy);
  }
  require(!stands_for_nothing(cell), "the label ", excerpt(cell),
          " usually means that there is none. Remove the row. ", kNamesRemedy);
  texts_.push_back(cell);
  return numbers_[cell] = static_cast<int32_t>(texts_.size() - 1);
}

std::pair<std::vector<std::string>, std::vector<int32_t>> ListLabels::finish() const {
  std::vector<std::string> names = texts_;
  if (!is_given_) {
    std::ranges::sort(names);
  }
  std::vector<int32_t> labels(names.size());
  std::unordered_map<std::string, size_t> folded;
  bool has_warned = is_given_;
  for (size_t label = 0; label < names.size(); ++label) {
    labels[numbers_.at(names[label])] = static_cast<int32_t>(label);
    const size_t twin = folded.emplace(likeness_of(names[label]), label).first->second;
    if (twin != label && !std::exchange(has_warned, true)) {
      warn({concat("readers.file takes the labels ", excerpt(names[twin]), " and ",
                   excerpt(names[label]),
                   " for two classes. If that is right, list the classes in "
                   "'label_names'")});
    }
  }
  return {std::move(names), std::move(labels)};
}

}  // namespace stoker::operators
