"""Runs the manual's samples that need a GPU."""

import contextlib

import pytest
from manual_support import ROOT, Runner, all_samples


def test_the_samples_run(tmp_path):
    if not (ROOT / "docs").is_dir():
        pytest.skip("a packed report has no manual")
    samples = [s for s in all_samples() if s.run_by == "tests/python/gpu/test_gpu_manual.py"]
    assert samples
    with contextlib.closing(Runner()) as runner:
        for number, page in enumerate(sorted({sample.page for sample in samples})):
            runner.run([s for s in samples if s.page == page], tmp_path / str(number))
