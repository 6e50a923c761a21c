#include <stoker/kernels/codecs/image_codec.h>
#include <stoker/kernels/codecs/tiff_reader.h>

#include <algorithm>
#include <cstdio>

namespace stoker::kernels {

struct TiffReader::Callbacks {
  static TiffReader& self(void* handle) { return *static_cast<TiffReader*>(handle); }

  static tmsize_t read(thandle_t handle, void* out, tmsize_t wanted) {
    TiffReader& reader = self(handle);
    const Bytes rest =
        reader.file_.subspan(std::min<uint64_t>(reader.position_, reader.file_.size()));
    const tmsize_t count = std::clamp<tmsize_t>(wanted, 0, std::ssize(rest));
    std::copy_n(rest.begin(), count, static_cast<uint8_t*>(out));
    reader.position_ += count;
    reader.past_end_ = reader.past_end_ || count < wanted;
    return count;
  }

  static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    TiffReader& reader = self(handle);
    if (whence != SEEK_SET) {
      offset += whence == SEEK_CUR ? reader.position_ : reader.file_.size();
    }
    return reader.position_ = offset;
  }

  static toff_t size(thandle_t handle) { return self(handle).file_.size(); }

  // Returning 1 keeps the report from libtiff's own handlers, which print.
  static int on_error(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format,
                      va_list arguments) {
    auto& message = self(handle).message_;
    if (message[0] == '\0') {
      std::vsnprintf(message.data(), message.size(), format, arguments);
    }
    return 1;
  }

  // The fax and JPEG codecs only warn when they make up pixels.
  static int on_warning(TIFF* /*tiff*/, void* handle, const char* module, const char* format,
                        va_list arguments) {
    decltype(message_) text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    const auto says = [&](std::string_view words) {
      return std::string_view(text.data()).find(words) != std::string_view::npos;
    };
    const bool is_loss = std::string_view(module != nullptr ? module : "").starts_with("Fax") ||
                         says("Premature end") || says("Improper JPEG strip") ||
                         (says("Corrupt JPEG data") && !says("extraneous bytes"));
    // It goes on without a tag that is cut off, and guesses what these would have said.
    if (says("IO error during reading") &&
        (says("ColorMap") || says("JPEGTables") || says("ReferenceBlackWhite") || says("YCbCr"))) {
      self(handle).has_lost_tag_ = true;
    }
    if (is_loss && self(handle).message_[0] == '\0') {
      self(handle).message_ = text;
    }
    return 1;
  }
};

TiffReader::TiffReader(Bytes file) : file_(file) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  if (!options) {
    throw OutOfMemoryError("libtiff could not start");
  }
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), Callbacks::on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), Callbacks::on_warning, this);
  // Its tables and coded blocks cannot honestly be much larger than the file.
  constexpr tmsize_t kFreeBytes = tmsize_t{1} << 28;
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), kFreeBytes + 4 * std::ssize(file));
  tiff_.reset(TIFFClientOpenExt(
      "image", "rm", this, Callbacks::read, [](thandle_t, void*, tmsize_t) { return tmsize_t{-1}; },
      Callbacks::seek, [](thandle_t) { return 0; }, Callbacks::size, nullptr, nullptr,
      options.get()));
  if (tiff_) {
    message_ = {};  // It has passed over whatever it complained of.
  }
  check(tiff_ != nullptr && !has_lost_tag_);
}

void TiffReader::check(bool succeeded) const {
  if (succeeded && message_[0] == '\0') {
    return;
  }
  if (past_end_) {
    throw truncated_image("TIFF");
  }
  throw corrupt_image("TIFF", "libtiff says \"", message_[0] != '\0' ? message_.data() : "bad data",
                      "\"");
}

}  // namespace stoker::kernels
