import itertools

import numpy as np
import pytest
from crop_support import (
    LAYOUTS,
    assert_equal,
    assert_regions_match_whole,
    images,
    per_sample,
    round_half_away,
    run,
)
from PIL import Image

import stoker
from stoker import fn, types

MATRIX = np.array([[0.9, 0.2, -1.3], [-0.15, 1.1, 0.4]], np.float32)
VOLUME_MATRIX = np.array([[1, 0.2, 0.1, -1.3], [0.1, 0.8, 0, 2], [0, -0.1, 1.1, 0.33]], np.float32)
NEAREST = {"interp_type": types.INTERP_NN}


def reference_warp(sample, layout, matrix, size=None, fill=None, nearest=False):
    """In float64, from the definition."""
    rank = len(matrix)
    axes = [layout.index(axis) for axis in "DHW"[-rank:]]
    source = np.moveaxis(sample, axes, range(rank)).astype(np.float64)
    centres = np.indices(size or source.shape[:rank])[::-1] + 0.5
    points = (np.moveaxis(centres, 0, -1) @ matrix[:, :-1].T + matrix[:, -1])[..., ::-1]
    points = np.floor(points) if nearest else points - 0.5
    last = np.array(source.shape[:rank]) - 1
    others = (..., *[None] * (source.ndim - rank))
    result = 0
    for corner in itertools.product([0, 1], repeat=rank):
        index = np.floor(points).astype(int) + corner
        values = source[tuple(np.moveaxis(np.clip(index, 0, last), -1, 0))]
        if fill is not None:
            values = np.where(((index < 0) | (index > last)).any(-1)[others], fill, values)
        result = result + values * (1 - np.abs(points - index)).prod(-1)[others]
    return np.moveaxis(result, range(rank), axes)


def assert_close(actual, expected, tolerance=1e-4):
    for got, wanted in zip(actual, expected, strict=True):
        assert got.shape == wanted.shape
        np.testing.assert_allclose(got, wanted, rtol=0, atol=tolerance)


def frames(values):
    return fn.per_frame(per_sample([values]))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("fill", [None, 200])
def test_every_layout(layout, fill):
    samples = images(layout, np.float32)
    matrix = VOLUME_MATRIX if "D" in layout else MATRIX
    actual, out_layout = run(
        samples, layout, lambda x: fn.warp_affine(x, matrix=matrix, fill_value=fill)
    )
    assert_close(actual, [reference_warp(s, layout, matrix, fill=fill) for s in samples])
    assert out_layout == layout


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.uint16, np.int32, np.float16, np.float64])
@pytest.mark.parametrize("channels", [1, 3, 6])
def test_every_dtype_is_rounded_once(dtype, channels):
    samples = images("HWC", dtype, channels)
    expected = [reference_warp(s, "HWC", MATRIX, (13, 70), 9) for s in samples]
    arguments = {"matrix": MATRIX.ravel().tolist(), "size": [12.5, 70.2], "fill_value": 9}
    actual, _ = run(samples, "HWC", lambda x: fn.warp_affine(x, **arguments))
    assert actual[0].dtype == dtype
    assert_close(actual, expected, 0.5001 if np.issubdtype(dtype, np.integer) else 0.032)
    floats, _ = run(samples, "HWC", lambda x: fn.warp_affine(x, dtype=types.FLOAT, **arguments))
    assert_close(floats, expected)


def test_agrees_with_pillow():
    (sample,) = images("HWC", count=1)
    matrix = (0.7, 0.1, 1.2, 0.05, 0.6, 1.1)
    size = sample.shape[1::-1]
    expected = Image.fromarray(sample).transform(size, Image.AFFINE, matrix, Image.BILINEAR)
    assert_close(
        run([sample], "HWC", lambda x: fn.warp_affine(x, matrix=matrix))[0], [np.array(expected)], 1
    )


def test_nearest_pixels_keep_every_bit():
    samples = [s + 2**60 for s in images("HWC", np.int64)]
    actual, _ = run(samples, "HWC", lambda x: fn.warp_affine(x, matrix=MATRIX, **NEAREST))
    expected = [reference_warp(s - 2**60, "HWC", MATRIX, nearest=True) for s in samples]
    assert_equal(actual, [e.astype(np.int64) + 2**60 for e in expected])


@pytest.mark.parametrize(("interp", "outside"), [(types.INTERP_LINEAR, 0), (types.INTERP_NN, -1.5)])
def test_a_blended_fill_value_is_one_of_the_input(interp, outside):
    arguments = {"fill_value": -1.5, "interp_type": interp, "dtype": types.FLOAT}
    shift = [1, 0, -1, 0, 1, 0]
    samples = [np.uint8([[7, 8]])]
    actual, _ = run(samples, "HW", lambda x: fn.warp_affine(x, matrix=shift, **arguments))
    assert actual[0].tolist() == [[outside, 7]]


