"""Whole files from a web server that misbehaves."""

import base64
import gzip
import itertools
import threading
import time
import zlib
from dataclasses import replace

import pytest
from faulty_server import Answer, part_of
from remote_support import (
    at_first,
    bytes_of,
    files_pipeline,
    noise,
    read_file,
    read_files,
    read_files_twice,
)
from shard_support import epoch_of, open_reader

import stoker

CONTENT = noise(50_000)
LOGIN_PAGE = Answer(200, b"<!DOCTYPE html><html>Sign in</html>", {"Content-Type": "text/html"})


@pytest.fixture
def url(server):
    server.put({"a.jpg": CONTENT})
    return f"{server.url}/a.jpg"


def encoded(name, compress):
    return lambda _, answer: Answer(200, compress(answer.body), {"Content-Encoding": name})


HARMLESS = {
    "chunked": lambda _, answer: replace(answer, framing="chunked"),
    "no length": lambda _, answer: replace(answer, framing="close"),
    "gzip": encoded("gzip", gzip.compress),
    "deflate": encoded("deflate", zlib.compress),
    "all as a range": lambda _, answer: part_of(answer.body, 0, len(answer.body), {}),
    "labelled as HTML": lambda _, answer: answer.headers.update({"Content-Type": "text/html"}),
    "early hints": lambda _, answer: Answer(
        raw=b"HTTP/1.1 103 Early\r\nContent-Length: 1\r\n\r\n"
        + b"HTTP/1.1 200 OK\r\nContent-Length: 50000\r\n\r\n"
        + answer.body
    ),
}

# Each with what the error says if it lasts.
PASSING = {
    "500": (lambda *_: Answer(500, b"Oops"), "status 500"),
    "503": (lambda *_: Answer(503, b"<Error><Code>SlowDown</Code></Error>"), "503, SlowDown"),
    "429": (lambda *_: Answer(429), "status 429"),
    "cut": (lambda _, answer: replace(answer, breaks_at=20_000), "partial download"),
    "cut chunks": (
        lambda _, answer: replace(answer, breaks_at=21_000, framing="chunked"),
        "partial download",
    ),
    "cut headers": (lambda *_: Answer(raw=b"HTTP/1.1 200 OK\r\nETag: 1\r\n"), "partial|failed"),
    "dropped": (lambda *_: Answer(raw=b""), "request failed"),
    "a part": (lambda _, answer: part_of(answer.body, 0, 999, {}), "a part of it"),
    "silent": (lambda *_: Answer(raw=b"", hangs=True), "timed out.*STOKER_REMOTE_TIMEOUT"),
    "stalled": (lambda _, answer: replace(answer, breaks_at=9000, hangs=True), "timed out"),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_any_framing_or_encoding_gives_the_file(server, url, name):
    server.fault = HARMLESS[name]
    assert read_file(url) == CONTENT


@pytest.mark.parametrize("name", PASSING)
def test_a_passing_fault_is_retried(server, url, monkeypatch, name):
    monkeypatch.setenv("STOKER_REMOTE_TIMEOUT", "0.4" if name in ("silent", "stalled") else "60")
    server.fault = at_first(2, PASSING[name][0])
    assert read_file(url) == CONTENT


@pytest.mark.parametrize("name", PASSING)
def test_a_lasting_fault_is_an_error_that_is_never_skipped(server, url, monkeypatch, name):
    monkeypatch.setenv("STOKER_REMOTE_TIMEOUT", "0.4" if name in ("silent", "stalled") else "60")
    monkeypatch.setenv("STOKER_REMOTE_RETRIES", "1")
    server.fault, cause = PASSING[name]
    with pytest.raises(stoker.Error, match=cause) as raised:
        read_files([f"{url}?token=hush"], on_error="skip")
    assert not isinstance(raised.value, stoker.DataError)
    assert f'"{url}"' in str(raised.value) and "(2 tries)" in str(raised.value)
    assert "hush" not in str(raised.value)


def test_a_cut_shows_even_without_a_length(server, url):
    cuts = iter([20_000])
    server.fault = lambda _, answer: replace(answer, framing="close", breaks_at=next(cuts, None))
    assert read_file(url) == CONTENT


def test_retries_wait_longer_each_time_and_as_long_as_the_server_asks(server, url):
    times, headers = [], iter([{}, {}, {}, {"Retry-After": 1}])

    def refuse(request, answer):
        times.append(time.monotonic())
        return Answer(503, headers=next(headers)) if len(times) < 5 else None

    server.fault = refuse
    assert read_file(url) == CONTENT
    pauses = [later - earlier for earlier, later in itertools.pairwise(times)]
    assert all(pause >= least for pause, least in zip(pauses, [0.05, 0.1, 0.2, 1.4], strict=False))


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Answer(404), "not found"),
        (Answer(410), "not found"),
        (Answer(200), "empty"),
        (LOGIN_PAGE, "HTML page"),
        (Answer(200, headers={"Content-Length": 5 << 30}, breaks_at=0, hangs=True), "the limit"),
    ],
)
def test_one_bad_file_costs_one_sample(server, url, answer, cause):
    server.fault = lambda request, _: answer if request.path == "/bad.jpg" else None
    urls = [url, f"{server.url}/bad.jpg", url]
    with pytest.raises(stoker.DataError, match=f"bad.jpg.*{cause}"):
        read_files(urls)
    assert bytes_of(files_pipeline(urls, on_error="skip").run()[0]) == [CONTENT] * 2


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Answer(401), "401.*netrc"),
        (Answer(403), "403.*expired"),
        (Answer(202, b"Prove that you are human"), "202"),
        (Answer(302), "302"),
        (Answer(200, b"not gzip at all", {"Content-Encoding": "gzip"}), "Content-Encoding"),
        (Answer(raw=b"SSH-2.0-OpenSSH\r\n"), "HTTP server"),
    ],
)
def test_what_no_retry_would_mend_fails_at_once(server, url, answer, cause):
    server.fault = lambda *_: answer
    with pytest.raises(stoker.Error, match=cause) as raised:
        read_file(url)
    assert not isinstance(raised.value, stoker.DataError) and "tries" not in str(raised.value)


