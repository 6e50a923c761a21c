import numpy as np
import pytest
import torch
from support import build, write_photos

import stoker
from stoker import fn
from stoker.plugin.pytorch import (
    DALIClassificationIterator,
    DALIGenericIterator,
    LastBatchPolicy,
    feed_ndarray,
)

FILL, DROP, PARTIAL = LastBatchPolicy


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return write_photos(tmp_path_factory.mktemp("photos"), 9)


def indices(files, batch_size=2, **reading):
    def graph():
        return fn.readers.file(files=files, name="data", **reading)[1]

    return build(graph, batch_size=batch_size)


def epoch(iterator):
    return [[i for part in step for i in part["x"].flatten().tolist()] for step in iterator]


@pytest.mark.parametrize("auto_reset", [False, True])
@pytest.mark.parametrize(
    ("policy", "pad", "last"),
    [(FILL, False, [[4, 0]]), (FILL, True, [[4, 4]])]
    + [(PARTIAL, pad, [[4]]) for pad in (False, True)]
    + [(DROP, pad, []) for pad in (False, True)],
)
def test_every_epoch_is_whole(files, policy, pad, last, auto_reset):
    pipe = indices(files[:5], pad_last_batch=pad)
    iterator = DALIGenericIterator(
        pipe, ["x"], reader_name="data", last_batch_policy=policy, auto_reset=auto_reset
    )
    assert len(iterator) == 2 + len(last)
    for _ in range(3):
        assert epoch(iterator) == [[0, 1], [2, 3], *last]


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("shards", [2, 4, 11])
def test_partial_shards_take_equal_steps_and_cover_the_data_once(files, shuffle, shards):
    pipes = [
        indices(files, random_shuffle=shuffle, num_shards=shards, shard_id=shard)
        for shard in range(shards)
    ]
    iterator = DALIGenericIterator(pipes, ["x"], reader_name="data", last_batch_policy=PARTIAL)
    for _ in range(3):
        steps = epoch(iterator)
        assert len(steps) == len(iterator)
        assert sorted(index for step in steps for index in step) == list(range(9))


@pytest.mark.parametrize(("policy", "last"), [(FILL, [[4, 4]]), (PARTIAL, [[4]]), (DROP, [])])
def test_epochs_of_a_given_size(files, policy, last):
    pipe = indices(files[:5], pad_last_batch=True)
    iterator = DALIGenericIterator(pipe, ["x"], 5, last_batch_padded=True, last_batch_policy=policy)
    for _ in range(3):
        assert epoch(iterator) == [[0, 1], [2, 3], *last]
        iterator.reset()


@pytest.mark.parametrize("depth", [1, 3])
@pytest.mark.parametrize("size", [-1, 4])
def test_epochs_that_a_python_source_ends(size, depth):
    data = [np.array([0, 1]), np.array([2, 3])]
    pipe = build(lambda: fn.external_source(data, cycle="raise"), prefetch_queue_depth=depth)
    iterator = DALIGenericIterator(pipe, ["x"], size, auto_reset=True)
    assert [epoch(iterator) for _ in range(3)] == [[[0, 1], [2, 3]]] * 3


def test_a_loop_that_was_left_goes_on_and_a_peek_loses_nothing(files):
    pipe = indices(files[:6])
    pipe.run()
    iterator = DALIGenericIterator(pipe, ["x"], reader_name="data")
    assert next(iterator)[0]["x"].tolist() == [[0], [1]]
    with pytest.warns(stoker.StokerWarning, match="before the end"):
        iterator.reset()
    assert epoch(iterator) == [[2, 3], [4, 5]]


def test_classification_batches_and_a_bad_file(tmp_path):
    write_photos(tmp_path, 6)[2].write_text("oops")

    def graph():
        jpegs, labels = fn.readers.file(file_root=tmp_path, name="data")
        return fn.resize(fn.decoders.image(jpegs), size=[8, 9]), labels

    iterator = DALIClassificationIterator(build(graph), reader_name="data")
    (batch,) = next(iterator)
    assert (batch["data"].shape, batch["data"].dtype) == ((2, 8, 9, 3), torch.uint8)
    with pytest.raises(stoker.DataError):
        next(iterator)
    assert [step[0]["label"].tolist() for step in iterator] == [[[1], [1]]]


def test_mistakes_are_explained(files):
    ragged = build(lambda: fn.readers.file(files=files))
    with pytest.raises(stoker.ArgumentError, match=r"output 'data'.*one shape"):
        next(DALIClassificationIterator(ragged))
    with pytest.raises(stoker.ArgumentError, match="1 outputs, but there are keys for 2"):
        next(DALIClassificationIterator(indices(files)))
    with pytest.raises(stoker.ArgumentError, match=r"'batch_size', but have \[2, 3\]"):
        DALIGenericIterator([indices(files), indices(files, 3)], ["x"])
    with pytest.raises(stoker.ArgumentError, match="not both"):
        DALIGenericIterator(indices(files), ["x"], size=4, reader_name="data")


@pytest.mark.parametrize("depth", [1, 3])
@pytest.mark.parametrize(("policy", "last"), [(PARTIAL, [[4]]), (DROP, [])])
def test_the_short_last_batch_of_a_source_of_samples(policy, last, depth):
    def graph():
        return fn.external_source(np.arange(5), batch=False, cycle="raise")

    pipe = build(graph, prefetch_queue_depth=depth)
    iterator = DALIGenericIterator(pipe, ["x"], last_batch_policy=policy)
    assert [epoch(iterator) for _ in range(3)] == [[[0, 1], [2, 3], *last]] * 3


def test_feed_ndarray_copies_into_a_matching_tensor():
    batch = stoker.tensors.TensorListCPU(np.float32([[1, 2], [3, 4]]))
    assert feed_ndarray(batch, torch.empty(2, 2)).tolist() == [[1, 2], [3, 4]]
    with pytest.raises(stoker.ArgumentError, match=r"\[2, 2\].*'arr' has \[4\]"):
        feed_ndarray(batch, torch.empty(4))
