import inspect
import pickle
import sys

import numpy as np
import pytest
from support import build, take, values, write_photos

import stoker
from stoker import ArgumentError, Pipeline, fn, pipeline_def, types


def test_a_call_overrides_the_decorator_and_shares_arguments_with_the_function():
    @pipeline_def(batch_size=2, num_threads=1, device_id=None, exec_dynamic=True)
    def graph(offset, batch_size=0, **extras):
        return types.Constant([offset, batch_size, len(extras)])

    assert take(graph(7), 1) == [[[7, 0, 0]] * 2]
    assert take(graph(offset=1, batch_size=3, seed=4, colour="red"), 1) == [[[1, 3, 1]] * 3]


def test_with_block_and_set_outputs():
    outside = fn.random.uniform(range=[5, 6])
    with Pipeline(3, 1, None, seed=1) as pipe:
        assert Pipeline.current() is pipe
        pipe.set_outputs(outside, 4, outside)
    assert Pipeline.current() is None
    first, constant, again = pipe.run()
    assert np.all((first.as_array() >= 5) & (first.as_array() < 6))
    assert values(again) == values(first)
    assert (values(constant), constant.dtype) == ([4, 4, 4], types.INT32)


def test_reader_meta_and_epoch_size(tmp_path):
    write_photos(tmp_path, 10)
    arguments = {"num_shards": 3, "shard_id": 1, "pad_last_batch": True}
    pipe = build(lambda: fn.readers.file(file_root=tmp_path, name="data", **arguments))
    assert pipe.epoch_size() == {"data": 12}
    assert pipe.reader_meta("data") == {
        "epoch_size": 10,
        "epoch_size_padded": 12,
        "number_of_shards": 3,
        "shard_id": 1,
        "pad_last_batch": True,
        "stick_to_shard": False,
    }
    with pytest.raises(ArgumentError, match=r"'Reader'; the names are \[data\]"):
        pipe.epoch_size("Reader")


def test_a_wrong_argument_fails_at_its_line_with_the_nearest_name():
    image = fn.external_source()
    with pytest.raises(TypeError, match="did you mean 'resize_shorter'") as caught:
        fn.resize(image, resize_shoter=256)
    assert f"resize ({__file__}:{sys._getframe().f_lineno - 1})" in str(caught.value)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda x: fn.resize(x, size="big"), "argument 'size'.*\"big\""),
        (lambda x: fn.resize(x, size=[x, 3]), "argument 'size'.*part of a list"),
        (lambda x: fn.resize(x, size={1: 2}), "argument 'size'.*number"),
        (lambda x: fn.resize(x, size=[3, 3], mode="not_lager"), 'did you mean "not_larger"'),
        (lambda x: fn.resize(x, size=[3, 3], dtype=types.INTERP_NN), "argument 'dtype'"),
        (lambda x: fn.resize(x, [3, 3], size=3), "takes 1 input.*by keyword"),
        (lambda x: fn.flip(None), "input 0"),
        (lambda x: fn.flip(x, device="mixed"), "only decoders"),
        (lambda x: fn.flip(x.gpu(), device="cpu"), r"input 0 is on gpu.*\.cpu\(\)"),
        (lambda x: build(lambda: x, device_id=-2), "'device_id'"),
        (lambda x: build(x.gpu, device_id=types.CPU_ONLY_DEVICE_ID).build(), "CPU_ONLY_DEVICE_ID"),
        (lambda x: x + "one", "input 1"),
        (lambda x: x + 2**70, "64 bits"),
        (lambda x: bool(x), "truth value"),
        (lambda x: build(lambda: ([x, x], x)), r"output 0.*\*"),
        (lambda x: build(lambda: None), "returned nothing"),
        (lambda x: build(lambda: x, num_thread=2), "did you mean 'num_threads'"),
        (lambda x: build(lambda: x, batch_size=0), "'batch_size'"),
        (lambda x: build(lambda: x, batch_size=None).build(), "'batch_size'"),
        (lambda x: build(lambda: x, checkpoint=b"state"), "not a checkpoint"),
        (lambda x: build(lambda: 1.5, output_dtype=types.UINT8).run(), "'output_dtype'"),
        (lambda x: Pipeline(1).run(), "set_outputs"),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises(ArgumentError, match=message):
        mistake(fn.external_source())


