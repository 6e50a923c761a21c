"""Finds the shared corpus of unusual files, which is not part of the project."""

from pathlib import Path

import pytest

CORPUS = Path(__file__).resolve().parents[4] / "shared" / "data" / "formats"


def each_file(*patterns):
    """Runs a test on every corpus file that matches, as `path`. Without the corpus it skips."""
    paths = sorted({path for p in patterns for path in CORPUS.glob(p) if path.is_file()})
    if not CORPUS.is_dir():
        skip = pytest.mark.skip(reason="there is no ../shared/data/formats")
        return pytest.mark.parametrize("path", [pytest.param(None, marks=skip)])
    assert paths, f"no corpus file matches {patterns}"
    return pytest.mark.parametrize("path", paths, ids=name_of)


def name_of(path):
    return path.relative_to(CORPUS).as_posix()
