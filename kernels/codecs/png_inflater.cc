#include <stoker/kernels/codecs/png_inflater.h>

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <string_view>
#include <utility>

namespace stoker::kernels {
namespace {

constexpr size_t kStoredBlockBytes = 65535;
constexpr size_t kPieceFramingBytes = 64;

uint8_t* put_text(uint8_t* out, std::string_view text) { return std::ranges::copy(text, out).out; }

uint8_t* put_big_endian(uint8_t* out, uint32_t number) {
  for (int shift = 24; shift >= 0; shift -= 8) {
    *out++ = static_cast<uint8_t>(number >> shift);
  }
  return out;
}

}  // namespace

PngInflater::PngInflater(Bytes file, std::span<const Bytes> data, Scratchpad& scratch)
    : header_(file.data(), data.front().data() - 8),  // Up to the first chunk's length and type.
      data_(data),
      state_(scratch.allocate<inflate_state>(1).data()),
      piece_(scratch.allocate<uint8_t>(kStoredBlockBytes + kPieceFramingBytes).data()) {
  isal_inflate_init(state_);
  state_->crc_flag = ISAL_ZLIB;
}

Bytes PngInflater::next() {
  using namespace std::string_view_literals;
  const Part part = std::exchange(part_, Part::End);
  if (part == Part::End) {
    return {};
  }
  if (part == Part::Header) {
    part_ = Part::FirstBlock;
    return header_;
  }
  // One chunk, which holds one stored block of the deflate format.
  uint8_t* const contents = put_text(piece_ + 4, "IDAT");
  uint8_t* const block = put_text(contents, part == Part::FirstBlock ? "\x78\x01" : "");
  const int64_t size = inflate_into({block + 5, kStoredBlockBytes});
  if (size < 0) {
    return {};
  }
  const bool is_last = state_->block_state == ISAL_BLOCK_FINISH;
  const int64_t block_header[] = {is_last ? 1 : 0, size, size >> 8, ~size, ~size >> 8};
  std::ranges::transform(block_header, block, [](int64_t n) { return static_cast<uint8_t>(n); });
  uint8_t* end = block + 5 + size;
  if (is_last) {
    end = put_big_endian(end, state_->crc);
  } else {
    part_ = Part::Block;
  }
  put_big_endian(piece_, static_cast<uint32_t>(end - contents));
  end = put_big_endian(end, 0);
  return {piece_, put_text(end, is_last ? "\0\0\0\0IEND\0\0\0\0"sv : ""sv)};
}

int64_t PngInflater::inflate_into(std::span<uint8_t> out) {
  state_->next_out = out.data();
  state_->avail_out = static_cast<uint32_t>(out.size());
  while (true) {
    if (state_->avail_in == 0 && !data_.empty()) {
      state_->next_in = const_cast<uint8_t*>(data_.front().data());
      state_->avail_in = static_cast<uint32_t>(data_.front().size());
      data_ = data_.subspan(1);
    }
    if (isal_inflate(state_) != ISAL_DECOMP_OK) {
      return -1;
    }
    if (state_->avail_out == 0 || state_->block_state == ISAL_BLOCK_FINISH) {
      return std::ssize(out) - state_->avail_out;
    }
    if (state_->avail_in > 0 || data_.empty()) {
      return -1;
    }
  }
}

}  // namespace stoker::kernels
