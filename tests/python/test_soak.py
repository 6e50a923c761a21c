"""A few seconds of the soak, and the rule by which it judges."""

import contextlib
import importlib
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


@pytest.fixture
def gauges(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return importlib.import_module("soaking.gauges")


def test_a_short_soak_leaves_no_thread_descriptor_or_process(tmp_path):
    arguments = ["--rounds=6", "--skip-memory", f"--json={tmp_path / 'soak.json'}"]
    command = [sys.executable, BENCHMARKS / "soak.py", *arguments]
    result = subprocess.run(command, capture_output=True, text=True)
    if "built without" in result.stderr:
        pytest.skip("the soak needs every optional feature")
    assert result.returncode == 0, result.stdout + result.stderr
    counts = json.loads((tmp_path / "soak.json").read_text())["counts"]
    assert counts["killed workers"] >= 12
    assert counts["failed batches"] > 0


def test_the_gauges_see_what_is_leaked(gauges, tmp_path):
    before = gauges.read_at_rest(tmp_path, None)
    with contextlib.ExitStack() as leaked:
        leaked.callback(bytearray(b"x" * (64 << 20)).clear)
        leaked.enter_context((tmp_path / "stray").open("w"))
        leaked.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
        leaked.enter_context(ThreadPoolExecutor()).submit(int)
        after = gauges.read_at_rest(tmp_path, None)
    growing = {v.gauge for v in gauges.judge([before, before, after]) if not v.is_flat}
    assert growing >= {
        "resident KiB",
        "heap KiB",
        "threads",
        "descriptors",
        "children",
        "stray files",
    }


def test_a_rising_floor_is_a_leak_but_warming_up_and_peaks_are_not(gauges):
    def is_flat(threads):
        readings = [dict.fromkeys(gauges.ALLOWANCES, 0) | {"threads": count} for count in threads]
        return all(verdict.is_flat for verdict in gauges.judge(readings))

    assert is_flat([1, 4, 5, 5, 9, 5])
    assert not is_flat([5, 5, 5, 5, 6, 6])
