"""The layouts and colours of TIFF files, against the samples that they were written from."""

import numpy as np
import pytest
from decoder_support import assert_same, decode, encode, noise, pillow
from image_writers import (
    CMYK,
    COLOR_MAP,
    EXTRA_SAMPLES,
    GREY,
    ORIENTATION,
    PALETTE,
    RGB,
    WHITE_IS_ZERO,
    YCBCR,
    random_samples,
    tiff,
)
from PIL import Image

import stoker
from stoker import fn, types

LAYOUTS = [
    {},
    {"order": ">", "deflate": True},
    {"tile": (16, 16)},
    {"planar": True, "big": True},
    {"planar": True, "tile": (16, 32), "order": ">", "big": True, "deflate": True},
]
EXACT = {"dtype": types.FLOAT64, "output_type": types.ANY_DATA}


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
@pytest.mark.parametrize("bits", [1, 2, 3, 4, 6, 8, 10, 12, 14, 16, 32])
def test_every_depth_in_every_layout(bits, layout):
    for photometric, channels in [(GREY, 1), (WHITE_IS_ZERO, 1), (RGB, 3)]:
        samples = random_samples(channels, bits)
        file = tiff(samples, photometric, bits=bits, **layout)
        expected = samples / (2**bits - 1)
        expected = 1 - expected if photometric == WHITE_IS_ZERO else expected
        np.testing.assert_allclose(decode(file, **EXACT), expected, atol=1e-12)
        found = decode(file, output_type=types.ANY_DATA)
        np.testing.assert_allclose(found, 255 * expected, atol=1 if bits == 16 else 0.5)


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
@pytest.mark.parametrize("dtype", [np.uint16, np.int16, np.float32])
def test_every_band_is_kept_and_none_is_taken_for_a_colour(dtype, layout):
    samples = random_samples(13, 15).astype(dtype)
    file = tiff(samples, GREY, tags={EXTRA_SAMPLES: [0] * 12}, **layout)
    name = {np.uint16: types.UINT16, np.int16: types.INT16, np.float32: types.FLOAT}[dtype]
    assert_same(decode(file, output_type=types.ANY_DATA, dtype=name), samples)
    assert tuple(decode(file, fn.peek_image_shape)) == samples.shape
    with pytest.raises(stoker.DataError, match=r"13 bands.*ANY_DATA"):
        decode(file)


def test_a_band_may_follow_the_colours():
    samples = random_samples(5)
    file = tiff(samples, RGB, tags={EXTRA_SAMPLES: [0, 0]})
    assert_same(decode(file), samples[..., :3])
    assert_same(decode(file, output_type=types.ANY_DATA), samples)
    assert_same(decode(file, output_type=types.ANY_DATA, dtype=types.FLOAT64), samples / 255)


@pytest.mark.parametrize("bits", [1, 4, 8])
@pytest.mark.parametrize("unit", [1, 256, 257])
def test_palettes(bits, unit):
    indices, colors = random_samples(1, bits), random_samples(3, height=1, width=2**bits)[0]
    entries = colors.T.ravel().astype(int) * unit
    file = tiff(indices, PALETTE, bits=bits, tags={COLOR_MAP: entries})
    assert_same(decode(file), colors[indices[..., 0]])
    assert_same(decode(file, palette_indices=True), indices)


@pytest.mark.parametrize("bits", [8, 16])
def test_cmyk_with_alpha(bits):
    samples = random_samples(5, bits)
    light = 1 - samples / (2**bits - 1)
    file = tiff(samples, CMYK, tags={EXTRA_SAMPLES: [2]})
    expected = light[..., :3] * light[..., 3:4]
    np.testing.assert_allclose(decode(file, **EXACT), expected, atol=0.5 / (2**bits - 1))


def test_premultiplied_alpha_is_divided_out():
    straight = random_samples(4) / 255
    straight[..., 3] = np.maximum(straight[..., 3], 0.1)
    straight[0, 0] = 0
    stored = np.dstack([straight[..., :3] * straight[..., 3:], straight[..., 3]])
    file = tiff(np.round(stored * 65535).astype(np.uint16), RGB, tags={EXTRA_SAMPLES: [1]})
    np.testing.assert_allclose(decode(file, **EXACT), straight, atol=2e-4)
    assert_same(decode(file), np.round(straight[..., :3] * 255).astype(np.uint8))


@pytest.mark.parametrize("orientation", [1, 3, 6])
def test_subsampled_ycbcr(orientation):
    units = random_samples(6, height=4, width=10)  # Four of luma, then blue and red.
    luma = units[..., :4].reshape(4, 10, 2, 2).transpose(0, 2, 1, 3).reshape(8, 20)
    blue, red = (units[..., c].repeat(2, 0).repeat(2, 1) - 128.0 for c in (4, 5))
    rgb = np.dstack([luma + 1.402 * red, luma - 0.3441 * blue - 0.7141 * red, luma + 1.772 * blue])
    tags = {530: [2, 2], ORIENTATION: [orientation]}
    file = tiff(np.zeros((8, 20, 3), np.uint8), YCBCR, tags=tags, blocks=[units.tobytes()])
    expected = np.rot90(rgb.clip(0, 255), {1: 0, 3: 2, 6: -1}[orientation])
    np.testing.assert_allclose(decode(file), expected, atol=1)


def test_lab_is_converted():
    file = encode(noise().point(lambda value: 100 + value // 4).convert("LAB"), "TIFF")
    np.testing.assert_allclose(decode(file), pillow(file), atol=2)


def test_a_blank_page_is_no_bomb():
    for compression in ("group4", "tiff_lzw", "tiff_adobe_deflate", "packbits"):
        file = encode(
            Image.new("1", (4096, 3000), 1), "TIFF", compression=compression, strip_size=2**24
        )
        assert decode(file, fn.decoders.image_crop, crop=[2, 2]).min() == 255


def test_a_miscounted_last_strip_is_harmless():
    samples = random_samples(3)
    assert_same(decode(tiff(samples, RGB, tags={279: [8 * 35 * 3] * 3})), samples)


@pytest.mark.parametrize(
    ("mode", "compression"),
    [("1", "group4"), ("1", "group3"), ("RGB", "jpeg"), ("L", "tiff_lzw"), ("L", "packbits")],
)
def test_a_strip_that_ends_early_is_not_filled_in(mode, compression, capfd):
    file = encode(noise().convert(mode), "TIFF", compression=compression)
    assert_same(decode(file), pillow(file))
    count = file.rindex(b"\x17\x01\x04\0\x01\0\0\0") + 8
    half = int.from_bytes(file[count : count + 4], "little") // 2
    with pytest.raises(stoker.DataError, match="TIFF file is corrupt: libtiff says"):
        decode(file[:count] + half.to_bytes(4, "little") + file[count + 4 :])
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("tags", "message"),
    [
        ({259: [34712]}, "compression 34712"),
        ({262: [32803]}, "photometric interpretation 32803"),
        ({258: [64], 339: [6]}, "64-bit samples of format 6"),
        ({262: [RGB]}, "too few for its colours"),
        ({273: [4096, 0, 4096]}, "strip 1 has no data"),
        ({277: [2000]}, "1024 samples a pixel"),
    ],
)
def test_refusals(tags, message):
    with pytest.raises(stoker.DataError, match=message):
        decode(tiff(random_samples(1), GREY, tags=tags))
