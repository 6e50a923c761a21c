#include <stoker/kernels/codecs/iso_boxes.h>

#include <algorithm>

namespace stoker::kernels {

std::optional<IsoBox> take_iso_box(Bytes& rest) {
  size_t header_bytes = 8;
  if (rest.size() < header_bytes) {
    return std::nullopt;
  }
  uint64_t size = read_unsigned(rest.first(4));
  if (size == 0) {  // It runs to the end.
    size = rest.size();
  } else if (size == 1 && rest.size() >= 16) {
    header_bytes = 16;
    size = (uint64_t{read_unsigned(rest.subspan(8, 4))} << 32) | read_unsigned(rest.subspan(12, 4));
  }
  if (size < header_bytes) {
    return std::nullopt;
  }
  const Bytes whole = rest.first(std::min<uint64_t>(size, rest.size()));
  rest = rest.subspan(whole.size());
  return IsoBox{.type = {reinterpret_cast<const char*>(whole.data()) + 4, 4},
                .payload = whole.subspan(header_bytes),
                .is_cut = whole.size() < size};
}

std::optional<IsoBox> find_iso_box(Bytes boxes, std::string_view type, std::string_view prefix) {
  while (const std::optional<IsoBox> box = take_iso_box(boxes)) {
    if (box->type == type && matches(box->payload, prefix)) {
      return box;
    }
  }
  return std::nullopt;
}

}  // namespace stoker::kernels
