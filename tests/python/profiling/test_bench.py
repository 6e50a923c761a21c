"""`stoker bench`, run for real. Its diagnosis depends on time, and is tested apart."""

import io
import json
import subprocess
import sys

import pytest
from support import write_photos
from trace_support import named, read_trace

from stoker._cli import execute

PIPELINES = """
import numpy as np
import stoker
from stoker import fn

ROWS = np.zeros((3, 4), "int32")

@stoker.pipeline_def(batch_size=3, py_num_workers=2)
def mixed():
    rows = fn.readers.dataset(ROWS, num_outputs=1)
    return fn.python_function(rows + fn.external_source(lambda: ROWS), function=np.negative)

@stoker.pipeline_def(batch_size=3)
def finite(cycle):
    return fn.external_source([ROWS], cycle=cycle)

class Older(stoker.Pipeline):
    def define_graph(self):
        return fn.external_source(name="rows")

    def iter_setup(self):
        self.feed_input("rows", ROWS)

def older():
    return Older(3, 1, None)
"""


@pytest.fixture
def photos(tmp_path):
    write_photos(tmp_path / "photos", 6)
    return tmp_path / "photos"


def bench(*words):
    out = io.StringIO()
    code = execute(["bench", "--seconds", "0.05", "--batch-size", "4", *map(str, words)], out)
    return code, json.loads(out.getvalue()) if "--json" in words else out.getvalue()


def bench_function(folder, name, *words):
    (folder / "pipelines.py").write_text(PIPELINES)
    command = [sys.executable, "-m", "stoker", "bench", f"pipelines.py:{name}", "--json", *words]
    run = subprocess.run([*command, "--seconds", "0.05"], cwd=folder, capture_output=True)
    return run.returncode, json.loads(run.stdout)


def test_a_folder_gets_the_training_pipeline_and_a_trace(photos, tmp_path):
    code, result = bench(photos, "--json", "--threads", 1, "--trace", tmp_path / "trace.json")
    assert (code, result["batch_size"], result["threads"]) == (0, 4, 1)
    assert result["samples_per_second"] > 0 and result["first_epoch_samples_per_second"] > 0
    operators = result["operators"]
    assert {operator["name"] for operator in operators} >= {
        "readers.file",
        "decoders.image_random_crop",
        "resize",
        "crop_mirror_normalize",
        "executor",
    }
    assert {(each["line"], each["runs_on"]) for each in operators} == {(None, "threads")}
    shares = [operator["share"] for operator in operators]
    assert shares == sorted(shares, reverse=True) and sum(shares) == pytest.approx(1)
    assert [result["busy"][idle] for idle in ("python", "workers", "storage", "gpu")] == [0] * 4
    assert result["bottleneck"]["advice"]
    assert named(read_trace(tmp_path / "trace.json"), "resize")


def test_bad_samples_are_left_out_and_change_the_exit_code(photos):
    (photos / "class0" / "bad.jpg").write_bytes(b"\xff\xd8\xff no picture")
    code, text = bench(photos)
    assert code == 1
    for part in ["samples/s in batches of 4", "  resize\n", "Bottleneck: ", "Met 1 bad sample;"]:
        assert part in text


@pytest.mark.parametrize(
    ("words", "message"),
    [(["--seconds", "0"], "above 0"), (["--trace", "/dev/null/trace.json"], "writable folder")],
)
def test_a_mistake_is_a_failure(photos, words, message):
    code, result = bench(photos, "--json", *words)
    assert code == 2 and message in result["error"]["message"]


def test_says_where_each_kind_of_python_code_runs(tmp_path):
    code, result = bench_function(tmp_path, "mixed")
    assert code == 0 and result["first_epoch_samples_per_second"] is None
    found = {(o["name"], o["runs_on"], o["line"]) for o in result["operators"]}
    assert found >= {
        ("readers.dataset", "workers", "pipelines.py:10"),
        ("external_source", "python", "pipelines.py:11"),
        ("python_function", "python", "pipelines.py:11"),
    }
    assert "seed_generators=False" in " ".join(result["notes"])


def test_an_older_pipelines_feeding_counts_as_python(tmp_path):
    _, result = bench_function(tmp_path, "older")
    assert ("iter_setup", "python") in [(o["name"], o["runs_on"]) for o in result["operators"]]


def test_a_source_must_start_over(tmp_path):
    assert bench_function(tmp_path, "finite", "--arg", "cycle=raise")[0] == 0
    code, result = bench_function(tmp_path, "finite", "--arg", "cycle=False")
    assert code == 2 and "ended after 3 samples" in result["error"]["message"]
