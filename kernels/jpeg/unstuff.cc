#include <stoker/kernels/jpeg/unstuff.h>

#include <stoker/kernels/simd.h>

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/jpeg/unstuff.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::jpeg::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<uint8_t, kUnstuffSlack> kBytes;
constexpr size_t kLanes = hn::MaxLanes(kBytes);

Unstuffed unstuff(Bytes file, size_t begin, size_t end, uint8_t* out) {
  size_t size = 0;
  while (begin < end && begin + kLanes < file.size()) {
    const auto bytes = hn::LoadU(kBytes, file.data() + begin);
    hn::StoreU(bytes, kBytes, out + size);
    const auto is_special = hn::Eq(bytes, hn::Set(kBytes, 0xFF));
    if (hn::AllFalse(kBytes, is_special)) {
      begin += kLanes;
      size += kLanes;
      continue;
    }
    const size_t plain = hn::FindKnownFirstTrue(kBytes, is_special);
    if (file[begin + plain + 1] != 0) {
      return {size + plain, begin + plain};
    }
    begin += plain + 2;
    size += plain + 1;
  }
  while (begin < std::min(end, file.size())) {
    const uint8_t byte = file[begin];
    if (byte == 0xFF && (begin + 1 == file.size() || file[begin + 1] != 0)) {
      break;
    }
    out[size++] = byte;
    begin += byte == 0xFF ? 2 : 1;
  }
  return {size, begin};
}

size_t count_stuffing(Bytes bytes) {
  size_t count = 0;
  size_t i = 0;
  for (; i + kLanes <= bytes.size(); i += kLanes) {
    count += hn::CountTrue(kBytes, hn::Eq(hn::LoadU(kBytes, &bytes[i]), hn::Set(kBytes, 0xFF)));
  }
  return count + std::ranges::count(bytes.subspan(i), 0xFF);
}

}  // namespace
}  // namespace stoker::kernels::jpeg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels::jpeg {

HWY_EXPORT(unstuff);
HWY_EXPORT(count_stuffing);

Unstuffed unstuff(Bytes file, size_t begin, size_t end, uint8_t* out) {
  return HWY_DYNAMIC_DISPATCH(unstuff)(file, begin, end, out);
}

size_t count_stuffing(Bytes bytes) { return HWY_DYNAMIC_DISPATCH(count_stuffing)(bytes); }

}  // namespace stoker::kernels::jpeg
#endif
