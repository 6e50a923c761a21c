# Written by scripts/generate. Do not edit.

from typing import Any, Literal
from stoker._argument_types import Bool, DType, Float, Floats, Ints, Text
from stoker.tensors import TensorList
from stoker.types import DALIDataType, DALIImageType

def audio(
    encoded: Any,
    /,
    *,
    sample_rate: Float | TensorList = 0,
    downmix: Bool = False,
    dtype: DType | None = DALIDataType.FLOAT,
    quality: Float = 50,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Decodes WAV, FLAC, Ogg Vorbis, Ogg Opus, MP3, AIFF, AU and SPHERE files.

    A file that is truncated or damaged raises `DataError`, as far as its format lets that be told.

    Inputs:
        encoded: The bytes of an audio file. The format is told by content.

    Args:
        sample_rate (float, or a node): The rate in Hz to resample to. With 0, each file keeps its
            own.
        downmix (bool): Take the mean of the channels.
        dtype (DALIDataType): float32, in which full scale is -1 to 1, or int16 or int32, in which
            it is the whole range.
        quality (float): From 0 to 100: resampling keeps frequencies up to 65% of the lower Nyquist
            frequency at 0, 91% at 50 and 98% at 100. It never aliases.

    Returns:
        audio: Of shape (frames, channels), or (frames,) with `downmix`.
        rate: Its sample rate in Hz, as a float32 scalar.
    """

def image(
    encoded: Any,
    /,
    *,
    adjust_orientation: Bool = True,
    output_type: DALIImageType | None = DALIImageType.RGB,
    dtype: DType | None = DALIDataType.UINT8,
    palette_indices: Bool = False,
    use_fast_idct: Bool = False,
    downscale_to: Ints = None,
    decode_on_gpu: Bool = False,
    device: str | None = None,
    affine: object = None,
    cache_batch_copy: object = None,
    cache_debug: object = None,
    cache_size: object = None,
    cache_threshold: object = None,
    cache_type: object = None,
    device_memory_padding: object = None,
    device_memory_padding_jpeg2k: object = None,
    host_memory_padding: object = None,
    host_memory_padding_jpeg2k: object = None,
    hw_decoder_load: object = None,
    hybrid_huffman_threshold: object = None,
    jpeg_fancy_upsampling: object = None,
    memory_stats: object = None,
    preallocate_height_hint: object = None,
    preallocate_width_hint: object = None,
    split_stages: object = None,
    use_chunk_allocator: object = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Decodes images in HWC layout. An animation gives its first frame, and a document its first page.

    A file that is truncated, corrupt or not an image raises `DataError`, as does one that declares
    more than 2**28 pixels.

    Inputs:
        encoded: The bytes of a JPEG, PNG, WebP, TIFF, GIF, BMP or PNM file, or of an AVIF or JPEG
            2000 file if the build has those. The format is told by content.

    Args:
        adjust_orientation (bool): Turn the image upright, as its EXIF tag says. Sizes and positions
            then refer to the upright image.
        output_type (DALIImageType): The colour space. YCbCr is BT.601 in studio range. `ANY_DATA`
            gives one channel for a grey file, four for an RGBA file, every band of a multispectral
            file and otherwise three. Alpha is never blended.
        dtype (DALIDataType): The output's dtype. Full intensity becomes an integer type's largest
            value, or 1.0. In uint8, 16-bit samples keep their high byte. Floating-point samples are
            taken to run from 0 to 1, and only a floating-point dtype keeps those outside.
        palette_indices (bool): For segmentation masks: give one channel with each pixel's palette
            index, or its grey level as stored, with no scaling. A pixel that has a colour instead,
            or that `dtype` cannot hold, raises `DataError`.
        use_fast_idct (bool): Decode JPEG with libjpeg's less accurate inverse transform. That is
            slower than the default, since it cannot use the index.
        downscale_to (int or list of int): For large photographs that are resized next: a height and
            a width, or one number for both. A JPEG file is decoded at 1/2, 1/4 or 1/8 scale, the
            smallest that leaves the output at least this large. That is approximate, and moves the
            window's edges to the nearest reduced pixel. Windows are still given at full scale.
        decode_on_gpu (bool): With `device="mixed"`, upload JPEG files compressed and decode them on
            the GPU, once they have an index. The CPU decodes all others. The pixels are the same.

    Accepted and ignored: affine, cache_batch_copy, cache_debug, cache_size, cache_threshold,
    cache_type, device_memory_padding, device_memory_padding_jpeg2k, host_memory_padding,
    host_memory_padding_jpeg2k, hw_decoder_load, hybrid_huffman_threshold, jpeg_fancy_upsampling,
    memory_stats, preallocate_height_hint, preallocate_width_hint, split_stages,
    use_chunk_allocator.
    """

def image_crop(
    encoded: Any,
    /,
    *,
    adjust_orientation: Bool = True,
    output_type: DALIImageType | None = DALIImageType.RGB,
    dtype: DType | None = DALIDataType.UINT8,
    palette_indices: Bool = False,
    use_fast_idct: Bool = False,
    downscale_to: Ints = None,
    decode_on_gpu: Bool = False,
    crop: Floats | TensorList = None,
    crop_d: Float | TensorList = 0,
    crop_h: Float | TensorList = 0,
    crop_w: Float | TensorList = 0,
    crop_pos_x: Float | TensorList = 0.5,
    crop_pos_y: Float | TensorList = 0.5,
    crop_pos_z: Float | TensorList = 0.5,
    rounding: Literal["round", "truncate", "even"] | None = "round",
    device: str | None = None,
    affine: object = None,
    cache_batch_copy: object = None,
    cache_debug: object = None,
    cache_size: object = None,
    cache_threshold: object = None,
    cache_type: object = None,
    device_memory_padding: object = None,
    device_memory_padding_jpeg2k: object = None,
    host_memory_padding: object = None,
    host_memory_padding_jpeg2k: object = None,
    hw_decoder_load: object = None,
    hybrid_huffman_threshold: object = None,
    jpeg_fancy_upsampling: object = None,
    memory_stats: object = None,
    preallocate_height_hint: object = None,
    preallocate_width_hint: object = None,
    split_stages: object = None,
    use_chunk_allocator: object = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Decodes a window of each image, with the pixels that `decoders.image` gives there.

    The window must fit inside the image.

    Inputs:
        encoded: The bytes of a JPEG, PNG, WebP, TIFF, GIF, BMP or PNM file, or of an AVIF or JPEG
            2000 file if the build has those. The format is told by content.

    Args:
        adjust_orientation (bool): Turn the image upright, as its EXIF tag says. Sizes and positions
            then refer to the upright image.
        output_type (DALIImageType): The colour space. YCbCr is BT.601 in studio range. `ANY_DATA`
            gives one channel for a grey file, four for an RGBA file, every band of a multispectral
            file and otherwise three. Alpha is never blended.
        dtype (DALIDataType): The output's dtype. Full intensity becomes an integer type's largest
            value, or 1.0. In uint8, 16-bit samples keep their high byte. Floating-point samples are
            taken to run from 0 to 1, and only a floating-point dtype keeps those outside.
        palette_indices (bool): For segmentation masks: give one channel with each pixel's palette
            index, or its grey level as stored, with no scaling. A pixel that has a colour instead,
            or that `dtype` cannot hold, raises `DataError`.
        use_fast_idct (bool): Decode JPEG with libjpeg's less accurate inverse transform. That is
            slower than the default, since it cannot use the index.
        downscale_to (int or list of int): For large photographs that are resized next: a height and
            a width, or one number for both. A JPEG file is decoded at 1/2, 1/4 or 1/8 scale, the
            smallest that leaves the output at least this large. That is approximate, and moves the
            window's edges to the nearest reduced pixel. Windows are still given at full scale.
        decode_on_gpu (bool): With `device="mixed"`, upload JPEG files compressed and decode them on
            the GPU, once they have an index. The CPU decodes all others. The pixels are the same.
        crop (float or list of float, or a node): The window's size, as (height, width) or (depth,
            height, width). Fractions are dropped, and a size below 1 keeps the whole axis.
        crop_d (float, or a node): The window's depth, or its number of frames. Needs `crop_h` and
            `crop_w`.
        crop_h (float, or a node): The window's height. With `crop_w`, it replaces `crop`.
        crop_w (float, or a node): The window's width. With `crop_h`, it replaces `crop`.
        crop_pos_x (float, or a node): Where the window lies, from 0 (at the left edge) to 1 (at the
            right edge).
        crop_pos_y (float, or a node): Likewise, from the top to the bottom.
        crop_pos_z (float, or a node): Likewise, from the first plane to the last.
        rounding ("round" | "truncate" | "even"): How the window's corner becomes whole. "round"
            takes halves away from zero, and "even" to the even neighbour, as torchvision's
            CenterCrop does.

    Accepted and ignored: affine, cache_batch_copy, cache_debug, cache_size, cache_threshold,
    cache_type, device_memory_padding, device_memory_padding_jpeg2k, host_memory_padding,
    host_memory_padding_jpeg2k, hw_decoder_load, hybrid_huffman_threshold, jpeg_fancy_upsampling,
    memory_stats, preallocate_height_hint, preallocate_width_hint, split_stages,
    use_chunk_allocator.
    """

def image_slice(
    encoded: Any,
    anchor: Any = None,
    shape_: Any = None,
    /,
    *,
    adjust_orientation: Bool = True,
    output_type: DALIImageType | None = DALIImageType.RGB,
    dtype: DType | None = DALIDataType.UINT8,
    palette_indices: Bool = False,
    use_fast_idct: Bool = False,
    downscale_to: Ints = None,
    decode_on_gpu: Bool = False,
    start: Ints | TensorList = None,
    rel_start: Floats | TensorList = None,
    end: Ints | TensorList = None,
    rel_end: Floats | TensorList = None,
    shape: Ints | TensorList = None,
    rel_shape: Floats | TensorList = None,
    axes: Ints | TensorList = None,
    axis_names: Text = None,
    normalized_anchor: Bool = True,
    normalized_shape: Bool = True,
    device: str | None = None,
    affine: object = None,
    cache_batch_copy: object = None,
    cache_debug: object = None,
    cache_size: object = None,
    cache_threshold: object = None,
    cache_type: object = None,
    device_memory_padding: object = None,
    device_memory_padding_jpeg2k: object = None,
    host_memory_padding: object = None,
    host_memory_padding_jpeg2k: object = None,
    hw_decoder_load: object = None,
    hybrid_huffman_threshold: object = None,
    jpeg_fancy_upsampling: object = None,
    memory_stats: object = None,
    preallocate_height_hint: object = None,
    preallocate_width_hint: object = None,
    split_stages: object = None,
    use_chunk_allocator: object = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Decodes a slice of each image, with the pixels that `decoders.image` gives there.

    The axes are H and W, without the channels, and the slice must lie inside the image.

    Inputs:
        encoded: The bytes of a JPEG, PNG, WebP, TIFF, GIF, BMP or PNM file, or of an AVIF or JPEG
            2000 file if the build has those. The format is told by content.
        anchor: Where the slice starts, in place of the named arguments.
        shape: The slice's size. It goes with `anchor`.

    Args:
        adjust_orientation (bool): Turn the image upright, as its EXIF tag says. Sizes and positions
            then refer to the upright image.
        output_type (DALIImageType): The colour space. YCbCr is BT.601 in studio range. `ANY_DATA`
            gives one channel for a grey file, four for an RGBA file, every band of a multispectral
            file and otherwise three. Alpha is never blended.
        dtype (DALIDataType): The output's dtype. Full intensity becomes an integer type's largest
            value, or 1.0. In uint8, 16-bit samples keep their high byte. Floating-point samples are
            taken to run from 0 to 1, and only a floating-point dtype keeps those outside.
        palette_indices (bool): For segmentation masks: give one channel with each pixel's palette
            index, or its grey level as stored, with no scaling. A pixel that has a colour instead,
            or that `dtype` cannot hold, raises `DataError`.
        use_fast_idct (bool): Decode JPEG with libjpeg's less accurate inverse transform. That is
            slower than the default, since it cannot use the index.
        downscale_to (int or list of int): For large photographs that are resized next: a height and
            a width, or one number for both. A JPEG file is decoded at 1/2, 1/4 or 1/8 scale, the
            smallest that leaves the output at least this large. That is approximate, and moves the
            window's edges to the nearest reduced pixel. Windows are still given at full scale.
        decode_on_gpu (bool): With `device="mixed"`, upload JPEG files compressed and decode them on
            the GPU, once they have an index. The CPU decodes all others. The pixels are the same.
        start (int or list of int, or a node): The first index on each sliced axis. By default, 0.
        rel_start (float or list of float, or a node): `start` as a fraction of the extent.
        end (int or list of int, or a node): The index after the last one. By default, the extent.
        rel_end (float or list of float, or a node): `end` as a fraction of the extent.
        shape (int or list of int, or a node): The slice's size, in place of `end`.
        rel_shape (float or list of float, or a node): `shape` as a fraction of the extent.
        axes (int or list of int, or a node): The axes that the coordinates are for, negative ones
            counting from the last. Empty means all. By default W then H. Without a layout, two to
            four axes are "HW", "HWC" or "DHWC", and the default for more is [1, 0].
        axis_names (str): `axes` as letters of the layout.
        normalized_anchor (bool): Whether a floating-point `anchor` input holds fractions of the
            extent.
        normalized_shape (bool): Whether a floating-point `shape` input holds fractions of the
            extent.

    Accepted and ignored: affine, cache_batch_copy, cache_debug, cache_size, cache_threshold,
    cache_type, device_memory_padding, device_memory_padding_jpeg2k, host_memory_padding,
    host_memory_padding_jpeg2k, hw_decoder_load, hybrid_huffman_threshold, jpeg_fancy_upsampling,
    memory_stats, preallocate_height_hint, preallocate_width_hint, split_stages,
    use_chunk_allocator.
    """

def numpy(
    data: Any,
    /,
    *,
    dtype: DType | None = None,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Decodes the bytes of NumPy's .npy files.

    Any byte order and Fortran order are read. Pickled objects are refused. An array whose rank or
    dtype is not that of most in its batch raises `DataError`.

    Inputs:
        data: The bytes of a .npy file.

    Args:
        dtype (DALIDataType): The output's dtype. By default, the arrays' own. Values are rounded
            and saturated.
    """
