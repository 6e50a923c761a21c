"""Oddities of files that particular tools write."""

import io

import numpy as np
import pytest
from PIL import Image, ImageOps, PngImagePlugin

from stoker import DataError, eager

PICTURE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (40, 64, 3), "uint8"))


def saved(kind, **options):
    PICTURE.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def decode(file):
    return np.asarray(eager.decoders.image(np.frombuffer(file, "uint8")))


@pytest.mark.parametrize("is_compressed", [False, True])
def test_a_pngs_exif_in_a_text_chunk(is_compressed):
    exif, info = Image.Exif(), PngImagePlugin.PngInfo()
    exif[0x0112] = 6
    text = f"\nexif\n{len(exif.tobytes()):8}\n{exif.tobytes().hex(chr(10), -9)}\n"
    info.add_text("Raw profile type exif", text, zip=is_compressed)
    file = saved("PNG", pnginfo=info)
    expected = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(file))))
    assert expected.shape == (64, 40, 3)
    assert np.array_equal(decode(file), expected)


def test_a_gif_that_stops_after_its_last_pixel():
    file = saved("GIF")
    assert np.array_equal(decode(file[:-2]), Image.open(io.BytesIO(file)).convert("RGB"))
    with pytest.raises(DataError, match="truncated"):
        decode(file[:-3])


def test_a_jpeg_2000_file_that_lacks_a_tile():
    file = saved("JPEG2000", tile_size=(32, 32), no_jp2=True)
    with pytest.raises(DataError, match=r"tiles are missing|OpenJPEG"):
        decode(file[: file.rindex(b"\xff\x90\0\x0a")] + b"\xff\xd9")
