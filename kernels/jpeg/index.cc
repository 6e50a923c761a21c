#include <stoker/kernels/jpeg/index.h>

#include <stoker/kernels/jpeg/skip_table.h>
#include <stoker/kernels/jpeg/unstuff.h>
#include <stoker/kernels/simd.h>

#include <algorithm>

// There are no vectors here, but the newer targets have faster shifts.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/jpeg/index.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::jpeg::HWY_NAMESPACE {
namespace {

// The end of the data is looked for after each cell, so this much may be read beyond it.
constexpr size_t kOverrunBytes = kMaxCellBlocks * 64 * kMaxSymbolBits / 8 + 16;

class BitReader {
 public:
  BitReader(const uint8_t* bytes, uint32_t position) : next_(bytes + position / 8) {
    refill();
    skip(position % 8);
  }

  // After any one symbol, enough bits remain to recognize the next. So the refill can come after
  // the lookup, and does not delay it.
  uint64_t stream() const { return stream_; }

  void refill() {
    stream_ |= load_stream(next_) >> count_;
    next_ += (63 - count_) / 8;
    count_ |= 56;
  }

  void skip(uint32_t bits) {
    stream_ <<= bits;
    count_ -= bits;
  }

  uint32_t position(const uint8_t* bytes) const { return (next_ - bytes) * 8 - count_; }

 private:
  const uint8_t* next_;
  uint64_t stream_ = 0;
  uint32_t count_ = 0;
};

class BlockSkipper {
 public:
  void prepare(const Component& component) {
    dc_code_ = HuffmanCode(component.dc);
    ac_code_ = HuffmanCode(component.ac);
    ac_.fill(component.ac);
    dc_.fill({});
    component.dc.for_each_code(kDcBits, [&](int code, Symbol symbol) {
      const int count = 1 << (kDcBits - symbol.code_bits);
      std::fill_n(dc_.begin() + code * count, count, symbol);
    });
  }

  // Passes over one block, and adds its DC difference to `predictor`.
  HWY_INLINE bool skip(BitReader& reader, int16_t& predictor) const {
    Symbol dc = dc_[reader.stream() >> (64 - kDcBits)];
    reader.refill();
    if (HWY_UNLIKELY(dc.code_bits == 0)) {
      dc = dc_code_.decode(reader.stream());
    }
    predictor = static_cast<int16_t>(predictor + dc.value(reader.stream()));
    reader.skip(dc.bits());
    return dc.code_bits != 0 && skip_ac(reader);
  }

 private:
  static constexpr int kDcBits = 8;

  HWY_INLINE bool skip_ac(BitReader& reader) const {
    for (uint32_t last = 0;;) {
      const uint32_t entry = ac_[reader.stream()];
      reader.refill();
      const uint32_t next = last + (entry >> SkipTable::kAdvanceShift);
      if (HWY_LIKELY(next < 63)) {
        reader.skip(entry % 64);
        last = next;
        continue;
      }
      if (next == 63 || next - SkipTable::kEndsBlock < 63) {
        reader.skip(entry % 64);
        return true;
      }
      // The code is long, or the entry runs on into the next block.
      const Symbol symbol = ac_code_.decode(reader.stream());
      reader.skip(symbol.bits());
      last += symbol.advance;
      if (symbol.advance == 0 || last >= 63) {
        return symbol.code_bits != 0 && last <= 63;
      }
    }
  }

  SkipTable ac_;
  std::array<Symbol, 1 << kDcBits> dc_;
  HuffmanCode dc_code_;
  HuffmanCode ac_code_;
};

class IndexBuilder {
 public:
  IndexBuilder(Scratchpad& scratch, const Scan& scan)
      : scan_(scan),
        bytes_(scratch.allocate<uint8_t>(std::ssize(scan.file) + kOverrunBytes).data()) {
    const int count = scan.sampling.components == 1 ? 1 : scan.shares_chroma_codes() ? 2 : 3;
    const std::span skippers = scratch.allocate<BlockSkipper>(count);
    for (int c = 0; c < count; ++c) {
      (new (&skippers[c]) BlockSkipper)->prepare(scan.components[c]);
    }
    for (int c = 0; c < 3; ++c) {
      skippers_[c] = &skippers[std::min(c, count - 1)];
    }
    start_interval(scan.offset);
  }

