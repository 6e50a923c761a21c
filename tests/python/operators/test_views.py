import io

import numpy as np
import pytest
from crop_support import assert_equal, per_sample, run
from PIL import Image
from support import build

from stoker import ArgumentError, DataError, eager, fn, types

SAMPLES = [np.arange(rows * 12, dtype="uint8").reshape(rows, 6, 2) for rows in (4, 10)]


@pytest.mark.parametrize(
    ("arguments", "shape", "layout"),
    [
        ({"layout": "ABC"}, (-1, 6, 2), "ABC"),
        ({"layout": ""}, (-1, 6, 2), ""),
        ({"shape": [-1, 3], "layout": "PC"}, (-1, 3), "PC"),
        ({"shape": [2, -1, 2]}, (2, -1, 2), "HWC"),
        ({"rel_shape": [0.5, -1]}, (-1, 24), ""),
        ({"rel_shape": [1, 1, 1, -1]}, (-1, 6, 2, 1), ""),
        ({"src_dims": [2, -1, 1, 0]}, (2, 1, 6, -1), ""),
        ({"src_dims": [0, 1, -1], "rel_shape": [1, 0.5, 4]}, (-1, 3, 4), "HWC"),
    ],
)
def test_reshape(arguments, shape, layout):
    actual, out_layout = run(SAMPLES, "HWC", lambda x: fn.reshape(x, **arguments))
    assert_equal(actual, [sample.reshape(shape) for sample in SAMPLES])
    assert out_layout == layout


def test_the_shape_may_come_from_a_node():
    shapes = [[8, -1], [3, 40]]
    expected = [sample.reshape(shape) for sample, shape in zip(SAMPLES, shapes, strict=True)]
    for graph in (
        lambda x: fn.reshape(x, per_sample(shapes, "int64")),
        lambda x: fn.reshape(x, shape=per_sample(shapes, "int32")),
        lambda x: fn.reshape(x, rel_shape=per_sample([[2, -1], [0.3, -1]])),
    ):
        assert_equal(run(SAMPLES, "", graph)[0], expected)


def test_scalars_and_empty_samples():
    assert eager.reshape(np.ones((1, 1)), shape=[]).shape == ()
    assert eager.reshape(np.ones((0, 3)), shape=[5, -1]).shape == (5, 0)
    assert eager.squeeze(np.ones((0, 3)), axes=1).shape == (0,)
    assert eager.expand_dims(np.array(2.0), axes=0).tolist() == [2]


@pytest.mark.parametrize("offset", range(4))
def test_reinterpret_copies_only_what_is_misaligned(offset):
    data = np.arange(8, dtype="int32").view("uint8")[offset : offset + 24].reshape(2, 12)
    actual = eager.reinterpret(data, dtype=types.INT32)
    assert_equal([actual], [data.copy().view("int32")])
    assert actual.flags.aligned
    assert np.shares_memory(actual, data) == (offset == 0)


def test_reinterpret_with_a_shape():
    actual, _ = run(SAMPLES, "", lambda x: fn.reinterpret(x, dtype=types.UINT64, shape=[-1, 3]))
    assert_equal(actual, [sample.ravel().view("uint64").reshape(-1, 3) for sample in SAMPLES])


def test_expand_dims_and_squeeze_keep_track_of_names():
    def expand(x):
        return fn.expand_dims(x, axes=[-1, 0], new_axis_names="AB")

    actual, layout = run(SAMPLES, "HWC", expand)
    assert_equal(actual, [sample[None, ..., None] for sample in SAMPLES])
    assert layout == "BHWCA"
    for arguments in ({"axis_names": "B"}, {"axes": -5}):
        actual, layout = run(SAMPLES, "HWC", lambda x, a=arguments: fn.squeeze(expand(x), **a))
        assert_equal(actual, [sample[..., None] for sample in SAMPLES])
        assert layout == "HWCA"
    assert run(SAMPLES, "HWC", lambda x: fn.expand_dims(x, axes=1))[1] == ""


