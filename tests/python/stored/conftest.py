from pathlib import Path

import pytest

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, monkeypatch):
    """One release's samples. Their datasets are in the working directory."""
    monkeypatch.chdir(request.param / "data")
    return request.param
