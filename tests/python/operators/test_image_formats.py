"""What every format has in common: colours, windows, orientation, truncation and bombs."""

import struct

import numpy as np
import pytest
from decoder_support import assert_same, decode, eagerly, encode, noise, pillow, skip_unless_built
from image_writers import GREY, RGB, bmp, png, pnm, random_samples, tiff
from PIL import Image

import stoker
from stoker import eager, fn, types

ANIMATION = {"save_all": True, "append_images": [noise(seed=1)]}
SMOOTH = noise(height=5, width=7).resize((53, 37), Image.Resampling.BICUBIC)
# Each is an image, its format, how it is saved, and the mode that ANY_DATA gives.
KINDS = {
    "webp lossy": (noise(), "WEBP", {}, "RGB"),
    "webp lossy alpha": (noise("RGBA"), "WEBP", {"alpha_quality": 50}, "RGBA"),
    "webp lossless": (noise(), "WEBP", {"lossless": True}, "RGB"),
    "webp lossless alpha": (noise("RGBA"), "WEBP", {"lossless": True}, "RGBA"),
    "webp few colours": (noise().quantize(3), "WEBP", {"lossless": True}, "RGB"),
    "webp animated": (noise(), "WEBP", ANIMATION, "RGB"),
    "gif": (noise().quantize(200), "GIF", {"interlace": False}, "RGB"),
    "gif interlaced": (noise().quantize(7), "GIF", {"transparency": 2}, "RGB"),
    "gif animated": (noise(), "GIF", ANIMATION, "RGB"),
    "bmp": (noise(), "BMP", {}, "RGB"),
    "bmp 32 bits": (noise("RGBA"), "BMP", {}, "RGB"),
    "bmp grey": (noise("L"), "BMP", {}, "L"),
    "bmp bilevel": (noise().convert("1"), "BMP", {}, "L"),
    "bmp palette": (noise().quantize(200), "BMP", {}, "RGB"),
    "ppm": (noise(), "PPM", {}, "RGB"),
    "pgm": (noise("L"), "PPM", {}, "L"),
    "pbm": (noise().convert("1"), "PPM", {}, "L"),
    "tiff": (noise(), "TIFF", {}, "RGB"),
    "tiff lzw": (noise("RGBA"), "TIFF", {"compression": "tiff_lzw", "strip_size": 999}, "RGBA"),
    "tiff packbits": (noise("LA"), "TIFF", {"compression": "packbits"}, "L"),
    "tiff fax": (noise().convert("1"), "TIFF", {"compression": "group4"}, "L"),
    "tiff jpeg": (noise(), "TIFF", {"compression": "jpeg"}, "RGB"),
    "tiff jpeg ycbcr": (noise("YCbCr"), "TIFF", {"compression": "jpeg"}, "RGB"),
    "tiff cmyk": (noise("CMYK"), "TIFF", {}, "RGB"),
    "tiff palette": (noise().quantize(200), "TIFF", {}, "RGB"),
    "tiff palette last": (noise().quantize(200), "TIFF", {"compression": "tiff_lzw"}, "RGB"),
    "tiff pages": (noise(), "TIFF", ANIMATION, "RGB"),
    "avif": (SMOOTH, "AVIF", {"speed": 10}, "RGB"),
    "avif grey": (SMOOTH.convert("L"), "AVIF", {"speed": 10}, "L"),
    "avif alpha": (noise("RGBA"), "AVIF", {"speed": 10, "subsampling": "4:4:4"}, "RGBA"),
    "avif animated": (SMOOTH, "AVIF", {"speed": 10, **ANIMATION}, "RGB"),
    "jp2": (noise(), "JPEG2000", {}, "RGB"),
    "jp2 lossy": (noise(), "JPEG2000", {"irreversible": True, "mct": 1}, "RGB"),
    "jp2 alpha": (noise("RGBA"), "JPEG2000", {}, "RGBA"),
    "jp2 grey alpha": (noise("LA"), "JPEG2000", {"signed": True}, "L"),
    "jp2 cmyk": (noise("CMYK"), "JPEG2000", {}, "RGB"),
    "jp2 ycbcr": (noise("YCbCr"), "JPEG2000", {}, "RGB"),
    "j2k tiles": (noise(), "JPEG2000", {"no_jp2": True, "tile_size": (32, 32)}, "RGB"),
}
# These leave the rounding of colours to the decoder.
TOLERANCES = {"avif": 3, "avif alpha": 2, "avif animated": 3, "jp2 lossy": 1, "jp2 ycbcr": 1}
FILES = {name: encode(image, form, **options) for name, (image, form, options, _) in KINDS.items()}
FILES["png deep"] = png(random_samples(4, 16, 37, 53), 16)
FILES["pnm text"] = pnm(random_samples(3, 10, 37, 53), 1023, text=True)
FILES["pnm deep"] = pnm(random_samples(3, 16, 37, 53), 65535)
FILES["tiff tiles"] = tiff(random_samples(3, 16, 37, 53), RGB, tile=(16, 32), deflate=True)
FILES["tiff planes"] = tiff(random_samples(3, 4, 37, 53), RGB, bits=4, planar=True, tile=(16, 16))
FILES["jpeg"] = encode(noise(), orientation=7)


