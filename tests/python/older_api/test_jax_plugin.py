from pathlib import Path

import jax
import numpy as np
import pytest
from older_support import output_of
from support import build, write_photos

from stoker import ArgumentError, fn, types
from stoker.plugin.jax import DALIGenericIterator, LastBatchPolicy, data_iterator


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return write_photos(tmp_path_factory.mktemp("photos"), 8)


def labels(files, device_id=None):
    assert device_id == 0
    return fn.readers.file(files=files, name="data")[1]


def epoch(iterator):
    return [np.ravel(step["x"]).tolist() for step in iterator]


@pytest.mark.parametrize(
    ("policy", "last"), [(LastBatchPolicy.FILL, [[6, 7, 0]]), (LastBatchPolicy.DROP, [])]
)
def test_a_decorated_function_gives_epochs_and_resumes(files, policy, last):
    make = data_iterator(output_map=["x"], reader_name="data", last_batch_policy=policy)(labels)
    iterator = make(files, batch_size=3)
    assert [epoch(iterator) for _ in range(2)] == [[[0, 1, 2], [3, 4, 5], *last]] * 2
    assert isinstance(next(iter(iterator))["x"], jax.Array)
    resumed = make(files, batch_size=3, checkpoints=iterator.checkpoints())
    assert epoch(resumed) == [[3, 4, 5], *last]


def test_dtypes_and_constants():
    pipe = build(lambda: (fn.ones(dtype=types.INT64), fn.ones(dtype=types.BFLOAT16), 2.5))
    step = next(DALIGenericIterator(pipe, ["a", "b", "c"]))
    assert [array.dtype.name for array in step.values()] == ["int32", "bfloat16", "float32"]
    assert [array.tolist() for array in step.values()] == [[1, 1], [1, 1], [2.5, 2.5]]


def test_more_pipelines_than_devices_are_stacked():
    count = jax.local_device_count() + 1
    pipes = [build(lambda number=number: number) for number in range(count)]
    assert next(DALIGenericIterator(pipes, ["x"]))["x"].tolist() == [[n, n] for n in range(count)]


def test_sharding_and_pmap(files):
    program = Path(__file__).parent / "jax_on_four_devices.py"
    assert output_of(program, *files, JAX_PLATFORMS="cpu", JAX_NUM_CPU_DEVICES="4") == "passed\n"


def ones(*shape):
    return build(lambda: fn.ones(shape=shape))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (
            lambda: DALIGenericIterator(ones(1), ["x"], last_batch_policy=LastBatchPolicy.PARTIAL),
            "no PARTIAL",
        ),
        (lambda: next(DALIGenericIterator([ones(1), ones(2)], ["x"])), "'x'.*must agree"),
        (lambda: next(DALIGenericIterator(build(lambda: 2**40), ["x"])), "'x'.*jax_enable_x64"),
        (lambda: DALIGenericIterator(ones(1), ["x"], sharding="batch"), "must be a jax.sharding"),
        (lambda: data_iterator(fn.ones, ["x"], devices=[])(batch_size=1), "list of JAX devices"),
        (lambda: data_iterator(sharding=1, devices=[1]), "not both"),
        (lambda: data_iterator(fn.ones, ["x"])(checkpoints=[]), "one for each of 1"),
        (
            lambda: data_iterator(fn.ones, ["x"], devices=jax.devices())(shard_id=0),
            "leave that out",
        ),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises(ArgumentError, match=message):
        mistake()
