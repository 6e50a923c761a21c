#include <stoker/operators/readers/coco/scalars.h>

#include <stoker/core/strings.h>
#include <stoker/core/text.h>

#include <charconv>
#include <cmath>
#include <limits>
#include <memory>

namespace stoker::operators {
namespace {

template <class Number>
bool parse_whole_text(std::string_view text, Number& number) {
  const char* const last = std::to_address(text.end());
  const auto [end, status] = std::from_chars(std::to_address(text.begin()), last, number);
  return end == last && status == std::errc();
}

}  // namespace

CocoId CocoIds::of(const JsonScalar& value) {
  int64_t number = value.integer;
  if (value.kind == JsonScalar::Kind::Integer || parse_whole_text(value.text, number)) {
    return {CocoId::Kind::Number, number};
  }
  if (value.kind == JsonScalar::Kind::Real && !std::isnan(value.real)) {
    const bool is_whole = std::abs(value.real) <= 0x1p53 && value.real == std::floor(value.real);
    return is_whole ? CocoId{CocoId::Kind::Number, static_cast<int64_t>(value.real)}
                    : of_text(concat(value.real));
  }
  return value.kind == JsonScalar::Kind::Text ? of_text(value.text) : CocoId();
}

CocoId CocoIds::of_text(std::string_view text) {
  auto found = places_.find(text);
  if (found == places_.end()) {
    const int64_t place = std::ssize(texts_);
    found = places_.emplace(texts_.emplace_back(text), place).first;
  }
  return {CocoId::Kind::Text, found->second};
}

std::string CocoIds::text_of(CocoId id) const {
  return id.kind == CocoId::Kind::Text ? excerpt(texts_[id.value]) : concat(id.value);
}

bool CocoIds::is_before(CocoId a, CocoId b) const {
  const bool are_texts = a.kind == CocoId::Kind::Text && b.kind == CocoId::Kind::Text;
  return are_texts ? texts_[a.value] < texts_[b.value] : a < b;
}

double coco_number(const JsonScalar& value) {
  double number = value.real;
  const bool is_number = value.kind == JsonScalar::Kind::Real ||
                         value.kind == JsonScalar::Kind::Integer ||
                         parse_whole_text(trim_text(value.text), number);
  return is_number ? number : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace stoker::operators
