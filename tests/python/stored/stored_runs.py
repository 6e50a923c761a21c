"""The runs whose checkpoints are stored. A run that a release has stored never changes.

Each takes a checkpoint or None. It returns an endless iterator over its steps, as lists, and a
function that gives its checkpoint.
"""

import functools
import itertools
import json
import random

import numpy as np
from stored_datasets import SIZE
from support import build, values

from stoker import Loader, fn, tfrecord, types
from stoker.plugin.base_iterator import LastBatchPolicy
from stoker.plugin.pytorch import DALIGenericIterator

SHUFFLED = {"random_shuffle": True}
FEATURES = {"bytes": tfrecord.FixedLenFeature((), tfrecord.string, "")}


def photos(**arguments):
    return fn.readers.file(file_root="photos", **SHUFFLED | arguments)[1]


def numbers(size=SIZE, **arguments):
    return fn.readers.dataset(range(size), num_outputs=1, **arguments)


def draw(**arguments):
    return fn.random.uniform(range=[0, 1000], dtype=types.INT32, **arguments)


def two_orders():
    """Readers with seeds of their own do not share an order."""
    return numbers(seed=1, **SHUFFLED) * 10 + numbers(seed=2, **SHUFFLED)


class PythonDraws:
    """A dataset whose own code uses the generators that Stoker seeds."""

    def __len__(self):
        return SIZE

    def __getitem__(self, _):
        return np.int64([random.getrandbits(20), np.random.randint(2**20)])


READERS = {
    "folder": photos,
    "zip": lambda: fn.readers.file(file_root="classes.zip", **SHUFFLED)[1],
    "tar": lambda: fn.readers.webdataset(paths="members.tar.gz", ext="bin", **SHUFFLED)[0],
    "tfrecord": lambda: fn.readers.tfrecord(path="records.tfrecord", features=FEATURES, **SHUFFLED)[
        "bytes"
    ][0],
    "recordio": lambda: fn.readers.mxnet(path="records.rec", **SHUFFLED)[0],
    "numpy": lambda: fn.readers.numpy(files="arrays.npz", keys=["rows"], rows=True, **SHUFFLED),
    "parquet": lambda: fn.readers.parquet("table.parquet", "number", **SHUFFLED),
    "coco": lambda: fn.readers.coco(annotations_file="coco.json", **SHUFFLED)[2],
    "nemo": lambda: fn.readers.nemo_asr(manifest_filepaths="manifest.json", **SHUFFLED)[2],
    "dataset": lambda: numbers(fingerprint="first edition", **SHUFFLED),
    "in_order": lambda: numbers(20, num_shards=2, shard_id=1),
    "shard": lambda: numbers(20, num_shards=2, shard_id=1, **SHUFFLED),
    "blocks": lambda: numbers(20, shuffle_block_size=3, **SHUFFLED),
    "split": lambda: numbers(20, indices=range(3, 20), split=[0.2, 0.9], **SHUFFLED),
    "weights": lambda: numbers(sample_weights=range(SIZE), samples_per_epoch=9),
    "balance": lambda: photos(balance_classes=True),
    "buckets": lambda: numbers(sample_lengths=[4, 9, 1, 5, 2, 8, 3], max_tokens=10, **SHUFFLED),
    "mix": lambda: fn.readers.mix(numbers(3), numbers(9), weights=[2, 1], **SHUFFLED),
    "python_draws": lambda: fn.readers.dataset(PythonDraws(), num_outputs=1, **SHUFFLED),
    "after_epoch": lambda: numbers(shuffle_after_epoch=True),
    "shuffle_seed": lambda: numbers(shuffle_seed=4, **SHUFFLED),
    "two_orders": two_orders,
    "one_shard": lambda: numbers(20, num_shards=3, shard_id=2, stick_to_shard=True),
    "few_blocks": lambda: numbers(30, shuffle_block_size=4, shuffle_block_count=2, **SHUFFLED),
    "split_seed": lambda: numbers(20, split=[0, 0.5], split_seed=6),
    "windows": lambda: numbers(
        20, sample_lengths=np.arange(20) * 7 % 11 + 1, max_length=9, bucket_window=3, **SHUFFLED
    ),
}


def _epochs(iterable):
    return itertools.chain.from_iterable(itertools.repeat(iterable))


def _loader_run(graph, as_lists, checkpoint):
    # Only the first run is given the seed. The checkpoint brings it.
    pipe = build(graph, seed=None if checkpoint else 2**62 + 1, py_num_workers=0)
    loader = Loader(pipe, ["data", "draws"])
    if checkpoint:
        loader.load_state_dict(checkpoint)
    return map(as_lists, _epochs(loader)), loader.state_dict


def reader_run(reader, checkpoint):
    return _loader_run(
        lambda: (reader(), draw() + draw(seed=5)),
        lambda batch: [batch.indices.tolist(), batch.data.tolist(), batch.draws.tolist()],
        checkpoint,
    )


def _source():
    def sample(info):
        if info.idx_in_epoch >= SIZE:
            raise StopIteration
        return np.int32(100 * info.epoch_idx + info.idx_in_epoch)

    return fn.external_source(sample, batch=False)


def source_run(checkpoint):
    return _loader_run(
        lambda: (_source(), draw()),
        lambda batch: [batch.data.tolist(), batch.draws.tolist()],
        checkpoint,
    )


def pipeline_run(checkpoint):
    def graph():
        return photos(), fn.external_source(lambda step: np.full(2, step, "int32")), draw()

    pipe = build(graph, checkpoint=checkpoint and json.dumps(checkpoint))
    steps = ([values(output) for output in outputs] for outputs in iter(pipe.run, None))
    return steps, lambda: json.loads(pipe.checkpoint())


def iterator_run(policy, checkpoint):
    def graph():
        return photos(name="photos"), draw()

    iterator = DALIGenericIterator(
        build(graph, checkpoint=checkpoint and json.dumps(checkpoint)),
        ["labels", "draws"],
        reader_name="photos",
        last_batch_policy=policy,
        auto_reset=True,
    )
    steps = ([field.tolist() for field in step.values()] for (step,) in _epochs(iterator))
    return steps, lambda: json.loads(iterator.checkpoints()[0])


RUNS = {
    **{f"loader_{name}": functools.partial(reader_run, read) for name, read in READERS.items()},
    "loader_source": source_run,
    "pipeline": pipeline_run,
    "iterator": functools.partial(iterator_run, LastBatchPolicy.PARTIAL),
    "iterator_drop": functools.partial(iterator_run, LastBatchPolicy.DROP),
    "iterator_fill": functools.partial(iterator_run, LastBatchPolicy.FILL),
}
