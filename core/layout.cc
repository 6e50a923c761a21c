#include <stoker/core/error.h>
#include <stoker/core/layout.h>

namespace stoker {

Layout::Layout(std::string_view names) {
  require(names.size() <= names_.size(), "a layout names ", names.size(), " axes, but at most ",
          kMaxRank, " are supported");
  for (const char name : names) {
    require(name > ' ' && name <= '~', "the layout \"", names,
            "\" must have one ASCII letter per axis, such as \"HWC\"");
    names_[size_++] = name;
  }
}

int Layout::find(char name) const {
  const size_t axis = names().find(name);
  return axis == std::string_view::npos ? -1 : static_cast<int>(axis);
}

std::string to_string(const Layout& layout) { return concat('"', layout.names(), '"'); }

}  // namespace stoker
