import functools

import numpy as np
import pytest
from sampling_support import (
    check_shards_and_resumes,
    make_loader,
    read_batches,
    read_epochs,
    run_ranks,
    write_numbered_files,
)

import stoker
from stoker import ArgumentError, fn

# Source `s` has the samples from STARTS[s] to STARTS[s + 1], and gives each the label `s`.
STARTS = [0, 30, 37, 50]


class Numbers:
    def __init__(self, number):
        self.number = number

    def __len__(self):
        return STARTS[self.number + 1] - STARTS[self.number]

    def __getitem__(self, index):
        assert 0 <= index < len(self)
        text = b"%04d" % (STARTS[self.number] + index)
        return np.frombuffer(text, np.uint8), np.int32([self.number])


@pytest.fixture(scope="module")
def file_source(tmp_path_factory):
    files = write_numbered_files(tmp_path_factory.mktemp("numbers"), STARTS[-1])

    def source(number, **arguments):
        own = files[STARTS[number] : STARTS[number + 1]]
        return fn.readers.file(files=own, labels=[number] * len(own), **arguments)

    return source


def dataset_source(number, **arguments):
    return fn.readers.dataset(Numbers(number), num_outputs=2, **arguments)


@pytest.fixture(params=["files", "datasets"])
def source(request, file_source):
    return file_source if request.param == "files" else dataset_source


@pytest.fixture
def mix(source):
    return lambda **arguments: fn.readers.mix(*map(source, range(3)), **arguments)


def source_of(indices):
    return np.searchsorted(STARTS, indices, side="right") - 1


def check_contents(read):
    with make_loader(read) as loader:
        for batch in loader:
            contents = [int(text.tobytes()) for text in batch.contents]
            assert contents == batch.indices.tolist()
            assert np.array_equal(batch.labels[:, 0], source_of(batch.indices))


def test_without_weights_an_epoch_has_every_sample_once(mix):
    check_contents(mix)
    for epoch in read_epochs(mix, 3, random_shuffle=True):
        assert sorted(epoch) == list(range(STARTS[-1]))


def test_sources_keep_their_shares_and_their_own_passes(mix):
    epochs = read_epochs(mix, 4, weights=[2, 5, 3], samples_per_epoch=250, batch_size=64)
    stream = np.concatenate(epochs)
    assert len(stream) == 1000
    for number, share in enumerate([0.2, 0.5, 0.3]):
        is_own = source_of(stream) == number
        assert np.abs(np.cumsum(is_own) - share * np.arange(1, 1001)).max() < 2
        passes = np.resize(np.arange(*STARTS[number : number + 2]), is_own.sum())
        assert np.array_equal(stream[is_own], passes)


def test_a_source_of_weight_zero_is_left_out(mix):
    assert read_epochs(mix, weights=[0, 1, 0]) == [list(range(30, 37))]


def test_the_order_follows_the_seed(mix):
    first, again, other = (read_epochs(mix, seed=seed, weights=[1, 1, 1]) for seed in (1, 1, 2))
    assert first == again != other


def test_sources_have_their_own_sampling(source):
    def read():
        return fn.readers.mix(source(0, split=[0, 0.5]), source(1, indices=[6, 1]))

    (half,) = read_epochs(functools.partial(source, 0), split=[0, 0.5])
    assert sorted(read_epochs(read)[0]) == sorted([*half, 31, 36])


def test_a_mix_can_be_a_source(source):
    def read():
        inner = fn.readers.mix(source(1), source(2), weights=[1, 3])
        return fn.readers.mix(source(0), inner, weights=[1, 1], samples_per_epoch=80)

    check_contents(read)
    assert np.bincount(source_of(read_epochs(read)[0])).tolist() == [40, 10, 30]


def test_a_mix_shards_and_resumes(mix):
    rng = np.random.default_rng(0)
    for _ in range(5):
        check_shards_and_resumes(mix, rng, weights=rng.random(3), random_shuffle=True)


def test_a_mix_keeps_to_a_token_budget(mix):
    lengths = np.arange(STARTS[-1]) % 11
    (batches,) = read_batches(mix, sample_lengths=lengths, max_tokens=20, batch_size=8)
    assert sorted(np.concatenate(batches)) == list(range(STARTS[-1]))
    assert max(len(batch) * lengths[batch].max() for batch in batches) == 20


