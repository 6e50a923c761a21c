"""Files that cannot be decoded."""

import struct
from functools import partial

import numpy as np
import pytest
from decoder_support import assert_same, decode, encode, noise, pillow

import stoker
from stoker import fn

PHOTO = noise(height=200, width=100)
WHOLE_FILES = {
    "jpeg": encode(PHOTO),
    "progressive jpeg": encode(PHOTO, progressive=True),
    "png": encode(PHOTO, "PNG"),
}
DECODERS = {
    "image": fn.decoders.image,
    "top corner": partial(fn.decoders.image_crop, crop=[2, 2], crop_pos_y=0),
    "later crop": lambda files: fn.crop(fn.decoders.image(files), crop=[2, 2], crop_pos_y=0),
    "random crop": fn.decoders.image_random_crop,
    "empty slice": partial(fn.decoders.image_slice, shape=[0, 0]),
}
NOT_IMAGES = {
    "is empty": b"",
    "Git LFS pointer.*git lfs pull": b"version https://git-lfs.github.com/spec/v1\nsize 12\n",
    "HTML page": b"\xef\xbb\xbf\n<!DOCTYPE HTML>\n<title>404 Not Found</title>",
    "SVG images": b'<?xml version="1.0"?>\n<svg width="1" height="1"/>',
    "not an image in a known format: it begins with 68 65 6c 6c 6f": b"hello",
    "copy in text mode": WHOLE_FILES["png"].replace(b"\r\n", b"\n"),
    "not an image.*42 4d 57": b"BMW,Munich,1916\nAudi,Zwickau,1909\n",
    "not an image.*50 31 30": b"P100,Pascal,2016\n",
    "HEIF format": b"\0\0\0\x18ftypheic\0\0\0\0mif1heic",
    "JPEG XL format": b"\xff\x0a\xfa\x7f",
    "PFM format": encode(noise().convert("F"), "PPM"),
}


@pytest.mark.parametrize("operator", [fn.decoders.image, fn.peek_image_shape])
@pytest.mark.parametrize("message", NOT_IMAGES)
def test_other_content_is_named(message, operator):
    with pytest.raises(stoker.DataError, match=message):
        decode(NOT_IMAGES[message], operator)


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize("kind", WHOLE_FILES)
def test_a_truncated_file_raises_whatever_the_crop(kind, decoder, capfd):
    with pytest.raises(stoker.DataError, match="truncated"):
        decode(WHOLE_FILES[kind][:-100], DECODERS[decoder])
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("kind", WHOLE_FILES)
def test_trailing_bytes_and_a_missing_end_marker_are_harmless(kind):
    file = WHOLE_FILES[kind]
    assert_same(decode(file + b"junk" * 100), pillow(file))
    assert_same(decode(file[:-2]), pillow(file))


@pytest.mark.parametrize(("side", "message"), [(60000, "over the limit"), (16000, "too few")])
def test_an_absurd_size_is_refused(side, message):
    file = bytearray(WHOLE_FILES["jpeg"])
    struct.pack_into(">HH", file, file.index(b"\xff\xc0") + 5, side, side)
    with pytest.raises(stoker.DataError, match=message):
        decode(bytes(file))


def test_the_error_names_the_file_and_the_next_batch_follows(tmp_path):
    good = WHOLE_FILES["jpeg"]
    (tmp_path / "cut.jpg").write_bytes(good[:2000])
    (tmp_path / "really_a_jpeg.png").write_bytes(good)

    @stoker.pipeline_def(batch_size=1, num_threads=1)
    def pipeline():
        files, _ = fn.readers.file(files=sorted(str(path) for path in tmp_path.iterdir()))
        return fn.decoders.image(files)

    pipe = pipeline()
    with pytest.raises(stoker.DataError, match="truncated") as error:
        pipe.run()
    assert "cut.jpg" in str(error.value)
    assert "decoders.image" in str(error.value)
    assert_same(np.array(pipe.run()[0][0]), pillow(good))
