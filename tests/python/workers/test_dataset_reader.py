import collections
import json
import os
import random
import time

import numpy as np
import pytest
import torch
from PIL import Image
from support import build, take, values, wait_until
from workers_support import Computed, draws, epoch

import stoker
from stoker import ArgumentError, DataError, fn

WORKERS = pytest.mark.parametrize("workers", [0, 2])


def read(dataset, workers=0, options=None, **arguments):
    return build(
        lambda: fn.readers.dataset(dataset, **arguments), py_num_workers=workers, **(options or {})
    )


@WORKERS
def test_each_kind_of_value_keeps_its_dtype_shape_and_elements(workers):
    pixels = np.arange(24, dtype="uint8").reshape(2, 4, 3)
    pairs = [
        (pixels, pixels),
        (pixels.transpose(2, 0, 1), pixels.transpose(2, 0, 1)),
        (np.arange(3, dtype=">i2"), np.arange(3, dtype="int16")),
        (np.zeros((0, 2), "float16"), np.zeros((0, 2), "float16")),
        (np.float32(1.5), np.float32(1.5)),
        (7, np.int64(7)),
        (2**63, np.uint64(2**63)),
        (0.1, np.float64(0.1)),
        (True, np.bool_(True)),
        ([1, -2], np.array([1, -2])),
        ([[1, 0.5]], np.array([[1, 0.5]])),
        (b"ab", np.array([97, 98], "uint8")),
        (bytearray(b"c"), np.array([99], "uint8")),
        (torch.arange(6).reshape(2, 3).T, np.arange(6).reshape(2, 3).T),
        (torch.ones(2, requires_grad=True), np.ones(2, "float32")),
        (torch.tensor([1.5], dtype=torch.bfloat16), np.array([1.5], "float32")),
        (Image.fromarray(pixels), pixels),
        (Image.fromarray(pixels[..., 0]), pixels[..., 0]),
    ]
    outputs = read([tuple(given for given, _ in pairs)], workers).run()
    for output, (_, expected) in zip(outputs, pairs, strict=True):
        np.testing.assert_array_equal(output.at(1), expected, strict=True)
    assert outputs[-3].dtype == stoker.types.BFLOAT16
    assert [output.layout() for output in outputs[-2:]] == ["HWC", "HW"]


@WORKERS
def test_other_objects_reach_a_field_with_an_underscore(workers):
    objects = ["text", None, {"a": 1}, ["x", "y"], [], [[1], [2, 3]], 2**70, 1j]
    pipe = read(list(enumerate(objects)), workers, {"batch_size": 8})
    with stoker.Loader(pipe, ["index", "_object"]) as loader:
        assert next(iter(loader))["_object"] == objects


@pytest.mark.parametrize("workers", [0, 1, 3])
def test_an_empty_list_takes_the_dtype_of_the_others(workers):
    (batch,) = read([[], [0.5], []], workers, {"batch_size": 3}, num_outputs=1).run()
    assert (values(batch), batch.dtype) == ([[], [0.5], []], stoker.types.FLOAT64)


@WORKERS
@pytest.mark.parametrize("full", [[0.5], [[1, 2]], ["word"]])
def test_an_empty_list_and_a_substitute_share_a_batch(workers, full):
    def sample_at(index):
        if index % 3 == 0:
            raise DataError("torn")
        return full if index % 3 == 1 else []

    options = {"batch_size": 3, "on_error": "substitute"}
    pipe = read(Computed(60, sample_at), workers, options, num_outputs=1)
    with stoker.Loader(pipe, ["_x"]) as loader:
        pairs = [pair for batch in loader for pair in zip(batch.indices, batch._x, strict=True)]
    assert {index % 3 for index, _ in pairs[::3]} == {1, 2}
    assert [np.asarray(x).tolist() for _, x in pairs] == [sample_at(index) for index, _ in pairs]
    assert [bad.index for bad in loader.bad_samples] == list(range(0, 60, 3))


