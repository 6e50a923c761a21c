#pragma once

#include <stoker/operators/readers/coco/json_events.h>

#include <compare>
#include <deque>
#include <string>
#include <unordered_map>

// Ids and numbers, in the several ways that labelling tools write them.

namespace stoker::operators {

/// An image's or a category's id. 7, 7.0 and "7" are the same.
struct CocoId {
  enum class Kind : uint8_t { Number, Text, Missing };

  Kind kind = Kind::Missing;
  /// The number, or the place of the text in its `CocoIds`.
  int64_t value = 0;

  friend auto operator<=>(const CocoId&, const CocoId&) = default;
};

/// Keeps each distinct text id once.
class CocoIds {
 public:
  CocoIds() = default;
  CocoIds(CocoIds&&) = default;  // NOLINT(performance-noexcept-move-constructor): a deque's is not.

  CocoId of(const JsonScalar& value);
  /// For messages.
  std::string text_of(CocoId id) const;
  /// Numbers come first, then texts in bytewise order, then missing ids.
  bool is_before(CocoId a, CocoId b) const;

 private:
  CocoId of_text(std::string_view text);

  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, int64_t> places_;
};

/// The value of a number, or of a string that holds one. Anything else is NaN.
double coco_number(const JsonScalar& value);

}  // namespace stoker::operators
