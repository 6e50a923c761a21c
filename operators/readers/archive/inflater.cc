#include <stoker/operators/readers/archive/inflater.h>

#include <stoker/core/error.h>
#include <stoker/core/interrupt.h>

#include <zlib.h>

#include <algorithm>
#include <array>
#include <utility>

namespace stoker::operators {
namespace {

constexpr int kRawBits = -MAX_WBITS;
constexpr int kGzipBits = 16 + MAX_WBITS;
constexpr int64_t kGzipTrailerBytes = 8;
constexpr size_t kLargestInflate = size_t{1} << 30;

// Parts of z_stream's data_type.
constexpr int kSpareBitsMask = 7;
constexpr int kInLastBlock = 64;
constexpr int kBetweenBlocks = 128;

}  // namespace

void Inflater::EndStream::operator()(z_stream_s* stream) const {
  inflateEnd(stream);
  delete stream;
}

Inflater::Inflater(DataFile file, Wrapper wrapper, int64_t offset)
    : file_(std::move(file)), wrapper_(wrapper), next_read_(offset) {
  const int wrapped_bits = wrapper == Wrapper::Gzip ? kGzipBits : MAX_WBITS;
  start(wrapper == Wrapper::None ? kRawBits : wrapped_bits);
}

Inflater::Inflater(DataFile file, Wrapper wrapper, const ResumePoint& point)
    : file_(std::move(file)),
      wrapper_(wrapper),
      next_read_(point.file_offset),
      position_(point.position),
      is_resumed_(true) {
  start(kRawBits);
  if (const auto bits = static_cast<int>(point.spare_bits); bits > 0) {
    const auto byte = static_cast<uint8_t>(file_.read(point.file_offset - 1, 1)[0]);
    inflatePrime(stream_.get(), bits, byte >> (8 - bits));
  }
  inflateSetDictionary(stream_.get(), bytes_of(point.window).data(), point.window.size());
}

void Inflater::start(int window_bits) {
  stream_.reset(new z_stream{});
  if (inflateInit2(stream_.get(), window_bits) != Z_OK) {
    throw OutOfMemoryError("there is no memory to decompress \"", file_.name(), '"');
  }
}

void Inflater::set_reads(int64_t chunk, int64_t boundary) {
  chunk_ = chunk;
  boundary_ = boundary;
}

void Inflater::record_points(std::vector<ResumePoint>& points, int64_t spacing) {
  points_ = &points;
  spacing_ = spacing;
}

int64_t Inflater::file_offset() const { return next_read_ - stream_->avail_in; }

void Inflater::refill() {
  poll_interrupt();
  const int64_t end = next_read_ < boundary_ ? std::min(boundary_, file_.size()) : file_.size();
  input_.resize(std::clamp<int64_t>(end - next_read_, 0, chunk_));
  file_.read(next_read_, std::as_writable_bytes(std::span(input_)));
  next_read_ += std::ssize(input_);
  stream_->next_in = reinterpret_cast<Bytef*>(input_.data());
  stream_->avail_in = input_.size();
}

size_t Inflater::read(std::span<std::byte> bytes) {
  size_t filled = 0;
  while (filled < bytes.size() && !has_ended_) {
    const size_t room = std::min(bytes.size() - filled, kLargestInflate);
    stream_->next_out = reinterpret_cast<Bytef*>(bytes.data() + filled);
    stream_->avail_out = room;
    const int status = inflate(stream_.get(), points_ == nullptr ? Z_NO_FLUSH : Z_BLOCK);
    filled += room - stream_->avail_out;
    position_ += static_cast<int64_t>(room - stream_->avail_out);
    if (status == Z_STREAM_END) {
      end_stream();
    } else if (status == Z_OK) {
      note_point();
    } else if (status == Z_MEM_ERROR) {
      throw OutOfMemoryError("there is no memory to decompress \"", file_.name(), '"');
    } else if (status != Z_BUF_ERROR) {
      throw CorruptStream("its compressed data is corrupt near byte ", file_offset(), " (",
                          stream_->msg == nullptr ? "it needs a dictionary" : stream_->msg,
                          "); fetch the file again");
    } else if (stream_->avail_in == 0) {
      if (next_read_ >= file_.size()) {
        throw DataError(
            "its compressed data stops short, as a partial download does; fetch the "
            "file again");
      }
      refill();
    }
  }
  return filled;
}

int64_t Inflater::skip(int64_t count) {
  std::array<std::byte, size_t{32} << 10> dropped;
  const int64_t start = position_;
  while (position_ - start < count && !has_ended_) {
    read(std::span(dropped).first(std::min<int64_t>(count - (position_ - start), dropped.size())));
  }
  return position_ - start;
}

void Inflater::note_point() {
  const int state = stream_->data_type;
  if (points_ == nullptr || (state & (kBetweenBlocks | kInLastBlock)) != kBetweenBlocks ||
      (!points_->empty() && position_ - points_->back().position < spacing_)) {
    return;
  }
  uInt size = 0;
  inflateGetDictionary(stream_.get(), nullptr, &size);
  std::string window(size, '\0');
  inflateGetDictionary(stream_.get(), reinterpret_cast<Bytef*>(window.data()), &size);
  points_->push_back({position_, file_offset(), state & kSpareBitsMask, std::move(window)});
}

void Inflater::end_stream() {
  has_ended_ = true;
  if (wrapper_ != Wrapper::Gzip) {
    return;
  }
  const int64_t next = file_offset() + (std::exchange(is_resumed_, false) ? kGzipTrailerBytes : 0);
  if (next >= file_.size()) {
    return;
  }
  if (next < next_read_) {
    stream_->next_in += next - file_offset();
    stream_->avail_in = next_read_ - next;
  } else {
    next_read_ = next;
    refill();
  }
  // Tape blocking pads with zeros. Anything else must be another stream, which zlib checks.
  has_ended_ = *stream_->next_in == 0;
  inflateReset2(stream_.get(), kGzipBits);
}

}  // namespace stoker::operators