def test_a_chain_of_views_shares_its_inputs_memory():
    def graph():
        x = fn.external_source(lambda: SAMPLES, no_copy=True)
        return fn.squeeze(fn.expand_dims(fn.reshape(x, shape=-1), axes=0), axes=0)

    (batch,) = build(graph).run()
    assert all(map(np.shares_memory, map(np.asarray, batch), SAMPLES))


def test_shapes():
    assert_equal(run(SAMPLES, "", fn.shapes)[0], [np.int64(s.shape) for s in SAMPLES])
    actual, _ = run(SAMPLES, "", lambda x: x.shape(dtype=types.FLOAT))
    assert_equal(actual, [np.float32(s.shape) for s in SAMPLES])
    assert eager.shapes(np.array(1)).shape == (0,)


def test_asking_for_the_shape_or_dtype_computes_no_element():
    file = io.BytesIO()
    pixels = np.random.default_rng(0).integers(0, 256, (40, 50, 3), dtype="uint8")
    Image.fromarray(pixels).save(file, "JPEG")
    cut_short = [np.frombuffer(file.getvalue()[:-500], "uint8")]
    with pytest.raises(DataError):
        run(cut_short, "", fn.decoders.image)

    def graph(x):
        image = fn.decoders.image(x)
        return fn.cast_like(image.shape() + fn.zeros_like(image).shape(), image)

    assert_equal(run(cut_short, "", graph)[0], [np.uint8([80, 100, 6])])


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (fn.reshape, "nothing would change"),
        (lambda x: fn.reshape(x, shape=[5, -1]), r"\(4, 6, 2\) as \(5, -1\).* 48 elements"),
        (lambda x: fn.reshape(x, shape=[-1, -1]), "only one extent"),
        (lambda x: fn.reshape(x, shape=[0, -1]), "extent of 0"),
        (lambda x: fn.reshape(x, shape=[2**62, 4]), "limit"),
        (lambda x: fn.reshape(x, shape=[1] * 8 + [48]), "9 entries"),
        (lambda x: fn.reshape(x, shape=48, rel_shape=1), "not both"),
        (lambda x: fn.reshape(x, [48], shape=48), "not both"),
        (lambda x: fn.reshape(x, [48.0]), "list of integers"),
        (lambda x: fn.reshape(x, rel_shape=[np.nan, -1]), "has nan"),
        (lambda x: fn.reshape(x, rel_shape=[1] * 4), "4 factors"),
        (lambda x: fn.reshape(x, src_dims=[0, 3]), "has 3, but the input has 3 axes"),
        (lambda x: fn.reshape(x, layout="AB"), "AB"),
        (lambda x: fn.reinterpret(x, dtype=types.INT32), "2 bytes.* int32"),
        (lambda x: fn.reinterpret(x, dtype=types.INT32, shape=48), "48 bytes"),
        (lambda x: fn.expand_dims(x, axes=4), "axis 4 is out of range for 4"),
        (lambda x: fn.expand_dims(x, axes=[1, 1]), "repeated"),
        (lambda x: fn.expand_dims(x, axes=list(range(6))), "at most 8"),
        (lambda x: fn.expand_dims(x, axes=0, new_axis_names="AB"), "one letter for each"),
        (lambda x: fn.expand_dims(x, axes=0, new_axis_names="A"), "no layout"),
        (fn.squeeze, "which axes"),
        (lambda x: fn.squeeze(x, axes=1), r"axis 1 of the shape \(4, 6, 2\)"),
        (lambda x: fn.squeeze(x, axis_names="C"), "no layout"),
        (lambda x: fn.squeeze(x, axes=0, axis_names="C"), "not both"),
        (lambda x: fn.shapes(x, dtype=types.FLOAT16), "too coarse"),
        (lambda x: fn.shapes(fn.pad(x, shape=[300, 1, 1]), dtype=types.UINT8), "300 does not fit"),
    ],
)
def test_bad_arguments(graph, message):
    with pytest.raises(ArgumentError, match=message):
        run(SAMPLES[:1], "", graph)
