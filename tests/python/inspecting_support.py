"""Ways to look at what Stoker draws, through the programs that would show it."""

import base64
import io
import json
import subprocess
from html.parser import HTMLParser
from types import SimpleNamespace
from unittest import mock
from xml.etree import ElementTree

import numpy as np
from PIL import Image

import stoker
from stoker import _cli, fn
from stoker._cli import _script

MARGIN = 12
#: Each name, and how it should read.
ODD_NAMES = {
    "a\"b'c": "a\"b'c",
    "<b>x</b>&amp;]]>": "<b>x</b>&amp;]]>",
    "back\\N\\l\\": "back\\N\\l\\",
    "two\nlines\x1b": "two\\nlines\\x1b",
    "caf\udce9 é猫": "caf\\xe9 é猫",
}


def command(*words):
    """The exit code and the JSON object of `stoker preview`."""
    out = io.StringIO()
    code = _cli.execute(["preview", *map(str, words), "--json", "--no-progress"], out)
    return code, json.loads(out.getvalue())


def preview(folder, graph, *flags, status=0, make=None):
    """Previews one sample of a graph function, unless the flags ask for more."""
    out = folder / "sheet.png"
    make = make or stoker.pipeline_def(graph, batch_size=2, num_threads=1)
    # Loading a file would leave this process with `nvidia.dali` and another `sys.path`.
    with mock.patch.object(_script, "load", return_value=make):
        code, data = command("graph.py:make", "--out", out, "--count=1", "--size=64", *flags)
    assert status in (code, None), data
    assert not data["warnings"]
    if "error" in data:
        assert data["error"]["type"] == "ArgumentError", data["error"]
        assert not out.exists()
        return data["error"]["message"]
    with Image.open(out) as sheet:
        pixels = np.asarray(sheet)
    kinds = [output["kind"] for output in data["outputs"]]
    notes = ["; ".join(output["notes"]) for output in data["outputs"]]
    return SimpleNamespace(kinds=kinds, notes=notes, pixels=pixels[MARGIN:, MARGIN:], data=data)


def given(*arrays, layout=None):
    """A graph function whose outputs are these arrays, of which it tells nothing else."""
    return lambda: [source(array, layout if at == 0 else None) for at, array in enumerate(arrays)]


def source(array, layout=None):
    return fn.external_source(lambda: np.asarray(array), batch=False, layout=layout)


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, dtype="uint8")


class Page(HTMLParser):
    """What IPython would send to a notebook for an object."""

    def __init__(self, shown):
        from IPython.core.formatters import DisplayFormatter

        super().__init__()
        self.bundle, _ = DisplayFormatter().format(shown)
        self.tags, self.text, self.images = set(), "", []
        self.feed(self.bundle.get("text/html", ""))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            self.images.append(base64.b64decode(dict(attributes)["src"].partition(",")[2]))

    def handle_data(self, data):
        self.text += data

    def pixels(self):
        (image,) = self.images
        return np.asarray(Image.open(io.BytesIO(image)))[MARGIN:, MARGIN:]


def graphviz(path, kind):
    done = subprocess.run(["dot", f"-T{kind}", path], capture_output=True, check=True)
    assert done.stderr == b""
    return done.stdout


def svg_texts(svg):
    texts = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return [(text.text or "").replace("\xa0", " ").strip() for text in texts]
