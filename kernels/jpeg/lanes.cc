#include <stoker/kernels/jpeg/lanes.h>

#include <stoker/kernels/simd.h>

#include <algorithm>
#include <bit>

// There are no vectors here, but the newer targets have faster shifts and fills.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/jpeg/lanes.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::jpeg::HWY_NAMESPACE {
namespace {

using Lane = Lanes::Lane;

constexpr int kSymbolsPerRefill = 3;
constexpr int kMaxLookupLength = 56 / kSymbolsPerRefill;
constexpr uint16_t kNowhere = kMaxCellBlocks * 64;

constexpr auto kPlaceInBlock = [] {
  std::array<uint16_t, 64> places{};
  for (int k = 0; k < 64; ++k) {
    places[k] = place_in_group(0, kZigzag[k] / 8, kZigzag[k] % 8);
  }
  return places;
}();

void fill_parking(Lanes& lanes, int first) {
  std::fill_n(&lanes.lengths[first], Lanes::kTableSize, 0);
  std::fill_n(&lanes.advances[first], Lanes::kTableSize, 0);
  std::fill_n(&lanes.masks[first], Lanes::kTableSize, Lanes::kParked);
  std::fill_n(&lanes.biases[first], Lanes::kTableSize, 0);
}

// A lookup must see the value's first bit too, which is its sign.
void fill_table(Lanes& lanes, int table, const HuffmanSpec& spec) {
  lanes.codes[table] = HuffmanCode(spec);
  fill_parking(lanes, table * Lanes::kTableSize);
  spec.for_each_code(Lanes::kLookupBits, [&](int code, Symbol symbol) HWY_ATTR {
    const int count = 1 << (Lanes::kLookupBits - symbol.code_bits);
    if ((count == 1 && symbol.value_bits > 0) || symbol.bits() > kMaxLookupLength) {
      return;
    }
    const int first = table * Lanes::kTableSize + code * count;
    std::fill_n(&lanes.lengths[first], count, symbol.bits());
    std::fill_n(&lanes.advances[first], count, symbol.advance);
    std::fill_n(&lanes.masks[first], count, symbol.advance == 0 ? 63 : 0);
    const int bias = code << symbol.value_bits;
    std::fill_n(&lanes.biases[first], count / 2, bias + (1 << symbol.value_bits) - 1);
    std::fill_n(&lanes.biases[first + count / 2], count - count / 2, bias);
  });
}

void prepare(Lanes& lanes, const Scan& scan) {
  const Sampling sampling = scan.sampling;
  const int distinct = sampling.components == 1 ? 1 : scan.shares_chroma_codes() ? 2 : 3;
  fill_parking(lanes, 0);
  for (int c = 0; c < distinct; ++c) {
    fill_table(lanes, 2 * c + 1, scan.components[c].dc);
    fill_table(lanes, 2 * c + 2, scan.components[c].ac);
  }

  lanes.tables.fill(0);
  lanes.places.fill(kNowhere);
  uint32_t cursor = Lanes::cursor_before(0);
  for (int unit = 0; unit < sampling.units_per_cell(); ++unit) {
    for (int block = 0; block < sampling.blocks(); ++block, cursor += 64) {
      const int c = sampling.component_of(block);
      const int dc_table = 2 * std::min(c, distinct - 1) + 1;
      std::fill_n(&lanes.tables[cursor], 64, (dc_table + 1) * Lanes::kTableSize);
      lanes.tables[cursor] = dc_table * Lanes::kTableSize;
      const int slot =
          c > 0 ? first_slot(sampling, c) + unit
                : block / sampling.across * 8 + unit * sampling.across + block % sampling.across;
      const int origin = block_origin(slot);
      std::ranges::transform(kPlaceInBlock, &lanes.places[cursor + 1],
                             [origin](int place) { return origin + place; });
    }
  }
}

HWY_INLINE void refill(Lane& lane, uint64_t& stream) {
  const auto used = static_cast<uint32_t>(__builtin_ctzll(stream));
  lane.next += used / 8;
  stream = (load_stream(lane.next) | 1) << used % 8;
}

HWY_INLINE void decode_symbol(Lanes& lanes, Lane& lane, uint64_t& stream, size_t& cursor) {
  const size_t entry = lanes.tables[cursor] + (stream >> (64 - Lanes::kLookupBits));
  const uint32_t length = lanes.lengths[entry];
  cursor = (cursor + lanes.advances[entry]) | lanes.masks[entry];
  lane.coefficients[lanes.places[cursor]] =
      static_cast<int16_t>((stream >> (-length & 63)) - lanes.biases[entry]);
  stream <<= length;
}

// Until a lane is parked or has passed its end. The states are locals, to stay in registers.
template <size_t... I>
HWY_INLINE void run_lookups(Lanes& lanes, std::index_sequence<I...> /*unused*/) {
  uint64_t streams[] = {lanes.lanes[I].stream...};
  size_t cursors[] = {lanes.lanes[I].cursor...};
  while (((static_cast<uint32_t>(cursors[I]) < lanes.lanes[I].end) && ...)) {
    (refill(lanes.lanes[I], streams[I]), ...);
    HWY_UNROLL(4)
    for (int step = 0; step < kSymbolsPerRefill; ++step) {
      (decode_symbol(lanes, lanes.lanes[I], streams[I], cursors[I]), ...);
    }
  }
  ((lanes.lanes[I].stream = streams[I]), ...);
  ((lanes.lanes[I].cursor = cursors[I]), ...);
}

HWY_INLINE bool decode_long_code(Lanes& lanes, Lane& lane) {
  refill(lane, lane.stream);
  const Symbol symbol =
      lanes.codes[lanes.tables[lane.cursor] / Lanes::kTableSize].decode(lane.stream);
  lane.cursor = symbol.advance == 0 ? lane.cursor | 63 : lane.cursor + symbol.advance;
  lane.coefficients[lanes.places[lane.cursor]] = static_cast<int16_t>(symbol.value(lane.stream));
  lane.stream <<= symbol.bits();
  return symbol.code_bits != 0;
}

int run(Lanes& lanes) {
  for (;;) {
    run_lookups(lanes, std::make_index_sequence<Lanes::kCount>());
    uint32_t stopped = 0;
    for (int i = 0; i < Lanes::kCount; ++i) {
      stopped |= static_cast<uint32_t>(lanes.lanes[i].cursor >= lanes.lanes[i].end) << i;
    }
    const int number = std::countr_zero(stopped);
    Lane& lane = lanes.lanes[number];
    lane.cursor &= ~Lanes::kParked;
    if (lane.cursor >= lane.end) {
      // Unless the cell ends here, the lane may have run on for a symbol or two.
      for (; lane.cursor > lane.end; --lane.cursor) {
        lane.coefficients[lanes.places[lane.cursor]] = 0;
      }
      return number;
    }
    if (!decode_long_code(lanes, lane)) {
      return -1;
    }
  }
}

}  // namespace
}  // namespace stoker::kernels::jpeg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels::jpeg {

HWY_EXPORT(prepare);
HWY_EXPORT(run);

void Lanes::prepare(const Scan& scan) {
  HWY_DYNAMIC_DISPATCH(prepare)(*this, scan);
  for (int i = 0; i < kCount; ++i) {
    lanes[i].coefficients.fill(0);
    set_idle(i);
  }
}

void Lanes::start(int lane, int bit, int first, int end) {
  lanes[lane].next = lanes[lane].bytes.data();
  lanes[lane].stream = uint64_t{1} << bit;
  lanes[lane].cursor = cursor_before(first);
  lanes[lane].end = cursor_before(end);
}

void Lanes::set_idle(int lane) {
  start(lane, 0, 0, 0);
  lanes[lane].cursor = kParked;
  lanes[lane].end = UINT32_MAX;
}

int Lanes::run() { return HWY_DYNAMIC_DISPATCH(run)(*this); }

}  // namespace stoker::kernels::jpeg
#endif