@pytest.mark.parametrize(
    ("operator", "name"),
    [
        (lambda x: fn.pad_sequence(x)[0], "pad_sequence"),
        (lambda x: fn.cast(x, dtype=stoker.types.FLOAT), "cast"),
        (fn.decoders.image, "decoders.image"),
        (lambda x: x + 1, ""),
    ],
)
def test_an_operator_never_reads_the_pickle_of_an_object(operator, name):
    pipe = build(lambda: operator(fn.readers.dataset(["some", "words"])))
    with pytest.raises(ArgumentError, match=rf"{name} \(.*py:\d+\).*holds Python objects"):
        pipe.run()


def test_a_bilevel_image_holds_ones():
    (batch,) = read([Image.new("1", (2, 1), 255)]).run()
    assert batch.at(0).view("uint8").tolist() == [[1, 1]]


def test_dalis_iterator_and_two_aligned_datasets():
    from stoker.plugin.pytorch import DALIGenericIterator

    def graph():
        first = fn.readers.dataset(range(6), random_shuffle=True, name="Reader")
        return first, fn.readers.dataset(range(0, -6, -1), random_shuffle=True)

    pipe = build(graph, py_num_workers=2)
    assert pipe.epoch_size() == {"Reader": 6}
    batches = [batch for (batch,) in DALIGenericIterator(pipe, ["x", "y"], reader_name="Reader")]
    xs, ys = (torch.cat([batch[name] for batch in batches]) for name in "xy")
    assert sorted(xs.tolist()) == list(range(6)) and torch.equal(xs, -ys)


def test_the_structure_decides_what_is_returned():
    point = collections.namedtuple("point", "x y")
    rows = [{"x": 1, "y": 2, "z": "unused"}]

    def firsts(graph):
        return [values(output)[0] for output in build(graph, py_num_workers=0).run()]

    assert firsts(lambda: fn.readers.dataset([[1, 2]]) + 1) == [[2, 3]]
    assert firsts(lambda: fn.readers.dataset([[1, 2]], num_outputs=2)) == [1, 2]
    assert firsts(lambda: fn.readers.dataset([[np.ones(1), 2]])) == [[1], 2]
    assert firsts(lambda: fn.readers.dataset([point(1, 2)])) == [1, 2]
    assert firsts(lambda: fn.readers.dataset(rows)["y"]) == [2]
    assert firsts(lambda: fn.readers.dataset(rows, keys=["y", "x"])) == [2, 1]
    assert firsts(lambda: fn.readers.dataset(rows, keys="x") + 2) == [3]


def test_the_trainer_never_calls_a_dataset_that_has_workers():
    called = []
    pipe = read(Computed(4, lambda i: called.append(i) or os.getpid()), 2, {"batch_size": 4})
    assert len(set(take(pipe, 1)[0]) - {os.getpid()}) == 2
    assert called == []


@WORKERS
@pytest.mark.parametrize(
    ("samples", "arguments", "message"),
    [
        ([(1, 2), (1, 2, 3)], {}, "sample 1: got a tuple of 3 for 2 outputs"),
        ([1, (1, 2)], {}, "sample 1: got a tuple of 2 for 1 output"),
        ([{"a": 1}] * 2, {"num_outputs": 2}, "sample 0: got a dict.*'keys'"),
        ([{"a": 1}, {"b": 1}], {"keys": "a"}, r"sample 1: .*\['b'\], but needs the keys \['a'\]"),
        ([1, 0.5], {}, "output 0 is int64.*float64"),
        ([1, "one"], {}, "output 0 is int64.*a Python object.*numbers in all"),
        ([np.ones(1), np.ones((1, 1))], {}, "number of axes"),
        ([np.ones((1,) * 9)], {}, "sample 0: .*9 axes"),
        ([lambda: 0], {}, "sample 0: .*cannot be pickled"),
    ],
)
def test_a_sample_that_does_not_fit_is_named(workers, samples, arguments, message):
    with pytest.raises(ArgumentError, match=rf"readers.dataset \(.*py:\d+\).*{message}"):
        read(samples, workers, **arguments).run()