  bool read_cell(int units, IndexEntry& entry) {
    for (bool is_first = true; units > 0; is_first = false) {
      if (units_left_ == 0 && !restart()) {
        return false;
      }
      if (is_first) {
        entry.set_position(position_in_file());
        entry.predictors = predictors_;
      }
      const int count = std::min(units, units_left_);
      if (!skip_units(count)) {
        return false;
      }
      units -= count;
      units_left_ -= count;
    }
    return true;
  }

  // Without an end marker, the zeros that an interrupted download leaves might pass for data.
  bool is_at_end_marker() const {
    size_t offset = interval_.stop;
    if (const auto next = next_marker(offset); next && (*next & 0xF8) == 0xD0) {
      offset = interval_.stop + 2;  // Some encoders close the last interval too.
    }
    return next_marker(offset) == 0xD9;
  }

 private:
  std::optional<uint8_t> next_marker(size_t offset) const {
    const Bytes file = scan_.file;
    const size_t start = offset;
    while (offset < file.size() && file[offset] == 0xFF) {
      ++offset;
    }
    return offset > start && offset < file.size() ? std::optional(file[offset]) : std::nullopt;
  }

  void start_interval(size_t offset) {
    interval_ = unstuff(scan_.file, offset, scan_.file.size(), bytes_);
    units_left_ = scan_.restart_interval > 0 ? scan_.restart_interval : INT32_MAX;
    position_ = 0;
    counted_ = 0;
    counted_offset_ = offset;
    predictors_ = {};
  }

  bool restart() {
    const Bytes rest = scan_.file.subspan(interval_.stop);
    if ((position_ + 7) / 8 != interval_.size || rest.size() < 2 ||
        rest[1] != 0xD0 + restarts_++ % 8) {
      return false;
    }
    start_interval(interval_.stop + 2);
    return true;
  }

  uint32_t position_in_file() {
    const Bytes passed(bytes_ + counted_, position_ / 8 - counted_);
    counted_ += passed.size();
    counted_offset_ += passed.size() + count_stuffing(passed);
    return counted_offset_ * 8 + position_ % 8;
  }

  bool skip_units(int count) {
    BitReader reader(bytes_, position_);
    const Sampling sampling = scan_.sampling;
    for (int unit = 0; unit < count; ++unit) {
      for (int block = 0; block < sampling.blocks(); ++block) {
        const int c = sampling.component_of(block);
        if (!skippers_[c]->skip(reader, predictors_[c])) {
          return false;
        }
      }
    }
    position_ = reader.position(bytes_);
    return position_ <= interval_.size * 8;
  }

  const Scan& scan_;
  std::array<const BlockSkipper*, 3> skippers_{};
  // The coded data between two restart markers, unstuffed, and the bits of it that have been read.
  uint8_t* bytes_;
  Unstuffed interval_{};
  uint32_t position_ = 0;
  int units_left_ = 0;
  int restarts_ = 0;
  // A place in `bytes_`, and the same place in the file.
  size_t counted_ = 0;
  size_t counted_offset_ = 0;
  std::array<int16_t, 3> predictors_{};
};

bool build_index(Scratchpad& scratch, const Scan& scan, std::span<IndexEntry> index) {
  Scratchpad::Scope scope(scratch);
  IndexBuilder builder(scratch, scan);
  const int per_cell = scan.sampling.units_per_cell();
  const int columns = scan.unit_columns();
  int column = 0;
  for (IndexEntry& entry : index) {
    if (!builder.read_cell(std::min(per_cell, columns - column), entry)) {
      return false;
    }
    column = column + per_cell < columns ? column + per_cell : 0;
  }
  return builder.is_at_end_marker();
}

}  // namespace
}  // namespace stoker::kernels::jpeg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels::jpeg {

HWY_EXPORT(build_index);

bool build_index(Scratchpad& scratch, const Scan& scan, std::span<IndexEntry> index) {
  return HWY_DYNAMIC_DISPATCH(build_index)(scratch, scan, index);
}

}  // namespace stoker::kernels::jpeg
#endif
