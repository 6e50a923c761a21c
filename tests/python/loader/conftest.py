import pytest


@pytest.fixture(scope="session")
def path(tmp_path_factory):
    file = tmp_path_factory.mktemp("data") / "sample.bin"
    file.write_bytes(b"sample")
    return file
