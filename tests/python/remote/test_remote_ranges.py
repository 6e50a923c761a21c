"""Parts of a file from a web server that misbehaves. A tar's reader asks for them."""

import gzip
import itertools
from dataclasses import replace

import pytest
from faulty_server import Answer, part_of
from remote_support import first_epoch, noise, read_tar, tar_of, tar_pipeline

import stoker

SAMPLES = [noise(70_000 + index, index) for index in range(12)]
TAR = tar_of(SAMPLES)


@pytest.fixture
def url(server):
    server.put({"a.tar": TAR})
    return f"{server.url}/a.tar"


def whole(answer, **changes):
    return Answer(200, TAR, {"ETag": answer.headers["ETag"]}, **changes)


def shifted(before, after):
    def fault(request, answer):
        if request.range:
            first, last = request.range
            return part_of(TAR, max(first - before, 0), last + after, answer.headers)
        return None

    return fault


def capped(request, answer):
    return request.range and part_of(TAR, request.range[0], request.range[0] + 30_000, {})


def compressed(request, answer):
    answer.headers["Content-Encoding"] = "gzip"
    answer.body = gzip.compress(answer.body, 0)


def without_total(request, answer):
    if request.range:
        answer.headers["Content-Range"] = answer.headers["Content-Range"].split("/")[0] + "/*"


def on_head(other):
    return lambda request, _: other if request.method == "HEAD" else None


def weak_tag(request, answer):
    answer.headers["ETag"] = ("W/" if request.range else "") + answer.headers["ETag"]


HARMLESS = {
    "none": lambda *_: None,
    "ranges ignored": lambda _, answer: whole(answer),
    "ranges ignored, chunked": lambda _, answer: whole(answer, framing="chunked"),
    "ranges ignored, no length": lambda _, answer: whole(answer, framing="close"),
    "wider range": shifted(1000, 1000),
    "narrower range": capped,
    "range under 200": lambda _, answer: replace(answer, status=200),
    "chunked": lambda _, answer: replace(answer, framing="chunked"),
    "compressed": compressed,
    "no total": without_total,
    "no ETag": lambda _, answer: answer.headers.pop("ETag") and None,
    "ETag only for HEAD": lambda request, answer: (
        request.range and answer.headers.pop("ETag") and None
    ),
    "weak ETag": weak_tag,
    "HEAD forbidden": on_head(Answer(403)),
    "HEAD not allowed": on_head(Answer(405)),
    "HEAD not found": on_head(Answer(404)),
    "HEAD dropped": on_head(Answer(raw=b"")),
    "HEAD of length 0": on_head(Answer(200)),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_a_server_with_its_own_ideas_is_read_correctly(server, url, name):
    server.fault = HARMLESS[name]
    assert sorted(read_tar([url], random_shuffle=True)) == sorted(SAMPLES)


def test_a_refused_head_costs_one_byte(server, url):
    server.fault = on_head(Answer(403))
    tar_pipeline([url])
    assert [(r.method, r.range) for r in server.requests[:2]] == [("HEAD", None), ("GET", (0, 0))]


def test_an_answer_that_breaks_off_is_taken_up_where_it_ended(server, url, monkeypatch):
    monkeypatch.setenv("STOKER_REMOTE_RETRIES", "1")
    server.fault = lambda _, answer: replace(answer, breaks_at=150_000 if answer.body else None)
    assert read_tar([url]) == SAMPLES


def test_ranges_follow_a_redirect(server, other_server, url):
    other_server.fault = lambda *_: Answer(302, headers={"Location": f"{url}?signature=1"})
    assert read_tar([f"{other_server.url}/b.tar"]) == SAMPLES


def with_body(change, framing):
    return lambda request, answer: (
        request.range and replace(answer, body=change(answer.body), framing=framing)
    )


WRONG = {
    "later range": (shifted(-1, 0), "another range"),
    "no Content-Range": (
        lambda request, answer: request.range and replace(answer, headers={}),
        "without saying",
    ),
    "shorter than stated": (with_body(lambda body: body[1:], "length"), "without saying"),
    "shorter, chunked": (with_body(lambda body: body[1:], "chunked"), "another number of bytes"),
    "longer, chunked": (with_body(lambda body: b"x" + body, "chunked"), "another number of bytes"),
    "shorter, no length": (with_body(lambda body: body[1:], "close"), "another number of bytes"),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_range_is_never_taken_for_the_right_one(server, url, monkeypatch, name):
    fault, cause = WRONG[name]
    seen = set()

    def once_for_each_range(request, answer):
        is_new = request.range not in seen
        seen.add(request.range)
        return fault(request, answer) if is_new else None

    server.fault = once_for_each_range
    assert read_tar([url]) == SAMPLES

    monkeypatch.setenv("STOKER_REMOTE_RETRIES", "1")
    server.put({"b.tar": TAR})
    server.fault = fault
    with pytest.raises(stoker.Error, match=f"b.tar.*{cause}"):
        read_tar([f"{server.url}/b.tar"])


def validated_by(header):
    """The server then gives this header in place of an ETag."""
    numbers = {}

    def fault(request, answer):
        number = numbers.setdefault(answer.headers.pop("ETag", None), len(numbers))
        if header:
            answer.headers[header] = f"Mon, 0{number + 1} Jan 2024 00:00:00 GMT"

    return fault


@pytest.mark.parametrize(
    ("header", "replacement"),
    [
        ("ETag", TAR.replace(SAMPLES[5], bytes(len(SAMPLES[5])))),
        ("Last-Modified", TAR.replace(SAMPLES[5], bytes(len(SAMPLES[5])))),
        (None, TAR + bytes(512)),
        (None, TAR[:100]),
    ],
    ids=["ETag", "Last-Modified", "longer", "shorter"],
)
def test_a_file_that_changes_is_noticed(server, url, header, replacement):
    validate, asked = validated_by(header), itertools.count()

    def change_after_head(request, answer):
        if next(asked) == 0:
            server.put({"a.tar": replacement})
        validate(request, answer)

    server.fault = change_after_head
    with pytest.raises(stoker.Error, match=r"a.tar.*has changed"):
        first_epoch(tar_pipeline([url]))


def test_a_page_in_place_of_a_range_is_named(server, url):
    page = Answer(200, b"<html>Sign in</html>", {"Content-Type": "text/html"})
    server.fault = lambda request, _: request.range and page
    with pytest.raises(stoker.Error, match=r"a.tar.*HTML page"):
        read_tar([url])


def test_a_large_file_needs_ranges(server, url):
    def pretend_to_be_large(request, answer):
        length = {"Content-Length": 1 << 30}
        return (
            Answer(200, headers=length)
            if request.method == "HEAD"
            else Answer(200, large + bytes(8 << 20), length, breaks_at=1 << 30)
        )

    large = tar_of([bytes(9 << 20)])[:512]
    server.fault = pretend_to_be_large
    with pytest.raises(stoker.Error, match=r"a.tar.*ignores range requests"):
        read_tar([url])
