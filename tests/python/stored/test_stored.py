"""What each release has written is still read, and what a later one writes is not misread."""

import itertools
import json
import re
import shutil
from pathlib import Path

import pytest
from jpeg_index.index_support import contents, decode_and_check
from remote.faulty_server import Answer
from stored_caches import read_records, read_shards, serving
from stored_datasets import SIZE, member, record
from stored_graph import run_once
from stored_operators import first_batch, operators_pipeline
from stored_runs import RUNS

import stoker
from stoker import ArgumentError, Pipeline, _native, jpeg_index

API = Path(__file__).parents[1] / "api" / "public_api.txt"
MEMBERS = [member(index) for index in range(SIZE)]
RECORDS = [record(index) for index in range(SIZE)]
SHARDS = (MEMBERS, RECORDS, [bytes([index]) for index in range(SIZE)])
#: The stored graph asks for features that the records lack, to get their defaults.
lacks_features = pytest.mark.filterwarnings("ignore:.*none of the records tried")


def files_in(folder):
    """Each file's bytes, and its inode, which shows whether it has been replaced."""
    return {p: (p.read_bytes(), p.stat().st_ino) for p in folder.rglob("*") if p.is_file()}


def checkpoints_of(release):
    return [json.loads(line) for line in (release / "checkpoints.jsonl").read_text().splitlines()]


def test_no_sample_names_the_machine_that_made_it(release):
    for path, (data, _) in files_in(release).items():
        assert not re.search(rb"/(home|root|tmp|usr)/|127\.0\.0\.1", data), path


def test_a_serialized_pipeline_gives_the_same_batches(release):
    draws = json.loads((release / "pipeline_draws.json").read_text())
    pipe = Pipeline.deserialize(filename=release / "cpu.pipeline")
    assert (pipe.max_batch_size, pipe.num_threads, pipe.seed) == (4, 3, -5)
    assert [run_once(pipe) for _ in draws] == draws
    assert pipe.epoch_size("photos") == 5


def check_outputs(release, found):
    for name, stored in json.loads((release / "operator_outputs.json").read_text()).items():
        assert found[name] == pytest.approx(stored, rel=1e-5, abs=1e-5), name


@lacks_features
def test_stored_operators_give_the_same(release):
    names = json.loads((release / "operator_outputs.json").read_text())
    pipe = Pipeline.deserialize(filename=release / "operators.pipeline")
    check_outputs(release, first_batch(pipe, names))


@lacks_features
def test_the_same_program_draws_the_same(release):
    check_outputs(release, first_batch(*operators_pipeline()))


def test_every_random_operator_is_in_the_stored_graph():
    schemas = map(_native.describe_operator, _native.operator_names())
    random = {schema["name"] for schema in schemas if schema["is_random"]}
    built_in = {line.split()[0].removeprefix("stoker.fn.") for line in API.read_text().splitlines()}
    # What readers draw is in the checkpoints' runs.
    expected = {name for name in random & built_in if not name.startswith("readers.")}
    assert "mixup" in expected
    assert expected - set(operators_pipeline()[1]) == set()


def test_a_later_serialized_pipeline_is_refused(release):
    head = b"\x0a\x0fstoker.pipeline\x10"
    data = (release / "cpu.pipeline").read_bytes()
    with pytest.raises(ArgumentError, match=r"format version 99.*upgrade Stoker"):
        Pipeline.deserialize(head + bytes([99]) + data[len(head) + 1 :])


def test_each_checkpoint_resumes_where_its_run_went_on(release):
    stored = checkpoints_of(release)
    assert len(stored) > 20
    for entry in stored:
        steps, _ = RUNS[entry["run"]](entry["checkpoint"])
        assert list(itertools.islice(steps, len(entry["next"]))) == entry["next"], entry["run"]


@pytest.mark.parametrize("key", ["version", "algorithm"])
@pytest.mark.parametrize("run", ["loader_folder", "loader_source", "pipeline", "iterator"])
def test_a_later_checkpoint_is_refused(release, run, key):
    (checkpoint,) = (e["checkpoint"] for e in checkpoints_of(release) if e["run"] == run)
    with pytest.raises(ArgumentError, match=r"version 99.*upgrade Stoker"):
        next(RUNS[run](checkpoint | {key: 99})[0])


@pytest.fixture
def index(release, tmp_path):
    budget = jpeg_index.status().memory_budget
    yield Path(shutil.copytree(release / "jpeg-index", tmp_path / "index"))
    jpeg_index.configure(memory_budget=budget, directory=None)


def test_the_jpeg_index_is_found_and_gives_the_right_pixels(index):
    before = files_in(index)
    jpeg_index.configure(memory_budget=0, directory=index)
    assert decode_and_check(contents(Path("photos").rglob("*.jpg"))) == 1
    jpeg_index.flush()
    assert (jpeg_index.status().directory_files, files_in(index)) == (SIZE, before)


def test_a_later_jpeg_index_is_left_alone(index):
    (index / "format").write_text("stoker-jpeg-index 99\n")
    before = files_in(index)
    with pytest.warns(stoker.StokerWarning, match="version 99 of the format"):
        jpeg_index.configure(memory_budget=0, directory=index)
    assert decode_and_check(contents(Path("photos").rglob("*.jpg"))) == 0
    jpeg_index.flush()
    assert files_in(index) == before


def test_scans_are_not_made_again(release, tmp_path):
    scans = shutil.copytree(release / "scans", tmp_path / "scans")
    before = files_in(scans)
    with serving(scans=scans):
        assert read_shards() == SHARDS
    assert files_in(scans) == before


def test_a_later_scan_is_made_again(release, tmp_path):
    scans = shutil.copytree(release / "scans", tmp_path / "scans")
    for path in scans.iterdir():
        path.write_bytes(re.sub(rb"^stoker scan \d+", b"stoker scan 99", path.read_bytes()))
    with serving(scans=scans):
        assert read_shards() == SHARDS
    assert [b"scan 99" in path.read_bytes() for path in scans.iterdir()] == [False] * len(SHARDS)


def test_cached_blocks_are_not_fetched_again(release, tmp_path):
    with serving(blocks=shutil.copytree(release / "remote-cache", tmp_path / "cache")) as server:
        server.fault = lambda request, _: Answer(403) if request.method == "GET" else None
        assert read_records() == RECORDS


def test_a_later_remote_cache_is_left_alone(release, tmp_path):
    (layout,) = (release / "remote-cache").iterdir()
    later = shutil.copytree(layout, tmp_path / "stoker-remote-99")
    before = files_in(later)
    with serving(blocks=tmp_path) as server:
        assert read_records() == RECORDS
    assert any(request.method == "GET" for request in server.requests)
    assert files_in(later) == before
