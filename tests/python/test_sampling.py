import functools
import itertools
from pathlib import Path

import numpy as np
import pytest
from sampling_support import (
    assert_frequencies,
    check_shards_and_resumes,
    make_loader,
    read_batches,
    read_epochs,
    run_ranks,
    write_numbered_files,
)

import stoker
from stoker import ArgumentError, StokerWarning, fn

SIZE = 60
LABELS = np.repeat([7, 0, 3], [45, 12, 3])
WEIGHTS = np.arange(SIZE) % 5
LENGTHS = np.random.default_rng(0).integers(0, 40, SIZE)

SAMPLERS = {
    "indices": {"indices": [5, 3, 3, 59, *range(20, 45)]},
    "shuffled indices": {"indices": range(1, SIZE, 2), "random_shuffle": True},
    "fewer samples than ranks": {"indices": [8, 2]},
    "split": {"split": [0.1, 0.8]},
    "weights": {"sample_weights": WEIGHTS},
    "classes of a split": {"balance_classes": True, "split": [0, 0.9], "samples_per_epoch": 47},
    "short epochs": {"samples_per_epoch": 37, "random_shuffle": True},
    "buckets": {"sample_lengths": LENGTHS, "bucket_window": 3, "random_shuffle": True},
    "budget": {"sample_lengths": LENGTHS, "max_tokens": 70, "random_shuffle": True},
    "weighted budget": {"sample_lengths": LENGTHS, "max_tokens": 70, "sample_weights": WEIGHTS},
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    files = write_numbered_files(tmp_path_factory.mktemp("numbers"), SIZE)
    return functools.partial(fn.readers.file, files=files, labels=LABELS)


@pytest.mark.parametrize("name", SAMPLERS)
def test_indices_name_the_samples_that_are_read(read, name):
    with make_loader(read, **SAMPLERS[name]) as loader:
        for batch in loader:
            contents = [int(text.tobytes()) for text in batch.contents]
            assert contents == batch.indices.tolist()
            assert np.array_equal(batch.labels[:, 0], LABELS[batch.indices])


@pytest.mark.parametrize("name", SAMPLERS)
def test_every_sampler_shards_and_resumes(read, name):
    rng = np.random.default_rng(list(SAMPLERS).index(name))
    for _ in range(8):
        arguments = SAMPLERS[name]
        check_shards_and_resumes(read, rng, "sample_lengths" in arguments, **arguments)


@pytest.mark.parametrize("name", ["shuffled indices", "weights", "short epochs", "budget"])
def test_a_random_order_follows_the_seed_and_the_epoch(read, name):
    first, again, other = (read_epochs(read, 2, seed=s, **SAMPLERS[name]) for s in (1, 1, 2))
    assert first == again
    assert first[0] != other[0]
    assert first[0] != first[1]


@pytest.mark.parametrize("name", ["weights", "budget"])
def test_a_state_carries_the_order_of_one_rank_to_several(read, name):
    whole, _ = run_ranks(read, 1, **SAMPLERS[name])
    head, state = run_ranks(read, 1, steps=3, **SAMPLERS[name])
    assert sorted(head + run_ranks(read, 3, state, **SAMPLERS[name])[0]) == whole


@pytest.mark.parametrize("name", ["split", "weights", "budget"])
def test_ranks_with_their_own_seeds_share_one_order(read, name):
    def shard(rank, seed):
        return read_epochs(read, shard_id=rank, num_shards=2, seed=seed, **SAMPLERS[name])

    assert shard(0, seed=1) == shard(0, seed=2) != shard(1, seed=2)


def test_indices_are_read_as_listed(read):
    listed = SAMPLERS["indices"]["indices"]
    assert read_epochs(read, 2, indices=listed) == [listed, listed]
    assert sorted(read_epochs(read, indices=listed, random_shuffle=True)[0]) == sorted(listed)


def test_the_parts_of_a_split_are_disjoint_whatever_the_seed(read):
    cuts = [0, 0.5, 0.9, 1]
    parts = [
        read_epochs(read, 2, split=split, seed=seed, random_shuffle=True)
        for seed, split in enumerate(itertools.pairwise(cuts))
    ]
    assert [len(first) for first, _ in parts] == [30, 24, 6]
    assert all(sorted(first) == sorted(second) for first, second in parts)
    assert sorted(index for first, _ in parts for index in first) == list(range(SIZE))
    assert sorted(parts[0][0]) != list(range(30))
    assert set(read_epochs(read, split=[0, 0.5], split_seed=1)[0]) != set(parts[0][0])


def test_a_split_divides_the_given_indices(read):
    low, high = (read_epochs(read, indices=range(10, 30), split=s)[0] for s in ([0, 0.7], [0.7, 1]))
    assert len(low) == 14
    assert sorted(low + high) == list(range(10, 30))


@pytest.mark.parametrize("length", [25, 150])
def test_epochs_of_a_set_length_go_through_whole_passes(read, length):
    epochs = read_epochs(read, 12, samples_per_epoch=length, random_shuffle=True, batch_size=50)
    assert {len(epoch) for epoch in epochs} == {length}
    passes = np.reshape(epochs, (-1, SIZE))
    assert np.all(np.sort(passes) == np.arange(SIZE))
    assert len(np.unique(passes, axis=0)) == len(passes)


def draw(read, **arguments):
    return read_epochs(read, samples_per_epoch=12000, batch_size=1000, **arguments)[0]


@pytest.mark.parametrize("scale", [1, 1e-300, 1e307])
def test_samples_are_drawn_in_proportion_to_their_weights(read, scale):
    assert_frequencies(draw(read, sample_weights=WEIGHTS * scale), WEIGHTS)


def test_balanced_classes_are_equally_likely(read):
    class_sizes = np.bincount(LABELS)[LABELS]
    assert_frequencies(draw(read, balance_classes=True), 1 / class_sizes)


def test_weights_apply_within_each_balanced_class_of_a_split(read):
    weights = WEIGHTS * np.isin(np.arange(SIZE), read_epochs(read, split=[0, 0.8])[0])
    drawn = draw(read, sample_weights=WEIGHTS, balance_classes=True, split=[0, 0.8])
    assert_frequencies(drawn, weights / np.bincount(LABELS, weights).clip(1)[LABELS])


@pytest.mark.parametrize("sampling", [{"split": [0, 0.3]}, {"sample_weights": WEIGHTS == 1}])
def test_a_substitute_is_a_sample_that_may_be_read(tmp_path, sampling):
    files = write_numbered_files(tmp_path, SIZE)
    read = functools.partial(fn.readers.file, files=files, samples_per_epoch=400, **sampling)
    allowed = sorted(set(read_epochs(read)[0]))
    for index in allowed[::3]:
        Path(files[index]).unlink()

    pipe = stoker.pipeline_def(batch_size=50, on_error="substitute")(lambda: read()[1])()
    with stoker.Loader(pipe, ["positions"]) as loader:
        positions = np.concatenate([batch.positions[:, 0] for batch in loader])
    assert len(positions) == 400
    assert set(positions) == set(allowed) - set(allowed[::3])


def test_a_loop_that_keeps_an_earlier_epochs_length_is_warned(read):
    # With one window for the whole dataset, all epochs would be equally long.
    with make_loader(read, bucket_window=2, **SAMPLERS["budget"]) as loader:
        lengths = []
        for epoch in range(20):
            loader.set_epoch(epoch)
            lengths.append(len(loader))
        loader.set_epoch(np.argmin(lengths))
        steps = len(loader)
        loader.set_epoch(np.argmax(lengths))
        batches = iter(loader)
        for _ in range(steps):
            next(batches)
        with pytest.warns(StokerWarning, match=f"left after {steps} of its {max(lengths)} steps"):
            iter(loader)


def reference_batches(order, batch_size, bucket_window=100, max_tokens=np.inf, max_length=np.inf):
    lengths = np.minimum(LENGTHS, max_length)
    window = batch_size * bucket_window or len(order)
    batches = []
    for start in range(0, len(order), window):
        part = order[start : start + window]
        batches.append([])
        for index in sorted(part, key=lengths.__getitem__) if bucket_window else part:
            grown = [*batches[-1], index]
            if len(grown) == 1 or (
                len(grown) <= batch_size and len(grown) * lengths[grown].max() <= max_tokens
            ):
                batches[-1] = grown
            else:
                batches.append([index])
    return batches


@pytest.mark.parametrize(
    "limits",
    [
        {},
        {"bucket_window": 2},
        {"max_tokens": 64},
        {"max_tokens": 30, "bucket_window": 3},
        {"max_tokens": 64, "max_length": 16},
        {"max_tokens": 100, "bucket_window": 0},
    ],
    ids=str,
)
def test_batches_by_length_equal_a_reference(read, limits):
    arguments = {"sample_lengths": LENGTHS, "batch_size": 7, **limits}
    assert read_batches(read, **arguments) == [reference_batches(list(range(SIZE)), 7, **limits)]

    orders = read_epochs(read, 2, random_shuffle=True)
    epochs = read_batches(read, 2, random_shuffle=True, **arguments)
    for order, batches in zip(orders, epochs, strict=True):
        expected = reference_batches(order, 7, **limits)
        assert sorted(batches) == sorted(expected)
        assert (batches == expected) == (limits.get("bucket_window") == 0)


@pytest.mark.parametrize("last_batch", ["partial", "drop", "pad"])
def test_no_policy_breaks_the_budget_or_the_ranks_step(read, last_batch):
    arguments = SAMPLERS["budget"] | {"batch_size": 8, "shuffle_seed": 0}
    (whole,) = read_batches(read, **arguments)
    world_size = next(count for count in range(2, 9) if len(whole) % count)
    steps = len(whole) // world_size + (last_batch != "drop")
    for rank in range(world_size):
        shard = {"shard_id": rank, "num_shards": world_size, "last_batch": last_batch}
        with make_loader(read, **arguments, **shard) as loader:
            batches = list(loader)
        assert len(batches) == steps
        assert all(batch.size * LENGTHS[batch.indices].max() <= 70 for batch in batches)
        valid = [batch.indices[batch.valid].tolist() for batch in batches if batch.valid.any()]
        assert valid == whole[rank::world_size][:steps]


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("indices", {"indices": range(29)}, "'indices' changed"),
        ("split", {"split_seed": 1}, "'split_seed' was .*, but is now 1"),
        ("weights", {"sample_weights": WEIGHTS + 1}, "order of samples differs"),
        ("weights", {"seed": 2}, "the seed was 1, but is now 2"),
        ("short epochs", {"samples_per_epoch": 38}, "order of samples differs"),
        ("budget", {"max_tokens": 71}, "'max_tokens' was 70, but is now 71"),
        ("buckets", {"sample_lengths": LENGTHS[::-1]}, "order of samples differs"),
        ("buckets", {"batch_size": 5}, "batch size was 4, but is now 5.*length buckets"),
    ],
)
def test_a_state_of_another_order_is_refused(read, name, change, message):
    _, state = run_ranks(read, 1, steps=2, **SAMPLERS[name])
    with pytest.raises(ArgumentError, match=message):
        run_ranks(read, 1, state, **SAMPLERS[name] | change)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"indices": []}, "'indices' is empty"),
        ({"indices": [0, SIZE]}, "'indices' at entry 1.*59"),
        ({"indices": [-1]}, "'indices' at entry 0"),
        ({"indices": [0.5]}, "'indices' at entry 0"),
        ({"indices": LABELS == 0}, "not a mask"),
        ({"indices": [[0, 1], [2, 3]]}, "'indices'"),
        ({"indices": [4, 4], "split": [0, 0.5]}, "4 more than once"),
        ({"split": 0.9}, r"'split' must be two.*\[0, 0.9\]"),
        ({"split": [0.9, 0.1]}, "two rising fractions"),
        ({"split": [0, np.nan]}, "two rising fractions"),
        ({"split": [0, 0.001]}, "holds none of the 60 samples"),
        ({"split_seed": 3}, "without 'split'"),
        ({"sample_weights": [1, 2]}, "'sample_weights'.*has 60 samples"),
        ({"sample_weights": WEIGHTS - 1}, "not negative, but entry 0 is -1"),
        ({"sample_weights": np.full(SIZE, np.inf)}, "must be finite"),
        ({"sample_weights": WEIGHTS, "indices": [0, 5]}, "0 for every sample"),
        ({"samples_per_epoch": 0}, "'samples_per_epoch' must be at least 1"),
        ({"samples_per_epoch": 2**62}, "'samples_per_epoch' must be at most"),
        ({"max_tokens": 10}, "need 'sample_lengths'"),
        ({"sample_lengths": LENGTHS[1:]}, "'sample_lengths'.*has 60 samples"),
        ({"sample_lengths": -LENGTHS}, "'sample_lengths' at entry 0"),
        ({"sample_lengths": LENGTHS, "max_tokens": 0}, "'max_tokens' must be at least 1"),
        ({"sample_lengths": LENGTHS, "bucket_window": -1}, "'bucket_window' must not be negative"),
    ],
)
def test_bad_arguments_are_explained(read, arguments, message):
    with pytest.raises(ArgumentError, match=f"readers.file .*{message}"):
        read_epochs(read, **arguments)