def test_a_state_of_other_weights_is_refused(mix):
    _, state = run_ranks(mix, 1, steps=2, weights=[1, 2, 3])
    with pytest.raises(ArgumentError, match="order of samples differs"):
        run_ranks(mix, 1, state, weights=[1, 2, 4])


def test_a_mix_of_files_streams_and_serializes(file_source):
    @stoker.pipeline_def(batch_size=12, seed=1, num_threads=1)
    def pipeline():
        return fn.readers.mix(file_source(0), file_source(1), weights=[1, 2])[1]

    labels = pipeline().run()[0].as_array()
    assert labels.sum() == 8
    loaded = stoker.Pipeline.deserialize(pipeline().serialize())
    assert np.array_equal(loaded.run()[0].as_array(), labels)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda s: fn.readers.mix(), "at least one"),
        (lambda s: fn.readers.mix([s(0), s(1)]), "source 0.*separate arguments"),
        (lambda s: fn.readers.mix(s(0), "folder"), "source 1"),
        (lambda s: fn.readers.mix(s(0), s(1)[0]), "source 1 has 1 output.*2"),
        (lambda s: fn.readers.mix(s(0)[0], s(1)[0]), "source 0.*give all 2 of its outputs"),
        (lambda s: fn.readers.mix(s(0)[::-1], s(1)[::-1]), "in their order"),
        (lambda s: fn.readers.mix(s(0), [fn.copy(x) for x in s(1)]), "source 1.*not a reader"),
        (lambda s: fn.readers.mix(s(0), s(1), weights=[1]), "each of the 2 sources"),
        (lambda s: fn.readers.mix(s(0), s(1), weights=[0, 0]), "not all 0"),
        (lambda s: fn.readers.mix(s(0), s(1), weights=[1, np.nan]), "must be finite"),
        (lambda s: fn.readers.mix(s(0), s(1), split=[0, 0.5]), "give them to its sources"),
        (lambda s: fn.readers.mix(s(0), s(1, num_shards=2)), "source 1.*give them to the mix"),
        (lambda s: fn.readers.mix(s(0, seed=3), s(1)), "source 0.*give them to the mix"),
        (lambda s: fn.readers.mix(s(0), s(1, indices=[7])), "source 1.*'indices'"),
        (lambda s: (fn.readers.mix(one := s(0), s(1))[0], one[1]), "nothing else can use"),
    ],
)
def test_bad_mixes_are_explained(source, make, message):
    with pytest.raises(ArgumentError, match=message):
        stoker.pipeline_def(batch_size=2)(lambda: make(source))().build()


class Picky:
    """Gives its index and a random number, unless the index is odd."""

    def __len__(self):
        return 10

    def __getitem__(self, index):
        if index % 2:
            raise stoker.DataError(f"{index} is odd")
        return {"value": index, "draw": np.random.random()}


def test_mixed_datasets_are_seeded_and_skip_bad_samples_in_any_process():
    @stoker.pipeline_def(batch_size=7, seed=1, on_error="skip")
    def pipeline():
        rows = [{"value": 100 + index, "draw": 0.0} for index in range(6)]
        mixed = fn.readers.mix(fn.readers.dataset(rows), fn.readers.dataset(Picky()))
        return mixed["value"], mixed["draw"]

    def run(workers):
        with stoker.Loader(pipeline(py_num_workers=workers), ["value", "draw"]) as loader:
            rows = [row for b in loader for row in zip(b.indices, b.value, b.draw, strict=True)]
            assert [bad.index for bad in loader.bad_samples] == [7, 9, 11, 13, 15]
        return sorted(rows)

    indices, values, draws = zip(*run(0), strict=True)
    assert indices == (*range(6), *range(6, 16, 2))
    assert values == (*range(100, 106), *range(0, 10, 2))
    assert len(set(draws[6:])) == 5
    assert run(2) == run(0)


def test_dict_samples_must_have_the_same_keys():
    with pytest.raises(ArgumentError, match=r"keys \['a'\], and another \['b'\]"):
        fn.readers.mix(fn.readers.dataset([{"a": 1}]), fn.readers.dataset([{"b": 1}]))


def test_files_and_datasets_do_not_mix(file_source):
    with pytest.raises(ArgumentError, match="only with each other"):
        read_epochs(lambda: fn.readers.mix(file_source(0), dataset_source(1)))
