import pytest


@pytest.fixture(autouse=True)
def scan_cache(tmp_path_factory, monkeypatch):
    """Keeps the tests out of the user's own cache."""
    folder = tmp_path_factory.getbasetemp() / "scans"
    monkeypatch.setenv("STOKER_SCAN_CACHE_DIRECTORY", str(folder))
    return folder
