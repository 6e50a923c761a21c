import numpy as np
import pytest
from loader_support import partly_spoilt, thumbnails

import stoker
from stoker import ArgumentError, DataError, Loader

COUNT, BAD = 14, [1, 4, 5, 6, 7, 13]
GOOD = [index for index in range(COUNT) if index not in BAD]


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return partly_spoilt(tmp_path_factory.mktemp("photos"), COUNT, BAD)


def loader_of(paths, last_batch="partial", **options):
    pipe = thumbnails(paths, **{"batch_size": 4} | options)
    return Loader(pipe, ["images", "labels"], last_batch=last_batch)


def checked(batches, good):
    """The valid indices of each batch, whose images must be those of their labels."""
    found = []
    for batch in batches:
        assert batch.labels.ravel().tolist() == batch.indices.tolist()
        np.testing.assert_array_equal(batch.images, good[batch.indices])
        found.append(batch.indices[batch.valid].tolist())
    return found


def test_by_default_a_bad_sample_fails_only_its_batch(photos):
    paths, good = photos
    batches = iter(loader_of(paths))
    for index in (1, 4):
        with pytest.raises(DataError, match=paths[index].name):
            next(batches)
    assert checked([next(batches)], good) == [[8, 9, 10, 11]]


@pytest.mark.parametrize("last_batch", ["partial", "pad"])
def test_skipping_shortens_batches_and_keeps_the_steps(photos, last_batch):
    paths, good = photos
    loader = loader_of(paths, last_batch, on_error="skip")
    for _ in range(2):
        batches = list(loader)
        assert checked(batches, good) == [[0, 2, 3], [], [8, 9, 10, 11], [12]]
        assert batches[1].valid.tolist() == [False]
    record = loader.bad_samples
    assert [(x.epoch, x.index) for x in record] == [(e, i) for e in (0, 1) for i in BAD]
    assert all(str(paths[x.index]) in x.reason and "decoders.image" in x.reason for x in record)
    assert (loader.stats.bad_samples, loader.stats.samples) == (12, 16)


def test_substituting_replaces_only_the_bad_samples(photos):
    paths, good = photos
    loader = loader_of(paths, on_error="substitute")
    batches = checked(loader, good)
    assert [len(batch) for batch in batches] == [4, 4, 4, 2]
    found = [index for batch in batches for index in batch]
    assert [found[index] for index in GOOD] == GOOD
    assert set(found) == set(GOOD)
    assert {sample.index for sample in loader.bad_samples} == set(BAD)


@pytest.mark.parametrize("on_error", ["skip", "substitute"])
def test_threads_batch_size_and_resuming_change_nothing(photos, on_error):
    paths, good = photos

    def read(stop, **options):
        options |= {"on_error": on_error, "reading": {"random_shuffle": True}}
        first, second = loader_of(paths, **options), loader_of(paths, **options)
        batches = [batch for _, batch in zip(range(stop), first, strict=False)]
        second.load_state_dict(first.state_dict())
        found = [index for batch in checked([*batches, *second, *second], good) for index in batch]
        return found, {(x.epoch, x.index) for x in first.bad_samples + second.bad_samples}

    expected = read(0, num_threads=1)
    assert read(2, num_threads=4, prefetch_queue_depth=4) == expected
    assert read(1, num_threads=3, batch_size=5) == expected


@pytest.mark.parametrize("threads", [1, 4])
def test_the_limit_counts_delivered_batches(photos, threads):
    paths, good = photos
    batches = iter(loader_of(paths, on_error="skip", max_bad_samples=5, num_threads=threads))
    assert checked([next(batches) for _ in range(3)], good) == [[0, 2, 3], [], [8, 9, 10, 11]]
    with pytest.raises(stoker.Error, match="max_bad_samples") as error:
        next(batches)
    assert paths[13].name in str(error.value)


@pytest.mark.parametrize("on_error", ["skip", "substitute"])
def test_a_wholly_broken_dataset_fails(photos, on_error):
    paths = [photos[0][index] for index in BAD]
    with pytest.raises(stoker.Error, match=r"\.jpg"):
        list(loader_of(paths, on_error=on_error))


def test_run_keeps_the_record_too_and_serialization_the_options(photos):
    paths, _ = photos
    data = thumbnails(paths, batch_size=3, on_error="skip", max_bad_samples=1).serialize()
    pipe = stoker.Pipeline.deserialize(data)
    assert (pipe.bad_samples, pipe.bad_sample_count) == ([], 0)
    assert pipe.run()[1].as_array().ravel().tolist() == [0, 2]
    assert ([sample.index for sample in pipe.bad_samples], pipe.bad_sample_count) == ([1], 1)
    with pytest.raises(stoker.Error, match="max_bad_samples"):
        pipe.run()
    with pytest.raises(DataError, match=paths[1].name):
        stoker.Pipeline.deserialize(data, on_error="raise").run()


@pytest.mark.parametrize(
    "options",
    [{"on_error": "ignore"}, {"on_error": None}, {"max_bad_samples": -1}, {"max_bad_samples": "9"}],
)
def test_bad_options(options):
    with pytest.raises(ArgumentError, match=f"'{next(iter(options))}'"):
        stoker.Pipeline(batch_size=1, **options)
