import numpy as np
import pytest
from crop_support import assert_equal, per_sample, round_half_away, run

import stoker
from stoker import fn, types

T = fn.transforms
GIVEN = np.float32([[1, 2, 3], [4, 5, 6]])
POINTS = np.random.default_rng(0).uniform(-5, 5, (2, 37, 2)).astype(np.float32)


def result(graph, sample=GIVEN, layout=None):
    (value,), out_layout = run([sample], layout, graph)
    return value, out_layout


def frames(values):
    return fn.per_frame(per_sample([values]))


def product(*matrices):
    """The last is applied first."""
    return np.linalg.multi_dot([np.vstack([m, [0, 0, 1]]) for m in matrices])[:-1]


FLAT = [
    (T.translation, {"offset": [2, -3]}, [[1, 0, 2], [0, 1, -3]]),
    (T.rotation, {"angle": 90, "center": [1, 2]}, [[0, -1, 3], [1, 0, 1]]),
    (T.rotation, {"angle": -30}, [[0.75**0.5, 0.5, 0], [-0.5, 0.75**0.5, 0]]),
    (T.scale, {"scale": [2, 3], "center": 1}, [[2, 0, -1], [0, 3, -2]]),
    (T.scale, {"scale": 2, "center": [0, 1]}, [[2, 0, 0], [0, 2, -1]]),
    (T.shear, {"shear": [2, 3], "center": [1, 0]}, [[1, 2, 0], [3, 1, -3]]),
    (T.shear, {"angles": [45, -45]}, [[1, 1, 0], [-1, 1, 0]]),
    (T.crop, {"from_start": [0.5, 3], "to_end": 4}, [[8, 0, -4], [0, -2, 6]]),
]


@pytest.mark.parametrize(("make", "arguments", "matrix"), FLAT)
def test_alone_and_on_another_transform(make, arguments, matrix):
    def per_sample_arguments(_):
        return make(**{name: per_sample([value]) for name, value in arguments.items()})

    for graph, expected in [
        (lambda _: make(**arguments), matrix),
        (per_sample_arguments, matrix),
        (lambda x: make(x, **arguments), product(matrix, GIVEN)),
        (lambda x: make(x, reverse_order=True, **arguments), product(GIVEN, matrix)),
    ]:
        actual, layout = result(graph)
        assert (actual.dtype, layout) == (np.float32, "")
        np.testing.assert_allclose(actual, expected, atol=1e-6)


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        (lambda _: T.rotation(angle=120, axis=[2, 2, 2]), np.eye(4)[[2, 0, 1]]),
        (lambda _: T.shear(shear=range(2, 8)), [[1, 2, 3, 0], [4, 1, 5, 0], [6, 7, 1, 0]]),
        (lambda _: T.scale(scale=2, ndim=3), 2 * np.eye(3, 4)),
        (lambda _: T.scale(scale=2), [[2, 0]]),
        (lambda x: T.scale(x, scale=2), 2 * GIVEN),
        (lambda _: T.crop(from_start=3, to_end=-4, absolute=True), [[2, -6]]),
    ],
)
def test_other_dimensions(graph, expected):
    np.testing.assert_allclose(result(graph)[0], expected, atol=1e-6)


def test_combine():
    first, second = FLAT[1][2], FLAT[3][2]
    for reverse, expected in [(False, (second, first, GIVEN)), (True, (GIVEN, first, second))]:

        def graph(x, reverse=reverse):
            return T.combine(x, per_sample([first]), per_sample([second]), reverse_order=reverse)

        np.testing.assert_array_equal(result(graph)[0], product(*expected))


def test_a_sequence_among_the_inputs_or_arguments_gives_one():
    shifts = [[1, 2], [3, 4], [5, 6]]
    expected = [product(np.column_stack([np.eye(2), shift]), GIVEN) for shift in shifts]
    for graph in [
        lambda x: T.translation(x, offset=frames(shifts)),
        lambda x: T.translation(frames([GIVEN]), offset=frames(shifts)),
        lambda x: T.combine(x, T.translation(offset=frames(shifts))),
    ]:
        actual, layout = result(graph)
        np.testing.assert_array_equal(actual, expected)
        assert layout == "F**"
    assert result(lambda _: T.rotation(angle=frames([])))[0].shape == (0, 2, 3)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({}, POINTS),
        ({"MT": GIVEN}, POINTS @ GIVEN[:, :2].T + GIVEN[:, 2]),
        ({"MT": [1, 2, 3]}, POINTS @ [[1], [2]] + 3),
        ({"M": GIVEN.T, "T": 1}, POINTS @ GIVEN + 1),
        ({"M": 3, "T": [1, 2]}, POINTS * 3 + [1, 2]),
        ({"MT": 3}, POINTS * 3),
    ],
)
def test_coord_transform(arguments, expected):
    for given in [lambda value: value, lambda value: per_sample([value])]:

        def graph(x, given=given):
            return fn.coord_transform(x, **{name: given(v) for name, v in arguments.items()})

        actual, layout = result(graph, POINTS, "ABC")
        np.testing.assert_allclose(actual, expected, atol=1e-5)
        assert (actual.shape, layout) == (expected.shape, "ABC")


