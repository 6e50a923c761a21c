"""`stoker.ray` without a cluster. The tests that have one run in a process with no network."""

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from loader_support import NAMES, numbered

import stoker
from stoker.ray import Pool

TESTS = Path(__file__).parent
LOOPBACK_ONLY = [sys.executable, TESTS.parents[1] / "scripts/lib/loopback_only.py"]
NO_NAMESPACE = 77


@pytest.mark.timeout(900)
def test_on_a_cluster_of_two_nodes(tmp_path):
    pytest.importorskip("ray")
    command = [*LOOPBACK_ONLY, sys.executable, "-m", "pytest", "-q", "-rs", TESTS / "ray_pool"]
    with (tmp_path / "log").open("w") as log:
        run = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)
    try:
        status = run.wait()
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(run.pid, signal.SIGKILL)
    output = (tmp_path / "log").read_text(errors="replace")
    if status == NO_NAMESPACE:
        pytest.skip(f"Ray must be kept off the network. {output.strip()}")
    assert status == 0, output


def test_without_ray_the_error_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(stoker.Error, match="`pip install ray`"):
        Pool(2)


def test_only_a_pool_imports_ray():
    program = "import sys, stoker; stoker.ray.Pool; assert 'ray' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_pool_starts_no_cluster():
    ray = pytest.importorskip("ray")
    with pytest.raises(stoker.ArgumentError, match=r"not connected.*ray\.init"):
        Pool(2)
    assert not ray.is_initialized()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"num_actors": 0}, "'num_actors' must be from 1 to 512"),
        ({"num_actors": 10**9}, "'num_actors' must be from 1 to 512"),
        ({"num_actors": "2"}, "'num_actors' must be an integer"),
        ({"num_threads": -1}, "'num_threads' must be from 1"),
        ({"timeout": None}, "'timeout' must be a positive number"),
        ({"timeout": float("nan")}, "'timeout' must be a positive number"),
        ({"timeout": float("inf")}, "'timeout' must be a positive number"),
        ({"actor_options": ["num_cpus"]}, "'actor_options' must be a dict"),
        ({"actor_options": {"lifetime": "detached"}}, "cannot have 'lifetime'"),
        ({"actor_options": {"max_restarts": 0}}, "cannot have 'max_restarts'"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        Pool(**{"num_actors": 1} | arguments)


def test_a_loader_takes_only_a_pool():
    with pytest.raises(stoker.ArgumentError, match=r"'pool' must be a stoker\.ray\.Pool"):
        stoker.Loader(numbered(__file__, 4), NAMES, pool=4)
