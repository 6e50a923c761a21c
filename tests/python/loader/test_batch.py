import copy
import pickle
import subprocess
import sys

import jax
import numpy as np
import pytest
import torch
from torch.utils import _pytree

from stoker import ArgumentError, Batch

CONVERTERS = {"numpy": np.asarray, "torch": torch.from_numpy, "jax": jax.numpy.asarray}


def make(framework="numpy"):
    convert = CONVERTERS[framework]
    on_host = np.asarray if framework == "jax" else convert
    fields = {
        "x": convert(np.arange(6, dtype="f").reshape(3, 2)),
        "y": convert(np.array([1, 0, 1], "i2")),
        "_texts": ["a", "b", "c"],
    }
    return Batch(fields, on_host(np.array([7, 8, 8])), on_host(np.array([True, True, False])))


def test_fields_by_attribute_key_and_unpacking():
    batch = make()
    assert batch.size == 3
    assert batch.x is batch["x"]
    assert batch._texts == batch["_texts"] == ["a", "b", "c"]
    assert batch["valid"] is batch.valid
    assert ("x" in batch, "_texts" in batch, "z" in batch) == (True, True, False)
    x, y = batch
    assert x is batch.x and y is batch.y
    assert (lambda **fields: list(fields))(**batch) == batch.keys() == ["x", "y"]
    assert dict(batch.items())["y"] is y
    batch.x, batch["z"] = y, x
    assert [value.shape for value in batch] == [(3,), (3,), (3, 2)]


def test_repr_gives_shapes():
    assert repr(make()) == (
        "Batch(x=float32[3, 2], y=int16[3], _texts=list[3], indices=int64[3], valid=bool[3])"
    )


def test_a_missing_field_is_explained():
    with pytest.raises(AttributeError, match="did you mean '_texts'"):
        _ = make().texts
    with pytest.raises(KeyError, match=r"no field 0; its fields are \['x', 'y', '_texts'\]"):
        make()[0]


@pytest.mark.parametrize("name", ["size", "indices", "valid", "to", "keys", "__array__", "", 3])
def test_names_that_clash_are_refused(name):
    with pytest.raises(ArgumentError, match="name"):
        Batch({name: np.zeros(1)}, [0], [True])
    with pytest.raises(ArgumentError, match="name"):
        make()[name] = np.zeros(3)


@pytest.mark.parametrize("framework", CONVERTERS)
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda b: pickle.loads(pickle.dumps(b))])
def test_pickling(framework, clone):
    batch = make(framework)
    other = clone(batch)
    assert repr(other) == repr(batch)
    assert other.x.tolist() == [[0, 1], [2, 3], [4, 5]]
    assert (other._texts, other.indices.tolist()) == (["a", "b", "c"], [7, 8, 8])


@pytest.mark.parametrize("framework", CONVERTERS)
def test_moving_to_the_host_keeps_everything(framework):
    batch = make(framework)
    moved = batch.to("cpu")
    assert repr(moved) == repr(batch)
    assert type(moved.x) is type(batch.x)
    assert np.shares_memory(np.asarray(moved.x), np.asarray(batch.x))


@pytest.mark.parametrize("framework", CONVERTERS)
@pytest.mark.parametrize("device", ["elsewhere", "cpu:x", torch.float16, np.float16])
def test_only_devices_are_accepted(framework, device):
    with pytest.raises(ArgumentError, match="device"):
        make(framework).to(device)


def test_moving_leaves_the_bookkeeping_on_the_host():
    batch = make("torch")
    batch["_weights"] = torch.ones(3)
    moved = batch.to(torch.device("meta"), non_blocking=True)
    assert [(t.device.type, t.dtype) for t in moved] == [("meta", t.dtype) for t in batch]
    assert moved.indices.is_cpu and moved.valid.is_cpu and moved._weights.is_cpu
    assert batch.x.is_cpu


def test_an_object_cannot_be_moved():
    with pytest.raises(ArgumentError, match=r"'words'.*underscore"):
        Batch({"words": ["a"]}, [0], [True]).to("cpu")


def test_it_is_a_pytree_of_pytorch():
    first, second = make("torch"), make("torch")
    second._texts = ["other"]
    joined = _pytree.tree_map(lambda a, b: torch.cat([a, b]), first, second)
    assert (joined.size, joined.y.tolist(), joined._texts) == (6, [1, 0, 1] * 2, ["a", "b", "c"])
    paths = [_pytree.keystr(path) for path, _ in _pytree.tree_leaves_with_path(first)]
    assert paths == [".x", ".y", ".indices", ".valid"]


@pytest.mark.parametrize("framework", ["numpy", "jax"])
def test_jit_compiles_once_whatever_the_objects(framework):
    traces = []

    @jax.jit
    def double(batch):
        traces.append(batch.size)
        return jax.tree.map(lambda leaf: leaf * 2, batch), batch.x.sum(where=batch.valid[:, None])

    for texts in (["a"], ["b"]):
        batch = make(framework)
        batch._texts = texts
        doubled, total = double(batch)
        assert (doubled.indices.tolist(), float(total)) == ([14, 16, 16], 6)
        assert "_texts" not in doubled
    assert traces == [3]


def test_jax_is_not_given_an_index_that_it_would_wrap():
    batch = Batch({}, np.array([2**31]), np.array([True]))
    with pytest.raises(Exception, match=r"2147483648.*jax_enable_x64"):
        jax.jit(lambda batch: batch.indices)(batch)


def test_libraries_may_be_imported_after_the_batch_was_made():
    program = """
import sys, numpy, stoker
batch = stoker.Batch({"x": numpy.ones(2)}, numpy.arange(2), numpy.ones(2, bool))
assert "jax" not in sys.modules and "torch" not in sys.modules
import jax, torch
assert len(jax.tree.leaves(batch)) == len(torch.utils._pytree.tree_leaves(batch)) == 3
"""
    subprocess.run([sys.executable, "-W", "error", "-c", program], check=True)