def test_halves_round_up():
    samples = images("HWC")
    shift = np.float32([[1, 0, 0.5], [0, 1, 0]])
    expected = [round_half_away(reference_warp(s, "HWC", shift)).astype(np.uint8) for s in samples]
    assert_equal(run(samples, "HWC", lambda x: fn.warp_affine(x, matrix=shift))[0], expected)


@pytest.mark.parametrize(("layout", "matrix"), [("HWC", MATRIX), ("DHWC", VOLUME_MATRIX)])
def test_a_forward_matrix_as_second_input(layout, matrix):
    samples = images(layout, np.float32, count=2)
    matrices = [matrix, matrix[::-1]]
    actual, _ = run(
        samples, layout, lambda x: fn.warp_affine(x, per_sample(matrices), inverse_map=False)
    )
    last_row = np.eye(len(matrix) + 1)[-1]
    inverses = [np.linalg.inv(np.vstack([m, last_row]))[:-1] for m in matrices]
    assert_close(
        actual, [reference_warp(s, layout, m) for s, m in zip(samples, inverses, strict=True)]
    )


@pytest.mark.parametrize("layout", ["FHWC", "FCHW"])
def test_a_matrix_for_each_frame(layout):
    (video,) = images(layout, np.float32, count=1)
    matrices = [MATRIX + np.float32(0.05 * index) for index in range(len(video))]

    def graph(x):
        return fn.warp_affine(x, frames(matrices), fill_value=0)

    expected = [
        reference_warp(f, layout[1:], m, fill=0) for f, m in zip(video, matrices, strict=True)
    ]
    assert_close(run([video], layout, graph)[0][0], expected)
    whole = run([video], layout, graph)[0][0]
    assert_equal(
        run([video], layout, lambda x: graph(x)[1:, 1:3, 2:, 1:])[0], [whole[1:, 1:3, 2:, 1:]]
    )


@pytest.mark.parametrize("layout", ["HWC", "CHW", "DHWC"])
@pytest.mark.parametrize("arguments", [{}, {"fill_value": 3}, NEAREST])
def test_regions_match_the_whole(layout, arguments):
    def turn(x):
        return fn.rotate(fn.flip(x), angle=33, axis=[1, 2, 5], **arguments)

    assert_regions_match_whole(images(layout), layout, turn)


def test_a_large_image_is_warped_in_blocks():
    image = np.random.default_rng(0).uniform(0, 1, (500, 600)).astype(np.float32)
    actual, _ = run([image], "HW", lambda x: fn.warp_affine(x, matrix=MATRIX, fill_value=0))
    assert_close(actual, [reference_warp(image, "HW", MATRIX, fill=0)], 1e-6)


@pytest.mark.parametrize("quarters", [-1, 0, 1, 2, 7])
def test_quarter_turns_are_exact(quarters):
    samples = images("HWC", np.float64)
    samples[0][2, 3] = np.nan
    actual, _ = run(samples, "HWC", lambda x: fn.rotate(x, angle=90 * quarters))
    assert_equal(actual, [np.rot90(s, quarters) for s in samples])


@pytest.mark.parametrize(
    ("axis", "plane"), [([0, 0, 2], (2, 1)), ([1, 0, 0], (1, 0)), ([0, -1, 0], (2, 0))]
)
def test_volumes_turn_by_the_right_hand_rule(axis, plane):
    samples = images("DHWC")
    actual, _ = run(samples, "DHWC", lambda x: fn.rotate(x, angle=90, axis=axis))
    assert_equal(actual, [np.rot90(s, 1, plane) for s in samples])


@pytest.mark.parametrize(
    ("arguments", "size"),
    [({}, (21, 24)), ({"keep_size": True}, (11, 20)), ({"size": 7, "keep_size": True}, (7, 7))],
)
def test_rotation_is_about_the_centre_of_the_canvas(arguments, size):
    image = np.random.default_rng(0).uniform(0, 1, (11, 20, 2)).astype(np.float32)
    turn = np.array([[np.sqrt(0.75), -0.5], [0.5, np.sqrt(0.75)]])
    matrix = np.column_stack([turn, [10, 5.5] - turn @ size[::-1] / 2])
    actual, _ = run([image], "HWC", lambda x: fn.rotate(x, angle=30, fill_value=0, **arguments))
    assert_close(actual, [reference_warp(image, "HWC", matrix, size, 0)])


