"""What each kind of output looks like on a sheet."""

import numpy as np
import pytest
from inspecting_support import given, noise, preview, source
from PIL import Image

from stoker import fn, types

TRIES = 150
PHOTO = noise(48, 64, 3)
GREY = np.full((64, 64, 3), 100, "uint8")
MEAN, STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
#: One box in each convention, in pixels.
BOXES = {"xyxy": [36, 20, 60, 56], "xywh": [36, 20, 24, 36], "cxcywh": [48, 38, 24, 36]}


def differs_by(shown, expected):
    height, width = expected.shape[:2]
    return np.abs(shown.pixels[:height, :width].astype(int) - expected).max()


def marked_box(shown):
    """The corners of what has been drawn in colour on GREY."""
    rows, columns = np.nonzero(np.ptp(shown.pixels[:64, :64], axis=2) > 40)
    return [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]


@pytest.mark.parametrize(
    "array",
    [
        PHOTO,
        PHOTO.transpose(2, 0, 1),
        np.dstack([PHOTO, PHOTO[..., 0]]),
        PHOTO.astype("float32"),
        PHOTO.astype("int32"),
        (PHOTO / 255).astype("float16"),
        PHOTO / 127.5 - 1,
        ((PHOTO / 255 - MEAN) / STD).transpose(2, 0, 1),
        (PHOTO - 128.0) / 64,
        PHOTO.astype("uint16") * 257,
    ],
)
def test_images_show_in_their_own_colours(tmp_path, array):
    assert differs_by(preview(tmp_path, given(array)), PHOTO) <= 1


@pytest.mark.parametrize("shape", [(48, 64), (48, 64, 1), (1, 48, 64)])
def test_grey_images(tmp_path, shape):
    assert differs_by(preview(tmp_path, given(PHOTO[..., 0].reshape(shape))), PHOTO[..., :1]) == 0


@pytest.mark.parametrize("dtype", [types.FLOAT, types.FLOAT16])
def test_the_graph_s_normalization_and_colour_order_are_undone(tmp_path, dtype):
    dim = PHOTO // 2
    Image.fromarray(dim).save(tmp_path / "a.png")

    def graph():
        files, _ = fn.readers.file(files=[str(tmp_path / "a.png")])
        images = fn.decoders.image(files, output_type=types.BGR)
        images = fn.crop_mirror_normalize(
            images,
            mean=[10, 200, 90],
            std=[3, 80, 20],
            scale=2,
            shift=1,
            dtype=dtype,
            pad_output=True,
        )
        return fn.transpose(images, perm=[1, 0, 2])

    assert differs_by(preview(tmp_path, graph), dim) == 0


def test_flags_say_what_the_values_cannot(tmp_path):
    dim = PHOTO // 2
    array = ((dim[..., ::-1] / 255 - [0.1, 0.9, 0.5]) / 0.3).transpose(1, 2, 0)
    flags = ["--as=0=bgr", "--layout=0=WCH", "--mean=0.1,0.9,0.5", "--std=0.3"]
    assert differs_by(preview(tmp_path, given(array), *flags), dim) == 0


def test_nan_is_magenta(tmp_path):
    array = PHOTO / 255
    array[5, 7, 1] = np.nan
    shown = preview(tmp_path, given(array))
    assert shown.pixels[5, 7].tolist() == [255, 0, 255]
    assert (shown.pixels[6, :64] == PHOTO[6]).all()
    assert "NaN" in shown.notes[0]


@pytest.mark.parametrize("unit", [1, 64])
@pytest.mark.parametrize("kind", BOXES)
def test_boxes_are_drawn_where_they_are(tmp_path, kind, unit):
    padded = np.array([BOXES[kind], [0, 0, 0, 0]], "float32") / unit
    shown = preview(tmp_path, given(GREY, padded), f"--as=1={kind}")
    assert marked_box(shown) == BOXES["xyxy"]
    guessed = preview(tmp_path, given(GREY, padded))
    assert guessed.kinds[1] == kind
    assert "guess" in guessed.notes[1]


@pytest.mark.parametrize("ltrb", [False, True])
def test_the_graph_tells_the_convention_of_boxes_that_fit_several(tmp_path, ltrb):
    boxes = np.array([[8, 4, 24, 32]], "float32") / 64

    def graph():
        return fn.bb_flip(source(boxes), horizontal=0, ltrb=ltrb), source(GREY)

    assert marked_box(preview(tmp_path, graph)) == ([8, 4, 24, 32] if ltrb else [8, 4, 32, 36])


def test_of_anchors_only_those_with_an_object_are_drawn(tmp_path):
    boxes = np.array([BOXES["xyxy"]], "float32") / 64
    anchors = [0, 0.5, 0.3, 1, 0.5, 0.3, 1, 0.9]

    def graph(offset):
        labels = source(np.array([7], "int32"))
        return source(GREY), *fn.box_encoder(source(boxes), labels, anchors=anchors, offset=offset)

    left, top, *rest = marked_box(preview(tmp_path, lambda: graph(False)))
    assert [left, *rest] == [36, 60, 56]
    assert top < 20  # The label stands above it.
    shown = preview(tmp_path, lambda: graph(True))
    assert differs_by(shown, GREY) == 0
    assert "offset=True" in shown.notes[1]


