#include <stoker/core/error.h>
#include <stoker/kernels/codecs/jpeg_markers.h>
#include <stoker/kernels/codecs/jpeg_reader.h>

// After <jpeglib.h>, whose configuration it depends on.
#include <jerror.h>

namespace stoker::kernels {

struct JpegReader::Callbacks {
  template <class Info>
  static JpegReader& reader(Info* info) {
    return *static_cast<JpegReader*>(info->client_data);
  }

  [[noreturn]] static void fail(j_common_ptr info) { std::longjmp(reader(info).on_failure_, 1); }

  // After most warnings libjpeg makes up pixels. Those let through are quirks of real encoders.
  static void on_message(j_common_ptr info, int level) {
    const int code = info->err->msg_code;
    const bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                          code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
    if (level < 0 && !harmless) {
      fail(info);
    }
  }

  static void on_progress(j_common_ptr info) {
    if (reader(info).info_.input_scan_number > kMaxJpegScans) {
      fail(info);
    }
  }

  // Past the last part come end markers, so that libjpeg objects only if it misses coded data.
  static boolean fill_input(j_decompress_ptr info) {
    static constexpr uint8_t kEndMarker[] = {0xFF, JPEG_EOI};
    JpegReader& self = reader(info);
    Bytes part;
    while (part.empty() && self.next_part_ < self.parts_.size()) {
      part = self.parts_[self.next_part_++];
    }
    if (part.empty()) {
      part = kEndMarker;
      self.past_end_ = true;
    }
    info->src->next_input_byte = part.data();
    info->src->bytes_in_buffer = part.size();
    return TRUE;
  }

  static void skip_input(j_decompress_ptr info, long count) {
    auto remaining = static_cast<size_t>(count > 0 ? count : 0);
    while (remaining > info->src->bytes_in_buffer) {
      remaining -= info->src->bytes_in_buffer;
      fill_input(info);
      if (reader(info).past_end_) {
        return;
      }
    }
    info->src->next_input_byte += remaining;
    info->src->bytes_in_buffer -= remaining;
  }

  // An array of pointers to rows, aligned and padded as the library's vector code expects.
  template <class Element>
  static Element** allocate_rows(j_common_ptr info, size_t row_length, size_t row_count) {
    constexpr size_t kRowAlignment = 64;
    const size_t stride =
        (row_length * sizeof(Element) + kRowAlignment - 1) / kRowAlignment * kRowAlignment;
    try {
      Scratchpad& scratch = reader(info).scratch_;
      auto** rows = scratch.allocate<Element*>(static_cast<int64_t>(row_count)).data();
      std::byte* data = scratch.allocate_bytes(row_count * stride + kRowAlignment, kRowAlignment);
      for (size_t i = 0; i < row_count; ++i) {
        rows[i] = reinterpret_cast<Element*>(data + i * stride);
      }
      return rows;
    } catch (...) {
      reader(info).allocation_error_ = std::current_exception();
    }
    fail(info);
  }

  static JSAMPARRAY allocate_samples(j_common_ptr info, int /*pool*/, JDIMENSION width,
                                     JDIMENSION height) {
    return allocate_rows<JSAMPLE>(info, width, height);
  }

  // The handle of a "virtual" array of coefficients is opaque to libjpeg. Ours is its row pointers.
  static jvirt_barray_ptr allocate_blocks(j_common_ptr info, int /*pool*/, boolean /*zeroed*/,
                                          JDIMENSION width, JDIMENSION height,
                                          JDIMENSION /*max_access*/) {
    JBLOCKARRAY rows = allocate_rows<JBLOCK>(info, width, height);
    for (JDIMENSION i = 0; i < height; ++i) {
      std::memset(rows[i], 0, width * sizeof(JBLOCK));
    }
    return reinterpret_cast<jvirt_barray_ptr>(rows);
  }

  static JBLOCKARRAY access_blocks(j_common_ptr /*info*/, jvirt_barray_ptr array,
                                   JDIMENSION first_row, JDIMENSION /*count*/, boolean /*write*/) {
    return reinterpret_cast<JBLOCKARRAY>(array) + first_row;
  }
};

JpegReader::JpegReader(const std::array<Bytes, 3>& parts, Scratchpad& scratch)
    : parts_(parts), scratch_(scratch) {
  info_.client_data = this;
  info_.err = jpeg_std_error(&errors_);
  errors_.error_exit = Callbacks::fail;
  errors_.emit_message = Callbacks::on_message;
  call([](jpeg_decompress_struct* info) { jpeg_create_decompress(info); });

  source_.init_source = source_.term_source = [](j_decompress_ptr) {};
  source_.fill_input_buffer = Callbacks::fill_input;
  source_.skip_input_data = Callbacks::skip_input;
  source_.resync_to_restart = jpeg_resync_to_restart;
  info_.src = &source_;
  progress_.progress_monitor = Callbacks::on_progress;
  info_.progress = &progress_;
  info_.mem->alloc_sarray = Callbacks::allocate_samples;
  info_.mem->request_virt_barray = Callbacks::allocate_blocks;
  info_.mem->access_virt_barray = Callbacks::access_blocks;
}

JpegReader::~JpegReader() { jpeg_destroy_decompress(&info_); }

void JpegReader::throw_failure() {
  if (info_.input_scan_number > kMaxJpegScans) {
    throw DataError("the JPEG file has more than the limit of ", kMaxJpegScans,
                    " scans; encode it again with fewer");
  }
  if (allocation_error_) {
    std::rethrow_exception(allocation_error_);
  }
  if (errors_.msg_code == JERR_OUT_OF_MEMORY) {
    throw OutOfMemoryError("libjpeg ran out of memory");
  }
  if (past_end_) {
    throw DataError(kTruncatedJpeg);
  }
  if (errors_.msg_code == JWRN_HIT_MARKER) {
    throw DataError("the JPEG file is truncated or corrupt: a scan ends before its last pixel");
  }
  std::array<char, JMSG_LENGTH_MAX> message{};
  errors_.format_message(reinterpret_cast<j_common_ptr>(&info_), message.data());
  throw DataError("the JPEG file is corrupt (libjpeg: ", message.data(), ")");
}

}  // namespace stoker::kernels
