"""Whatever happens to the directory or to its writers costs only speed."""

import itertools
import multiprocessing
import os
import random
import resource
import shutil
import signal
import time
import warnings

import pytest
from index_support import contents, decode_and_check, variant
from support import build

import stoker
from stoker import fn, jpeg_index

FORK = multiprocessing.get_context("fork")


@pytest.fixture
def directory(tmp_path):
    jpeg_index.configure(memory_budget=0, directory=tmp_path / "index")
    return tmp_path / "index"


def start(function, *arguments):
    process = FORK.Process(target=function, args=arguments, daemon=True)
    process.start()
    return process


def succeeds(process):
    process.join()
    return process.exitcode == 0


def hit_rates_and_warnings(files):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        rates = []
        for _ in range(3):
            rates.append(decode_and_check(files))
            jpeg_index.flush()
    return rates, [str(warning.message) for warning in caught]


def test_killing_writers_leaves_the_others_correct(photos, directory):
    files = contents(photos)
    committed, is_over = FORK.RawValue("q", 0), FORK.RawValue("b", 0)

    def batch(number):
        return [variant(file, number) for file in files]

    def write():
        for number in itertools.count(committed.value):
            assert jpeg_index.build(batch(number), num_threads=1, progress=False).not_kept == 0
            committed.value = number + 1

    def decode():
        # Any warning is an error here. The odd batches are new, so this process writes too.
        for turn in itertools.takewhile(lambda _: not is_over.value, itertools.count()):
            decode_and_check(batch(2**32 + turn if turn % 2 else committed.value))
        jpeg_index.flush()

    decoder = start(decode)
    delays = random.Random(1)
    for round_number in range(20):
        before, writer = committed.value, start(write)
        # The first may die while it makes the directory.
        while round_number > 0 and committed.value == before and writer.is_alive():
            time.sleep(0.001)
        time.sleep(delays.uniform(0, 0.01))
        writer.kill()
        writer.join()
        assert writer.exitcode == -signal.SIGKILL
    is_over.value = 1
    assert succeeds(decoder)
    everything = [file for number in range(committed.value) for file in batch(number)]
    assert jpeg_index.build(everything, progress=False).already_indexed == len(everything)
    assert decode_and_check(everything[-100:]) == 1


def test_a_child_forked_while_indexes_are_queued_has_a_writer_of_its_own(photos, directory):
    def child():
        decode_and_check(contents(photos[6:]))
        while jpeg_index.status().directory_files < 12:
            time.sleep(0.01)

    decode_and_check(contents(photos[:6]))
    assert succeeds(start(child))


def flip_bits(data):
    return data[:8192] + bytes(byte ^ (at % 97 == 0) for at, byte in enumerate(data[8192:]))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[:5000],
        lambda data: data[:8192],
        lambda data: bytes(len(data)),
        lambda data: data[:8192] + bytes(len(data) - 8192),
        flip_bits,
    ],
)
def test_damage_gives_one_warning_and_heals(photos, directory, spoil):
    jpeg_index.build(photos, progress=False)
    data = directory / "data.mdb"
    data.write_bytes(spoil(data.read_bytes()))
    rates, (message,) = hit_rates_and_warnings(contents(photos))
    assert f'"{directory}" is damaged' in message
    assert rates[0] < rates[-1] == 1


def test_the_lock_file_holds_nothing_and_the_directory_may_be_removed(photos, directory):
    jpeg_index.build(photos[:6], progress=False)
    (directory / "lock").write_bytes(b"\xff" * 100)
    assert hit_rates_and_warnings(contents(photos)) == ([0.5, 1, 1], [])
    shutil.rmtree(directory)
    assert hit_rates_and_warnings(contents(photos)) == ([0, 1, 1], [])


def become_reader(directory):
    for path in [directory, *directory.iterdir()]:
        path.chmod(0o555)
    if os.getuid() == 0:  # Who ignores permissions, and whose temporary folder is private.
        os.chdir(directory)
        jpeg_index.configure(directory="/proc/self/cwd")
        os.seteuid(65534)


def fill_the_disk(directory):
    size = (directory / "data.mdb").stat().st_size
    resource.setrlimit(resource.RLIMIT_FSIZE, (size + 100, size + 100))


@pytest.mark.parametrize("restrict", [become_reader, fill_the_disk])
def test_a_directory_that_cannot_be_written_is_still_read(photos, directory, restrict):
    files = contents(photos)
    jpeg_index.build(files[:6], progress=False)
    decode_and_check(files[:6])  # Imports all that the child needs.

    def child():
        restrict(directory)
        assert hit_rates_and_warnings(files[:6]) == ([1, 1, 1], [])
        rates, (message,) = hit_rates_and_warnings(files)
        assert rates == [0.5, 0.5, 0.5]
        assert "cannot be written" in message
        assert jpeg_index.build(files, progress=False).not_kept == 6

    assert succeeds(start(child))
    for path in [directory, *directory.iterdir()]:
        path.chmod(0o755)
    assert hit_rates_and_warnings(files) == ([0.5, 1, 1], [])


def test_a_later_version_is_left_untouched(photos, directory):
    jpeg_index.build(photos[:6], progress=False)
    (directory / "format").write_text("stoker-jpeg-index 2\n")
    before = {path: path.read_bytes() for path in directory.iterdir()}
    with pytest.warns(stoker.StokerWarning, match="version 2 of the format"):
        jpeg_index.configure(directory=directory)
    assert hit_rates_and_warnings(contents(photos)) == ([0, 0, 0], [])
    assert {path: path.read_bytes() for path in directory.iterdir()} == before


def test_the_warning_reaches_a_program_that_only_calls_run(photos, directory):
    jpeg_index.build(photos, progress=False)
    (directory / "data.mdb").write_bytes(b"")
    pipe = build(lambda: fn.decoders.image(fn.readers.file(files=[str(photos[0])])[0]))
    with pytest.warns(stoker.StokerWarning, match="is damaged"):
        pipe.run(), pipe.run()