@pytest.mark.parametrize(
    ("dataset", "arguments", "message"),
    [
        ([], {}, "empty"),
        ({"train": [1]}, {}, "not indexed by number"),
        ("folder", {}, "expected a dataset object"),
        (iter([1]), {}, "external_source"),
        (torch.utils.data.ChainDataset([]), {}, "external_source"),
        ([1], {"num_outputs": 0}, "from 1 to"),
        ([1], {"num_outputs": 1, "keys": "a"}, "not both"),
        ([1], {"balance_classes": True}, "give 'labels', or 'sample_weights'"),
        ([1], {"balance_classes": True, "labels": [0, 1]}, "one class for each"),
        ([1], {"labels": [0]}, "without 'balance_classes'"),
        ([1], {"random_shufle": True}, "did you mean 'random_shuffle'"),
    ],
)
def test_bad_arguments(dataset, arguments, message):
    with pytest.raises(ArgumentError, match=message):
        read(dataset, **arguments)


def test_shards_of_a_shuffled_dataset_cover_it_once():
    arguments = {"random_shuffle": True, "num_shards": 2}
    shards = [epoch(read(range(20), 2, shard_id=r, **arguments), ["x"])[0] for r in range(2)]
    assert sorted(shards[0] + shards[1]) == list(range(20))
    assert shards[0] != sorted(shards[0])


def test_classes_are_balanced_by_the_datasets_targets():
    dataset = Computed(100, lambda index: int(index < 5))
    dataset.targets = ["rare"] * 5 + ["common"] * 95
    pipe = read(dataset, 0, {"batch_size": 500}, balance_classes=True, samples_per_epoch=2000)
    assert np.mean(epoch(pipe, ["is_rare"])[0]) == pytest.approx(0.5, abs=0.05)


def odd_are_bad(index):
    if index % 2 == 0:
        return index, -index
    raise DataError(f"record {index} is torn")


@WORKERS
def test_a_data_error_is_a_bad_sample(workers):
    dataset = Computed(8, lambda index: odd_are_bad(index + 1))
    with pytest.raises(DataError, match="record 1 is torn"):
        read(dataset, workers).run()

    pipe = read(dataset, workers, {"on_error": "skip", "batch_size": 4})
    assert epoch(pipe, ["x", "y"]) == [[2, 4, 6, 8], [-2, -4, -6, -8]]
    assert [bad.index for bad in pipe.bad_samples] == [0, 2, 4, 6]
    assert "record 3 is torn" in pipe.bad_samples[1].reason

    xs, ys = epoch(read(dataset, workers, {"on_error": "substitute"}), ["x", "y"])
    assert xs[1::2] == [2, 4, 6, 8] and ys == [-x for x in xs]


@WORKERS
def test_a_data_error_gives_the_samples_index(workers):
    with pytest.raises(DataError, match=r"py:\d+\): index 5 of the dataset: record 5"):
        read(Computed(8, odd_are_bad), workers, indices=[2, 5]).run()


def test_random_numbers_follow_the_sample_and_not_the_workers_or_the_batch():
    def two_epochs(workers, **options):
        with stoker.Loader(read(Computed(12, draws), workers, options), ["x"]) as loader:
            return np.concatenate([batch.x for _ in range(2) for batch in loader])

    expected = two_epochs(0)
    assert len(np.unique(expected)) == expected.size
    for workers, batch_size in [(1, 2), (3, 5), (2, 1)]:
        np.testing.assert_array_equal(two_epochs(workers, batch_size=batch_size), expected)
    assert not np.isin(two_epochs(1, seed=2), expected).any()


