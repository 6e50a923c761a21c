"""Whole images: kinds of file, colour spaces, orientation and shapes."""

import io

import numpy as np
import pytest
from decoder_support import assert_same, decode, encode, make_pipeline, noise, pillow
from PIL import Image

import stoker
from stoker import fn, types

# Each with the mode that ANY_DATA gives.
FILES = {
    "jpeg 4:4:4": (encode(noise(), subsampling=0), "RGB"),
    "jpeg 4:2:2": (encode(noise(), subsampling=1), "RGB"),
    "jpeg 4:2:0": (encode(noise(), subsampling=2), "RGB"),
    "jpeg progressive": (encode(noise(), progressive=True), "RGB"),
    "jpeg optimized": (encode(noise(), optimize=True, quality=100), "RGB"),
    "jpeg one pixel": (encode(noise(height=1, width=1)), "RGB"),
    "jpeg grey": (encode(noise("L")), "L"),
    "jpeg cmyk": (encode(noise("CMYK")), "RGB"),
    "png rgb": (encode(noise(), "PNG"), "RGB"),
    "png rgba": (encode(noise("RGBA"), "PNG"), "RGBA"),
    "png grey": (encode(noise("L"), "PNG"), "L"),
    "png grey with alpha": (encode(noise("LA"), "PNG"), "L"),
    "png bilevel": (encode(noise().convert("1"), "PNG"), "L"),
    "png palette": (encode(noise().quantize(200), "PNG"), "RGB"),
    "png small palette": (encode(noise().quantize(4), "PNG", transparency=1), "RGB"),
}

every_file = pytest.mark.parametrize(("file", "mode"), FILES.values(), ids=FILES)
both_formats = pytest.mark.parametrize("file_format", ["JPEG", "PNG"])


@every_file
def test_rgb_and_bgr_equal_pillow(file, mode):
    assert_same(decode(file), pillow(file))
    assert_same(decode(file, output_type=types.BGR), pillow(file)[..., ::-1])


@every_file
def test_any_data_keeps_the_channels_that_peek_reports(file, mode):
    expected = pillow(file, mode)
    assert_same(decode(file, output_type=types.ANY_DATA), expected)
    assert_same(decode(file, fn.peek_image_shape), np.array(expected.shape, np.int64))


@every_file
def test_gray_is_luma(file, mode):
    image = Image.open(io.BytesIO(file))
    image.draft("L", image.size)  # A colour JPEG already holds its luma.
    expected = np.atleast_3d(np.asarray(image)) if image.mode == "L" else pillow(file, "L")
    assert_same(decode(file, output_type=types.GRAY), expected)


@every_file
def test_ycbcr_is_bt601_in_studio_range(file, mode):
    red, green, blue = np.moveaxis(pillow(file) / 255, -1, 0)
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    expected = np.dstack(
        [16 + 219 * luma, 128 + 112 * (blue - luma) / 0.886, 128 + 112 * (red - luma) / 0.701]
    )
    np.testing.assert_allclose(decode(file, output_type=types.YCbCr), expected, atol=0.501)


def test_sixteen_bit_samples_keep_their_high_byte():
    samples = np.random.default_rng(0).integers(0, 65536, (9, 11), np.uint16)
    decoded = decode(encode(Image.fromarray(samples), "PNG"), output_type=types.GRAY)
    assert_same(decoded[..., 0], (samples >> 8).astype(np.uint8))


@both_formats
@pytest.mark.parametrize("orientation", range(10))
def test_orientation_is_applied_unless_turned_off(file_format, orientation):
    file = encode(noise(), file_format, orientation)
    for adjust, expected in [(True, pillow(file)), (False, pillow(encode(noise(), file_format)))]:
        assert_same(decode(file, adjust_orientation=adjust), expected)
        assert tuple(decode(file, fn.peek_image_shape, adjust_orientation=adjust)) == expected.shape


def test_the_fast_transform_is_close_but_not_the_same():
    file = encode(noise())
    error = np.abs(decode(file, use_fast_idct=True).astype(int) - pillow(file))
    assert 0 < error.mean() < 2


def test_hints_change_nothing():
    file = encode(noise())
    hints = {"hw_decoder_load": 0.7, "host_memory_padding": 140544512, "cache_type": "largest"}
    assert_same(decode(file, **hints), pillow(file))


def test_the_layout_is_hwc():
    (images,) = make_pipeline([encode(noise())], fn.decoders.image).run()
    assert images.layout() == "HWC"


def test_peek_takes_a_dtype_that_holds_any_size():
    file = encode(noise())
    shape = decode(file, fn.peek_image_shape, dtype=types.FLOAT)
    assert_same(shape, np.array([37, 53, 3], np.float32))
    with pytest.raises(stoker.ArgumentError, match="'dtype' is uint8"):
        decode(file, fn.peek_image_shape, dtype=types.UINT8)


def test_decoded_pixels_are_not_taken_for_a_file():
    with pytest.raises(stoker.ArgumentError, match=r"bytes of an image file.* 3 axes"):
        decode(encode(noise()), lambda encoded: fn.decoders.image(fn.decoders.image(encoded)))
