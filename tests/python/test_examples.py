import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import stoker

ROOT = Path(__file__).parents[2]
IMAGENET = ROOT / "examples" / "imagenet.py"
COMPARE = ROOT / "benchmarks" / "compare.py"
# The package is imported from <build>/python/stoker.
BUILD = Path(stoker.__file__).parents[2]
TRAINER = BUILD / "examples" / "trainer"
PICTURES = 40

needs_build = pytest.mark.skipif(
    not (BUILD / "CMakeCache.txt").exists(), reason="an installed package has no C++ trainer"
)


def run(*command, status=0):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return result.stdout + result.stderr


def losses(output):
    return [float(loss) for loss in re.findall(r"loss ([\d.]+)", output)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("pictures")
    runpy.run_path(str(ROOT / "examples" / "pictures.py"))["generate"](path, PICTURES)
    return path


@needs_build
@pytest.mark.parametrize("origin", ["built", "loaded"])
def test_cpp_gives_the_same_bytes_as_python(folder, tmp_path, origin):
    pipe = runpy.run_path(str(IMAGENET))["training_pipeline"](file_root=str(folder))
    with stoker.Loader(pipe, ["images", "labels"]) as loader:
        batches = [*loader, *loader]
    assert [batch.size for batch in batches] == [PICTURES] * 2
    arrays = [field.ravel() for batch in batches for field in (batch.images, batch.labels)]
    expected = np.concatenate([array.view(np.uint32) for array in arrays])

    source = folder
    if origin == "loaded":
        source = tmp_path / "train.pipeline"
        run(sys.executable, IMAGENET, folder, "--serialize", source)
    output = run(TRAINER, source, 2, tmp_path / "batches")

    assert np.array_equal(np.fromfile(tmp_path / "batches", np.uint32), expected)
    assert f"checksum {expected.cumsum(dtype=np.uint64).sum():016x}" in output
    (tmp_path / "batches").unlink()


@needs_build
def test_cpp_trainer_learns(folder):
    output = run(TRAINER, folder, 6)
    first, last = losses(output)
    assert last < first / 2
    assert "images per second" in output


@needs_build
def test_cpp_trainer_explains_bad_arguments(folder, tmp_path):
    assert "Usage" in run(TRAINER, status=2)
    assert "No such file" in run(TRAINER, tmp_path / "absent", status=1)
    assert "no files" in run(TRAINER, tmp_path, status=1)
    assert "pipeline" in run(TRAINER, IMAGENET, status=1)
    for steps in ["0", "-3", "2x", "", "99999999999"]:
        assert "STEPS" in run(TRAINER, folder, steps, status=1)


def test_python_trainer_learns_from_whole_epochs(folder):
    output = run(sys.executable, IMAGENET, folder, "--batch-size=16", "--classes=8", "--epochs=4")
    assert output.count(f"{PICTURES} images,") == 4
    assert losses(output)[-1] < losses(output)[0] / 2


def test_comparison_measures_both_tasks(folder):
    output = run(sys.executable, COMPARE, folder, "--rounds=1", "--epochs=2")
    for task in ["training", "validation"]:
        assert re.search(rf"\| {task} \| Stoker( \| [1-9]\d*){{3}} \|", output)


def test_comparison_gives_medians_and_ratios(monkeypatch):
    monkeypatch.syspath_prepend(COMPARE.parent)
    table = runpy.run_path(str(COMPARE))["table"]
    own = [{"first": rate, "later": 2 * rate, "memory": 50} for rate in (900, 300, 200)]
    peer = [{"first": 100, "later": 400, "memory": 200}]
    assert table({"training": {"Stoker": own, "DALI": peer}}).splitlines()[2:] == [
        "| training | Stoker | 300 | 600 | 50 |",
        "| training | DALI | 100 (3.00) | 400 (1.50) | 200 (0.25) |",
    ]


def test_the_randaugment_pipeline_runs(tmp_path):
    examples = ROOT / "examples" / "pipelines"
    run(sys.executable, examples / "randaugment_data.py", tmp_path, "--count", 8)
    output = run(sys.executable, examples / "randaugment.py", tmp_path)
    assert "32 images in batches of (32, 3, 224, 224)" in output
