import numpy as np
import pytest
from copy_support import DTYPES, assert_same, noise, random_shape

import stoker
from stoker import fn


def join(operator, inputs, layouts=None, **arguments):
    """`inputs` has a list of samples for each of the operator's inputs."""

    @stoker.pipeline_def(batch_size=len(inputs[0]), num_threads=2)
    def pipeline():
        nodes = [
            fn.external_source([samples], layout=layout)
            for samples, layout in zip(inputs, layouts or [None] * len(inputs), strict=True)
        ]
        return operator(*nodes, **arguments)

    (batch,) = pipeline().run()
    return [np.array(sample) for sample in batch], batch.layout()


@pytest.mark.parametrize("rank", range(1, 9))
def test_cat_equals_numpy(rank):
    rng = np.random.default_rng(rank)
    for axis in range(-rank, rank):
        dtype = rng.choice(DTYPES)
        shapes = [list(random_shape(rng, rank)) for _ in range(4)]
        inputs = [[] for _ in range(rng.integers(1, 6))]
        for samples in inputs:
            for shape in shapes:
                shape[axis] = rng.integers(0, 5)
                samples.append(noise(rng, shape, dtype))
        actual, _ = join(fn.cat, inputs, axis=axis)
        assert_same(actual, [np.concatenate(parts, axis) for parts in zip(*inputs, strict=True)])


@pytest.mark.parametrize("rank", range(8))
def test_stack_equals_numpy(rank):
    rng = np.random.default_rng(rank)
    for axis in range(-rank - 1, rank + 1):
        dtype = rng.choice(DTYPES)
        shapes = [random_shape(rng, rank) for _ in range(4)]
        inputs = [[noise(rng, s, dtype) for s in shapes] for _ in range(rng.integers(1, 12))]
        actual, _ = join(fn.stack, inputs, axis=axis)
        assert_same(actual, [np.stack(parts, axis) for parts in zip(*inputs, strict=True)])


@pytest.mark.parametrize("axis", range(-4, 4))
def test_channels_last_memory_is_joined_as_it_lies(axis):
    part = noise(np.random.default_rng(0), (2, 5, 6, 3), "int16").transpose(0, 3, 1, 2)
    assert_same(
        [np.asarray(stoker.eager.cat(part, part, axis=axis))], [np.concatenate([part, part], axis)]
    )


@pytest.mark.parametrize("axis", range(3))
def test_a_sample_that_is_shared_between_threads(axis):
    rng = np.random.default_rng(0)
    parts = [noise(rng, (1031, 1100, 2), "uint8") for _ in range(2)]
    actual, _ = join(fn.cat, [[part] for part in parts], axis=axis)
    assert_same(actual, [np.concatenate(parts, axis)])


@pytest.mark.parametrize(
    ("operator", "layouts", "arguments", "shape", "layout"),
    [
        (fn.cat, ["HW", "HW"], {}, (4, 3), "HW"),
        (fn.cat, [None, "HW"], {"axis_name": "W"}, (2, 6), "HW"),
        (fn.cat, ["ab", "HW"], {"axis": 1}, (2, 6), "ab"),
        (fn.stack, ["HW", "HW"], {}, (2, 2, 3), ""),
        (fn.stack, ["HW", None], {"axis": -1, "axis_name": "C"}, (2, 3, 2), "HWC"),
    ],
)
def test_layouts(operator, layouts, arguments, shape, layout):
    (actual,), names = join(operator, [[np.zeros((2, 3))]] * 2, layouts, **arguments)
    assert (actual.shape, names) == (shape, layout)


@pytest.mark.parametrize(
    ("operator", "other", "layouts", "arguments", "message"),
    [
        (fn.cat, np.zeros((2, 4)), None, {}, "axis 1, input 0 has the extent 3 and input 1 has 4"),
        (
            fn.stack,
            np.zeros((1, 3)),
            None,
            {},
            "axis 0, input 0 has the extent 2 and input 1 has 1",
        ),
        (fn.cat, np.zeros(3), None, {}, "input 0 has 2 axes and input 1 has 1"),
        (fn.cat, np.zeros((2, 3), "uint8"), None, {}, "input 0 is float64 and input 1 is uint8"),
        (fn.cat, None, None, {"axis": 2}, "axis 2 is out of range"),
        (fn.stack, None, None, {"axis": -4}, "axis -4 is out of range"),
        (fn.cat, None, None, {"axis": 0, "axis_name": "H"}, "not both"),
        (fn.cat, None, ["HW", "HW"], {"axis_name": "C"}, 'not in the inputs\' layout "HW"'),
        (fn.cat, None, ["HW", "WH"], {"axis_name": "H"}, 'layouts "HW" and "WH"'),
        (fn.stack, None, None, {"axis_name": "C"}, "no layout"),
        (fn.stack, None, None, {"axis_name": "AB"}, "one letter"),
    ],
)
def test_bad_input(operator, other, layouts, arguments, message):
    first = np.zeros((2, 3))
    with pytest.raises(stoker.ArgumentError, match=message):
        join(operator, [[first], [first if other is None else other]], layouts, **arguments)


def test_ragged_samples_are_checked_one_by_one():
    rows = [np.zeros((1, 2)), np.zeros((1, 3))]
    with pytest.raises(stoker.ArgumentError, match=r"sample 1 .* extent 3 and input 1 has 2"):
        join(fn.cat, [rows, [rows[0], rows[0]]])


def test_limits_on_the_rank():
    with pytest.raises(stoker.ArgumentError, match="use 'stack'"):
        join(fn.cat, [[np.zeros(())]])
    with pytest.raises(stoker.ArgumentError, match="9 axes, but at most 8"):
        join(fn.stack, [[np.zeros((1,) * 8)]])
