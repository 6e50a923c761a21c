#pragma once

#include <stoker/core/shape.h>

#include <array>
#include <string>
#include <string_view>

namespace stoker {

/// One letter per axis, such as "HWC". An empty layout leaves the axes unnamed.
class Layout {
 public:
  Layout() = default;
  /// Throws unless `names` is printable ASCII, and short enough.
  Layout(std::string_view names);
  Layout(const char* names) : Layout(std::string_view(names)) {}

  std::string_view names() const { return {names_.data(), size_}; }
  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  char operator[](int axis) const { return names_[axis]; }

  /// The first axis called `name`, or -1.
  int find(char name) const;
  bool contains(char name) const { return find(name) >= 0; }

  friend bool operator==(const Layout&, const Layout&) = default;

 private:
  std::array<char, Shape::kCapacity> names_{};
  uint8_t size_ = 0;
};

/// The letters in double quotes.
std::string to_string(const Layout& layout);

}  // namespace stoker