def test_a_new_pipeline_does_not_get_what_an_older_one_holds(server, url):
    older = files_pipeline([url])
    assert bytes_of(older.run()[0]) == [CONTENT]
    server.put({"a.jpg": b"mended"})
    assert read_file(url) == b"mended"


def test_a_server_that_is_down(dead_url, monkeypatch):
    monkeypatch.setenv("STOKER_REMOTE_RETRIES", "1")
    with pytest.raises(stoker.Error, match=r"a.jpg.*connect.*2 tries"):
        read_file(f"{dead_url}/a.jpg")


def test_a_compressed_file_stays_so(server):
    packed = gzip.compress(CONTENT)
    server.fault = lambda *_: Answer(200, packed, {"Content-Encoding": "gzip"})
    assert read_file(f"{server.url}/a.gz") == packed


def test_a_url_may_be_written_as_a_browser_shows_it(server):
    server.put({"größe 1.jpg": CONTENT})
    assert read_files([f"{server.url}/größe 1.jpg", f"{server.url}/größe%201.jpg"]) == [CONTENT] * 2


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_redirects_are_followed(server, url, status):
    moved = Answer(status, b"Moved", {"Location": "../a.jpg"})
    server.fault = lambda request, _: moved if request.path == "/old/a.jpg" else None
    assert read_file(f"{server.url}/old/a.jpg") == CONTENT


def test_redirects_lead_to_no_other_protocol_and_not_for_ever(server, url, tmp_path):
    (tmp_path / "local").write_bytes(CONTENT)
    server.fault = lambda *_: Answer(302, headers={"Location": (tmp_path / "local").as_uri()})
    with pytest.raises(stoker.Error, match="not an http"):
        read_file(url)
    server.fault = lambda *_: Answer(302, headers={"Location": url})
    with pytest.raises(stoker.Error, match="more than 10 times"):
        read_file(url)


def test_a_password_from_netrc_goes_to_its_own_server_only(server, other_server, url, home):
    (home / ".netrc").write_text("machine 127.0.0.1 login ann password hush\n")
    other_server.put({"b.jpg": CONTENT})
    hops = {"/a.jpg": "/next.jpg", "/next.jpg": f"{other_server.url}/b.jpg"}
    server.fault = lambda request, _: Answer(302, headers={"Location": hops[request.path]})
    assert read_file(url) == CONTENT
    expected = f"Basic {base64.b64encode(b'ann:hush').decode()}"
    assert {request.headers["Authorization"] for request in server.requests} == {expected}
    assert {request.headers["Authorization"] for request in other_server.requests} == {None}


def test_requests_overlap_up_to_the_limit_on_connections_that_are_kept(server, monkeypatch):
    monkeypatch.setenv("STOKER_REMOTE_CONNECTIONS", "20")
    server.put({f"{index:03}": noise(100, index) for index in range(100)})
    # No answer goes out before twenty requests have come.
    together = threading.Barrier(20, timeout=30)
    server.fault = at_first(20, lambda *_: together.wait() and None)
    assert read_files([f"{server.url}/{name}" for name in server.files]) == [*server.files.values()]
    assert not together.broken
    assert len({request.port for request in server.requests}) == 20


def test_the_oldest_request_goes_first(server, monkeypatch):
    monkeypatch.setenv("STOKER_REMOTE_CONNECTIONS", "1")
    server.put({f"{index:03}": b"x" for index in range(40)})
    read_files([f"{server.url}/{name}" for name in server.files], batch_size=4)
    assert [request.path[1:] for request in server.requests[:40]] == list(server.files)


def test_a_setting_that_makes_no_sense_is_ignored(url, monkeypatch):
    monkeypatch.setenv("STOKER_REMOTE_RETRIES", "many")
    with pytest.warns(stoker.StokerWarning, match='STOKER_REMOTE_RETRIES is ignored: "many"'):
        assert read_files_twice([url]) == [CONTENT]


def test_a_remote_list_names_only_remote_files(server, tmp_path):
    (tmp_path / "a.jpg").write_bytes(b"local")
    server.put({"lists/a.txt": f"../img/a.jpg 0\n{tmp_path}/a.jpg 1".encode(), "img/a.jpg": b"a"})
    good, bad = epoch_of(open_reader(stoker.fn.readers.file, file_list=f"{server.url}/lists/a.txt"))
    assert good[0] == b"a"
    assert "not found" in bad


def test_a_page_that_may_hide_files_is_pointed_out(server):
    server.put({"data/1.jpg": b"1", "data/2.jpg": b"2"})
    page = Answer(200, b'<a href="1.jpg">My favourite</a>')
    server.fault = lambda request, _: page if request.path.endswith("/") else None
    with pytest.warns(stoker.StokerWarning, match="index.html"):
        open_reader(stoker.fn.readers.file, file_root=f"{server.url}/data")
    page = Answer(200, b'Index of <a href="1.jpg">1</a><a href="?page=2">Next</a>')
    with pytest.raises(stoker.ArgumentError, match="divided into pages"):
        open_reader(stoker.fn.readers.file, file_root=f"{server.url}/data")