def test_a_size_is_rounded_down_only_if_it_is_a_node():
    samples = images("HW", count=1)
    (constant,), _ = run(samples, "HW", lambda x: fn.rotate(x, angle=9, size=[6.7, 8.2]))
    (node,), _ = run(samples, "HW", lambda x: fn.rotate(x, angle=9, size=per_sample([[6.7, 8.2]])))
    assert (constant.shape, node.shape) == ((7, 8), (6, 8))


def test_a_blended_fill_value_is_one_of_the_output():
    arguments = {"matrix": [1, 0, -0.5, 0, 1, 0], "fill_value": -300, "dtype": types.UINT8}
    (actual,), _ = run([np.float32([[100, 20]])], "HW", lambda x: fn.warp_affine(x, **arguments))
    assert actual.tolist() == [[50, 60]]


def test_an_empty_matrix_argument_is_none():
    samples = images("HW")
    actual, _ = run(samples, "HW", lambda x: fn.warp_affine(x, np.eye(2, 3), matrix=[]))
    assert_equal(actual, samples)


def test_the_canvas_holds_every_frame():
    video = np.ones((2, 4, 10, 1), np.uint8)
    (actual,), _ = run([video], "FHWC", lambda x: fn.rotate(x, angle=frames([0, 90]), fill_value=0))
    assert actual.shape == (2, 10, 10, 1)
    assert actual[0, 3:7].all()
    assert actual[1, :, 3:7].all()
    assert actual.sum() == video.sum()


def test_empty_and_one_pixel_images():
    empty = [np.zeros(shape, np.uint8) for shape in [(0, 4, 3), (4, 0, 3), (4, 4, 0)]]
    assert_equal(run(empty, "HWC", lambda x: fn.rotate(x, angle=20))[0], empty)
    for fill in [None, 5]:
        actual, _ = run(
            empty[:1], "HWC", lambda x, f=fill: fn.rotate(x, angle=20, size=2, fill_value=f)
        )
        assert_equal(actual, [np.full((2, 2, 3), fill or 0, np.uint8)])
    pixel = np.uint8([[[1, 2, 3]]])
    actual, _ = run([pixel], "HWC", lambda x: fn.rotate(x, angle=20))
    assert_equal(actual, [np.tile(pixel, (3, 3, 1))])


def test_far_positions_give_the_border():
    samples = images("HWC")
    matrix = [1, 0, 5e8, 0, 1, -5e8]
    actual, _ = run(samples, "HWC", lambda x: fn.warp_affine(x, matrix=matrix))
    assert_equal(actual, [np.broadcast_to(s[0, -1], s.shape) for s in samples])


@pytest.mark.parametrize(
    ("layout", "graph", "message"),
    [
        ("HWC", fn.warp_affine, "exactly one way"),
        ("HWC", lambda x: fn.warp_affine(x, matrix=VOLUME_MATRIX), r"shape \(2, 3\)"),
        ("DHWC", lambda x: fn.warp_affine(x, per_sample([MATRIX])), r"shape \(3, 4\)"),
        ("HWC", lambda x: fn.warp_affine(x, matrix=[np.nan] * 6), "must be finite"),
        ("HWC", lambda x: fn.warp_affine(x, matrix=[1e30] * 6), "the limit is"),
        (
            "HWC",
            lambda x: fn.warp_affine(x, matrix=[1, 2, 0, 2, 4, 0], inverse_map=False),
            "singular",
        ),
        ("HWC", lambda x: fn.warp_affine(x, frames([MATRIX] * 2)), "no sequence"),
        ("FHWC", lambda x: fn.rotate(x, angle=frames([1] * 9)), "9 frames"),
        ("HCW", lambda x: fn.rotate(x, angle=1), "must end in HW"),
        ("DHWC", lambda x: fn.rotate(x, angle=1), "give 'axis'"),
        ("DHWC", lambda x: fn.rotate(x, angle=1, axis=[0, 0, 0]), "not all zero"),
        ("HWC", lambda x: fn.rotate(x, angle=per_sample([np.inf])), "must be finite"),
        ("HWC", lambda x: fn.rotate(x, angle=1, size=[4, 4, 3]), "without channels"),
        ("HWC", lambda x: fn.rotate(x, angle=1, size=per_sample([[np.nan, 4]])), "from 0 to"),
        ("HWC", lambda x: fn.rotate(x, angle=1, size=1e6), "smaller 'size'"),
        ("HWC", lambda x: fn.rotate(x, angle=1, interp_type=types.INTERP_CUBIC), "or linear"),
    ],
)
def test_errors(layout, graph, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        run(images(layout, count=1), layout, graph)
