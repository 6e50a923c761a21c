"""`dtype` and `palette_indices`."""

import struct

import numpy as np
import pytest
from decoder_support import assert_same, decode, encode, noise, pillow, skip_unless_built
from image_writers import GREY, RGB, png, pnm, random_samples, tiff
from PIL import Image

import stoker
from stoker import fn, types

DTYPES = {
    np.uint16: types.UINT16,
    np.uint32: types.UINT32,
    np.int8: types.INT8,
    np.int16: types.INT16,
    np.int32: types.INT32,
    np.float16: types.FLOAT16,
    np.float32: types.FLOAT,
    np.float64: types.FLOAT64,
}
DEEP_WRITERS = {
    "png": lambda samples: png(samples, 16),
    "pnm": lambda samples: pnm(samples, 65535),
    "tiff": lambda samples: tiff(samples, RGB, order=">"),
}
MASK = {"palette_indices": True}


def scaled(fractions, dtype):
    if np.issubdtype(dtype, np.integer):
        fractions = np.floor(fractions * np.iinfo(dtype).max + 0.5)
    return fractions.astype(dtype)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF"])
def test_bytes_are_stretched_to_the_dtypes_range(file_format, dtype):
    file = encode(noise(), file_format)
    assert_same(decode(file, dtype=DTYPES[dtype]), scaled(pillow(file) / 255, dtype))
    for output_type in (types.BGR, types.GRAY, types.YCbCr):
        expected = scaled(decode(file, output_type=output_type) / 255, dtype)
        assert_same(decode(file, output_type=output_type, dtype=DTYPES[dtype]), expected)


@pytest.mark.parametrize("writer", DEEP_WRITERS)
def test_sixteen_bits_are_kept(writer):
    samples = random_samples(3, 16)
    file = DEEP_WRITERS[writer](samples)
    assert_same(decode(file), (samples >> 8).astype(np.uint8))
    for dtype, name in DTYPES.items():
        assert_same(decode(file, dtype=name), scaled(samples / 65535, dtype))
    assert_same(decode(file, dtype=types.UINT16, output_type=types.BGR), samples[..., ::-1])

    red, _, blue = np.moveaxis(samples / 65535, -1, 0)
    luma = samples / 65535 @ [0.299, 0.587, 0.114]
    studio = [16 + 219 * luma, 128 + 112 * (blue - luma) / 0.886, 128 + 112 * (red - luma) / 0.701]
    for output_type, expected in [(types.GRAY, [255 * luma]), (types.YCbCr, studio)]:
        found = decode(file, dtype=types.FLOAT, output_type=output_type)
        np.testing.assert_allclose(found, np.dstack(expected) / 255, atol=1e-6)


@pytest.mark.parametrize(("channels", "kept"), [(1, 1), (2, 1), (4, 4)])
def test_deep_png_channels(channels, kept):
    samples = random_samples(channels, 16)
    found = decode(png(samples, 16), dtype=types.UINT16, output_type=types.ANY_DATA)
    assert_same(found, samples[..., :kept])


def test_deep_jpeg_2000():
    samples = random_samples(1, 16)
    file = encode(Image.fromarray(samples[..., 0]), "JPEG2000")
    skip_unless_built(file)
    assert_same(decode(file, dtype=types.UINT16), np.repeat(samples, 3, axis=2))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_only_a_floating_dtype_keeps_samples_outside_zero_to_one(dtype):
    samples = np.array([-1, 0, 0.25, 1, 300, np.inf, np.nan], dtype).reshape(1, -1, 1)
    file = tiff(samples, GREY)
    assert decode(file, output_type=types.GRAY).ravel().tolist() == [0, 0, 64, 255, 255, 255, 0]
    assert_same(decode(file, dtype=types.FLOAT), np.repeat(samples, 3, 2).astype(np.float32))
    assert_same(decode(file, dtype=types.FLOAT, **MASK), samples.astype(np.float32))


@pytest.mark.parametrize("file_format", ["PNG", "GIF", "BMP", "TIFF"])
@pytest.mark.parametrize("colors", [2, 4, 16, 256])
def test_a_mask_gives_its_palette_indices(file_format, colors):
    labels = random_samples(1, colors.bit_length() - 1)
    image = Image.fromarray(labels[..., 0])
    image.putpalette(random_samples(3, height=1, width=colors, seed=1).tobytes())
    file = encode(image, file_format, optimize=False)
    assert_same(decode(file, **MASK), labels)
    assert_same(decode(file, dtype=types.INT64, **MASK), labels.astype(np.int64))
    part = decode(file, fn.decoders.image_slice, start=[3, 1], end=[9, 5], **MASK)
    assert_same(part, labels[1:5, 3:9])


@pytest.mark.parametrize("bits", [1, 2, 4, 8, 16])
def test_a_grey_mask_gives_its_stored_values(bits):
    labels = random_samples(1, bits)
    for file in (png(labels, bits), tiff(labels, GREY, bits=bits), pnm(labels, 2**bits - 1)):
        assert_same(decode(file, dtype=types.INT32, **MASK), labels.astype(np.int32))


@pytest.mark.parametrize("file_format", ["PNG", "BMP", "TIFF", "PPM"])
def test_a_bilevel_mask_is_one_where_it_is_white(file_format):
    labels = random_samples(1, 1)
    file = encode(Image.fromarray(labels[..., 0] > 0), file_format)
    assert_same(decode(file, **MASK), labels)


@pytest.mark.parametrize("file_format", ["PNG", "WEBP", "JPEG"])
def test_a_mask_may_have_equal_channels_but_no_colours(file_format):
    for mode in ("L", "RGB"):
        file = encode(noise("L").convert(mode), file_format, orientation=6, lossless=True)
        assert_same(decode(file, **MASK), pillow(file, "L"))
    with pytest.raises(stoker.DataError, match="has colours but no palette"):
        decode(encode(noise(), file_format), **MASK)


def test_a_jp2_palette():
    def box(kind, payload):
        return struct.pack(">I", len(payload) + 8) + kind + payload

    labels, colors = random_samples(1), random_samples(3, height=1, width=256, seed=1)[0]
    grey = encode(Image.fromarray(labels[..., 0]), "JPEG2000")
    skip_unless_built(grey)
    start, end = grey.index(b"jp2h") - 4, grey.index(b"jp2c") - 4
    header = grey[start + 8 : end - 1] + b"\x10"  # The colour space becomes sRGB.
    header += box(b"pclr", b"\1\0\3\7\7\7" + colors.tobytes())
    header += box(b"cmap", b"".join(bytes([0, 0, 1, column]) for column in range(3)))
    file = grey[:start] + box(b"jp2h", header) + grey[end:]
    assert_same(decode(file, output_type=types.ANY_DATA), colors[labels[..., 0]])
    assert_same(decode(file, **MASK), labels)


def test_a_label_is_never_saturated():
    labels = np.array([[[0], [7], [300], [-1]]], np.int32)
    assert decode(tiff(labels[:, :2], GREY), **MASK).ravel().tolist() == [0, 7]
    assert_same(decode(tiff(labels, GREY), dtype=types.INT16, **MASK), labels.astype(np.int16))
    with pytest.raises(stoker.DataError, match=r"value 300.*uint8 cannot hold.*to int32"):
        decode(tiff(labels, GREY), **MASK)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"dtype": types.BOOL}, "numeric"),
        ({"output_type": types.YCbCr, **MASK}, "gives no colours"),
        ({"downscale_to": 8, **MASK}, "would average"),
    ],
)
def test_arguments_that_make_no_sense(arguments, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        decode(encode(noise("L")), **arguments)
