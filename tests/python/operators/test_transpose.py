import itertools

import numpy as np
import pytest
from copy_support import DTYPES, assert_same, noise, random_shape
from crop_support import images, run

import stoker
from stoker import fn


@pytest.mark.parametrize("rank", range(9))
def test_equals_numpy(rank):
    rng = np.random.default_rng(rank)
    if rank <= 5:
        perms = list(itertools.permutations(range(rank)))
    else:
        perms = [rng.permutation(rank).tolist() for _ in range(20)]
    for perm in perms:
        dtype = rng.choice(DTYPES)
        samples = [noise(rng, random_shape(rng, rank), dtype) for _ in range(4)]
        actual, _ = run(samples, None, lambda x, perm=perm: fn.transpose(x, perm=perm))
        assert_same(actual, [sample.transpose(perm) for sample in samples], perm)


@pytest.mark.parametrize(
    ("arguments", "perm", "layout"),
    [
        ({}, (2, 1, 0), "CWH"),
        ({"perm": [-1, 0, 1]}, (2, 0, 1), "CHW"),
        ({"perm": [2, 0, 1], "transpose_layout": False}, (2, 0, 1), "HWC"),
        ({"perm": [1, 0, 2], "output_layout": "xyz"}, (1, 0, 2), "xyz"),
    ],
)
def test_layouts(arguments, perm, layout):
    samples = images("HWC")
    actual, names = run(samples, "HWC", lambda x: fn.transpose(x, **arguments))
    assert names == layout
    assert_same(actual, [sample.transpose(perm) for sample in samples])


def test_a_part_of_the_output_can_be_computed_alone():
    samples = images("HWC")
    actual, _ = run(samples, "HWC", lambda x: fn.transpose(fn.copy(x), perm=[2, 0, 1])[1:, 2:7, 3])
    assert_same(actual, [sample.transpose(2, 0, 1)[1:, 2:7, 3] for sample in samples])


@pytest.mark.parametrize("perm", [(0, 1, 2), (2, 0, 1), (1, 0, 2), (2, 1, 0)])
def test_a_sample_that_is_shared_between_threads(perm):
    sample = noise(np.random.default_rng(0), (1031, 1201, 3), "uint8")
    actual, _ = run([sample], None, lambda x: fn.transpose(x, perm=perm))
    assert_same(actual, [sample.transpose(perm)])


@pytest.mark.parametrize("dtype", DTYPES)
def test_copy_keeps_bits_and_layout(dtype):
    rng = np.random.default_rng(0)
    for rank in range(9):
        samples = [noise(rng, random_shape(rng, rank), dtype) for _ in range(3)]
        actual, layout = run(samples, "abcdefgh"[:rank] or None, fn.copy)
        assert layout == "abcdefgh"[:rank]
        assert_same(actual, samples)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"perm": [0, 1, -2]}, r"axis 1 is repeated in \[0, 1, -2\]"),
        ({"perm": [0, 1, 3]}, "axis 3 is out of range"),
        ({"perm": [1, 0]}, r"'perm' is \[1, 0\], but the input has 3 axes"),
        ({"perm": list(range(20))}, "20 axes, but at most 8"),
        ({"output_layout": "HW"}, '"HW"'),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        run(images("HWC"), "HWC", lambda x: fn.transpose(x, **arguments))