def built(name):
    skip_unless_built(FILES[name])
    return FILES[name]


@pytest.fixture(autouse=True)
def _libraries_print_nothing(capfd):
    yield
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", KINDS)
def test_colours_and_shape_are_pillows(name):
    file, mode = built(name), KINDS[name][3]
    for output_type, expected in [
        (types.RGB, pillow(file)),
        (types.BGR, pillow(file)[..., ::-1]),
        (types.GRAY, np.atleast_3d(Image.fromarray(pillow(file)).convert("L"))),
        (types.ANY_DATA, pillow(file, mode)),
    ]:
        found = eagerly(eager.decoders.image, file, output_type=output_type)
        np.testing.assert_allclose(found, expected, atol=TOLERANCES.get(name, 0), strict=True)
    assert tuple(eagerly(eager.peek_image_shape, file)) == pillow(file, mode).shape


@pytest.mark.parametrize("name", FILES)
def test_a_window_has_the_bits_of_the_whole(name):
    file, random = built(name), np.random.default_rng(0)
    for arguments in [
        {},
        {"output_type": types.ANY_DATA},
        {"output_type": types.YCbCr, "dtype": types.FLOAT},
    ]:
        whole = eagerly(eager.decoders.image, file, **arguments)
        for _ in range(15):
            top, bottom = sorted(random.integers(0, whole.shape[0] + 1, 2))
            left, right = sorted(random.integers(0, whole.shape[1] + 1, 2))
            window = {"start": [left, top], "end": [right, bottom]}
            part = eagerly(eager.decoders.image_slice, file, **window, **arguments)
            assert_same(part, whole[top:bottom, left:right])


@pytest.mark.parametrize("name", FILES)
def test_every_decoder_and_a_later_crop_agree(name):
    file, deep = built(name), {"dtype": types.UINT16}
    whole = decode(file, **deep)
    corner = {"crop": [9, 10], "crop_pos_x": 1.0, "crop_pos_y": 1.0}
    assert_same(decode(file, fn.decoders.image_crop, **corner, **deep), whole[-9:, -10:])
    later = decode(file, lambda encoded: fn.decoders.image(encoded, **deep)[3:20, 5:9, 1:3])
    assert_same(later, whole[3:20, 5:9, 1:3])
    part = decode(file, fn.decoders.image_random_crop, **deep)
    windows = np.lib.stride_tricks.sliding_window_view(whole, part.shape)
    assert (windows == part).all(axis=(3, 4, 5)).any()


