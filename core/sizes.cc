#include <stoker/core/error.h>
#include <stoker/core/sizes.h>
#include <stoker/core/strings.h>

namespace stoker {

int64_t parse_size(std::string_view text) {
  const size_t power = text.empty() ? 0 : std::string_view("KMGT").find(text.back()) + 1;
  const int64_t count =
      parse_number<int64_t>(text.substr(0, text.size() - (power > 0 ? 1 : 0))).value_or(-1);
  // A bit to spare lets a budget be added to.
  require(count >= 0 && count <= INT64_MAX >> (10 * power + 1), excerpt(text),
          " is not a size; give whole bytes, or K, M, G or T, as in 512M");
  return count << 10 * power;
}

}  // namespace stoker
