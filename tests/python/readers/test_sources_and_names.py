import os
import signal
import threading

import numpy as np
import pytest
from shard_support import open_reader
from support import build, values

import stoker
from stoker import fn


@pytest.fixture
def root(tmp_path):
    for name in ["b/1.jpg", "caf\udce9/2.gif"]:
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(os.fsencode(name))
    return tmp_path


def texts(batch):
    return [os.fsdecode(bytes(sample)) for sample in values(batch)]


def test_class_names(root):
    pipe = build(lambda: tuple(fn.readers.file(file_root=root, name="train")))
    assert pipe.class_names() == pipe.class_names("train") == ["b", "caf\udce9"]
    with pytest.raises(stoker.ArgumentError, match="no reader has class names"):
        build(lambda: tuple(fn.readers.file(files=[root / "b/1.jpg"]))).class_names()


def test_other_files_are_counted_unless_filters_were_chosen(root):
    (root / "b/notes.txt").touch()
    (root / "b/1.heic").touch()
    (root / "b/Thumbs.db").touch()
    with pytest.warns(stoker.StokerWarning, match='passes over 2 files .such as "b/1.heic"'):
        build(lambda: fn.readers.file(file_root=root)[0]).build()
    chosen = build(lambda: fn.readers.file(file_root=root, file_filters="*.jpg")[0])
    assert texts(chosen.run()[0]) == ["b/1.jpg"] * 2


def test_a_samples_source_can_be_read_again(root):
    def graph():
        contents = fn.reshape(fn.readers.file(file_root=root)[0], shape=[-1], layout="t")
        source = fn.get_property(contents, key="source_info")
        return source, fn.io.file.read(fn.pad(source)), fn.get_property(contents, key="layout")

    sources, again, layouts = map(texts, build(graph).run())
    assert again == ["b/1.jpg", "caf\udce9/2.gif"]
    assert sources == [str(root / name) for name in again]
    assert layouts == ["t", "t"]


@pytest.mark.parametrize(
    ("path", "message"), [(b"/no/such/file", "No such file"), (b"a\0b", "NUL"), (b"\0", "empty")]
)
def test_a_bad_path_is_a_bad_sample(path, message):
    with pytest.raises(stoker.DataError, match=message):
        build(lambda: fn.io.file.read(np.frombuffer(path, "uint8"))).run()


def test_an_unknown_property():
    with pytest.raises(stoker.ArgumentError, match='not "colour"'):
        fn.get_property(1, key="colour")


@pytest.mark.parametrize("url", ["http://me:secret@127.0.0.1/a", "s3://KEY:secret/more@bucket/a"])
def test_a_password_in_a_url_is_refused_unseen(tmp_path, monkeypatch, url):
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:1")
    (tmp_path / "list").write_text(f"{url}.jpg 0")
    for arguments in [{"file_root": url}, {"file_list": tmp_path / "list"}]:
        with pytest.raises(stoker.ArgumentError, match="password") as raised:
            open_reader(fn.readers.file, **arguments)
        assert "secret" not in str(raised.value)


def test_ctrl_c_ends_a_long_scan(tmp_path):
    path = tmp_path / "a.rec"
    with path.open("wb") as file:
        file.write(b"\x0a\x23\xd7\xce" + bytes(4))
        file.truncate(1 << 40)
    pipe = build(lambda: fn.readers.mxnet(path=path)[0])
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        pipe.build()
    timer.join()
