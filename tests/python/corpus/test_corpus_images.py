"""Every image of the corpus against Pillow, or plain arithmetic where Pillow is wrong or stops."""

import io
import struct

import numpy as np
import pytest
from corpus_support import each_file, name_of
from operators.decoder_support import eagerly
from PIL import Image, ImageOps, TiffImagePlugin

import stoker
from stoker import eager, types

every_image = each_file(
    *(f"{kind}/**/*" for kind in ["jpeg", "png", "webp", "bmp", "tiff", "gif"]), "misnamed/*"
)

REFUSED = {"jpeg/mozjpeg/testorig12.jpg": "JPEG with 12-bit samples is not supported"}


def with_pillow(file):
    image = ImageOps.exif_transpose(Image.open(io.BytesIO(file)))
    # Pillow's own conversion clips these two.
    if image.mode.startswith("I;16"):
        return np.dstack([np.asarray(image) >> 8] * 3)
    if image.mode == "F":
        return np.dstack([np.floor(np.asarray(image, float) * 255 + 0.5)] * 3)
    return np.asarray((image.convert("RGBA") if image.mode == "P" else image).convert("RGB"))


def tiff_tags(file):
    tags, stream = TiffImagePlugin.ImageFileDirectory_v2(file[:8]), io.BytesIO(file)
    stream.seek(tags.next)
    tags.load(stream)
    return tags


def float_tiff(file):
    tags = tiff_tags(file)
    order = "<" if file[:2] == b"II" else ">"
    samples = np.frombuffer(file, f"{order}f4", tags[256] * tags[257] * 3, tags[273][0])
    return np.floor(samples.astype(float).clip(0, 1) * 255 + 0.5).reshape(tags[257], tags[256], 3)


def cmyk_alpha_tiff(file):
    """Pillow expands the strip as a grey image five times as wide. The predictor is undone here."""
    tags = tiff_tags(file)
    strip = file[tags[273][0] :][: tags[279][0]]
    grey = {256: 5 * tags[256], 257: tags[257], 258: 8, 259: 5, 262: 1, 273: 8, 279: len(strip)}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in grey.items())
    head = b"II*\0" + struct.pack("<I", 8 + len(strip))
    image = Image.open(io.BytesIO(head + strip + struct.pack("<H", len(grey)) + entries + bytes(4)))
    light = 255.0 - np.asarray(image).reshape(tags[257], -1, 5).cumsum(1, np.uint8)
    return np.round(light[..., :3] * light[..., 3:4] / 255)


def bmp_with_masks(file):
    """Pillow knows only some masks, and rounds the others' channels down."""
    offset, _, width, height, _, bits, compression = struct.unpack_from("<IIiiHHI", file, 10)
    masks = struct.unpack_from("<3I", file, 54) if compression else (0x7C00, 0x3E0, 0x1F)
    row = (width * bits + 31) // 32 * 32 // bits
    values = np.frombuffer(file, f"<u{bits // 8}", row * abs(height), offset).reshape(-1, row)
    values = values[:: -1 if height > 0 else 1, :width]
    return np.dstack([np.floor((values & mask) / mask * 255 + 0.5) for mask in masks])


def bmp_with_4_bit_runs(file):
    """Pillow drops the last pixel of a literal of odd length."""
    (offset,), rows = struct.unpack_from("<I", file, 10), [""]
    codes = io.BytesIO(file[offset:])
    while (code := codes.read(2)) != b"\0\1":
        assert code != b"\0\2"
        if code[0]:
            rows[-1] += (code[1:].hex() * 128)[: code[0]]
        elif code[1]:
            rows[-1] += codes.read((code[1] + 3) // 4 * 2).hex()[: code[1]]
        else:
            rows.append("")
    palette = np.frombuffer(file[54:offset], np.uint8).reshape(-1, 4)[:, 2::-1]
    return palette[[[int(digit, 16) for digit in row] for row in reversed(rows) if row]]


REFERENCES = {
    "bmp/image-rs/pal4rle.bmp": bmp_with_4_bit_runs,
    "bmp/image-rs/rgb32bf.bmp": bmp_with_masks,
    "jpeg/generated/no_eoi.jpg": lambda file: with_pillow(file + b"\xff\xd9"),
    "tiff/image-rs/hpredict_cmyk.tiff": cmyk_alpha_tiff,
    "tiff/image-rs/rgb32f_bw.tiff": float_tiff,
    "tiff/image-rs/rgb32f_color.tiff": float_tiff,
}
# Pillow rounds down when it divides by alpha.
PREMULTIPLIED = {"tiff/image-rs/hpredict.tiff", "tiff/image-rs/hpredict_packbits.tiff"}


def reference(name, file):
    has_16_bit_pixels = file.startswith(b"BM") and file[14] >= 40 and file[28] == 16
    return REFERENCES.get(name, bmp_with_masks if has_16_bit_pixels else with_pillow)(file)


@every_image
def test_pixels_shape_and_window(path, capfd):
    name, file = name_of(path), path.read_bytes()
    if name in REFUSED:
        with pytest.raises(stoker.DataError, match=REFUSED[name]):
            eagerly(eager.decoders.image, file)
        with pytest.raises(OSError, match="cannot identify"):
            with_pillow(file)
        return
    image, expected = eagerly(eager.decoders.image, file), reference(name, file)
    assert image.shape == expected.shape
    assert np.abs(image - expected.astype(np.int16)).max() <= (name in PREMULTIPLIED)

    native = eagerly(eager.decoders.image, file, output_type=types.ANY_DATA)
    assert tuple(eagerly(eager.peek_image_shape, file)) == native.shape
    assert (native[..., :3] == image).all()
    deep = eagerly(eager.decoders.image, file, dtype=types.FLOAT)
    assert np.abs(deep.clip(0, 1) * 255 - image).max() <= 1

    height, width = image.shape[:2]
    top, left, bottom, right = height // 3, width // 5, height - height // 4, width - width // 3
    part = eagerly(eager.decoders.image_slice, file, start=[left, top], end=[right, bottom])
    np.testing.assert_array_equal(part, image[top:bottom, left:right])
    assert capfd.readouterr() == ("", "")

    if name in REFERENCES or "_R4_" in name:
        return
    opened = ImageOps.exif_transpose(Image.open(io.BytesIO(file)))
    if opened.mode == "RGBA" and native.shape[2] == 4:
        np.testing.assert_array_equal(native[..., 3], np.asarray(opened)[..., 3])
    if opened.mode == "P" or opened.mode.startswith("I;16"):
        labels = eagerly(eager.decoders.image, file, palette_indices=True, dtype=types.UINT16)
        np.testing.assert_array_equal(labels[..., 0], np.asarray(opened))