def test_coord_transform_rounds_and_saturates():
    pixels = np.arange(255, dtype=np.uint8).reshape(-1, 3)
    actual, _ = result(lambda x: fn.coord_transform(x, M=1.5, T=-9, dtype=types.UINT8), pixels)
    assert_equal([actual], [round_half_away(pixels * 1.5 - 9).clip(0, 255).astype(np.uint8)])


def test_coord_transform_for_each_frame():
    def graph(x):
        return fn.coord_transform(x, M=frames([2, -1]))

    assert_equal(result(graph, POINTS, "FNX")[0], [POINTS[0] * 2, -POINTS[1]])
    actual, layout = result(graph, POINTS[0], "NX")
    assert_equal(actual, [POINTS[0] * 2, -POINTS[0]])
    assert layout == "FNX"


def test_coord_flip_ignores_spare_letters():
    actual, _ = run([np.float32([[0.25, 3]])], None, lambda x: fn.coord_flip(x, layout="xyz"))
    assert actual[0].tolist() == [[0.75, 3]]


def test_coord_flip():
    points = np.float32([[0.25, np.nan, 3], [1, 2, 4]])

    def graph(x):
        flips = {"flip_y": 1, "flip_z": per_sample([1, 0], np.int32)}
        return fn.coord_flip(x, layout="xzy", center_y=per_sample([2, 5]), **flips)

    expected = [[[0.75, np.nan, 1], [0, -1, 0]], [[0.75, np.nan, 7], [0, 2, 6]]]
    assert_equal(run([points] * 2, None, graph)[0], np.float32(expected))


def test_no_points():
    none = np.zeros((0, 2), np.float32)
    assert result(fn.coord_flip, none)[0].shape == (0, 2)
    assert result(lambda x: fn.coord_transform(x, M=GIVEN.T), none)[0].shape == (0, 3)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (lambda x: T.translation(x, offset=[1, 2, 3]), "of 2 dimensions with one of 3"),
        (lambda x: T.translation(offset=[1] * 7), "from 1 to 6"),
        (lambda x: T.translation(x[:, :2], offset=[1, 2]), r"shape \(n, n \+ 1\)"),
        (lambda x: T.translation(offset=per_sample([[np.nan, 0]])), "must be finite"),
        (lambda x: T.rotation(angle=1, center=[1, 2, 3]), "'center' must have"),
        (lambda x: T.rotation(angle=1, axis=[1, 2]), "'axis' must be three"),
        (lambda x: T.scale(x, scale=3e38), "float32 cannot hold"),
        (lambda x: T.shear(), "exactly one"),
        (lambda x: T.shear(shear=[1, 2, 3]), "2 values"),
        (lambda x: T.shear(angles=[91, 0]), "-90 to 90"),
        (lambda x: T.crop(from_start=[0, 1]), "must not be empty"),
        (lambda x: T.rotation(angle=frames([1, 2]), center=frames([[1, 2]] * 3)), "3 frames"),
        (lambda x: fn.coord_transform(x, MT=GIVEN), "needs 4 columns"),
        (lambda x: fn.coord_transform(x, MT=1, T=1), "leave out"),
        (lambda x: fn.coord_transform(x, T=[1, 2]), "'T' must have"),
        (lambda x: fn.coord_transform(x, M=[1] * 21), "from 1 to 6 rows"),
        (lambda x: fn.coord_transform(per_sample([np.ones((2, 7))])), "from 1 to 6 coordinates"),
        (lambda x: fn.coord_flip(x, layout="xy"), "have 3 coordinates"),
        (lambda x: fn.coord_flip(x, layout="xyx"), "once"),
        (lambda x: fn.coord_flip(per_sample([[[1, 2]]], np.int32)), "must be float32"),
    ],
)
def test_errors(graph, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        result(graph)
