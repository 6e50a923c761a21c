import itertools

import numpy as np
import pytest
from copy_support import DTYPES, assert_same, noise, random_shape
from crop_support import images, per_sample, run

import stoker
from stoker import fn, newaxis, types


def random_key(rng, shapes):
    def bound():
        return None if rng.random() < 0.6 else int(rng.integers(-12, 12))

    key = []
    for extent in np.min(shapes, axis=0).tolist():
        if extent > 0 and rng.random() < 0.3:
            key.append(int(rng.integers(-extent, extent)))
        else:
            key.append(slice(bound(), bound(), [None, 1, -1, 2, -2, 3, -7][rng.integers(7)]))
    first, last = sorted(rng.integers(0, len(key) + 1, 2))
    key = [key, key[:last], [*key[:first], ..., *key[last:]]][rng.integers(3)]
    if len(shapes[0]) < 8 and rng.random() < 0.4:
        key.insert(rng.integers(len(key) + 1), None)
    return tuple(key)


@pytest.mark.parametrize("rank", range(9))
def test_equals_numpy_alone_and_by_region(rank):
    rng = np.random.default_rng(rank)
    for _ in range(25):
        dtype = rng.choice(DTYPES)
        samples = [noise(rng, random_shape(rng, rank), dtype) for _ in range(3)]
        key = random_key(rng, [sample.shape for sample in samples])
        once = [np.asarray(sample[key]) for sample in samples]
        assert_same(run(samples, None, lambda x, a=key: x[a])[0], once, key)

        again = random_key(rng, [sample.shape for sample in once])
        twice, _ = run(samples, None, lambda x, a=key, b=again: x[a][b])
        assert_same(twice, [np.asarray(sample[again]) for sample in once], (key, again))


def test_every_range_given_by_nodes():
    bounds = [-(2**63), *range(-6, 7), 2**63 - 1]
    cases = list(itertools.product(bounds, bounds, [-(2**63), -3, -1, 1, 2, 2**63 - 1]))
    row = np.arange(5)

    def graph(x):
        start, stop, step = (per_sample(column, np.int64) for column in zip(*cases, strict=True))
        return x[start:stop:step]

    actual, _ = run([row] * len(cases), None, graph)
    assert [a.tolist() for a in actual] == [row.tolist()[slice(*case)] for case in cases]


@pytest.mark.parametrize("dtype", ["uint8", "int32", "uint64"])
def test_indices_given_by_nodes(dtype):
    samples = images("HWC")
    actual, _ = run(samples, "HWC", lambda x: x[::-1, per_sample([3, 0, 7], dtype)])
    assert_same(actual, [s[::-1, i] for s, i in zip(samples, [3, 0, 7], strict=True)])


def test_other_kinds_of_integer():
    samples = images("HWC")
    key = (np.int8(2), slice(-(10**30), 10**30, types.Constant(2)), np.array(1))
    assert_same(run(samples, "HWC", lambda x: x[key])[0], [s[2, ::2, 1] for s in samples])


@pytest.mark.parametrize(
    ("layout", "key", "expected"),
    [
        ("HWC", np.s_[1], "WC"),
        ("HWC", np.s_[1:, 2, ::-1], "HC"),
        ("HWC", np.s_[..., 0, newaxis("C")], "HWC"),
        ("HWC", np.s_[newaxis("F"), :, newaxis(":")], "FH:WC"),
        ("HWC", np.s_[newaxis], ""),
        ("HWC", np.s_[newaxis("F"), None], ""),
        (None, np.s_[0, 0, 0, newaxis("N")], "N"),
    ],
)
def test_layouts(layout, key, expected):
    assert run(images("HWC"), layout, lambda x: x[key])[1] == expected


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (lambda x: x[[0, 1]], "lists and arrays of indices are not supported"),
        (lambda x: x[:, np.array([0])], "lists and arrays of indices are not supported"),
        (lambda x: x[1.0], "1.0, of type float"),
        (lambda x: x[:2.5], "2.5, of type float"),
        (lambda x: x[True], "True, of type bool"),
        (lambda x: x["H"], "of type str"),
        (lambda x: x[0, :, 0], "too many indices: the subscript has 3, but the input has 2 axes"),
        (lambda x: x[..., 0, ...], "one ellipsis"),
        (lambda x: x[::0], "step is 0"),
        (lambda x: x[:: per_sample([1, 0], "int32")], "sample 1 .* step is 0"),
        (lambda x: x[2], "index 2 is out of range for axis 0, whose extent is 2"),
        (lambda x: x[:, -4], "sample 1 .* index -4 is out of range for axis 1, whose extent is 3"),
        (lambda x: x[per_sample([0, 2**64 - 1], "uint64")], "out of range for axis 0"),
        (lambda x: x[10**30], "out of range"),
        (lambda x: x[per_sample([0, 1])], "must be an integer, but is float32"),
        (lambda x: x[per_sample([[0], [1]], "int32")], "must be a scalar"),
        (lambda x: x[(None,) * 20], "22 axes, but at most 8"),
        (lambda x: x[newaxis("AB")], "one letter"),
        (lambda x: x[newaxis("C")], "no layout"),
    ],
)
def test_bad_subscripts(graph, message):
    with pytest.raises(stoker.ArgumentError, match=rf"subscript \(.*test_subscript.py.*{message}"):
        run([np.zeros((2, 4)), np.zeros((2, 3))], None, graph)


def test_a_constant_is_checked_at_the_line_that_indexes_it():
    with pytest.raises(stoker.ArgumentError, match="index 3 is out of range"):
        fn.constant(value=[1, 2, 3])[3]
