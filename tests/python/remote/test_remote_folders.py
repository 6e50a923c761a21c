"""Folders on web servers, through their index pages."""

import functools
import html
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest
from faulty_server import Answer, nginx_index
from remote_support import ODD_NAMES, noise, read_folder, read_tar, tar_of

import stoker

FILES = {f"cat/{name}": name.encode() for name in ODD_NAMES} | {
    "dog house/a.jpg": b"a",
    "dog house/deep/er/b.jpg": b"b",
}
EXPECTED = [*((name.encode(), 0) for name in sorted(ODD_NAMES)), (b"a", 1), (b"b", 1)]


def apache_index(path, names):
    def link(name):
        escaped = html.escape(quote(name, safe="/&'+,;=:@!$*()~"), quote=False)
        return f"./{escaped}" if ":" in name else escaped

    rows = "".join(
        f'<tr><td><a href="{link(name)}"><img src="/icons/a.gif" alt="[IMG]"></a></td>'
        f'<td><a href="{link(name)}">{html.escape(name)}</a></td></tr>\n'
        for name in names
    )
    return (
        f'<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 3.2 Final//EN"><h1>Index of {path}</h1><table>'
        '<tr><th><a href="?C=N;O=D">Name</a></th></tr>'
        f'<tr><td><a href="{quote(path.rsplit("/", 2)[0])}/">Parent Directory</a></td></tr>{rows}'
        '</table><address><a href="mailto:ann@example.invalid">Apache</a></address>'
    )


def absolute_index(path, names):
    links = "".join(f"<A class=x HREF = '{quote(path + name)}'>{name[0]}</A><br>" for name in names)
    return f'<!-- <a href="gone.jpg"> --><A HREF="/other/x.jpg">Up</A><a name=top>{links}'


of_unknown_make = pytest.mark.filterwarnings("ignore:.*seems to be an index.html")


@pytest.mark.parametrize(
    "index_page", [nginx_index, apache_index, pytest.param(absolute_index, marks=of_unknown_make)]
)
@pytest.mark.parametrize("ending", ["", "/", "?token=1"])
def test_each_kind_of_index_gives_the_folder(server, index_page, ending):
    server.put({f"my data/{path}": content for path, content in FILES.items()})
    server.put({"my data/.git/a.jpg": b"hidden", "other/x.jpg": b"outside"})
    server.index_page = index_page
    assert read_folder(f"{server.url}/my%20data{ending}") == EXPECTED
    assert not any(".git" in request.path for request in server.requests)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture
def python_server(tmp_path):
    """What `python -m http.server` runs. It ignores ranges, and closes each connection."""
    handler = functools.partial(QuietHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as started:
        threading.Thread(target=started.serve_forever, args=[0.01], daemon=True).start()
        started.handle_error = lambda *_: None
        yield f"http://127.0.0.1:{started.server_port}"
        started.shutdown()


def test_pythons_own_server_gives_what_the_local_folder_does(python_server, tmp_path):
    for path, content in FILES.items():
        (tmp_path / "data" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "data" / path).write_bytes(content)
    (tmp_path / "data/ant").mkdir()
    expected = [(content, label + 1) for content, label in EXPECTED]
    assert read_folder(f"{python_server}/data") == read_folder(str(tmp_path / "data")) == expected

    samples = [noise(30_000, seed) for seed in range(8)]
    (tmp_path / "a.tar").write_bytes(tar_of(samples))
    assert read_tar([f"{python_server}/a.tar"]) == samples


def test_folders_are_listed_at_the_same_time(server):
    server.put({f"{index:02}/a.jpg": b"a" for index in range(30)})
    together = threading.Barrier(30, timeout=30)
    server.fault = lambda request, _: (len(request.path) == 4 and together.wait()) and None
    assert read_folder(server.url) == [(b"a", label) for label in range(30)]
    assert not together.broken


def test_loops_end_in_an_error_before_they_multiply(server, monkeypatch):
    monkeypatch.setenv("STOKER_REMOTE_CONNECTIONS", "8")
    page = nginx_index("/", ["a.jpg", "left/", "right/"]).encode()
    server.fault = lambda *_: Answer(200, page)
    with pytest.raises(stoker.ArgumentError, match=r"more than 32 deep.*loop"):
        read_folder(server.url)
    assert len(server.requests) < 1000


@pytest.mark.parametrize("path", ["/data/", "/data/cat/"])
@pytest.mark.parametrize(
    "answer",
    [
        Answer(403),
        Answer(404),
        Answer(200, b'<html>Welcome! <a href="/about">About</a></html>'),
        Answer(200, b'{"files": []}'),
        Answer(302, headers={"Location": "/data/dog/a.jpg"}),
    ],
)
def test_a_folder_without_an_index_is_an_error(server, answer, path):
    server.put({"data/cat/a.jpg": b"a", "data/dog/a.jpg": b'<a href="a.jpg">'})
    server.fault = lambda request, _: answer if request.path == path else None
    with pytest.raises(stoker.Error, match=f'{path}".*only if the server lists it'):
        read_folder(f"{server.url}/data")


@of_unknown_make
def test_links_never_lead_out_of_the_folder(server, other_server):
    server.put({"data/a.jpg": b"a", "b.jpg": b"outside"})
    links = ["a.jpg", "../b.jpg", "%2e%2e/b.jpg", "%2Fb.jpg", "/data/../b.jpg", "a%00.jpg"]
    links += [f"{other_server.url}/data/c.jpg", f"{server.url}/data/a.jpg#top"]
    server.index_page = lambda *_: "".join(f'<a href="{link}">' for link in links)
    assert read_folder(f"{server.url}/data") == [(b"a", 0)]
