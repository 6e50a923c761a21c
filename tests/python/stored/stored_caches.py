"""Reads through the caches. Their entries are tied to an address, so the files need a fixed one."""

import contextlib
import os
from pathlib import Path
from unittest import mock

from remote.faulty_server import FaultyServer
from stored_runs import FEATURES
from support import build

from stoker import Loader, fn

# No such host can exist. The test's own server answers for it, as a proxy.
SITE = "http://stored.invalid"
SHARDS = ["members.tar.gz", "records.tfrecord", "records.rec"]


@contextlib.contextmanager
def serving(scans="", blocks=""):
    """Serves the working directory's shards, with these folders as the caches."""
    with FaultyServer() as server:
        server.put({name: Path(name).read_bytes() for name in SHARDS})
        variables = {
            "http_proxy": server.url,
            "STOKER_SCAN_CACHE_DIRECTORY": str(scans),
            "STOKER_REMOTE_CACHE_DIRECTORY": str(blocks),
        }
        with mock.patch.dict(os.environ, variables | {"HOME": os.devnull}, clear=True):
            yield server


def _read(graph):
    with Loader(build(graph, batch_size=1), ["contents"]) as loader:
        return [batch.contents.tobytes() for batch in loader]


def read_members():
    return _read(lambda: fn.readers.webdataset(paths=f"{SITE}/members.tar.gz", ext="bin"))


def read_records():
    path = f"{SITE}/records.tfrecord"
    return _read(lambda: fn.readers.tfrecord(path=path, features=FEATURES)["bytes"])


def read_record_io():
    return _read(lambda: fn.readers.mxnet(path=f"{SITE}/records.rec")[0])


def read_shards():
    return read_members(), read_records(), read_record_io()
