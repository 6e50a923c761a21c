"""Run by test_jax_plugin.py, since JAX takes the number of devices only before its first use."""

import sys

import jax
import numpy as np
import pytest
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from stoker import ArgumentError, fn, pipeline_def
from stoker.plugin.jax import DALIGenericIterator, data_iterator

FILES = sys.argv[1:]
MESH = Mesh(np.array(jax.devices()[::-1]).reshape(2, 2), ("data", "model"))


def graph(shard_id=0, num_shards=1):
    labels = fn.readers.file(files=FILES, shard_id=shard_id, num_shards=num_shards, name="r")[1]
    return fn.cat(labels, -labels)


def make(**placement):
    return data_iterator(output_map=["x"], reader_name="r", **placement)(graph)


def first_step(iterator):
    array = next(iterator)["x"]
    assert np.array_equal(np.array(array)[..., 0], -np.array(array)[..., 1])
    return array, np.array(array)[..., 0].tolist()


for spec, pipelines, expected in [
    (PartitionSpec(("data", "model")), 4, [0, 2, 4, 6]),
    (PartitionSpec(("model", "data")), 4, [0, 2, 4, 6]),
    (PartitionSpec("data"), 2, [0, 1, 4, 5]),
    (PartitionSpec("model", "data"), 2, [0, 1, 4, 5]),
    (PartitionSpec(), 1, [0, 1, 2, 3]),
]:
    sharding = NamedSharding(MESH, spec)
    iterator = make(sharding=sharding)(batch_size=4, num_threads=1)
    assert (len(iterator), len(iterator.checkpoints())) == (2, pipelines)
    array, rows = first_step(iterator)
    assert (array.sharding, rows) == (sharding, expected)

    whole = pipeline_def(graph)(batch_size=4)
    array, rows = first_step(DALIGenericIterator(whole, ["x"], sharding=sharding))
    assert (array.sharding, rows) == (sharding, [0, 1, 2, 3])

devices = jax.devices()[:2]
iterator = make(devices=devices)(batch_size=4)
array, rows = first_step(iterator)
assert ([shard.device for shard in array.addressable_shards], rows) == (devices, [[0, 1], [4, 5]])
assert jax.pmap(lambda x: x[:, 0].sum())(array).tolist() == [1, 9]
resumed = make(devices=devices)(batch_size=4, checkpoints=iterator.checkpoints())
assert first_step(resumed)[1] == [[2, 3], [6, 7]]

pipes = [pipeline_def(graph)(shard, 4, batch_size=1) for shard in range(4)]
array, rows = first_step(DALIGenericIterator(pipes, ["x"], reader_name="r"))
assert (len(array.devices()), rows) == (4, [[0], [2], [4], [6]])

by_data = NamedSharding(MESH, PartitionSpec("data"))
for mistake, message in [
    (lambda: make(sharding=by_data)(batch_size=3), "a multiple of the 2 shards"),
    (lambda: data_iterator(lambda: 1, ["x"], sharding=by_data)(batch_size=2), "'shard_id' and"),
    (lambda: DALIGenericIterator(pipes, ["x"], sharding=by_data), "2 parts.*4 pipelines"),
    (
        lambda: next(
            DALIGenericIterator(pipeline_def(graph)(batch_size=3), ["x"], sharding=by_data)
        ),
        r"cannot divide the shape \[3, 2\]",
    ),
]:
    with pytest.raises(ArgumentError, match=message):
        mistake()
print("passed")
