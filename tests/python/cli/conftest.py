import sys

import pytest
from support import write_photos

from stoker import jpeg_index
from stoker._cli import _script


@pytest.fixture(autouse=True)
def _leaves_the_process_as_it_was(monkeypatch, tmp_path):
    """The command takes its process for its own, but most tests run it in this one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(_script, "install_as_dali", lambda: None)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "argv", [*sys.argv])
    budget = jpeg_index.status().memory_budget
    yield
    jpeg_index.configure(memory_budget=budget, directory=None)
    for name in ("job", "_stoker_target"):
        sys.modules.pop(name, None)


@pytest.fixture
def photos(tmp_path):
    return write_photos(tmp_path / "photos", 12)
