import os
import shutil
import socket
import uuid
from pathlib import Path

import pytest
from faulty_server import FaultyServer
from remote_support import OPEN_PIPELINES
from s3_server import ACCESS_KEY, PRIVATE_BUCKET, SECRET_KEY, S3Server

INSTALLED_WEED = Path(__file__).parents[3] / "build/seaweedfs/bin/weed"


@pytest.fixture(scope="session")
def dead_url():
    """A port that is held, and refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path_factory, dead_url):
    """An empty home folder and none of the user's settings. No request can leave the machine."""
    for name in list(os.environ):
        if name.upper().startswith(("AWS_", "STOKER_", "XDG_CACHE", "NETRC", "SSL_CERT_")) or (
            name.upper().endswith(("_PROXY", "_CA_BUNDLE"))
        ):
            monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("AWS_ENDPOINT_URL", dead_url)
    monkeypatch.setenv("all_proxy", dead_url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield folder
    # One that an exception keeps alive would read ahead with the user's settings.
    for pipe in list(OPEN_PIPELINES):
        pipe.close()


@pytest.fixture
def server():
    with FaultyServer() as started:
        yield started


@pytest.fixture
def other_server():
    with FaultyServer() as started:
        yield started


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    program = str(INSTALLED_WEED) if INSTALLED_WEED.exists() else shutil.which("weed")
    if program is None:
        pytest.skip("SeaweedFS is missing; scripts/test installs it with micromamba or conda")
    folder = tmp_path_factory.mktemp("s3")
    started = S3Server(program, folder)
    try:
        started.wait_until_ready()
        yield started
    finally:
        started.close()
        shutil.rmtree(folder, ignore_errors=True)


class S3Folder:
    def __init__(self, server, bucket):
        self._server = server
        self.name = f"{bucket}/{uuid.uuid4().hex}"
        self.url = f"s3://{self.name}"

    def put(self, files, headers=None):
        for path, content in files.items():
            self._server.put(f"{self.name}/{path}", content, headers)


@pytest.fixture
def s3(s3_server, monkeypatch):
    """A new folder in the private bucket, with the credentials to read it."""
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3_server.url)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", ACCESS_KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET_KEY)
    return S3Folder(s3_server, PRIVATE_BUCKET)


@pytest.fixture(params=["server", "s3"])
def store(request):
    """Either protocol: something with a `url` and `put`."""
    return request.getfixturevalue(request.param)
