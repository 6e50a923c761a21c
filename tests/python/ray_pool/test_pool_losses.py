"""Actors and nodes that are lost. It runs last, since the cluster ends with one node."""

import collections
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from pool_datasets import Gate, StuckIn, Watched, die
from pool_support import is_running, parent_of, processes_of, watched_loader
from support import wait_until

import stoker
from stoker.ray import Pool


def indices(batches):
    return [index for batch in batches for index in batch.index.tolist()]


def assert_only_lost_batches_were_read_again(dataset, depth=16):
    """An actor has half of the queue at most. The next epoch's first are read ahead."""
    reads = collections.Counter(dataset.reads())
    again = {index: reads[index] for index in range(4 * depth, len(dataset)) if reads[index] != 1}
    assert again[dataset.at] == 2
    assert set(again.values()) == {2}
    assert len({index // 4 for index in again}) <= depth // 2


def test_a_killed_actors_batches_are_made_once_more(pool, tmp_path):
    before = processes_of(pool, tmp_path)
    dataset = Watched(tmp_path, 200, at=121, event=die)
    with watched_loader(pool, dataset) as loader:
        assert indices(loader) == list(range(200))
        assert_only_lost_batches_were_read_again(dataset)
        # Its successor joins in.
        wait_until(lambda: any(batch.process[0] not in before for batch in loader))


def test_an_actor_that_is_killed_while_idle_loses_nothing(pool, tmp_path):
    victim = min(processes_of(pool, tmp_path))
    with watched_loader(pool, Watched(tmp_path, 80)) as loader:
        batches = iter(loader)
        first = indices([next(batches)])
        os.kill(victim, signal.SIGKILL)
        assert first + indices(batches) == list(range(80))


def test_a_batch_that_kills_every_actor_fails_alone(pool, tmp_path):
    dataset = Watched(tmp_path, 160, at=81, event=die, every_time=True)
    with watched_loader(pool, dataset) as loader:
        batches = iter(loader)
        assert indices(next(batches) for _ in range(20)) == list(range(80))
        with pytest.raises(stoker.Error, match="3 actors in turn were lost"):
            next(batches)
        assert loader.state_dict()["consumed"] == 80
        assert indices(batches) == list(range(84, 160))
    assert dataset.reads().count(81) == 3


def test_a_stuck_actor_is_replaced(cluster, tmp_path, monkeypatch):
    dataset = Watched(tmp_path, 40, at=21, event=Gate(tmp_path))
    with Pool(1) as own, watched_loader(own, dataset, prefetch_queue_depth=2) as loader:
        batches = iter(loader)
        first = next(batches)
        taken = indices([first, *(next(batches) for _ in range(4))])
        wait_until(lambda: 21 in dataset.reads())
        # A timeout that is short all along could pass while an actor starts.
        with monkeypatch.context() as patch:
            patch.setattr(loader._dispatcher, "_timeout", 1.0)
            wait_until(lambda: "no batch in 1 seconds" in loader._dispatcher._last_trouble)
        assert taken + indices(batches) == list(range(40))
        assert not is_running(first.process[0])


def test_a_lost_nodes_batches_are_made_on_another(cluster, pool, tmp_path):
    (node,) = cluster.worker_nodes
    raylet = node.all_processes["raylet"][0].process.pid
    pool.close()  # Its actors may have started again on one node.
    with Pool(2, actor_options={"scheduling_strategy": "SPREAD"}) as own:
        (doomed,) = (each for each in processes_of(own, tmp_path) if parent_of(each) == raylet)
        dataset = StuckIn(doomed, tmp_path, 400)
        with watched_loader(own, dataset) as loader:

            def remove_node():
                wait_until((tmp_path / "stuck").exists)
                cluster.remove_node(node, allow_graceful=False)

            with ThreadPoolExecutor() as background:
                removal = background.submit(remove_node)
                while not removal.done():
                    assert indices(loader) == list(range(400))
                removal.result()
        # It starts again on the node that is left.
        assert all(parent_of(each) != raylet for each in processes_of(own, tmp_path))
