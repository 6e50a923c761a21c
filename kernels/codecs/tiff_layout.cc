#include <stoker/core/rounding.h>
#include <stoker/kernels/codecs/image_codec.h>
#include <stoker/kernels/codecs/samples.h>
#include <stoker/kernels/codecs/tiff_layout.h>

#include <algorithm>
#include <optional>

namespace stoker::kernels {
namespace {

void choose_tiff_dtype(int sample_format, TiffLayout& layout) {
  const int bits = layout.bits;
  const bool is_unsigned = sample_format == SAMPLEFORMAT_UINT || sample_format == SAMPLEFORMAT_VOID;
  if (is_unsigned && bits >= 1 && bits <= 16) {
    layout.stored.set_max_value((1U << bits) - 1);
    return;
  }
  for (const DType dtype : {DType::UInt32, DType::UInt64, DType::Int8, DType::Int16, DType::Int32,
                            DType::Int64, DType::Float16, DType::Float32, DType::Float64}) {
    const int format = is_floating(dtype) ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_INT;
    if (8 * size_of(dtype) == bits &&
        (is_unsigned_integer(dtype) ? is_unsigned : format == sample_format)) {
      layout.stored.dtype = dtype;
      layout.stored.max_value = full_intensity(dtype);
      return;
    }
  }
  throw unsupported_image("TIFF with ", bits, "-bit samples of format ", sample_format);
}

// Nothing for the other kinds, which libtiff may know how to convert.
std::optional<ColorModel> tiff_color_model(const TiffReader& reader, const TiffLayout& layout) {
  const auto compression = reader.tag<uint16_t>(TIFFTAG_COMPRESSION);
  const bool is_fax = compression >= COMPRESSION_CCITTRLE && compression <= COMPRESSION_CCITTFAX4;
  uint16_t guess = is_fax ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK;
  if (layout.stored.channels >= 3) {
    guess = PHOTOMETRIC_RGB;
  }
  switch (reader.tag<uint16_t>(TIFFTAG_PHOTOMETRIC, guess)) {
    case PHOTOMETRIC_MINISWHITE:
      return ColorModel::InvertedGray;
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_MASK:
      return ColorModel::Gray;
    case PHOTOMETRIC_RGB:
      return ColorModel::Rgb;
    case PHOTOMETRIC_PALETTE:
      if (layout.stored.dtype > DType::UInt16) {
        throw corrupt_image("TIFF", "its palette's indices are ", layout.stored.dtype);
      }
      return ColorModel::Palette;
    case PHOTOMETRIC_SEPARATED:
      if (reader.tag<uint16_t>(TIFFTAG_INKSET, INKSET_CMYK) != INKSET_CMYK) {
        throw unsupported_image("TIFF with inks other than CMYK");
      }
      return ColorModel::Cmyk;
    case PHOTOMETRIC_CIELAB:  // libtiff's own conversion tints it.
      if (layout.stored.dtype > DType::UInt16) {
        return std::nullopt;
      }
      return ColorModel::Lab;
    case PHOTOMETRIC_YCBCR:
      if (layout.stored.channels == 1) {
        return ColorModel::Gray;
      }
      if (compression == COMPRESSION_JPEG && layout.planes == 1) {
        reader.check(TIFFSetField(reader.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB) != 0);
        return ColorModel::Rgb;
      }
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

void read_tiff_colors(const TiffReader& reader, TiffLayout& layout) {
  StoredPixels& stored = layout.stored;
  const std::optional<ColorModel> model = tiff_color_model(reader, layout);
  if (!model) {
    std::array<char, 1024> reason{};
    if (TIFFRGBAImageOK(reader.get(), reason.data()) == 0) {
      throw unsupported_image("TIFF with photometric interpretation ",
                              reader.tag<uint16_t>(TIFFTAG_PHOTOMETRIC), " and ", stored.channels,
                              " samples of ", layout.bits, " bits");
    }
    layout.needs_rgba = true;
    return;
  }
  stored.model = *model;
  const int others = stored.channels - color_count(*model);
  if (others < 0) {
    throw corrupt_image("TIFF", stored.channels, " samples a pixel are too few for its colours");
  }
  uint16_t count = 0;
  const uint16_t* kinds = nullptr;
  TIFFGetField(reader.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
  const int kind = others > 0 && count > 0 ? kinds[0] : EXTRASAMPLE_UNSPECIFIED;
  const int alphas = kind == EXTRASAMPLE_UNSPECIFIED ? 0 : 1;
  stored.is_premultiplied = kind == EXTRASAMPLE_ASSOCALPHA;
  if (*model == ColorModel::Gray || *model == ColorModel::InvertedGray) {
    layout.header.format = PixelFormat::Gray;
  } else if (*model == ColorModel::Rgb && alphas > 0) {
    layout.header.format = PixelFormat::Rgba;
  }
  if (others > alphas && *model != ColorModel::Palette) {
    layout.header.bands = stored.channels;
  }
}

// The most bytes that one coded byte can become, or 0 if the coding sets no bound.
int64_t most_tiff_expansion(int compression) {
  switch (compression) {
    case COMPRESSION_NONE:
      return 1;
    case COMPRESSION_PACKBITS:
      return 64;
    case COMPRESSION_LZW:
      return 4096;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
      return 1032;
    default:
      return 0;
  }
}

// Compares what the blocks decode to, with the padding of tiles, with the size of the file.
void check_tiff_expansion(const TiffReader& reader, const TiffLayout& layout, int compression) {
  const ImageHeader& header = layout.header;
  const int64_t across = divide_up(header.stored_width, layout.block_width);
  const int64_t rows =
      layout.is_tiled ? round_up(header.stored_height, layout.block_height) : header.stored_height;
  const int64_t bytes = across * rows * layout.block_row_bytes() * layout.planes;
  int64_t most_bytes = most_tiff_expansion(compression) * std::ssize(reader.file());
  if (most_bytes == 0) {
    check_expansion(header, reader.file());
    most_bytes = std::max(int64_t{1} << 28, std::ssize(reader.file()) << 16);
  }
  // Subsampled chroma has been counted in full.
  if (bytes > most_bytes * (layout.needs_rgba ? 4 : 1)) {
    throw too_few_bytes("TIFF", header, reader.file());
  }
  constexpr int64_t kMaxDecodedBytes = int64_t{1} << 31;
  if (bytes > kMaxDecodedBytes) {
    throw DataError("the image declares ", bytes, " bytes of samples, over the limit of ",
                    kMaxDecodedBytes, "; if that is its true size, cut it into several files");
  }
}

void check_tiff_blocks(const TiffReader& reader, const TiffLayout& layout, int compression) {
  TIFF* tiff = reader.get();
  const uint32_t count = layout.is_tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
  const int64_t height = layout.header.stored_height;
  const int64_t strips_per_plane = divide_up(height, layout.block_height);
  for (uint32_t block = 0; block < count; ++block) {
    const uint64_t offset = TIFFGetStrileOffset(tiff, block);
    uint64_t bytes = TIFFGetStrileByteCount(tiff, block);
    if (offset == 0 || bytes == 0) {
      throw DataError("the TIFF file is sparse or unfinished: its ",
                      layout.is_tiled ? "tile " : "strip ", block,
                      " has no data; write it again in full");
    }
    if (compression == COMPRESSION_NONE) {  // Writers often miscount these.
      const int64_t rows =
          std::min(layout.block_height, height - block % strips_per_plane * layout.block_height);
      bytes = layout.is_tiled ? TIFFTileSize64(tiff)
                              : TIFFVStripSize64(tiff, static_cast<uint32_t>(rows));
    }
    if (offset > reader.file().size() || bytes > reader.file().size() - offset) {
      throw truncated_image("TIFF");
    }
  }
}

}  // namespace

TiffLayout read_tiff_layout(const TiffReader& reader) {
  TiffLayout layout;
  ImageHeader& header = layout.header;
  header.stored_height = reader.tag<uint32_t>(TIFFTAG_IMAGELENGTH);
  header.stored_width = reader.tag<uint32_t>(TIFFTAG_IMAGEWIDTH);
  header.orientation = orientation_from_tag(reader.tag<uint16_t>(TIFFTAG_ORIENTATION));
  layout.stored.channels = std::max<int>(reader.tag<uint16_t>(TIFFTAG_SAMPLESPERPIXEL), 1);
  check_declared_size(header, kMaxImageSide);
  check_declared_samples(header, layout.stored.channels);

  const auto compression = reader.tag<uint16_t>(TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0) {
    throw unsupported_image("TIFF compression ", compression, ", which this libtiff lacks,");
  }
  if (reader.tag<uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) {
    throw unsupported_image("TIFF that holds a volume");
  }
  if (reader.tag<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) {
    layout.planes = layout.stored.channels;
  }
  layout.bits = reader.tag<uint16_t>(TIFFTAG_BITSPERSAMPLE);
  choose_tiff_dtype(reader.tag<uint16_t>(TIFFTAG_SAMPLEFORMAT), layout);
  read_tiff_colors(reader, layout);

  layout.is_tiled = TIFFIsTiled(reader.get()) != 0;
  if (layout.is_tiled) {
    layout.block_height = reader.tag<uint32_t>(TIFFTAG_TILELENGTH);
    layout.block_width = reader.tag<uint32_t>(TIFFTAG_TILEWIDTH);
  } else {
    layout.block_height =
        std::min<int64_t>(reader.tag<uint32_t>(TIFFTAG_ROWSPERSTRIP), header.stored_height);
    layout.block_width = header.stored_width;
  }
  if (std::min(layout.block_height, layout.block_width) < 1 ||
      std::max(layout.block_height, layout.block_width) > kMaxImageSide) {
    throw corrupt_image("TIFF", "it declares blocks of ", layout.block_width, " x ",
                        layout.block_height, " pixels");
  }
  check_tiff_expansion(reader, layout, compression);
  check_tiff_blocks(reader, layout, compression);
  return layout;
}

}  // namespace stoker::kernels