@pytest.mark.parametrize("file_format", ["WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation(file_format, orientation):
    plain, file = (encode(SMOOTH, file_format, tag, speed=10) for tag in (None, orientation))
    skip_unless_built(file)
    stored = decode(plain)
    upright = pillow(encode(Image.fromarray(stored), "PNG", orientation))
    assert_same(decode(file), upright)
    assert_same(decode(file, dtype=types.UINT16), upright * np.uint16(257))
    assert_same(decode(file, fn.decoders.image_slice, start=[3, 1], end=[9, 5]), upright[1:5, 3:9])
    assert tuple(decode(file, fn.peek_image_shape)) == upright.shape
    assert_same(decode(file, adjust_orientation=False), stored)


def test_orientation_in_a_jp2_file():
    file, exif = built("jp2"), Image.Exif()
    exif[0x0112] = 6
    box = b"uuidJpgTiffExif->JP2" + exif.tobytes()[6:]
    at = file.index(b"jp2c") - 4
    turned = file[:at] + struct.pack(">I", len(box) + 4) + box + file[at:]
    assert_same(decode(turned), np.rot90(pillow(file), -1))


@pytest.mark.parametrize("name", FILES)
def test_a_cut_file_is_refused_unless_its_image_is_whole(name):
    file = built(name)
    corner = {"crop": [2, 2], "crop_pos_y": 0}
    whole = eagerly(eager.decoders.image, file)
    # Only the last digits of a text file can go unnoticed.
    last = len(file) - (6 if name == "pnm text" else 0)
    accepted = []
    for size in [*range(12, last, last // 40), *range(last - 30, last)]:
        try:
            eagerly(eager.decoders.image_crop, file[:size], **corner)
        except stoker.DataError as error:
            assert "truncated" in str(error), size
        else:
            assert_same(eagerly(eager.decoders.image, file[:size]), whole)
            accepted.append(size)
    assert min(accepted, default=last) > len(file) // 3
    assert_same(eagerly(eager.decoders.image, file + b"\njunk" * 20), whole)


@pytest.mark.parametrize("name", FILES)
def test_damage_is_at_worst_a_data_error(name, capfd):
    file, random = built(name), np.random.default_rng(0)
    for _ in range(20):
        damaged = np.frombuffer(file, np.uint8).copy()
        damaged[random.integers(len(file) // 8, len(file), 4)] ^= 0x55
        try:
            image = eagerly(eager.decoders.image, damaged, output_type=types.ANY_DATA)
        except stoker.DataError:
            continue
        assert image.shape == tuple(eagerly(eager.peek_image_shape, damaged))
    if name.startswith("avif"):
        capfd.readouterr()  # libavif has no way to keep dav1d from printing.


def patched(file, marker, offset, form, *values):
    file = bytearray(file)
    struct.pack_into(form, file, file.index(marker) + offset, *values)
    return bytes(file)


def bombs(side):
    tiny, sides = random_samples(1, height=1, width=1), {256: [side], 257: [side], 278: [side]}
    canvas = (side - 1).to_bytes(3, "little") * 2
    return {
        "bmp": bmp(bytes(99), side, side, 24),
        "bmp runs": bmp(b"\0\1", side, side, 8, compression=1, palette=[(0, 0, 0)]),
        "pnm": f"P6 {side} {side} 255 ".encode() + bytes(99),
        "pnm text": f"P1 {side} {side} 0 1".encode(),
        "gif screen": patched(FILES["gif"], b"GIF", 6, "<HH", side, side),
        "webp canvas": patched(FILES["webp animated"], b"VP8X", 12, "6s", canvas),
        "tiff": tiff(tiny, GREY, tags=sides),
        "tiff deflate": tiff(tiny, GREY, tags=sides, deflate=True),
        "tiff jpeg": tiff(tiny, GREY, tags={**sides, 259: [7]}),
        "tiff tile": tiff(tiny, GREY, tile=(16, 16), deflate=True, tags={322: [side], 323: [side]}),
        "avif": patched(FILES["avif"], b"ispe", 8, ">II", side, side),
        "j2k": patched(FILES["j2k tiles"], b"\xff\x51", 6, ">II", side, side),
    }


@pytest.mark.parametrize("side", [16000, 60000])
@pytest.mark.parametrize("name", bombs(1))
def test_a_bomb_is_refused_from_its_header(name, side):
    file = bombs(side)[name]
    skip_unless_built(file)
    with pytest.raises(stoker.DataError, match=r"over the limit|too few|too large"):
        eagerly(eager.peek_image_shape, file)


def test_a_gif_frame_lies_on_its_screen():
    file = encode(noise().quantize(7), "GIF", transparency=2)
    frame = b"," + struct.pack("<HHHH", 0, 0, 53, 37)
    moved = patched(file, frame, 1, "<HH", 4, 6)
    for variant in (moved, patched(moved, b"GIF", 6, "<HH", 70, 50)):
        assert_same(decode(variant), pillow(variant))
    assert_same(decode(file.replace(frame, b"\0\0" + frame)), pillow(file))


def test_a_webp_frame_lies_on_its_canvas():
    image = Image.new("RGBA", (53, 37))
    image.paste(noise(height=9, width=11), (20, 14))
    file = encode(image, "WEBP", lossless=True, **ANIMATION)
    assert struct.unpack_from("<H", file, file.index(b"ANMF") + 8) == (10,)
    assert_same(decode(file), pillow(file))
    for top, left in [(0, 0), (13, 22), (30, 45)]:
        part = decode(file, fn.decoders.image_slice, start=[left, top], shape=[5, 5])
        assert_same(part, np.asarray(image)[top : top + 5, left : left + 5, :3])


def test_avif_may_carry_heifs_brand_first():
    file = built("avif")
    assert_same(decode(file.replace(b"ftypavif", b"ftypmif1")), decode(file))


def test_the_experimental_names():
    file, experimental = FILES["pgm"], fn.experimental
    assert_same(decode(file, experimental.decoders.image), pillow(file))
    assert_same(decode(file, experimental.decoders.image_crop, crop=[37, 53]), pillow(file))
    assert tuple(decode(file, experimental.peek_image_shape)) == (37, 53, 3)
    shape = decode(file, experimental.peek_image_shape, image_type=types.ANY_DATA)
    assert tuple(shape) == (37, 53, 1)
