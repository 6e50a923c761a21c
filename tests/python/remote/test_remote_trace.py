"""Downloads in a trace."""

from support import build
from trace_support import named, read_trace

import stoker
from stoker import fn


def test_shows_each_download_and_the_wait_for_it_but_no_signature(server, tmp_path):
    server.put({"a.bin": b"a", "b.bin": b"b"})
    urls = [f"{server.url}/{name}" for name in server.files]
    with stoker.trace(tmp_path / "trace.json"):
        pipe = build(lambda: fn.readers.file(files=[f"{url}?key=secret" for url in urls])[0])
        pipe.run()
        pipe.close()
    spans = read_trace(tmp_path / "trace.json")
    assert {span.source for span in named(spans, "download")} == set(urls)
    (wait,) = (span for span in named(spans, "wait for storage") if span.batch == 0)
    assert wait.end <= min(span.start for span in named(spans, "readers.file") if span.batch == 0)
    assert "secret" not in (tmp_path / "trace.json").read_text()