def test_seeded_draws_have_their_distributions():
    (batch,) = read(Computed(4000, draws), 0, {"batch_size": 4000}).run()
    numbers = batch.as_array()
    np.testing.assert_allclose(numbers.mean(0), [0.5, 0, 0.5, 0, 0.5], atol=0.06)
    np.testing.assert_allclose(numbers.var(0), [1 / 12, 1, 1 / 12, 1, 1 / 12], rtol=0.1)
    neighbours = np.hstack([numbers[1:], numbers[:-1]])
    np.testing.assert_allclose(np.corrcoef(neighbours.T), np.eye(10), atol=0.06)


def test_unseeded_workers_draw_different_numbers():
    pipe = read(Computed(4, draws), 4, {"batch_size": 4}, seed_generators=False)
    assert len(np.unique(take(pipe, 1))) == 20


def test_without_workers_the_trainers_generators_are_undisturbed():
    def slow_draws(_=None):
        time.sleep(0.001)
        return draws()

    def train(steps):
        random.seed(1), np.random.seed(1), torch.manual_seed(1)
        return [slow_draws().tolist() for _ in steps() for _ in range(3)]

    def pipe():
        return read(Computed(40, slow_draws), options={"prefetch_queue_depth": 4})

    expected = train(lambda: range(20))
    assert train(lambda: stoker.Loader(pipe(), ["x"])) == expected
    running = pipe()
    assert train(lambda: (running.run() for _ in range(20))) == expected


def test_a_batch_is_read_at_once_only_without_seeding():
    class Batched(Computed):
        def __getitems__(self, indices):
            if 2 in indices:
                raise DataError("one of them")
            return [index + 100 for index in indices]

    dataset = Batched(4, lambda index: index)
    assert take(read(dataset, seed_generators=False), 2) == [[100, 101], [2, 3]]
    assert take(read(dataset), 1) == [[0, 1]]


def test_resuming_gives_the_same_draws_and_checks_the_fingerprint():
    def loader(workers, fingerprint="v1"):
        pipe = read(Computed(10**7, draws), workers, random_shuffle=True, fingerprint=fingerprint)
        return stoker.Loader(pipe, ["x"])

    first, second = loader(2), loader(0)
    steps = iter(first)
    next(steps)
    state = json.loads(json.dumps(first.state_dict()))
    second.load_state_dict(state)
    np.testing.assert_array_equal(next(iter(second)).x, next(steps).x)
    with pytest.raises(ArgumentError, match="another 'fingerprint'"):
        loader(0, "v2").load_state_dict(state)


def test_a_state_with_other_classes_blames_the_labels():
    first, second = (
        stoker.Loader(read(range(3), balance_classes=True, labels=labels), ["x"])
        for labels in ([0, 0, 1], [0, 1, 1])
    )
    with pytest.raises(ArgumentError, match="'labels' changed"):
        second.load_state_dict(first.state_dict())


def test_samples_may_grow_and_shrink_and_held_batches_stay():
    sizes = [3, 5_000_000, 1, 70_000] + [2] * 40 + [3_000_000, 0]
    pipe = read(Computed(len(sizes), lambda i: np.full(sizes[i], i, "uint8")), 1)
    samples = [sample for _ in range(len(sizes) // 2) for sample in pipe.run()[0]]
    for index, sample in enumerate(samples):
        np.testing.assert_array_equal(sample, np.full(sizes[index], index, "uint8"), strict=True)


def test_a_slow_sample_stalls_no_other_worker(tmp_path):
    def sample_at(index):
        (tmp_path / str(index)).touch()
        if index == 0:
            wait_until((tmp_path / "7").exists, seconds=30)
        time.sleep(0.01)
        return index

    pipe = read(Computed(100, sample_at), 2, num_outputs=1)
    assert (pipe.prefetch_queue_depth, take(pipe, 1)) == (4, [[0, 1]])
    assert read([1], 2, {"prefetch_queue_depth": 1}).prefetch_queue_depth == 1


def test_every_worker_is_used_even_for_batches_of_one():
    pipe = read(Computed(4, lambda _: time.sleep(0.05) or os.getpid()), 4, {"batch_size": 1})
    assert len({pid for (pid,) in take(pipe, 8)}) == 4
