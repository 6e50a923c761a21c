import contextlib
import itertools
import random

import numpy as np
import pytest
from support import build

import stoker
from stoker import fn


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("numbered")
    for number in range(600):
        (folder / str(number)).write_bytes(number.to_bytes(2, "little"))
    return [str(folder / str(number)) for number in range(600)]


def loader(files, batch_size=16, on_error="raise", **arguments):
    def graph():
        return tuple(fn.readers.file(files=files, random_shuffle=True, **arguments))

    return stoker.Loader(build(graph, batch_size=batch_size, on_error=on_error), ["data", "label"])


def epoch(opened):
    order = []
    for batch in opened:
        assert np.array_equal(batch.data.view("<u2"), batch.label)
        order += batch.label[batch.valid, 0].tolist()
    return order


def test_a_block_shuffle_reads_every_sample_once(files):
    generator = random.Random(0)
    for _ in range(60):
        count = generator.choice([1, 2, 7, 64, 65, generator.randint(1, 600)])
        blocks = {
            "shuffle_block_size": generator.choice([1, 2, 8, 50, 2**62]),
            "shuffle_block_count": generator.choice([1, 3, 64]),
        }
        with loader(files[:count], **blocks) as opened:
            assert sorted(epoch(opened)) == sorted(epoch(opened)) == list(range(count)), blocks


def test_blocks_take_turns_and_are_read_straight_through(files):
    with loader(files, shuffle_block_size=25, shuffle_block_count=4) as opened:
        first, second = epoch(opened), epoch(opened)
    assert [index // 25 for index in first] != [index // 25 for index in second]
    for start, lane in itertools.product(range(0, 600, 100), range(4)):
        block = np.array(first[start + lane : start + 100 : 4])
        assert len(set(block // 25)) == 1
        assert set(np.diff(block) % 25) == {1}


def test_shards_do_not_share_blocks(files):
    blocks = []
    for rank in range(2):
        with loader(files, shuffle_block_size=25, shard_id=rank, num_shards=2) as opened:
            blocks.append({index // 25 for index in epoch(opened)})
    assert (len(blocks[0]), len(blocks[1]), blocks[0] & blocks[1]) == (12, 12, set())


def test_blocks_of_a_split_are_neighbours(files):
    with loader(files, split=[0, 0.5]) as plain:
        part = sorted(epoch(plain))
    with loader(files, split=[0, 0.5], shuffle_block_size=30, shuffle_block_count=1) as opened:
        order = epoch(opened)
    runs = sorted(sorted(order[start : start + 30]) for start in range(0, 300, 30))
    assert [index for run in runs for index in run] == part


@pytest.mark.parametrize("on_error", ["skip", "substitute"])
@pytest.mark.parametrize("batch_size", [3, 400])
def test_reading_ahead_changes_nothing(files, on_error, batch_size):
    holed = [path + "-gone" if number % 97 == 5 else path for number, path in enumerate(files)]
    orders = []
    for read_ahead in (False, True):
        with loader(holed, batch_size, on_error, read_ahead=read_ahead) as opened:
            next(iter(opened))
            opened.set_epoch(5)
            orders.append(epoch(opened) + epoch(opened))
    assert orders[0] == orders[1]


def test_a_mix_reads_ahead_for_its_sources(files):
    def graph():
        ahead = fn.readers.file(files=files[:5], read_ahead=True)
        return fn.readers.mix(ahead, fn.readers.file(files=files[5:10]))[0]

    data = build(graph, batch_size=10).run()[0].as_array()
    assert sorted(data[:, 0]) == list(range(10))


def test_what_was_read_ahead_serves_only_its_own_batch(tmp_path):
    def pipeline():
        paths = [tmp_path / "a"]
        return build(lambda: fn.readers.file(files=paths, read_ahead=True)[0], batch_size=100)

    earlier = pipeline()
    with pytest.raises(stoker.DataError, match="No such file"):
        earlier.run()
    (tmp_path / "a").write_bytes(b"1")
    assert pipeline().run()[0].as_array().tobytes() == b"1" * 100
    for _ in range(10):
        with contextlib.suppress(stoker.DataError):
            earlier.run()
    assert earlier.run()[0].as_array().tobytes() == b"1" * 100
