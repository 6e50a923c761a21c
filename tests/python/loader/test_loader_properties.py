"""Random set-ups, against a model of how shards and batches divide an epoch's order."""

import json
import random

import pytest
from loader_support import numbered_loader, samples

from stoker import ArgumentError

POLICIES = ["partial", "drop", "pad"]


class Run:
    """The loaders of all ranks."""

    def __init__(self, path, rng, size, policy, is_shuffled, world=None, batch_size=None):
        self.world = world or rng.choice([1, 2, 3, 5])
        self.batch_size = batch_size or rng.choice([1, 2, 3, 4, 7])
        self.policy, self.is_shuffled = policy, is_shuffled
        reading = {"num_shards": self.world, "stick_to_shard": not is_shuffled}
        if is_shuffled:
            reading |= {"random_shuffle": True, "shuffle_seed": 5}
        self.loaders = [
            numbered_loader(
                path,
                size,
                reading | {"shard_id": rank},
                last_batch=policy,
                batch_size=self.batch_size,
                num_threads=rng.randint(1, 4),
                prefetch_queue_depth=rng.randint(1, 4),
            )
            for rank in range(self.world)
        ]

    def expected(self, order):
        """For each rank and step, the valid samples."""
        world, size, count = self.world, self.batch_size, len(order)
        if self.is_shuffled:
            shards = [order[rank::world] for rank in range(world)]
        else:
            shards = [order[count * r // world : count * (r + 1) // world] for r in range(world)]
        lengths = [len(shard) for shard in shards]
        steps = min(lengths) // size if self.policy == "drop" else -(-max(lengths) // size)
        return [[shard[i * size : (i + 1) * size] for i in range(steps)] for shard in shards]

    def take(self, steps=None):
        taken = []
        for loader in self.loaders:
            batches = iter(loader)
            batches = list(batches) if steps is None else [next(batches) for _ in range(steps)]
            for batch in batches:
                size = max(len(samples(batch)), 1) if self.policy == "partial" else self.batch_size
                assert batch.size == len(batch.labels) == len(batch.valid) == size
            taken.append([samples(batch) for batch in batches])
        return taken

    def state(self, rng):
        states = [loader.state_dict() for loader in self.loaders]
        assert all(state == states[0] for state in states)
        return json.loads(json.dumps(rng.choice(states)))

    def load(self, state):
        for loader in self.loaders:
            loader.load_state_dict(state)


def orders(path, rng, size, is_shuffled, epochs=3):
    """Each epoch's samples with their random numbers, as one rank reads them in one batch."""
    run = Run(path, rng, size, "partial", is_shuffled, world=1, batch_size=size)
    found = [run.take()[0][0] for _ in range(epochs)]
    assert all(sorted(index for index, _ in order) == list(range(size)) for order in found)
    assert len({noise for order in found for _, noise in order}) == epochs * size
    return found


def start(path, rng, policy, is_shuffled):
    """A set-up whose epochs have a step. Half are small, often with fewer samples than ranks."""
    while True:
        size = rng.randint(1, rng.choice([4, 60]))
        run = Run(path, rng, size, policy, is_shuffled)
        if policy != "drop" or size >= run.world * run.batch_size:
            return size, run


@pytest.mark.parametrize("is_shuffled", [True, False])
@pytest.mark.parametrize("policy", POLICIES)
def test_ranks_share_each_epoch_in_equal_steps(path, policy, is_shuffled):
    for seed in range(30):
        rng = random.Random(seed)
        size, run = start(path, rng, policy, is_shuffled)
        for order in orders(path, rng, size, is_shuffled):
            expected = run.expected(order)
            assert {len(loader) for loader in run.loaders} == {len(expected[0])}, seed
            assert run.take() == expected, seed


@pytest.mark.parametrize("policy", POLICIES)
def test_resuming_twice_on_other_set_ups_loses_and_repeats_nothing(path, policy):
    for seed in range(60):
        rng = random.Random(seed)
        size, run = start(path, rng, policy, True)
        epochs = orders(path, rng, size, True, epochs=5)
        epoch = rng.randint(0, 1)
        for _ in range(epoch):
            run.take()
        left = epochs[epoch]
        for _ in range(2):
            expected = run.expected(left)
            stop = rng.randint(0, len(expected[0]))
            assert run.take(stop) == [steps[:stop] for steps in expected], seed
            left = left[stop * run.world * run.batch_size :]
            if stop == len(expected[0]):
                epoch += 1
                left = epochs[epoch]
            state = run.state(rng)
            run = Run(path, rng, size, policy, True)
            while not run.expected(left)[0]:
                run = Run(path, rng, size, policy, True)
            run.load(state)
            assert {loader.epoch for loader in run.loaders} == {epoch}, seed
        assert run.take() == run.expected(left), seed
        assert run.take() == run.expected(epochs[epoch + 1]), seed


@pytest.mark.parametrize("policy", ["partial", "pad"])
def test_contiguous_shards_resume_only_on_as_many_ranks(path, policy):
    for seed in range(40):
        rng = random.Random(seed)
        size, run = start(path, rng, policy, False)
        first, second = orders(path, rng, size, False, epochs=2)
        expected = run.expected(first)
        stop = rng.randint(0, len(expected[0]) - 1)
        run.take(stop)
        state = run.state(rng)

        resumed = Run(path, rng, size, policy, False, run.world)
        resumed.load(state)
        for steps, found in zip(expected, resumed.take(), strict=True):
            assert [x for step in found for x in step] == [x for s in steps[stop:] for x in s], seed
        assert resumed.take() == resumed.expected(second), seed

        wider = Run(path, rng, size, policy, False, run.world + 1)
        if stop == 0:
            wider.load(state)
            assert wider.take() == wider.expected(first), seed
        else:
            with pytest.raises(ArgumentError, match="shard"):
                wider.load(state)
