#pragma once

#include <stoker/operators/decoders/encoded_image.h>

namespace stoker::operators {

/// A base for the image decoders, which differ only in the window that they choose.
struct ImageDecoder : EncodedImageArguments {
  ImageType output_type = ImageType::Rgb;
  DType dtype = DType::UInt8;
  bool palette_indices = false;
  bool use_fast_idct = false;
  std::vector<int64_t> downscale_to;
  bool decode_on_gpu = false;

  template <class Op>
  static void describe_decoder(Schema<Op>& schema) {
    describe_encoded(schema.mixed());
    schema
        .arg("output_type", &ImageDecoder::output_type,
             "The colour space. YCbCr is BT.601 in studio range. `ANY_DATA` gives one channel for "
             "a grey file, four for an RGBA file, every band of a multispectral file and otherwise "
             "three. Alpha is never blended.")
        .arg("dtype", &ImageDecoder::dtype,
             "The output's dtype. Full intensity becomes an integer type's largest value, or 1.0. "
             "In uint8, 16-bit samples keep their high byte. Floating-point samples are taken to "
             "run from 0 to 1, and only a floating-point dtype keeps those outside.")
        .arg("palette_indices", &ImageDecoder::palette_indices,
             "For segmentation masks: give one channel with each pixel's palette index, or its "
             "grey level as stored, with no scaling. A pixel that has a colour instead, or that "
             "`dtype` cannot hold, raises `DataError`.")
        .arg("use_fast_idct", &ImageDecoder::use_fast_idct,
             "Decode JPEG with libjpeg's less accurate inverse transform. That is slower than the "
             "default, since it cannot use the index.")
        .arg("downscale_to", &ImageDecoder::downscale_to,
             "For large photographs that are resized next: a height and a width, or one number for "
             "both. A JPEG file is decoded at 1/2, 1/4 or 1/8 scale, the smallest that leaves the "
             "output at least this large. That is approximate, and moves the window's edges to "
             "the nearest reduced pixel. Windows are still given at full scale.")
        .arg("decode_on_gpu", &ImageDecoder::decode_on_gpu,
             "With `device=\"mixed\"`, upload JPEG files compressed and decode them on the GPU, "
             "once they have an index. The CPU decodes all others. The pixels are the same.")
        .hints({"affine", "cache_batch_copy", "cache_debug", "cache_size", "cache_threshold",
                "cache_type", "device_memory_padding", "device_memory_padding_jpeg2k",
                "host_memory_padding", "host_memory_padding_jpeg2k", "hw_decoder_load",
                "hybrid_huffman_threshold", "jpeg_fancy_upsampling", "memory_stats",
                "preallocate_height_hint", "preallocate_width_hint", "split_stages",
                "use_chunk_allocator"});
  }

  /// The height and width of an image that has not been seen.
  static Shape unknown_size() { return {kUnknownExtent, kUnknownExtent}; }

  int output_count() const;

  /// Checks the input, and gives the outputs' specs for a window of `size`, a height and a width.
  std::vector<TensorSpec> infer_decoded(const TensorSpec& encoded, const Shape& size) const;

  /// Outputs the window, a box of rows and columns, that `choose_window` returns for the image's
  /// height and width. Only the part of it that later operators ask for is decoded.
  void decode(Sample& sample, FunctionRef<Box(const Shape&)> choose_window) const;
};

}  // namespace stoker::operators
