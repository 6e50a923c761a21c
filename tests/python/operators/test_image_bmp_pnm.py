"""The two formats that no library parses, against the samples that they were written from."""

import struct

import numpy as np
import pytest
from decoder_support import assert_same, decode
from image_writers import bmp, bmp_rows, pnm, random_samples

import stoker
from stoker import fn, types

COLORS = random_samples(3, height=1, width=256, seed=1)[0]
ANY = {"output_type": types.ANY_DATA}


@pytest.mark.parametrize("header_size", [12, 16, 40, 64, 108, 124])
@pytest.mark.parametrize("bits", [1, 2, 4, 8])
def test_bmp_palettes(bits, header_size):
    indices, palette = random_samples(1, bits)[..., 0], COLORS[: 2**bits]
    file = bmp(bmp_rows(indices, bits), 21, 35, bits, palette=palette, header_size=header_size)
    assert_same(decode(file), palette[indices])
    part = decode(file, fn.decoders.image_slice, start=[3, 1], end=[30, 5])
    assert_same(part, palette[indices[1:5, 3:30]])
    for offset in (0, 14 + header_size):
        assert_same(decode(file[:10] + struct.pack("<I", offset) + file[14:]), palette[indices])


def test_an_index_beyond_the_palette_is_black_and_still_a_label():
    file = bmp(bytes([1, 255, 0, 0]), 1, 2, 8, palette=COLORS[:2])
    assert decode(file).tolist() == [[COLORS[1].tolist(), [0, 0, 0]]]
    assert decode(file, palette_indices=True).ravel().tolist() == [1, 255]


@pytest.mark.parametrize("top_down", [False, True])
@pytest.mark.parametrize(
    ("bits", "masks", "options"),
    [
        (16, [0x7C00, 0x3E0, 0x1F], {"masks": ()}),
        (24, [0xFF0000, 0xFF00, 0xFF], {"masks": ()}),
        (16, [0xF800, 0x7E0, 0x1F], {"compression": 3}),
        (16, [0xF00, 0xF0, 0xF, 0xF000], {"compression": 3, "header_size": 56}),
        (32, [0xFF000000, 0xFF0, 0xFF0000], {"compression": 3, "header_size": 124}),
        (32, [0xFF, 0xFF00, 0xFF0000, 0xFF000000], {"compression": 6}),
        (32, [0x3FF00000, 0xFFC00, 0x3FF, 0xC0000000], {"compression": 3, "header_size": 108}),
    ],
)
def test_bmp_masks(bits, masks, options, top_down):
    values = random_samples(1, bits)[..., 0]
    data = bmp_rows(values, bits, top_down)
    file = bmp(data, -21 if top_down else 21, 35, bits, **{"masks": masks, **options})
    expected = np.dstack([(values & mask) / mask for mask in masks])
    is_deep = masks[0].bit_count() > 8
    found = decode(file, dtype=types.FLOAT64, **ANY)
    np.testing.assert_allclose(found, expected, atol=0.501 / (65535 if is_deep else 255))


@pytest.mark.parametrize(
    ("bits", "codes", "rows"),
    [
        # A run into the padding, a literal of odd length, a move, and an early end.
        (
            8,
            "0807 0000 0003010203 00 0002 0101 0109 0001",
            ["000000", "000090", "123000", "777777"],
        ),
        (4, "0512 0000 0005 345670 00 0000 0000 06ff", ["ffffff", "000000", "345670", "121210"]),
    ],
)
def test_bmp_runs(bits, codes, rows):
    def file(data):
        return bmp(data, 4, 6, bits, compression=1 if bits == 8 else 2, palette=COLORS[:16])

    data = bytes.fromhex(codes)
    indices = np.array([[int(digit, 16) for digit in row] for row in rows])
    assert_same(decode(file(data)), COLORS[indices])
    part = decode(file(data), fn.decoders.image_slice, start=[1, 1], end=[5, 3])
    assert_same(part, COLORS[indices[1:3, 1:5]])
    with pytest.raises(stoker.DataError, match="truncated"):
        decode(file(data[:4].ljust(len(data) + 10, b"\0")))
    for size in range(len(data)):
        with pytest.raises(stoker.DataError, match="truncated"):
            decode(file(data[:size]), fn.decoders.image_crop, crop=[1, 1], crop_pos_y=1)


@pytest.mark.parametrize("text", [False, True])
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("max_value", [1, 15, 100, 255, 256, 1023, 65534])
def test_pnm_with_any_maximum(max_value, channels, text):
    samples = random_samples(channels, 32) % (max_value + 1)
    file = pnm(samples, max_value, text)
    assert_same(decode(file, **ANY), np.floor(samples / max_value * 255 + 0.5).astype(np.uint8))
    assert_same(decode(file, dtype=types.FLOAT64, **ANY), samples / max_value)


@pytest.mark.parametrize(
    "file",
    [
        b"P1 2 2 1001",
        b"P1\r\n2 2\r\n1 0 # first\r\n0 1\r\n",
        b"P4#x\n2#y\n2\n\x80\x40",
        b"P2\t2\t2\t9\t0 9\n\n09 0",
        b"P5\r\n2 2\r\n255\r\n\0\xff\xff\0",
        b"P5 2 2 10\r\0\n\n\0",
        b"P5 2 2 255# made by hand\n\0\xff\xff\0P5 1 1 255 \0",
    ],
)
def test_pnm_as_people_space_it(file):
    assert decode(file, **ANY).ravel().tolist() == [0, 255, 255, 0]


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (bmp(bytes(8), 1, 1, 0, compression=4), "wraps a JPEG"),
        (bmp(bytes(8), 1, 1, 64), "64-bit"),
        (bmp(bytes(8), 1, 1, 1, compression=3, header_size=64), "OS/2"),
        (bmp(bytes(8), 1, 1, 24, compression=1), "no pixels of 24 bits"),
        (bmp(bytes(8), 1, 1, 16, compression=3, masks=[5, 2, 8]), "not one run"),
        (bmp(bytes(8), 0, 1, 24), "1 x 0 pixels"),
        (b"P2 1 1 0 0", "maximum value is 0"),
        (b"P5 1 1 65536 \0\0", "maximum value is 65536"),
        (b"P2 2 1 7 3 8", "row 0 has the value 8"),
        (b"P2 2 1 7 3 0.5", "where a digit belongs"),
        (b"P2 99999999999999999999 1 7 3", "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(file, message):
    with pytest.raises(stoker.DataError, match=message):
        decode(file)
