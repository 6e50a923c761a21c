#pragma once

#include <stoker/kernels/codecs/bytes.h>

#include <optional>

namespace stoker::kernels {

/// One of the boxes that AVIF and JP2 files are made of.
struct IsoBox {
  std::string_view type;
  Bytes payload;
  bool is_cut = false;  ///< Whether the bytes end before the box does.
};

/// Takes the first box off `rest`. Nothing if that has no whole box header.
std::optional<IsoBox> take_iso_box(Bytes& rest);

/// The first box of `type` among `boxes` whose payload starts with `prefix`.
std::optional<IsoBox> find_iso_box(Bytes boxes, std::string_view type,
                                   std::string_view prefix = "");

}  // namespace stoker::kernels
