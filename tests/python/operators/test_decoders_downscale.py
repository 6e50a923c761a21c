"""Decoding at a fraction of the size. Pillow's draft mode is libjpeg's own reduced decoding."""

import io

import numpy as np
import pytest
from decoder_support import assert_same, decode, encode, noise, pillow
from PIL import Image, ImageOps

import stoker
from stoker import fn

PICTURE = noise(height=163, width=245)


def draft(file, reduction):
    image = Image.open(io.BytesIO(file))
    image.draft("RGB", (image.width // reduction, image.height // reduction))
    return np.asarray(ImageOps.exif_transpose(image))


@pytest.mark.parametrize("options", [{"subsampling": s} for s in range(3)] + [{"progressive": 1}])
@pytest.mark.parametrize(
    ("least", "reduction"),
    [(1, 8), (20, 8), (21, 4), ([20, 31], 4), (81, 2), ([1, 122], 2), (82, 1), (1000, 1)],
)
def test_the_smallest_scale_that_is_large_enough_is_taken(options, least, reduction):
    file = encode(PICTURE, **options)
    assert_same(decode(file, downscale_to=least), draft(file, reduction))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_size_is_that_of_the_upright_image(orientation):
    file = encode(PICTURE, orientation=orientation)
    reduction = 2 if orientation < 5 else 4
    assert_same(decode(file, downscale_to=[50, 10]), draft(file, reduction))


def test_a_window_is_given_at_full_scale_and_decides_the_scale():
    file = encode(PICTURE)
    window = {"start": [13, 102], "shape": [90, 143], "axis_names": "HW"}
    decoded = decode(file, fn.decoders.image_slice, downscale_to=20, **window)
    assert_same(decoded, draft(file, 4)[3:26, 26:])


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_window_of_a_turned_image_stays_on_its_subject(orientation):
    # No side divides by 8, so a flip brings the part of a reduced pixel to the front.
    picture = np.zeros((161, 241, 3), np.uint8)
    picture[32:96, 64:144] = 255
    file = encode(Image.fromarray(picture), orientation=orientation, quality=100)
    rows, columns = np.nonzero(draft(file, 1)[:, :, 0] > 128)
    start, shape = [rows.min(), columns.min()], [np.ptp(rows) + 1, np.ptp(columns) + 1]
    window = {"start": list(map(int, start)), "shape": list(map(int, shape)), "axis_names": "HW"}
    decoded = decode(file, fn.decoders.image_slice, downscale_to=1, **window)
    assert_same(decoded, np.full((shape[0] // 8, shape[1] // 8, 3), 255, np.uint8))


def test_a_crop_of_a_fixed_size_is_reduced_too():
    file = encode(PICTURE)
    window = {"crop": [64, 80], "crop_pos_x": 0, "crop_pos_y": 0}
    decoded = decode(file, fn.decoders.image_crop, downscale_to=32, **window)
    assert_same(decoded, draft(file, 2)[:32, :40])


def test_other_formats_keep_their_size():
    file = encode(PICTURE, "PNG")
    assert_same(decode(file, downscale_to=1), pillow(file))


@pytest.mark.parametrize("least", [0, [-1, 5], [1, 2, 3]])
def test_a_bad_size_is_explained(least):
    with pytest.raises(stoker.ArgumentError, match=r"'downscale_to' is .* positive height"):
        decode(encode(PICTURE), downscale_to=least)