def test_a_misspelt_operator_gets_the_nearest_name():
    with pytest.raises(AttributeError, match=r"did you mean 'decoders\.image'"):
        fn.decoders.imgae  # noqa: B018
    with pytest.raises(AttributeError, match="did you mean 'readers'"):
        fn.reader  # noqa: B018


def test_functions_are_documented_and_importable():
    from stoker.fn.decoders import image

    assert image is fn.decoders.image is pickle.loads(pickle.dumps(image))
    assert inspect.signature(image).parameters["output_type"].default is types.RGB
    assert inspect.signature(fn.flip).parameters["vertical"].default is False
    assert "vertical (bool, or a node):" in fn.flip.__doc__


def test_a_list_of_inputs_shares_one_draw():
    grid = np.arange(40 * 50, dtype="float32").reshape(40, 50, 1)

    def graph():
        image, mask = (types.Constant(array, layout="HWC") for array in (grid, -grid))
        both = fn.random_resized_crop([image, mask], size=[8, 8])
        return *both, fn.random_resized_crop(image, size=[8, 8])

    image, mask, other = (output.as_array() for output in build(graph).run())
    np.testing.assert_array_equal(image, -mask)
    assert not np.array_equal(image, other)


def test_returning_another_random_node_changes_no_draw():
    def graph(both):
        first, second = fn.random.uniform(), fn.random.uniform()
        return (second, first) if both else second

    assert take(build(lambda: graph(True)), 2) == take(build(lambda: graph(False)), 2)


def test_without_a_seed_runs_differ_and_can_be_repeated():
    first, second = (build(fn.random.uniform, seed=None) for _ in range(2))
    drawn = take(first, 1)
    assert drawn != take(second, 1)
    assert drawn == take(build(fn.random.uniform, seed=first.seed), 1)


@pytest.mark.parametrize(
    ("constant", "expected"),
    [
        (lambda: types.Constant([1, 2]), np.int32([1, 2])),
        (lambda: types.Constant(np.float64([[0.5]])), np.float32([[0.5]])),
        (lambda: types.Constant([2**40 + 1]), np.int64([2**40 + 1])),
        (lambda: types.Constant([0.1], types.FLOAT64), np.float64([0.1])),
        (lambda: types.Constant(3, types.UINT8, shape=[1, 2]), np.uint8([[3, 3]])),
        (lambda: types.Constant(2).int16() * 3, np.int16(6)),
        (lambda: types.Constant(np.arange(6, dtype=">u2")[::2]), np.uint16([0, 2, 4])),
        (lambda: fn.constant(idata=[1, 2], shape=[2, 1]), np.int32([[1], [2]])),
        (lambda: fn.constant(fdata=1), np.float32([1])),
    ],
)
def test_constants(constant, expected):
    pipe = build(constant)
    pipe.run()[0].at(0)[...] = 0  # Writing to an output must not reach the constant.
    for _ in range(4):
        np.testing.assert_array_equal(pipe.run()[0].at(1), expected, strict=True)


@pytest.mark.parametrize(("value", "dtype"), [(300, "uint8"), (-1, "uint64"), (1e39, None)])
def test_a_constant_that_does_not_fit_is_an_error(value, dtype):
    with pytest.raises(ArgumentError, match="does not fit"):
        types.Constant([value], dtype)


def test_serialization_through_a_file_with_other_options(tmp_path):
    path = tmp_path / "pipeline.bin"
    original = build(lambda: fn.random.uniform() + fn.external_source(name="x"))
    assert original.serialize(filename=path) == path.read_bytes()
    loaded = Pipeline.deserialize(filename=path, batch_size=4)
    expected = [values(original.run(x=np.ones(2, "f"))[0]) for _ in range(2)]
    assert values(loaded.run(x=np.ones(4, "f"))[0]) == expected[0] + expected[1]

    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(stoker.Error, match=r"pipeline\.bin: .*cut short"):
        Pipeline.deserialize(filename=path)
    with pytest.raises(ArgumentError, match="Python source cannot be serialized"):
        build(lambda: fn.external_source(lambda: np.ones(2))).serialize()


def test_a_constant_output_that_does_not_fit_says_so():
    with pytest.raises(stoker.ArgumentError, match=r"output 1: .*300 does not fit in uint8"):
        build(lambda: (1, stoker.types.Constant(300, dtype=stoker.types.UINT8)))
