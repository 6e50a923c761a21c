import signal

import pytest


def pytest_configure():
    # A shell starts background jobs with SIGINT ignored, and Python would leave it so. With a
    # handler here, child processes start with the default.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def scan_cache(tmp_path_factory, monkeypatch):
    """Keeps the tests out of the user's own cache."""
    folder = tmp_path_factory.getbasetemp() / "scans"
    monkeypatch.setenv("STOKER_SCAN_CACHE_DIRECTORY", str(folder))
    return folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Skips a test that needs spectra on the CPU in a build without them, which is allowed."""
    try:
        return (yield)
    except Exception as error:
        if "built without KISS FFT" in f"{error} {getattr(error, 'stderr', '')}":
            pytest.skip("Stoker was built without KISS FFT")
        raise