def test_points(tmp_path):
    shown = preview(tmp_path, given(GREY, np.array([[0.25, 0.5]], "float32")))
    assert np.reshape(marked_box(shown), (2, 2)).mean(axis=0).tolist() == [16, 32]


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64"])
def test_a_mask_tints_its_image(tmp_path, dtype):
    mask = np.zeros((64, 64), dtype)
    mask[20:56, 36:60] = 1
    assert marked_box(preview(tmp_path, given(GREY, mask))) == BOXES["xyxy"]
    assert marked_box(preview(tmp_path, given(mask))) == BOXES["xyxy"]


def test_a_decoded_file_of_class_numbers_is_a_mask(tmp_path):
    mask = np.zeros((64, 64), "uint8")
    mask[20:56, 36:60] = 140
    Image.fromarray(mask).save(tmp_path / "mask.png")

    def graph():
        files, _ = fn.readers.file(files=[str(tmp_path / "mask.png")])
        return source(GREY), fn.decoders.image(files, output_type=types.GRAY)

    assert marked_box(preview(tmp_path, graph)) == BOXES["xyxy"]


def test_two_views_stand_side_by_side(tmp_path):
    shown = preview(tmp_path, given(PHOTO, PHOTO[::-1, :, 0]))
    assert shown.kinds == ["image", "image"]
    assert (shown.pixels[:48, 68:132, 1] == PHOTO[::-1, :, 0]).all()


def test_a_volume_is_cut_through_its_object(tmp_path):
    scan, mask = noise(1, 64, 64, 64), np.zeros((1, 64, 64, 64), "uint8")
    mask[0, 50, 55, 60] = 1
    shown = preview(tmp_path, given(scan, mask))
    for at, plane in enumerate([scan[0, 50], scan[0, :, 55], scan[0, :, :, 60]]):
        assert (shown.pixels[:64, 66 * at :][:, :64, 0] != plane).sum() == 1


def test_a_video_shows_frames_from_first_to_last(tmp_path):
    frames = noise(10, 48, 64, 3)
    shown = preview(tmp_path, given(frames, layout="FHWC"))
    for at, frame in enumerate([0, 3, 6, 9]):
        assert (shown.pixels[:48, 66 * at :][:, :64] == frames[frame]).all()


@pytest.mark.parametrize("layout", ["ft", "tf"])
def test_a_spectrogram_has_time_across_and_high_notes_above(tmp_path, layout):
    time = np.arange(8000)
    sound = np.sin(np.where(time < 4000, 0.25, 0.75) * np.pi * time).astype("float32")
    shown = preview(
        tmp_path,
        lambda: fn.spectrogram(source(sound), window_length=64, window_step=32, layout=layout),
    )
    loudest = shown.pixels[:32, [32, 96]].sum(axis=2).argmax(axis=0)
    assert np.abs(loudest - [24, 8]).max() <= 1
    assert "decibels" in shown.notes[0]


def test_a_spectrogram_s_padding_is_blank(tmp_path):
    whole = np.random.default_rng(0).normal(size=(16, 100))
    samples = [np.where(np.arange(100) < 25, whole, 0), whole]
    shown = preview(tmp_path, lambda: fn.external_source(lambda: samples), "--count=2")
    is_drawn = np.ptp(shown.pixels[:32, :128], axis=(0, 2)) > 20
    assert is_drawn.tolist() == [True] * 32 + [False] * 96


@pytest.mark.parametrize("shape", [(-1,), (-1, 1), (1, -1)])
def test_a_waveform_keeps_a_single_peak(tmp_path, shape):
    sound = np.zeros(50000, "float32")
    sound[[12500, 37500]] = 1, -1
    is_ink = preview(tmp_path, given(sound.reshape(shape))).pixels[:32, :128, 0] < 200
    assert np.abs(np.flatnonzero(is_ink[4]) - 32).max() <= 1
    assert np.abs(np.flatnonzero(is_ink[27]) - 96).max() <= 1


def test_any_output_is_drawn_or_refused_in_words(tmp_path):
    """Any traceback, or any warning from NumPy, is a fault."""
    rng = np.random.default_rng(0)
    kinds = ["image", "mask", "xywh", "points", "spectrogram", "waveform", "label"]
    dtypes = ["bool", "uint8", "int8", "int16", "uint64", "int64", "float16", "float32", "float64"]

    def random_source():
        shape = rng.choice([0, 1, 1, 2, 3, 4, 4, 12, 300], rng.integers(6))
        shape[2:] = np.minimum(shape[2:], 4)
        dtype = np.dtype(rng.choice(dtypes))
        limits = (
            np.finfo(dtype)
            if dtype.kind == "f"
            else np.iinfo("uint8" if dtype.kind == "b" else dtype)
        )
        pool = [0, 1, limits.min, limits.max, *([np.nan, np.inf, 0.5] if dtype.kind == "f" else [])]
        first = rng.choice(
            np.array(pool, dtype)[rng.permutation(len(pool))[: rng.integers(1, 8)]], shape
        )
        first = np.asarray(first)
        second = first[: rng.integers(3)] if first.ndim and rng.random() < 0.3 else first
        return fn.external_source(lambda: [first, second])

    outcomes = set()
    for _ in range(TRIES):
        flags = [f"--as=1={rng.choice(kinds)}"] if rng.random() < 0.5 else []
        first = random_source if rng.random() < 0.5 else lambda: source(GREY[:8, :8])
        result = preview(
            tmp_path,
            lambda f=first: (f(), random_source(), random_source()),
            *flags,
            "--count=2",
            "--size=16",
            status=None,
        )
        outcomes |= set(getattr(result, "kinds", ["refused"]))
        (tmp_path / "sheet.png").unlink(missing_ok=True)
    assert outcomes >= {"image", "mask", "values", "waveform", "spectrogram", "label", "refused"}
