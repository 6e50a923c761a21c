"""The examples that are projects of their own, built against an installed Stoker."""

import importlib.util
import json
import re
import resource
import runpy
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from plugin_support import BUILD, ROOT, needs_build, run_alone
from support import build

import stoker
from stoker import fn

# Paths that stay the same let ccache spare LibTorch's headers.
OUTSIDE = BUILD / "embedding"
PICTURES = 26  # Three steps an epoch.


def run(*command, status=0, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


def build_example(name, language, flags, *prefixes):
    folder = OUTSIDE / name
    settings = {
        "CMAKE_PREFIX_PATH": ";".join(map(str, prefixes)),
        f"CMAKE_{language}_FLAGS": f"-Wall -Wextra -Werror {flags}",
        f"CMAKE_{language}_COMPILER_LAUNCHER": shutil.which("ccache") or "",
    }
    options = (f"-D{key}={value}" for key, value in settings.items())
    run("cmake", "-GNinja", "-S", ROOT / "examples" / name, "-B", folder, *options)
    run("cmake", "--build", folder)
    return folder


@pytest.fixture(scope="module")
def prefix():
    shutil.rmtree(OUTSIDE, ignore_errors=True)
    run("cmake", "--install", BUILD, "--prefix", OUTSIDE / "prefix")
    return OUTSIDE / "prefix"


@pytest.fixture(scope="module")
def read_batches(prefix):
    return build_example("c", "C", "-pedantic-errors", prefix) / "read_batches"


@pytest.fixture(scope="module")
def train(prefix):
    if (spec := importlib.util.find_spec("torch")) is None:
        pytest.skip("LibTorch comes from PyTorch, which is not installed")
    torch = Path(spec.origin).parent
    return build_example("libtorch", "CXX", "", prefix, torch) / "train"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("pictures")
    runpy.run_path(str(ROOT / "examples" / "pictures.py"))["generate"](path, PICTURES)
    return path


@needs_build
def test_c_gets_pythons_batches_and_checkpoints(read_batches, folder, tmp_path):
    def graph():
        jpegs, _ = fn.readers.file(file_root=folder, random_shuffle=True)
        return fn.resize(fn.decoders.image_random_crop(jpegs), size=[9, 7])

    path = tmp_path / "pipeline"
    build(graph, batch_size=10).serialize(filename=path)
    with stoker.Loader(build(graph, batch_size=10), ["images"]) as loader:
        expected = [
            (batch.images.shape, batch.images.sum(dtype=np.uint64), loader.state_dict())
            for batch in loader
        ]

    def batches(*checkpoint):
        lines = (line.split(" ", 2) for line in run(read_batches, path, *checkpoint).splitlines())
        return [(tuple(map(int, a.split("x"))), int(b), json.loads(c)) for a, b, c in lines]

    assert len(expected) == 3
    assert batches() == expected
    assert batches(json.dumps(expected[0][2])) == expected[1:]
    assert "error -1: stoker_pipeline_restore" in run(read_batches, path, "{", status=1)
    assert "not a Stoker pipeline" in run(read_batches, __file__, status=1)


@needs_build
def test_c_finds_a_plugins_operator_only_after_loading_it(tmp_path):
    make = """
        load_library(EXAMPLE)
        graph = lambda: fn.example.solarize(stoker.types.Constant(np.zeros((2, 2, 3), "uint8")))
        stoker.pipeline_def(graph, batch_size=1)().serialize(filename="pipeline")
    """
    # It also leaves a running pipeline behind at exit.
    use = f"""
        from ctypes import CDLL, byref, c_int64, c_size_t, c_uint64
        library, data = CDLL({str(BUILD / "libstoker.so")!r}), open("pipeline", "rb").read()
        pipeline, batch = c_uint64(), c_uint64()
        arguments = data, c_size_t(len(data)), None, c_size_t(0), byref(pipeline)
        print(library.stoker_pipeline_create(*arguments), EXAMPLE in open("/proc/self/maps").read())
        print(library.stoker_load_plugin(None), library.stoker_load_plugin(b"pipeline"))
        print(library.stoker_load_plugin(EXAMPLE.encode()))
        print(library.stoker_pipeline_create(*arguments))
        print(library.stoker_pipeline_run(pipeline, c_int64(-1), byref(batch)))
    """
    run_alone(tmp_path, make)
    assert run_alone(tmp_path, use).split() == ["-1", "False", "-1", "-1", "0", "0", "0"]


@needs_build
def test_a_resumed_libtorch_run_equals_an_unbroken_one(train, folder, tmp_path):
    unbroken = run(train, folder, 14, tmp_path / "unbroken")
    # It stops within an epoch, and then at the end of one.
    resumed = "".join(run(train, folder, steps, tmp_path / "resumed") for steps in (4, 6, 14))
    assert resumed == unbroken
    losses = [float(loss) for loss in re.findall(r"loss (\S+)", unbroken)]
    assert len(losses) == 14
    assert np.mean(losses[-3:]) < losses[0] / 2
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "unbroken").read_bytes()
    (tmp_path / "cut").write_bytes((tmp_path / "resumed").read_bytes()[:-1])
    assert "not a checkpoint" in run(train, folder, 1, tmp_path / "cut", status=1)
    assert "libpython" not in run("ldd", train)


@needs_build
def test_a_full_disk_leaves_the_last_checkpoint_and_no_part_of_a_file(train, folder, tmp_path):
    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    path = tmp_path / "saved"
    run(train, folder, 1, path)
    saved = path.read_bytes()
    for program in (train, BUILD / "examples" / "trainer"):
        assert "cannot write" in run(program, folder, 2, path, status=1, preexec_fn=fill_disk)
        assert list(tmp_path.iterdir()) == [path]
        assert path.read_bytes() == saved
